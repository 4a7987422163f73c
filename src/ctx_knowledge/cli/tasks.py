"""`ctx task …`."""

from typing import Annotated

import typer

from ctx_knowledge.cli import drafts, items
from ctx_knowledge.cli.arguments import AllowSecret, DryRun, ItemId, Json, Reason, Surfaces, Tags, project
from ctx_knowledge.cli.output import warn
from ctx_knowledge.operations import backlog, claims, closing, tasks
from ctx_knowledge.render.work import listed_line
from ctx_knowledge.results.work import ItemDetails

# The Go ctx takes these on every `add`.
_PARTS = ("context", "lesson", "application", "rationale", "consequence")
# About a screenful. JSON is read by programs, which get every task unless they ask for fewer.
_USUALLY_LISTED = 50


def add(
    words: drafts.Words = None,
    goals: items.Goals = None,
    after: Annotated[list[str] | None, typer.Option(metavar="IDS", help="The items that block it.")] = None,
    surfaces: Surfaces = None,
    scope: items.Scope = None,
    tags: Tags = None,
    accept: items.Accept = None,
    id: items.NewId = "",
    section: drafts.Section = "",
    priority: drafts.Priority = "",
    file: drafts.TextFile = None,
    json_file: drafts.JsonFile = None,
    session_id: drafts.SessionId = "",
    branch: drafts.Branch = "",
    commit: drafts.Commit = "",
    context: drafts.Context = "",
    lesson: drafts.Lesson = "",
    application: drafts.Application = "",
    rationale: drafts.Rationale = "",
    consequence: drafts.Consequence = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Add a task.

    Example:
      ctx task add "Retry a refund that timed out" --goal "without phone calls" --surface src/refunds.py
    """
    here = project()
    given = drafts.gather(
        words,
        file,
        json_file,
        section=section,
        priority=priority,
        session_id=session_id,
        branch=branch,
        commit=commit,
        context=context,
        lesson=lesson,
        application=application,
        rationale=rationale,
        consequence=consequence,
    )
    request = tasks.AddTask(
        text=given["text"],
        id=id,
        section=given.get("section", ""),
        priority=given.get("priority", ""),
        goals=goals or (),
        after=after or (),
        surfaces=surfaces or (),
        scope=scope or (),
        tags=tags or (),
        accept=accept or (),
        parts={name: given[name] for name in _PARTS if name in given},
        session_id=given.get("session_id", ""),
        branch=given.get("branch", ""),
        commit=given.get("commit", ""),
        allow_secret=allow_secret,
    )
    items.report_added(tasks.add_task(here, request), as_json)


drafts.hiding(add, *_PARTS)


def list_(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORDS]", help="Only tasks with these words.")] = None,
    goal: Annotated[str | None, typer.Option(metavar="ID", help="Only the work of this goal.")] = None,
    section: Annotated[str | None, typer.Option(metavar="TEXT", help="Only tasks under this heading.")] = None,
    tags: Tags = None,
    priority: drafts.Priority = "",
    statuses: Annotated[
        list[str] | None,
        typer.Option("--status", metavar="STATUS", help="ready, proposed, progress, blocked, done or skipped."),
    ] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Only the tasks of this owner.")] = None,
    closed: Annotated[bool, typer.Option("--all", help="Done and skipped tasks too.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help=f"The most to show; 0 is all. Text stops at {_USUALLY_LISTED}."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the open tasks, in the order of the file. `ctx search` also finds archived ones.

    Example:
      ctx task list refund --status ready --tag payments
    """
    if limit is None and not as_json:
        limit = _USUALLY_LISTED
    request = backlog.ListTasks(
        text=" ".join(words or ()),
        goal=goal or "",
        section=section or "",
        tags=tags or (),
        priority=priority,
        statuses=statuses or (),
        owner=owner or "",
        closed=closed,
        limit=limit or 0,
    )
    result = backlog.list_tasks(project(), request)
    if_empty = "No task is open"
    if request.is_narrowed:
        if_empty = "No task matches"
    lines = [_numbered_line(task) for task in result["tasks"]]
    items.report_list(result, lines, as_json, if_empty=if_empty)


def _numbered_line(task: ItemDetails) -> str:
    """`task complete` takes these numbers, which only open tasks have."""
    if task["number"] is None:
        return f"- {listed_line(task)}"
    return f"{task['number']}. {listed_line(task)}"


def set_(
    id: ItemId,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The new title.", show_default=False)] = "",
    new_id: Annotated[
        str | None, typer.Option("--id", metavar="NEW", help="A new id, or `auto`. References to it follow.")
    ] = None,
    goals: items.Goals = None,
    surfaces: Surfaces = None,
    scope: items.Scope = None,
    tags: Tags = None,
    accept: items.Accept = None,
    evidence: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="What shows that it works.")] = None,
    priority: drafts.Priority = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Replace an item's title, id or some of its fields. An empty value clears one; `ctx link` sets what blocks it.

    Example:
      ctx task set "retry failed" --surface src/refunds.py --accept "A repeated webhook refunds once"
    """
    here = project()
    request = tasks.SetTask(
        id=id,
        title=title,
        new_id=new_id or "",
        priority=priority,
        goals=goals,
        surfaces=surfaces,
        scope=scope,
        tags=tags,
        accept=accept,
        evidence=evidence,
        allow_secret=allow_secret,
    )
    if request.is_empty:
        raise typer.BadParameter("give a field to set, such as --surface")
    items.report_item("Updated {id}", tasks.set_task(here, request), as_json)


def start(
    id: ItemId,
    force: Annotated[bool, typer.Option("--force", help="Start it even though it is blocked.")] = False,
    take: Annotated[bool, typer.Option("--take", help="Start it even though someone else has it.")] = False,
    owner: items.Owner = "",
    as_json: Json = False,
) -> None:
    """Mark a task as in progress, and as yours.

    Example:
      ctx task start "retry failed"
    """
    result = claims.start_task(project(), claims.StartTask(id=id, force=force, take=take, owner=owner))
    items.report_item("Started {id} {title}", result, as_json)


def release(id: ItemId, owner: items.Owner = "", as_json: Json = False) -> None:
    """Give a task up, so that it is offered again.

    Example:
      ctx task release "retry failed"
    """
    result = claims.release_task(project(), claims.ReleaseTask(id=id, owner=owner))
    items.report_item("Released {id} {title}", result, as_json)


def note(
    id: ItemId,
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What whoever goes on with it should know.")],
    owner: items.Owner = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Leave a handover on a task, which its packet shows.

    Example:
      ctx task note "retry failed" "The retry works; the test for a second timeout is still to write"
    """
    request = claims.NoteTask(id=id, text=" ".join(words), owner=owner, allow_secret=allow_secret)
    items.report_item("Noted on {id} {title}", claims.note_task(project(), request), as_json)


