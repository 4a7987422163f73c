"""What validation reports."""

from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.project.errors import CtxError, place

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
)


class Finding(NamedTuple):
    code: str
    path: Path
    line: int
    message: str
    remedy: str

    @property
    def severity(self) -> str:
        return "error" if self.code in ERRORS else "warning"

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.code}: {self.message}; {self.remedy}"

    def as_json(self) -> dict[str, object]:
        return {"code": self.code, "severity": self.severity, **self._asdict(), "path": place(self.path)}

    def as_refusal(self, others: int = 0) -> CtxError:
        more = f" (`ctx validate` lists {others} more)" if others else ""
        return CtxError(f"{self.code}: {self.message}", self.remedy + more, self.path, self.line)


def at_entry(code: str, entry: Entry, message: str, remedy: str) -> Finding:
    """A finding whose message opens with the entry's title."""
    return Finding(code, entry.path, entry.line, f'"{entry.title}" {message}', remedy)


def at_offset(code: str, page: Page, offset: int, message: str, remedy: str) -> Finding:
    return Finding(code, page.path, page.outline.line_of(offset), message, remedy)


def refuse_any(findings: list[Finding]) -> None:
    if findings:
        raise findings[0].as_refusal(len(findings) - 1)
