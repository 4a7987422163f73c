"""Logs whose entries are the rows of a table or the items of a list."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from markdown_it import MarkdownIt

from ctx_knowledge.importing.records import Record, headline
from ctx_knowledge.knowledge.identity import date_in, is_keyed, number_in
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import line_ending

_TITLE_COLUMNS = ("title", "decision", "learning", "lesson", "convention", "rule", "summary", "what")


def table_rows(outline: Outline, path: Path) -> Iterator[Record]:
    names: list[str] = []
    for kind, start, end in _blocks(outline, {"thead_open": 1, "tr_open": 2}):
        line = outline.text[start:end].strip()
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"\A\||(?<!\\)\|\Z", "", line))]
        if kind == "thead_open":
            names = [cell.strip("*_ ") for cell in cells]
        elif [cell.strip("*_ ") for cell in cells] != names:
            pairs = [(name or "Note", cell) for name, cell in zip_longest(names, cells, fillvalue="") if cell]
            dates = {cell: date_in(cell) for _, cell in pairs if len(cell) <= 20 and date_in(cell)}
            by_name = {name.lower(): cell for name, cell in pairs}
            title = next((by_name[name] for name in _TITLE_COLUMNS if name in by_name), None)
            title = headline(title or max((cell for cell in cells if cell not in dates), key=len, default=""))[1]
            if number_in(f"{cells[0]}:") and cells[0] not in dates and " " not in cells[0]:
                title = f"{cells[0]}: {title}"
            body = (line_ending(outline.text) * 2).join(f"**{name}**: {cell}" for name, cell in pairs)
            yield Record(next(iter(dates.values()), ""), title, body, path, start, end)


def list_items(outline: Outline, path: Path) -> Iterator[Record]:
    """An item with no date takes that of the heading above it, if that has one."""
    date = ""
    for kind, start, end in _blocks(outline, {"heading_open": 0, "list_item_open": 1}):
        text = outline.text[start:end].rstrip()
        if kind == "heading_open":
            date = date_in(text) if is_keyed(text) else ""
        else:
            timestamp, title = headline(text)
            yield Record(timestamp or date, title, text, path, start, end)


def _blocks(outline: Outline, wanted: dict[str, int]) -> Iterator[tuple[str, int, int]]:
    """The blocks of these types at these depths, each with its offsets."""
    lines = list(outline.lines(outline.body_start))
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    for token in parser.parse("\n".join(line for *_, line in lines)):
        if token.map and wanted.get(token.type) == token.level:
            yield token.type, lines[token.map[0]][0], lines[min(token.map[1], len(lines)) - 1][1]
