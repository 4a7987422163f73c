"""Tasks and goals."""

from typing import TypedDict

from ctx_knowledge.results.search import IndexedEntry


class Item(TypedDict):
    id: str
    status: str
    title: str


class ItemDetails(Item):
    """`number` counts the open boxes of TASKS.md, and `waits_for` is what keeps an open item from being ready."""

    ready: bool
    waits_for: list[str]
    priority: str | None
    goals: list[str]
    after: list[str]
    surface: list[str]
    scope: list[str]
    tags: list[str]
    accept: list[str]
    evidence: list[str]
    owner: str | None
    handovers: list[str]
    number: int | None
    section: str
    path: str
    line: int


class ChangedItem(ItemDetails):
    """`notes` say what the change means for the rest of the work."""

    notes: list[str]
    warnings: list[str]


class AddedItem(ChangedItem):
    """`similar` are the items that it may repeat."""

    similar: list[Item]


class Listing(TypedDict):
    """`partial` is true when some of the work could not be read. The warnings then say which."""

    omitted: int
    partial: bool
    warnings: list[str]


class TaskList(Listing):
    tasks: list[ItemDetails]


class GoalList(Listing):
    goals: list[ItemDetails]


class HeldItem(Item):
    """An open task that is not offered. `worktree` is where it is held or finished, if not in this one."""

    owner: str | None
    worktree: str | None
    finished: bool
    why: str


class ReadyList(Listing):
    """`waiting` counts the open tasks that are not ready, and `held` has those that are someone else's."""

    ready: list[ItemDetails]
    waiting: int
    held: list[HeldItem]
    held_omitted: int


class Claimed(TypedDict):
    """`notes` say what to know about the task, or why there is none."""

    claimed: ItemDetails | None
    notes: list[str]
    partial: bool
    warnings: list[str]


class CriticalPath(Listing):
    path: list[ItemDetails]


class Archived(TypedDict):
    """`mended` has a line for each second copy of a task that was cleared away first."""

    path: str
    archived: list[str]
    notes: list[str]
    mended: list[str]
    dry_run: bool
    warnings: list[str]


class FieldLine(TypedDict):
    name: str
    value: str


class GoalWork(ItemDetails):
    fields: list[FieldLine]


class Worksheet(TypedDict):
    """`entries` all come from the goal's work. `discoveries` are those of them that have an anchor."""

    goal: ItemDetails
    met: bool
    work: list[GoalWork]
    discoveries: list[IndexedEntry]
    entries: list[IndexedEntry]
    attested: list[str]
    archived: bool
    warnings: list[str]


class Fragility(TypedDict):
    goal: str
    paths: int
    cut: list[str]
    single_points: list[str]
