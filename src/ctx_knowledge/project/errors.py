"""The one error type, and how a place in a file is written."""

import os
from pathlib import Path


class CtxError(Exception):
    """A refusal: what is wrong, where, and what to do about it."""

    def __init__(self, message: str, remedy: str, path: Path | None = None, line: int | None = None) -> None:
        super().__init__(message, remedy, path, line)
        self.message = message
        self.remedy = remedy
        self.path = path
        self.line = line

    def __str__(self) -> str:
        where = f"{place(self.path, self.line)}: " if self.path else ""
        return f"{where}{self.message}; {self.remedy}"


def as_refusal(error: CtxError | OSError | UnicodeEncodeError) -> CtxError:
    if isinstance(error, CtxError):
        return error
    if isinstance(error, UnicodeEncodeError):
        return CtxError("some of the text given is not valid Unicode", "pass it as UTF-8, in a UTF-8 locale")
    path = Path(error.filename) if isinstance(error.filename, str) else None
    return CtxError(str(error.strerror or error), "mend that, then run this again", path)


def place(path: Path, line: int | None = None, *, start: Path | None = None) -> str:
    """`path:line`, relative to the working folder so that editors and agents can follow it."""
    try:
        shown = Path(os.path.relpath(path, start or os.curdir)) if path.is_absolute() else path
    except ValueError:  # On another Windows drive.
        shown = path
    return f"{shown.as_posix()}:{line}" if line else shown.as_posix()


def counted(count: int, noun: str) -> str:
    """`1 entry`, `2 entries`."""
    if count != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun}"
