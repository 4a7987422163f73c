"""What in the plan and the knowledge needs a person's or an agent's attention, and what to do about each."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.checks.distilling import owing_goals
from ctx_knowledge.checks.drift import drifted
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.fragility import brittle_or_cut_off
from ctx_knowledge.work.invariants import work_findings
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.schedule import schedule_of


class Concern(NamedTuple):
    """`id` is that of an item or an entry, or else a place in a file."""

    type: str
    id: str
    message: str
    action: str

    def __str__(self) -> str:
        return f"{self.type}: {self.id} {self.message}; {self.action}"


def triage(project: Project) -> list[Concern]:
    """The most pressing kinds first."""
    board, entries = load_board(project), entries_in(load_trees(project))
    findings = [*work_findings(board), *(found.finding for found in drifted(project, entries, board, mentions=False))]
    concerns = [Concern(found.code, place(found.path, found.line), found.message, found.remedy) for found in findings]
    for goal in owing_goals(project, board):
        concerns.append(_about("owes-distillation", goal, "is finished", f"run `ctx distill {goal.id}`"))
    for entry in (entry for entry in entries if entry.values("Stale") and not entry.superseded):
        action = f"run `ctx revalidate {entry.id} --surface PATH`, or `ctx supersede` it"
        concerns.append(Concern("stale", entry.id, f'"{entry.title}" is marked stale', action))
    return [*concerns, *_plan(board)]


def _plan(board: Board) -> Iterator[Concern]:
    for item in schedule_of(board).stuck:
        yield _about("stuck", item, "waits, in the end, for itself or its own goal", "`ctx unlink` one of the edges")
    for goal in (goal for goal in board.live if goal.is_goal):
        if not board.work[goal]:
            yield _about("no-work", goal, "has no work", f"run `ctx task add TEXT --goal {goal.id}`")
        for item, paths in (pair for pair in brittle_or_cut_off(board, goal) if pair[0].is_open):
            if paths:
                yield _about("brittle", item, f"has one blocks-path from {goal.id}", "add a redundant path (blocks)")
            elif not any(other.is_open and goal in board.goals[other] for other in board.blockers[item]):
                action = f"run `ctx link {goal.id} blocks {item.id}`, which starts a chain there and holds nothing up"
                yield _about("disconnected", item, f"has no blocks-path from {goal.id}", action)
    for item in (item for item in board.live if item.is_open and not item.is_goal and not item.texts("Surface")):
        action = f"run `ctx task set {item.id} --surface PATH`"
        yield _about("missing-surface", item, "has no surface for knowledge to route by", action)


def _about(type: str, item: Item, message: str, action: str) -> Concern:
    return Concern(type, item.id, f'"{clipped(item.title, 60)}" {message}', action)
