"""Merging two versions of one item, whose parts sit on neighbouring lines and so defeat a line merge."""

from pathlib import Path

from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.work import splices
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.item import FIELD_NAMES, Item
from ctx_knowledge.work.labels import label_text, owners_of
from ctx_knowledge.work.marks import DONE, OPEN

# Lines of these add up. Any other field is one value, on which the two sides must agree.
_LISTS = ("After", "Goal", "Accept", "Evidence", "Skipped", "Distilled", "Handover")


class _Clash(Exception):
    """The two sides changed the same thing in different ways."""


def merge_item(base: str, ours: str, theirs: str) -> str | None:
    """One item with both sides' changes, or `None` where that takes a person.

    An empty `base` means that both sides added the item, as when a branch is squashed and later merged.
    """
    try:
        if not base:
            return _combined(_only_item(ours), _only_item(theirs))
        return _merged(_only_item(base), _only_item(ours), _only_item(theirs))
    except _Clash:
        return None


def is_contested(base: str, ours: str, theirs: str) -> bool:
    """Whether one side reopened an item that the other finished anew. Merging their lines would leave it open."""
    try:
        return _is_contested(_only_item(base), _only_item(ours), _only_item(theirs))
    except _Clash:
        return False


def combine_copies(kept: Item, other: Item) -> str | None:
    """The text of `kept` and its subtasks with all that a second copy adds, or `None` where the two disagree."""
    if kept.text.split() == other.text.split():
        return kept.text
    ours = kept.with_subtasks()
    theirs = other.with_subtasks()
    if len(ours) != len(theirs) or _prose(kept) != _prose(other):
        return None
    edits = []
    try:
        for own, new in zip(ours, theirs, strict=True):
            edits += _additions(own, new)
    except _Clash:
        return None
    return _edited(kept, edits)


def _only_item(text: str) -> Item:
    items = parse_checklist(text, Path()).items
    if len(items) != 1:
        raise _Clash
    return items[0]


def _merged(old: Item, own: Item, new: Item) -> str:
    """The text of `own`, with the changes that `new` made to `old`."""
    if _is_contested(old, own, new):
        raise _Clash

    # The side that changed the prose is the one to write the other's changes into.
    if _prose(new) != _prose(old):
        own, new = new, own
    if _prose(new) not in (_prose(old), _prose(own)):
        raise _Clash

    edits = _mark_changes(old, own, new)
    edits += _label_changes(old.labels, own, new)
    edits += _field_changes(_fields_of(old), own, new)
    return _no_longer_in_progress(splice(own.source, edits))


def _mark_changes(old: Item, own: Item, new: Item) -> list[Edit]:
    """The edit, if any, that does to the box of `own` what `new` did to the `old` one."""
    if new.state not in (old.state, own.state):
        if own.state != old.state:
            raise _Clash
        return [splices.with_state(own, new.mark)]

    # A mark such as `[~]` changes the box, and leaves the task open.
    if own.mark == old.mark and new.mark != old.mark:
        return [splices.with_state(own, new.mark)]
    return []


def _combined(own: Item, new: Item) -> str:
    if _prose(own) != _prose(new):
        raise _Clash
    return _no_longer_in_progress(splice(own.source, _additions(own, new)))


def _additions(own: Item, new: Item) -> list[Edit]:
    """The edits that add to `own` whatever `new` has besides.

    With no common version to go by, nothing counts as taken away. Finished beats open, and done beats skipped.
    """
    edits = []
    if new.state != own.state and (own.is_open or new.is_done):
        edits.append(splices.with_state(own, new.state))
    # A finished task has no use for the label that the other copy got when it was started.
    outgrown = {}
    if not own.is_open and "in-progress" in new.labels:
        outgrown["in-progress"] = new.labels["in-progress"]
    return edits + _label_changes(outgrown, own, new) + _field_changes({}, own, new)


def _is_contested(old: Item, own: Item, new: Item) -> bool:
    if old.is_open or own.is_open == new.is_open:
        return False
    finished = own
    if own.is_open:
        finished = new
    return _outcome(finished) != _outcome(old)


def _outcome(item: Item) -> tuple[str, list[str], list[str]]:
    """All that finishing a task writes."""
    return item.state, item.texts("Evidence"), item.texts("Skipped")


def _label_changes(old: dict[str, str], own: Item, new: Item) -> list[Edit]:
    """The edits that do to the labels of `own` what `new` did to the `old` ones."""
    edits = []
    for name in old | new.labels:
        earlier = old.get(name)
        ours = own.labels.get(name)
        theirs = new.labels.get(name)
        if theirs in (earlier, ours):
            continue

        both_changed = ours != earlier
        if both_changed and name == "owner" and theirs:
            edits += _second_owner(own, theirs)
        elif both_changed:
            raise _Clash
        elif theirs is None:
            edits += splices.without_label(own, name)
        else:
            edits.append(splices.with_label(own, name, theirs))
    return edits


def _second_owner(own: Item, name: str) -> list[Edit]:
    """Both sides claimed the task. Both labels stay, for `validate` to report and for people to settle."""
    if name in owners_of(own):
        return []
    return [Edit(own.text_end, own.text_end, f" {label_text('owner', name)}")]


def _field_changes(old: dict[str, list[str]], own: Item, new: Item) -> list[Edit]:
    """The edits that do to the fields of `own` what `new` did to the `old` ones."""
    fields = {}
    for name in old | _fields_of(new):
        earlier = old.get(name, [])
        ours = own.texts(name)
        theirs = new.texts(name)
        if theirs in (earlier, ours):
            continue
        if ours != earlier and name not in _LISTS:
            raise _Clash
        taken_away = set(earlier) - (set(ours) & set(theirs))
        fields[name] = [value for value in dict.fromkeys(ours + theirs) if value not in taken_away]
    return splices.with_fields(own, fields)


def _fields_of(item: Item) -> dict[str, list[str]]:
    names = dict.fromkeys(field.name for field in item.fields)
    return {name: item.texts(name) for name in names}


def _no_longer_in_progress(text: str) -> str:
    """Take `#in-progress` off a completed task, since one side may have started what the other completed."""
    item = _only_item(text)
    if item.state != DONE:
        return text
    return splice(text, splices.without_label(item, "in-progress"))


def _prose(block: Item) -> list[str]:
    """The words of an item and its subtasks that are neither a box, a label nor a field."""
    no_fields = dict.fromkeys(FIELD_NAMES, ())
    edits = []
    for item in block.with_subtasks():
        edits.append(splices.with_state(item, OPEN))
        edits += splices.with_fields(item, no_fields)
    # Labels go in a second step, since one may be inside a field that is wrapped over several lines.
    text = splices.indented(_edited(block, edits), -block.indent)
    edits = []
    for item in parse_checklist(text, Path()).items:
        for name in item.labels:
            edits += splices.without_label(item, name)
    return splice(text, edits).split()


def _edited(block: Item, edits: list[Edit]) -> str:
    """The text of a block after edits whose offsets are into its file."""
    return splice(block.text, [Edit(start - block.start, end - block.start, text) for start, end, text in edits])
