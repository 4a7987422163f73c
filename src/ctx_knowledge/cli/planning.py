"""The work graph as a whole: `ctx link`, `unlink`, `next`, `critical-path` and `triage`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.checks import anchoring
from ctx_knowledge.cli.arguments import ItemId, Json, Limit, project
from ctx_knowledge.cli.items import report_item, report_items
from ctx_knowledge.cli.output import report_entry, say, say_all, say_json
from ctx_knowledge.knowledge.anchors import Anchors
from ctx_knowledge.work import actions
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.schedule import schedule_of

Relation = Annotated[Literal["blocks", "produces"], typer.Argument(help="How the first bears on the second.")]
Target = Annotated[str, typer.Argument(metavar="OTHER", help="The item that it blocks, or the entry that it produced.")]


def link(id: ItemId, relation: Relation, other: Target, as_json: Json = False) -> None:
    """Record that one item blocks another, or produced an entry.

    Example:
      ctx link W-01 blocks W-03
      ctx link W-01 produces "Payment webhooks arrive twice"
    """
    if relation == "produces":
        report_entry("Linked", anchoring.add_anchors(project(), other, Anchors([id])), as_json)
    else:
        report_item("Linked; {id} comes after it", actions.link(project(), id, other), as_json)


def unlink(id: ItemId, relation: Relation, other: Target, as_json: Json = False) -> None:
    """Take a link away.

    Example:
      ctx unlink W-01 blocks W-02
    """
    if relation == "produces":
        report_entry("Unlinked", anchoring.drop_source(project(), other, id), as_json)
    else:
        report_item("Unlinked {id}", actions.link(project(), id, other, undo=True), as_json)


def next_(limit: Limit = 10, as_json: Json = False) -> None:
    """List the tasks that are ready, the critical path first.

    Example:
      ctx next
    """
    board = load_board(project())
    waiting = any(item.is_open and not item.is_goal for item in board.live)
    empty = "Every open task is blocked; `ctx triage` says why" if waiting else "No task is open"
    report_items(board, schedule_of(board).ready, limit, as_json, "ready", empty)


def critical_path(limit: Limit = 0, as_json: Json = False) -> None:
    """List the longest chain of open work.

    Example:
      ctx critical-path
    """
    board = load_board(project())
    report_items(board, schedule_of(board).critical_path, limit, as_json, "path", "No open task can be scheduled")


def triage(limit: Limit = 30, as_json: Json = False) -> None:
    """List weak points of the plan and the knowledge, each with an action.

    Example:
      ctx triage
    """
    from ctx_knowledge.checks import triage as triaging

    concerns = triaging.triage(project())
    shown = concerns[: limit or None]
    if as_json:
        say_json({"concerns": [concern._asdict() for concern in shown], "omitted": len(concerns) - len(shown)})
        return
    say_all(shown or ["Nothing needs attention"])
    if len(concerns) > len(shown):
        say(f"{len(concerns) - len(shown):,} more; raise --limit")
