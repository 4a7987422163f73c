"""`ctx packet`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import ItemId, Json, project
from ctx_knowledge.cli.output import say_verbatim
from ctx_knowledge.handoff import render
from ctx_knowledge.handoff.execution import Bounds, Packet, build_packet
from ctx_knowledge.handoff.fitting import fitted
from ctx_knowledge.work.board import load_board

_USUAL = Bounds()


def packet(
    id: ItemId,
    cone: Annotated[bool, typer.Option("--cone", help="Add the work before and after, and the fragility.")] = False,
    cone_depth: Annotated[int, typer.Option(min=0, metavar="N", help="The most hops each way.")] = _USUAL.depth,
    cone_max: Annotated[int, typer.Option(min=0, metavar="N", help="The most items each way.")] = _USUAL.most,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most discoveries, files and tests; 0 is all.")
    ] = _USUAL.discoveries,
    budget: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most tokens to print.")] = None,
    form: Annotated[Literal["md", "json", "mermaid"], typer.Option("--format", help="The output.")] = "md",
    as_json: Json = False,
) -> None:
    """Give what an agent needs before it starts a task.

    Example:
      ctx packet W-02 --cone
    """
    here, bounds = project(), Bounds(cone_depth, cone_max, limit)
    board = load_board(here)
    with_cone = cone or bounds[:2] != _USUAL[:2]
    forms: dict[str, Callable[[Packet], str]] = {
        "md": partial(render.as_markdown, with_cone=with_cone),
        "json": render.as_json,
        "mermaid": render.as_mermaid,
    }
    built = build_packet(here, board, board.find(id), bounds)
    say_verbatim(fitted(built, forms["json" if as_json else form], budget))
