"""Merging two edits of one item, whose parts sit on neighbouring lines and so defeat a line merge."""

from pathlib import Path

from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.work import splices
from ctx_knowledge.work.checklist import Checklist, parse_checklist
from ctx_knowledge.work.item import FIELD_NAMES

# Lines of these add up. Any other field is one value, on which the two sides must agree.
_LISTS = ("After", "Goal", "Accept", "Evidence")


def merge_item(base: str, ours: str, theirs: str) -> str | None:
    """Ours with their changes to the box, labels and fields, if one side changed no more than those."""
    was, mine, others = (parse_checklist(text, Path()) for text in (base, ours, theirs))
    if any(len(side.items) != 1 for side in (was, mine, others)):
        return None
    if _rest(others) != _rest(was):
        mine, others = others, mine
    if _rest(others) not in (_rest(was), _rest(mine)):
        return None
    old, own, new = was.items[0], mine.items[0], others.items[0]
    edits = []
    if new.state not in (old.state, own.state):
        if own.state != old.state:
            return None
        edits.append(splices.with_state(mine, own, new.state))
    for name in old.labels | new.labels:
        before, here, there = (item.labels.get(name) for item in (old, own, new))
        if there not in (before, here):
            if here != before:
                return None
            edits += splices.with_label(mine, own, name, there)
    fields = {}
    for name in dict.fromkeys(field.name for field in (*old.fields, *new.fields)):
        earlier, kept, given = (item.texts(name) for item in (old, own, new))
        if given not in (earlier, kept):
            if kept != earlier and name not in _LISTS:
                return None
            fields[name] = [v for v in dict.fromkeys(kept + given) if v not in earlier or (v in kept and v in given)]
    return splice(mine.text, [*edits, *splices.with_fields(mine, own, fields)])


def _rest(checklist: Checklist) -> list[str]:
    """The words of an item that are neither its box, a label nor a field."""
    item = checklist.items[0]
    edits = [
        splices.with_state(checklist, item, " "),
        *splices.with_fields(checklist, item, dict.fromkeys(FIELD_NAMES, ())),
    ]
    bare = parse_checklist(splice(checklist.text, edits), Path())
    labels = [edit for name in bare.items[0].labels for edit in splices.with_label(bare, bare.items[0], name, None)]
    return splice(bare.text, labels).split()
