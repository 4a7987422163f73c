"""Markdown as the passages that can be quoted on their own: paragraphs, bullets, code blocks and headings.

This only serves quoting, and never locates anything to edit. It reads lines and needs no parser, which a hook
has no time to import.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from ctx_knowledge.markdown.fences import fenced
from ctx_knowledge.project.secrets import masked

Sort = Literal["heading", "lead", "bullet", "paragraph", "code"]

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[.\] )?")
# A wrapped line may well start with a number and a full stop. Only a list that starts at 1 ends a paragraph.
_LATER_NUMBER = re.compile(r"[ \t]*(?!1[.)])\d")
_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})")
_COMMENT = re.compile(r"[ \t]*<!--")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})[ \t]*$")
_BLANK_OR_RULE = re.compile(r"[\s*_=-]*$")
# The start of a line that would open a heading, a code block or a comment.
_OPENER = re.compile(r"^( {0,3})(?=#{1,6}(?:\s|$)|```|~~~|<!--|=+$|-+$)", re.MULTILINE)
# A line break inside a paragraph, as opposed to one before a nested bullet, a table row or a quote.
_WRAP = re.compile(r"\n[ \t]*+(?![-*+] |\d+[.)] |[|>\n])")
# A longer line that ends in a colon is a statement of its own, and too long to repeat with each bullet.
_LONGEST_LEAD = 120


class Passage(NamedTuple):
    """One block of Markdown. Its `text` is without the `marker` of a bullet or heading, and without a code fence.

    `headings` are those that it stands under, the outermost first. A bullet may also have a `lead`, which is the
    line that introduces its list, such as `Do not:`.
    """

    sort: Sort
    text: str
    marker: str = ""
    headings: tuple[str, ...] = ()
    lead: str = ""

    @property
    def markdown(self) -> str:
        if self.sort == "code":
            return fenced(self.text, "")
        return self.marker + _escaped(self.text)


# Stands for what follows the last passage.
END = Passage("heading", "", marker="# ")


def passages_in(text: str) -> list[Passage]:
    """Every passage in order, with wrapped lines joined. Comments and rules are left out, and secrets masked."""
    passages = []
    above: list[Passage] = []
    lead = ""
    lines = re.split(r"\r\n|\r|\n", masked(text))
    for passage, following in pairwise([*_split(lines), END]):
        if passage.sort == "heading":
            above = [outer for outer in above if len(outer.marker) < len(passage.marker)]
            above.append(passage)
        headings = tuple(heading.text for heading in above)

        if passage.sort != "bullet":
            lead = ""
        if following.sort == "bullet" and _introduces(passage):
            passages.append(Passage("lead", passage.text, headings=headings))
            lead = passage.text
        else:
            passages.append(passage._replace(headings=headings, lead=lead))
    return passages


def _introduces(passage: Passage) -> bool:
    """Whether a passage is a short line that ends in a colon, as one before a list does."""
    if passage.sort != "paragraph" or len(passage.text) > _LONGEST_LEAD:
        return False
    return passage.text.rstrip("*_").endswith(":")


def _escaped(text: str) -> str:
    """The text with a backslash before each line that would open a new block, now that its indent may be gone."""
    fences = [line for line in text.split("\n")[1:] if _FENCE.match(line)]
    if fences and len(fences) % 2 == 0:  # A bullet with whole code blocks, whose lines are best left alone.
        return text
    return _OPENER.sub(r"\1\\", text)


def _split(lines: list[str]) -> Iterator[Passage]:
    start = 0
    while start < len(lines):
        if _BLANK_OR_RULE.match(lines[start]):
            start += 1
            continue
        passage, start = _read_passage(lines, start)
        if passage.text.strip():
            yield passage


def _read_passage(lines: list[str], start: int) -> tuple[Passage, int]:
    """The passage that begins at a line, and the line after it."""
    line = lines[start]
    if _HEADING.match(line):
        marker, _, text = line.expandtabs(1).strip().partition(" ")
        return Passage("heading", text.strip(), marker=f"{marker} "), start + 1
    if _COMMENT.match(line):
        return _read_comment(lines, start)
    fence = _FENCE.match(line)
    if fence:
        return _read_code(lines, start, fence[1])
    bullet = _BULLET.match(line)
    if bullet:
        return _read_bullet(lines, start, bullet[0])
    return _read_paragraph(lines, start)


def _read_comment(lines: list[str], start: int) -> tuple[Passage, int]:
    """What follows the comment on its last line. One that is never closed is shown, since it may hide real text."""
    for end in range(start, len(lines)):
        _, closer, rest = lines[end].partition("-->")
        if closer:
            return Passage("paragraph", rest.strip()), end + 1
    return Passage("code", "\n".join(lines[start:]).rstrip()), len(lines)


def _read_code(lines: list[str], start: int, fence: str) -> tuple[Passage, int]:
    end = start + 1
    while end < len(lines) and not lines[end].strip().startswith(fence):
        end += 1
    return Passage("code", "\n".join(lines[start + 1 : end]).rstrip()), end + 1


def _read_bullet(lines: list[str], start: int, opening: str) -> tuple[Passage, int]:
    """A bullet with all that is indented under it."""
    margin = _indent_of(opening)
    end = start + 1
    while end < len(lines):
        line = lines[end]
        is_inside = not line.strip() or _indent_of(line) > margin
        is_wrapped = bool(lines[end - 1].strip()) and not _opens_passage(line)
        if not (is_inside or is_wrapped):
            break
        end += 1
    marker = opening.split()[0]
    text = "\n".join(lines[start:end]).removeprefix(opening)
    return Passage("bullet", _unwrapped(text), marker=f"{marker} "), end


def _read_paragraph(lines: list[str], start: int) -> tuple[Passage, int]:
    end = start + 1
    if end < len(lines) and _UNDERLINE.match(lines[end]):
        return Passage("heading", lines[start].strip(), marker="## "), end + 1
    while end < len(lines) and _continues_paragraph(lines[end]):
        end += 1
    return Passage("paragraph", _unwrapped("\n".join(lines[start:end]))), end


def _continues_paragraph(line: str) -> bool:
    return bool(_LATER_NUMBER.match(line)) or not _opens_passage(line)


def _opens_passage(line: str) -> bool:
    return any(pattern.match(line) for pattern in (_BLANK_OR_RULE, _HEADING, _BULLET, _FENCE, _COMMENT))


def _indent_of(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _unwrapped(text: str) -> str:
    """Wrapped lines as one. Nested bullets, tables, quotes and code keep their lines."""
    if "```" in text or "~~~" in text:
        return text.strip()
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    return _WRAP.sub(" ", "\n".join(lines)).strip()
