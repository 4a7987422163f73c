"""Taking a task, giving it up, and leaving a note for whoever has it next.

An `owner` that is left empty is `CTX_AGENT`, or else the name of the worktree.
"""

from dataclasses import dataclass
from datetime import date

from ctx_knowledge.knowledge.compose import one_line
from ctx_knowledge.operations import items
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.work import ChangedItem, Claimed
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.changes import Change, Changed, change_item
from ctx_knowledge.work.claims import Claims, Hold, edit_claims
from ctx_knowledge.work.editing import BoardEditor
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import as_plain_text, owners_of
from ctx_knowledge.work.marks import OPEN, stage_of_mark
from ctx_knowledge.work.offers import FilesInHand, can_be_claimed
from ctx_knowledge.work.schedule import schedule_of
from ctx_knowledge.work.worktrees import owner_name

# Enough to see where the work stands. The packet has them all.
_LATEST_HANDOVERS = 3
_UNGUARDED = (
    "the git folder is read-only here, so another worktree may take the same task at the same moment;"
    " allow writing to it, or check with `ctx next`"
)


@dataclass(frozen=True, kw_only=True)
class ClaimNext:
    owner: str = ""


def claim_next(project: Project, request: ClaimNext) -> Claimed:
    """Start the best ready task that nobody has, preferring one that shares no file with a task in hand."""
    name = owner_name(project, request.owner)

    def work(editor: BoardEditor, claims: Claims) -> Claimed:
        board = editor.board
        bounds = items.listing(board)
        result = Claimed(claimed=None, notes=[], partial=bounds["partial"], warnings=bounds["warnings"])
        result["warnings"] += claims.warnings
        ready = schedule_of(board).ready
        free = [task for task in ready if can_be_claimed(claims, task, name)]
        if not free:
            result["notes"] = _why_none_is_free(board, claims, ready)
            return result

        files = FilesInHand(claims.tasks_in_hand())
        task = _best_for(name, free, files)
        # Its id is written down, so that other worktrees still know it once it is retitled or archived.
        started = Change(labels={"in-progress": "", "owner": name}, referred=[task])
        changed = change_item(editor, task, started)
        claims.record(task, changed.item)

        result["claimed"] = changed.after.details(changed.item)
        result["notes"] = _what_to_know(claims, task, files)
        if claims.is_unguarded:
            result["warnings"].append(_UNGUARDED)
        return result

    return edit_claims(project, work)


@dataclass(frozen=True, kw_only=True)
class StartTask:
    """With `force`, a blocked task may be started, and with `take`, one that is someone else's."""

    id: str
    force: bool = False
    take: bool = False
    owner: str = ""


def start_task(project: Project, request: StartTask) -> ChangedItem:
    """Mark a task as in progress, and as this owner's."""
    name = owner_name(project, request.owner)

    def work(editor: BoardEditor, claims: Claims) -> ChangedItem:
        task = items.open_task(editor.board, request.id)
        others = _holds_against(claims, task, name)
        if not request.take:
            _refuse_held(task, others)
        is_own = _is_own(task, name)
        if not request.force and not is_own:
            _refuse_blocked(editor.board, task)

        changed = change_item(editor, task, Change(labels={"in-progress": "", "owner": name}))
        is_already_recorded = is_own and not others and bool(claims.started_at(task))
        if not is_already_recorded:
            was_finished = any(hold.is_finished for hold in others)
            claims.record(task, changed.item, reopens=was_finished)

        result = items.report_of(changed, _warnings_of(claims))
        result["notes"] += _whose_it_was(claims, task, name, others) + _handovers(claims, task)
        return result

    return edit_claims(project, work)


@dataclass(frozen=True, kw_only=True)
class ReleaseTask:
    id: str
    owner: str = ""


def release_task(project: Project, request: ReleaseTask) -> ChangedItem:
    """Give a task up, whoever holds it, so that it is offered again. Where it has two owners, the other keeps it."""
    name = owner_name(project, request.owner)

    def work(editor: BoardEditor, claims: Claims) -> ChangedItem:
        task = items.open_task(editor.board, request.id)
        holders = claims.holders_of(task)
        rivals = [hold for hold in holders if hold.owner != name]
        is_holder = len(rivals) < len(holders)
        if is_holder and rivals:
            changed = change_item(editor, task, _left_to(task, rivals[0].owner))
            claims.record(task, changed.item, keeps=[rivals[0].owner])
            notes = [f"{task.id} is still {rivals[0]}"]
        else:
            _refuse_out_of_reach(claims, task, holders)
            changed = change_item(editor, task, _unstarted(task))
            if holders:
                claims.record(task, changed.item)
            notes = _release_notes(changed.item, holders)
        result = items.report_of(changed, claims.warnings)
        result["notes"] += notes
        return result

    return edit_claims(project, work)


@dataclass(frozen=True, kw_only=True)
class NoteTask:
    id: str
    text: str
    owner: str = ""
    allow_secret: bool = False


