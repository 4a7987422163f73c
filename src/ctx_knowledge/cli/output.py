"""Printing. Users' text goes through here, so that none of it can drive a terminal, and no secret shows."""

import io
import json
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.system import is_terminal
from ctx_knowledge.project.text import harmless, visible

# Progress is first shown after this long, and then this often at a terminal and in a log.
_QUIET_SECONDS = 1.5
_TERMINAL_SECONDS = 0.1
_LOG_SECONDS = 5
_PROGRESS_WIDTH = 60


def prepare_streams() -> None:
    """UTF-8 and plain newlines on every system. What is printed to a stream that was closed goes nowhere."""
    sys.stdout = _prepared(sys.stdout)
    sys.stderr = _prepared(sys.stderr)


def say(*lines: object) -> None:
    say_all(lines)


def say_all(lines: Iterable[object]) -> None:
    _print(visible("".join(f"{line}\n" for line in lines)))


def say_verbatim(text: str) -> None:
    """Print text exactly as it is, except that at a terminal its control characters are escaped."""
    if is_terminal(sys.stdout):
        text = harmless(text)
    _print(text)


def say_json(value: object) -> None:
    say(_as_json(value))


def say_exact_json(value: object) -> None:
    """Print JSON with no secret masked, for stored text that was asked for by name."""
    _print(harmless(_as_json(value)) + "\n")


def warn(line: object) -> None:
    _print_to_stderr(visible(f"{line}\n"))


def warn_of(warnings: Iterable[str]) -> None:
    """Print a result's warnings on stderr."""
    for warning in warnings:
        warn(f"warning: {warning}")


def table(rows: Iterable[Iterable[object]], align: str) -> list[str]:
    """Rows in columns. `align` has `<` or `>` for each."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return lines


class Progress:
    """Says nothing of work that is soon over. A terminal gets one line that changes, and a log a few."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._is_drawn = False

    def __call__(self, doing: str, done: int, total: int) -> None:
        if done >= total:
            self._erase()
        elif time.monotonic() >= self._due:
            self._show(visible(f"{doing}: {done:,} of {total:,}"))

    def _show(self, line: str) -> None:
        if is_terminal(sys.stderr):
            _print_to_stderr(f"\r{line:{_PROGRESS_WIDTH}}")
            self._is_drawn = True
            self._due = time.monotonic() + _TERMINAL_SECONDS
        else:
            _print_to_stderr(f"{line}\n")
            self._due = time.monotonic() + _LOG_SECONDS

    def _erase(self) -> None:
        if self._is_drawn:
            _print_to_stderr(f"\r{'':{_PROGRESS_WIDTH}}\r")
            self._is_drawn = False


def _as_json(value: object) -> str:
    """Indented for a person, and on one line for a program, which pays for every token."""
    indent = None
    if is_terminal(sys.stdout):
        indent = 2
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    return stream


def _print(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has had enough, as `head` does. typer ends quietly on this.
        raise
    except OSError as error:
        _discard(sys.stdout)
        raise CtxError(f"cannot print the result: {error.strerror}", "any change to files has been made") from None


def _print_to_stderr(text: str) -> None:
    """A failure is ignored, since there is nowhere left to report it."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Send what is still buffered nowhere, or Python would try again as it exits, and print a second error."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
