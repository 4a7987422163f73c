"""Links in Markdown text, with their positions."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.splice import Edit, splice

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Link reference definitions by their normalised labels, as markdown-it-py keeps them.
Definitions = dict[str, dict[str, Any]]

# Whatever follows `](`, `]:`, `src=` or `href=` may be a destination. markdown-it-py says which are.
_CANDIDATE = re.compile(
    r"\][(:]\s*+(?:<([^<>\r\n]++)>|((?:\\.|[^\s()\\]|\([^\s()]*+\))++))|(?:src|href)=[\"']([^\"'<>\s]++)"
)
_ABSOLUTE_URL = re.compile(r"[A-Za-z][\w+.-]*:|//")
_MARK = re.compile(r"ctx-link-(\d+)")
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&]")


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
    """A path, quoted just enough to be a link's destination."""
    return re.sub(r"[\s()<>#?%\\&]", lambda found: quote(found[0], safe=""), path)


def may_have_links(text: str) -> bool:
    """A quick test that is false only for text with no link.

    Each pattern opens with a rare character, which `re` finds fast.
    """
    if re.search(r"\][(:]", text):
        return True
    return "=" in text and re.search(r"=(?:(?<=src=)|(?<=href=))", text) is not None


def relative_links(text: str, wanted: Callable[[Link], bool] = lambda link: not link.is_rooted) -> list[Link]:
    """The relative links, images and definitions that `wanted` accepts. Code holds none.

    Parsing is slow, so it happens only if `wanted` accepts something that looks like a link.
    """
    if not may_have_links(text):
        return []
    candidates = [link for link in _relative_candidates(text) if wanted(link)]
    if not candidates:
        return []
    return _confirmed_by_parser(text, candidates)


def _relative_candidates(text: str) -> Iterator[Link]:
    """Whatever looks like a relative destination, even in code."""
    for found in _CANDIDATE.finditer(text):
        start, end = found.span(found.lastindex or 0)
        typed = text[start:end]
        if not _ABSOLUTE_URL.match(typed):
            yield Link(start, end, typed)


def _confirmed_by_parser(text: str, candidates: list[Link]) -> list[Link]:
    """The candidates that are really links.

    The parser gives no positions. So each candidate is replaced by its number, and we see which numbers come back.
    """
    marks = [Edit(link.start, link.end, f"ctx-link-{number}") for number, link in enumerate(candidates)]
    destinations = " ".join(_destinations(splice(text, marks)))
    real = {int(number) for number in _MARK.findall(destinations)}
    return [link for number, link in enumerate(candidates) if number in real]


def definitions(text: str) -> Definitions:
    """The link reference definitions in `text`."""
    if "]:" not in text:
        return {}
    environment: dict[str, Any] = {}
    _parser().parse(text, environment)
    return _definitions_in(environment)


def definitions_mentioned(text: str, defined: Definitions) -> Definitions:
    """Those of `defined` whose labels stand in brackets in `text`, if only in code."""
    from markdown_it.common.utils import normalizeReference

    labels = [normalizeReference(label) for label in re.findall(r"\[((?:\\.|[^\[\]\\])++)\]", text)]
    return {label: defined[label] for label in labels if label in defined}


def labels_used(text: str, defined: Definitions) -> set[str]:
    """Which of the `defined` labels `text` refers to."""
    mentioned = definitions_mentioned(text, defined)
    if not mentioned:
        return set()
    tokens = _with_children(_parser().parse(text, {"references": mentioned}))
    return {token.meta["label"] for token in tokens if token.meta.get("label") in defined}


def heading_anchor(text: str) -> str:
    """The fragment that GitHub gives a heading: the text as shown, in lower case, with hyphens and no punctuation."""
    kept = [char for char in _shown_text(text).lower() if _is_kept_in_anchor(char)]
    return "".join(kept).replace(" ", "-")


def _shown_text(text: str) -> str:
    """Inline Markdown without its emphasis marks, tags, images and destinations, and with its entities read."""
    if not _INLINE_MARKUP.search(text):
        return text
    tokens = _inline_parser().parseInline(text)[0].children or []
    return "".join(token.content for token in tokens if token.type in ("text", "code_inline"))


def _is_kept_in_anchor(char: str) -> bool:
    """Letters, combining marks, digits, `_` and its kin, spaces and hyphens."""
    category = unicodedata.category(char)
    return char in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def _definitions_in(environment: dict[str, Any]) -> Definitions:
    """The definitions that a parse collected, without footnotes. To CommonMark those look like definitions too."""
    references = environment.get("references", {})
    return {label: definition for label, definition in references.items() if not label.startswith("^")}


def _destinations(text: str) -> Iterator[str]:
    """Every destination that the parser finds: in links, images, HTML and definitions."""
    environment: dict[str, Any] = {}
    tokens = _parser().parse(text, environment)
    for token in _with_children(tokens):
        yield from _destinations_in(token)
    for definition in _definitions_in(environment).values():
        yield definition["href"]


def _destinations_in(token: "Token") -> list[str]:
    if token.type in ("html_block", "html_inline"):
        if token.content.lstrip().startswith("<!--"):
            return []
        return re.findall(r"(?:src|href)=[\"']([^\"']*)", token.content)

    # A link with a label takes its destination from a definition, and those are listed once, by themselves.
    if token.type in ("link_open", "image") and "label" not in token.meta:
        return [str(token.attrs.get("href") or token.attrs.get("src"))]
    return []


def _with_children(tokens: list["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from _with_children(token.children or [])


@cache
def _parser() -> "MarkdownIt":
    """A parser that does only what finding links needs."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"store_labels": True}).disable(["emphasis", "entity", "newline"])


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
