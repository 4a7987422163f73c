"""A goal may not leave until its work has left knowledge behind, or someone attests that there is none."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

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
                f"  - {field.name}: {field.value}" for field in item.fields if field.name not in ("Goal", "After")
            )
        for entry in self.entries:
            need = (
                "" if entry in self.discoveries else f" (no discovery until `ctx anchor {entry.id}` gives it an anchor)"
            )
            yield f"recorded: {entry.id} {entry.title}{need}"
        source = next((item.id for item in board.work[goal] if item.state == "x"), goal.id)
        yield f'what should the next task here know? `ctx discovery add "One sentence" --from {source} --surface PATH`'
        if not self.is_met:
            yield f"nothing worth distilling? `ctx distill {goal.id} --null`"


def worksheets(project: Project, board: Board) -> dict[Item, Worksheet]:
    def fill(index: Index) -> dict[Item, Worksheet]:
        anchored = {row for sort in ("surface", "tag") for _, row in index.anchors(sort)}
        rows: dict[str, list[int]] = {}
        for id, row in index.anchors("from"):
            rows.setdefault(id, []).append(row)
        sheets = {}
        for goal, work in board.work.items():
            entries = index.at_rows({row: None for item in (goal, *work) for row in rows.get(item.id.casefold(), ())})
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
    due = [goal for goal in board.live if goal.is_goal and (board.status(goal) == "verified" or not goal.is_open)]
    sheets = worksheets(project, board) if due else {}
    return [goal for goal in due if not sheets[goal].is_met]


def _check_finished(board: Board, goal: Item) -> None:
    if pending := [item.id for item in board.work[goal] if item.is_open]:
        message = f"{goal.id} still has open work: {some_of(pending)}"
        raise CtxError(message, "complete or skip it first", goal.path, goal.line)
