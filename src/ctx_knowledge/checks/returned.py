"""Entries and tasks that were removed on purpose and have come back, usually through a merge."""

from collections.abc import Iterator, Mapping, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.removal import Removal
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.removed import findings_of_removed


def returned_entries(
    entries: Sequence[Entry], removals: Mapping[str, Removal], *, as_errors: bool
) -> Iterator[Finding]:
    """They are warnings, unless `as_errors`. The check of a merge needs errors, or it would pass."""
    if not removals:
        return
    for entry in entries:
        removal = removals.get(entry.id)
        if removal is None:
            continue
        message = f"{entry.id} was removed on {removal.date}, and is back"
        remedy = f"run `ctx disclosure repair` to take it out again, or `ctx restore {entry.id}` to keep it"
        finding = Finding("removed-entry", entry.path, entry.line, message, remedy, entry=entry)
        yield finding.as_error() if as_errors else finding


def returned_tasks(board: Board, removals: dict[str, Removal], *, as_errors: bool) -> list[Finding]:
    findings = findings_of_removed(board, removals)
    if as_errors:
        return [finding.as_error() for finding in findings]
    return findings


def without_removed_titles(findings: Sequence[Finding], removals: Mapping[str, Removal]) -> Iterator[Finding]:
    """The findings, without the words of any removed entry, since those may be why it was removed.

    Errors about such an entry name it by its id. Warnings are dropped, but for the one that says that it is back.
    """
    for finding in findings:
        entry = finding.entry
        if entry is None or entry.id not in removals or finding.code == "removed-entry":
            yield finding
        elif finding.severity == "error":
            yield finding._replace(message=finding.message.replace(f'"{entry.title}"', entry.id))
