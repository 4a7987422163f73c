"""`ctx drift`: everything that has drifted, together with what `validate` finds."""

from datetime import datetime
from typing import NamedTuple

from ctx_knowledge.checks.drift import drifted
from ctx_knowledge.checks.review import review
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.decay import Drift
from ctx_knowledge.knowledge.findings import ERRORS, WARNINGS, Finding
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project


class DriftReport(NamedTuple):
    """Each finding, with the path that it is about if it has drifted."""

    found: list[tuple[Finding, Drift | None]]

    def as_json(self) -> dict[str, object]:
        """In the shape that the Go ctx gives it."""
        lists: dict[str, list[object]] = {"warning": [], "error": []}
        for finding, drift in self.found:
            where = {"file": place(finding.path), "line": finding.line, "type": finding.code.replace("dead-", "dead_")}
            about = drift._asdict() if drift else {"path": ""}
            lists[finding.severity].append({**where, "message": finding.message, "remedy": finding.remedy, **about})
        return {
            "timestamp": datetime.now().astimezone().isoformat(timespec="seconds"),
            "status": "violation" if lists["error"] else "warning" if lists["warning"] else "ok",
            "warnings": lists["warning"],
            "violations": lists["error"],
            "passed": sorted({*ERRORS, *WARNINGS} - {"lost-entry", *(finding.code for finding, _ in self.found)}),
        }


def drift_report(project: Project) -> DriftReport:
    trees, findings, board = review(project)
    others = [(finding, None) for finding in findings if finding.code != "stale-anchor"]
    return DriftReport([*others, *drifted(project, entries_in(trees), board)])
