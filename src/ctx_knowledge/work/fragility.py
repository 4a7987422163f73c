"""How many independent chains of work lead from a goal to an item.

This is maximum flow with every item's capacity one. It is written out because importing a graph library and
building its residual network would take most of the time that a whole packet is allowed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import acyclic_part, hops_from

# An item's way in (False) or its way out (True).
Half = tuple[Item, bool]


class Fragility(NamedTuple):
    """Losing all of `cut` would part the two, and so would losing any one of `single_points`.

    With a direct edge nothing can, and both are empty.
    """

    goal: Item
    paths: int
    cut: list[Item]
    single_points: list[Item]


def fragility_of(board: Board, goal: Item, item: Item) -> Fragility:
    between = hops_from(goal, board.blocked).keys() & hops_from(item, board.blockers).keys()
    direct = goal in board.blockers[item]
    # The residual network: each arc that still has room, and each used arc turned round.
    arcs: dict[Half, list[Half]] = {(item, False): []}
    for node in sorted({goal, *between}, key=board.position.__getitem__):
        arcs[node, False] = [(node, True)]
        onward = (other for other in board.blocked[node] if other in between or (other is item and node is not goal))
        arcs[node, True] = [(other, False) for other in onward]
    paths = int(direct)
    while (item, False) in (came_from := _reach(arcs, (goal, True))):
        paths += 1
        head = (item, False)
        while tail := came_from[head]:
            if tail[0] is head[0] or not tail[1]:  # Only an item is ever used up. An edge has room for any number.
                arcs[tail].remove(head)
            if tail not in arcs[head]:
                arcs[head].append(tail)
            head = tail
    cut = [node for node in between if (node, False) in came_from and (node, True) not in came_from]
    single_points = list(_bottlenecks(board, goal, item, between)) if paths == 1 and not direct else []
    return Fragility(goal, paths, [] if direct else sorted(cut, key=board.position.__getitem__), single_points)


def brittle_or_cut_off(board: Board, goal: Item) -> Iterator[tuple[Item, int]]:
    """The work of a goal that has one path from it or none, with that count, in a single pass."""
    reachable = hops_from(goal, board.blocked)
    # An item's gate is the first item that all paths to it pass through, which may be itself.
    gates: dict[Item, Item] = {}
    redundant = set()
    for item in acyclic_part(board, reachable, board.blockers):
        ways = {
            item if other is goal else gates[other] for other in board.blockers[item] if other is goal or other in gates
        }
        gates[item] = ways.pop() if len(ways) == 1 else item
        if ways:
            redundant.add(item)
    return ((item, int(item in reachable)) for item in board.work[goal] if item not in redundant)


def _reach(arcs: dict[Half, list[Half]], start: Half) -> dict[Half, Half | None]:
    came_from: dict[Half, Half | None] = {start: None}
    queue = [start]
    for tail in queue:
        for head in arcs[tail]:
            if head not in came_from:
                came_from[head] = tail
                queue.append(head)
    return came_from


def _bottlenecks(board: Board, goal: Item, item: Item, between: set[Item]) -> Iterator[Item]:
    """With the items in order, those that no edge jumps over."""
    order = [goal, *acyclic_part(board, between, board.blockers), item]
    place, furthest = {node: number for number, node in enumerate(order)}, 0
    for number, node in enumerate(order[:-1]):
        if number and furthest == number:
            yield node
        furthest = max([furthest, *(place.get(other, 0) for other in board.blocked[node])])
