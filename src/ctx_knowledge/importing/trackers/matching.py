"""Giving each ticket the id of a task, and knowing those that an earlier import brought in.

A task keeps the tracker's id after `W-`. Its `#imported` label is a fingerprint of that id and of the title that it
had there, so it is known again whatever has been done to it here.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from ctx_knowledge.importing.trackers.tickets import Ticket
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item

LABEL = "imported"
_DAY_LENGTH = len("2026-03-01")


class Matching(NamedTuple):
    """What becomes of each ticket.

    `new` has the id that each new task is to get, and `present` the task that an earlier import made. `removed` were
    imported and then removed here, `repeated` are copies of an earlier ticket, and `displaced` are the new tickets
    whose usual id another task has.
    """

    new: dict[Ticket, str]
    present: dict[Ticket, Item]
    removed: list[Ticket]
    repeated: list[Ticket]
    displaced: list[Ticket]


def match(tickets: Sequence[Ticket], board: Board, removed_ids: Set[str]) -> Matching:
    """Sort the tickets into those that are new and those that the checklist has, or once had."""
    matching = Matching(new={}, present={}, removed=[], repeated=[], displaced=[])
    imported = _by_fingerprint(board)
    taken = set(board.by_id)
    contents = set()
    for ticket in tickets:
        fingerprint = fingerprint_of(ticket)
        content = (fingerprint, ticket.description)
        if content in contents:
            matching.repeated.append(ticket)
            continue
        contents.add(content)

        if imported[fingerprint]:
            matching.present[ticket] = imported[fingerprint].pop(0)
            continue

        item = _retitled(ticket, board)
        id = _free_id(ticket, taken)
        if item:
            matching.present[ticket] = item
        elif id.capitalize() in removed_ids:
            matching.removed.append(ticket)
        else:
            matching.new[ticket] = id
            taken.add(id.casefold())
            if id != task_id_of(ticket.id) and ticket.id:
                matching.displaced.append(ticket)
    return matching


def fingerprint_of(ticket: Ticket) -> str:
    """A short hash of the ticket's id and title, for the `#imported` label."""
    _, _, letters = hashed_id("W", f"{ticket.id.casefold()}\n{one_line(ticket.title)}").partition("-")
    return letters


def task_id_of(tracker_id: str) -> str:
    """The id that a ticket usually gets here. It is empty if the tracker's id has no ASCII letter or digit."""
    plain = re.sub(r"[^A-Za-z0-9._]+", "-", tracker_id).strip("-._")
    if not plain:
        return ""
    return f"W-{plain}"


def imported_as(tracker_id: str, board: Board) -> Item | None:
    """The task that an earlier import made of the ticket with this id."""
    for item in board.by_id.get(task_id_of(tracker_id).casefold(), ()):
        if LABEL in item.labels:
            return item
    return None


def _by_fingerprint(board: Board) -> defaultdict[str, list[Item]]:
    items = defaultdict(list)
    for item in board.items:
        if LABEL in item.labels:
            items[item.labels[LABEL]].append(item)
    return items


def _retitled(ticket: Ticket, board: Board) -> Item | None:
    """The task of a ticket whose title has changed in its tracker: it has the same id and time of creation."""
    has_time_of_day = len(ticket.created) > _DAY_LENGTH
    if not has_time_of_day:  # Many tickets are made on one day.
        return None
    item = imported_as(ticket.id, board)
    if item and item.labels.get("added") == ticket.created:
        return item
    return None


def _free_id(ticket: Ticket, taken: Set[str]) -> str:
    id = task_id_of(ticket.id) or f"W-{fingerprint_of(ticket)}"
    while id.casefold() in taken:
        id += f"-{fingerprint_of(ticket)}"
    return id
