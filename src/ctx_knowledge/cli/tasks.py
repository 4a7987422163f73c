"""`ctx task …`."""

from typing import Annotated

import typer

from ctx_knowledge.checks import distilling, gates
from ctx_knowledge.cli import drafts, items
from ctx_knowledge.cli.arguments import DryRun, ItemId, Json, Limit, Reason, Surfaces, Tags, project
from ctx_knowledge.knowledge.compose import PARTS
from ctx_knowledge.work.actions import NewItem, add_item, retitle, update_item
from ctx_knowledge.work.board import load_board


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
    as_json: Json = False,
) -> None:
    """Add a task.

    Example:
      ctx task add "Retry a refund that timed out" --goal G-01 --surface src/refunds.py --tags payments
    """
    here = project()
    parts = dict(zip(PARTS, (context, lesson, application, rationale, consequence), strict=True))
    source = {"session_id": session_id, "branch": branch, "commit": commit}
    values = drafts.gather(words, file, json_file, section=section, priority=priority, **parts, **source)
    labels = [(key.removesuffix("_id"), values[key].strip()) for key in ("priority", *source) if key in values]
    fields = items.item_fields(here, Goal=goals, After=after, Surface=surfaces, Scope=scope, Tags=tags, Accept=accept)
    fields |= {name.capitalize(): [values[name]] for name in PARTS if name in values}
    new = NewItem(values["text"], False, id, values.get("section", ""), labels, list(fields.items()))
    items.report_item("Added to TASKS.md as {id}", add_item(here, new), as_json)


drafts.hiding(add, *PARTS)


def list_(
    goal: Annotated[str | None, typer.Option(metavar="ID", help="Only the work of this goal.")] = None,
    closed: Annotated[bool, typer.Option("--all", help="Done and skipped tasks too.")] = False,
    limit: Limit = 0,
    as_json: Json = False,
) -> None:
    """List the open tasks, in the order of the file.

    Example:
      ctx task list --goal G-01
    """
    board = load_board(project())
    tasks = board.work[board.find_goal(goal)] if goal else [item for item in board.live if not item.is_goal]
    items.report_items(board, [t for t in tasks if closed or t.is_open], limit, as_json, "tasks", "No task is open")


def set_(
    id: ItemId,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The new title.", show_default=False)] = "",
    goals: items.Goals = None,
    surfaces: Surfaces = None,
    scope: items.Scope = None,
    tags: Tags = None,
    accept: items.Accept = None,
    evidence: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="What shows that it works.")] = None,
    priority: drafts.Priority = "",
    as_json: Json = False,
) -> None:
    """Replace an item's title or some of its fields. An empty value clears one; `ctx link` sets what blocks it.

    Example:
      ctx task set W-02 --surface src/refunds.py --accept "A repeated webhook refunds once"
    """
    here = project()
    fields = items.item_fields(
        here, Goal=goals, Surface=surfaces, Scope=scope, Tags=tags, Accept=accept, Evidence=evidence
    )
    if not (fields or priority or title.strip()):
        raise typer.BadParameter("give a field to set, such as --surface")
    if title.strip():
        id = retitle(here, id, title).item.id
    items.report_item(
        "Updated {id}", update_item(here, id, fields, {"priority": priority} if priority else {}), as_json
    )


def start(
    id: ItemId,
    force: Annotated[bool, typer.Option("--force", help="Start it even though it is blocked.")] = False,
    as_json: Json = False,
) -> None:
    """Mark a task as in progress.

    Example:
      ctx task start W-02
    """
    items.report_item("Started {id} {title}", gates.start(project(), id, force=force), as_json)


def complete(id: ItemId, evidence: items.Evidence = "", as_json: Json = False) -> None:
    """Tick a task. One that serves a goal needs evidence.

    Example:
      ctx task complete W-02 --evidence "pytest tests/test_refunds.py, 9 passed"
    """
    items.report_item("Completed {id} {title}", gates.complete(project(), id, evidence), as_json)


def skip(id: ItemId, reason: Reason = "", as_json: Json = False) -> None:
    """Close a task without doing it. What it blocked is freed.

    Example:
      ctx task skip W-03 --reason "The provider does this for us"
    """
    items.report_item("Skipped {id} {title}", gates.skip(project(), id, reason), as_json)


def reopen(id: ItemId, as_json: Json = False) -> None:
    """Open a done or skipped task again. Its evidence goes.

    Example:
      ctx task reopen W-01
    """
    changed = update_item(project(), id, {"Skipped": [], "Evidence": []}, {"in-progress": None}, state=" ")
    items.report_item("Reopened {id} {title}", changed, as_json)


def archive(dry_run: DryRun = False, as_json: Json = False) -> None:
    """Move finished tasks to the archive, where their ids still resolve.

    Example:
      ctx task archive --dry-run
    """
    items.report_archived(*distilling.archive_tasks(project(), dry_run=dry_run), dry_run, as_json)
