"""What changed since a commit, what was brought back, and what a merge or a repair did."""

from typing import Literal, TypedDict

from ctx_knowledge.results.entries import PlacedEntry
from ctx_knowledge.results.findings import Finding

_From = TypedDict("_From", {"from": str})
TaskEvent = Literal["lost", "added", "completed", "skipped", "reopened", "edited", "archived", "moved"]


class MovedEntry(PlacedEntry, _From):
    """`from` is the page that it was on."""


class EditedEntry(MovedEntry):
    diff: str


class ReplacedEntry(PlacedEntry):
    by: str
    by_title: str


class Removal(TypedDict):
    """All that is ever said of a removed entry or task."""

    id: str
    date: str
    reason: str


class ThemeChange(TypedDict):
    """A theme's name and gist as they were and as they are. `None` is no theme."""

    path: str
    before: str | None
    after: str | None


class TextChange(TypedDict):
    path: str
    diff: str


class Located(TypedDict):
    """A task, a goal or a convention's bullet."""

    id: str
    title: str
    path: str
    line: int


class TaskChange(Located):
    events: list[TaskEvent]
    diff: str


class Diff(TypedDict):
    """`returned` were removed and are in a page again. `unchecked` says what could not be compared."""

    base: str | None
    summary: str
    unchanged: int
    moved: list[MovedEntry]
    edited: list[EditedEntry]
    added: list[PlacedEntry]
    removed: list[Removal]
    returned: list[Removal]
    replaced: list[ReplacedEntry]
    lost: list[PlacedEntry]
    lost_rules: list[Located]
    tasks: list[TaskChange]
    themes: list[ThemeChange]
    other: list[TextChange]
    unchecked: list[Finding]
    warnings: list[str]


class Restored(TypedDict):
    """`restored` has the entries, and `rules` the bullets of conventions."""

    restored: list[PlacedEntry]
    tasks: list[Located]
    rules: list[Located]
    warnings: list[str]


class ResolvedFile(TypedDict):
    path: str
    conflicts: int


class Resolved(TypedDict):
    """`refused` says why each of the other files was left as it is."""

    files: list[ResolvedFile]
    refused: list[str]
    warnings: list[str]


class MergedFile(TypedDict):
    conflicts: int
    warnings: list[str]


class EntryCopy(PlacedEntry):
    text: str


class TaskCopy(Located):
    text: str


class Repair(TypedDict):
    """The undecided are groups of copies that differ. While there is one, nothing is applied."""

    applied: bool
    steps: list[str]
    undecided: list[list[EntryCopy]]
    undecided_tasks: list[list[TaskCopy]]
    warnings: list[str]
