"""Adding an item to TASKS.md or the inbox, and changing one."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ctx_knowledge.knowledge.inbox import TASK, inbox_of
from ctx_knowledge.knowledge.inbox_files import filler_for, new_path
from ctx_knowledge.knowledge.removed import record_files
from ctx_knowledge.markdown.escapes import heading_text
from ctx_knowledge.markdown.splice import Edit, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.secrets import secrets_in
from ctx_knowledge.work import splices
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.checklist import item_id
from ctx_knowledge.work.editing import BoardEditor, Box, boxes_of, by_file, edit_board
from ctx_knowledge.work.item import Item, is_id, references_in
from ctx_knowledge.work.marks import OPEN
from ctx_knowledge.work.paths import cycle_closed_by, cycle_text

_ADDED_FORMAT = "%Y-%m-%d-%H%M%S"


class Changed(NamedTuple):
    """The board before and after a change, and the changed item as the board `after` has it."""

    before: Board
    after: Board
    item: Item


@dataclass(frozen=True, kw_only=True)
class NewItem:
    """A task or goal to add. Every text is one line. `goals` and `after` are queries for `Board.find`."""

    title: str
    is_goal: bool = False
    id: str = ""
    section: str = ""
    goals: Sequence[str] = ()
    after: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    fields: splices.Fields = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Change:
    """What is to be different about an item. `referred` are items whose ids the change needs written down."""

    title: str = ""
    state: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    dropped_labels: Sequence[str] = ()
    fields: splices.Fields = field(default_factory=dict)
    referred: Sequence[Item] = ()


def add_item(editor: BoardEditor, new: NewItem) -> Changed:
    """Write a new item to TASKS.md, or to a file of its own where the project has an inbox."""
    board = editor.board
    id = free_id(editor, new.id, is_goal=new.is_goal)
    blockers = _find_each(board, new.after)
    labels = {"id": id, **new.labels, "added": datetime.now().strftime(_ADDED_FORMAT)}
    fields = {
        "Goal": goal_ids(board, new.goals),
        "After": [blocker.id for blocker in blockers],
        **new.fields,
    }
    lines = splices.item_lines(new.title, labels, fields, new.notes)

    _write_ids(editor, _needing_ids(editor.project, board, blockers))
    if editor.project.settings.inbox:
        path = new_path(inbox_of(editor.project), TASK)
        edit = Edit(0, 0, _inbox_text(board, lines, new.section))
    else:
        path = editor.tasks.path
        edit = splices.new_item(editor.tasks, lines, new.section)
    editor.save(path, [edit], new=[Box(new.title, OPEN)])
    return Changed(before=board, after=editor.board, item=editor.board.find(id))


def _inbox_text(board: Board, lines: str, section: str) -> str:
    if section:
        lines = f"### {heading_text(section)}\n\n{lines}"
    text = with_ending(lines + "\n", board.checklist.ending)
    others = [f"### {item.section}\n{item.text}" for item in board.items]
    return filler_for(text, others) + text


def change_item(editor: BoardEditor, item: Item, change: Change) -> Changed:
    """Apply a change to an item's own lines, and write down the ids that it refers to."""
    board = editor.board
    in_same_file = [other for other in change.referred if other.path == item.path]
    in_other_files = [other for other in change.referred if other.path != item.path]
    _write_ids(editor, in_other_files)

    # The item is found again by its position in the file, since another item may share its id.
    position = editor.open(item.path).items.index(item)
    edits = splices.with_written_ids(in_same_file)
    edits += _state_edits(board, item, change)
    edits += _title_and_label_edits(item, change)
    edits += splices.with_fields(item, change.fields)
    changed_box = Box(title=change.title or item.title, state=change.state or item.state)
    editor.save(item.path, edits, gone=boxes_of([item]), new=[changed_box])

    changed = editor.open(item.path).items[position]
    if changed not in editor.board.position:
        message = f"this would make {item.id} a second copy of an archived task"
        raise CtxError(message, "give it a new #id first", item.path, item.line)
    return Changed(before=board, after=editor.board, item=changed)


def _state_edits(board: Board, item: Item, change: Change) -> list[Edit]:
    """Change the mark in the box, and write the id down if the new mark could change it."""
    if not change.state:
        return []
    edits = []
    is_id_written_anyway = bool(change.title) or item in change.referred
    if not is_id_written_anyway and _would_change_id(board, item):
        edits += splices.with_written_id(item)
    edits.append(splices.with_state(item, change.state))
    return edits


