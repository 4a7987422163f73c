"""The weak points of the plan: work that is stuck, has no surface, or is poorly connected to its goal."""

from collections.abc import Iterator

from ctx_knowledge.checks.concerns import Concern
from ctx_knowledge.checks.legacies import owing_goals
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.fragility import brittle_or_cut_off
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.schedule import stuck_tasks

_LONGEST_TITLE = 60


def weak_points(project: Project, board: Board) -> Iterator[Concern]:
    for item in stuck_tasks(board):
        yield _about("stuck", item, "waits, in the end, for itself or its own goal", "`ctx unlink` one of the edges")

    for goal in owing_goals(project, board):
        yield _about("owes-distillation", goal, "is finished", f"run `ctx distill {goal.id}`")

    for item in board.live:
        if item.is_goal:
            yield from _of_goal(board, item)
        elif item.is_open and not item.texts("Surface"):
            action = f"run `ctx task set {item.id} --surface PATH`"
            yield _about("missing-surface", item, "has no surface for knowledge to route by", action)


def _of_goal(board: Board, goal: Item) -> Iterator[Concern]:
    if not board.work[goal]:
        yield _about("no-work", goal, "has no work", f"run `ctx task add TEXT --goal {goal.id}`")
        return

    # For each item that has fewer than two, the number of independent `blocks` paths from the goal to it.
    paths_to = dict(brittle_or_cut_off(board, goal))
    # A goal from which no chain of work leads is a plain list, which is a fair way to plan.
    if all(paths_to.get(item) == 0 for item in board.work[goal]):
        return

    for item, paths in paths_to.items():
        if not item.is_open:
            continue
        if paths:
            yield _about("brittle", item, f"has one blocks-path from {goal.id}", "add a redundant path (blocks)")
        elif _heads_its_chain(board, goal, item):
            action = f"run `ctx link {goal.id} blocks {item.id}`, which starts a chain there and holds nothing up"
            yield _about("disconnected", item, f"has no blocks-path from {goal.id}", action)


def _heads_its_chain(board: Board, goal: Item, item: Item) -> bool:
    """Whether no open task of the goal blocks this one. Linking such a task to the goal connects all after it."""
    return not any(blocker.is_open and goal in board.goals[blocker] for blocker in board.blockers[item])


def _about(type: str, item: Item, message: str, action: str) -> Concern:
    return Concern(type, item.id, f'"{clipped(item.title, _LONGEST_TITLE)}" {message}', action)
