"""What `ctx collect` gives."""

from typing import TypedDict


class CollectedItem(TypedDict):
    """`kind` is that of an entry, or `task` or `goal`. `path` is the file that now has it."""

    id: str
    kind: str
    title: str
    path: str


class Collected(TypedDict):
    """`joined` are the entries that took in bullets, or whose copies were dropped. `left` are the files that stay."""

    collected: list[CollectedItem]
    joined: list[CollectedItem]
    left: list[str]
    dry_run: bool
    warnings: list[str]
