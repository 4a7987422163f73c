"""How many independent chains of work lead from a goal to an item.

This is maximum flow with every item's capacity one. It is written out because importing a graph library and
building its residual network would take most of the time that a whole packet is allowed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import acyclic_part, hops_from

# Each item is two nodes, a way in and a way out. The one arc between them is what a path uses up.
_IN = "in"
_OUT = "out"
_Node = tuple[Item, str]


class Fragility(NamedTuple):
    """How many chains that share no item lead from a `goal` to an item, and what would break them.

    Removing every item of `cut` would break them all, and so would removing any one of `single_points`.
    Where the goal blocks the item directly nothing would, and both lists are empty.
    """

    goal: Item
    paths: int
    cut: list[Item]
    single_points: list[Item]


def fragility_of(board: Board, goal: Item, item: Item) -> Fragility:
    if not board.blocked[goal]:
        return Fragility(goal=goal, paths=0, cut=[], single_points=[])

    between = hops_from(goal, board.blocked).keys() & hops_from(item, board.blockers).keys()
    network = _Network(board, goal, item, between)
    paths = network.fill()
    if goal in board.blockers[item]:
        return Fragility(goal=goal, paths=paths + 1, cut=[], single_points=[])

    cut = [other for other in between if network.is_in_cut(other)]
    cut.sort(key=board.position.__getitem__)
    single_points = []
    if paths == 1:
        single_points = _bottlenecks(board, goal, item, between)
    return Fragility(goal=goal, paths=paths, cut=cut, single_points=single_points)


def brittle_or_cut_off(board: Board, goal: Item) -> Iterator[tuple[Item, int]]:
    """The work of a goal that has one path from it or none, with that count. It is cheap to ask of every goal."""
    for item in board.work[goal]:
        paths = board.path_counts.count(goal, item)
        if paths < 2:
            yield item, paths


def _bottlenecks(board: Board, goal: Item, item: Item, between: set[Item]) -> list[Item]:
    """The items that every path goes through. With all items in order, these are the ones that no edge jumps over."""
    order = [goal, *acyclic_part(board, between, board.blockers), item]
    number_of = {member: number for number, member in enumerate(order)}
    bottlenecks = []
    furthest = 0
    for number, member in enumerate(order[:-1]):
        if member is not goal and furthest == number:
            bottlenecks.append(member)
        for later in board.blocked[member]:
            furthest = max(furthest, number_of.get(later, 0))
    return bottlenecks


class _Network:
    """The residual network from a goal to an item: each arc that still has room, and each used arc turned round."""

    def __init__(self, board: Board, goal: Item, item: Item, between: set[Item]) -> None:
        self._source = (goal, _OUT)
        self._sink = (item, _IN)
        self._arcs: dict[_Node, set[_Node]] = {self._sink: set()}
        self._arcs[self._source] = {(later, _IN) for later in board.blocked[goal] if later in between}
        for member in between:
            onward = [later for later in board.blocked[member] if later in between or later is item]
            self._arcs[member, _IN] = {(member, _OUT)}
            self._arcs[member, _OUT] = {(later, _IN) for later in onward}
        self._came_from: dict[_Node, _Node] = {}

    def fill(self) -> int:
        """Use up paths until none is left, and count them. A round passes each node once, however many it finds."""
        paths = 0
        while True:
            paths_before = paths
            self._came_from = {self._source: self._source}
            for first in self._arcs[self._source]:
                if self._find_path(first):
                    self._use_path()
                    paths += 1
            if paths == paths_before:
                return paths

    def is_in_cut(self, item: Item) -> bool:
        """Whether the last round, which found no path, came to this item and could not pass."""
        return (item, _IN) in self._came_from and (item, _OUT) not in self._came_from

    def _find_path(self, first: _Node) -> bool:
        pending = [(self._source, first)]
        while pending:
            tail, head = pending.pop()
            if head == self._sink:
                self._came_from[head] = tail
                return True
            if head not in self._came_from:
                self._came_from[head] = tail
                pending.extend((head, onward) for onward in self._arcs[head])
        return False

    def _use_path(self) -> None:
        head = self._sink
        while head != self._source:
            tail = self._came_from[head]
            # An edge from one item to another has room for any number of paths.
            is_edge = tail[1] == _OUT and tail[0] is not head[0]
            if not is_edge:
                self._arcs[tail].remove(head)
            self._arcs[head].add(tail)
            head = tail