def complete(
    id: ItemId,
    evidence: items.Evidence = "",
    run: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Run this, and keep it as evidence if it succeeds.")
    ] = None,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Tick a task. One that serves a goal needs evidence.

    With --run, the task stays open unless the command exits 0. The command's output goes to stderr.

    Example:
      ctx task complete "retry failed" --evidence "pytest tests/test_refunds.py, 9 passed"
    """
    if run is None:
        request = closing.CompleteTask(id=id, evidence=evidence, allow_secret=allow_secret)
        result = closing.complete_task(project(), request)
    else:
        request = closing.CompleteAfterRun(id=id, command=run, evidence=evidence, allow_secret=allow_secret)
        result = closing.complete_after_run(project(), request, show=warn)
    items.report_item("Completed {id} {title}", result, as_json)


def skip(id: ItemId, reason: Reason = "", allow_secret: AllowSecret = False, as_json: Json = False) -> None:
    """Close a task without doing it. What it blocked is freed.

    Example:
      ctx task skip "cancelled sailing" --reason "The provider does this for us"
    """
    result = closing.skip_task(project(), closing.SkipTask(id=id, reason=reason, allow_secret=allow_secret))
    items.report_item("Skipped {id} {title}", result, as_json)


def reopen(id: ItemId, as_json: Json = False) -> None:
    """Open a done or skipped task again. Its evidence goes.

    Example:
      ctx task reopen "event id"
    """
    result = closing.reopen_task(project(), closing.ReopenTask(id=id))
    items.report_item("Reopened {id} {title}", result, as_json)


def archive(dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move finished tasks to the archive, where their ids still resolve.

    Example:
      ctx task archive --dry-run
    """
    result = tasks.archive_tasks(project(), tasks.ArchiveTasks(dry_run=dry_run))
    items.report_archived(result, as_json)
