"""Telling what shape a file has, and cutting it into records."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.identity import read_heading
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.records.file_names import record_name, split_name
from ctx_knowledge.knowledge.records.front_matter import FrontMatter
from ctx_knowledge.knowledge.records.header import Header
from ctx_knowledge.knowledge.records.record import WORD, Record
from ctx_knowledge.knowledge.records.rows import list_items, table_rows
from ctx_knowledge.knowledge.records.rules import globs_in
from ctx_knowledge.knowledge.records.sections import Sections
from ctx_knowledge.knowledge.records.whole import front_matter_of, whole_record
from ctx_knowledge.markdown.outline import Outline

# What `ctx setup` adds to a file of instructions.
_OWN_BLOCK = re.compile(r"(?s)<!-- ctx: begin -->.*?<!-- ctx: end -->")
_LINKS_TO_A_RECORD = re.compile(r"(?:[-*+]|\d+\.|\|)[^\[]{0,20}\[[^\]]*\]\([^):]*\.md\)")
# An index may have a few lines about itself.
_LEAST_SHARE_OF_LINKS = 0.6


class Shape(StrEnum):
    """What marks an entry in a log."""

    H1 = "h1"
    H2 = "h2"
    H3 = "h3"
    H4 = "h4"
    TABLE = "table"
    BULLETS = "bullets"
    FILES = "files"


_LEVELS = {Shape.H1: 1, Shape.H2: 2, Shape.H3: 3, Shape.H4: 4}


class Contents(NamedTuple):
    """The records' offsets are into `outline`, whose lines are numbered as the file's are."""

    outline: Outline
    shape: Shape
    records: list[Record]
    front_matter: FrontMatter


def read_records(text: str, path: Path, kind: Kind, shape: Shape | None = None) -> Contents:
    """The records in the text of a file. Any text can be read."""
    outline = Outline(_without_own_block(text))
    sections = Sections(outline, path)
    front_matter = FrontMatter(front_matter_of(outline))
    if shape is None:
        shape = _shape_of(sections, front_matter, path)
    globs = tuple(globs_in(front_matter))
    records = [record._replace(globs=globs) for record in _cut(sections, path, kind, shape) if record.title]
    return Contents(outline, shape, records, front_matter)


def _without_own_block(text: str) -> str:
    """Blank out what `ctx setup` added to a file. The line endings stay, so that line numbers hold."""
    return _OWN_BLOCK.sub(lambda block: re.sub(r"[^\r\n]", "", block[0]), text)


def _cut(sections: Sections, path: Path, kind: Kind, shape: Shape) -> list[Record]:
    outline = sections.outline
    if shape is Shape.TABLE:
        return list(table_rows(outline, path))
    if shape is Shape.BULLETS:
        return list(list_items(outline, path))
    if shape is not Shape.FILES:
        return [_with_stated_date(record) for record in sections.records(_LEVELS[shape])]
    if not WORD.search(outline.text) or _is_index(outline, path):
        return []
    return [whole_record(sections, path, kind)]


def _with_stated_date(record: Record) -> Record:
    """The record, dated by its `Date:` line. That is better evidence than a higher heading or a date in its title."""
    timestamp, _ = read_heading(record.title)
    if timestamp:
        return record
    stated = Header(record.body).date
    if not stated or record.timestamp.startswith(stated):
        return record
    return record._replace(timestamp=stated)


def _is_index(outline: Outline, path: Path) -> bool:
    """Whether a file with no number is mostly a list of links to others, as Claude's MEMORY.md is."""
    number, _ = split_name(record_name(path.as_posix()))
    if number:
        return False

    lines = [line for _, _, line in outline.lines(outline.body_start) if _is_unindented_text(line)]
    links = [line for line in lines if _LINKS_TO_A_RECORD.match(line)]
    if links and outline.headings and re.search(r"(?i)\bindex\Z", outline.headings[0].text):
        return True
    return len(links) > _LEAST_SHARE_OF_LINKS * len(lines)


def _is_unindented_text(line: str) -> bool:
    """Whether a line has words, and is neither a heading nor a later line of a bullet."""
    return WORD.search(line) is not None and not line.startswith(("#", " ", "\t"))


def _shape_of(sections: Sections, front_matter: FrontMatter, path: Path) -> Shape:
    """Guess what marks the entries of a file: headings, rows or bullets, or nothing if it is all one record."""
    is_claude_memory = {"name", "description", "type"} <= set(front_matter.labels)
    if is_claude_memory or sections.is_one_record():
        return Shape.FILES

    level = sections.level()
    if level and not _may_be_title_of_log(sections, level):
        return _heading_shape(level)

    rows = len(list(table_rows(sections.outline, path)))
    items = len(list(list_items(sections.outline, path)))
    if level and max(rows, items) < 2:
        return _heading_shape(level)
    if rows and rows >= items:
        return Shape.TABLE
    if front_matter.labels and not items:
        return Shape.FILES
    return Shape.BULLETS


def _may_be_title_of_log(sections: Sections, level: int) -> bool:
    """Whether this level has a lone `#` or `##` heading, which is the log's own title if a table or list follows."""
    return level <= 2 and len(list(sections.records(level))) <= 1


def _heading_shape(level: int) -> Shape:
    return Shape(f"h{min(level, _LEVELS[Shape.H4])}")
