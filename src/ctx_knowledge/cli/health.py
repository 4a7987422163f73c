"""`ctx status`, `ctx drift` and `ctx triage`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, project
from ctx_knowledge.cli.output import say, say_all, say_json, table
from ctx_knowledge.operations.health import ListConcerns, ShowStatus, find_drift, list_concerns, show_status
from ctx_knowledge.project.errors import counted
from ctx_knowledge.render.health import drift_findings, drift_verdict, status_findings, triage_lines
from ctx_knowledge.results.health import Status

_FINDINGS_SHOWN = 5
_PREVIEW_WIDTH = 100


def status(
    as_json: Json = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show how each file begins.")] = False,
) -> None:
    """Show each file's size and what needs attention.

    Example:
      ctx status
    """
    result = show_status(project(), ShowStatus(verbose=verbose))
    if as_json:
        say_json(result)
        return
    _say_files(result)
    if result["findings"]:
        say("", *status_findings(result, most=_FINDINGS_SHOWN))


def _say_files(result: Status) -> None:
    files = result["files"]
    say(f"{result['context_path']}: {counted(len(files), 'file')}, {counted(result['total_tokens'], 'token')}")
    cells = [(file["name"], counted(file["tokens"], "token"), file["summary"]) for file in files]
    for file, row in zip(files, table(cells, "<><"), strict=True):
        say(f"  {row}")
        for line in file.get("preview", []):
            say(f"      {line[:_PREVIEW_WIDTH]}")
    if result["also_read"]:
        say(f"Also read, in place: {', '.join(result['also_read'])}")


def drift(
    as_json: Json = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every warning, however many are alike.")
    ] = False,
) -> None:
    """Find anchors and mentioned paths that are gone, renamed or changed.

    Also gives everything that `ctx validate` finds, and exits 1 on its errors.

    Example:
      ctx drift
    """
    result = find_drift(project())
    if as_json:
        say_json(result)
    else:
        say(*drift_findings(result, every=verbose), drift_verdict(result))
    if result["violations"]:
        raise typer.Exit(1)


def triage(
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The most to show; 0 is all. By default, a few of each type.")
    ] = None,
    type: Annotated[str, typer.Option("--type", metavar="TYPE", help="Only concerns of this type.")] = "",
    as_json: Json = False,
) -> None:
    """List what needs attention, the most harmful first, each with an action.

    Example:
      ctx triage
      ctx triage --type overlap --limit 0
    """
    request = ListConcerns(type=type, short=not as_json)
    if limit is not None:
        request = ListConcerns(type=type, limit=limit)
    result = list_concerns(project(), request)
    if as_json:
        say_json(result)
    else:
        say_all(triage_lines(result, of_one_type=bool(type)))
