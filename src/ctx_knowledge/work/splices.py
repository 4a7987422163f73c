"""Edits to a checklist. Each touches the lines of one item only."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ctx_knowledge.markdown.escapes import escape, heading_text, unescape
from ctx_knowledge.markdown.splice import Edit, blank_line, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.work.checklist import LABEL, Checklist
from ctx_knowledge.work.item import Item

_BLANK_LINES = re.compile(r"(?:[ \t]*+(?:\r\n|\r|\n|\Z))*+")
# For each field that is to change, its lines' values. None at all takes the field away.
Fields = Mapping[str, Sequence[str]]


def item_lines(title: str, labels: Mapping[str, str], fields: Fields) -> str:
    first = " ".join(["- [ ]", _as_text(title), *(_label(name, value) for name, value in labels.items() if value)])
    return "\n".join([first, *(f"  - {name}: {value}" for name, values in fields.items() for value in values)])


def new_item(checklist: Checklist, lines: str, section: str) -> Edit:
    """First in `section`, which is made if need be. With no section, last among the open work."""
    text, ending, outline = checklist.text, checklist.ending, checklist.outline
    lines = with_ending(lines, ending)
    offset = len(text)
    if section:
        named = [h for h in outline.headings if h.level > 1 and unescape(h.text).casefold() == section.casefold()]
        if not named:
            lines = f"### {heading_text(section)}{ending}{ending}{lines}"
        else:
            offset = next((h.start for h in outline.headings if h.start > named[0].start), offset)
            offset = next((item.start for item in checklist.items if named[0].start < item.start < offset), offset)
    elif first := next((item for item in checklist.items if item.is_open), None):
        stop = next((heading.start for heading in outline.headings if heading.start > first.start), offset)
        end = max(item.end for item in checklist.items if item.start < stop)
        return Edit(_line_end(text, end), _line_end(text, end), ending * 2 + lines)
    before = text[max(0, offset - 200) : offset]
    return Edit(offset, offset, blank_line(before, ending) + lines + ending * (1 + (offset < len(text))))


def with_title(checklist: Checklist, item: Item, title: str) -> Edit:
    """The labels stay, and a derived id is written down, since it would change with the title."""
    start = checklist.text.index("]", item.box) + 1
    labels = [" ".join(f[0].split()) for f in LABEL.finditer(checklist.text, start, item.text_end) if f[0][0] == "#"]
    labels += [] if item.has_written_id else [_label("id", item.id)]
    return Edit(start, item.text_end, " ".join(["", _as_text(title), *labels]))


def with_state(checklist: Checklist, item: Item, state: str) -> Edit:
    return Edit(item.box, item.box + (checklist.text[item.box] in " \xa0xX-"), state)


def with_label(checklist: Checklist, item: Item, name: str, value: str | None) -> list[Edit]:
    """Set a label, or with `None` take it away."""
    reach = item.text_end if name == "id" else item.own_end
    found = [f for f in LABEL.finditer(checklist.text, item.box, reach) if (f[1] or f[3] or "").lower() == name]
    found = [f for f in found if not any(field.start <= f.start() < field.end for field in item.fields)]
    if value is None:
        return [Edit(f.start() - (checklist.text[f.start() - 1] == " "), f.end(), "") for f in found]
    if found:
        return [Edit(found[0].start(), found[0].end(), _label(name, value))]
    return [Edit(item.text_end, item.text_end, f" {_label(name, value)}")]


def with_written_id(checklist: Checklist, item: Item) -> list[Edit]:
    """A derived id would change with the item's text, so it is written down once something refers to it."""
    return [] if item.has_written_id else with_label(checklist, item, "id", item.id)


def with_fields(checklist: Checklist, item: Item, fields: Fields) -> Iterator[Edit]:
    text, ending = checklist.text, checklist.ending
    # In line with the fields that there are, or else with the box.
    lead = text[item.start : item.box].rstrip("\\[")
    if item.fields:
        line = text[item.fields[0].start : item.fields[0].end]
        lead = line[: len(line) - len(line.lstrip())]
    indent = re.sub(r"\S", " ", lead)
    for name, values in fields.items():
        old = [field for field in item.fields if field.name == name]
        stale = [field for field in old if field.value not in values]
        fresh = [f"{ending}{indent}- {name}: {value}" for value in values if value not in {f.value for f in old}]
        for field in stale:
            start = field.start - (2 if text[field.start - 2 : field.start] == "\r\n" else 1)
            yield Edit(start, _line_end(text, field.end), "".join(fresh))
            fresh = []
        if fresh:
            at = _line_end(text, (old or item.fields)[-1].end if item.fields else item.text_end)
            yield Edit(at, at, "".join(fresh))


def without_blocks(checklist: Checklist, items: Sequence[Item]) -> Iterator[Edit]:
    """Take out items with their subtasks and the blank lines after them. A list that ends still ends in one."""
    text, starts, start = checklist.text, {item.start for item in items}, None
    for item in items:
        rest = _BLANK_LINES.match(text, item.end)
        start, end = item.start if start is None else start, rest.end() if rest else item.end
        if end not in starts:
            ends_list = text[end : end + 1] not in "-*+"
            yield Edit(start, end, blank_line(text[max(0, start - 200) : start], checklist.ending) * ends_list)
            start = None


def _as_text(title: str) -> str:
    """What looks like a label in it is escaped. The last word shows whether a colon that ends it would open one."""
    return LABEL.sub(lambda found: found[0] if found[0][0] == "`" else f"\\{found[0]}", escape(title) + " x")[:-2]


def _label(name: str, value: str) -> str:
    if re.search(r"[\s`]|\A#", value):
        raise CtxError(f'the {name} "{value}" is not one word', "leave out spaces, backticks and a leading #")
    return f"#{name}:{value}" if value else f"#{name}"


def _line_end(text: str, offset: int) -> int:
    while text[offset : offset + 1] in (" ", "\t"):
        offset += 1
    return offset
