"""Field lists: `- Name: value` bullets."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.splice import Edit, content_end, last_line_start, splice

_FIELD = re.compile(r"[-*+]\s+(?:\*\*)?([A-Za-z]+)(?:\*\*)?[ \t]*:(?:\*\*)?(.*)")
_VALUE = re.compile(r"`([^`]++)`([^,`]*)|([^,\s][^,]*)")


class Field(NamedTuple):
    """`start` to `end` covers the bullet's lines, without the last line ending."""

    name: str
    value: str
    start: int
    end: int


def read_field(line: str, names: Collection[str]) -> tuple[str, str] | None:
    found = _FIELD.match(line)
    return (name, found[2].strip()) if found and (name := found[1].capitalize()) in names else None


def trailing_fields(text: str, names: Collection[str]) -> list[Field]:
    """The run of bullets with these names that ends `text`, before any rule."""
    fields: list[Field] = []
    wrapped: list[str] = []
    end = field_end = content_end(text)
    while end > 0:
        start = last_line_start(text, end)
        line = text[start:end]
        if line.strip():
            field_end = field_end if wrapped else end
            if field := read_field(line, names):
                value = " ".join([field[1], *reversed(wrapped)]).strip()
                fields.append(Field(field[0], value, start, field_end))
                wrapped = []
            elif line[0] in " \t":
                wrapped.append(line.strip())
            else:
                break
        end = start - 1
    return fields[::-1]


def field_lines(fields: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {value}" for name, value in fields)


def with_fields(text: str, names: Collection[str], values: Mapping[str, str | None], ending: str) -> str:
    """`text` with these fields set in its closing list, or for `None` taken out. Other lines stay as typed."""
    fields, wanted = trailing_fields(text, names), dict(values)
    edits = []
    for field, following in zip(fields, [*(field.start for field in fields[1:]), len(text)], strict=False):
        if value := wanted.pop(field.name, None):
            edits.append(
                Edit(field.start, field.start + len(text[field.start : field.end].rstrip()), f"- {field.name}: {value}")
            )
        elif field.name in values:
            edits.append(Edit(field.start, following, ""))
    text = splice(text, edits).rstrip(" \t\r\n")
    added = [f"- {name}: {value}" for name, value in wanted.items() if value]
    gap = ending if trailing_fields(text, names) else ending * 2
    return text + gap + ending.join(added) if added else text


def split_values(value: str) -> list[str]:
    """The items of a comma-separated value. One in backticks may hold commas."""
    return [code + rest.strip() if code else unescape(plain.strip()) for code, rest, plain in _VALUE.findall(value)]
