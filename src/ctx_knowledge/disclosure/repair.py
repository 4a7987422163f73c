"""Mending what a lost plan or a bad merge left behind. Only a removed entry may lose its last copy."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ctx_knowledge.disclosure.mover import movable_part, move, refuse_unmendable
from ctx_knowledge.disclosure.moves import Moves, Parcel
from ctx_knowledge.disclosure.themes import adopt
from ctx_knowledge.knowledge.editing import Editor
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.gathering import gather
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.duplicates import copies_in, same_text
from ctx_knowledge.knowledge.lint.errors import is_misplaced
from ctx_knowledge.knowledge.page import Page, Span, parse_page
from ctx_knowledge.knowledge.removal import Removal, removals_in, set_aside_folder, take_out
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.serving import title_cuts
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.markdown.splice import Edit, end_of_line, splice
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project

# A file, and a line of it or none.
Place = tuple[Path, int | None]


class RepairPlan:
    """What would mend one tree: the `moves`, and `steps` that say them in words.

    Places are given as they are in the `saved` tree, since that is what the user sees. `keep` holds those of the
    copies that the user wants to keep.
    """

    def __init__(self, project: Project, saved: Tree, keep: Collection[Place]) -> None:
        self.steps: list[str] = []
        self.undecided: list[list[Entry]] = []
        """Sets of copies that differ, of which the user has yet to choose one."""
        self.chosen: set[Place] = set()
        """The places in `keep` that turned out to name a copy."""
        self.returned: list[Entry] = []
        """Entries that were removed, and that a merge has brought back."""
        self.removals = removals_in(project)
        self.tree = _with_one_list(saved)
        self.moves = Moves(self.tree, removed=self.removals.keys())
        self.project = project
        self._keep = keep
        self._as_saved = dict(zip(self.tree.entries, saved.entries, strict=True))
        self._dropped: set[Entry] = set()

        refuse_unmendable(self.tree)
        self._note_merged_lists(saved)
        self._take_out_removed()
        self._drop_duplicates()
        self._note_copies_in_inbox()
        self._lift_misplaced()
        self._list_orphans()
        self.steps += _title_steps(saved, self.removals)

    def _note_merged_lists(self, saved: Tree) -> None:
        for path in self.tree.pages:
            if self.tree.text_of(path) != saved.text_of(path):
                self.steps.append(f"list each theme of {place(path)} once, in one list")

    def _take_out_removed(self) -> None:
        for entry in self.tree.entries:
            if entry.id in self.removals:
                self.moves.leaving[entry.path].append(Parcel(entry))
                self._dropped.add(entry)
                self.returned.append(entry)
                date = self.removals[entry.id].date
                self.steps.append(f"{entry.id} was removed on {date}: take it out of {self._place(entry)}")

    def _drop_duplicates(self) -> None:
        for copies in copies_in(self.tree):
            remaining = [copy for copy in copies if copy not in self._dropped]
            if len(remaining) > 1:
                self._keep_one(remaining)

    def _keep_one(self, copies: Sequence[Entry]) -> None:
        """Drop all copies but one. Where they differ, only the user can say which."""
        named = self._named(copies)
        if len(named) != 1 and _differ(copies):
            self.undecided.append([self._as_saved[copy] for copy in copies])
            return

        kept = max(named or copies, key=self._preference)
        for copy in copies:
            if copy is not kept:
                self._drop(copy, kept)

    def _named(self, copies: Sequence[Entry]) -> list[Entry]:
        """The copies that the user has asked to keep."""
        named = []
        for copy in copies:
            by_file = (copy.path, None)
            by_line = (copy.path, self._as_saved[copy].line)
            places = [at for at in (by_file, by_line) if at in self._keep]
            if places:
                named.append(copy)
                self.chosen.update(places)
        return named

    def _preference(self, entry: Entry) -> tuple[bool, bool, bool, int]:
        """Of equal copies, the one to keep is where it belongs, in a listed theme, and as deep as any."""
        return (
            not entry.below_themes,
            entry.path in self.tree.themes,
            entry.path not in self.tree.inbox,
            len(entry.path.parts),
        )

    def _drop(self, copy: Entry, kept: Entry) -> None:
        self.moves.drop(copy, keeping=kept)
        self._dropped.add(copy)
        fate = "drop"
        if not same_text(copy, kept):
            path = set_aside_folder(self.project) / f"{hashed_id(copy.id, copy.content)}.md"
            self.moves.records[path] = copy.text
            fate = f"set aside in {place(path)}"
        self.steps.append(f'"{kept.title}": keep {self._place(kept)}, and {fate} the copy at {self._place(copy)}')

    def _note_copies_in_inbox(self) -> None:
        for home in _copied_to_inbox(self.tree):
            if self.moves.is_removed(home):
                continue
            for copy in self.tree.pieces[home]:
                self.steps.append(f'"{home.title}": keep {self._place(home)}, and drop the copy at {copy.place}')

    def _lift_misplaced(self) -> None:
        for entry in self.tree.entries:
            if is_misplaced(entry) and entry not in self._dropped:
                self.moves.move(entry, entry.path)
                self.steps.append(f'"{entry.title}": move it from {self._place(entry)} to above "## Themes"')

    def _list_orphans(self) -> None:
        for page in self.tree.orphans:
            if page.path not in self.moves.listings:
                adopt(self.moves, page.path)
            self.steps.append(f"list {place(page.path)} in {place(self.tree.parent_of(page.path))}")

    def _place(self, entry: Entry) -> str:
        return self._as_saved[entry].place


def plan_repair(project: Project, root: Root, keep: Collection[Place]) -> RepairPlan:
    """Work out what would mend a root's tree, and write nothing."""
    refuse_left_out(root.path)
    return RepairPlan(project, movable_part(load_tree(root)), keep)


