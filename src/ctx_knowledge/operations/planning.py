"""The work as a whole: what blocks what, and what to do next."""

from dataclasses import dataclass

from ctx_knowledge.operations import items
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.work import ChangedItem, CriticalPath, HeldItem, ReadyList
from ctx_knowledge.work import changes
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.claims import Claims, Hold
from ctx_knowledge.work.editing import BoardEditor
from ctx_knowledge.work.invariants import two_owners
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import owners_of
from ctx_knowledge.work.offers import is_offered
from ctx_knowledge.work.schedule import schedule_of
from ctx_knowledge.work.worktrees import owner_name


@dataclass(frozen=True, kw_only=True)
class Link:
    """`blocker` comes before `blocked`. Each is anything that finds an item."""

    blocker: str
    blocked: str


def link_items(project: Project, request: Link) -> ChangedItem:
    """Record that one item blocks another, unless that closes a cycle. The result is the blocked one."""

    def change(editor: BoardEditor) -> changes.Changed:
        item = editor.board.find_live(request.blocked)
        return changes.link(editor, editor.board.find(request.blocker), item)

    return items.change_board(project, change)


def unlink_items(project: Project, request: Link) -> ChangedItem:
    """Take a link away, also one to an item that no longer exists. The result is the item that was blocked."""

    def change(editor: BoardEditor) -> changes.Changed:
        board = editor.board
        item = board.find_live(request.blocked)
        if ("After", request.blocker) in board.dangling.get(item, ()):
            return changes.unlink(editor, request.blocker, item)
        return changes.unlink(editor, board.find(request.blocker).id, item)

    return items.change_board(project, change)


@dataclass(frozen=True, kw_only=True)
class ListReady:
    """A `limit` of 0 is all. `owner` is who asks: by default `CTX_AGENT`, or else the worktree."""

    limit: int = 10
    owner: str = ""


def list_ready(project: Project, request: ListReady) -> ReadyList:
    """List the tasks that nothing holds up and nobody else has, the critical path first."""
    name = owner_name(project, request.owner)
    board = load_board(project)
    claims = Claims(project, board)
    pending = board.open_tasks
    ready = [task for task in schedule_of(board).ready if is_offered(claims, task, name)]
    held = _held_by_others(board, claims, name)

    shown = items.first_of(ready, request.limit)
    held_shown = items.first_of(held, request.limit)
    bounds = items.listing(board, omitted=len(ready) - len(shown))
    bounds["warnings"] += claims.warnings + _owner_warnings(claims, pending)
    return ReadyList(
        ready=[board.details(task) for task in shown],
        **bounds,
        waiting=sum(not board.is_ready(task) for task in pending),
        held=held_shown,
        held_omitted=len(held) - len(held_shown),
    )


def _held_by_others(board: Board, claims: Claims, name: str) -> list[HeldItem]:
    held = []
    for task in board.open_tasks:
        hold = claims.hold_on(task)
        if hold and not is_offered(claims, task, name):
            held.append(_held_item(board, task, hold))
    return held


def _held_item(board: Board, task: Item, hold: Hold) -> HeldItem:
    return HeldItem(
        **board.describe(task),
        owner=hold.owner or None,
        worktree=hold.worktree or None,
        finished=hold.is_finished,
        why=str(hold),
    )


def _owner_warnings(claims: Claims, tasks: list[Item]) -> list[str]:
    """Warnings of the tasks that have different owners in different worktrees, before a merge shows it."""
    warnings = []
    for task in tasks:
        owners = [hold.owner for hold in claims.holders_of(task)]
        if len(owners) > 1 and len(owners_of(task)) <= 1:
            warnings.append(str(two_owners(task, owners)))
    return warnings


@dataclass(frozen=True, kw_only=True)
class FindCriticalPath:
    """A `limit` of 0 is all."""

    limit: int = 0


def find_critical_path(project: Project, request: FindCriticalPath) -> CriticalPath:
    """List the longest chain of open tasks."""
    board = load_board(project)
    path = schedule_of(board).critical_path
    shown = items.first_of(path, request.limit)
    bounds = items.listing(board, omitted=len(path) - len(shown))
    return CriticalPath(path=[board.details(task) for task in shown], **bounds)
