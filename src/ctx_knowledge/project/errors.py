"""The one error type, and how a place in a file is written."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from ctx_knowledge.project.secrets import masked

_shown_from: ContextVar[Path | None] = ContextVar("shown_from", default=None)


class CtxError(Exception):
    """A refusal: what is wrong, where, and what to do about it. It never repeats a secret."""

    def __init__(self, message: str, remedy: str, path: Path | None = None, line: int | None = None) -> None:
        message = masked(message)
        remedy = masked(remedy)
        super().__init__(message, remedy, path, line)
        self.message = message
        self.remedy = remedy
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path:
            return f"{place(self.path, self.line)}: {self.message}; {self.remedy}"
        return f"{self.message}; {self.remedy}"


# What the user can mend. Any other error is a fault of ours.
REFUSALS = (CtxError, OSError, UnicodeEncodeError)


def as_refusal(error: Exception) -> CtxError:
    """Any error, as one line that a user can act on."""
    if isinstance(error, CtxError):
        return error
    if isinstance(error, UnicodeEncodeError):
        return CtxError("some of the text given is not valid Unicode", "pass it as UTF-8, in a UTF-8 locale")
    if isinstance(error, OSError):
        return _from_the_system(error)
    if isinstance(error, MemoryError):
        return CtxError("there is not enough memory", "free some, then run this again")
    what = " ".join(f"{type(error).__name__}: {error}".split())
    return CtxError(f"ctx itself failed ({what})", "run it with CTX_DEBUG=1, and report what that prints")


def place(path: Path, line: int | None = None, *, start: Path | None = None) -> str:
    """`path:line`, relative to the working folder so that editors and agents can follow it."""
    shown = _relative(path, start).as_posix()
    if line:
        return f"{shown}:{line}"
    return shown


@contextmanager
def places_shown_from(folder: Path) -> Iterator[None]:
    """Write places relative to `folder`, for a reader whose working folder is not ours."""
    token = _shown_from.set(folder)
    try:
        yield
    finally:
        _shown_from.reset(token)


def counted(count: int, noun: str) -> str:
    """`1 entry`, `2 entries`."""
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("ry"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"


def _from_the_system(error: OSError) -> CtxError:
    path = None
    if isinstance(error.filename, str):
        path = Path(error.filename)
    if error.errno == errno.ELOOP:
        return CtxError("this is a loop of symbolic links", "point the link at a real file", path)
    return CtxError(str(error.strerror or error), "mend that, then run this again", path)


@lru_cache(maxsize=64)  # A long listing names the same few files again and again.
def _path_from(folder: str, path: str) -> Path:
    return Path(os.path.relpath(path, folder))


def _relative(path: Path, start: Path | None) -> Path:
    if not path.is_absolute():
        return path
    try:
        return _path_from(os.path.abspath(start or _shown_from.get() or os.curdir), str(path))  # noqa: PTH100
    except (ValueError, OSError):  # It is on another Windows drive, or the working folder has been deleted.
        return path
