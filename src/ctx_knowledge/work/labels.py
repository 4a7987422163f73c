"""Labels, such as `#priority:high`: finding them, writing them, and keeping users' text from becoming one."""

import re
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import escape, unescape
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.work.item import FIELD_NAMES, Item

# Each choice in a pattern here starts with a plain character, so that a search can skip to the next one.
_CODE = r"``*+[^`]++`++"
_HASH_AFTER_SPACE = r"#(?<!\S#)"
_NAME = r"[A-Za-z][\w-]*"
# What follows the name of a label that has no value.
_AFTER_FLAG = r"(?<=-progress)|(?<=#started)|(?<=#blocked)"
_LABEL_OR_CODE = re.compile(
    _CODE
    # The Go ctx may wrap a line between one of its own labels and the value.
    + rf"|{_HASH_AFTER_SPACE}(?P<go_name>(?i:id|priority|session|branch|commit|added)):\s*+(?P<go_value>[^\s#]\S*)"
    + rf"|{_HASH_AFTER_SPACE}(?P<name>{_NAME})(?::(?P<value>\S+)|{_AFTER_FLAG})"
)
# The `#` of anything that could start a label, whatever comes after it.
_HASH_OR_CODE = rf"{_CODE}|{_HASH_AFTER_SPACE}(?={_NAME}(?::|{_AFTER_FLAG}))"
_FIELD_LINE = rf"(?m)^[^\S\n]*+[-*+] (?:{'|'.join(sorted(FIELD_NAMES))}):.*"
# From a line that opens a fence to the marks that close it, or else to the end.
_FENCED = (
    r"(?<![^\r\n])[ \t]*+(?P<marks>`{3,}+(?![^`\r\n]*+`)|~{3,}+)"
    r"(?s:.*?)(?:[\r\n][ \t]*+(?P<closer>(?P=marks)[`~]*+)|\Z)"
)


class Label(NamedTuple):
    name: str
    value: str
    start: int
    end: int


def labels_in_title(item: Item) -> list[Label]:
    start = item.title_start
    return _labels_in(item.source[start : item.text_end], offset=start)


def labels_in_notes(item: Item) -> list[Label]:
    """The labels in the lines below the title. An `#id` there is left out, since notes may mention another task's."""
    notes = item.source[item.text_end : item.own_end]
    if "#" not in notes:
        return []
    without_fields = re.sub(_FIELD_LINE, lambda line: " " * len(line[0]), _without_fences(notes))
    return [label for label in _labels_in(without_fields, offset=item.text_end) if label.name != "id"]


def _without_fences(notes: str) -> str:
    """The notes at the same length, with spaces in place of each fence that is closed."""

    def blanked(fence: re.Match[str]) -> str:
        if fence["closer"]:
            return " " * len(fence[0])
        return fence[0]

    if "```" not in notes and "~~~" not in notes:
        return notes
    return re.sub(_FENCED, blanked, notes)


def owners_of(item: Item) -> list[str]:
    """The names in its `#owner` labels. A merge can leave more than one."""
    if "owner" not in item.labels:
        return []
    labels = labels_in_title(item) + labels_in_notes(item)
    return list(dict.fromkeys(label.value for label in labels if label.name == "owner"))


def label_text(name: str, value: str) -> str:
    """A label as it is written. A value that would not read back as one word is refused."""
    if re.search(r"[\s`]|\A#", value):
        raise CtxError(f'the {name} "{value}" is not one word', "leave out spaces, backticks and a leading #")
    if value:
        return f"#{name}:{value}"
    return f"#{name}"


def as_plain_text(text: str) -> str:
    """`text` escaped, so that none of it reads as a label."""
    return re.sub(_HASH_OR_CODE, _escape_hash, escape(text))


def _escape_hash(found: re.Match[str]) -> str:
    if found[0] == "#":
        return "\\#"
    return found[0]


def _labels_in(text: str, offset: int) -> list[Label]:
    labels = []
    for found in _LABEL_OR_CODE.finditer(text):
        if found["go_name"]:
            name, value = found.group("go_name", "go_value")
        elif found["name"]:
            name, value = found["name"], found["value"] or ""
        else:
            continue
        labels.append(Label(name.lower(), unescape(value), offset + found.start(), offset + found.end()))
    return labels
