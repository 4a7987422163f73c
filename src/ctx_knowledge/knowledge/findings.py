"""A finding: one thing that is wrong at a place in a file, with what to do about it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.results import findings as results

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.decay import Drift
    from ctx_knowledge.knowledge.entry import Entry
    from ctx_knowledge.knowledge.page import Page

ERRORS = (
    "themes-twice",
    "entry-below-themes",
    "bad-theme-bullet",
    "missing-theme-file",
    "orphan-theme-file",
    "theme-linked-twice",
    "link-escapes",
    "duplicate-entry",
    "duplicate-id",
    "conflict-marker",
    "unclosed-block",
    "ignored-by-git",
    "lost-entry",
    "lost-task",
    "duplicate-task",
    "undocumented",
    "blocks-cycle",
    "unknown-reference",
)
WARNINGS = (
    "foldable",
    "heavy-page",
    "broken-link",
    "long-gist",
    "empty-entry",
    "hidden-entry",
    "accidental-heading",
    "doubtful-cut",
    "nested-entries",
    "duplicate-number",
    "section-below-themes",
    "no-entries",
    "removed-entry",
    "stale-anchor",
    "dead-path",
    "unknown-tag",
    "done-without-evidence",
    "unread-tasks",
    "unknown-mark",
    "two-owners",
    "lost-rule",
    "secret",
    "bad-source",
    "changed-record",
    "missing-file",
    "bad-inbox-file",
    "unchecked",
)
# With any of these, some text or history went unseen, so finding nothing else proves nothing.
GAPS = frozenset(
    {
        "unchecked",
        "missing-file",
        "bad-source",
        "missing-theme-file",
        "link-escapes",
        "unclosed-block",
        "hidden-entry",
        "no-entries",
        "unread-tasks",
        "bad-inbox-file",
    }
)


class Finding(NamedTuple):
    """`entry` is the entry that is at fault, if one is, and `subject` the path, tag or link in it that is.

    `drift` says what became of a path. `is_raised` makes an error of a code that is usually a warning.
    """

    code: str
    path: Path
    line: int
    message: str
    remedy: str
    entry: "Entry | None" = None
    subject: str = ""
    drift: "Drift | None" = None
    is_raised: bool = False

    @property
    def severity(self) -> Literal["error", "warning"]:
        if self.code in ERRORS or self.is_raised:
            return "error"
        return "warning"

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.code}: {self.message}; {self.remedy}"

    def as_error(self) -> "Finding":
        """The finding as an error, for a case in which its code is more than the usual warning."""
        return self._replace(is_raised=True)

    def as_json(self) -> results.Finding:
        return results.Finding(
            code=self.code,
            severity=self.severity,
            path=place(self.path),
            line=self.line,
            message=self.message,
            remedy=self.remedy,
        )

    def as_refusal(self, others: int = 0) -> CtxError:
        """The finding as a reason not to go on. `others` is how many more findings there are."""
        remedy = self.remedy
        if others:
            remedy += f" (`ctx validate` lists {others} more)"
        return CtxError(f"{self.code}: {self.message}", remedy, self.path, self.line)


def at_entry(code: str, entry: "Entry", message: str, remedy: str, subject: str = "") -> Finding:
    """A finding whose message opens with the entry's title."""
    return Finding(code, entry.path, entry.line, f'"{entry.title}" {message}', remedy, entry=entry, subject=subject)


def within_entry(finding: Finding, entry: "Entry", offset: int) -> Finding:
    """A finding about `entry`, moved to the line that holds the character at `offset` of the entry's text."""
    return finding._replace(line=entry.outline.line_of(entry.start + offset))


def at_offset(code: str, page: "Page", offset: int, message: str, remedy: str) -> Finding:
    """A finding on the line of `page` that holds the character at `offset`."""
    return Finding(code, page.path, page.outline.line_of(offset), message, remedy)


def unchecked(what: str, obstacle: CtxError, path: Path) -> Finding:
    """Says that `what` could not be looked at, and why. It is at `path` unless the obstacle has a place of its own."""
    message = f"could not check {what}: {obstacle.message}"
    return Finding("unchecked", obstacle.path or path, obstacle.line or 1, message, obstacle.remedy)


def is_complete(findings: Iterable[Finding]) -> bool:
    """Whether the checks that gave these findings saw everything."""
    return GAPS.isdisjoint(finding.code for finding in findings)


def most_pressing_first(findings: Iterable[Finding]) -> list[Finding]:
    """Errors, then what went unseen, then the other warnings."""
    return sorted(findings, key=lambda finding: (finding.severity != "error", finding.code not in GAPS))


def refuse_any(findings: list[Finding]) -> None:
    """Raise the first of these findings, if there is one."""
    if findings:
        raise findings[0].as_refusal(others=len(findings) - 1)
