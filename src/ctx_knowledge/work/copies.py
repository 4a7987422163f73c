"""Finding an archived or collected task that is also somewhere else.

Two branches that archive on different days each keep a copy. And merging a branch that was squashed earlier
brings back, still open, a task that has since been finished and archived, or collected from the inbox.
"""

from collections.abc import Iterable, Sequence

from ctx_knowledge.work.item import Item


def copies_among(archived: Iterable[Item], live: Sequence[Item]) -> list[list[Item]]:
    """Groups of items that are one task.

    The first of each group is the one that counts: an archived copy comes before one in TASKS.md, and that before
    one in the inbox.
    """
    groups = _Groups()
    for item in archived:
        groups.add_archived(item)
    for item in live:
        if item.has_written_id:
            groups.add_live_with_id(item)
        elif item.is_open:
            # A finished task with no id may have recurred word for word, and archiving it again harms nothing.
            groups.add_open_without_id(item)
    return [group for group in groups.all if len(group) > 1]


class _Groups:
    """Puts each item in the group of an earlier copy of it, if there is one."""

    def __init__(self) -> None:
        self.all: list[list[Item]] = []
        self._archived_by_id: dict[tuple[str, str], list[Item]] = {}
        self._archived_by_stamp: dict[tuple[str, ...], list[Item]] = {}
        self._live_by_id: dict[tuple[str, str], list[Item]] = {}

    def add_archived(self, item: Item) -> None:
        group = self._archived_by_id.get(_id_and_title(item))
        if group and _were_added_together(group[0], item):
            group.append(item)
            return

        group = self._start_group(item)
        if item.has_written_id:
            self._archived_by_id[_id_and_title(item)] = group
        if item.labels.get("added") and not item.is_open:
            self._archived_by_stamp[_stamp_and_place(item)] = group

    def add_live_with_id(self, item: Item) -> None:
        key = _id_and_title(item)
        group = self._archived_by_id.get(key)
        if group is None and item.is_in_inbox:
            group = self._live_by_id.get(key)

        if group and _were_added_together(group[0], item):
            group.append(item)
        else:
            group = self._start_group(item)
            self._live_by_id.setdefault(key, group)

    def add_open_without_id(self, item: Item) -> None:
        group = self._archived_by_stamp.get(_stamp_and_place(item))
        if group and _were_added_together(group[0], item):
            group.append(item)

    def _start_group(self, item: Item) -> list[Item]:
        group = [item]
        self.all.append(group)
        return group


def _id_and_title(item: Item) -> tuple[str, str]:
    return item.labels.get("id", "").casefold(), item.title


def _stamp_and_place(item: Item) -> tuple[str, ...]:
    """Tasks that were added in one batch share a stamp, and may repeat a title under another parent or heading."""
    parent = ""
    if item.parent:
        parent = item.parent.title
    section = ""
    # A first-level heading is the title of the file, which an archive does not share.
    if item.heading and item.heading.level > 1:
        section = item.heading.title
    return item.labels.get("added", ""), item.title, parent, section


def _were_added_together(one: Item, other: Item) -> bool:
    """False where the two have different `#added` stamps, and so only share their id and title."""
    if "added" not in one.labels or "added" not in other.labels:
        return True
    return one.labels["added"] == other.labels["added"]
