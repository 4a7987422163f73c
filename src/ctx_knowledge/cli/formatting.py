"""`ctx fmt`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, PageFiles, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, warn, warn_of
from ctx_knowledge.operations.pages import FormatPages, format_pages


def fmt(
    files: PageFiles = None,
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit 1 if something would change.")] = False,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Tidy the pages' Markdown with mdformat.

    An entry whose identity, code or visible text would change is left alone, with a note.

    Example:
      ctx fmt
    """
    result = format_pages(project_if_any(), FormatPages(files=files or (), kind=kind, check=check))
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        for note in result["notes"]:
            warn(f"note: {note}")
        verb = "Would format" if check else "Formatted"
        say_all(f"{verb} {path}" for path in result["changed"])
        if not result["changed"]:
            say("Nothing to format")
    if check and result["changed"]:
        raise typer.Exit(1)
