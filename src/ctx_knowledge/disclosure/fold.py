"""Turning a plan into moves. To fold an entry is to move it down into a theme."""

from collections.abc import Set
from functools import cache
from pathlib import Path

from ctx_knowledge.disclosure.links import is_same_entry
from ctx_knowledge.disclosure.mover import Outcome, move
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan, is_placeholder, slug_path
from ctx_knowledge.disclosure.themes import ThemeNames, adopt, check_listing, gist_from_titles
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import identity, read_heading
from ctx_knowledge.knowledge.lint.duplicates import copies_in
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.slugs import slug_fault, slug_key
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.text import some_of


def apply_plan(
    root: Root, page: Path, plan: Plan, removed: Set[str], *, relink: bool = False, dry_run: bool = False
) -> Outcome:
    """Fold entries of the page at `page`, which is the root or one of its themes."""

    def arrange(tree: Tree) -> Moves:
        return _Folding(tree, page, plan, removed).arrange()

    return move(root, arrange, relink=relink, gather=page == root.path, dry_run=dry_run)


def spelt_out(tree: Tree, page: Path, plan: Plan, removed: Set[str]) -> Plan:
    """The plan with all that it leaves to the mover filled in: names, slugs, gists, ids and titles."""
    folding = _Folding(tree, page, plan, removed)
    listed = folding.arrange().listings
    return Plan(tuple(assignment for path, assignment in folding.spelt_out if path in listed))


def unfinished_folds(tree: Tree) -> dict[Entry, Entry]:
    """Each entry that an interrupted fold left behind, with its copy in a theme further down."""
    folds = {}
    for copies in copies_in(tree):
        if len(copies) != 2:
            continue
        first, second = copies
        if _is_folded_copy(tree, first, of=second):
            folds[second] = first
        elif _is_folded_copy(tree, second, of=first):
            folds[first] = second
    return folds


def _is_folded_copy(tree: Tree, copy: Entry, *, of: Entry) -> bool:
    """Whether `copy` is the same entry as `of`, in a theme below that one's page."""
    if copy.below_themes or of.below_themes or copy.path == of.path:
        return False
    return tree.is_under(copy.path, of.path) and is_same_entry(tree, of, copy)


