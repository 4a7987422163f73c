"""Turning a plan into moves."""

from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.disclosure.mover import Outcome, move
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan
from ctx_knowledge.disclosure.themes import adopt, check_listing, gist_from_titles, siblings, unused_path
from ctx_knowledge.knowledge.copies import half_done_moves
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import identity, read_heading
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.slugs import slug_fault, slug_key
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.errors import CtxError


def apply_plan(root: Root, page: Path, plan: Plan, *, dry_run: bool = False) -> Outcome:
    """Fold entries of the page at `page`, which is the root or one of its themes."""
    return move(root, lambda tree: _Folding(tree, page, plan).moves(), dry_run=dry_run)


def settled(tree: Tree, page: Path, plan: Plan) -> Plan:
    """The plan with everything that it leaves to the mover spelt out."""
    folding = _Folding(tree, page, plan)
    listed = folding.moves().listings
    assignments = [item._replace(entries=tuple(picks)) for path, picks, item in folding.spelt_out if path in listed]
    return Plan(tree.root.kind, tuple(assignments))


class _Folding:
    def __init__(self, tree: Tree, page: Path, plan: Plan) -> None:
        self._tree, self._page, self._plan = tree, page, plan
        self._moves = Moves(tree)
        self._half_done = half_done_moves(tree)
        copies = set(self._half_done.values())
        self._entries = [entry for entry in tree.entries if entry not in copies]
        self._by_key = {entry.key: entry for entry in self._entries}
        self._selector = Selector(self._entries)
        self._picked: set[Entry] = set()
        self._names: dict[Path, str] = {}
        self.spelt_out: list[tuple[Path, Iterable[Pick], Assignment]] = []

    def moves(self) -> Moves:
        for assignment in sorted(self._plan.assignments, key=lambda item: len(Path(item.parent).parts)):
            self._assign(assignment)
        for staged, folded in self._half_done.items():
            self._moves.drop(staged, keeping=folded)
            adopt(self._moves, folded.path)
        self._forget_unused_themes()
        return self._moves

    def _assign(self, assignment: Assignment) -> None:
        path = self._theme_path(assignment)
        entries = [self._entry(pick) for pick in assignment.entries]
        listed = self._moves.listing_of(path)
        name = listed.name if listed else assignment.theme or path.stem
        if assignment.theme and assignment.theme.casefold() not in (name.casefold(), path.stem.casefold()):
            self._moves.notes.append(f'{path.name} keeps its name "{name}"; the plan calls it "{assignment.theme}"')
        gist = assignment.gist or (listed.gist if listed else gist_from_titles(entries) or name)
        self._moves.listings[path] = Listing(name, gist)
        pairs = zip(assignment.entries, entries, strict=True)
        picks = (pick._replace(id=entry.id, timestamp=entry.timestamp, title=entry.title) for pick, entry in pairs)
        self.spelt_out.append((path, picks, assignment._replace(theme=name, slug=path.stem, gist=gist)))
        for pick, entry in zip(assignment.entries, entries, strict=True):
            if entry in self._half_done:
                if (kept := self._half_done[entry].path) != path:
                    self._moves.notes.append(f'"{entry.title}" stays in {kept.name}, where an earlier move put it')
            elif not self._tree.is_under(entry.path, path):
                self._check_staged(pick, entry, path)
                self._moves.move(entry, path, with_tail=pick.tail)

    def _theme_path(self, assignment: Assignment) -> Path:
        name, slug = assignment.theme, assignment.slug
        try:
            check_listing(name or slug or "", assignment.gist or "")
        except CtxError as error:
            raise self._plan.refusal(name.partition("\n")[0], error.message, error.remedy) from None
        parent = self._parent(assignment)
        others = siblings(self._moves, parent)
        named = next((path for path, other in others.items() if other.casefold() == name.casefold()), None)
        if slug is None:
            path = named or unused_path(self._moves, parent, name)
        else:
            path = self._path_for_slug(slug, parent, others)
            if named and named != path and others.get(path, "").casefold() != name.casefold():
                message = f'the theme "{name}" already has the slug "{named.stem}", not "{slug}"'
                raise self._plan.refusal(slug, message, "use that slug, or another name")
        if name and self._names.setdefault(path, name).casefold() != name.casefold():
            message = f'"{self._names[path]}" and "{name}" both have the slug "{path.stem}"'
            raise self._plan.refusal(name, message, "give each its own")
        return path

    def _parent(self, assignment: Assignment) -> Path:
        if not assignment.parent:
            return self._page
        path = self._tree.folder_of(self._page) / f"{assignment.parent}.md"
        if not self._moves.listing_of(path):
            message = f'the parent "{assignment.parent}" is neither a theme nor in this plan'
            raise self._plan.refusal(f"parent: {assignment.parent}", message, "give the slug of one")
        return path

    def _path_for_slug(self, slug: str, parent: Path, others: dict[Path, str]) -> Path:
        for path in others:
            if path.stem == slug:
                return path
            if slug_key(path.stem) == slug_key(slug):
                message = f'the slugs "{slug}" and "{path.stem}" would be one file on macOS and Windows'
                raise self._plan.refusal(slug, message, "spell them alike, or choose another")
        if fault := slug_fault(slug):
            remedy = "use letters, digits and hyphens, or leave the slug out"
            raise self._plan.refusal(slug or "slug", f'the slug "{slug}" {fault}', remedy)
        return self._tree.folder_of(parent) / f"{slug}.md"

    def _entry(self, pick: Pick) -> Entry:
        about = pick.title or pick.id or pick.timestamp or ""
        entry = None
        if pick.title is not None and pick.timestamp is not None:
            heading = f"[{pick.timestamp}] {pick.title}" if pick.timestamp else pick.title
            entry = self._by_key.get(identity(pick.timestamp, pick.title))
            entry = entry or self._by_key.get(identity(*read_heading(heading)))
            if not entry and not pick.id:
                raise self._plan.refusal(about, f'no entry is called "{heading}"', "draft the plan again")
        try:
            entry = entry or self._selector.one(pick.id or about)
        except CtxError as error:
            raise self._plan.refusal(pick.id or about, error.message, error.remedy) from None
        if entry in self._picked:
            raise self._plan.refusal(about, f'"{entry.title}" is listed twice', "keep it in one theme")
        self._picked.add(entry)
        return entry

    def _check_staged(self, pick: Pick, entry: Entry, to: Path) -> None:
        """A plan moves entries down only, so that a stale one cannot undo someone else's fold."""
        if not (self._tree.is_under(to, entry.path) and self._tree.is_under(entry.path, self._page)):
            message = f'"{entry.title}" is not staged here: it is at {entry.place}'
            raise self._plan.refusal(pick.title or pick.id, message, "take it out of the plan")

    def _forget_unused_themes(self) -> None:
        """A new theme whose entries were all edited out of the plan is not made."""
        used = [*self._moves.arriving, *(path for path in self._moves.listings if path in self._tree.pages)]
        needed = {above for path in used for above in self._tree.pages_above(path)}
        for path in self._moves.listings.keys() - needed:
            del self._moves.listings[path]
