"""Keeping users' text from becoming structure, and reading it back."""

import re

from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, splice

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ESCAPE_OR_CODE = re.compile(rf"\\({_PUNCTUATION})|`++[^`]++`++")
_NEEDS_ESCAPE = re.compile(rf"\\({_PUNCTUATION})|`++[^`]++`++|(`)")
_BLOCK_OPENER = re.compile(r"\A\d*+(?<=\d)(?=[.)](?: |\Z))|\A(?=[#>]|<[A-Za-z/!?]|~~~|[-+*](?: |\Z)|\[[^\]]*\]:)")
_OPENER_LINE = re.compile(r"\n {0,3}(?=```|~~~|<)")
_MARKER_LINE = re.compile(r"\n(?=<{7}|>{7} )")


def unescape(text: str) -> str:
    """Inline text without its backslash escapes. Code spans have none."""
    return _ESCAPE_OR_CODE.sub(lambda found: found[1] or found[0], text) if "\\" in text else text


def escape(text: str) -> str:
    """Inline text that `unescape` gives back as it is, and that leaves no code span open."""

    def escaped(found: re.Match[str]) -> str:
        if found[1]:
            return f"\\\\\\{found[1]}"
        return "\\`" if found[2] else found[0]

    return _NEEDS_ESCAPE.sub(escaped, text)


def heading_text(text: str) -> str:
    """`text` for a heading line, where a last `#` would be dropped."""
    text = escape(text)
    before_hashes = text.rstrip("#")
    closes = text.endswith("#") and before_hashes[-1:] in ("", " ")
    return f"{before_hashes}\\{text[len(before_hashes) :]}" if closes else text


def item_text(text: str) -> str:
    """One line for the start of a list item, where it could open a heading, quote or further list."""
    return _BLOCK_OPENER.sub(lambda found: found[0] + "\\", text, count=1)


def contained(body: str, level: int) -> str:
    """`body`, escaped just enough to stay inside a section of this heading level."""
    outline = Outline(f"\n{body}\n")
    if outline.unclosed:
        openers = outline.find(_OPENER_LINE, outline.unclosed.start)
        outline = _escaped_at(outline, [found.end() - 1 for found in openers])
    text = outline.text
    offsets = [text.index("#", heading.start) for heading in outline.headings if heading.level <= level]
    offsets += [found.start() for found in outline.find(_MARKER_LINE) if not outline.block_at(found.start())]
    # A rule typed directly under text gets the blank line that makes it a rule.
    rules = [text.rindex("\n", 0, heading.end - 1) for heading in outline.underlined_headings()]
    edits = [Edit(at, at, "\\") for at in offsets] + [Edit(at, at, "\n") for at in rules]
    return splice(text, edits)[1:-1]


def _escaped_at(outline: Outline, offsets: list[int]) -> Outline:
    return Outline(splice(outline.text, (Edit(at, at, "\\") for at in offsets)))


def literal(text: str) -> str:
    """One line that renders as exactly these characters."""
    return re.sub(r"([\\`*_\[\]<>&|~#!@$])", r"\\\1", " ".join(text.split()))


def fenced(text: str, language: str) -> str:
    """A code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
