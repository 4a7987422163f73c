"""Completing, skipping and reopening a task. Each is also made known to the clone's other worktrees."""

from collections.abc import Callable
from dataclasses import dataclass

from ctx_knowledge.checks.documentation import documentation_findings
from ctx_knowledge.knowledge.findings import Finding, refuse_any
from ctx_knowledge.operations import items
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.secrets import secrets_in
from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.work import ChangedItem
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.changes import Change, change_item
from ctx_knowledge.work.claims import Claims, edit_claims
from ctx_knowledge.work.editing import BoardEditor
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.marks import DONE, OPEN, SKIPPED
from ctx_knowledge.work.scope import outside_scope, uncommitted_files


@dataclass(frozen=True, kw_only=True)
class CompleteTask:
    id: str
    evidence: str = ""
    allow_secret: bool = False


def complete_task(project: Project, request: CompleteTask) -> ChangedItem:
    """Tick a task. One that serves a goal needs evidence, and the project's documentation gate must pass."""
    refuse_secrets(request)
    return _complete(project, request.id, items.evidence_lines(project, [request.evidence]))


@dataclass(frozen=True, kw_only=True)
class CompleteAfterRun(CompleteTask):
    command: str


def complete_after_run(project: Project, request: CompleteAfterRun, show: Callable[[str], None]) -> ChangedItem:
    """Run a shell command, and tick the task only if it succeeds. `show` is given each line of its output.

    This is for a command that the user typed, so only the command line offers it. No lock is held while it runs.
    """
    from ctx_knowledge.work.running import as_code, run_command, short_summary

    refuse_secrets(request)
    if not request.command.strip():
        raise CtxError(f"{option('run')} is empty", "give the command that shows that the task is done")
    evidence = items.evidence_lines(project, [request.evidence])
    board = load_board(project)
    task = items.open_task(board, request.id)
    query = request.id
    if len(board.by_id[task.id.casefold()]) == 1:
        # If the user gave a number, that may be another task's by the time that the command ends.
        query = task.id

    state = _state_of_files(project)
    run = run_command(request.command, show)
    if run.status:
        message = f"the command exited with {run.status}, so {task.id} stays open"
        raise CtxError(message, "mend that, then run this again")

    line = f"{as_code(request.command)} exited 0{state}"
    if run.summary and not secrets_in(run.summary):
        line += f": {as_code(short_summary(run))}"
    return _complete(project, query, [*evidence, line], checked=task)


@dataclass(frozen=True, kw_only=True)
class SkipTask:
    id: str
    reason: str = ""
    allow_secret: bool = False


def skip_task(project: Project, request: SkipTask) -> ChangedItem:
    """Close a task without doing it."""
    refuse_secrets(request)
    skipped = Change(state=SKIPPED, fields={"Skipped": items.text_lines([request.reason])})

    def work(editor: BoardEditor, claims: Claims) -> ChangedItem:
        return _close(editor, claims, items.open_task(editor.board, request.id), skipped)

    return edit_claims(project, work)


@dataclass(frozen=True, kw_only=True)
class ReopenTask:
    id: str


def reopen_task(project: Project, request: ReopenTask) -> ChangedItem:
    """Open a done or skipped task again. Its owner and evidence go, and so does the reason that it was skipped."""
    reopened = Change(state=OPEN, dropped_labels=["in-progress", "owner"], fields={"Skipped": [], "Evidence": []})

    def work(editor: BoardEditor, claims: Claims) -> ChangedItem:
        item = editor.board.find_live(request.id)
        changed = change_item(editor, item, reopened)
        claims.record(item, changed.item, reopens=True)
        return items.report_of(changed)

    return edit_claims(project, work)


def _complete(project: Project, query: str, new_evidence: list[str], checked: Item | None = None) -> ChangedItem:
    """Tick the task that `query` finds. If a command was run for it, `checked` is the task as it was before that."""
    gate = documentation_findings(project)

    def work(editor: BoardEditor, claims: Claims) -> ChangedItem:
        task = items.open_task(editor.board, query)
        if checked and (task.id, task.title) != (checked.id, checked.title):
            raise CtxError(f"{checked.id} changed while the command ran", "run this again", task.path, task.line)

        evidence = task.texts("Evidence") + new_evidence
        _pass_gates(task, editor.board.goals[task], evidence, gate)
        warnings = [*map(str, gate), *_scope_warnings(project, task, claims)]

        ticked = Change(state=DONE, dropped_labels=["in-progress"], fields={"Evidence": evidence})
        result = _close(editor, claims, task, ticked)
        result["warnings"] += warnings
        return result

    return edit_claims(project, work)


def _pass_gates(task: Item, goals: list[Item], evidence: list[str], gate: list[Finding]) -> None:
    if goals and not evidence:
        remedy = f"say what shows that it works with {option('evidence')}"
        raise CtxError(f"{task.id} serves {goals[0].id}, so it needs evidence", remedy, task.path, task.line)
    refuse_any([finding for finding in gate if finding.severity == "error"])


def _close(editor: BoardEditor, claims: Claims, task: Item, change: Change) -> ChangedItem:
    warnings = []
    hold = claims.own_hold_on(task)
    if hold and hold.worktree:
        warnings.append(f"{task.id} is also {hold}")
    changed = change_item(editor, task, change)
    claims.record(task, changed.item)
    return items.report_of(changed, warnings)


def _scope_warnings(project: Project, task: Item, claims: Claims) -> list[str]:
    try:
        outside = outside_scope(project, task, since=claims.started_at(task))
    except CtxError as error:
        return [f"the changed files were not compared with the Scope of {task.id}: {error}"]
    if not outside:
        return []
    return [f"changed outside the Scope of {task.id}: {some_of(outside)}"]


def _state_of_files(project: Project) -> str:
    """Words for the evidence, such as " at commit 1a2b with uncommitted changes". Empty where there is no commit."""
    try:
        reply = run_git(project.top, "rev-parse", "--verify", "--quiet", "--short=12", "HEAD")
        if reply.status:
            return ""
        state = f" at commit {reply.output.decode().strip()}"
        if uncommitted_files(project):
            state += " with uncommitted changes"
    except CtxError:
        return " at a commit that git could not name"
    return state
