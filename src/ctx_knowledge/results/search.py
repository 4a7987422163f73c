"""What `search`, `list` and `show` find."""

from typing import NotRequired, TypedDict

from ctx_knowledge.results.entries import PlacedEntry, ShownEntry, ShownTask, ShownTheme


class IndexedEntry(PlacedEntry):
    """`status` is `proposed`, or for one that is `superseded`, that or `deprecated` or `rejected`. Most have none."""

    status: NotRequired[str]
    theme: str | None
    superseded: bool
    stale: bool
    # Never given. It stays for programs that were type-checked against it.
    text: NotRequired[str]


class Hit(IndexedEntry):
    """`match` is `all` or `some` of the words, a `path` among them, or their `meaning`. In a list it is empty."""

    snippet: str
    date: str
    match: str


class TaskHit(TypedDict):
    id: str
    status: str
    title: str
    path: str
    line: int
    archived: bool


class Results(TypedDict):
    """`omitted` counts entries. Only a search has `tasks`."""

    results: list[Hit]
    omitted: int
    warnings: list[str]
    tasks: NotRequired[list[TaskHit]]
    tasks_omitted: NotRequired[int]


class CitingCommit(TypedDict):
    commit: str
    date: str
    subject: str


class CitingFile(TypedDict):
    path: str
    line: int


class Citations(TypedDict):
    """`notes` say where citations could not be looked for."""

    commits: list[CitingCommit]
    files: list[CitingFile]
    omitted: int
    notes: list[str]


class CitedEntry(ShownEntry):
    """`superseded_by` has the ids of the current entries that a superseded one leads to."""

    superseded_by: list[str]
    cited: Citations


class Shown(TypedDict):
    results: list[CitedEntry | ShownTheme | ShownTask]
    warnings: list[str]
