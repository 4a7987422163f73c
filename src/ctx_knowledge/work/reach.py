"""Which goals each item is connected to, found for all goals in one pass.

A walk from each goal would take the number of goals times the number of tasks. Here a set of goals is an
integer with one bit for each, so handing a whole set along an edge is one step.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ctx_knowledge.work.item import Item

Edges = Mapping[Item, Sequence[Item]]


class GoalSets:
    """For each item, the goals whose `starts` include it or lead to it along `edges`."""

    def __init__(self, starts: Mapping[Item, Iterable[Item]], edges: Edges) -> None:
        self._bit_of = {goal: number for number, goal in enumerate(starts)}
        self._sets = dict.fromkeys(edges, 0)
        for goal, items in starts.items():
            for item in items:
                self._sets[item] |= 1 << self._bit_of[goal]
        for group in groups_in_order(edges):
            self._pass_on(group, edges)

    def has(self, item: Item, goal: Item) -> bool:
        return bool(self._sets[item] >> self._bit_of[goal] & 1)

    def _pass_on(self, group: list[Item], edges: Edges) -> None:
        goals = 0
        for item in group:
            goals |= self._sets[item]
        # In a cycle each member is the target of another, so this also gives them all the same set.
        for item in group:
            for target in edges[item]:
                self._sets[target] |= goals


class PathCounts:
    """For each item and goal, whether no path, one, or two that share no item lead from the goal along `edges`.

    An item's gate is the first item that all paths from a goal to it pass, which may be itself. Two paths share
    no item exactly when they arrive with different gates. Paths that go round a cycle are not counted twice.
    """

    def __init__(self, goals: Iterable[Item], edges: Edges) -> None:
        starts = {goal: edges[goal] for goal in goals if edges[goal]}
        self._bit_of = {goal: number for number, goal in enumerate(starts)}
        self._reached = GoalSets(starts, edges)
        self._twice = dict.fromkeys(edges, 0)
        if starts:
            self._compare_gates(edges)

    def count(self, goal: Item, item: Item) -> int:
        """0, 1, or 2 for two or more."""
        if goal not in self._bit_of or not self._reached.has(item, goal):
            return 0
        if self._twice[item] >> self._bit_of[goal] & 1:
            return 2
        return 1

    def _compare_gates(self, edges: Edges) -> None:
        order = chain.from_iterable(groups_in_order(edges))
        number_of = {item: number for number, item in enumerate(order)}
        no_gates = _Gates(goals=0, digits=[0] * len(edges).bit_length())
        arriving: dict[Item, _Gates] = {}
        for item, number in number_of.items():
            gates = arriving.pop(item, no_gates).with_gate(number, goals=self._twice[item])
            for target in edges[item]:
                if number_of[target] <= number:
                    continue
                onward = gates
                if item in self._bit_of:
                    onward = gates.with_gate(number_of[target], goals=1 << self._bit_of[item])
                if target in arriving:
                    self._twice[target] |= onward.differences_from(arriving[target])
                    onward = onward.joined_with(arriving[target])
                arriving[target] = onward


class _Gates(NamedTuple):
    """The number of one gate for each of a set of goals.

    They are stored sideways, so that all goals are compared at once: `digits[k]` is the set of goals whose
    gate's number has the binary digit `k` set.
    """

    goals: int
    digits: list[int]

    def with_gate(self, number: int, goals: int) -> "_Gates":
        if not goals:
            return self
        digits = []
        for place, digit in enumerate(self.digits):
            if number >> place & 1:
                digits.append(digit | goals)
            else:
                digits.append(digit & ~goals)
        return _Gates(self.goals | goals, digits)

    def differences_from(self, other: "_Gates") -> int:
        """The goals for which both have a gate, and not the same one."""
        different = 0
        for mine, theirs in zip(self.digits, other.digits, strict=True):
            different |= mine ^ theirs
        return different & self.goals & other.goals

    def joined_with(self, other: "_Gates") -> "_Gates":
        """The gates of both. Where they differ the number means nothing, and has to be set anew."""
        digits = [mine | theirs for mine, theirs in zip(self.digits, other.digits, strict=True)]
        return _Gates(self.goals | other.goals, digits)


def groups_in_order(edges: Edges) -> list[list[Item]]:
    """The items, each alone or with those that share a cycle with it, so that no edge leads to an earlier group.

    This is Kosaraju's algorithm for strongly connected components.
    """
    sources: dict[Item, list[Item]] = {item: [] for item in edges}
    for item, targets in edges.items():
        for target in targets:
            sources[target].append(item)

    groups = []
    grouped = set()
    for first in reversed(_in_finishing_order(edges)):
        if first in grouped:
            continue
        grouped.add(first)
        group = [first]
        for item in group:
            fresh = [source for source in sources[item] if source not in grouped]
            grouped.update(fresh)
            group.extend(fresh)
        groups.append(group)
    return groups


def _in_finishing_order(edges: Edges) -> list[Item]:
    """The items in the order that a depth-first walk leaves them."""
    order = []
    entered = set()
    pending = [(item, False) for item in edges]
    while pending:
        item, is_leaving = pending.pop()
        if is_leaving:
            order.append(item)
        elif item not in entered:
            entered.add(item)
            pending.append((item, True))
            pending.extend((target, False) for target in edges[item])
    return order
