"""`ctx disclosure apply`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, KindName, PageFile, input_from, page_named
from ctx_knowledge.cli.output import say, say_json, warn
from ctx_knowledge.disclosure.fold import apply_plan
from ctx_knowledge.disclosure.mover import Outcome
from ctx_knowledge.disclosure.planfile import read_plan
from ctx_knowledge.project.errors import counted

_THEMES_NAMED = 30
_NOTES_SHOWN = 20


def apply(
    file: PageFile,
    plan: Annotated[Path, typer.Option(metavar="PATH", help="The plan, as JSON or YAML; - is stdin.")] = Path(
        "-"
    ),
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
    warn_of(outcome)
    if as_json:
        say_json({"moved": outcome.moved, "themes": outcome.themes, "notes": outcome.notes})
    else:
        say(summary_of(outcome, dry_run))


def summary_of(outcome: Outcome, dry_run: bool) -> str:
    themes = outcome.themes
    if not outcome.moved:
        return "Nothing to move" + (
            f"; gists {'would change' if dry_run else 'updated'}" if outcome.changed else ""
        )
    named = ", ".join(themes[:_THEMES_NAMED]) + (", …" if len(themes) > _THEMES_NAMED else "")
    verb = "Would move" if dry_run else "Moved"
    return f"{verb} {counted(outcome.moved, 'entry')} into {counted(len(themes), 'theme')}: {named}"


def warn_of(outcome: Outcome) -> None:
    for note in outcome.notes[:_NOTES_SHOWN]:
        warn(f"warning: {note}")
    if len(outcome.notes) > _NOTES_SHOWN:
        warn(f"warning: and {len(outcome.notes) - _NOTES_SHOWN:,} more, which --json lists")
