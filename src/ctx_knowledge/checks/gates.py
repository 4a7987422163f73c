"""What work has to show before it may start, finish or leave."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ctx_knowledge.checks.documentation import documentation_findings
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import some_of
from ctx_knowledge.recall.index import Index, Indexed, with_index
from ctx_knowledge.work.actions import Changed, live_item, update_item
from ctx_knowledge.work.archive import Archived, archive_items
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.item import Item


class Worksheet(NamedTuple):
    """`entries` all come from the goal's work. `discoveries` are those of them that have an anchor."""

    goal: Item
    entries: list[Indexed]
    discoveries: list[Indexed]

    @property
    def is_met(self) -> bool:
        return bool(self.discoveries or self.goal.texts("Distilled"))

    def lines(self, board: Board) -> Iterator[str]:
        goal = self.goal
        yield f"distillation worksheet for {goal.id} ({goal.title})"
        if goal.path != board.checklist.path:
            yield "the goal is archived"
        elif self.is_met:
            yield f"archive precondition: met; `ctx goal archive {goal.id}` can follow once all its work is closed"
        else:
            yield f"archive precondition: not met; `ctx goal archive {goal.id}` needs a discovery or an attestation"
        yield from (f"attested: {text}" for text in goal.texts("Distilled"))
        for item in board.work[goal]:
            yield f"- {item.id} {board.status(item)} {item.title}"
            yield from (
                f"  - {field.name}: {field.value}"
                for field in item.fields
                if field.name not in ("Goal", "After")
            )
        for entry in self.entries:
            need = (
                ""
                if entry in self.discoveries
                else f" (no discovery until `ctx anchor {entry.id}` gives it an anchor)"
            )
            yield f"recorded: {entry.id} {entry.title}{need}"
        source = next((item.id for item in board.work[goal] if item.state == "x"), goal.id)
        yield f'what should the next task here know? `ctx discovery add "One sentence" --from {source} --surface PATH`'
        if not self.is_met:
            yield f"nothing worth distilling? `ctx distill {goal.id} --null`"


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
    if freed := [
        other.id for other in after.live if after.is_ready(other) and other.id not in was_ready | {item.id}
    ]:
        yield f"Now ready: {some_of(freed)}"
    for goal in after.goals[item]:
        if after.status(goal) == "verified" != before.status(before.find(goal.id)):
            yield (
                f"Goal {goal.id} ({goal.title}) is verified, so it is time to distill: `ctx distill {goal.id}`"
                f" (or `ctx distill {goal.id} --null` when nothing is worth keeping)"
            )


def worksheets(project: Project, board: Board) -> dict[Item, Worksheet]:
    def fill(index: Index) -> dict[Item, Worksheet]:
        anchored = {row for sort in ("surface", "tag") for _, row in index.anchors(sort)}
        rows: dict[str, list[int]] = {}
        for id, row in index.anchors("from"):
            rows.setdefault(id, []).append(row)
        sheets = {}
        for goal, work in board.work.items():
            entries = index.at_rows(
                {row: None for item in (goal, *work) for row in rows.get(item.id.casefold(), ())}
            )
            sheets[goal] = Worksheet(goal, entries, [entry for entry in entries if entry.row in anchored])
        return sheets

    return with_index(project, fill) if board.work else {}


def attest_nothing(project: Project, query: str, reason: str = "") -> Changed:
    def gate(board: Board, goal: Item) -> None:
        _check_finished(board, board.find_goal(goal.id))

    said = f"{date.today()}, nothing worth keeping" + (f": {reason}" if reason.strip() else "")
    return update_item(project, query, {"Distilled": [said]}, gate=gate)


def archive_goal(project: Project, query: str, *, dry_run: bool = False) -> Archived:
    """The goal goes with its work, except what also serves a goal that stays."""

    def choose(board: Board) -> set[Item]:
        goal = board.find_goal(live_item(board, query).id)
        _check_finished(board, goal)
        if not worksheets(project, board)[goal].is_met:
            remedy = f"see `ctx distill {goal.id}`, or attest with --null that nothing is worth keeping"
            raise CtxError(f"{goal.id} has no discovery from its work", remedy, goal.path, goal.line)
        staying = {other for other in board.live if other.is_goal and other is not goal}
        return {goal, *(item for item in board.work[goal] if not staying & {*board.goals[item]})}

    return archive_items(project, choose, dry_run=dry_run)


def archive_tasks(project: Project, *, dry_run: bool = False) -> tuple[Archived, list[Item]]:
    """Finished tasks, and the goals whose work has to stay because they owe distillation."""
    owing = owing_goals(project, load_board(project))
    ids = {goal.id for goal in owing}

    def choose(board: Board) -> set[Item]:
        finished = (item for item in board.live if not item.is_open and not item.is_goal)
        return {item for item in finished if not any(goal.id in ids for goal in board.goals[item])}

    return archive_items(project, choose, dry_run=dry_run), owing


def owing_goals(project: Project, board: Board) -> list[Item]:
    due = [
        goal for goal in board.live if goal.is_goal and (board.status(goal) == "verified" or not goal.is_open)
    ]
    sheets = worksheets(project, board) if due else {}
    return [goal for goal in due if not sheets[goal].is_met]


def _check_open_task(board: Board, item: Item) -> None:
    if item.is_goal:
        raise CtxError(f"{item.id} is a goal, whose status follows from its work", "name one of its tasks")
    if not item.is_open:
        raise CtxError(
            f"{item.id} is already {board.status(item)}",
            "`ctx task reopen` undoes that",
            item.path,
            item.line,
        )


def _check_finished(board: Board, goal: Item) -> None:
    if pending := [item.id for item in board.work[goal] if item.is_open]:
        message = f"{goal.id} still has open work: {some_of(pending)}"
        raise CtxError(message, "complete or skip it first", goal.path, goal.line)
