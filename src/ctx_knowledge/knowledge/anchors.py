"""What ties an entry to the code and to the work: surfaces, tags, provenance, and paths that it mentions."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.markdown.escapes import escape
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.patterns import normal_path

_CODE_SPAN = re.compile(r"(?<!`)`([^`\s]{3,200})`(?!`)")
_PATH = re.compile(r"[\w.@+-]+(?:/[\w.@+\[\]-]+)*/?")
_EXTENSION = re.compile(r"\w\.[a-z][a-z0-9]{0,5}\Z|\A\.\w+\Z|[a-z]file\Z")


class Anchors(NamedTuple):
    """`sources` find work items, and `surfaces` are relative to the project's top."""

    sources: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    tags: Sequence[str] = ()


def surfaces_of(entry: Entry) -> list[str]:
    return [normal_path(value) for value in entry.values("Surface")]


def tags_of(entry: Entry) -> list[str]:
    return [normal_tag(value) for value in entry.values("Tags")]


def mentions_in(text: str) -> list[str]:
    """What looks like a path in backticks. Whether it is one is for the file system to say."""
    spans = (re.sub(r":\d[\d:-]*\Z", "", span).removeprefix("./") for span in _CODE_SPAN.findall(text))
    paths = (span for span in spans if _PATH.fullmatch(span) and ("/" in span or _EXTENSION.search(span)))
    return list(dict.fromkeys(path.rstrip("/") for path in paths if ".." not in path))


def surface_value(paths: Iterable[str]) -> str:
    """Paths as the value of a field."""
    unique = list(dict.fromkeys(paths))
    for path in (path for path in unique if re.search(r"[`\r\n]", path)):
        raise CtxError(f"the path {path!r} has a backtick or a line break", "name its folder instead")
    return ", ".join(f"`{path}`" for path in unique)


def tag_value(tags: Iterable[str]) -> str:
    return ", ".join(escape(tag) for tag in dict.fromkeys(map(normal_tag, tags)) if tag)


def normal_tag(tag: str) -> str:
    return " ".join(tag.lstrip("#").casefold().split())
