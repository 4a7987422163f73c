"""How a project's memory is doing: its size, what has drifted from the code, and what needs attention."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ctx_knowledge.checks.review import review
from ctx_knowledge.checks.status import file_statuses
from ctx_knowledge.knowledge.borrowed.listing import borrowed_places
from ctx_knowledge.knowledge.findings import ERRORS, GAPS, WARNINGS, Finding, is_complete, most_pressing_first
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.health import DriftFinding, DriftReport, Status, Triage

# Only a comparison with a commit finds these, so `drift` cannot say that they passed.
_NEED_A_COMMIT = {"lost-entry", "lost-task", "lost-rule"}


@dataclass(frozen=True, kw_only=True)
class ShowStatus:
    """`verbose` adds how each file begins."""

    verbose: bool = False


@dataclass(frozen=True, kw_only=True)
class ListConcerns:
    """A `limit` of 0 gives them all. With `short`, a type that has many concerns gives only its first few."""

    limit: int = 30
    type: str = ""
    short: bool = False


def show_status(project: Project, request: ShowStatus) -> Status:
    """Each file's size, and what validation finds."""
    reviewed = review(project)
    files = file_statuses(project, reviewed)
    if not request.verbose:
        for file in files:
            del file["preview"]
    return Status(
        context_dir=str(project.context),
        context_path=place(project.context),
        total_files=len(files),
        total_tokens=sum(file["tokens"] for file in files),
        total_size=sum(file["size"] for file in files),
        files=files,
        also_read=list(dict.fromkeys(place(borrowed.path) for borrowed in borrowed_places(project))),
        findings=[finding.as_json() for finding in most_pressing_first(reviewed.findings)],
        complete=is_complete(reviewed.findings),
        warnings=[],
    )


def find_drift(project: Project) -> DriftReport:
    """Anchors and mentioned paths that are gone, renamed or changed, together with what validation finds."""
    from ctx_knowledge.checks.drift import survey

    findings = most_pressing_first(survey(project).findings)
    return DriftReport(
        timestamp=datetime.now().astimezone().isoformat(timespec="seconds"),
        status=_drift_status(findings),
        warnings=[_drift_finding(finding) for finding in findings if finding.severity == "warning"],
        violations=[_drift_finding(finding) for finding in findings if finding.severity == "error"],
        passed=_passed(findings),
        complete=is_complete(findings),
    )


def _drift_status(findings: list[Finding]) -> Literal["ok", "warning", "violation"]:
    if any(finding.severity == "error" for finding in findings):
        return "violation"
    if findings:
        return "warning"
    return "ok"


def _drift_finding(finding: Finding) -> DriftFinding:
    found = DriftFinding(
        file=place(finding.path),
        line=finding.line,
        type=finding.code.replace("dead-path", "dead_path"),
        code=finding.code,
        message=finding.message,
        remedy=finding.remedy,
        path="",
    )
    if finding.drift:
        found["path"] = finding.drift.path
        found["fate"] = finding.drift.fate
        found["new_path"] = finding.drift.new_path
    return found


def _passed(findings: list[Finding]) -> list[str]:
    """The codes of the checks that found nothing. None has passed if some text was never seen."""
    if not is_complete(findings):
        return []
    failed = {finding.code for finding in findings}
    return sorted({*ERRORS, *WARNINGS} - _NEED_A_COMMIT - failed)


def list_concerns(project: Project, request: ListConcerns) -> Triage:
    """What in the knowledge and the plan needs attention, the most harmful first."""
    from ctx_knowledge.checks.triage import TYPES, full_page, short_queue, triage

    if request.type and request.type not in TYPES:
        raise CtxError(f'"{request.type}" is no type of concern', f"give {option('type')} one that `ctx triage` shows")
    if request.type:
        concerns = triage(project, [request.type])
    else:
        concerns = triage(project, TYPES)

    if request.limit == 0:
        shown = concerns
    elif request.type:
        shown = concerns[: request.limit]
    elif request.short:
        shown = short_queue(concerns, request.limit)
    else:
        shown = full_page(concerns, request.limit)
    return Triage(
        concerns=[concern.as_json() for concern in shown],
        omitted=len(concerns) - len(shown),
        totals=dict(Counter(concern.type for concern in concerns)),
        complete=GAPS.isdisjoint(concern.type for concern in concerns),
        warnings=[],
    )
