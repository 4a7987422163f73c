"""Arguments that many commands share, and what they resolve to."""

import sys
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.operations import projects
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.system import is_terminal

chosen_folder: ContextVar[Path | None] = ContextVar("chosen_folder", default=None)


def _kind_name(typed: str | None) -> str | None:
    """A kind that is not one is wrong usage."""
    if not typed:
        return None
    name = projects.kind_name(typed)
    if name is None:
        raise typer.BadParameter("use learning, decision or convention")
    return name


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")]
Apply = Annotated[bool, typer.Option("--apply", "--yes", help="Make the changes. Without it, only show them.")]
EntryId = Annotated[
    str, typer.Argument(metavar="ID", help="An id or its prefix, a timestamp, a number or a title.", show_default=False)
]
PageFiles = Annotated[
    list[Path] | None, typer.Argument(metavar="[FILE]...", help="Roots or theme files. By default, the whole project.")
]
PageFile = Annotated[Path, typer.Argument(metavar="FILE", help="A root or theme file.", show_default=False)]
KindName = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        callback=_kind_name,
        help="learning, decision or convention, for a file whose name does not say.",
    ),
]
KindFilter = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        callback=_kind_name,
        help="Only learnings, decisions or conventions.",
    ),
]
ItemId = Annotated[
    str,
    typer.Argument(metavar="ID", help="A task's or goal's id, its number, or words of its title.", show_default=False),
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="The most to show; 0 is all.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It is kept.", show_default=False)]
At = Annotated[str, typer.Option("--at", metavar="REF", help="A commit that has what is lost.")]
# Scripts spell `--at` as `--from`. The help leaves that out, since elsewhere `--from` names a task.
AtAsFrom = Annotated[str | None, typer.Option("--from", hidden=True)]
Sources = Annotated[list[str] | None, typer.Option("--from", metavar="IDS", help="The work that it came from.")]
Surfaces = Annotated[
    list[str] | None, typer.Option("--surface", metavar="PATHS", help="The files, folders or globs that it is about.")
]
Tags = Annotated[list[str] | None, typer.Option("--tags", "--tag", metavar="TAGS", help="Topics, with commas between.")]
AllowSecret = Annotated[bool, typer.Option("--allow-secret", help="Store the text even if it seems to hold a secret.")]
Relink = Annotated[bool, typer.Option("--relink", help="Mend the links that the move would break.")]


def project() -> Project:
    return projects.find_project(chosen_folder.get())


def project_if_any() -> Project | None:
    return projects.find_project_if_any(chosen_folder.get())


def context_folder() -> Path:
    return projects.find_context(chosen_folder.get())


def listed(values: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, or given once with commas."""
    items = []
    for value in values or ():
        items += projects.values_in(value)
    return items


def input_from(path: Path) -> tuple[str, Path]:
    """The text of a file, or of stdin for `-`, and the name to give it in messages."""
    if str(path) != "-":
        return projects.read_input(path), path
    if sys.stdin is None or at_terminal():
        raise CtxError("nothing is piped to stdin", "pipe the text in, or name a file")
    return projects.read_piped(sys.stdin.buffer)


def at_terminal() -> bool:
    return is_terminal(sys.stdin)


def commit_named(at: str, as_from: str | None) -> str:
    """The commit that `--at` names, or its other spelling, `--from`."""
    if as_from is None:
        return at
    if at not in ("HEAD", as_from):
        raise typer.BadParameter("--from is another name for --at here, so give only one")
    return as_from
