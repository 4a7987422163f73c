"""Importing other people's logs."""

from typing import Literal, TypedDict

from ctx_knowledge.results.entries import KindName, PlacedEntry
from ctx_knowledge.results.work import Item


class Left(TypedDict):
    """Lines of a source that were not taken."""

    path: str
    line: int
    last_line: int
    reason: str


class Imported(TypedDict):
    """`path` is the root that gets the entries. `present` counts the records that an earlier import brought in."""

    applied: bool
    shape: str
    kind: KindName
    path: str
    entries: list[PlacedEntry]
    present: int
    left: list[Left]
    warnings: list[str]


class ImportedTasks(TypedDict):
    """`shape` is `beads` or `backlog`. `present` counts the tasks that an earlier import brought in."""

    applied: bool
    shape: str
    kind: Literal["task"]
    path: str
    tasks: list[Item]
    present: int
    left: list[Left]
    warnings: list[str]