def note_task(project: Project, request: NoteTask) -> ChangedItem:
    """Leave a dated note on a task or goal, which its packet shows."""
    refuse_secrets(request)
    if not request.text.strip():
        raise CtxError("there is no text", "say what is done, what is left, and what to watch for")
    note = as_plain_text(f"{date.today()}, {owner_name(project, request.owner)}: {one_line(request.text)}")

    def change(editor: BoardEditor) -> Changed:
        item = editor.board.find_live(request.id)
        return change_item(editor, item, Change(fields={"Handover": [*item.texts("Handover"), note]}))

    return items.change_board(project, change)


def _best_for(name: str, free: list[Item], files: FilesInHand) -> Item:
    """The first of the `free` tasks, preferring one assigned to `name`, and then one that shares no file."""

    def drawbacks(task: Item) -> tuple[bool, bool]:
        is_assigned = name in owners_of(task)
        shares_files = files.shared_with(task) is not None
        return not is_assigned, shares_files

    return min(free, key=drawbacks)


def _is_own(task: Item, name: str) -> bool:
    return task.in_progress and owners_of(task) == [name]


def _whose_it_was(claims: Claims, task: Item, name: str, others: list[Hold]) -> list[str]:
    """What to say of a task that `name` has just started. `task` is as it was before."""
    if others:
        return [f"{hold.task.id} was {hold}" for hold in others]
    if _is_own(task, name):
        return [f"{task.id} was already yours, as {name}"]
    if claims.is_started(task):
        return [f"{task.id} was already in progress, and is now held by {name}"]
    return []


def _holds_against(claims: Claims, task: Item, name: str) -> list[Hold]:
    """The holds on a task, or on a parent of it, that keep `name` from starting it."""
    holds = claims.holders_of(task)
    first = claims.hold_on(task)
    if first and first not in holds:
        holds.insert(0, first)
    return [hold for hold in holds if not hold.is_by(name)]


def _refuse_held(task: Item, holds: list[Hold]) -> None:
    for hold in holds:
        # Work on a branch that no worktree has may well have been given up, so it is only mentioned.
        if hold.branch:
            continue
        message = f"{task.id} is already {hold}"
        if hold.task.id != task.id:
            message = f"{task.id} is a part of {hold.task.id}, which is already {hold}"
        raise CtxError(message, f"choose another from `ctx next`, or add {option('take')}")


def _refuse_blocked(board: Board, task: Item) -> None:
    obstacles = board.obstacles(task)
    if obstacles:
        raise CtxError(f"{task.id} waits for {', '.join(obstacles)}", f"take `ctx next`, or add {option('force')}")


def _refuse_out_of_reach(claims: Claims, task: Item, holders: list[Hold]) -> None:
    """Only the record in the git folder can end a claim whose label is in another worktree."""
    for hold in holders:
        if hold.worktree and claims.is_unguarded:
            message = f"{task.id} is {hold}, and the git folder is read-only here"
            raise CtxError(message, "release it in that worktree")


def _unstarted(task: Item) -> Change:
    """The change that takes away a task's owner and every sign that it was started."""
    labels = ["in-progress", "started", "owner"]
    if stage_of_mark(task.mark) == "progress":
        return Change(state=OPEN, dropped_labels=labels)
    return Change(dropped_labels=labels)


def _left_to(task: Item, owner: str) -> Change:
    """The change that leaves a task to `owner` alone, whose label may be here or only in another worktree."""
    if owner in owners_of(task):
        return Change(labels={"owner": owner})
    return _unstarted(task)


def _release_notes(task: Item, holders: list[Hold]) -> list[str]:
    notes = [f"{task.id} was {hold}" for hold in holders]
    if not holders:
        notes.append(f"Nobody held {task.id}")
    if task.in_progress:
        notes.append(f'It counts as in progress until it is moved from under "{task.section}"')
    return notes


def _warnings_of(claims: Claims) -> list[str]:
    if claims.is_unguarded and claims.has_other_worktrees:
        return [*claims.warnings, _UNGUARDED]
    return claims.warnings


def _what_to_know(claims: Claims, task: Item, files: FilesInHand) -> list[str]:
    notes = []
    neighbour = files.shared_with(task)
    if neighbour:
        notes.append(f"It may touch the same files as {neighbour.id}, which is in progress")
    return notes + _handovers(claims, task)


def _handovers(claims: Claims, task: Item) -> list[str]:
    handovers = claims.handovers_of(task)
    lines = [f"Handover: {note}" for note in handovers[-_LATEST_HANDOVERS:]]
    if len(handovers) > len(lines):
        lines.append(f"{counted(len(handovers) - len(lines), 'earlier handover')}; see `ctx packet {task.id}`")
    return lines


def _why_none_is_free(board: Board, claims: Claims, ready: list[Item]) -> list[str]:
    held = []
    unowned = []
    for task in ready:
        hold = claims.hold_on(task)
        if hold:
            held.append(f"{task.id} is {hold}")
        elif claims.is_started(task):
            unowned.append(task.id)
    waiting = len(board.open_tasks) - len(ready)

    notes = []
    if held:
        notes.append(some_of(held))
    if unowned:
        notes.append(f"In progress with no owner, for `ctx task start` to take: {some_of(unowned)}")
    if waiting:
        notes.append(f"{counted(waiting, 'task')} blocked; `ctx triage` says why")
    return notes
