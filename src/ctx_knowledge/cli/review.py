"""A person's say over a digest, at a terminal."""

from collections.abc import Callable

import typer

from ctx_knowledge.cli.editor import edit_text
from ctx_knowledge.cli.output import say_all, warn
from ctx_knowledge.cli.plans import plan_lines
from ctx_knowledge.disclosure.digest import Digest, with_plan
from ctx_knowledge.disclosure.planfile import plans_as_yaml, read_plan
from ctx_knowledge.disclosure.revise import reassigned, renamed, themes_fitting
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.text import visible

_QUESTION = "Apply this plan? [y]es, [r]ename a theme, [m]ove an entry, [e]dit it all, [n]o"


def review(digest: Digest) -> Digest | None:
    """The digest as the person approves it, or none if they decline."""
    changes: dict[str, Callable[[Digest], Digest]] = {"r": _rename, "m": _reassign, "e": _edit}
    while (answer := _ask(_QUESTION, "n").lower()[:1]) not in ("y", "n"):
        try:
            if answer in changes:
                digest = changes[answer](digest)
                say_all(plan_lines(digest, list_entries=True))
        except CtxError as error:
            warn(f"ctx: {error}")
    return digest if answer == "y" else None


def _ask(question: str, default: str) -> str:
    return str(typer.prompt(visible(question), default=visible(default), err=True, show_default=bool(default))).strip()


def _rename(digest: Digest) -> Digest:
    themes = themes_fitting(digest.plan, _ask("Which theme", ""))
    if len(themes) != 1:
        raise CtxError("that does not pick one theme", "type the start of its name")
    name, gist = _ask("Name", themes[0].theme), _ask("Gist", themes[0].gist or "")
    return with_plan(digest, renamed(digest.plan, digest.outcome.before, themes[0], name, gist))


def _reassign(digest: Digest) -> Digest:
    wanted = _ask("Which entry (its id, or words of its title)", "").casefold()
    picks = [pick for item in digest.plan.assignments for pick in item.entries]
    ids = {pick.id for pick in picks if wanted and wanted in f"{pick.id} {pick.title}".casefold()}
    if len(ids) != 1:
        raise CtxError("that does not pick one entry", "type its id")
    return with_plan(digest, reassigned(digest.plan, ids.pop(), _ask("To which theme (none leaves it staged)", "")))


def _edit(digest: Digest) -> Digest:
    text = plans_as_yaml([(place(digest.page), digest.plan)])
    return edit_text(text, ".yaml", lambda typed, path: with_plan(digest, read_plan(typed, path, digest.root.kind)))
