"""Recognising a removed task, so that it is not reported as lost, and is noticed if a merge brings it back.

Its id alone would not do, since a later task may be given the same. So the record of its removal has marks: hashes
of its title and of the time when it was added, which do not repeat its words.
"""

from collections.abc import Mapping

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.knowledge.removal import Removal
from ctx_knowledge.project.errors import place
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.editing import BoardEditor, boxes_within, by_file
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.splices import without_blocks


def marks_of(item: Item) -> set[str]:
    """The hashes that a removal records. One is of the time of adding alone, which outlasts a change of title."""
    marks = {_title_mark(item)}
    if item.labels.get("added"):
        marks.add(hashed_id("added", item.labels["added"]))
    return marks


def removal_of(item: Item, removals: Mapping[str, Removal]) -> Removal | None:
    """The record that accounts for this task being gone. One with no marks has only the id to go by."""
    removal = removals.get(item.id.capitalize())
    if removal and removal.marks and removal.marks.isdisjoint(marks_of(item)):
        return None
    return removal


def removed_and_back(board: Board, removals: Mapping[str, Removal]) -> dict[Item, Removal]:
    """The removed tasks that are there again. One with no id or `#added` is left out: it may have been typed anew."""
    back: dict[Item, Removal] = {}
    if not removals:
        return back
    for item in board.archived + board.live:
        removal = removals.get(item.id.capitalize())
        is_known = item.has_written_id or "added" in item.labels or item.parent in back
        if removal and is_known and _title_mark(item) in removal.marks:
            back[item] = removal
    return back


def findings_of_removed(board: Board, removals: Mapping[str, Removal]) -> list[Finding]:
    """A finding for each removed task that is back. It gives no title, which may be why the task was removed."""
    back = removed_and_back(board, removals)
    findings = []
    for item, removal in back.items():
        if _is_wholly_in(item, back):
            remedy = "run `ctx disclosure repair` to take it out again"
        else:
            remedy = "move its new subtasks from under it and run `ctx disclosure repair`"
        remedy += f", or delete {place(removal.path)} to keep it"
        message = f"{item.id} was removed on {removal.date}, and is back"
        findings.append(Finding("removed-entry", item.path, item.line, message, remedy))
    return findings


def take_out_removed(editor: BoardEditor, removals: Mapping[str, Removal]) -> list[str]:
    """Clear away the removed tasks that are back, but for any that has gained a subtask. Returns a line for each."""
    back = removed_and_back(editor.board, removals)
    removable = [item for item in back if _is_wholly_in(item, back)]
    outermost = [item for item in removable if item.parent not in removable]

    for path, in_file in by_file(outermost).items():
        edits = without_blocks(editor.open(path), in_file)
        editor.save(path, edits, gone=boxes_within(in_file))
    return [f"take out {item.id} at {item.place}, which was removed on {back[item].date}" for item in outermost]


def _is_wholly_in(item: Item, back: Mapping[Item, Removal]) -> bool:
    return all(part in back for part in item.with_subtasks())


def _title_mark(item: Item) -> str:
    """Tasks that were added in one batch may repeat a title under different parents."""
    parent = ""
    if item.parent:
        parent = item.parent.title
    return hashed_id("title", "\n".join([item.title, item.labels.get("added", ""), parent]))
