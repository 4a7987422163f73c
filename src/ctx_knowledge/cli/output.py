"""Printing. Users' text goes through here, so that none of it can drive a terminal."""

import json
import re
import sys
from collections.abc import Iterable

# Control characters but tab and newline, and the marks that reorder text on screen.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(*lines: object) -> None:
    say_all(lines)


def say_all(lines: Iterable[object]) -> None:
    sys.stdout.write(visible("".join(f"{line}\n" for line in lines)))
    sys.stdout.flush()


def warn(line: object) -> None:
    print(visible(str(line)), file=sys.stderr)


def say_json(value: object) -> None:
    """Indented for a person, and on one line for a program, which pays for every token."""
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    say(text)


def visible(text: str) -> str:
    """Unsafe characters as `\\u` escapes, which inside JSON strings are still the same characters."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def table(rows: Iterable[Iterable[object]], align: str) -> list[str]:
    """Rows in columns. `align` has `<` or `>` for each."""
    cells = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