def _title_and_label_edits(item: Item, change: Change) -> list[Edit]:
    if change.title:
        edits = splices.with_title(item, change.title, change.labels)
    else:
        edits = [splices.with_label(item, name, value) for name, value in change.labels.items()]

    if "owner" in change.labels:
        # The first `#owner` has just been replaced. A merge may have left more.
        edits += splices.without_label(item, "owner")[1:]
    for name in change.dropped_labels:
        edits += splices.without_label(item, name)
    return edits


def link(editor: BoardEditor, blocker: Item, item: Item) -> Changed:
    """Record that `blocker` blocks `item`."""
    cycle = cycle_closed_by(editor.board, blocker, item)
    if cycle:
        raise CtxError(f"that would close a cycle: {cycle_text(cycle)}", "unlink another of its edges first")
    after = item.texts("After")
    if blocker not in editor.board.blockers[item]:
        after.append(blocker.id)
    return change_item(editor, item, Change(fields={"After": after}, referred=[blocker, item]))


def unlink(editor: BoardEditor, blocker_id: str, item: Item) -> Changed:
    """Take an id out of an item's `After`. Lines that do not name it stay as typed."""
    lines = []
    for text in item.texts("After"):
        references = references_in(text)
        others = [other for other in references if other.casefold() != blocker_id.casefold()]
        if others == references:
            lines.append(text)
        elif others:
            lines.append(", ".join(others))
    if lines == item.texts("After"):
        remedy = f"`ctx packet {item.id}` shows what does"
        raise CtxError(f"{blocker_id} does not block {item.id}", remedy, item.path, item.line)
    return change_item(editor, item, Change(fields={"After": lines}))


def written_ids(project: Project, queries: Sequence[str], *, dry_run: bool = False) -> list[str]:
    """The ids of these items, written down so that an entry can refer to them."""
    board = load_board(project)
    items = _find_each(board, queries)
    if not _needing_ids(project, board, items):
        return [item.id for item in items]

    def write_down(editor: BoardEditor) -> list[str]:
        items = _find_each(editor.board, queries)
        _write_ids(editor, _needing_ids(project, editor.board, items))
        return [item.id for item in items]

    return edit_board(project, write_down, dry_run=dry_run)


def goal_ids(board: Board, queries: Iterable[str]) -> list[str]:
    """The ids of goals that may be given more work, which an archived one may not."""
    ids = [board.find_live(board.find_goal(query).id).id for query in queries]
    return list(dict.fromkeys(ids))


def _would_change_id(board: Board, item: Item) -> bool:
    """Whether making its box a standard one could give an item the derived id of another with its title."""
    if item.is_standard:
        return False
    return any(other.title == item.title and other is not item for other in board.live)


def _find_each(board: Board, queries: Iterable[str]) -> list[Item]:
    return list(dict.fromkeys(board.find(query) for query in queries))


def _needing_ids(project: Project, board: Board, items: Iterable[Item]) -> list[Item]:
    """Those of the items whose ids must be written down before something new may name them.

    With an inbox, that would change a file which other branches change too. So it waits for `ctx collect`, unless
    another item has the same title and could come to derive the same id.
    """
    derived = [item for item in items if not item.has_written_id]
    if derived and project.settings.inbox:
        return _sharing_a_title(board, derived)
    return derived


def _sharing_a_title(board: Board, items: Iterable[Item]) -> list[Item]:
    titles = Counter(item.title for item in board.live if not item.has_written_id)
    return [item for item in items if titles[item.title] > 1]


def _write_ids(editor: BoardEditor, items: Sequence[Item]) -> None:
    for path, in_file in by_file(items).items():
        editor.save(path, splices.with_written_ids(in_file))


def free_id(editor: BoardEditor, wanted: str, *, is_goal: bool) -> str:
    """Check that the `wanted` id is well formed and unused, and return it. If it is empty, choose one."""
    prefix = "W"
    if is_goal:
        prefix = "G"
    if not wanted:
        return _unused_id(editor.board, prefix)

    if secrets_in(wanted):
        raise CtxError("secret: the id holds what looks like a token", "choose another")
    if not is_id(wanted) or wanted[0].upper() != prefix:
        raise CtxError(f'"{wanted}" is not an id for this', f"use {prefix}- and then letters or digits")

    taken = editor.board.by_id.get(wanted.casefold())
    if taken:
        raise CtxError(f"the id {wanted} is taken", "choose another", taken[0].path, taken[0].line)
    record = record_files(editor.project).get(wanted.capitalize())
    if record:
        raise CtxError(f"the id {wanted} belongs to a removed task", "choose another", record)
    return wanted


def _unused_id(board: Board, prefix: str) -> str:
    """A random id, so that two branches do not choose the same."""
    while True:
        id = item_id(prefix, str(random.getrandbits(64)))
        if id.casefold() not in board.by_id:
            return id
