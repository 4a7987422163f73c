"""`ctx resolve`, and the command that git calls to merge a page."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import DryRun, Json, project_if_any
from ctx_knowledge.cli.output import say, say_json, warn, warn_of
from ctx_knowledge.operations import merging
from ctx_knowledge.project.errors import counted
from ctx_knowledge.results.history import ResolvedFile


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
    result = merging.resolve(project_if_any(), merging.Resolve(files=files or (), dry_run=dry_run))
    # If no file has changed, the whole command is refused.
    prefix = "warning: left unresolved" if result["files"] else "ctx"
    for reason in result["refused"]:
        warn(f"{prefix}: {reason}")
    warn_of(result["warnings"])

    if as_json:
        say_json(result)
    elif result["files"]:
        for file in result["files"]:
            say(_file_line(file, dry_run=dry_run))
        say("Next: ctx validate --against HEAD, then git add")
    elif not result["refused"]:
        say("No page is in conflict")

    has_conflicts = any(file["conflicts"] for file in result["files"])
    if has_conflicts or result["refused"]:
        raise typer.Exit(1)


def _file_line(file: ResolvedFile, *, dry_run: bool) -> str:
    if file["conflicts"]:
        return f"{file['path']}: {counted(file['conflicts'], 'conflict')} to settle by hand"
    if dry_run:
        return f"{file['path']}: would merge"
    return f"{file['path']}: merged"


def merge_driver(base: Path, ours: Path, theirs: Path, marker_size: int, path: Path) -> None:
    """Merge one page for git. `ctx setup git` installs it.

    Writes the result to OURS, and exits 10 if that has conflicts.

    Example:
      ctx merge-driver base.md ours.md theirs.md 7 .context/LEARNINGS.md
    """
    request = merging.MergeFile(base=base, ours=ours, theirs=theirs, marker_size=marker_size, path=path)
    result = merging.merge_file(request)
    warn_of(result["warnings"])
    if result["conflicts"]:
        raise typer.Exit(merging.CONFLICT_STATUS)
