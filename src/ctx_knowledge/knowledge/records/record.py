"""A record, which is one entry as found in someone else's file, and a title for one that has no heading."""

import re
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.identity import date_in
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.secrets import masked

WORD = re.compile(r"[^\W_]")
_LONGEST_TITLE = 100
_LIST_MARKER = re.compile(r"\A\s*(?:[-*+]|\d+[.)]) +(?:\[.\] )?")
_LEADING_DATE = re.compile(
    r"[\[(*_`]*(?P<day>\d{4}-\d\d-\d\d)(?:[ T-](?P<time>\d\d:?\d\d:?\d\d))?[\])*_`]*(?:[ :–—|-]+[*_]*|\Z) *"
)
# A shorter run of bold is a label, such as `**Note**`, and says too little to be a title.
_BOLD_OPENING = re.compile(r"\*\*([^*]{12,}?):?\*\*")


class Record(NamedTuple):
    """An entry to be, found between two offsets of the file at `path`. `title` is Markdown.

    `globs` are the patterns of the files that it applies to.
    """

    timestamp: str
    title: str
    body: str
    path: Path
    start: int
    end: int
    globs: tuple[str, ...] = ()


def headline(text: str) -> tuple[str, str]:
    """A timestamp and a title for text that has no heading, taken from its first line with a word in it."""
    timestamp, title = _split_date(_first_worded_line(masked(text)))
    bold = _BOLD_OPENING.match(title)
    if bold:
        title = bold[1]
    if len(title) > _LONGEST_TITLE:
        title = title[:_LONGEST_TITLE]
        whole_words, _, _ = title.rpartition(" ")
        title = (whole_words or title) + "…"
    return timestamp, title.removesuffix(".")


def _first_worded_line(text: str) -> str:
    for line in split_lines(text):
        content = _LIST_MARKER.sub("", line).strip()
        if WORD.search(content):
            return content
    return ""


def _split_date(line: str) -> tuple[str, str]:
    """The timestamp that opens a line, and the rest. A line that is only a date is its own title."""
    found = _LEADING_DATE.match(line)
    if not found or not date_in(found["day"]):
        return "", line
    timestamp = found["day"]
    if found["time"]:
        timestamp += "-" + found["time"].replace(":", "")
    return timestamp, line[found.end() :] or line
