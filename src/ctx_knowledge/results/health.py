"""What `status`, `drift` and `triage` report.

In each, `complete` is false where something could not be looked at. A finding or concern then says what, and why.
"""

from typing import Literal, NotRequired, TypedDict

from ctx_knowledge.results.findings import Finding


class FileStatus(TypedDict):
    name: str
    path: str
    tokens: int
    size: int
    is_empty: bool
    summary: str
    mod_time: str
    preview: NotRequired[list[str]]


class Status(TypedDict):
    context_dir: str
    context_path: str
    total_files: int
    total_tokens: int
    total_size: int
    files: list[FileStatus]
    # The folders, logs and other projects that are read besides those.
    also_read: list[str]
    findings: list[Finding]
    complete: bool
    warnings: list[str]


class DriftFinding(TypedDict):
    """`file` is where the finding is, and `path` what it is about. `type` is `code` as the Go ctx spells it."""

    file: str
    line: int
    type: str
    code: str
    message: str
    remedy: str
    path: str
    fate: NotRequired[str]
    new_path: NotRequired[str]


class DriftReport(TypedDict):
    """In the shape that the Go ctx gives it, so `warnings` are findings here and not sentences."""

    timestamp: str
    status: Literal["ok", "warning", "violation"]
    warnings: list[DriftFinding]
    violations: list[DriftFinding]
    passed: list[str]
    complete: bool


class Concern(TypedDict):
    """`id` is that of an item or an entry, or else a place in a file. `ids` are the entries that it is about."""

    type: str
    id: str
    ids: NotRequired[list[str]]
    message: str
    action: str
    dismissible: NotRequired[bool]


class Triage(TypedDict):
    """`totals` counts the concerns of each type, omitted or not."""

    concerns: list[Concern]
    omitted: int
    totals: dict[str, int]
    complete: bool
    warnings: list[str]


class Dismissed(TypedDict):
    """`settled` has the message of each concern that is now dismissed. It is empty if all were already."""

    id: str
    title: str
    path: str
    line: int
    code: str
    settled: list[str]
    warnings: list[str]
