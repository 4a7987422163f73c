"""Edits to a checklist. Each touches the lines of one item only."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ctx_knowledge.markdown.escapes import heading_text, unescape
from ctx_knowledge.markdown.fields import Field
from ctx_knowledge.markdown.outline import Heading
from ctx_knowledge.markdown.splice import Edit, blank_line, is_rule, line_ending, with_ending
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import as_plain_text, label_text, labels_in_notes, labels_in_title
from ctx_knowledge.work.marks import stage_of_heading

# For each field that is to change, what its lines are to say. No line at all takes the field away.
Fields = Mapping[str, Sequence[str]]

_BLANK_LINES = re.compile(r"(?:[ \t]*+(?:\r\n|\r|\n|\Z))*+")
_BULLET_LINE = re.compile(r"[-*+][ \t]++\S[^\r\n]*")
_MARGIN = re.compile(r"(?<![^\r\n])[ \t]*+(?=[^\r\n])")
_TO_DO = re.compile(r"(?i)\b(?:to[ -]?do|backlog|next)\b")
# Enough of the text before an offset to see whether a blank line ends it.
_LOOK_BACK = 200


def item_lines(title: str, labels: Mapping[str, str], fields: Fields, notes: Mapping[str, str]) -> str:
    """A new item. `notes` are written like fields, but are only prose."""
    words = ["- [ ]", as_plain_text(title)]
    words += [label_text(name, value) for name, value in labels.items() if value]
    lines = [" ".join(words)]
    for name, values in fields.items():
        lines += [f"  - {name}: {value}" for value in values]
    if notes:
        # Escaped together, as they are read: a code span or a label may run on from one to the next.
        lines.append(as_plain_text("\n".join(f"  - {name}: {text}" for name, text in notes.items())))
    return "\n".join(lines)


def new_item(checklist: Checklist, lines: str, section: str) -> Edit:
    """Insert an item first in `section`, which is made if need be. With no section, it goes after the open work."""
    lines = with_ending(lines, checklist.ending)
    if section:
        return _first_in_section(checklist, lines, section)
    pending = [item for item in checklist.items if item.is_open and not stage_of_heading(item.section)]
    if not pending:
        return _last_in_plain_section(checklist, lines)

    end = max(item.end for item in checklist.items if item.heading is pending[0].heading)
    end = line_end(checklist.text, end)
    return Edit(end, end, checklist.ending * 2 + lines)


def paragraph_at(checklist: Checklist, offset: int, lines: str) -> Edit:
    """Insert lines at the start of a line, with a blank line between them and the text on either side."""
    text = _blank_line_before(checklist, offset) + lines + checklist.ending
    if offset < len(checklist.text):
        text += checklist.ending
    return Edit(offset, offset, text)


def _last_in_plain_section(checklist: Checklist, lines: str) -> Edit:
    """At the end of the file, unless a heading there, such as "In Progress", would say something untrue of it."""
    headings = checklist.outline.headings
    if not headings or not stage_of_heading(headings[-1].text):
        return paragraph_at(checklist, len(checklist.text), lines)
    for heading in headings:
        if heading.level > 1 and _TO_DO.search(heading.text):
            return _first_under(checklist, lines, heading)
    new_heading = f"{'#' * headings[-1].level} To do" + checklist.ending * 2
    return paragraph_at(checklist, len(checklist.text), new_heading + lines)


def _first_in_section(checklist: Checklist, lines: str, section: str) -> Edit:
    for heading in checklist.outline.headings:
        if heading.level > 1 and unescape(heading.text).casefold() == section.casefold():
            return _first_under(checklist, lines, heading)
    new_heading = f"### {heading_text(section)}" + checklist.ending * 2
    return paragraph_at(checklist, len(checklist.text), new_heading + lines)


def _first_under(checklist: Checklist, lines: str, heading: Heading) -> Edit:
    end = len(checklist.text)
    later_headings = checklist.outline.headings_in(heading.end, end)
    if later_headings:
        end = later_headings[0].start
    for item in checklist.items:
        if heading.start < item.start < end:
            # At the margin, the new item would take an indented one for its subtask.
            return paragraph_at(checklist, item.start, indented(lines, item.indent))
    return paragraph_at(checklist, end, lines)


def with_title(item: Item, title: str, labels: Mapping[str, str]) -> list[Edit]:
    """Give an item a new title and set `labels`. Its other labels stay, and a derived id is written down."""
    to_set = dict(labels)
    if not item.has_written_id:
        to_set = {"id": item.id, **labels}
    words = ["", as_plain_text(title)]
    for label in labels_in_title(item):
        if label.name in to_set:
            words.append(label_text(label.name, to_set.pop(label.name)))
        else:
            words.extend(item.source[label.start : label.end].split())

    edits = []
    for name, value in to_set.items():
        if name in item.labels:  # It is in the item's notes.
            edits.append(with_label(item, name, value))
        else:
            words.append(label_text(name, value))
    edits.append(Edit(item.title_start, item.text_end, " ".join(words)))
    return edits


def with_state(item: Item, state: str) -> Edit:
    return Edit(item.box, item.box + len(item.mark), state)


def with_label(item: Item, name: str, value: str) -> Edit:
    """Replace the first label of this name, or else add one after the title."""
    text = label_text(name, value)
    for label in labels_in_title(item) + labels_in_notes(item):
        if label.name == name:
            return Edit(label.start, label.end, text)
    return Edit(item.text_end, item.text_end, f" {text}")


def without_label(item: Item, name: str) -> list[Edit]:
    edits = []
    for label in labels_in_title(item) + labels_in_notes(item):
        if label.name == name:
            start = label.start
            if item.source[start - 1] == " ":
                start -= 1
            edits.append(Edit(start, label.end, ""))
    return edits


def with_written_id(item: Item) -> list[Edit]:
    """Write a derived id down as an `#id` label, so that it no longer changes with the item's title."""
    if item.has_written_id:
        return []
    return [with_label(item, "id", item.id)]


