"""Keeping users' text from becoming structure, and reading it back."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ctx_knowledge.markdown.splice import Edit, splice

if TYPE_CHECKING:
    from ctx_knowledge.markdown.outline import Outline

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ESCAPE_OR_CODE = re.compile(rf"\\(?P<escaped>{_PUNCTUATION})|`++[^`]++`++")
_NEEDS_ESCAPE = re.compile(rf"\\(?P<escaped>{_PUNCTUATION})|`++[^`]++`++|(?P<lone_backtick>`)")
# Where a backslash goes: after the number of a list item, or before any other mark that opens a block.
_BLOCK_OPENER = re.compile(r"\A\d*+(?<=\d)(?=[.)](?: |\Z))|\A(?=[#>]|<[A-Za-z/!?]|~~~|[-+*](?: |\Z)|\[[^\]]*\]:)")
_OPENER_LINE = re.compile(r"\n {0,3}(?=```|~~~|<)")
_CONFLICT_MARKER_LINE = re.compile(r"\n(?=<{7}|>{7} )")


def unescape(text: str) -> str:
    """Inline text without its backslash escapes. Code spans have none."""
    if "\\" not in text:
        return text
    return _ESCAPE_OR_CODE.sub(lambda found: found["escaped"] or found[0], text)


def escape(text: str) -> str:
    """Inline text that `unescape` gives back as it is, and that leaves no code span open."""

    def escaped(found: re.Match[str]) -> str:
        if found["escaped"]:  # Both the backslash and the character after it need one.
            return f"\\\\\\{found['escaped']}"
        if found["lone_backtick"]:
            return "\\`"
        return found[0]

    return _NEEDS_ESCAPE.sub(escaped, text)


def heading_text(text: str) -> str:
    """`text`, escaped for a heading line. There a `#` at the end would otherwise be dropped."""
    text = escape(text)
    before_hashes = text.rstrip("#")
    hashes = text.removeprefix(before_hashes)
    if hashes and before_hashes[-1:] in ("", " "):
        return f"{before_hashes}\\{hashes}"
    return text


def item_text(text: str) -> str:
    """One line, escaped so that at the start of a list item it opens no heading, quote or further list."""
    return _BLOCK_OPENER.sub(lambda found: found[0] + "\\", text, count=1)


def contained(body: str, level: int) -> str:
    """`body`, escaped just enough to stay inside a section of this heading level."""
    from ctx_knowledge.markdown.outline import Outline  # Hooks may import this module, and never need this.

    outline = Outline(f"\n{body}\n")
    if outline.unclosed:
        openers = outline.find(_OPENER_LINE, outline.unclosed.start)
        escapes = [_backslash_at(opener.end() - 1) for opener in openers]
        outline = Outline(splice(outline.text, escapes))

    edits = [
        *_escape_headings(outline, level),
        *_escape_conflict_markers(outline),
        *_separate_rules(outline),
    ]
    return splice(outline.text, edits)[1:-1]


def _escape_headings(outline: "Outline", level: int) -> Iterator[Edit]:
    """Escape the headings that would end a section of this level."""
    for heading in outline.headings:
        if heading.level <= level:
            yield _backslash_at(outline.text.index("#", heading.start))


def _escape_conflict_markers(outline: "Outline") -> Iterator[Edit]:
    for marker in outline.find(_CONFLICT_MARKER_LINE):
        if not outline.block_at(marker.start()):
            yield _backslash_at(marker.start())


def _separate_rules(outline: "Outline") -> Iterator[Edit]:
    """Put a blank line above a rule that is typed directly under text, which it would make a heading."""
    for heading in outline.underlined_headings():
        above_rule = outline.text.rindex("\n", 0, heading.end - 1)
        yield Edit(above_rule, above_rule, "\n")


def _backslash_at(offset: int) -> Edit:
    return Edit(offset, offset, "\\")


def literal(text: str) -> str:
    """One line that renders as exactly these characters."""
    return re.sub(r"([\\`*_\[\]<>&|~#!@$])", r"\\\1", " ".join(text.split()))
