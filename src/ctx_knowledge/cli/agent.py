"""`ctx agent`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import Json, project
from ctx_knowledge.cli.output import say_verbatim
from ctx_knowledge.operations.briefing import Brief, brief, brief_once


def agent(
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most tokens to print. By default `token_budget`.")
    ] = None,
    form: Annotated[Literal["md", "json"], typer.Option("--format", help="The output.")] = "md",
    query: Annotated[str, typer.Option(metavar="TEXT", help="Give what bears on this.", show_default=False)] = "",
    paths: Annotated[
        list[str] | None, typer.Option("--path", metavar="PATH", help="Give what bears on this file.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Print nothing if just briefed under this id.")
    ] = None,
    cooldown: Annotated[str, typer.Option(metavar="TIME", help="How long `just` is.")] = "10m",
    as_json: Json = False,
) -> None:
    """Brief an agent within a budget.

    Gives a map of the memory: the constitution, the next tasks, the themes and what is new. With --query or
    --path, gives the entries that bear on those. Ends by saying what was left out.

    Example:
      ctx agent --budget 2000 --query refunds
    """
    if as_json:
        form = "json"
    request = Brief(budget=budget, query=query, paths=paths or (), form=form)
    if session:
        result = brief_once(project(), request, session=session, cooldown=cooldown)
    else:
        result = brief(project(), request)
    if result:
        say_verbatim(result["text"])
