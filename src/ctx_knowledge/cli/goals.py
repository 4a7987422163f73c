"""`ctx goal …` and `ctx distill`."""

from typing import Annotated

import typer

from ctx_knowledge.cli import drafts, items
from ctx_knowledge.cli.arguments import AllowSecret, DryRun, ItemId, Json, Reason, Tags, project
from ctx_knowledge.cli.output import say_all, say_json, warn_of
from ctx_knowledge.operations import goals
from ctx_knowledge.render.work import item_line, worksheet_lines


def add(
    words: drafts.Words = None,
    area: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="The part of the project that it is in.")
    ] = None,
    tags: Tags = None,
    accept: items.Accept = None,
    id: items.NewId = "",
    section: drafts.Section = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Add a goal for tasks to serve.

    Example:
      ctx goal add "Season tickets online" --area Sales
    """
    here = project()
    text = drafts.gather(words, None, None)["text"]
    request = goals.AddGoal(
        text=text,
        id=id,
        section=section,
        area=area or (),
        tags=tags or (),
        accept=accept or (),
        allow_secret=allow_secret,
    )
    items.report_added(goals.add_goal(here, request), as_json)


def list_(as_json: Json = False) -> None:
    """List the goals, each with its status.

    Example:
      ctx goal list
    """
    result = goals.list_goals(project())
    lines = [f"- {item_line(goal)}" for goal in result["goals"]]
    items.report_list(result, lines, as_json, if_empty="There is no goal")


def archive(id: ItemId, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Archive a finished goal with its work, once it is distilled.

    Example:
      ctx goal archive "knows the tides"
    """
    result = goals.archive_goal(project(), goals.ArchiveGoal(id=id, dry_run=dry_run))
    items.report_archived(result, as_json)


def distill(
    id: ItemId,
    null: Annotated[bool, typer.Option("--null", help="Record that nothing was worth keeping.")] = False,
    reason: Reason = "",
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Print the worksheet for turning a goal's work into discoveries.

    Example:
      ctx distill "knows the tides"
    """
    if null:
        result = goals.attest_nothing(project(), goals.AttestNothing(id=id, reason=reason, allow_secret=allow_secret))
        items.report_item("Recorded that {id} left nothing worth keeping", result, as_json)
        return
    sheet = goals.distill(project(), goals.Distill(id=id))
    if reason:
        sheet["warnings"].append("--reason is kept only with --null")
    warn_of(sheet["warnings"])
    if as_json:
        say_json(sheet)
    else:
        say_all(worksheet_lines(sheet))
