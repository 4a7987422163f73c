"""Turning the inbox on and off.

Each root and TASKS.md gets a pointer, a line that tells its reader to look in the inbox too. It is written here,
since with the inbox on an add never touches those files.
"""

import os
import re
from functools import partial
from pathlib import Path

from ctx_knowledge.knowledge.editing import refuse_damaged
from ctx_knowledge.knowledge.inbox import KEEPER_NAME, TASK, files_in, inbox_of
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.markdown.links import destination_for
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import blank_line, end_of_line, line_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import parse_settings
from ctx_knowledge.project.trust import SETTINGS_NAME
from ctx_knowledge.setup.changeset import Change

_POINTER = "Newer {sort}s may be in the [inbox]({link}/), as `{sort}-*.md`."
_POINTER_LINE = r"(?<![^\r\n\ufeff])Newer \w+ may be in the \[inbox\][^\r\n]*(?:\r\n|\r|\n){0,2}"
_SETTING = re.compile(r"(?m)(?:^|(?<=\ufeff))inbox[ \t]*:[ \t]*(?P<value>[^\s#]*)")


def pages_with_pointers(project: Project) -> dict[Path, str]:
    """The roots and TASKS.md, each with the sort of inbox file that is collected into it."""
    pages = {project.file(kind.file_name): str(kind.name) for kind in KINDS}
    pages[project.file("TASKS.md")] = TASK
    return pages


def changes_to_turn(project: Project, *, on: bool) -> dict[Path, Change]:
    """The changes that turn the inbox on or off: its pointers, its folder and its setting."""
    changes = changes_to_point(project, on=on)
    if on:
        changes[inbox_of(project) / KEEPER_NAME] = lambda saved: saved or ""
    if on != project.settings.inbox:
        settings = project.top / SETTINGS_NAME
        changes[settings] = partial(_with_setting, settings, on)
    return changes


def changes_to_point(project: Project, *, on: bool) -> dict[Path, Change]:
    """The changes that add or remove the pointers. A page keeps its own for as long as the inbox has files for it."""
    inbox = inbox_of(project)
    changes: dict[Path, Change] = {}
    for path, sort in pages_with_pointers(project).items():
        if on:
            link = destination_for(Path(os.path.relpath(inbox, path.parent)).as_posix())
            changes[path] = partial(_with_pointer, path, _POINTER.format(sort=sort, link=link))
        elif not files_in(inbox, sort):
            changes[path] = _without_pointer
    return changes


def _with_pointer(path: Path, pointer: str, text: str | None) -> str | None:
    """The pointer goes below the title, where it is part of no entry or task."""
    if text is None or re.search(_POINTER_LINE, text):
        return text
    outline = Outline(text)
    refuse_damaged(outline, path)
    offset = outline.body_start
    if outline.headings and outline.headings[0].level == 1:
        offset = outline.headings[0].end
    rest = text[offset:]
    offset += len(rest) - len(rest.lstrip("\r\n"))
    ending = line_ending(text)
    above = text[:offset]
    below = text[offset:]
    if below:
        below = ending + below
    return above + blank_line(above, ending) + pointer + ending + below


def _without_pointer(text: str | None) -> str | None:
    if text is None:
        return None
    found = re.search(_POINTER_LINE, text)
    if found is None:
        return text
    above, below = text[: found.start()], text[found.end() :]
    ending = line_ending(text)
    if not below and above.endswith(ending * 2):
        return above.removesuffix(ending)  # The blank line that was put before the pointer.
    return above + below


def _with_setting(path: Path, on: bool, saved: str | None) -> str:
    """The settings with `inbox` changed, provided that all the others still read the same."""
    old = saved or ""
    line = f"inbox: {str(on).lower()}"
    new, found = _SETTING.subn(line, old)
    if not found:
        ending = line_ending(old)
        new = old + end_of_line(old, ending) + line + ending

    try:
        is_as_meant = parse_settings(new, path) == parse_settings(old, path)._replace(inbox=on)
    except CtxError:
        is_as_meant = False
    if not is_as_meant:
        remedy = f"set `{line}` by hand, and run this again"
        raise CtxError("a line cannot be added to settings in this form", remedy, path)
    return new
