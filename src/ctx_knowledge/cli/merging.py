"""`ctx resolve`, and the command that git calls to merge a page."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.agents.git_setup import CONFLICT_STATUS
from ctx_knowledge.cli.arguments import DryRun, Json, existing
from ctx_knowledge.cli.output import say, say_json, warn
from ctx_knowledge.history import conflicts
from ctx_knowledge.project.errors import CtxError, counted, place


def resolve(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="By default, every conflicted page.")
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Merge conflicted pages again, entry by entry.

    Markers remain only around an entry or bullet that both sides changed. Exits 1 if any do.

    Example:
      ctx resolve
    """
    paths = [existing(file) for file in files] if files else conflicts.conflicted_pages(Path.cwd())
    left, refused = {}, False
    for path in paths:
        try:
            left[place(path)] = conflicts.resolve(path, dry_run=dry_run).conflicts
        except CtxError as error:
            warn(f"ctx: {error}")
            refused = True
    if as_json:
        say_json({"files": [{"path": path, "conflicts": count} for path, count in left.items()]})
    elif left:
        merged = "would merge" if dry_run else "merged"
        for name, count in left.items():
            say(f"{name}: {counted(count, 'conflict')} to settle by hand" if count else f"{name}: {merged}")
        say("Next: ctx validate --against HEAD, then git add")
    elif not refused:
        say("No page is in conflict")
    raise typer.Exit(int(refused or any(left.values())))


def merge_driver(base: Path, ours: Path, theirs: Path, marker_size: int, path: Path) -> None:
    """Merge one page for git. `ctx setup git` installs it.

    Writes the result to OURS, and exits 10 if that has conflicts.

    Example:
      ctx merge-driver base.md ours.md theirs.md 7 .context/LEARNINGS.md
    """
    if conflicts.run_driver(base, ours, theirs, marker_size, path):
        raise typer.Exit(CONFLICT_STATUS)
