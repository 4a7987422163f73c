"""`ctx trust`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, chosen_folder
from ctx_knowledge.cli.output import say, say_json
from ctx_knowledge.operations import trust as trusting

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Only these links or outside paths. By default, all that it leads to."),
]
Remove = Annotated[bool, typer.Option("--remove", help="Take the trust back.")]


def trust(paths: Paths = None, remove: Remove = False, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Let this repository's tracked links and .ctxrc lead outside it.

    Until then ctx neither reads nor writes there, since a clone could name any file of yours. The paths are recorded in
    your own configuration, and one that the repository names later needs trusting again.

    Example:
      ctx trust --dry-run
    """
    request = trusting.Trust(context=chosen_folder.get(), paths=paths or (), remove=remove, dry_run=dry_run)
    result = trusting.trust(request)
    if as_json:
        say_json(result)
        return
    for changed in result["changed"]:
        line = f"{_verb(remove, dry_run)} {changed['path']}"
        if changed["through"]:
            line += f", which {changed['through']} leads to"
        say(line)
    if not result["changed"]:
        say("Nothing to change")
        say(*(f"Already trusted: {path}" for path in result["trusted"]))


def _verb(remove: bool, dry_run: bool) -> str:
    if remove and dry_run:
        return "Would stop trusting"
    if remove:
        return "✓ No longer trusting"
    if dry_run:
        return "Would trust"
    return "✓ Trusted"
