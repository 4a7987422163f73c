"""Turning a tracker's parents and dependencies into those of a checklist, which allows no cycle and no unknown id."""

from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ctx_knowledge.importing.trackers.matching import Matching, imported_as
from ctx_knowledge.importing.trackers.tickets import Ticket
from ctx_knowledge.work.board import Board

# Markdown readers give up on lists that are nested much deeper.
_DEEPEST = 8


class Unlinked(NamedTuple):
    """A relation that is kept only as a note. `other` is the tracker's id."""

    relation: str
    other: str
    reason: str


class Relations:
    """The parents and blockers of the new tasks, by their ids in the checklist. Either may be a task that exists."""

    def __init__(self, matching: Matching, board: Board) -> None:
        self.parents: dict[str, str] = {}
        self.after: dict[str, list[str]] = {id: [] for id in matching.new.values()}
        self.unlinked: dict[str, list[Unlinked]] = defaultdict(list)
        self._board = board
        self._tickets = {id: ticket for ticket, id in matching.new.items()}

        # Where two tickets share an id, it means the first.
        self._ids: dict[str, str] = {}
        present = {ticket: item.id for ticket, item in matching.present.items()}
        for ticket, id in [*present.items(), *matching.new.items()]:
            self._ids.setdefault(ticket.id.casefold(), id)

        for id, ticket in self._tickets.items():
            self._link_blockers(id, ticket)
            if ticket.parent:
                self._link_parent(id, ticket)
        self._break_cycles()
        self._limit_depth()

    def _id_of(self, tracker_id: str) -> str:
        """The checklist's id for a ticket of this import or an earlier one. It is empty for any other."""
        if tracker_id.casefold() in self._ids:
            return self._ids[tracker_id.casefold()]
        item = imported_as(tracker_id, self._board)
        if item:
            return item.id
        return ""

    def _link_blockers(self, id: str, ticket: Ticket) -> None:
        for other in ticket.after:
            blocker = self._id_of(other)
            if not blocker:
                self.unlinked[id].append(Unlinked("depends on", other, "that task was not imported"))
            elif blocker not in self.after[id]:
                self.after[id].append(blocker)

    def _link_parent(self, id: str, ticket: Ticket) -> None:
        parent = self._id_of(ticket.parent)
        if not parent:
            self._unlink_parent(id, "that task was not imported")
        elif self._is_outside_checklist(parent):
            self._unlink_parent(id, "that task is no longer in TASKS.md")
        elif parent == id or id in self._ancestors_of(parent):
            self._unlink_parent(id, "it would close a cycle")
        else:
            self.parents[id] = parent

    def _is_outside_checklist(self, id: str) -> bool:
        """Whether an existing task is in another file than TASKS.md, such as the archive."""
        if id in self._tickets:
            return False
        return self._board.find(id).path != self._board.checklist.path

    def _unlink_parent(self, id: str, reason: str) -> None:
        self.parents.pop(id, None)
        self.unlinked[id].append(Unlinked("parent", self._tickets[id].parent, reason))

    def _ancestors_of(self, id: str) -> Iterator[str]:
        while id in self.parents:
            id = self.parents[id]
            yield id

    def _break_cycles(self) -> None:
        """Turn one dependency of each cycle into a note, until there is no cycle."""
        while True:
            try:
                TopologicalSorter(self.after).prepare()
            except CycleError as error:
                *_, blocker, id = error.args[1]
                self.after[id].remove(blocker)
                self.unlinked[id].append(Unlinked("depends on", self._tickets[blocker].id, "it would close a cycle"))
            else:
                return

    def _limit_depth(self) -> None:
        depths = {id: len(list(self._ancestors_of(id))) for id in self.parents}
        for id, depth in depths.items():
            if depth % _DEEPEST == 0:
                self._unlink_parent(id, "it would be nested too deep")
