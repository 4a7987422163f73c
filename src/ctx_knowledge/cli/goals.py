"""`ctx goal …` and `ctx distill`."""

from typing import Annotated

import typer

from ctx_knowledge.checks import distilling
from ctx_knowledge.cli import drafts, items
from ctx_knowledge.cli.arguments import DryRun, ItemId, Json, Reason, Tags, project
from ctx_knowledge.cli.output import say_all, say_json
from ctx_knowledge.work.actions import NewItem, add_item
from ctx_knowledge.work.board import load_board


def add(
    words: drafts.Words = None,
    area: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="The part of the project that it is in.")
    ] = None,
    tags: Tags = None,
    accept: items.Accept = None,
    id: items.NewId = "",
    section: drafts.Section = "",
    as_json: Json = False,
) -> None:
    """Add a goal for tasks to serve.

    Example:
      ctx goal add "Season tickets online" --area Sales
    """
    here = project()
    fields = items.item_fields(here, Area=area, Tags=tags, Accept=accept)
    new = NewItem(drafts.gather(words, None, None)["text"], True, id, section, (), list(fields.items()))
    items.report_item("Added to TASKS.md as {id}", add_item(here, new), as_json)


def list_(as_json: Json = False) -> None:
    """List the goals, each with its status.

    Example:
      ctx goal list
    """
    board = load_board(project())
    items.report_items(board, [item for item in board.live if item.is_goal], 0, as_json, "goals", "There is no goal")


def archive(id: ItemId, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Archive a finished goal with its work, once it is distilled.

    Example:
      ctx goal archive G-02
    """
    items.report_archived(distilling.archive_goal(project(), id, dry_run=dry_run), (), dry_run, as_json)


def distill(
    id: ItemId,
    null: Annotated[bool, typer.Option("--null", help="Record that nothing was worth keeping.")] = False,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Print the worksheet for turning a goal's work into discoveries.

    Example:
      ctx distill G-02
    """
    here = project()
    if null:
        items.report_item(
            "Recorded that {id} left nothing worth keeping", distilling.attest_nothing(here, id, reason), as_json
        )
        return
    board = load_board(here)
    sheet = distilling.worksheets(here, board)[board.find_goal(id)]
    if as_json:
        work = [board.details(item) for item in board.work[sheet.goal]]
        discoveries = [entry.as_json() for entry in sheet.discoveries]
        say_json({"goal": board.details(sheet.goal), "met": sheet.is_met, "work": work, "discoveries": discoveries})
    else:
        say_all(sheet.lines(board))
