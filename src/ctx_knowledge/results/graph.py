"""Answers from the artifact graph. Paths are relative to the project's top, unless a type says otherwise."""

from typing import NotRequired, TypedDict


class Contents(TypedDict):
    """What the graph holds. The last four count source files whose symbols are not all known."""

    built: str | None
    roots: list[str]
    roots_from: str
    history: str
    observed: str
    commits: int
    artifacts: int
    classes: dict[str, int]
    layers: dict[str, int]
    symbols: int
    no_extractor: int
    syntax_errors: int
    binary_or_huge: int
    unseen: int


class Built(Contents):
    read: int
    notes: list[str]


class GraphStatus(Contents):
    """`built` is `None` if there is no graph yet."""

    stale: list[str]
    notes: list[str]


class RelatedFile(TypedDict):
    path: str
    layer: str
    reason: str


class Definition(TypedDict):
    name: str
    kind: str
    line: int


class PlacedSymbol(Definition):
    path: str


class KnownEntry(TypedDict):
    """An entry that bears on a file. `evidence` is `declared`, `observed` or `inferred`, and `anchors` may be empty."""

    id: str
    title: str
    evidence: str
    anchors: list[str]
    reasons: list[str]
    warnings: list[str]


class AboutFile(TypedDict):
    """`symbols` is there only if it was asked for and could be read."""

    path: str
    known: bool
    related: list[RelatedFile]
    knowledge: list[KnownEntry]
    stale: list[str]
    omitted: int
    knowledge_omitted: int
    notes: list[str]
    symbols: NotRequired[list[Definition]]
    symbols_omitted: NotRequired[int]


class SelectedTests(TypedDict):
    """`unexplained` are changed files that no test is known to cover. If there are any, `tests` is all of them."""

    tests: list[str]
    changed: list[str]
    unexplained: list[str]
    notes: list[str]


class FoundSymbol(TypedDict):
    name: str
    definitions: list[PlacedSymbol]
    callers: list[PlacedSymbol]
    matched_by: str
    omitted: int
    stale: list[str]
    notes: list[str]


class Completeness(TypedDict):
    """How much a snapshot could see. `unseen` counts what could not be read."""

    artifacts: int
    layers: dict[str, int]
    history: str
    observed: str
    roots: list[str]
    roots_from: str
    no_extractor: int
    unseen: int
    commit: str
    stale: int


class SavedSnapshot(TypedDict):
    """`path` is from the working folder."""

    path: str
    edges: int
    completeness: Completeness
    notes: list[str]


class ChangedRelation(TypedDict):
    source: str
    target: str
    layer: str


class GraphDifference(TypedDict):
    """`completeness` says how the two sides differ in what they could see. The counts include what is omitted."""

    completeness: list[str]
    added: list[ChangedRelation]
    removed: list[ChangedRelation]
    omitted: int
    appeared: int
    vanished: int
    notes: list[str]
