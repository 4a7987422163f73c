"""Reading a checklist. Like a page, it is its text plus positions, and any text parses."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.fields import Field, read_field
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import is_rule, line_ending
from ctx_knowledge.work.item import FIELD_NAMES, Item

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s++(?:\\?\[([ \xa0xX-]?)\\?\](?=\s|\Z))?")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_FIELD_LINE = rf"(?m)^\s*[-*+] (?:{'|'.join(sorted(FIELD_NAMES))}):.*"
# The Go ctx may wrap a line between one of its own labels and the value.
LABEL = re.compile(
    r"`++[^`]++`++|(?<!\S)#((?i:id|priority|session|branch|commit|added)(?=:)):\s*+([^\s#]\S*)"
    r"|(?<!\S)#([A-Za-z][\w-]*)(?::(\S+)|(?<=-progress)|(?<=#started)|(?<=#blocked))"
)


class Checklist(NamedTuple):
    path: Path
    outline: Outline
    items: list[Item]

    @property
    def text(self) -> str:
        return self.outline.text

    @property
    def ending(self) -> str:
        return line_ending(self.text)


def parse_checklist(text: str, path: Path, archived: Collection[str] = ()) -> Checklist:
    """No derived id is one of the `archived` ids."""
    outline = Outline(text)
    items = _Scanner(outline, path).scan()
    for item in items:
        _read_text(item, text)
        item.id = item.labels.get("id", "")
    taken = {*archived, *(item.id for item in items)}
    occurrences: Counter[str] = Counter()
    for item in items:
        # An item whose derived id has been written down keeps that occurrence for itself.
        while not item.has_written_id and item.id in taken:
            occurrences[item.title] += 1
            item.id = hashed_id("W", f"{item.title}\n{occurrences[item.title]}")[:8]
        taken.add(item.id)
    return Checklist(path, outline, items)


def _read_text(item: Item, text: str) -> None:
    def take_label(found: re.Match[str]) -> str:
        if not (name := found[1] or found[3]):
            return found[0]
        item.labels.setdefault(name.lower(), unescape(found[2] or found[4] or ""))
        return ""

    first = text[text.index("]", item.box) + 1 : item.text_end]
    item.title = unescape(" ".join(LABEL.sub(take_label, first).split()))
    # Labels often trail a long task's notes. An id there would be one that the notes merely mention.
    if "#" in (notes := text[item.text_end : item.own_end]):
        had_id = "id" in item.labels
        LABEL.sub(take_label, re.sub(_FIELD_LINE, "", notes))
        if not had_id:
            item.labels.pop("id", None)


class _Scanner:
    """Follows indentation, as people do, where CommonMark would take a badly indented subtask for code."""

    def __init__(self, outline: Outline, path: Path) -> None:
        self._outline, self._path = outline, path
        self._items: list[Item] = []
        self._open: list[Item] = []
        self._closer = ""
        self._section = ""
        self._growing: str | None = None
        """What the next line continues, unless it is blank: the item's `text`, a `field` or a `note`."""

    def scan(self) -> list[Item]:
        outline = self._outline
        headings = {heading.start: heading for heading in outline.headings}
        first_line = outline.line_of(outline.body_start)
        for number, (start, _, line) in enumerate(outline.lines(outline.body_start), first_line):
            if not (content := line.strip()):
                self._growing = None
            elif start in headings or (outline.blocks and outline.block_at(start)):
                self._section = unescape(headings[start].text) if start in headings else self._section
                self._open, self._growing, self._closer = [], None, ""
            else:
                margin = line[: len(line) - len(line.lstrip())]
                self._read(number, start, start + len(margin), len(margin.expandtabs(4)), content)
        return self._items

    def _read(self, number: int, start: int, at: int, indent: int, content: str) -> None:
        end = at + len(content)
        if self._closer and self._open and indent <= self._open[0].indent:
            self._closer = ""
        if self._closer:
            closes = "-->" in content if self._closer == "-->" else content.startswith(self._closer)
            self._closer = "" if closes else self._closer
            self._extend(end)
            return
        rule = content[0] in "-*_" and is_rule(content)
        bullet = None if rule else _BULLET.match(content)
        if bullet or rule or not self._growing:
            while self._open and indent <= self._open[-1].indent:
                self._open.pop()
        if bullet and bullet[1] is not None:
            state = bullet[1].lower().strip() or " "
            box, parent = at + bullet.start(1), self._open[-1] if self._open else None
            self._items.append(
                Item(self._path, number, start, box, end, end, end, state, indent, self._section, parent)
            )
            self._open.append(self._items[-1])
            self._growing = "text"
        elif self._open:
            self._read_note(self._open[-1], start, end, content, opens=bool(bullet or rule))
        self._extend(end)

    def _read_note(self, item: Item, start: int, end: int, content: str, opens: bool) -> None:
        if fence := _FENCE.match(content):
            self._closer, self._growing = fence[0], None
        elif content.startswith("<!--"):
            self._closer, self._growing = "" if "-->" in content else "-->", None
        elif opens and (field := read_field(content, FIELD_NAMES)):
            item.fields.append(Field(*field, start, end))
            self._growing = "field"
        elif opens or not self._growing:
            self._growing = "note"
        elif self._growing == "text":
            item.text_end = end
        elif self._growing == "field":
            item.fields[-1] = item.fields[-1]._replace(value=f"{item.fields[-1].value} {content}".strip(), end=end)

    def _extend(self, end: int) -> None:
        for item in self._open:
            item.end = end
        if self._open and self._open[-1] is self._items[-1]:
            self._open[-1].own_end = end
