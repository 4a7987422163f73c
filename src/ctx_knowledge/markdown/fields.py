"""Field lists: `- Name: value` bullets."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.splice import Edit, content_end, last_line_start, splice

_FIELD = re.compile(r"[-*+]\s+(?:\*\*)?([A-Za-z]+)(?:\*\*)?[ \t]*:(?:\*\*)?(.*)")
_BULLET_OR_INDENT = re.compile(r"[-*+]\s|[ \t]")
_VALUE = re.compile(r"`([^`]++)`([^,`]*)|([^,\s][^,]*)")


class Field(NamedTuple):
    """`start` to `end` covers the bullet's lines, without the last line ending."""

    name: str
    value: str
    start: int
    end: int


def read_field(line: str, names: Collection[str]) -> tuple[str, str] | None:
    """The name and value on a line, if it is a bullet with one of these names."""
    found = _FIELD.match(line)
    if not found:
        return None
    name = found[1].capitalize()
    if name not in names:
        return None
    return name, found[2].strip()


def trailing_fields(text: str, names: Collection[str]) -> list[Field]:
    """The run of bullets with these names that ends `text`, before any rule. A value may wrap onto indented lines."""
    if not _may_end_in_a_list(text):
        return []
    fields: list[Field] = []
    wrapped_lines: list[str] = []
    field_end = 0
    for start, line in _lines_from_the_end(text):
        if not wrapped_lines:
            field_end = start + len(line)
        name_and_value = read_field(line, names)
        if name_and_value:
            name, first_line = name_and_value
            value = " ".join([first_line, *reversed(wrapped_lines)]).strip()
            fields.append(Field(name, value, start, field_end))
            wrapped_lines = []
        elif line.startswith((" ", "\t")):
            wrapped_lines.append(line.strip())
        else:
            break
    return fields[::-1]


def _may_end_in_a_list(text: str) -> bool:
    """Whether the last line with words is a bullet or is indented. Most entries fail this, and it is quick."""
    content = text.rstrip(" \t\r\n-_*")
    start = last_line_start(content, len(content))
    return _BULLET_OR_INDENT.match(content, start) is not None


def _lines_from_the_end(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its offset, from the last one up. Rules at the end are passed over."""
    end = content_end(text)
    while end > 0:
        start = last_line_start(text, end)
        line = text[start:end]
        if line.strip():
            yield start, line
        end = start - 1


def field_lines(fields: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {value}" for name, value in fields)


def with_fields(text: str, names: Collection[str], values: Mapping[str, str | None], ending: str) -> str:
    """`text` with these fields set in its closing list, or for `None` taken out. Other lines stay as typed."""
    fields = trailing_fields(text, names)
    boundaries = [field.start for field in fields] + [len(text)]
    to_write = {name: value for name, value in values.items() if value}

    edits = []
    for field, next_start in zip(fields, boundaries[1:], strict=True):
        if field.name in to_write:
            old = text[field.start : field.end].rstrip()
            value = to_write.pop(field.name)
            edits.append(Edit(field.start, field.start + len(old), f"- {field.name}: {value}"))
        elif field.name in values:  # It is to go, or it repeats one that has just been set.
            edits.append(Edit(field.start, next_start, ""))
    text = splice(text, edits).rstrip(" \t\r\n")
    return _with_appended(text, names, to_write, ending)


def _with_appended(text: str, names: Collection[str], values: Mapping[str, str], ending: str) -> str:
    if not values:
        return text
    if not trailing_fields(text, names):
        text += ending  # A new list starts after a blank line.
    for name, value in values.items():
        text += f"{ending}- {name}: {value}"
    return text


def split_all(values: Iterable[str]) -> list[str]:
    """The items of an option that may be repeated, or given once with commas."""
    items = []
    for value in values:
        items.extend(split_values(value))
    return items


def split_values(value: str) -> list[str]:
    """The items of a comma-separated value. One in backticks may hold commas."""
    items = []
    for code, after_code, plain in _VALUE.findall(value):
        if code:
            items.append(code + after_code.strip())
        else:
            items.append(unescape(plain.strip()))
    return items
