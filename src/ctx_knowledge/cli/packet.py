"""`ctx packet`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import ItemId, Json, project
from ctx_knowledge.cli.output import say_verbatim
from ctx_knowledge.operations.packet import USUAL, GetPacket, get_packet


def packet(
    id: ItemId,
    cone: Annotated[bool, typer.Option("--cone", help="Add the work before and after, and the fragility.")] = False,
    cone_depth: Annotated[int, typer.Option(min=0, metavar="N", help="The most hops each way.")] = USUAL.depth,
    cone_max: Annotated[int, typer.Option(min=0, metavar="N", help="The most items each way.")] = USUAL.most,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most discoveries, files and tests; 0 is all.")
    ] = USUAL.limit,
    budget: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most tokens to print.")] = None,
    form: Annotated[Literal["md", "json", "mermaid"], typer.Option("--format", help="The output.")] = "md",
    as_json: Json = False,
) -> None:
    """Give what an agent needs before it starts a task.

    Example:
      ctx packet "retry failed" --cone
      ctx packet "cancelled sailing" --budget 1000
    """
    if as_json:
        form = "json"
    request = GetPacket(id=id, cone=cone, depth=cone_depth, most=cone_max, limit=limit, budget=budget, form=form)
    say_verbatim(get_packet(project(), request)["text"])
