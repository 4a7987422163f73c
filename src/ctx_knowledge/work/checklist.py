"""Reading a checklist. Like a page, it is its text plus positions, and any text parses."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from ctx_knowledge.knowledge.identity import hashed_id
from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.fields import Field, read_field
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import is_rule, line_ending
from ctx_knowledge.work.item import FIELD_NAMES, Item, Section
from ctx_knowledge.work.labels import labels_in_notes, labels_in_title
from ctx_knowledge.work.marks import is_known, stage_of_heading, state_of

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s++")
_STANDARD_BOX = re.compile(r"\\?\[(?P<mark>[ \xa0xX-]?)\\?\](?=\s|\Z)")
# Any one character but a digit, which is a footnote. After the box may come the star of an optional task, or the
# title with no space before it, but not the rest of a link.
_OTHER_BOX = re.compile(r"\\?\[(?P<mark> {0,3}+(?:[^\s\d\[\]\\]\ufe0f? ?)?)\\?\](?:\*(?=\s)|(?![(\[:]))")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_COMMENT_END = "-->"
_CONFLICT_MARKER = re.compile(r"[<|>]{7,}(?: .*)?|={7,}")
# The prefix, its dash and six characters.
_ID_LENGTH = 8


class Checklist(NamedTuple):
    """TASKS.md, an archive or a file of the inbox. `items` has every task, goal and subtask, in the file's order."""

    path: Path
    outline: Outline
    items: list[Item]

    @property
    def text(self) -> str:
        return self.outline.text

    @property
    def ending(self) -> str:
        return line_ending(self.text)

    @property
    def blocks(self) -> list[Item]:
        """The items at the top level. Each, with its subtasks, is a block, and is moved as a whole."""
        return [item for item in self.items if item.parent is None]


def parse_checklist(text: str, path: Path, reserved: Collection[str] = ()) -> Checklist:
    """Read the items of a checklist. One with no `#id` label gets a derived id, which is none of the `reserved`."""
    outline = Outline(text)
    items = _Scanner(outline, path).scan()
    for item in items:
        _read_title_and_labels(item)
    _derive_ids(items, reserved)
    return Checklist(path, outline, items)


def item_id(prefix: str, key: str) -> str:
    return hashed_id(prefix, key)[:_ID_LENGTH]


def _read_title_and_labels(item: Item) -> None:
    pieces = []
    position = item.title_start
    for label in labels_in_title(item):
        item.labels.setdefault(label.name, label.value)
        pieces.append(item.source[position : label.start])
        position = label.end
    pieces.append(item.source[position : item.text_end])
    words = "".join(pieces).split()
    item.title = unescape(" ".join(words))
    item.id = item.labels.get("id", "")
    for label in labels_in_notes(item):
        item.labels.setdefault(label.name, label.value)


def _derive_ids(items: list[Item], reserved: Collection[str]) -> None:
    """Give each item that has no id one made of its title and of how often that title has occurred."""
    taken = {item.id for item in items}
    if "" not in taken:
        return
    occurrences: Counter[str] = Counter()
    # The standard boxes are counted first, so that they have the ids that a reader of no other box gives them.
    for item in sorted(items, key=lambda item: not item.is_standard):
        while not item.id:
            occurrences[item.title] += 1
            derived = item_id("W", f"{item.title}\n{occurrences[item.title]}")
            # An item whose derived id has been written down keeps that occurrence for itself.
            if derived not in taken and derived not in reserved:
                item.id = derived
        taken.add(item.id)


class _Line(NamedTuple):
    """`content` is the line without white space at either end, and lies from `content_start` to `end`."""

    number: int
    start: int
    content_start: int
    end: int
    indent: int
    content: str


def _measure_line(text: str, content: str, number: int, start: int) -> _Line:
    margin = text[: len(text) - len(text.lstrip())]
    content_start = start + len(margin)
    end = content_start + len(content)
    indent = len(margin.expandtabs(4))
    return _Line(number, start, content_start, end, indent, content)


