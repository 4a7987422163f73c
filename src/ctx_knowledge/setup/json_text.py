"""Editing a JSON file's text in place, so that its layout, comments and trailing commas stay as the user typed them."""

import json
import re
from typing import Any, NamedTuple

from ctx_knowledge.markdown.splice import Edit, line_ending, splice, with_ending
from ctx_knowledge.project.encoding import BOM

_STRING = r'"(?:[^"\\]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_BLANK_REST_OF_LINE = re.compile(r"[ \t]*[\r\n]")
_FIRST_INDENT = re.compile(r'[\r\n]([ \t]+)"')
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where an object's pair or a list's item lies. `comma` is the place of the one after it, if there is one."""

    start: int
    value_start: int
    end: int
    comma: int | None


class _Container(NamedTuple):
    """An object or a list, from its opening bracket to its closing one."""

    opening: int
    closing: int
    members: list[_Member]


def as_plain_json(text: str) -> str:
    """The text with spaces in place of a BOM, comments and trailing commas, so that all else keeps its place."""
    return _STRING_OR_TRAILING_COMMA.sub(_blanked, _without_comments(text))


def comments_in(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def rewritten(text: str, wanted: object) -> str:
    """The text, changed one member at a time until it holds `wanted`."""
    while True:
        plain = as_plain_json(text)
        held = json.loads(plain)
        if held == wanted:
            return text
        text = splice(text, _next_change(text, _past_space(plain, 0), held, wanted))


def _next_change(text: str, start: int, held: Any, wanted: Any) -> list[Edit]:
    """The edits that mend the first difference between `held`, the value that begins at `start`, and `wanted`."""
    if isinstance(held, dict) and isinstance(wanted, dict):
        return _next_change_in_object(text, _container_at(text, start), held, wanted)
    if isinstance(held, list) and isinstance(wanted, list):
        return _next_change_in_list(text, _container_at(text, start), held, wanted)
    _, end = _DECODER.raw_decode(as_plain_json(text), start)
    return [Edit(start, end, json.dumps(wanted, ensure_ascii=False))]


def _next_change_in_object(text: str, container: _Container, held: dict[str, Any], wanted: Any) -> list[Edit]:
    for key, member in zip(held, container.members, strict=True):
        if key not in wanted:
            return _removal(text, container, member)
        if held[key] != wanted[key]:
            return _next_change(text, member.value_start, held[key], wanted[key])

    new_key = next(key for key in wanted if key not in held)
    label = f"{json.dumps(new_key, ensure_ascii=False)}: "
    return _addition(text, container, label, wanted[new_key])


def _next_change_in_list(text: str, container: _Container, held: list[Any], wanted: list[Any]) -> list[Edit]:
    for index, member in enumerate(container.members):
        if index < len(wanted) and held[index] == wanted[index]:
            continue
        if len(held) > len(wanted):
            return _removal(text, container, member)
        return _next_change(text, member.value_start, held[index], wanted[index])
    return _addition(text, container, "", wanted[len(held)])


def _addition(text: str, container: _Container, label: str, value: object) -> list[Edit]:
    """Add a last member: on the same line where all the others are on one, and else on a line of its own."""
    is_one_line = not re.search(r"[\r\n]", text[container.opening : container.closing])
    position = len(text[: container.closing].rstrip())
    outer = _indent_at(text, container.opening)
    if is_one_line and container.members:
        added = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        step = _indent_step(text)
        lines = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
        added = lines.replace("\n", f"\n{outer}{step}")
        if is_one_line:
            added += f"\n{outer}"
    added = with_ending(added, line_ending(text))

    if not container.members:
        return [Edit(position, position, added)]
    last = container.members[-1]
    if last.comma is not None:
        return [Edit(position, position, f"{added},")]
    return [Edit(last.end, last.end, ","), Edit(position, position, added)]


def _removal(text: str, container: _Container, member: _Member) -> list[Edit]:
    """Take a member out with its comma. Any comments that it held stay, each on a line."""
    edits = []
    end = member.end
    if member.comma is not None:
        end = member.comma + 1
    elif len(container.members) > 1:
        comma = container.members[-2].comma
        assert comma is not None
        edits.append(Edit(comma, comma + 1, ""))

    comments = comments_in(text[member.start : end])
    if comments:
        new_line = line_ending(text) + _indent_at(text, member.start)
        return [*edits, Edit(member.start, end, new_line.join(comments) + new_line)]

    start = len(text[: member.start].rstrip())
    if start == container.opening + 1 and not text[end : container.closing].strip():
        return [Edit(start, container.closing, "")]
    follows_line_break = re.search(r"[\r\n]", text[start : member.start])
    if follows_line_break and not _BLANK_REST_OF_LINE.match(text, end):
        start = member.start  # Without the line break, what follows could become part of a comment.
    return [*edits, Edit(start, end, "")]


def _container_at(text: str, opening: int) -> _Container:
    plain = as_plain_json(text)
    with_commas = _without_comments(text)
    members = []
    position = _past_space(plain, opening + 1)
    while plain[position] not in "]}":
        value_start = position
        if plain[opening] == "{":
            _, key_end = _DECODER.raw_decode(plain, position)
            value_start = _past_space(plain, plain.index(":", key_end) + 1)
        _, end = _DECODER.raw_decode(plain, value_start)
        following = _past_space(with_commas, end)
        comma = None
        if with_commas[following] == ",":
            comma = following
            following = _past_space(plain, comma + 1)
        members.append(_Member(position, value_start, end, comma))
        position = following
    return _Container(opening, position, members)


def _without_comments(text: str) -> str:
    if text.startswith(BOM):
        text = text.replace(BOM, " ", 1)
    return _STRING_OR_COMMENT.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    """Spaces in place of a comment or comma. A string stays: it is matched only so that nothing is found inside it."""
    if match[1] is None:
        return match[0]
    return re.sub(r"[^\r\n]", " ", match[1])


def _past_space(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip())


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = _FIRST_INDENT.search(text)
    if first:
        return first[1]
    return "  "
