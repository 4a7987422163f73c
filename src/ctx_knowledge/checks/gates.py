"""What work has to show before it may start or finish."""

from collections.abc import Iterator

from ctx_knowledge.checks.documentation import documentation_findings
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import some_of
from ctx_knowledge.work.actions import Changed, live_item, update_item
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.item import Item


def start(project: Project, query: str, *, force: bool = False) -> Changed:
    def gate(board: Board, item: Item) -> None:
        _check_open_task(board, item)
        if (obstacles := board.obstacles(item)) and not force:
            raise CtxError(f"{item.id} waits for {', '.join(obstacles)}", "take `ctx next`, or add --force")

    return update_item(project, query, {}, {"in-progress": ""}, gate=gate)


def complete(project: Project, query: str, evidence: str = "") -> Changed:
    def gate(board: Board, item: Item) -> None:
        _check_open_task(board, item)
        if board.goals[item] and not (evidence.strip() or item.texts("Evidence")):
            message = f"{item.id} serves {board.goals[item][0].id}, so it needs evidence"
            raise CtxError(message, "say what shows that it works with --evidence", item.path, item.line)
        refuse_any(list(documentation_findings(project)))

    earlier = live_item(load_board(project), query).texts("Evidence")
    return update_item(project, query, {"Evidence": [*earlier, evidence]}, {"in-progress": None}, "x", gate)


def skip(project: Project, query: str, reason: str = "") -> Changed:
    return update_item(project, query, {"Skipped": [reason]}, state="-", gate=_check_open_task)


def consequences(changed: Changed) -> Iterator[str]:
    """What a change to one item means for the rest."""
    before, after, item = changed
    if not item.is_open and (waiting := after.obstacles(item)):
        yield f"{item.id} was still waiting for {', '.join(waiting)}"
    was_ready = {other.id for other in before.live if before.is_ready(other)}
    if freed := [other.id for other in after.live if after.is_ready(other) and other.id not in was_ready | {item.id}]:
        yield f"Now ready: {some_of(freed)}"
    for goal in after.goals[item]:
        if after.status(goal) == "verified" != before.status(before.find(goal.id)):
            yield (
                f"Goal {goal.id} ({goal.title}) is verified, so it is time to distill: `ctx distill {goal.id}`"
                f" (or `ctx distill {goal.id} --null` when nothing is worth keeping)"
            )


def _check_open_task(board: Board, item: Item) -> None:
    if item.is_goal:
        raise CtxError(f"{item.id} is a goal, whose status follows from its work", "name one of its tasks")
    if not item.is_open:
        raise CtxError(
            f"{item.id} is already {board.status(item)}", "`ctx task reopen` undoes that", item.path, item.line
        )
