"""Clearing away the second copies of archived tasks that merges leave."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.markdown.fences import fenced
from ctx_knowledge.markdown.splice import Edit, blank_line, line_ending, with_ending
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.editing import BoardEditor, Box, boxes_of, boxes_within, edit_board, left_in_inbox
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.merging import combine_copies
from ctx_knowledge.work.removed import removed_and_back, take_out_removed
from ctx_knowledge.work.splices import indented, without_blocks

# A file, with the line of one copy or with `None` for whichever copy is in it.
Place = tuple[Path, int | None]

# Not named like an archive, so that what it holds is not read as tasks again.
_SET_ASIDE = "set-aside-tasks.md"


class Mended(NamedTuple):
    """What a repair did, as one line for each of its `steps`.

    `undecided` are the groups of copies that disagree. `chosen` are the places in `keep` that settled a group.
    """

    steps: list[str]
    undecided: list[list[Item]]
    chosen: set[Place]


def mend_duplicates(project: Project, keep: Collection[Place] = (), *, dry_run: bool = False) -> Mended:
    """Leave one copy of each archived task, and drop the open copies and removed tasks that a merge brought back.

    Where copies disagree, `keep` says which stays. A copy that holds anything of its own is set aside whole.
    """
    board = load_board(project)
    removals = removals_in(project)
    if not (board.copies or board.unfinished or removed_and_back(board, removals)):
        return Mended(steps=[], undecided=[], chosen=set())

    def mend(editor: BoardEditor) -> Mended:
        plan = _Plan(editor)
        for group in editor.board.copies:
            plan.settle(group, keep)
        mended = plan.carry_out()
        mended.steps.extend(take_out_removed(editor, removals))
        return mended

    # Opening the board for writing is what takes back the copies of an unfinished archive command.
    taken_back = [f"drop the half-archived copy of {_named(copy)}" for copy in board.unfinished]
    taken_back += [f"drop the copy of {_named(copy)}, which has left the inbox" for copy in left_in_inbox(board)]
    mended = edit_board(project, mend, dry_run=dry_run)
    return mended._replace(steps=taken_back + mended.steps)


def mend_finished_copies(editor: BoardEditor) -> list[str]:
    """Join the copies that are all finished and do not disagree, which takes nobody's judgement."""
    plan = _Plan(editor)
    for group in editor.board.copies:
        if not any(item.is_open for item in group):
            plan.settle(group, keep=())
    return plan.carry_out().steps


def mend_inbox_copies(editor: BoardEditor) -> list[str]:
    """Join each copy in the inbox with the task that it has become, unless the two disagree."""
    plan = _Plan(editor)
    for group in editor.board.copies:
        if group[-1].is_in_inbox:
            plan.settle(group, keep=())
    return plan.carry_out().steps


@dataclass
class _FileChange:
    dropped: list[Item] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    gone: list[Box] = field(default_factory=list)
    new: list[Box] = field(default_factory=list)


class _Plan:
    """Decides what becomes of each group of copies, and then writes each file once."""

    def __init__(self, editor: BoardEditor) -> None:
        self._editor = editor
        self._changes: dict[Path, _FileChange] = defaultdict(_FileChange)
        self._set_aside: list[Item] = []
        # The items that an earlier group has dealt with, as the subtasks of its own.
        self._settled: set[Item] = set()
        self._mended = Mended(steps=[], undecided=[], chosen=set())

    def settle(self, group: list[Item], keep: Collection[Place]) -> None:
        """Keep the copy that the user chose, or join the copies, or drop the stale ones. Failing that, leave them."""
        if not self._settled.isdisjoint(group):
            return
        chosen = self._chosen_among(group, keep)
        if chosen:
            self._keep_only(chosen, group)
            return

        # A subtask was copied with its parent, which may have no id to be recognised by.
        blocks = list(dict.fromkeys(item.outermost for item in group))
        if len(blocks) == len(group) and self._join(blocks):
            return
        if self._join(group):
            return

        if all(_is_stale(copy, group[0]) for copy in group[1:]):
            self._keep_only(group[0], group)
            return

        self._mark_settled(group)
        self._mended.undecided.append(group)

    def carry_out(self) -> Mended:
        """A copy is dropped only after the file that takes in its lines is written, so a kill loses nothing."""
        if self._set_aside:
            self._write_set_aside()

        # Copies are joined into the oldest, so the archives are written first, then TASKS.md, then the inbox.
        tasks = self._editor.tasks.path
        for path in sorted(self._changes, key=lambda path: (is_task_file(path), path == tasks, path)):
            change = self._changes[path]
            edits = change.edits + without_blocks(self._editor.open(path), change.dropped)
            self._editor.save(path, edits, gone=change.gone + boxes_within(change.dropped), new=change.new)
        return self._mended

    def _chosen_among(self, group: list[Item], keep: Collection[Place]) -> Item | None:
        for path, line in keep:
            for item in group:
                if item.path.resolve() == path.resolve() and line in (None, item.line):
                    self._mended.chosen.add((path, line))
                    return item
        return None

    def _join(self, copies: list[Item]) -> bool:
        """Keep the first copy with all that the others add to it, unless they disagree."""
        kept, *others = copies
        if not self._are_untouched(copies):
            return False
        joined = kept
        for other in others:
            text = combine_copies(joined, other)
            if text is None:
                return False
            joined = parse_checklist(indented(text, -joined.indent), kept.path).items[0]

        if joined.text.split() != kept.text.split():
            change = self._changes[kept.path]
            change.edits.append(Edit(kept.start, kept.end, indented(joined.text, kept.indent)))
            change.gone += boxes_of(kept.with_subtasks())
            change.new += boxes_of(joined.with_subtasks())
        for other in others:
            self._drop(other, f"drop the copy of {_named(other)}, which is kept at {kept.place}")
        self._mark_settled(copies)
        return True

    def _keep_only(self, kept: Item, group: list[Item]) -> None:
        if not self._are_untouched(group):
            return
        aside = place(self._editor.project.archive / _SET_ASIDE)
        for item in group:
            if item is not kept:
                self._set_aside.append(item)
                self._drop(item, f"set the copy of {_named(item)} aside in {aside}, and keep {kept.place}")
        self._mark_settled(group)

    def _drop(self, item: Item, step: str) -> None:
        self._changes[item.path].dropped.append(item)
        self._mended.steps.append(step)

    def _are_untouched(self, items: list[Item]) -> bool:
        return all(self._settled.isdisjoint(item.with_subtasks()) for item in items)

    def _mark_settled(self, items: list[Item]) -> None:
        for item in items:
            self._settled.update(item.with_subtasks())

    def _write_set_aside(self) -> None:
        pages = self._editor.pages
        path = self._editor.project.archive / _SET_ASIDE
        text = pages.open(path, template="# Copies of tasks, set aside by a repair\n").text
        ending = line_ending(text)
        records = [f"From {item.path.name}:\n\n{fenced(item.text, 'markdown')}\n" for item in self._set_aside]
        addition = with_ending("\n".join(records), ending)
        # A run that was cut short may have written it already.
        if addition not in text:
            pages.replace(path, text + blank_line(text, ending) + addition)


def _is_stale(copy: Item, archived: Item) -> bool:
    """Whether `copy` is the task from before it was finished, with no subtask that has not been done."""
    if not copy.is_open or archived.is_open:
        return False
    titles = {item.title for item in archived.with_subtasks()}
    return all(item.title in titles for item in copy.with_subtasks())


def _named(item: Item) -> str:
    return f'{item.id} "{clipped(item.title, 60)}" at {item.place}'
