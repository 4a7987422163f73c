"""Moving the tasks and goals of the inbox into TASKS.md: append, verify, remove.

Each has its id written down before it moves, so a copy that a kill leaves behind is known by that.
"""

from collections import defaultdict
from collections.abc import Set

from ctx_knowledge.work import splices
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.editing import BoardEditor, boxes_within
from ctx_knowledge.work.item import Item


def collect_items(editor: BoardEditor) -> list[Item]:
    """Put each item where adding it without an inbox would have, and return those that moved."""
    blocks = editor.ready_to_leave_inbox(editor.board.inbox_blocks)
    by_section: dict[str, list[Item]] = defaultdict(list)
    for block in blocks:
        by_section[block.section].append(block)

    for section, in_section in by_section.items():
        if section:
            in_section.reverse()  # Each goes first in its section.
        lines = "\n\n".join(splices.indented(block.text, -block.indent) for block in in_section)
        edit = splices.new_item(editor.tasks, lines, section)
        editor.save(editor.tasks.path, [edit], new=boxes_within(in_section))

    if blocks:
        editor.confirm(editor.tasks.path)
    editor.take_from_inbox(blocks)
    return blocks


def items_referred_to(board: Board, sources: Set[str]) -> list[Item]:
    """The items of TASKS.md that something names by a derived id, as an add to the inbox may.

    `sources` are the ids, in lower case, that entries say they came from.
    """
    items = []
    for item in board.checklist.items:
        is_waited_for = any(other.is_in_inbox for other in board.blocked.get(item, ()))
        if not item.has_written_id and (is_waited_for or item.id.casefold() in sources):
            items.append(item)
    return items


def write_ids_referred_to(editor: BoardEditor, sources: Set[str]) -> None:
    """Write down the ids of `items_referred_to`, which adding to the inbox had put off."""
    items = items_referred_to(editor.board, sources)
    editor.save(editor.tasks.path, splices.with_written_ids(items))
