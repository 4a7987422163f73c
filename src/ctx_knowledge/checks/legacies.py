"""What a goal's work has left behind among the entries.

A goal is "distilled" once that includes an entry with an anchor, or someone has attested that there is nothing to
record. Until then it cannot be archived.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.index import Index, Indexed, with_index
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item


class Legacy(NamedTuple):
    """`entries` all come from the goal's work. `discoveries` are those of them that have an anchor.

    `gaps` say why entries may be missing from both.
    """

    goal: Item
    entries: list[Indexed]
    discoveries: list[Indexed]
    gaps: list[str]

    @property
    def is_distilled(self) -> bool:
        return bool(self.discoveries or self.goal.texts("Distilled"))


def legacies_of(project: Project, board: Board, goals: Sequence[Item]) -> list[Legacy]:
    """What the work of each goal has left among the entries."""
    return with_index(project, lambda index: _legacies_in(index, board, goals))


def _legacies_in(index: Index, board: Board, goals: Sequence[Item]) -> list[Legacy]:
    anchored = {row for _, row in index.anchors("surface") + index.anchors("tag")}
    rows_from = defaultdict(list)
    for id, row in index.anchors("from"):
        rows_from[id].append(row)
    gaps = index.gaps

    legacies = []
    for goal in goals:
        rows = []
        for item in (goal, *board.work[goal]):
            rows += rows_from[item.id.casefold()]
        entries = index.at_rows(dict.fromkeys(rows))
        discoveries = [entry for entry in entries if entry.row in anchored]
        legacies.append(Legacy(goal=goal, entries=entries, discoveries=discoveries, gaps=gaps))
    return legacies


def owing_goals(project: Project, board: Board) -> list[Item]:
    """The goals that are finished and not yet distilled."""
    finished = [item for item in board.live if _is_finished_goal(board, item)]
    if not finished:
        return []
    legacies = legacies_of(project, board, finished)
    return [legacy.goal for legacy in legacies if not legacy.is_distilled]


def _is_finished_goal(board: Board, item: Item) -> bool:
    if not item.is_goal:
        return False
    return board.status(item) == "verified" or not item.is_open
