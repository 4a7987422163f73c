"""Telling what shape a log has, and accounting for all of its text."""

import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.importing.records import Record
from ctx_knowledge.importing.rows import list_items, table_rows
from ctx_knowledge.importing.sections import Sections
from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.files import read_text

_NOT_RECORDS = r"(?i)(\d+[-_])?(readme|index|(adr[-_])?template)"
_WORD = re.compile(r"[^\W_]")


class Shape(StrEnum):
    H1 = "h1"
    H2 = "h2"
    H3 = "h3"
    H4 = "h4"
    TABLE = "table"
    BULLETS = "bullets"
    FILES = "files"


class Left(NamedTuple):
    """Lines of a source that were not taken."""

    path: Path
    line: int
    last_line: int
    reason: str


class Source(NamedTuple):
    """`records` pairs each with the line that it starts on."""

    shape: Shape
    records: list[tuple[Record, int]]
    left: list[Left]


def read_source(path: Path, shape: Shape | None = None) -> Source:
    if not path.is_dir():
        return _read_file(path, shape)
    source = Source(shape or Shape.FILES, [], [])
    for file in sorted(file for file in path.rglob("*") if file.is_file()):
        if any(part.startswith(".") for part in file.relative_to(path).parts):
            continue
        if file.suffix.lower() not in (".md", ".markdown"):
            source.left.append(Left(file, 1, 1, "not Markdown"))
        elif re.fullmatch(_NOT_RECORDS, file.stem):
            source.left.append(Left(file, 1, 1, "named like an index or a template"))
        else:
            _, records, left = _read_file(file, source.shape)
            source.records.extend(records)
            source.left.extend(left)
    return source


def _read_file(path: Path, shape: Shape | None) -> Source:
    outline = Outline(read_text(path))
    refuse_any(conflict_markers(outline, path) + unclosed_block(outline, path))
    sections = Sections(outline, path)
    shape = shape or _shape_of(sections, outline, path)
    if shape is Shape.FILES:
        found = [sections.whole()]
    elif shape in (Shape.TABLE, Shape.BULLETS):
        found = list((table_rows if shape is Shape.TABLE else list_items)(outline, path))
    else:
        found = list(sections.records(int(shape[1])))
    records = [record for record in found if record.title]
    lined = [(record, outline.line_of(record.start)) for record in records]
    return Source(shape, lined, list(_between(records, outline, path)))


def _shape_of(sections: Sections, outline: Outline, path: Path) -> Shape:
    if sections.is_one_record():
        return Shape.FILES
    level = sections.level()
    if level and len(list(sections.records(level))) > 1:
        return Shape(f"h{min(level, 4)}")
    # A lone heading is the log's own title if a table or list follows it.
    rows, items = list(table_rows(outline, path)), list(list_items(outline, path))
    if (level and max(len(rows), len(items)) < 2) or (level or 0) > 2:
        return Shape(f"h{min(level or 2, 4)}")
    return Shape.TABLE if rows and len(rows) >= len(items) else Shape.BULLETS


def _between(records: list[Record], outline: Outline, path: Path) -> Iterator[Left]:
    starts, ends = [0, *(record.end for record in records)], [*(r.start for r in records), len(outline.text)]
    for start, end in zip(starts, ends, strict=True):
        lines = [(offset, line) for offset, _, line in outline.lines(start, end) if _WORD.search(line)]
        if lines:
            reason = f'outside any entry, from "{lines[0][1].strip()[:60]}"'
            yield Left(path, outline.line_of(lines[0][0]), outline.line_of(lines[-1][0]), reason)
