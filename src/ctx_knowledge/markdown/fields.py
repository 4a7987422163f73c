"""Field lists: `- Name: value` bullets."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.splice import content_end, last_line_start

_FIELD = re.compile(r"[-*+][ \t]+(?:\*\*)?([A-Za-z]+)(?:\*\*)?[ \t]*:(?:\*\*)?(.*)")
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


def split_values(value: str) -> list[str]:
    """The items of a comma-separated value. One in backticks may hold commas."""
    return [
        code + rest.strip() if code else unescape(plain.strip())
        for code, rest, plain in _VALUE.findall(value)
    ]
