"""`ctx restore`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import At, AtAsFrom, DryRun, Json, commit_named, project
from ctx_knowledge.cli.output import say, say_all, say_json, warn_of
from ctx_knowledge.operations import history
from ctx_knowledge.render.history import named_at


def restore(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="The entries, tasks or bullets to bring back.")
    ] = None,
    ref: At = "HEAD",
    from_ref: AtAsFrom = None,
    every: Annotated[bool, typer.Option("--all", help="Bring back everything that was lost.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring entries, tasks and a convention's bullets back from git, byte for byte.

    Example:
      ctx restore --all --at HEAD
    """
    if bool(ids) == every:
        raise typer.BadParameter("give ids or --all")
    ref = commit_named(ref, from_ref)
    result = history.restore(project(), history.Restore(ids=ids or (), all=every, ref=ref, dry_run=dry_run))
    warn_of(result["warnings"])
    lines = [*map(named_at, result["restored"]), *map(named_at, result["rules"]), *map(named_at, result["tasks"])]
    verb = "Would restore" if dry_run else "✓ Restored"
    if as_json:
        say_json(result)
    elif lines:
        say_all(f"{verb} {line}" for line in lines)
    else:
        say(f"No entry is lost since {ref}")
