"""Walks over `blocks` edges. None of them recurses, so a chain may be any length."""

import heapq
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item

Edges = Mapping[Item, Sequence[Item]]
_CYCLE_SHOWN = 12


class Cone(NamedTuple):
    """`hops` is how far each member is from the item, in either direction."""

    backward: list[Item]
    forward: list[Item]
    hops: dict[Item, int]
    truncated: bool


def cone_of(board: Board, item: Item, depth: int, most: int) -> Cone:
    order = ordered(board, {item, *hops_from(item, board.blockers)})
    behind, more_behind = within_reach(board, item, board.blockers, depth, most)
    ahead, more_ahead = within_reach(board, item, board.blocked, depth, most)
    return Cone([other for other in order if other in behind], list(ahead), behind | ahead, more_behind or more_ahead)


def within_reach(board: Board, item: Item, edges: Edges, depth: int, most: int) -> tuple[dict[Item, int], bool]:
    """The nearest items one way, by hop and then by place in the file, and whether there are more."""
    hops = hops_from(item, edges, depth + 1)
    within = sorted((other for other in hops if hops[other] <= depth), key=lambda o: (hops[o], board.position[o]))
    return {other: hops[other] for other in within[:most]}, len(within[:most]) < len(hops)


def hops_from(start: Item, edges: Edges, depth: float = math.inf) -> dict[Item, int]:
    """What can be reached from `start`, nearest first, without `start` itself."""
    hops, queue = {start: 0}, [start]
    for item in queue:
        for other in edges[item] if hops[item] < depth else ():
            if other not in hops:
                hops[other] = hops[item] + 1
                queue.append(other)
    del hops[start]
    return hops


def ordered(board: Board, items: Collection[Item]) -> list[Item]:
    """Again and again, the earliest in the file whose blockers are already picked. A cycle is refused."""
    order = acyclic_part(board, items, board.blockers)
    if len(order) < len(items):
        cycle = next(cycles_among(board, set(items) - set(order)))
        raise CtxError(f"blocks-cycle: {cycle_text(cycle)}", cycle_remedy(cycle), cycle[0].path, cycle[0].line)
    return order


def acyclic_part(board: Board, items: Collection[Item], before: Edges) -> list[Item]:
    """Those of `items` that are neither in a cycle nor behind one, in order."""
    after: dict[Item, list[Item]] = {item: [] for item in items}
    waiting = dict.fromkeys(items, 0)
    for item in items:
        for earlier in (earlier for earlier in before[item] if earlier in after):
            after[earlier].append(item)
            waiting[item] += 1
    free = sorted(board.position[item] for item, count in waiting.items() if not count)
    order = []
    while free:
        order.append(board.items[heapq.heappop(free)])
        for later in after[order[-1]]:
            waiting[later] -= 1
            if not waiting[later]:
                heapq.heappush(free, board.position[later])
    return order


def cycles_among(board: Board, stuck: set[Item]) -> Iterator[list[Item]]:
    """Cycles, each in the direction of `blocks`. Every stuck item has a stuck blocker, so walking back finds one."""
    seen: set[Item] = set()
    for item in sorted(stuck, key=board.position.__getitem__):
        trail = []
        while item not in seen:
            seen.add(item)
            trail.append(item)
            item = next(blocker for blocker in board.blockers[item] if blocker in stuck)
        if item in trail:
            yield [item, *reversed(trail[trail.index(item) + 1 :])]


def cycle_closed_by(board: Board, blocker: Item, item: Item) -> list[Item]:
    """The cycle that `blocker blocks item` would make, starting at the blocker, or nothing."""
    hops = {item: 0} | hops_from(item, board.blocked)
    if blocker not in hops:
        return []
    trail = [blocker]
    while trail[-1] is not item:
        trail.append(min((other for other in board.blockers[trail[-1]] if other in hops), key=hops.__getitem__))
    return [blocker, *reversed(trail[1:])]


def cycle_text(cycle: list[Item]) -> str:
    ids = [item.id for item in cycle]
    shown = (
        ids if len(ids) <= _CYCLE_SHOWN else [*ids[: _CYCLE_SHOWN - 1], f"({len(ids) - _CYCLE_SHOWN:,} more)", ids[-1]]
    )
    return " → ".join([*shown, ids[0]])


def cycle_remedy(cycle: list[Item]) -> str:
    return f"break it, as with `ctx unlink {cycle[-1].id} blocks {cycle[0].id}`"
