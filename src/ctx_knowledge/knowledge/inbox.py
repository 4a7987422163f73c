"""The inbox: a folder in which each new entry or task is a file of its own, so that branches never share one.

The start of a file's name gives its sort: `learning`, `decision`, `convention` or `task`. Hooks import this module,
so it loads no parser.
"""

import os
from bisect import bisect_left
from operator import attrgetter
from pathlib import Path

from ctx_knowledge.knowledge.gaps import Gap, absent_files
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import list_folder, read_if_present, read_listed, unsorted_items
from ctx_knowledge.project.locate import Project

INBOX_NAME = "inbox"
TASK = "task"
# If the folder went with its last file, git could take it for renamed, and move other branches' files after it.
KEEPER_NAME = ".gitkeep"
_OPENINGS = (*(f"{kind.name}-" for kind in KINDS), f"{TASK}-")
_NAME = attrgetter("name")


def inbox_of(project: Project) -> Path:
    return project.context / INBOX_NAME


def is_inbox_name(name: str, sort: str) -> bool:
    return name.startswith(f"{sort}-") and name.endswith(".md")


def is_inbox_file(path: Path, sort: str) -> bool:
    parts = path.parts
    return parts[-2:-1] == (INBOX_NAME,) and is_inbox_name(parts[-1], sort)


def is_task_file(path: Path) -> bool:
    return is_inbox_file(path, TASK)


def files_in(inbox: Path, sort: str) -> list[os.DirEntry[str]]:
    """The files of one sort, by name, which for those that ctx made is oldest first."""
    return files_among(list_folder(inbox), sort)


def files_among(listed: list[os.DirEntry[str]], sort: str) -> list[os.DirEntry[str]]:
    """The files of one sort in a listing that is sorted by name. There may be thousands, so it is bisected."""
    start = bisect_left(listed, f"{sort}-", key=_NAME)
    end = bisect_left(listed, f"{sort}.", key=_NAME)  # The dot is the character after the dash.
    return [item for item in listed[start:end] if item.name.endswith(".md") and item.is_file(follow_symlinks=False)]


def texts_in(inbox: Path, sort: str) -> dict[Path, str]:
    """The text of each file of one sort.

    `read_together` watches only the list of names. That is enough, since nothing moves without a file going.
    """
    return {inbox / item.name: text_or_nothing(item.path) for item in files_in(inbox, sort)}


def text_or_nothing(path: str) -> str:
    """The text of a listed file. One that cannot be read is empty, so that it hides no other: see `why_unread`."""
    try:
        return read_listed(path)
    except (OSError, CtxError):
        return ""


def why_unread(path: Path) -> CtxError | None:
    """What keeps a file from being read, if anything does."""
    try:
        read_if_present(path)
    except CtxError as error:
        return error
    except OSError as error:
        return CtxError(f"this file cannot be read: {error.strerror}", "mend that", path)
    return None


def gaps_in_folder(project: Project) -> list[Gap]:
    """What lies in the inbox and is not read, and the inbox itself if the checkout lacks it."""
    return gaps_among(project, unsorted_items(inbox_of(project)))


def gaps_among(project: Project, items: list[os.DirEntry[str]]) -> list[Gap]:
    """`gaps_in_folder`, for a caller that has just listed the inbox."""
    inbox = inbox_of(project)
    if not items and project.settings.inbox:
        return absent_files([inbox / KEEPER_NAME])
    gaps = []
    for item in items:
        name = item.name
        if name[0] == "." or name == "README.md":
            continue
        if not item.is_file(follow_symlinks=False):
            gaps.append(Gap(inbox / name, 0, "only plain files are read in the inbox, and no folder or link"))
        elif not (name.startswith(_OPENINGS) and name.endswith(".md")):
            names = ", ".join(f"{opening}*.md" for opening in _OPENINGS)
            gaps.append(Gap(inbox / name, 0, f"this is not read, since its name is none of {names}"))
    return sorted(gaps, key=lambda gap: gap.path.name)
