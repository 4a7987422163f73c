"""What a user can do with goals: add, list, distill and archive them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from ctx_knowledge.checks.legacies import legacies_of
from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.operations import items
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.work import AddedItem, Archived, ChangedItem, FieldLine, GoalList, GoalWork, Worksheet
from ctx_knowledge.work.archive import Moved, archive_items
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.changes import Change, Changed, NewItem, change_item
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.mending import mend_finished_copies


@dataclass(frozen=True, kw_only=True)
class AddGoal:
    """`parts` are those of an entry, by name, such as `context`. On a goal they are kept as notes."""

    text: str
    id: str = ""
    section: str = ""
    priority: str = ""
    area: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    tags: Sequence[str] = ()
    accept: Sequence[str] = ()
    parts: Mapping[str, str] = field(default_factory=dict)
    allow_secret: bool = False


def add_goal(project: Project, request: AddGoal) -> AddedItem:
    """Add a goal for tasks to serve."""
    refuse_secrets(request)
    new = NewItem(
        title=items.title_from(request.text),
        is_goal=True,
        id=request.id,
        section=items.section_from(request.section),
        labels=items.priority_label(request.priority),
        fields={
            "Area": items.text_lines(request.area),
            "Surface": items.path_lines(project, request.surfaces),
            "Tags": items.tag_lines(request.tags),
            "Accept": items.text_lines(request.accept),
        },
        notes=items.note_lines(request.parts),
    )
    return items.add_to_board(project, new, items.tag_warnings(project, request.tags))


def list_goals(project: Project) -> GoalList:
    """List the goals that are not archived, each with its status."""
    board = load_board(project)
    goals = [board.details(item) for item in board.live if item.is_goal]
    return GoalList(goals=goals, **items.listing(board))


@dataclass(frozen=True, kw_only=True)
class Distill:
    id: str


def distill(project: Project, request: Distill) -> Worksheet:
    """Set a goal's work beside the entries that came from it, for someone to see what is still to be recorded."""
    board = load_board(project)
    goal = board.find_goal(request.id)
    [legacy] = legacies_of(project, board, [goal])
    return Worksheet(
        goal=board.details(goal),
        met=legacy.is_distilled,
        work=[_with_fields(board, item) for item in board.work[goal]],
        discoveries=[entry.as_json() for entry in legacy.discoveries],
        entries=[entry.as_json() for entry in legacy.entries],
        attested=goal.texts("Distilled"),
        archived=board.is_archived(goal),
        warnings=[str(finding) for finding in graph_errors(board)] + legacy.gaps,
    )


@dataclass(frozen=True, kw_only=True)
class AttestNothing:
    id: str
    reason: str = ""
    allow_secret: bool = False


def attest_nothing(project: Project, request: AttestNothing) -> ChangedItem:
    """Record that a finished goal left nothing worth keeping, which lets it be archived."""
    refuse_secrets(request)
    attestation = f"{date.today()}, nothing worth keeping"
    if request.reason.strip():
        attestation += f": {one_line(request.reason)}"

    def change(editor: BoardEditor) -> Changed:
        board = editor.board
        goal = board.find_goal(board.find_live(request.id).id)
        _refuse_open_work(board, goal)
        return change_item(editor, goal, Change(fields={"Distilled": [attestation]}))

    return items.change_board(project, change)


@dataclass(frozen=True, kw_only=True)
class ArchiveGoal:
    id: str
    dry_run: bool = False


def archive_goal(project: Project, request: ArchiveGoal) -> Archived:
    """Archive a finished and distilled goal with its work, except what also serves a goal that stays."""

    def work(editor: BoardEditor) -> Archived:
        mended = mend_finished_copies(editor)
        board = editor.board
        goal = board.find_goal(request.id)
        notes = []
        if board.is_archived(goal):
            # No refusal, since this is also how a command that was cut short at its very end is run again.
            moved = Moved(path=goal.path, items=[], held=[])
            notes.append(f"{goal.id} is archived already, at {goal.place}")
        else:
            _refuse_open_work(board, goal)
            _refuse_undistilled(project, board, goal)
            moved = archive_items(editor, _leaving_with(board, goal))
        return items.archived(editor.board, moved, notes=notes, mended=mended, dry_run=request.dry_run)

    return edit_board(project, work, dry_run=request.dry_run)


def _leaving_with(board: Board, goal: Item) -> set[Item]:
    """The goal, and those of its tasks that serve no other live goal."""
    staying = {item for item in board.live if item.is_goal and item is not goal}
    leaving = {item for item in board.work[goal] if staying.isdisjoint(board.goals[item])}
    leaving.add(goal)
    return leaving


def _with_fields(board: Board, item: Item) -> GoalWork:
    fields = [FieldLine(name=line.name, value=line.value) for line in item.fields]
    return GoalWork(**board.details(item), fields=fields)


def _refuse_open_work(board: Board, goal: Item) -> None:
    pending = [item.id for item in board.work[goal] if item.is_open]
    if pending:
        message = f"{goal.id} still has open work: {some_of(pending)}"
        raise CtxError(message, "complete or skip it first", goal.path, goal.line)


def _refuse_undistilled(project: Project, board: Board, goal: Item) -> None:
    [legacy] = legacies_of(project, board, [goal])
    if legacy.is_distilled:
        return
    message = f"{goal.id} has no discovery from its work"
    if legacy.gaps:
        message += f" in what could be read ({legacy.gaps[0]})"
    remedy = f"see `ctx distill {goal.id}`, or run `ctx distill {goal.id} --null` if nothing is worth keeping"
    raise CtxError(message, remedy, goal.path, goal.line)
