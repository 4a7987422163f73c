"""Adding sources to the text of a `.ctxrc`, and leaving the rest of it as it was typed."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctx_knowledge.markdown.splice import end_of_line, line_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.settings import Source, parse_settings

_KEY = r"(?im)^\ufeff?sources\s*:"
# The key with nothing after it but a comment, and the indentation of its first item.
_BLOCK_LIST = rf"{_KEY}[ \t]*(?:#.*)?\r?\n(?=(?:[ \t]*(?:#.*)?\r?\n)*(?P<indent> *)- )"


def with_sources(settings: str, sources: Sequence[Source], path: Path) -> str | None:
    """The text of the settings with these sources added, or `None` if its list is not written one item to a line.

    So a project that has `sources: []` is left as it is.
    """
    before = parse_settings(settings, path)
    ending = line_ending(settings)
    text = settings + end_of_line(settings, ending)
    opening = re.search(_BLOCK_LIST, text)
    if opening:
        position, indent = opening.end(), opening["indent"]
    elif re.search(_KEY, text):
        return None
    else:
        text += f"sources:{ending}"
        position, indent = len(text), "  "
    lines = "".join(f"{indent}- {as_item(source)}{ending}" for source in sources)
    text = text[:position] + lines + text[position:]
    with suppress(CtxError):
        if parse_settings(text, path) == before._replace(sources=(*sources, *before.sources)):
            return text
    return None


def as_item(source: Source) -> str:
    """A source as it is written in the list in `.ctxrc`."""
    path = source.path
    if not re.fullmatch(r"[\w./-]+", path):
        path = json.dumps(path, ensure_ascii=False)
    return f"{{path: {path}, kind: {source.kind}}}"
