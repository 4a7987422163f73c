"""Changing TASKS.md, through the one writer."""

import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

from ctx_knowledge.knowledge.add import TIMESTAMP
from ctx_knowledge.knowledge.compose import check_parts, one_line
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.work import splices
from ctx_knowledge.work.board import Board, board_of, load_board
from ctx_knowledge.work.item import ID_PATTERN, Item, references_in
from ctx_knowledge.work.paths import cycle_closed_by, cycle_text

PRIORITIES = ("high", "medium", "low")
Value = TypeVar("Value", str, str | None)


class Changed(NamedTuple):
    before: Board
    after: Board
    item: Item


class NewItem(NamedTuple):
    """The values of `Goal` and `After` among the `fields` may be anything that finds an item."""

    title: str
    is_goal: bool = False
    id: str = ""
    section: str = ""
    labels: Sequence[tuple[str, str]] = ()
    fields: Sequence[tuple[str, Sequence[str]]] = ()


def writable_board(project: Project) -> tuple[Board, str | None]:
    """The board, begun from the template if there is no file, and the text that is on disk."""
    board = load_board(project)
    path, outline, _ = board.checklist
    refuse_any(conflict_markers(outline, path) + unclosed_block(outline, path))
    if outline.text:
        return board, outline.text
    return board_of(template_for("TASKS.md"), path, board.archives), "" if path.exists() else None


def change_item(project: Project, change: Callable[[Board], tuple[str, Iterable[Edit]]]) -> Changed:
    """Apply the edits that `change` asks for. It also gives the id of the item that they are about."""

    def under_lock(writer: Writer) -> Changed:
        board, saved = writable_board(project)
        id, edits = change(board)
        path = board.checklist.path
        after = board_of(splice(board.checklist.text, edits), path, board.archives)
        others = [[(item.title, item.state) for item in side.live if item.id != id] for side in (board, after)]
        if others[0] != others[1] or not after.by_id.get(id.casefold()):
            raise CtxError("the checklist would not read back as it should", "look for an open backtick or fence", path)
        if after.checklist.text != board.checklist.text:
            writer.write(path, saved, after.checklist.text)
        return Changed(board, after, after.find(id))

    project.file("TASKS.md").parent.mkdir(parents=True, exist_ok=True)
    return exclusively(project.file("TASKS.md"), under_lock)


def add_item(project: Project, new: NewItem) -> Changed:
    prefix, title = "G" if new.is_goal else "W", one_line(new.title.removeprefix("\ufeff"))
    if not title:
        raise CtxError("there is no text", "give it as words, --file, --json-file or on stdin")
    if new.id and not (re.fullmatch(ID_PATTERN, new.id) and new.id[0].upper() == prefix):
        raise CtxError(f'"{new.id}" is not an id for this', f"use {prefix}- and then letters or digits")

    def change(board: Board) -> tuple[str, list[Edit]]:
        id = new.id or hashed_id(prefix, str(random.getrandbits(64)))[:8]
        if taken := board.by_id.get(id.casefold()):
            raise CtxError(f"the id {id} is taken", "choose another", taken[0].path, taken[0].line)
        fields, edits = _with_ids(board, dict(new.fields))
        labels = {"id": id, **_checked(dict(new.labels)), "added": datetime.now().strftime(TIMESTAMP)}
        section = one_line(new.section).lstrip("# ")
        return id, [*edits, splices.new_item(board.checklist, splices.item_lines(title, labels, fields), section)]

    return change_item(project, change)


def update_item(
    project: Project,
    query: str,
    fields: splices.Fields,
    labels: Mapping[str, str | None] | None = None,
    state: str | None = None,
    gate: Callable[[Board, Item], None] = lambda board, item: None,
) -> Changed:
    """Set some of an item's fields, its labels and its box, unless `gate` refuses."""
    for evidence in fields.get("Evidence", ()):
        check_parts({"evidence": evidence}, project.settings)

    def change(board: Board) -> tuple[str, list[Edit]]:
        item, checklist = live_item(board, query), board.checklist
        gate(board, item)
        values, edits = _with_ids(board, fields)
        edits += [splices.with_state(checklist, item, state)] if state else []
        for name, value in _checked(labels or {}).items():
            edits += splices.with_label(checklist, item, name, value)
        return item.id, [*edits, *splices.with_fields(checklist, item, values)]

    return change_item(project, change)


def retitle(project: Project, query: str, title: str) -> Changed:
    def change(board: Board) -> tuple[str, list[Edit]]:
        item = live_item(board, query)
        return item.id, [splices.with_title(board.checklist, item, one_line(title))]

    return change_item(project, change)


def link(project: Project, blocker_query: str, query: str, *, undo: bool = False) -> Changed:
    """Record, or with `undo` forget, that one item blocks another."""

    def change(board: Board) -> tuple[str, list[Edit]]:
        item, checklist = live_item(board, query), board.checklist
        if undo:
            dangles = ("After", blocker_query) in board.dangling.get(item, ())
            gone = blocker_query if dangles else board.find(blocker_query).id
            return item.id, list(splices.with_fields(checklist, item, {"After": _after_without(item, gone)}))
        blocker = board.find(blocker_query)
        if cycle := cycle_closed_by(board, blocker, item):
            raise CtxError(f"that would close a cycle: {cycle_text(cycle)}", "unlink another of its edges first")
        after = item.texts("After") + [blocker.id] * (blocker not in board.blockers[item])
        ids = [edit for end in (blocker, item) for edit in splices.with_written_id(checklist, end)]
        return item.id, [*ids, *splices.with_fields(checklist, item, {"After": after})]

    return change_item(project, change)


def written_ids(project: Project, queries: Iterable[str]) -> list[str]:
    """The ids of these items, written down so that an entry can refer to them."""

    def write_down(board: Board, id: str) -> tuple[str, list[Edit]]:
        return id, splices.with_written_id(board.checklist, board.find(id))

    board = load_board(project)
    items = list(dict.fromkeys(map(board.find, queries)))
    for item in (item for item in items if not item.has_written_id):
        change_item(project, partial(write_down, id=item.id))
    return [item.id for item in items]


def live_item(board: Board, query: str) -> Item:
    if (item := board.find(query)).path != board.checklist.path:
        raise CtxError(f"{item.id} is archived", "move it back to TASKS.md to change it", item.path, item.line)
    return item


def _with_ids(board: Board, fields: splices.Fields) -> tuple[splices.Fields, list[Edit]]:
    finders = {"Goal": lambda query: live_item(board, board.find_goal(query).id), "After": board.find}
    named = {name: list(dict.fromkeys(map(find, fields[name]))) for name, find in finders.items() if name in fields}
    edits = [edit for item in named.get("After", ()) for edit in splices.with_written_id(board.checklist, item)]
    texts = {name: [text for text in map(one_line, values) if text] for name, values in fields.items()}
    return texts | {name: [item.id for item in items] for name, items in named.items()}, edits


def _after_without(item: Item, id: str) -> list[str]:
    lines = []
    for text in item.texts("After"):
        others = [other for other in references_in(text) if other.casefold() != id.casefold()]
        lines.append(text if others == references_in(text) else ", ".join(others))
    if lines == item.texts("After"):
        raise CtxError(
            f"{id} does not block {item.id}", f"`ctx packet {item.id}` shows what does", item.path, item.line
        )
    return list(filter(None, lines))


def _checked(labels: Mapping[str, Value]) -> Mapping[str, Value]:
    if (priority := labels.get("priority")) and priority.lower() not in PRIORITIES:
        raise CtxError(f'"{priority}" is not a priority', "use high, medium or low")
    return labels
