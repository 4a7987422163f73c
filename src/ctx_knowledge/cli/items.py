"""What the commands about goals and tasks share."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.output import say, say_all, say_json, warn_of
from ctx_knowledge.project.text import clipped
from ctx_knowledge.render.work import archived_lines, empty_line, repeat_lines
from ctx_knowledge.results.work import AddedItem, Archived, ChangedItem, Listing

NewId = Annotated[
    str,
    typer.Option(
        "--id",
        metavar="ID",
        help="An id in place of a random one. Another branch may choose it too.",
        show_default=False,
    ),
]
Goals = Annotated[list[str] | None, typer.Option("--goal", metavar="IDS", help="The goals that it serves.")]
Scope = Annotated[list[str] | None, typer.Option(metavar="PATHS", help="The paths that it may touch.")]
Accept = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="What must hold when it is done.")]
Evidence = Annotated[str, typer.Option(metavar="TEXT", help="What shows that it works.", show_default=False)]
Owner = Annotated[
    str,
    typer.Option(
        "--as", metavar="NAME", help="Who you are. By default CTX_AGENT, or the worktree.", show_default=False
    ),
]

_LONGEST_TITLE = 120


def report_item(said: str, result: ChangedItem, as_json: bool) -> None:
    """Print what was done to a task or goal. `said` is the sentence, and may use `{id}` and `{title}`."""
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
        return
    title = clipped(result["title"], _LONGEST_TITLE)
    say("✓ " + said.format(id=result["id"], title=title), *result["notes"])


def report_added(result: AddedItem, as_json: bool) -> None:
    where = "TASKS.md"
    if Path(result["path"]).parent.name == "inbox":
        where = "the inbox"
    report_item(f"Added to {where} as {{id}}", result, as_json)
    if not as_json:
        say_all(repeat_lines(result))


def report_list(result: Listing, lines: list[str], as_json: bool, *, if_empty: str) -> None:
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
        return
    if not lines:
        say(empty_line(result, if_empty))
    say_all(lines)
    if result["omitted"]:
        say(f"{result['omitted']:,} more; raise --limit")


def report_archived(result: Archived, as_json: bool) -> None:
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(archived_lines(result))
