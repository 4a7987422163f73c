"""What to do next."""

from typing import NamedTuple

from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import acyclic_part


class Schedule(NamedTuple):
    """The tasks that can be started, best first, and the longest chain of open tasks.

    `stuck` are the open tasks that can never be started, because they are in a cycle or wait for one.
    """

    ready: list[Item]
    critical_path: list[Item]
    stuck: list[Item]


def schedule_of(board: Board) -> Schedule:
    """Put the open work in order. Tasks on the critical path come first, then those in progress, then the urgent."""
    pending = [item for item in board.live if item.is_open]
    chains = _Chains(board, pending)
    critical_path = chains.longest()
    critical = set(critical_path)

    def readiness(item: Item) -> tuple[object, ...]:
        return item not in critical, not item.in_progress, item.urgency, chains.precedence(item)

    ready = [item for item in pending if board.is_ready(item)]
    stuck = _tasks_left_out(pending, chains.order)
    return Schedule(ready=sorted(ready, key=readiness), critical_path=critical_path, stuck=stuck)


def stuck_tasks(board: Board) -> list[Item]:
    """The open tasks that wait, in the end, for themselves."""
    pending = [item for item in board.live if item.is_open]
    before = {item: _what_comes_before(board, item) for item in pending}
    return _tasks_left_out(pending, acyclic_part(board, pending, before))


def _tasks_left_out(pending: list[Item], order: list[Item]) -> list[Item]:
    scheduled = set(order)
    return [item for item in pending if item not in scheduled and not item.is_goal]


class _Chains:
    """For each open item, the longest chain of open tasks that starts there."""

    def __init__(self, board: Board, pending: list[Item]) -> None:
        self._board = board
        before = {item: _what_comes_before(board, item) for item in pending}
        self.order = acyclic_part(board, pending, before)
        # A goal joins chains up, but is no step of one.
        self._length = {item: int(not item.is_goal) for item in pending}
        self._following: dict[Item, Item] = {}
        for item in reversed(self.order):
            if item in self._following:
                self._length[item] += self._length[self._following[item]]
            for earlier in before[item]:
                best_so_far = self._following.get(earlier, item)
                self._following[earlier] = min(best_so_far, item, key=self.precedence)

    def precedence(self, item: Item) -> tuple[int, bool, int, int]:
        """Lower is sooner: the longer chain, then what is in progress, the more urgent, the earlier in the file."""
        return -self._length[item], not item.in_progress, item.urgency, self._board.position[item]

    def longest(self) -> list[Item]:
        tasks = [item for item in self.order if not item.is_goal]
        if not tasks:
            return []
        chain = [min(tasks, key=self.precedence)]
        while chain[-1] in self._following:
            chain.append(self._following[chain[-1]])
        return [item for item in chain if not item.is_goal]


def _what_comes_before(board: Board, item: Item) -> list[Item]:
    """Whatever waits for a goal waits for its work."""
    if item.is_goal:
        return board.work[item]
    return board.waits_for(item)
