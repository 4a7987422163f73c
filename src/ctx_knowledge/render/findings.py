"""Findings as lines of text."""

from ctx_knowledge.project.errors import counted
from ctx_knowledge.results.findings import Finding, Validation


def finding_line(finding: Finding) -> str:
    """`path:line: code: message; remedy`, which editors and agents can follow."""
    return f"{finding['path']}:{finding['line']}: {finding['code']}: {finding['message']}; {finding['remedy']}"


def validation_lines(result: Validation) -> list[str]:
    """Every finding, and then the verdict."""
    findings = result["findings"]
    errors = len([finding for finding in findings if finding["severity"] == "error"])
    mark = verdict_mark(ok=result["ok"], complete=result["complete"])
    checked = f"{counted(result['total_entries'], 'entry')} in {counted(result['total_files'], 'file')}"
    if result["total_records"]:
        checked += f", and {counted(result['total_records'], 'record')} in sources"
    counts = tally(errors=errors, warnings=len(findings) - errors, complete=result["complete"])
    return [*map(finding_line, findings), f"{mark} {checked}: {counts}"]


def verdict_mark(*, ok: bool, complete: bool) -> str:
    """A tick says that everything was looked at, as well as that nothing failed."""
    if not ok:
        return "✗"
    if not complete:
        return "?"
    return "✓"


def tally(*, errors: int, warnings: int, complete: bool) -> str:
    counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
    if complete:
        return counts
    return f"{counts}; not everything could be checked"
