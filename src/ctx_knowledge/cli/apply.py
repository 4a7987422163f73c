"""`ctx disclosure apply`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, KindName, PageFile, Relink, input_from, page_named
from ctx_knowledge.cli.outcomes import report_of
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.planfile import read_plan


def apply(
    file: PageFile,
    plan: Annotated[Path, typer.Option(metavar="PATH", help="The plan, as JSON or YAML; - is stdin.")] = Path("-"),
    relink: Relink = False,
    dry_run: DryRun = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Move entries into themes as a plan says.

    Appends to the theme files, reads them back, and only then rewrites the root. Any failure leaves the
    root as it was.

    Example:
      ctx digest .context/LEARNINGS.md --out plan.yaml
      ctx disclosure apply .context/LEARNINGS.md --plan plan.yaml
    """
    root, page = page_named(file, kind)
    outcome = apply_plan(root, page, read_plan(*input_from(plan), root.kind), dry_run=dry_run)
    report_of(outcome, relink, dry_run).show(as_json)
