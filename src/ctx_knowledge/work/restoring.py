"""Putting lost items back where they were, and taking one out for good."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from ctx_knowledge.markdown.escapes import heading_text, unescape
from ctx_knowledge.markdown.splice import Edit, blank_line, line_ending, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.editing import BoardEditor, boxes_of, boxes_within, edit_board
from ctx_knowledge.work.item import Item, Section
from ctx_knowledge.work.splices import indented, line_end, paragraph_at, previous_line_end, without_blocks

# Enough of the text beside an item to see whether a blank line sets it off.
_LOOK_AROUND = 200


def put_back(project: Project, old: Checklist, items: Sequence[Item], *, dry_run: bool = False) -> list[Item]:
    """Write items of an earlier version of a checklist into that file again, and return them as they now are.

    Each goes beside a neighbour that it had, or else under its parent or its heading. A subtask comes back only
    if it is among `items` too.
    """
    if not items:
        return []
    return edit_board(project, lambda editor: put_back_with(editor, old, items), dry_run=dry_run)


def put_back_with(editor: BoardEditor, old: Checklist, items: Sequence[Item]) -> list[Item]:
    """The same on a board that is open already, for a caller with many files."""
    edits = _Placement(old, editor.open(old.path), set(items)).edits()
    editor.save(old.path, edits, new=boxes_of(items))
    return _inserted(editor.open(old.path), edits)


def take_out(project: Project, item: Item, *, dry_run: bool = False) -> None:
    """Delete an item with its subtasks, from TASKS.md or from an archive."""

    def work(editor: BoardEditor) -> None:
        checklist = editor.open(item.path)
        same = [other for other in checklist.items if other.text == item.text]
        if not same:
            raise CtxError(f"{item.id} has just been changed", "run this again", item.path, item.line)
        nearest = min(same, key=lambda other: abs(other.line - item.line))
        editor.save(item.path, without_blocks(checklist, [nearest]), gone=boxes_within([nearest]))

    edit_board(project, work, dry_run=dry_run)


class _Placement:
    """Where the lost items of an old checklist go in the present one."""

    def __init__(self, old: Checklist, present: Checklist, lost: set[Item]) -> None:
        self._old = old
        self._present = present
        self._lost = lost
        self._ending = line_ending(present.text or old.text)
        self._successors = _successors([item for item in old.items if item not in lost], present.items)
        self._edits: list[Edit] = []
        # By the title of their old section, the texts that have no neighbour left to go beside.
        self._without_neighbour: dict[str, list[str]] = defaultdict(list)
        self._sections: dict[str, Section] = {}

    def edits(self) -> list[Edit]:
        families: dict[tuple[Item | None, Section | None], list[Item]] = defaultdict(list)
        for item in self._old.items:
            if item.parent not in self._lost:
                families[item.parent, item.heading].append(item)
        # Innermost first: where a subtask and its parent's sibling go at one offset, the subtask must lead.
        for siblings in reversed(families.values()):
            self._place(siblings)
        return self._edits + self._under_headings()

    def _place(self, siblings: list[Item]) -> None:
        """Find a place for each run of lost items among siblings, which share a parent and a heading."""
        previous = None
        run: list[Item] = []
        for item in siblings:
            if item in self._lost:
                if not self._put_above_subtasks(item):
                    run.append(item)
            elif self._is_in_place(item):
                following = self._successors[item]
                self._add_run(run, previous, following)
                previous = following
                run = []
        self._add_run(run, previous, None)

    def _add_run(self, run: list[Item], previous: Item | None, following: Item | None) -> None:
        """Put lost siblings between the two that stood on either side of them."""
        if not run:
            return
        if previous and following:
            # The white space that the deletion left was either above the run or below it, and stays so.
            between = self._present.text[previous.end : following.start]
            if between.isspace() and self._gap(between) == self._gap_above(run[0]):
                previous = None
        for item in run:
            if previous:
                self._add_after(item, previous.end, previous.indent)
            elif following:
                self._add_before(item, following)
            else:
                self._add_without_neighbour(item)

    def _is_in_place(self, item: Item) -> bool:
        """Whether an item is still there, under the same parent and heading."""
        successor = self._successors.get(item)
        if successor is None or successor.section != item.section:
            return False
        if item.parent is None:
            return successor.indent <= item.indent
        return successor.parent is not None and successor.parent is self._successors.get(item.parent)

    def _put_above_subtasks(self, item: Item) -> bool:
        """Put a lost parent back above its first subtask, if that is still there and still indented."""
        for subtask in item.with_subtasks():
            successor = self._successors.get(subtask)
            if successor and successor.indent > item.indent and successor.section == item.section:
                text = self._text_of(item, item.indent)
                self._edits.append(Edit(successor.start, successor.start, text + self._ending))
                return True
        return False

    def _add_after(self, item: Item, end: int, indent: int) -> None:
        end = line_end(self._present.text, end)
        self._edits.append(Edit(end, end, self._gap_above(item) + self._text_of(item, indent)))

    def _add_before(self, item: Item, neighbour: Item) -> None:
        text = self._text_of(item, neighbour.indent) + self._gap_below(item)
        self._edits.append(Edit(neighbour.start, neighbour.start, text))

    def _add_without_neighbour(self, item: Item) -> None:
        if item.parent in self._successors:
            parent = self._successors[item.parent]
            self._add_after(item, parent.own_end, item.indent + parent.indent - item.parent.indent)
            return
        self._without_neighbour[item.section].append(self._text_of(item, 0))
        if item.heading:
            self._sections[item.section] = item.heading

    def _under_headings(self) -> list[Edit]:
        """Put each item that has no neighbour last in its section. A section that is gone is made anew at the end."""
        ends = _section_ends(self._present)
        edits = []
        in_last_section = []
        new_sections = []
        # They were gathered from the end of the old file to its start.
        for title, texts in reversed(self._without_neighbour.items()):
            end = ends.get(title, len(self._present.text))
            if end < len(self._present.text):
                edits.append(paragraph_at(self._present, end, (self._ending * 2).join(texts)))
            elif title in ends:
                in_last_section += texts
            else:
                hashes = "#" * self._sections[title].level
                new_sections += [f"{hashes} {heading_text(title)}", *texts]

        if in_last_section or new_sections:
            lines = (self._ending * 2).join(in_last_section + new_sections)
            edits.append(paragraph_at(self._present, len(self._present.text), lines))
        return edits

    def _text_of(self, item: Item, indent: int) -> str:
        """An item with those of its subtasks that are lost too."""
        cuts = []
        pending = list(item.subtasks)
        for subtask in pending:
            if subtask in self._lost:
                pending.extend(subtask.subtasks)
            else:
                start = previous_line_end(subtask.source, subtask.start)
                cuts.append(Edit(start - item.start, subtask.end - item.start, ""))
        text = splice(item.text, cuts)
        return with_ending(indented(text.rstrip(), indent - item.indent), self._ending)

    def _gap_above(self, item: Item) -> str:
        return self._gap(item.source[max(0, item.start - _LOOK_AROUND) : item.start])

    def _gap_below(self, item: Item) -> str:
        rest = item.source[item.end : item.end + _LOOK_AROUND]
        return self._gap(rest.removesuffix(rest.lstrip()).rstrip(" \t"))

    def _gap(self, space: str) -> str:
        """What sets an item off from its neighbour: a blank line if `space` ends in one, else a line ending."""
        if space and not blank_line(space, "\n"):
            return self._ending * 2
        return self._ending


def _successors(survivors: list[Item], present: list[Item]) -> dict[Item, Item]:
    """What each old item has become: the present one with its written id, or else with its title and section."""
    by_id = {item.id: item for item in present if item.has_written_id}
    by_title = defaultdict(list)
    for item in reversed(present):
        by_title[item.title, item.section].append(item)
    successors = {}
    for item in survivors:
        if item.has_written_id and item.id in by_id:
            successors[item] = by_id[item.id]
        elif by_title[item.title, item.section]:
            successors[item] = by_title[item.title, item.section].pop()
    return successors


def _section_ends(checklist: Checklist) -> dict[str, int]:
    """Where the text under each heading ends. The text above the first heading has the empty title."""
    titles = ["", *(unescape(heading.text) for heading in checklist.outline.headings)]
    ends = [*(heading.start for heading in checklist.outline.headings), len(checklist.text)]
    return dict(zip(titles, ends, strict=True))


def _inserted(checklist: Checklist, insertions: list[Edit]) -> list[Item]:
    """The items of a checklist that lie in the text that these edits put in."""
    starts = [item.start for item in checklist.items]
    items = []
    growth = 0
    for edit in sorted(insertions, key=lambda edit: edit.start):
        start = edit.start + growth
        growth += len(edit.text)
        items += checklist.items[bisect_left(starts, start) : bisect_left(starts, start + len(edit.text))]
    return items
