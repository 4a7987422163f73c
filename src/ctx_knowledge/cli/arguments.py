"""Arguments that many commands share, and what they resolve to."""

import os
import sys
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.knowledge.kinds import Kind, kind_called
from ctx_knowledge.knowledge.roots import Root, page_at, roots_of
from ctx_knowledge.markdown.fields import split_values
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import STDIN, read_stream, read_text
from ctx_knowledge.project.locate import Project, find_project, named_context, project_above

chosen_folder: ContextVar[Path | None] = ContextVar("chosen_folder", default=None)


def _kind(name: str) -> Kind:
    if kind := kind_called(name):
        return kind
    raise typer.BadParameter("use learning, decision or convention")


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
        callback=lambda name: name and _kind(name).name,
        help="learning, decision or convention, for a file whose name does not say.",
    ),
]
KindFilter = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        callback=lambda name: name and _kind(name).name,
        help="Only learnings, decisions or conventions.",
    ),
]
ItemId = Annotated[
    str,
    typer.Argument(metavar="ID", help="A task's or goal's id, its number, or words of its title.", show_default=False),
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="The most to show; 0 is all.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It is kept.", show_default=False)]
Sources = Annotated[list[str] | None, typer.Option("--from", metavar="IDS", help="The work that it came from.")]
Surfaces = Annotated[
    list[str] | None, typer.Option("--surface", metavar="PATHS", help="The files, folders or globs that it is about.")
]
Tags = Annotated[list[str] | None, typer.Option("--tags", "--tag", metavar="TAGS", help="Topics, with commas between.")]
Relink = Annotated[bool, typer.Option("--relink", help="Mend the links that the move would break.")]


def project() -> Project:
    return find_project(chosen_folder.get())


def project_if_any() -> Project | None:
    return project() if named_context(chosen_folder.get()) else project_above(Path.cwd())


def project_roots() -> list[Root]:
    here = project()
    if roots := roots_of(here):
        return roots
    raise CtxError("there is no LEARNINGS.md, DECISIONS.md or CONVENTIONS.md", "run `ctx init`", here.context)


def roots_named(files: list[Path] | None, kind: str | None) -> list[Root]:
    roots = [page_named(file, kind)[0] for file in files] if files else project_roots()
    return list({root.path: root for root in roots}.values())


def listed(values: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, or given once with commas."""
    return [item for value in values or () for item in split_values(value)]


def project_paths(here: Project, paths: list[str] | None) -> list[str]:
    """A value is split at its commas, unless it is itself the name of a file."""
    typed = (
        item for value in paths or () for item in ([value] if value and os.path.lexists(value) else split_values(value))
    )
    return list(map(here.relative, typed))


def existing(path: Path) -> Path:
    """The file at `path`, or else the project's file of that name: `LEARNINGS.md` works from anywhere."""
    if path.is_file() or not (here := project_if_any()):
        return path
    kind = kind_called(str(path))
    candidates = [here.file(kind.file_name if kind else str(path)), here.top / path]
    return next((candidate for candidate in candidates if candidate.is_file()), path)


def page_named(path: Path, kind: str | None) -> tuple[Root, Path]:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        raise CtxError(
            "this is no page", f"to apply a plan, run `ctx disclosure apply ROOT --plan {place(path)}`", path
        )
    return page_at(existing(path), kind_called(kind or ""))


def input_from(path: Path) -> tuple[str, Path]:
    """The text of a file, or of stdin for `-`, and the name to give it in messages."""
    if str(path) != "-":
        return read_text(path), path
    if sys.stdin is None or sys.stdin.isatty():
        raise CtxError("nothing is piped to stdin", "pipe the text in, or name a file")
    return read_stream(sys.stdin.buffer), STDIN


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
