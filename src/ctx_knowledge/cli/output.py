"""Printing. Users' text goes through here, so that none of it can drive a terminal."""

import json
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ctx_knowledge.project.text import visible

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.entry import Entry

_QUIET_SECONDS = 1.5


def say(*lines: object) -> None:
    say_all(lines)


def say_all(lines: Iterable[object]) -> None:
    sys.stdout.write(visible("".join(f"{line}\n" for line in lines)))
    sys.stdout.flush()


def say_verbatim(text: str) -> None:
    """Exact for a program, and escaped only for a terminal."""
    sys.stdout.write(visible(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


class Progress:
    """Says nothing of work that is soon over. A terminal gets one line that changes, and a log a few."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._drawn = False

    def __call__(self, doing: str, done: int, total: int) -> None:
        live = sys.stderr.isatty()
        if done < total and time.monotonic() >= self._due:
            self._due, self._drawn = time.monotonic() + (0.1 if live else 5), live
            line = visible(f"{doing}: {done:,} of {total:,}")
            print(f"\r{line:60}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)
        elif done >= total and self._drawn:
            self._drawn = False
            print(f"\r{'':60}\r", end="", file=sys.stderr, flush=True)


def warn(line: object) -> None:
    print(visible(str(line)), file=sys.stderr)


def say_json(value: object) -> None:
    """Indented for a person, and on one line for a program, which pays for every token."""
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    say(text)


def report_entry(verb: str, entry: "Entry", as_json: bool) -> None:
    if as_json:
        say_json(entry.as_json())
    else:
        say(f'✓ {verb} {entry.id} "{entry.title}" at {entry.place}')


def table(rows: Iterable[Iterable[object]], align: str) -> list[str]:
    """Rows in columns. `align` has `<` or `>` for each."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)).rstrip()
        for row in cells
    ]
