"""What the API returns: plain dictionaries, in the shapes of the commands' `--json`. They may gain keys."""

from typing import Literal, NotRequired, TypedDict

KindName = Literal["learning", "decision", "convention"]


class Entry(TypedDict):
    id: str
    kind: KindName
    timestamp: str
    title: str
    line: int
    path: NotRequired[str]
    text: NotRequired[str]


class Theme(TypedDict):
    name: str
    gist: str
    link: str


class Page(TypedDict):
    """`staging` has the entries above `## Themes`, and `below_themes` any that have strayed."""

    kind: KindName
    preamble: str
    staging: list[Entry]
    below_themes: list[Entry]
    themes: list[Theme]


class Finding(TypedDict):
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int
    message: str
    remedy: str


class Validation(TypedDict):
    ok: bool
    findings: list[Finding]


class Pick(TypedDict, total=False):
    id: str
    timestamp: str
    title: str
    alternatives: list[str]
    uncertain: bool
    tail: bool


class Assignment(TypedDict):
    theme: str
    entries: list[Pick]
    slug: NotRequired[str | None]
    gist: NotRequired[str | None]
    parent: NotRequired[str]


class Plan(TypedDict):
    assignments: list[Assignment]
    kind: NotRequired[KindName]
    held: NotRequired[list[Finding]]


class Applied(TypedDict):
    moved: int
    themes: list[str]
    notes: list[str]


class Hit(Entry):
    theme: str | None
    snippet: str
    superseded: bool
    stale: bool


class Results(TypedDict):
    results: list[Hit]
    omitted: int
    warnings: list[str]


class Item(TypedDict):
    id: str
    status: str
    title: str


class Fragility(TypedDict):
    goal: str
    paths: int
    cut: list[str]


class Discovery(TypedDict):
    id: str
    title: str
    anchors: list[str]
    warnings: list[str]


class Related(TypedDict):
    path: str
    layer: str
    reason: str


class Packet(TypedDict):
    item: Item
    contraction_order: list[Item]
    forward_cone: list[Item]
    fragility: list[Fragility]
    discoveries: list[Discovery]
    files: list[Related]
    tests: list[Related]
    withheld: int
    truncated: bool
    omitted: int
    notes: list[str]
    warnings: list[str]
