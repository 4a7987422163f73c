"""Anchors and their decay: `ctx anchor`, `stale`, `revalidate` and `drift`."""

import typer

from ctx_knowledge.checks import anchoring
from ctx_knowledge.checks.drift_report import drift_report
from ctx_knowledge.cli.arguments import EntryId, Json, Reason, Sources, Surfaces, Tags, listed, project, project_paths
from ctx_knowledge.cli.output import report_entry, say, say_json, warn
from ctx_knowledge.knowledge.anchors import Anchors
from ctx_knowledge.project.errors import counted


def anchor(
    id: EntryId, sources: Sources = None, surfaces: Surfaces = None, tags: Tags = None, as_json: Json = False
) -> None:
    """Add anchors to an entry, so that packets carry it to the work that needs it.

    Example:
      ctx anchor "Payment webhooks arrive twice" --surface src/webhooks.py --tags payments
    """
    here = project()
    anchors = Anchors(listed(sources), project_paths(here, surfaces), listed(tags))
    report_entry("Anchored", anchoring.add_anchors(here, id, anchors), as_json)
    for warning in anchoring.anchor_warnings(here, anchors):
        warn(f"warning: {warning}")


def stale(id: EntryId, reason: Reason = "", as_json: Json = False) -> None:
    """Stop trusting an entry. It is kept, and leaves packets until it is revalidated.

    Example:
      ctx stale "Card refunds fail after 120 days" --reason "We changed provider"
    """
    report_entry("Marked stale", anchoring.mark_stale(project(), id, reason), as_json)


def revalidate(id: EntryId, surfaces: Surfaces = None, as_json: Json = False) -> None:
    """Trust an entry again, anchored to paths that exist now.

    Example:
      ctx revalidate "Card refunds fail after 120 days" --surface src/refunds.py
    """
    here = project()
    report_entry("Revalidated", anchoring.revalidate(here, id, project_paths(here, surfaces)), as_json)


def drift(as_json: Json = False) -> None:
    """Find anchors and mentioned paths that are gone, renamed or changed.

    Also gives everything that `ctx validate` finds, and exits 1 on its errors.

    Example:
      ctx drift
    """
    report = drift_report(project())
    errors = sum(finding.severity == "error" for finding, _ in report.found)
    if as_json:
        say_json(report.as_json())
    else:
        verdict = f"{counted(errors, 'error')}, {counted(len(report.found) - errors, 'warning')}"
        say(*(finding for finding, _ in report.found), f"{'✗' if errors else '✓'} {verdict}")
    raise typer.Exit(int(errors > 0))