def carry_out(editor: Editor, plans: Sequence[RepairPlan]) -> list[str]:
    """Apply plans that were made in this same transaction, and return any warnings."""
    for plan in plans:
        if plan.steps:
            _mend_tree(editor, plan)
    warnings = []
    # What is left of a removed entry, in gists and caches, goes last: it may be in another tree.
    for plan in plans:
        warnings += take_out(plan.project, plan.returned)
    return warnings


def _mend_tree(editor: Editor, plan: RepairPlan) -> None:
    root = plan.tree.root

    def tidy(saved: Tree) -> Tree:
        if _texts(_with_one_list(saved)) != _texts(plan.tree):
            raise CtxError("the files have changed meanwhile", "run this again", root.path)
        return plan.tree

    move(root, lambda tree: plan.moves, tidy=tidy)
    moved = load_tree(root)
    mended = gather(editor.writer, moved, _copied_to_inbox(moved))

    for page in mended.pages.values():
        cuts = title_cuts(page.text, plan.removals.keys())
        if cuts:
            opened = editor.open(page.path, outline=page.outline)
            editor.save(opened, cuts, page.with_text)


def _differ(copies: Sequence[Entry]) -> bool:
    return not all(same_text(copies[0], copy) for copy in copies)


def _copied_to_inbox(tree: Tree) -> list[Entry]:
    """The entries of which an interrupted run or a merge has left a copy in the inbox."""
    if tree.root.kind is CONVENTION:  # The inbox holds new rules under a convention's heading, which is no fault.
        return []
    return list(tree.pieces)


def _texts(tree: Tree) -> dict[Path, str]:
    return {path: page.text for path, page in tree.pages.items()}


def _title_steps(tree: Tree, removals: Mapping[str, Removal]) -> list[str]:
    """A step for each title of a removed entry that a merge has brought back, in the mark on one that it superseded."""
    steps = []
    for page in tree.pages.values():
        for cut in title_cuts(page.text, removals.keys()):
            line = page.outline.line_of(cut.start)
            steps.append(f"take a removed entry's title out of {place(page.path, line)}")
    return steps


def _with_one_list(tree: Tree) -> Tree:
    """The tree with one `## Themes` a page, and no bullet in it twice."""
    texts = {}
    for path, page in tree.pages.items():
        text = _without_repeated_bullets(_with_lists_merged(page))
        if text != page.text:
            texts[path] = text
    return tree.with_texts(texts)


def _with_lists_merged(page: Page) -> Page:
    while True:
        sections = [span for span in page.spans if span.role == "themes"]
        if len(sections) < 2:
            return page
        edits = _merging_edits(page, first=sections[0], second=sections[1])
        page = page.with_text(splice(page.text, edits))


def _merging_edits(page: Page, *, first: Span, second: Span) -> list[Edit]:
    """The second `## Themes` gives its bullets to the first's list, and any other text to that section's end."""
    section = parse_page(page.text[second.start : second.end], page.kind)
    body_start = section.outline.headings[0].end
    bullets = ""
    rest = section.text[body_start:]
    if section.bullets:
        start, end = section.bullets[0].start, section.bullets[-1].end
        bullets = section.text[start:end].rstrip("\r\n") + page.ending
        rest = section.text[body_start:start] + section.text[end:]

    list_end = page.bullets[-1].end if page.bullets else first.end
    edits = [
        Edit(list_end, list_end, end_of_line(page.text[:list_end], page.ending) + bullets),
        Edit(second.start, second.end, ""),
    ]
    if rest.strip():
        edits.append(Edit(first.end, first.end, page.ending + rest.strip() + page.ending * 2))
    return edits


def _without_repeated_bullets(page: Page) -> str:
    seen = set()
    repeats = []
    for bullet in page.bullets:
        text = page.text[bullet.start : bullet.end].strip()
        if text in seen:
            repeats.append(Edit(bullet.start, bullet.end, ""))
        seen.add(text)
    return splice(page.text, repeats)
