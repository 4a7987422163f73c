"""`ctx diff`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import Json, project
from ctx_knowledge.cli.output import say_all, say_json, warn_of
from ctx_knowledge.operations.history import ShowDiff, show_diff
from ctx_knowledge.render.history import diff_lines, diff_markdown


def diff(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="Compare with the merge base with REF.")] = "HEAD",
    form: Annotated[Literal["text", "md", "markdown", "json"], typer.Option("--format", help="The output.")] = "text",
    as_json: Json = False,
) -> None:
    """Say what became of each entry and task since a commit.

    Example:
      ctx diff HEAD --format md
    """
    result = show_diff(project(), ShowDiff(ref=ref))
    warn_of(result["warnings"])
    if as_json or form == "json":
        say_json(result)
    elif form == "text":
        say_all(diff_lines(result))
    else:
        say_all(diff_markdown(result))
