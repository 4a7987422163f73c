"""Asking the person at a terminal to approve, change or decline a digest."""

import os
from pathlib import Path

import typer

from ctx_knowledge.cli.arguments import input_from
from ctx_knowledge.cli.editor import edit_text
from ctx_knowledge.cli.output import say_all, warn
from ctx_knowledge.cli.plans import plan_lines
from ctx_knowledge.cli.view import open_in_browser
from ctx_knowledge.operations import revising
from ctx_knowledge.operations.digest import ReviseDigest, plans_as_text, revise_digest
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project, no_project
from ctx_knowledge.project.text import visible
from ctx_knowledge.results.themes import Digest

_QUESTION = "Apply this plan? [y]es, [r]ename a theme, [m]ove an entry, [e]dit it all, [v]iew it in a browser, [n]o"


def review(project: Project | None, digest: Digest, file: Path | None) -> Digest | None:
    """The digest as the person approves it, or none if they decline. `file` is the one that they named."""
    changes = {"r": _rename, "m": _move, "e": _edit, "v": _view}
    while True:
        answer = _ask(_QUESTION, default="n").lower()[:1]
        if answer == "y":
            return digest
        if answer == "n":
            return None
        if answer not in changes:
            continue
        try:
            digest = changes[answer](project, digest, file)
        except CtxError as error:
            warn(f"ctx: {error}")
        else:
            say_all(plan_lines(digest, list_entries=True))


def _ask(question: str, default: str = "") -> str:
    answer = typer.prompt(visible(question), default=visible(default), err=True, show_default=bool(default))
    return str(answer).strip()


def _rename(project: Project | None, digest: Digest, file: Path | None) -> Digest:
    query = _ask("Which theme")
    theme = revising.drafted_theme(digest, query)
    name = _ask("Name", default=theme["theme"])
    gist = _ask("Gist", default=theme["gist"] or "")
    request = revising.RenameDraftedTheme(digest=digest, theme=query, name=name, gist=gist, file=file)
    return revising.rename_drafted_theme(project, request)


def _move(project: Project | None, digest: Digest, file: Path | None) -> Digest:
    entry = revising.drafted_entry(digest, _ask("Which entry (its id, or words of its title)"))
    to = _ask("To which theme (none leaves it staged)")
    request = revising.MoveDraftedEntry(digest=digest, entry=entry["id"], to=to, file=file)
    return revising.move_drafted_entry(project, request)


def _edit(project: Project | None, digest: Digest, file: Path | None) -> Digest:
    def revised(text: str, source: Path) -> Digest:
        return revise_digest(project, ReviseDigest(digest=digest, plan=text, source=source, file=file))

    return edit_text(plans_as_text([digest]), ".yaml", revised)


def _view(project: Project | None, digest: Digest, file: Path | None) -> Digest:
    """Open the plan in the page, and take the one that the person saves there."""
    from ctx_knowledge.operations.view import WritePage, write_page
    from ctx_knowledge.view.page import render_page

    if project is None:
        raise no_project()
    written = write_page(project, WritePage(plan=digest, file=file), render_page)
    warn(f"Opening {written['path']}")
    open_in_browser(written["path"])
    saved = _ask("The path of the plan that you saved there (none keeps this one)")
    if not saved:
        return digest
    # A terminal puts quotation marks round a file that is dragged into it.
    text, source = input_from(Path(os.path.expanduser(saved.strip("'\""))))  # noqa: PTH111 (Path's raises for `~nobody`)
    return revise_digest(project, ReviseDigest(digest=digest, plan=text, source=source, file=file))