def with_written_ids(items: Iterable[Item]) -> list[Edit]:
    """Write down the ids of several items of one file."""
    edits = []
    for item in items:
        edits += with_written_id(item)
    return edits


def with_fields(item: Item, fields: Fields) -> list[Edit]:
    edits = []
    for name, values in fields.items():
        edits += _with_field(item, name, values)
    return edits


def _with_field(item: Item, name: str, values: Sequence[str]) -> list[Edit]:
    """Set the lines of one field. Those still wanted stay as typed, and new ones replace the first that is not."""
    text = item.source
    present = [field for field in item.fields if field.name == name]
    present_values = {field.value for field in present}
    lead = line_ending(text) + _field_indent(item)
    new_lines = "".join(f"{lead}- {name}: {value}" for value in values if value not in present_values)

    edits = []
    wanted = set(values)
    for field in present:
        if field.value not in wanted:
            edits.append(Edit(previous_line_end(text, field.start), line_end(text, field.end), new_lines))
            new_lines = ""
    if new_lines:
        end = line_end(text, _place_for_field(item, present))
        edits.append(Edit(end, end, new_lines))
    return edits


def _place_for_field(item: Item, same_name: Sequence[Field]) -> int:
    """Where a new line of a field goes: after its other lines, or else the last field, or else the title."""
    if same_name:
        return same_name[-1].end
    if item.fields:
        return item.fields[-1].end
    return item.text_end


def _field_indent(item: Item) -> str:
    """In line with the fields that the item has, or else with its box."""
    if item.fields:
        line = item.source[item.fields[0].start : item.fields[0].end]
        return line[: len(line) - len(line.lstrip())]
    bullet = item.source[item.start : item.box].rstrip("\\[")
    return re.sub(r"\S", " ", bullet)


def without_blocks(checklist: Checklist, items: Sequence[Item]) -> list[Edit]:
    """Take out items with their subtasks and the blank lines after them. None may be inside another."""
    text = checklist.text
    edits: list[Edit] = []
    for item in sorted(items, key=lambda item: item.start):
        if item.parent:
            # The blank lines after a subtask may be what sets its parent off from the next item.
            edits.append(Edit(previous_line_end(text, item.start), line_end(text, item.end), ""))
            continue
        start = item.start
        if edits and edits[-1].end == start:
            start = edits.pop().start
        end = _after_blank_lines(text, item.end)
        if end == len(text) or _is_bullet_at(text, end):
            edits.append(Edit(start, end, ""))
        else:
            # Without a blank line, a paragraph would join the line above, and a rule would make that a heading.
            edits.append(Edit(start, end, _blank_line_before(checklist, start)))
    return edits


def indented(text: str, change: int) -> str:
    """`text` with each line moved to the right by `change` columns, or to the left as far as it can go."""
    if not change:
        return text
    return _MARGIN.sub(lambda margin: " " * max(0, len(margin[0].expandtabs(4)) + change), text)


def line_end(text: str, offset: int) -> int:
    """`offset`, moved past the spaces that end its line."""
    while text.startswith((" ", "\t"), offset):
        offset += 1
    return offset


def previous_line_end(text: str, line_start: int) -> int:
    if text.endswith("\r\n", 0, line_start):
        return line_start - 2
    return line_start - 1


def _after_blank_lines(text: str, offset: int) -> int:
    blank = _BLANK_LINES.match(text, offset)
    assert blank is not None  # The pattern also matches no text at all.
    return blank.end()


def _is_bullet_at(text: str, offset: int) -> bool:
    line = _BULLET_LINE.match(text, offset)
    return line is not None and not is_rule(line[0])


def _blank_line_before(checklist: Checklist, offset: int) -> str:
    return blank_line(checklist.text[max(0, offset - _LOOK_BACK) : offset], checklist.ending)
