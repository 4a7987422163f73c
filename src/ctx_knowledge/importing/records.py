"""What the readers of other people's logs find."""

import re
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.identity import date_in
from ctx_knowledge.markdown.splice import split_lines

_LONGEST_TITLE = 100
_LEADING_DATE = re.compile(
    r"[\[(*_`]*(\d{4}-\d\d-\d\d)(?:[ T-](\d\d):?(\d\d):?(\d\d))?[\])*_`]*(?:[ :–—|-]+[*_]*|\Z) *"
)


class Record(NamedTuple):
    """An entry to be, found between two offsets of the file at `path`. `title` is Markdown."""

    timestamp: str
    title: str
    body: str
    path: Path
    start: int
    end: int


def headline(text: str) -> tuple[str, str]:
    """A timestamp and a title for text that has no heading, taken from its first line with a word in it."""
    lines = (re.sub(r"\A\s*(?:[-*+]|\d+[.)]) +(?:\[.\] )?", "", line).strip() for line in split_lines(text))
    line = next((line for line in lines if re.search(r"[^\W_]", line)), "")
    timestamp = ""
    if (found := _LEADING_DATE.match(line)) and date_in(found[1]):
        timestamp = found[1] + (f"-{found[2]}{found[3]}{found[4]}" if found[2] else "")
        line = line[found.end() :] or line
    if lead := re.match(r"\*\*([^*]{12,}?):?\*\*", line):
        line = lead[1]
    if len(line) > _LONGEST_TITLE:
        line = (line[:_LONGEST_TITLE].rpartition(" ")[0] or line[:_LONGEST_TITLE]) + "…"
    return timestamp, line.removesuffix(".")
