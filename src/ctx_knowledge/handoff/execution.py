"""The execution packet: what must exist first, what will feel the change, and what is already known."""

from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.handoff.files import Reach, reach_of
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.recall.routing import Routed, Routing, route
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.fragility import Fragility, fragility_of
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import Cone, cone_of


class Bounds(NamedTuple):
    depth: int = 4
    most: int = 50
    discoveries: int = 10


class Packet(NamedTuple):
    """`omitted` counts, by name, what a list has beyond what it shows. `warnings` say why it may be partial."""

    board: Board
    item: Item
    bounds: Bounds
    cone: Cone
    fragility: list[Fragility]
    discoveries: list[Routed]
    withheld: int
    reach: Reach
    warnings: list[str]
    omitted: dict[str, int]


def build_packet(project: Project, board: Board, item: Item, bounds: Bounds) -> Packet:
    cone = cone_of(board, item, bounds.depth, bounds.most)
    (routed, withheld), gaps = with_index(project, lambda index: (routing_for(index, item, cone.backward), index.gaps))
    reach = reach_of(project, item.surfaces, bounds.discoveries)
    shown = routed[: bounds.discoveries or None]
    return Packet(
        board,
        item,
        bounds,
        cone,
        [fragility_of(board, goal, item) for goal in board.goals[item]],
        shown,
        len(withheld),
        reach,
        [*map(str, graph_errors(board)), *gaps],
        {"discoveries": len(routed) - len(shown), **reach.omitted},
    )


def routing_for(index: Index, item: Item, past: Sequence[Item]) -> Routing:
    tags = [tag for member in (item, *past) for tag in member.values("Tags")]
    return route(index, item.surfaces, tags, [member.id for member in (item, *past)])
