"""What the commands about goals and tasks share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from ctx_knowledge.checks.anchoring import anchor_warnings
from ctx_knowledge.checks.gates import consequences
from ctx_knowledge.cli.arguments import listed, project_paths
from ctx_knowledge.cli.output import say, say_all, say_json, warn
from ctx_knowledge.knowledge.anchors import Anchors, surface_value, tag_value
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.actions import Changed
from ctx_knowledge.work.archive import Archived
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import Item

NewId = Annotated[str, typer.Option("--id", metavar="ID", help="The id. By default, a random one.", show_default=False)]
Goals = Annotated[list[str] | None, typer.Option("--goal", metavar="IDS", help="The goals that it serves.")]
Scope = Annotated[list[str] | None, typer.Option(metavar="PATHS", help="The paths that it may touch.")]
Accept = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="What must hold when it is done.")]
Evidence = Annotated[str, typer.Option(metavar="TEXT", help="What shows that it works.", show_default=False)]
_LONGEST_TITLE = 120


def item_fields(here: Project, **given: list[str] | None) -> dict[str, list[str]]:
    """The fields for the options that were given. An empty value clears its field."""
    fields = {}
    for name, values in ((name, values) for name, values in given.items() if values is not None):
        if name in ("Surface", "Scope"):
            fields[name] = [surface_value(project_paths(here, values))]
        elif name == "Tags":
            fields[name] = [tag_value(listed(values))]
            for warning in anchor_warnings(here, Anchors(tags=listed(values))):
                warn(f"warning: {warning}")
        else:
            fields[name] = listed(values) if name in ("Goal", "After") else values
    return fields


def report_item(said: str, changed: Changed, as_json: bool) -> None:
    """`said` may use `{id}` and `{title}`."""
    notes, item = list(consequences(changed)), changed.item
    if as_json:
        say_json(changed.after.details(item) | {"notes": notes})
    else:
        say("✓ " + said.format(id=item.id, title=clipped(item.title, _LONGEST_TITLE)), *notes)


def report_items(board: Board, items: list[Item], limit: int, as_json: bool, key: str, empty: str) -> None:
    shown = items[: limit or None]
    warnings = list(map(str, graph_errors(board)))
    for warning in warnings:
        warn(f"warning: {warning}")
    if as_json:
        say_json({key: list(map(board.details, shown)), "omitted": len(items) - len(shown), "warnings": warnings})
        return
    # `task complete` takes these numbers, which mean something only in the order of the file.
    marks = {item: f"{number}." for item, number in board.numbers.items() if key == "tasks"}
    say_all([f"{marks.get(item, '-')} {board.line(item)}" for item in shown] or [empty])
    if len(items) > len(shown):
        say(f"{len(items) - len(shown):,} more; raise --limit")


def report_archived(done: Archived, owing: Iterable[Item], dry_run: bool, as_json: bool) -> None:
    notes = [f"{goal.id} and its work stay until it is distilled: `ctx distill {goal.id}`" for goal in owing]
    notes += [f"{item.id} stays, with the open items of its block" for item in done.held]
    if as_json:
        say_json({"path": place(done.path), "archived": [item.id for item in done.items], "notes": notes})
    else:
        verb = "Would archive" if dry_run else "Archived"
        say(
            f"{verb} {counted(len(done.items), 'item')} to {place(done.path)}" if done.items else "Nothing to archive",
            *notes,
        )
