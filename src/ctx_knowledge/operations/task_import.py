"""Bringing in the tasks of another tracker."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.importing.trackers.backlog import BACKLOG, read_backlog
from ctx_knowledge.importing.trackers.beads import BEADS, read_beads
from ctx_knowledge.importing.trackers.importer import add_tickets, notes_of
from ctx_knowledge.importing.trackers.matching import Matching, match
from ctx_knowledge.importing.trackers.relations import Relations
from ctx_knowledge.importing.trackers.tickets import Reading, Ticket, Tracker, left_at
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.operations.secrecy import refuse_secret_in
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import some_of
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.results.importing import ImportedTasks, Left
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.invariants import gaps_in

_WHAT_IS_TAKEN = "give the `issues.jsonl` that `bd export` writes, or a Backlog.md folder"


@dataclass(frozen=True, kw_only=True)
class ImportTasks:
    """`file` is a beads `issues.jsonl` or a Backlog.md folder."""

    file: Path
    apply: bool = False
    allow_secret: bool = False


def import_tasks(project: Project, request: ImportTasks) -> ImportedTasks:
    """Add a tracker's tasks to TASKS.md, or without `apply` say what would be added. A second run adds nothing."""
    tracker, reading = _read(request.file)
    if not reading.tickets and not reading.left:
        raise _no_tasks(reading, request.file)

    def work(editor: BoardEditor) -> ImportedTasks:
        _refuse_absent(editor.board)
        matching = match(reading.tickets, editor.board, removed_ids(project))
        relations = Relations(matching, editor.board)
        if not request.allow_secret:
            for ticket in matching.new:
                _refuse_secret_in(ticket)
        if matching.new:
            add_tickets(editor, tracker, matching, relations)

        board = editor.board
        warnings = [f"{left['path']}:{left['line']} was not read: {left['reason']}" for left in reading.unread]
        warnings += _differences(tracker, matching)
        warnings += _unlinked(relations)
        warnings += [str(gap) for gap in gaps_in(board)]
        return ImportedTasks(
            applied=request.apply,
            shape=tracker.shape,
            kind="task",
            path=place(editor.tasks.path),
            tasks=[board.describe(board.find(id)) for id in matching.new.values()],
            present=len(matching.present),
            left=reading.unread + reading.left + _passed_over(matching),
            warnings=warnings,
        )

    return edit_board(project, work, dry_run=not request.apply)


def _read(path: Path) -> tuple[Tracker, Reading]:
    require_trusted(path)
    if not is_present(path):
        raise CtxError("no such file or folder", _WHAT_IS_TAKEN, path)
    if path.is_dir() and is_present(path / "issues.jsonl"):
        return BEADS, read_beads(path / "issues.jsonl")
    if path.is_dir() or path.suffix.lower() == ".md":
        return BACKLOG, read_backlog(path)
    return BEADS, read_beads(path)


def _no_tasks(reading: Reading, path: Path) -> CtxError:
    if not reading.unread:
        return CtxError("no tasks were found", _WHAT_IS_TAKEN, path)
    first = reading.unread[0]
    message = f"no tasks were found, and this was not read: {first['reason']}"
    return CtxError(message, _WHAT_IS_TAKEN, Path(first["path"]), first["line"])


def _refuse_absent(board: Board) -> None:
    """A checklist that git has and the disk does not may hold tasks of an earlier import."""
    if board.absent:
        raise board.absent[0].as_refusal()


def _refuse_secret_in(ticket: Ticket) -> None:
    text = "\n".join([ticket.id, ticket.title, ticket.parent, *ticket.after, notes_of(ticket, [])])
    refuse_secret_in(text, "this task", path=ticket.path, line=ticket.line)


def _passed_over(matching: Matching) -> list[Left]:
    left = [left_at(ticket.path, ticket.line, "removed with `ctx remove`") for ticket in matching.removed]
    left += [left_at(ticket.path, ticket.line, "a copy of another task") for ticket in matching.repeated]
    return left


def _differences(tracker: Tracker, matching: Matching) -> list[str]:
    """Where the checklist will not say what the tracker does."""
    warnings = []
    displaced = [matching.new[ticket] for ticket in matching.displaced]
    if displaced:
        warnings.append(f"these have a longer id, since another task has theirs: {some_of(displaced)}")
    closed = [item.id for ticket, item in matching.present.items() if ticket.is_closed and item.is_open]
    if closed:
        warnings.append(f"these are closed in {tracker.name} by now, and stay open here: {some_of(closed)}")
    return warnings


def _unlinked(relations: Relations) -> list[str]:
    by_reason = defaultdict(list)
    for id, links in relations.unlinked.items():
        for link in links:
            by_reason[link.reason].append(f"{id} ({link.relation} {link.other})")
    return [f"a link is kept only as a note where {reason}: {some_of(links)}" for reason, links in by_reason.items()]
