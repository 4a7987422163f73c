"""Giving an item another id, in its own line and in the fields that name it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.markdown.fields import Field
from ctx_knowledge.markdown.splice import Edit
from ctx_knowledge.work import splices
from ctx_knowledge.work.changes import Changed
from ctx_knowledge.work.editing import BoardEditor
from ctx_knowledge.work.item import Item, is_id, references_in

_NAMING_FIELDS = ("After", "Goal")


def mentions_of(id: str) -> re.Pattern[str]:
    """The id as a whole, so that `W-1` is not found in `W-10`, `W-1.2` or `NEW-1`."""
    return re.compile(rf"(?i)(?<![\w-]){re.escape(id)}(?![._-]*[^\W_])")


def fields_naming(item: Item, id: str) -> list[Field]:
    """The lines of an item's `After` and `Goal` that have this id."""
    fields = []
    for field in item.fields:
        if field.name not in _NAMING_FIELDS:
            continue
        named = [reference.casefold() for reference in references_in(field.value)]
        if id.casefold() in named:
            fields.append(field)
    return fields


def renumber(editor: BoardEditor, item: Item, new_id: str, referrers: Iterable[Item]) -> Changed:
    """Change an item's id, in its own line and in the fields of the `referrers`.

    The item's own file is written last, so that after a kill the old id still finds it for a second run.
    """
    board = editor.board
    position = editor.open(item.path).items.index(item)
    edits: dict[Path, list[Edit]] = defaultdict(list)
    for referrer in referrers:
        for field in fields_naming(referrer, item.id):
            for found in mentions_of(item.id).finditer(referrer.source, field.start, field.end):
                edits[referrer.path].append(Edit(found.start(), found.end(), new_id))
    edits[item.path].append(splices.with_label(item, "id", new_id))
    edits[item.path] += _noting_former_id(editor, item)
    edits[item.path] += _keeping_ids_of_namesakes(editor, item)

    for path in sorted(edits, key=lambda path: path == item.path):
        editor.save(path, edits[path])
    return Changed(before=board, after=editor.board, item=editor.open(item.path).items[position])


def _noting_former_id(editor: BoardEditor, item: Item) -> list[Edit]:
    """Add the old id to the `#was` label, by which the loss check knows the item even if its title changes too."""
    if not is_id(item.id):
        return []
    is_shared = len(editor.board.by_id[item.id.casefold()]) > 1
    if is_shared and "added" not in item.labels:
        # With no stamp to tell them apart, the label could hide the loss of the item that keeps the id.
        return []
    former = dict.fromkeys([*item.former_ids, item.id])
    return [splices.with_label(item, "was", ",".join(former))]


def _keeping_ids_of_namesakes(editor: BoardEditor, item: Item) -> list[Edit]:
    """Write down the ids of the items with the same title, or the next of them would derive the id that is given up."""
    others = [other for other in editor.open(item.path).items if other is not item]
    return splices.with_written_ids(other for other in others if other.title == item.title)
