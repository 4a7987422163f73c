"""`ctx agent`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import Json, project, project_paths
from ctx_knowledge.cli.output import say_verbatim
from ctx_knowledge.handoff.briefing import Request, briefing
from ctx_knowledge.handoff.cooldown import is_cooling, note_briefed


def agent(
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most tokens to print. By default `token_budget`.")
    ] = None,
    form: Annotated[Literal["md", "json"], typer.Option("--format", help="The output.")] = "md",
    query: Annotated[str, typer.Option(metavar="TEXT", help="Put entries about this first.", show_default=False)] = "",
    paths: Annotated[
        list[str] | None, typer.Option("--path", metavar="PATH", help="Put entries about this file first.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Print nothing if just briefed under this id.")
    ] = None,
    cooldown: Annotated[str, typer.Option(metavar="TIME", help="How long `just` is.")] = "10m",
    as_json: Json = False,
) -> None:
    """Brief an agent within a budget.

    Gives the rules, open tasks, conventions, theme gists and the most relevant entries, and ends by saying
    what was left out.

    Example:
      ctx agent --budget 2000 --query refunds
    """
    here = project()
    if session and is_cooling(here, session, cooldown):
        return
    request = Request(
        budget or here.settings.token_budget, as_json or form == "json", query, project_paths(here, paths)
    )
    say_verbatim(briefing(here, request))
    if session:
        note_briefed(here, session)
