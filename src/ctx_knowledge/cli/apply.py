"""`ctx disclosure apply`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import (
    AllowSecret,
    DryRun,
    Json,
    KindName,
    PageFile,
    Relink,
    input_from,
    project_if_any,
)
from ctx_knowledge.cli.outcomes import show_applied
from ctx_knowledge.cli.output import say
from ctx_knowledge.operations.digest import ApplyPlan, apply_plan
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import some_of


def apply(
    file: PageFile,
    plan: Annotated[Path, typer.Option(metavar="PATH", help="The plan, as JSON or YAML; - is stdin.")] = Path("-"),
    relink: Relink = False,
    dry_run: DryRun = False,
    allow_secret: AllowSecret = False,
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
    text, source = input_from(plan)
    request = ApplyPlan(
        plan=text, source=source, file=file, kind=kind, relink=relink, dry_run=dry_run, allow_secret=allow_secret
    )
    result = apply_plan(project_if_any(), request)
    show_applied(result, dry_run=dry_run, as_json=as_json)
    left = result["left_staged"]
    if left and dry_run and not as_json:
        say(f"Would leave {counted(len(left), 'entry')} staged: {some_of(left)}")