class _Folding:
    """Checks a plan against a tree, one assignment at a time, and collects the moves that it asks for."""

    def __init__(self, tree: Tree, page: Path, plan: Plan, removed: Set[str]) -> None:
        self._tree = tree
        self._page = page
        self._plan = plan
        self._moves = Moves(tree, removed)
        self._names = ThemeNames(self._moves)
        self._is_under = cache(tree.is_under)  # Thousands of entries ask about the same few pages.

        # A plan names an entry, and never the copy that an interrupted fold has made of it.
        self._unfinished = unfinished_folds(tree)
        copies = set(self._unfinished.values())
        entries = [entry for entry in tree.entries if entry not in copies]
        self._by_key = {entry.key: entry for entry in entries}
        self._selector = Selector(entry for entry in entries if not self._moves.is_removed(entry))

        self._parents = {assignment.parent for assignment in plan.assignments}
        self._picked: set[Entry] = set()
        self._names_in_plan: dict[Path, str] = {}
        self.spelt_out: list[tuple[Path, Assignment]] = []
        """Each theme's file, and its assignment with every field filled in."""

    def arrange(self) -> Moves:
        parents_first = sorted(self._plan.assignments, key=lambda assignment: len(Path(assignment.parent).parts))
        for assignment in parents_first:
            self._assign(assignment)
        self._finish_interrupted_folds()
        self._forget_unused_themes()
        self._note_unnamed_themes()
        return self._moves

    def _finish_interrupted_folds(self) -> None:
        for staged, folded in self._unfinished.items():
            self._moves.drop(staged, keeping=folded)
            adopt(self._moves, folded.path)

    def _assign(self, assignment: Assignment) -> None:
        path = self._theme_path(assignment)
        entries = [self._entry(pick) for pick in assignment.entries]
        name, gist = self._listing(assignment, path, entries)
        self._moves.listings[path] = Listing(name, gist)
        self._names.add(path, name)

        picks = []
        for pick, entry in zip(assignment.entries, entries, strict=True):
            self._send(pick, entry, path)
            picks.append(pick._replace(id=entry.id, timestamp=entry.timestamp, title=entry.title))

        filled_in = assignment._replace(theme=name, slug=path.stem, gist=gist, entries=tuple(picks))
        self.spelt_out.append((path, filled_in))

    def _listing(self, assignment: Assignment, path: Path, entries: list[Entry]) -> Listing:
        """A theme that exists keeps its name, and its gist unless the plan gives one."""
        listed = self._moves.listing_of(path)
        if listed is None:
            name = assignment.theme or path.stem
            gist = assignment.gist or gist_from_titles(entries) or name
            return Listing(name, gist)
        if assignment.theme.casefold() not in ("", listed.name.casefold(), path.stem.casefold()):
            note = f'{path.name} keeps its name "{listed.name}"; the plan calls it "{assignment.theme}"'
            self._moves.notes.append(note)
        return Listing(listed.name, assignment.gist or listed.gist)

    def _send(self, pick: Pick, entry: Entry, to: Path) -> None:
        if entry in self._unfinished:
            kept = self._unfinished[entry].path
            if kept != to:
                self._moves.notes.append(f'"{entry.title}" stays in {kept.name}, where an earlier move put it')
            return
        if self._is_under(entry.path, to):  # It has been folded already.
            return
        # A plan moves entries down only, so that a stale one cannot undo someone else's fold.
        goes_down = self._is_under(to, entry.path)
        if not goes_down or not self._is_under(entry.path, self._page):
            message = f'"{entry.title}" is not staged here: it is at {entry.place}'
            raise self._plan.refusal(pick.title or pick.id, message, "take it out of the plan")
        self._moves.move(entry, to, with_tail=pick.tail)

    def _theme_path(self, assignment: Assignment) -> Path:
        """The file of the theme that an assignment means, which may be a new one."""
        self._check_name_and_gist(assignment)
        name = assignment.theme
        parent = self._parent(assignment)
        if assignment.slug is None or self._has_leftover_slug(assignment, parent):
            path = self._path_for_name(name, parent)
        else:
            path = self._path_for_slug(assignment.slug, parent)
            self._check_slug_fits_name(path, name, parent)

        if name:
            self._claim_slug(path, name)
        return path

    def _check_name_and_gist(self, assignment: Assignment) -> None:
        name = assignment.theme or assignment.slug or ""
        try:
            check_listing(name, assignment.gist or "")
        except CtxError as error:
            first_line, _, _ = assignment.theme.partition("\n")
            raise self._plan.refusal(first_line, error.message, error.remedy) from None

    def _claim_slug(self, path: Path, name: str) -> None:
        """Refuse a plan that gives one file to two themes."""
        earlier = self._names_in_plan.setdefault(path, name)
        if earlier.casefold() != name.casefold():
            message = f'"{earlier}" and "{name}" both have the slug "{path.stem}"'
            raise self._plan.refusal(name, message, "give each its own")

    def _has_leftover_slug(self, assignment: Assignment, parent: Path) -> bool:
        """Whether a group that needed a name was given one, and still has the draft's slug."""
        slug = assignment.slug or ""
        has_real_name = bool(assignment.theme) and not is_placeholder(assignment.theme)
        if not (has_real_name and is_placeholder(slug)):
            return False
        is_a_parent = slug_path(assignment.parent, slug) in self._parents
        is_taken = slug_key(slug) in self._names.under(parent).by_slug
        return not is_a_parent and not is_taken

    def _parent(self, assignment: Assignment) -> Path:
        if not assignment.parent:
            return self._page
        path = self._tree.folder_of(self._page) / f"{assignment.parent}.md"
        if not self._moves.listing_of(path):
            message = f'the parent "{assignment.parent}" is neither a theme nor in this plan'
            raise self._plan.refusal(f"parent: {assignment.parent}", message, "give the slug of one")
        return path

    def _path_for_name(self, name: str, parent: Path) -> Path:
        named = self._names.under(parent).by_name.get(name.casefold())
        return named or self._names.unused_path(parent, name)

    def _path_for_slug(self, slug: str, parent: Path) -> Path:
        path = self._tree.folder_of(parent) / f"{slug}.md"
        siblings = self._names.under(parent)
        taken = siblings.by_slug.get(slug_key(slug))
        if taken is None:
            fault = slug_fault(slug)
            if fault:
                remedy = "use letters, digits and hyphens, or leave the slug out"
                raise self._plan.refusal(slug or "slug", f'the slug "{slug}" {fault}', remedy)
            return path
        if taken.stem != slug:
            message = f'the slugs "{slug}" and "{taken.stem}" would be one file on macOS and Windows'
            raise self._plan.refusal(slug, message, "spell them alike, or choose another")
        return taken

    def _check_slug_fits_name(self, path: Path, name: str, parent: Path) -> None:
        siblings = self._names.under(parent)
        named = siblings.by_name.get(name.casefold())
        if named and siblings.names.get(path, "").casefold() != name.casefold():
            message = f'the theme "{name}" already has the slug "{named.stem}", not "{path.stem}"'
            raise self._plan.refusal(path.stem, message, "use that slug, or another name")

    def _entry(self, pick: Pick) -> Entry:
        """The entry that a pick names. One that was removed, or is picked twice, is refused."""
        about = pick.title or pick.id or pick.timestamp or ""
        entry = self._entry_by_heading(pick)
        id = entry.id if entry else pick.id.capitalize()
        if id in self._moves.removed:
            raise self._plan.refusal(about, f"{id} was removed", "take it out of the plan")

        if entry is None:
            entry = self._entry_by_query(pick.id or about)
        if entry in self._picked:
            raise self._plan.refusal(about, f'"{entry.title}" is listed twice', "keep it in one theme")
        self._picked.add(entry)
        return entry

    def _entry_by_heading(self, pick: Pick) -> Entry | None:
        """The entry with the pick's timestamp and title. If there is none, the pick must have an id to go by."""
        if pick.title is None or pick.timestamp is None:
            return None
        heading = pick.title
        if pick.timestamp:
            heading = f"[{pick.timestamp}] {pick.title}"

        entry = self._by_key.get(identity(pick.timestamp, pick.title))
        if entry is None:  # The title may be as the file spells it, with escapes.
            entry = self._by_key.get(identity(*read_heading(heading)))
        if entry is None and not pick.id:
            about = pick.title or pick.timestamp
            raise self._plan.refusal(about, f'no entry is called "{heading}"', "draft the plan again")
        return entry

    def _entry_by_query(self, query: str) -> Entry:
        try:
            return self._selector.one(query)
        except CtxError as error:
            raise self._plan.refusal(query, error.message, error.remedy) from None

    def _forget_unused_themes(self) -> None:
        """A new theme whose entries were all edited out of the plan is not made."""
        existing = [path for path in self._moves.listings if path in self._tree.pages]
        needed: set[Path] = set()
        for path in [*self._moves.arriving, *existing]:
            needed.update(self._tree.pages_above(path))
        for path in self._moves.listings.keys() - needed:
            del self._moves.listings[path]

    def _note_unnamed_themes(self) -> None:
        unnamed = []
        for path, listing in self._moves.listings.items():
            if is_placeholder(listing.name) and path not in self._tree.themes:
                unnamed.append(self._tree.slug_of(path))
        if unnamed:
            advice = "give one in the plan, or later with `ctx theme rename`"
            self._moves.notes.append(f"no name was found for {some_of(unnamed)}; {advice}")
