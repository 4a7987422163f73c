"""`ctx init` and `ctx status`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.checks.status import FileStatus, status_of
from ctx_knowledge.cli.arguments import Json, chosen_folder, project
from ctx_knowledge.cli.output import say, say_all, say_json, table
from ctx_knowledge.knowledge.scaffold import initialise
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.files import tokens_in
from ctx_knowledge.project.locate import CONTEXT_NAME, named_context, project_above

_FINDINGS_SHOWN = 5


def init(as_json: Json = False) -> None:
    """Start a project's memory in .context/.

    Makes the five files that are missing, and adopts roots found at the top or in docs/. Safe to repeat.

    Example:
      ctx init
    """
    context = named_context(chosen_folder.get())
    if context is None:
        above = project_above(Path.cwd())
        context = above.context if above else Path.cwd() / CONTEXT_NAME
    scaffold = {verb: [place(path) for path in paths] for verb, paths in initialise(context)._asdict().items()}
    if as_json:
        say_json({"context_dir": str(context), **scaffold})
        return
    say_all(table(((verb, path) for verb, paths in scaffold.items() for path in paths), "<<"))
    if scaffold["created"]:
        say("", 'Next: ctx learning add "Title" -c CONTEXT -l LESSON -a APPLICATION')


def status(
    as_json: Json = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show how each file begins.")] = False,
) -> None:
    """Show each file's size and what needs attention.

    Example:
      ctx status
    """
    here = project()
    files, findings = status_of(here)
    tokens, size = sum(tokens_in(file.size) for file in files), sum(file.size for file in files)
    if as_json:
        totals = {"total_files": len(files), "total_tokens": tokens, "total_size": size}
        listed = [_file_json(file, verbose) for file in files]
        reported = [finding.as_json() for finding in findings]
        say_json({"context_dir": str(here.context), **totals, "files": listed, "findings": reported})
        return
    say(f"{place(here.context)}: {counted(len(files), 'file')}, {counted(tokens, 'token')}")
    rows = table(((file.path.name, counted(tokens_in(file.size), "token"), file.summary) for file in files), "<><")
    for file, row in zip(files, rows, strict=True):
        say(f"  {row}", *(f"      {line[:100]}" for line in file.preview if verbose))
    if findings:
        say("", *sorted(findings, key=lambda finding: finding.severity)[:_FINDINGS_SHOWN])
    if len(findings) > _FINDINGS_SHOWN:
        say(f"and {len(findings) - _FINDINGS_SHOWN:,} more; `ctx validate` lists them all")


def _file_json(file: FileStatus, verbose: bool) -> dict[str, object]:
    return {
        "name": file.path.name,
        "path": place(file.path),
        "tokens": tokens_in(file.size),
        "size": file.size,
        "is_empty": file.is_empty,
        "summary": file.summary,
        "mod_time": file.modified.isoformat(timespec="seconds"),
    } | ({"preview": file.preview} if verbose else {})
