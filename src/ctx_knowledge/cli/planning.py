"""The work graph as a whole: `ctx link`, `unlink`, `next` and `critical-path`."""

from typing import Annotated, Literal

import typer

from ctx_knowledge.cli.arguments import ItemId, Json, Limit, project
from ctx_knowledge.cli.items import Owner, report_item, report_list
from ctx_knowledge.cli.output import say_all, say_json, warn_of
from ctx_knowledge.operations import planning
from ctx_knowledge.render.work import claimed_lines, held_lines, item_line

Relation = Annotated[Literal["blocks", "produces"], typer.Argument(help="How the first bears on the second.")]
Target = Annotated[str, typer.Argument(metavar="OTHER", help="The item that it blocks, or the entry that it produced.")]


def link(id: ItemId, relation: Relation, other: Target, as_json: Json = False) -> None:
    """Record that one item blocks another, or produced an entry.

    Example:
      ctx link "event id" blocks "cancelled sailing"
      ctx link "event id" produces "Payment webhooks arrive twice"
    """
    if relation == "produces":
        _link_entry(id, other, as_json)
    else:
        result = planning.link_items(project(), planning.Link(blocker=id, blocked=other))
        report_item("Linked; {id} comes after it", result, as_json)


def unlink(id: ItemId, relation: Relation, other: Target, as_json: Json = False) -> None:
    """Take a link away.

    Example:
      ctx unlink "event id" blocks "retry failed"
    """
    if relation == "produces":
        _unlink_entry(id, other, as_json)
    else:
        result = planning.unlink_items(project(), planning.Link(blocker=id, blocked=other))
        report_item("Unlinked {id}", result, as_json)


def next_(
    limit: Limit = 10,
    claim: Annotated[bool, typer.Option("--claim", help="Start the best one, so that no other worktree does.")] = False,
    owner: Owner = "",
    as_json: Json = False,
) -> None:
    """List the tasks that are ready, the critical path first, and say who holds the others.

    Example:
      ctx next
      ctx next --claim --as reviewer
    """
    if claim:
        _claim(owner, as_json)
        return
    result = planning.list_ready(project(), planning.ListReady(limit=limit, owner=owner))
    if_empty = "No task is open"
    if result["held"]:
        if_empty = "No task is free"
    elif result["waiting"]:
        if_empty = "Every open task is blocked; `ctx triage` says why"
    lines = [f"- {item_line(task)}" for task in result["ready"]]
    report_list(result, lines, as_json, if_empty=if_empty)
    if not as_json:
        say_all(held_lines(result))


def critical_path(limit: Limit = 0, as_json: Json = False) -> None:
    """List the longest chain of open work.

    Example:
      ctx critical-path
    """
    result = planning.find_critical_path(project(), planning.FindCriticalPath(limit=limit))
    lines = [f"- {item_line(task)}" for task in result["path"]]
    report_list(result, lines, as_json, if_empty="No open task can be scheduled")


def _claim(owner: str, as_json: bool) -> None:
    from ctx_knowledge.operations.claims import ClaimNext, claim_next

    result = claim_next(project(), ClaimNext(owner=owner))
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(claimed_lines(result))


def _link_entry(item: str, entry: str, as_json: bool) -> None:
    # Imported here, so that `ctx next` does not load what edits entries.
    from ctx_knowledge.cli.entries import report_change
    from ctx_knowledge.operations.anchors import AnchorEntry, anchor_entry

    report_change("Linked", anchor_entry(project(), AnchorEntry(id=entry, sources=[item])), as_json)


def _unlink_entry(item: str, entry: str, as_json: bool) -> None:
    from ctx_knowledge.cli.entries import report_change
    from ctx_knowledge.operations.anchors import DropSource, drop_source

    report_change("Unlinked", drop_source(project(), DropSource(id=entry, source=item)), as_json)
