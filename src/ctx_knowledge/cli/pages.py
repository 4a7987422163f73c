"""Looking inside one page: `ctx index` and `ctx disclosure inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, KindName, PageFile, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, warn_of
from ctx_knowledge.operations.pages import InspectPage, ListHeadings, inspect_page, list_headings
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.findings import finding_line
from ctx_knowledge.results.entries import StagedEntry


def index(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any Markdown file.", show_default=False)],
    depth: Annotated[int, typer.Option(min=2, help="The deepest heading level to list.")] = 2,
    as_json: Json = False,
) -> None:
    """List a file's headings.

    Example:
      ctx index .context/LEARNINGS.md
    """
    result = list_headings(_project_for(file), ListHeadings(file=file, depth=depth))
    warn_of(result["warnings"])
    if as_json:
        say_json(result["headings"])
    else:
        say_all("  " * (heading["level"] - 2) + heading["text"] for heading in result["headings"])


def inspect(file: PageFile, as_json: Json = False, kind: KindName = None) -> None:
    """Show a page's staged entries, its themes and any findings.

    Example:
      ctx disclosure inspect .context/LEARNINGS.md --json
    """
    page = inspect_page(_project_for(file), InspectPage(file=file, kind=kind))
    warn_of(page["warnings"])
    if as_json:
        say_json(page)
        return
    staged = counted(len(page["staging"]), page["kind"])
    say(f"{page['path']}: {staged} staged, {counted(len(page['themes']), 'theme')}")
    _say_section("Staging", [_staged_line(entry) for entry in page["staging"]])
    _say_section("Themes", [f"{theme['name']} — {theme['gist']} → {theme['link']}" for theme in page["themes"]])
    _say_section("Findings", [finding_line(finding) for finding in page["findings"]])


def _project_for(file: Path) -> Project | None:
    """The current project. A file that is found without it can be read even if its settings are bad."""
    try:
        return project_if_any()
    except CtxError:
        if file.is_file():
            return None
        raise


def _staged_line(entry: StagedEntry) -> str:
    parts = (entry["id"], entry["timestamp"], entry["title"])
    return " ".join(part for part in parts if part)


def _say_section(title: str, lines: list[str]) -> None:
    if lines:
        say("", title, *(f"  {line}" for line in lines))
