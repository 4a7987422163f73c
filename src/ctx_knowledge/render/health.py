"""The results of `status`, `drift` and `triage` as lines of text."""

from collections import defaultdict

from ctx_knowledge.project.errors import counted
from ctx_knowledge.render.findings import finding_line, tally, verdict_mark
from ctx_knowledge.results.health import Concern, Dismissed, DriftFinding, DriftReport, FileStatus, Status, Triage

# More warnings of one sort than `_MOST_IN_FULL` would bury the others, so only the first few of them are shown.
_MOST_IN_FULL = 8
_FIRST_FEW = 3


def file_line(file: FileStatus) -> str:
    return f"{file['name']}: {counted(file['tokens'], 'token')}, {file['summary']}"


def status_findings(result: Status, most: int) -> list[str]:
    """The first findings, which are the most pressing, and how many more there are."""
    findings = result["findings"]
    lines = [finding_line(finding) for finding in findings[:most]]
    if len(findings) > most:
        lines.append(f"and {len(findings) - most:,} more; `ctx validate` lists them all")
    return lines


def drift_findings(result: DriftReport, *, every: bool = False) -> list[str]:
    """The errors, and then the warnings. If there is no line, everything was looked at and nothing has drifted.

    Unless `every` is set, a long run of warnings of one sort is cut to its first few and a count.
    """
    by_code: dict[str, list[str]] = defaultdict(list)
    for warning in result["warnings"]:
        by_code[warning["code"]].append(_drift_line(warning))

    lines = [_drift_line(error) for error in result["violations"]]
    for code, alike in by_code.items():
        if every or len(alike) <= _MOST_IN_FULL:
            lines += alike
        else:
            rest = len(alike) - _FIRST_FEW
            lines += alike[:_FIRST_FEW]
            lines.append(f"{code}: and {rest:,} more, {len(alike):,} in all; see `ctx drift --verbose`")
    return lines


def drift_verdict(result: DriftReport) -> str:
    errors = len(result["violations"])
    mark = verdict_mark(ok=errors == 0, complete=result["complete"])
    counts = tally(errors=errors, warnings=len(result["warnings"]), complete=result["complete"])
    return f"{mark} {counts}"


def _drift_line(found: DriftFinding) -> str:
    return f"{found['file']}:{found['line']}: {found['code']}: {found['message']}; {found['remedy']}"


def triage_lines(result: Triage, *, of_one_type: bool = False) -> list[str]:
    """The concerns, type by type."""
    if not result["totals"]:
        if of_one_type:
            return ["Nothing of that type needs attention"]
        return ["Nothing needs attention"]

    lines = []
    for type in result["totals"]:
        lines += _lines_of_type(result, type)
    if any(concern.get("dismissible") for concern in result["concerns"]):
        lines.append("Where an entry is right as it is, run `ctx dismiss ID TYPE --reason TEXT`")
    return lines


def _lines_of_type(result: Triage, type: str) -> list[str]:
    lines = [_concern_line(concern) for concern in result["concerns"] if concern["type"] == type]
    total = result["totals"][type]
    if len(lines) < total:
        rest = _rest(total, shown=len(lines))
        lines.append(f"{type}: {rest}; see `ctx triage --type {type} --limit 0`")
    return lines


def _rest(total: int, shown: int) -> str:
    if shown:
        return f"and {total - shown:,} more"
    return f"{total:,} not shown"


def _concern_line(concern: Concern) -> str:
    where = concern["id"]
    ids = concern.get("ids", [])
    if ids and where not in ids:  # A place in a file, which `ctx dismiss` does not take.
        where += f" {ids[0]}"
    return f"{concern['type']}: {where} {concern['message']}; {concern['action']}"


def dismissal_lines(result: Dismissed) -> list[str]:
    what = f'{result["code"]} on {result["id"]} "{result["title"]}"'
    if not result["settled"]:
        return [f"✓ Already dismissed: {what}"]
    settled = [f"  {line}" for line in result["settled"]]
    return [f"✓ Dismissed {what} at {result['path']}:{result['line']}", *settled]
