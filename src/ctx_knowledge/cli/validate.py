"""`ctx validate`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, PageFiles, project_if_any
from ctx_knowledge.cli.output import say_all, say_json
from ctx_knowledge.operations import validation
from ctx_knowledge.render.findings import validation_lines


def validate(
    files: PageFiles = None,
    against: Annotated[
        str | None, typer.Option(metavar="REF", help="Also find entries lost since the merge base with REF.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    everywhere: Annotated[bool, typer.Option("--all", help="Check every project in the repository.")] = False,
    tracked: Annotated[bool, typer.Option("--tracked", help="Count only files that git tracks.")] = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Check that no entry is lost, hidden or doubled.

    Example:
      ctx validate
      ctx validate --against HEAD
    """
    if files and everywhere:
        raise typer.BadParameter("it takes no FILE", param_hint="--all")
    request = validation.Validate(
        files=files or (), kind=kind, against=against, strict=strict, everywhere=everywhere, tracked=tracked
    )
    result = validation.validate(project_if_any(), request)
    if as_json:
        say_json(result)
    else:
        say_all(validation_lines(result))
    if not result["ok"]:
        raise typer.Exit(1)
