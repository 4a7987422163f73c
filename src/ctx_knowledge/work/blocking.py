"""What keeps a task from being started: other items, the tasks that it is a part of, and labels or marks."""

from functools import cached_property
from typing import TYPE_CHECKING

from ctx_knowledge.work.item import Item
from ctx_knowledge.work.marks import stage_of_mark
from ctx_knowledge.work.reach import GoalSets, groups_in_order

if TYPE_CHECKING:
    from ctx_knowledge.work.board import Board


class Blocking:
    def __init__(self, board: "Board") -> None:
        self._board = board

    def waits_for(self, item: Item) -> list[Item]:
        """The blockers that are not cleared: its own, and those of the tasks that it is a part of."""
        blockers = [blocker for blocker in self._board.blockers[item] if self._holds_up(blocker, item)]
        for parent in self._blocked_parents.get(item, ()):
            blockers += [blocker for blocker in self._outside_blockers(parent) if blocker not in blockers]
        return blockers

    def obstacles(self, item: Item) -> list[str]:
        """All that keeps an item from being ready, in words."""
        obstacles = [blocker.id for blocker in self.waits_for(item)]
        obstacles += self._other_obstacles(item, whose="its")
        for parent in self._blocked_parents.get(item, ()):
            obstacles += self._other_obstacles(parent, whose=f"{parent.id}'s")
        return obstacles

    def _other_obstacles(self, item: Item, whose: str) -> list[str]:
        """What holds an item up besides other items: an unknown id, a label, a mark or a heading."""
        obstacles = []
        for name, value in self._board.dangling.get(item, ()):
            if name == "After":
                obstacles.append(f'"{value}", which is unknown')
        if "blocked" in item.labels:
            obstacles.append(f"{whose} #blocked label")
        elif stage_of_mark(item.mark) == "blocked":
            obstacles.append(f"{whose} [{item.mark}] mark")
        elif item.stage == "blocked" and whose == "its":
            obstacles.append(f'its heading, "{item.section}"')
        return obstacles

    def _outside_blockers(self, parent: Item) -> list[Item]:
        """What a task waits for, but for its own subtasks."""
        waited_for = [blocker for blocker in self._board.blockers[parent] if self._holds_up(blocker, parent)]
        return [blocker for blocker in waited_for if not parent.contains(blocker)]

    @cached_property
    def _blocked_parents(self) -> dict[Item, list[Item]]:
        """For each subtask, the blocked tasks that it is a part of, and so waits with.

        A parent is left out if its blocker needs that very subtask, since otherwise neither could ever start.
        """
        parents = self._blocked_ancestors()
        if not parents:
            return {}

        cycle_of = self._cycles_with(parents)
        for item in self._board.live:
            if item in parents:
                parents[item] = [parent for parent in parents[item] if cycle_of[parent] != cycle_of[item]]
        return parents

    def _blocked_ancestors(self) -> dict[Item, list[Item]]:
        """For each subtask, every task above it that is blocked by something outside itself."""
        ancestors: dict[Item, list[Item]] = {}
        for item in self._board.live:
            if item.subtasks and self._is_blocked_from_outside(item):
                for subtask in item.with_subtasks()[1:]:
                    ancestors.setdefault(subtask, []).append(item)
        return ancestors

    def _is_blocked_from_outside(self, item: Item) -> bool:
        if item.is_goal or not item.is_open:
            return False
        return bool(self._outside_blockers(item) or self._other_obstacles(item, whose="its"))

    def _cycles_with(self, parents: dict[Item, list[Item]]) -> dict[Item, int]:
        """A number for each item, shared by those that would wait for each other if subtasks waited for `parents`."""
        edges = {}
        for item in self._board.items:
            if item.is_goal:
                edges[item] = self._board.work[item]
            else:
                edges[item] = self._outside_blockers(item) + parents.get(item, [])
        numbers = {}
        for number, group in enumerate(groups_in_order(edges)):
            numbers.update(dict.fromkeys(group, number))
        return numbers

    def _holds_up(self, blocker: Item, item: Item) -> bool:
        """A goal holds an item up until it is verified, unless the goal cannot be reached without that item."""
        if not blocker.is_open:
            return False
        if not blocker.is_goal:
            return True
        if blocker in self._board.goals[item] or self._board.status(blocker) == "verified":
            return False
        return not self._needed_by.has(item, blocker)

    @cached_property
    def _needed_by(self) -> GoalSets:
        """For each item, the goals whose work waits for it, at once or through other tasks."""
        edges = dict(self._board.blockers)
        for goal in self._board.work:
            edges[goal] = []
        return GoalSets(self._board.work, edges)
