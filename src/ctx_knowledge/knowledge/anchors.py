"""Anchors: the fields that tie an entry to the code and to the work.

`Surface` names the files, folders or globs that the entry is about, `Tags` its subjects, and `From` the tasks or goals
that it came from. A mention is a path in the entry's own text.
"""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.markdown.escapes import escape
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import normal_path

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.entry import Entry

# The backtick comes before the look behind, so that the search can skip to it.
_CODE_SPAN = re.compile(r"`(?<!``)([^`\s]{3,200})`(?!`)")
_LINE_NUMBERS = re.compile(r":\d[\d:-]*\Z")
_PATH = re.compile(r"[\w.@+-]+(?:/[\w.@+\[\]-]+)*/?")
# `main.py`, `.gitignore` or `Makefile`.
_FILE_NAME = re.compile(r"\w\.[a-z][a-z0-9]{0,5}\Z|\A\.\w+\Z|[a-z]file\Z")


class Anchors(NamedTuple):
    """`sources` find work items, and `surfaces` are relative to the project's top."""

    sources: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    tags: Sequence[str] = ()


def typed_anchors(project: Project, *, sources: Iterable[str], surfaces: Iterable[str], tags: Iterable[str]) -> Anchors:
    """Anchors as a user gives them: several to a value, and paths from the working folder."""
    return Anchors(sources=split_all(sources), surfaces=project.relative_paths(surfaces), tags=split_all(tags))


def surfaces_of(entry: "Entry") -> list[str]:
    return [normal_path(value) for value in entry.values("Surface")]


def tags_of(entry: "Entry") -> list[str]:
    return [normal_tag(value) for value in entry.values("Tags")]


def mentions_in(text: str) -> list[str]:
    """What looks like a path in backticks. Whether it is one is for the file system to say."""
    paths = []
    for code in _CODE_SPAN.findall(text):
        path = _LINE_NUMBERS.sub("", code).removeprefix("./")
        if _looks_like_path(path):
            paths.append(path.rstrip("/"))
    return list(dict.fromkeys(paths))


def _looks_like_path(text: str) -> bool:
    if ".." in text or not _PATH.fullmatch(text):
        return False
    return "/" in text or _FILE_NAME.search(text) is not None


def surface_value(paths: Iterable[str]) -> str:
    """Paths as the value of a field."""
    unique = list(dict.fromkeys(paths))
    for path in unique:
        if re.search(r"[`\r\n]", path):
            raise CtxError(f"the path {path!r} has a backtick or a line break", "name its folder instead")
    return ", ".join(f"`{path}`" for path in unique)


def tag_value(tags: Iterable[str]) -> str:
    """Tags as the value of a field."""
    unique = dict.fromkeys(normal_tag(tag) for tag in tags)
    return ", ".join(escape(tag) for tag in unique if tag)


def normal_tag(tag: str) -> str:
    """A tag spelt one way: in lower case, with single spaces and no leading `#`."""
    return " ".join(tag.lstrip("#").casefold().split())
