"""What the mark in a box means, and what a heading such as "In Progress" says of the tasks under it."""

import re
from typing import Literal

OPEN = " "
DONE = "x"
SKIPPED = "-"

# What a mark or a heading can say about a task that is open.
Stage = Literal["progress", "blocked", ""]

_CLOSING_MARKS = {"-": SKIPPED} | dict.fromkeys("x✓✔☑✅√", DONE)
_STAGE_OF_MARK: dict[str, Stage] = {
    "~": "progress",
    "/": "progress",
    ">": "progress",
    "⏳": "progress",
    "🔄": "progress",
    "🚧": "progress",
    "!": "blocked",
    "⛔": "blocked",
}
_STAGE_OF_HEADING: dict[str, Stage] = {
    "in progress": "progress",
    "work in progress": "progress",
    "tasks in progress": "progress",
    "in progress tasks": "progress",
    "currently in progress": "progress",
    "in flight": "progress",
    "doing": "progress",
    "started": "progress",
    "wip": "progress",
    "blocked": "blocked",
    "blocked tasks": "blocked",
    "on hold": "blocked",
    "waiting": "blocked",
}
# What follows a character to ask for its emoji form.
_EMOJI_FORM = "\ufe0f"


def state_of(mark: str) -> str:
    """`OPEN`, `DONE` or `SKIPPED`. A mark that we do not know leaves a task open, where it cannot be overlooked."""
    return _CLOSING_MARKS.get(_plain(mark), OPEN)


def is_known(mark: str) -> bool:
    plain = _plain(mark)
    return not plain or plain in _CLOSING_MARKS or plain in _STAGE_OF_MARK


def stage_of_mark(mark: str) -> Stage:
    return _STAGE_OF_MARK.get(_plain(mark), "")


def stage_of_heading(title: str) -> Stage:
    """Only the words count, so "🚧 In-Progress (2)" is "in progress"."""
    words = re.findall(r"[^\W\d_]+", title.casefold())
    return _STAGE_OF_HEADING.get(" ".join(words), "")


def _plain(mark: str) -> str:
    return mark.strip().removesuffix(_EMOJI_FORM).lower()
