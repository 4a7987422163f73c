"""Editing text in place, in the file's own line ending."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n|\r|\n")
_RULE = re.compile(r" {0,3}([-_*])(?:[ \t]*+\1){2,}+[ \t]*")
# Enough characters to see how a text ends, without copying a large page.
_LOOK_BACK = 200


class Edit(NamedTuple):
    """`text` in place of what lies between two offsets."""

    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Insertions at one offset keep their order."""
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces.append(text[position : edit.start])
        pieces.append(edit.text)
        position = edit.end
    pieces.append(text[position:])
    return "".join(pieces)


def line_ending(text: str) -> str:
    """The ending of the first line, which new text takes."""
    first = _LINE_END.search(text)
    return first[0] if first else "\n"


def with_ending(text: str, ending: str) -> str:
    """`text` with each of its line endings changed to `ending`."""
    return _LINE_END.sub(ending, text)


def split_lines(text: str) -> list[str]:
    """Lines as Markdown counts them. `str.splitlines` also breaks at form feeds and U+2028."""
    return _LINE_END.split(text)


def text_before(text: str, offset: int) -> str:
    """As much of the text before `offset` as `end_of_line` and `blank_line` need."""
    return text[max(0, offset - _LOOK_BACK) : offset]


def end_of_line(before: str, ending: str) -> str:
    """What to add to `before` so that the next text starts a line."""
    if before in ("", "\ufeff") or before.endswith(("\n", "\r")):
        return ""
    return ending


def blank_line(before: str, ending: str) -> str:
    """What to add to `before` so that the next text follows a blank line."""
    if before in ("", "\ufeff"):
        return ""
    tail = before[-_LOOK_BACK:]
    padding = ""
    while not with_ending(tail + padding, "\n").replace(" ", "").endswith("\n\n"):
        padding += ending
    return padding


def is_rule(line: str) -> bool:
    """Whether a line is a horizontal rule, such as `---`."""
    return _RULE.fullmatch(line) is not None


def content_end(text: str) -> int:
    """Where the content ends, before any trailing rules and white space."""
    end = len(text)
    while True:
        while end and text[end - 1] in " \t\r\n":
            end -= 1
        if not end or text[end - 1] not in "-_*":
            return end
        start = last_line_start(text, end)
        if not is_rule(text[start:end]):
            return end
        end = start


def last_line_start(text: str, end: int) -> int:
    """Where the line starts that runs up to `end`."""
    # Look back only a little at first. Otherwise a file that has no `\r` would be searched whole for one.
    reach = _LOOK_BACK
    while True:
        low = max(0, end - reach)
        start = max(text.rfind("\n", low, end), text.rfind("\r", low, end)) + 1
        if start or not low:
            return start
        reach *= 8
