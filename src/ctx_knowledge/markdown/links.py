"""Links in Markdown text, with their positions."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.splice import Edit, splice

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Whatever follows `](`, `]:`, `src=` or `href=` may be a destination. markdown-it-py says which are.
_CANDIDATE = re.compile(
    r"\][(:]\s*+(?:<([^<>\r\n]++)>|((?:\\.|[^\s()\\]|\([^\s()]*+\))++))|(?:src|href)=[\"']([^\"'<>\s]++)"
)
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")
_MARK = re.compile(r"ctx-link-(\d+)")


class Link(NamedTuple):
    """A relative destination, as typed between `start` and `end`."""

    start: int
    end: int
    typed: str

    @property
    def path(self) -> str:
        return link_path(self.typed)

    @property
    def is_rooted(self) -> bool:
        """Whether it starts at the repository's top, and so means the same from any page."""
        return self.typed.startswith("/")

    @property
    def fragment(self) -> str:
        return unquote(self.typed.partition("#")[2])


def link_path(destination: str) -> str:
    """The file that a destination names: empty for a place on the same page."""
    path = re.split(r"[#?]", unescape(destination), maxsplit=1)[0]
    return unquote(path).replace("\\", "/").replace("\0", "")


def destination_for(path: str) -> str:
    return re.sub(r"[\s()<>#?%\\&]", lambda found: quote(found[0], safe=""), path)


def may_have_links(text: str) -> bool:
    return bool(re.search(r"\][(:]", text) or ("=" in text and re.search(r"=(?:(?<=src=)|(?<=href=))", text)))


def relative_links(text: str, wanted: Callable[[Link], bool] = lambda link: not link.is_rooted) -> list[Link]:
    """The relative links, images and definitions that `wanted` accepts. Code holds none.

    Parsing is slow, so it happens only if `wanted` accepts something that looks like a link.
    """
    if not may_have_links(text):
        return []
    spans = (found.span(found.lastindex or 0) for found in _CANDIDATE.finditer(text))
    candidates = [Link(start, end, text[start:end]) for start, end in spans]
    candidates = [link for link in candidates if not _ELSEWHERE.match(link.typed) and wanted(link)]
    if not candidates:
        return []
    marked = splice(text, (Edit(link.start, link.end, f"ctx-link-{n}") for n, link in enumerate(candidates)))
    real = {int(number) for found in _destinations(marked) for number in _MARK.findall(found)}
    return [link for number, link in enumerate(candidates) if number in real]


def definitions(text: str) -> dict[str, dict[str, Any]]:
    """The link reference definitions in `text`, by normalised label."""
    if "]:" not in text:
        return {}
    environment: dict[str, Any] = {}
    _parser().parse(text, environment)
    # A footnote looks the same to CommonMark, and is no link.
    return {label: found for label, found in environment.get("references", {}).items() if label[0] != "^"}


def labels_used(text: str, defined: dict[str, dict[str, Any]]) -> set[str]:
    """Which of the `defined` labels `text` refers to."""
    from markdown_it.common.utils import normalizeReference

    bracketed = map(normalizeReference, re.findall(r"\[([^\[\]]++)\]", text))
    mentioned = {label: defined[label] for label in bracketed if label in defined}
    if not mentioned:
        return set()
    tokens = _inline_tokens(_parser().parse(text, {"references": mentioned}))
    return {token.meta["label"] for token in tokens if token.meta.get("label") in defined}


def _destinations(text: str) -> Iterator[str]:
    environment: dict[str, Any] = {}
    for token in _inline_tokens(_parser().parse(text, environment)):
        if token.type in ("html_block", "html_inline") and not token.content.lstrip().startswith("<!--"):
            yield from re.findall(r"(?:src|href)=[\"']([^\"']*)", token.content)
        elif token.type in ("link_open", "image") and "label" not in token.meta:
            yield str(token.attrs.get("href") or token.attrs.get("src"))
    yield from (found["href"] for label, found in environment.get("references", {}).items() if label[0] != "^")


def _inline_tokens(tokens: list["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from _inline_tokens(token.children or [])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"store_labels": True}).disable(["emphasis", "entity", "newline"])


def heading_anchor(text: str) -> str:
    """The fragment that GitHub gives a heading."""
    shown = re.sub(r"\]\([^()]*+\)", "]", unescape(text))
    return re.sub(r"[^\w -]", "", shown.lower()).replace(" ", "-")
