"""Editing text in place, in the file's own line ending."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n|\r|\n")
_RULE = re.compile(r" {0,3}([-_*])(?:[ \t]*+\1){2,}+[ \t]*")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Insertions at one offset keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def line_ending(text: str) -> str:
    """The ending of the first line, which new text takes."""
    first = _LINE_END.search(text)
    return first[0] if first else "\n"


def with_ending(text: str, ending: str) -> str:
    return _LINE_END.sub(ending, text)


def split_lines(text: str) -> list[str]:
    """Lines as Markdown counts them. `str.splitlines` also breaks at form feeds and U+2028."""
    return _LINE_END.split(text)


def end_of_line(before: str, ending: str) -> str:
    """What to add to `before` so that the next text starts a line."""
    return "" if before in ("", "\ufeff") or before.endswith(("\n", "\r")) else ending


def blank_line(before: str, ending: str) -> str:
    """What to add to `before` so that the next text follows a blank line."""
    if before in ("", "\ufeff"):
        return ""
    tail, padding = before[-200:], ""
    while not with_ending(tail + padding, "\n").replace(" ", "").endswith("\n\n"):
        padding += ending
    return padding


def is_rule(line: str) -> bool:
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
    # A bounded look back first, or a file with one kind of ending would be searched whole for the other.
    reach = 256
    while True:
        low = max(0, end - reach)
        start = max(text.rfind("\n", low, end), text.rfind("\r", low, end)) + 1
        if start or not low:
            return start
        reach *= 8
