"""Walks over `blocks` edges. None of them recurses, so a chain may be any length."""

import heapq
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.reach import Edges

# The most ids of a cycle that a message names.
_CYCLE_SHOWN = 12


class Cone(NamedTuple):
    """What an item waits for (`backward`) and what waits for it (`forward`), directly or through others.

    `hops` is how many edges away each of them is. `truncated` says that a bound left some out.
    """

    backward: list[Item]
    forward: list[Item]
    hops: dict[Item, int]
    truncated: bool


def cone_of(board: Board, item: Item, depth: int, most: int) -> Cone:
    """The nearest items each way. Those behind the item come in an order in which they can be done."""
    ancestors = ordered(board, {item, *hops_from(item, board.blockers)})
    behind, more_behind = within_reach(board, item, board.blockers, depth, most)
    ahead, more_ahead = within_reach(board, item, board.blocked, depth, most)
    return Cone(
        backward=[other for other in ancestors if other in behind],
        forward=list(ahead),
        hops=behind | ahead,
        truncated=more_behind or more_ahead,
    )


def within_reach(board: Board, item: Item, edges: Edges, depth: int, most: int) -> tuple[dict[Item, int], bool]:
    """The nearest items one way, by hop and then by place in the file, and whether there are more.

    `edges` is `board.blockers` or `board.blocked`. The time depends on `most`, and not on the size of the board.
    """
    if edges is board.blockers:
        edges = board.blockers_in_file_order
    # Enough of one item's edges to hold the start, all that can be kept, and one more.
    enough = most + 2
    hops: dict[Item, int] = {}
    ring = [item]
    hop = 0
    while ring:
        hop += 1
        reached: set[Item] = set()
        for member in ring:
            reached.update(edges[member][:enough])
        ring = sorted(reached.difference(hops, [item]), key=board.position.__getitem__)
        for member in ring:
            if hop > depth or len(hops) == most:
                return hops, True
            hops[member] = hop
    return hops, False


def hops_from(start: Item, edges: Edges) -> dict[Item, int]:
    """What can be reached from `start`, nearest first, without `start` itself."""
    hops = {start: 0}
    queue = [start]
    for item in queue:
        for other in edges[item]:
            if other not in hops:
                hops[other] = hops[item] + 1
                queue.append(other)
    del hops[start]
    return hops


def ordered(board: Board, items: Collection[Item]) -> list[Item]:
    """All of `items`, each after its blockers. A cycle is refused."""
    order = acyclic_part(board, items, board.blockers)
    if len(order) < len(items):
        cycle = next(cycles_among(board, set(items) - set(order)))
        raise CtxError(f"blocks-cycle: {cycle_text(cycle)}", cycle_remedy(cycle), cycle[0].path, cycle[0].line)
    return order


def acyclic_part(board: Board, items: Collection[Item], before: Edges) -> list[Item]:
    """Sort `items` so that each follows those `before` it, and leave out any that is in a cycle or waits for one.

    Where the edges leave a choice, the earliest in the file comes first.
    """
    after: dict[Item, list[Item]] = {item: [] for item in items}
    waiting = dict.fromkeys(items, 0)
    for item in items:
        for earlier in before[item]:
            if earlier in after:
                after[earlier].append(item)
                waiting[item] += 1

    free = sorted(board.position[item] for item in items if not waiting[item])
    order = []
    while free:
        item = board.items[heapq.heappop(free)]
        order.append(item)
        for later in after[item]:
            waiting[later] -= 1
            if not waiting[later]:
                heapq.heappush(free, board.position[later])
    return order


def cycles_among(board: Board, stuck: set[Item]) -> Iterator[list[Item]]:
    """The cycles among the items that `acyclic_part` left out, each in the direction of `blocks`.

    Every `stuck` item has a stuck blocker, so walking back from one always comes to a cycle.
    """
    seen: set[Item] = set()
    for item in sorted(stuck, key=board.position.__getitem__):
        trail = []
        while item not in seen:
            seen.add(item)
            trail.append(item)
            stuck_blockers = [blocker for blocker in board.blockers[item] if blocker in stuck]
            item = stuck_blockers[0]
        if item in trail:
            walked_since = trail[trail.index(item) + 1 :]
            yield [item, *reversed(walked_since)]


def cycle_closed_by(board: Board, blocker: Item, item: Item) -> list[Item]:
    """The cycle that `blocker blocks item` would make, starting at the blocker, or nothing."""
    hops = hops_from(item, board.blocked)
    hops[item] = 0
    if blocker not in hops:
        return []
    trail = [blocker]
    while trail[-1] is not item:
        ways_back = [other for other in board.blockers[trail[-1]] if other in hops]
        trail.append(min(ways_back, key=hops.__getitem__))
    return [blocker, *reversed(trail[1:])]


def cycle_text(cycle: list[Item]) -> str:
    ids = [item.id for item in cycle]
    if len(ids) > _CYCLE_SHOWN:
        left_out = len(ids) - _CYCLE_SHOWN
        ids = [*ids[: _CYCLE_SHOWN - 1], f"({left_out:,} more)", ids[-1]]
    return " → ".join([*ids, ids[0]])


def cycle_remedy(cycle: list[Item]) -> str:
    return f"break it, as with `ctx unlink {cycle[-1].id} blocks {cycle[0].id}`"
