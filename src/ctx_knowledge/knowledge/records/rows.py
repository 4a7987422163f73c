"""Logs whose entries are the rows of a table or the items of a list."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from ctx_knowledge.knowledge.identity import date_in, is_keyed, number_in
from ctx_knowledge.knowledge.records.record import Record, headline
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import line_ending

_TITLE_COLUMNS = ("title", "decision", "learning", "lesson", "convention", "rule", "summary", "what")
# A longer cell is a sentence that mentions a date.
_LONGEST_DATE_CELL = 20
_OUTER_BARS = re.compile(r"\A\||(?<!\\)\|\Z")
_BAR = re.compile(r"(?<!\\)\|")


def table_rows(outline: Outline, path: Path) -> Iterator[Record]:
    """A record for each row. Its body has a paragraph for each cell, under the name of the column."""
    columns: list[str] = []
    gap = line_ending(outline.text) * 2
    for block, start, end in _blocks(outline, {"thead_open": 1, "tr_open": 2}):
        cells = _cells(outline.text[start:end])
        as_names = [cell.strip("*_ ") for cell in cells]
        if block == "thead_open":
            columns = as_names
        elif as_names != columns:
            named = _named_cells(columns, cells)
            body = gap.join(f"**{name}**: {cell}" for name, cell in named)
            yield Record(_row_date(cells), _row_title(cells, named), body, path, start, end)


def list_items(outline: Outline, path: Path) -> Iterator[Record]:
    """A record for each item. One with no date takes that of the heading above it, if that has one."""
    heading_date = ""
    for block, start, end in _blocks(outline, {"heading_open": 0, "list_item_open": 1}):
        text = outline.text[start:end].rstrip()
        if block == "list_item_open":
            timestamp, title = headline(text)
            yield Record(timestamp or heading_date, title, text, path, start, end)
        elif is_keyed(text):
            heading_date = date_in(text)
        else:
            heading_date = ""


def _cells(row: str) -> list[str]:
    inner = _OUTER_BARS.sub("", row.strip())
    return [cell.strip() for cell in _BAR.split(inner)]


def _named_cells(columns: list[str], cells: list[str]) -> list[tuple[str, str]]:
    """Each cell that is not empty, after the name of its column. A column with no name is called "Note"."""
    pairs = zip_longest(columns, cells, fillvalue="")
    return [(name or "Note", cell) for name, cell in pairs if cell]


def _is_date(cell: str) -> bool:
    return len(cell) <= _LONGEST_DATE_CELL and bool(date_in(cell))


def _row_date(cells: list[str]) -> str:
    for cell in cells:
        if _is_date(cell):
            return date_in(cell)
    return ""


def _row_title(cells: list[str], named: list[tuple[str, str]]) -> str:
    """The row's subject, after its number if the first cell is one."""
    _, title = headline(_subject_cell(cells, named))
    first = cells[0]
    if number_in(f"{first}:") and not _is_date(first) and " " not in first:
        return f"{first}: {title}"
    return title


def _subject_cell(cells: list[str], named: list[tuple[str, str]]) -> str:
    """The cell in a column such as "Title" or "Decision", or else the longest."""
    by_column = {name.lower(): cell for name, cell in named}
    for column in _TITLE_COLUMNS:
        if column in by_column:
            return by_column[column]
    undated = [cell for cell in cells if not _is_date(cell)]
    return max(undated, key=len, default="")


def _blocks(outline: Outline, wanted: dict[str, int]) -> Iterator[tuple[str, int, int]]:
    """The blocks of these token types at these depths of nesting, each with its offsets."""
    from markdown_it import MarkdownIt

    lines = list(outline.lines(outline.body_start))
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    for token in parser.parse("\n".join(line for _, _, line in lines)):
        if token.map and wanted.get(token.type) == token.level:
            first_line, after_last_line = token.map
            start, _, _ = lines[first_line]
            _, end, _ = lines[min(after_last_line, len(lines)) - 1]
            yield token.type, start, end
