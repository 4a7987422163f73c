"""What validation reports."""

from typing import Literal, TypedDict


class Finding(TypedDict):
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int
    message: str
    remedy: str


class Validation(TypedDict):
    """`complete` is false where something could not be looked at. A finding then says what, and why."""

    ok: bool
    findings: list[Finding]
    complete: bool
    total_entries: int
    # Those of the sources, which are not among the entries or the files.
    total_records: int
    total_files: int
    warnings: list[str]