class _Scanner:
    """Finds a checklist's items, line by line.

    It nests them by indentation, as people do. CommonMark would take a badly indented subtask for code.
    """

    def __init__(self, outline: Outline, path: Path) -> None:
        self._outline = outline
        self._path = path
        self._items: list[Item] = []
        # The items that the next line may belong to, outermost first.
        self._enclosing: list[Item] = []
        # What ends the fence or comment that is open inside an item.
        self._closer = ""
        # What the next line continues, unless it is blank.
        self._paragraph: Literal["title", "field", "note"] | None = None
        self._section: Section | None = None
        # Where the section's prose starts, until an item or a heading ends it.
        self._prose_start: int | None = None

    def scan(self) -> list[Item]:
        outline = self._outline
        headings = {heading.start: heading for heading in outline.headings}
        first_number = outline.line_of(outline.body_start)
        is_mid_merge = "\n<<<<<<< " in outline.text
        for number, (start, _, text) in enumerate(outline.lines(outline.body_start), first_number):
            content = text.strip()
            if not content or (is_mid_merge and _CONFLICT_MARKER.fullmatch(text.rstrip())):
                self._paragraph = None
            elif start in headings:
                self._leave_items()
                self._start_section(headings[start])
            elif outline.blocks and outline.block_at(start):
                self._leave_items()
            else:
                line = _measure_line(text, content, number, start)
                self._read(line)
                self._extend_items(line.end)
        self._end_prose(len(outline.text))
        return self._items

    def _leave_items(self) -> None:
        self._enclosing = []
        self._paragraph = None
        self._closer = ""

    def _start_section(self, heading: Heading) -> None:
        self._end_prose(heading.start)
        parent = self._section
        while parent and parent.level >= heading.level:
            parent = parent.parent
        title = unescape(heading.text)
        self._section = Section(title=title, level=heading.level, parent=parent, stage=stage_of_heading(title))
        self._prose_start = heading.end

    def _end_prose(self, end: int) -> None:
        if self._section and self._prose_start is not None:
            self._section.text = self._outline.text[self._prose_start : end].strip()
        self._prose_start = None

    def _read(self, line: _Line) -> None:
        """Start an item at this line, or add the line to the item that it is inside."""
        if self._closer and self._is_quoted(line):
            return

        # A rule such as `- - -` looks like a bullet. Its first character saves most lines the full test.
        if line.content[0] in "-*_" and is_rule(line.content):
            bullet = None
            starts_block = True
        else:
            bullet = _BULLET.match(line.content)
            starts_block = bullet is not None
        if starts_block or self._paragraph is None:
            self._leave_items_not_around(line)

        box = None
        if bullet:
            box = self._box_at(line, bullet.end())
        if box:
            self._start_item(line, box)
        elif self._enclosing:
            self._read_inside(self._enclosing[-1], line, starts_block=starts_block)

    def _leave_items_not_around(self, line: _Line) -> None:
        """A line is inside only those items that are indented less than it is."""
        while self._enclosing and line.indent <= self._enclosing[-1].indent:
            self._enclosing.pop()

    def _box_at(self, line: _Line, offset: int) -> re.Match[str] | None:
        """The checkbox at `offset`, unless the brackets there are more likely something else."""
        box = _STANDARD_BOX.match(line.content, offset) or _OTHER_BOX.match(line.content, offset)
        if box is None or is_known(box["mark"]):
            return box

        next_character = line.content[box.end() : box.end() + 1]
        if next_character.strip():  # The brackets are part of a word, as in `[T]he`.
            return None
        # In a task's notes, `[a]` and `[b]` are more likely its options than its subtasks.
        is_in_notes = self._enclosing and not self._enclosing[-1].subtasks
        if is_in_notes and box["mark"].strip().isalpha():
            return None
        return box

    def _is_quoted(self, line: _Line) -> bool:
        """Whether a line belongs to the open fence or comment, which cannot outlast the item that holds it."""
        if line.indent <= self._enclosing[0].indent:
            self._closer = ""
            return False
        if self._closer == _COMMENT_END:
            is_last = _COMMENT_END in line.content
        else:
            is_last = line.content.startswith(self._closer)
        if is_last:
            self._closer = ""
        return True

    def _start_item(self, line: _Line, box: re.Match[str]) -> None:
        self._end_prose(line.start)
        item = Item(
            path=self._path,
            source=self._outline.text,
            line=line.number,
            start=line.start,
            box=line.content_start + box.start("mark"),
            mark=box["mark"],
            is_standard=box.re is _STANDARD_BOX,
            title_start=line.content_start + box.end(),
            text_end=line.end,
            own_end=line.end,
            end=line.end,
            state=state_of(box["mark"]),
            indent=line.indent,
            heading=self._section,
            parent=None,
        )
        if self._enclosing:
            item.parent = self._enclosing[-1]
            item.parent.subtasks.append(item)
        self._items.append(item)
        self._enclosing.append(item)
        self._paragraph = "title"

    def _read_inside(self, item: Item, line: _Line, *, starts_block: bool) -> None:
        fence = _FENCE.match(line.content)
        if fence:
            self._closer = fence[0]
            self._paragraph = None
        elif line.content.startswith("<!--"):
            if _COMMENT_END not in line.content:
                self._closer = _COMMENT_END
            self._paragraph = None
        elif starts_block:
            self._read_bullet(item, line)
        elif self._paragraph == "title":
            item.text_end = line.end
        elif self._paragraph == "field":
            field = item.fields[-1]
            item.fields[-1] = field._replace(value=f"{field.value} {line.content}".strip(), end=line.end)
        else:
            self._paragraph = "note"

    def _read_bullet(self, item: Item, line: _Line) -> None:
        field = read_field(line.content, FIELD_NAMES)
        if field:
            name, value = field
            item.fields.append(Field(name, value, line.start, line.end))
            self._paragraph = "field"
        else:
            self._paragraph = "note"

    def _extend_items(self, end: int) -> None:
        for item in self._enclosing:
            item.end = end
        if self._enclosing and not self._enclosing[-1].subtasks:
            self._enclosing[-1].own_end = end
