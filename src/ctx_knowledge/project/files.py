"""The one reader: text exactly as it was saved, and never through a link that is not trusted."""

import os
import stat
import time
from collections.abc import Callable
from contextvars import ContextVar
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, TypeVar

from ctx_knowledge.project.encoding import MAX_BYTES, check_size, decode
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.trust import require_trusted

STDIN = Path("<stdin>")
# `read_together` tries this often, pausing a little longer each time: about four seconds in all.
_ATTEMPTS = 40
_PAUSE_SECONDS = 0.005
_NAME = attrgetter("name")
# Windows would otherwise change the line endings.
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_PIECE_BYTES = 1 << 20
_ANY_FILE = Path()

Result = TypeVar("Result")
Signature = tuple[int, int, int] | None

# While `read_together` runs: for each thing that was read, a way to ask whether it is still the same.
_watched: ContextVar[list[Callable[[], bool]] | None] = ContextVar("watched", default=None)


def read_text(path: Path) -> str:
    """The text of a file that must be there, with its BOM and line endings. A pipe will do."""
    if status_of(path) is None:
        require_trusted(path)
        raise CtxError("no such file", "check the path", path)
    return _read(path)


def read_if_present(path: Path) -> str | None:
    """The text of one of the project's files, or `None` if there is no such file."""
    status = status_of(path)
    if status is None:
        require_trusted(path)
        _watch(lambda: signature_of(path) is None)
        return None
    if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
        raise CtxError("this is a pipe or a device", "a file is needed here", path)
    try:
        return _read(path)
    except FileNotFoundError:  # It went just now.
        _watch(lambda: False)
        return None


def read_listed(path: str) -> str:
    """The text of a file that `list_folder` has shown to be plain. There may be thousands, so this does the least.

    Its folder is trusted already, `read_together` does not watch it, and a refusal does not name it.
    """
    descriptor = os.open(path, _READ_BYTES)
    try:
        size = os.fstat(descriptor).st_size
        check_size(size, _ANY_FILE)
        data = os.read(descriptor, size + 1)
        while len(data) != size and (more := os.read(descriptor, _PIECE_BYTES)):  # It grew, or the read fell short.
            data += more
            check_size(len(data), _ANY_FILE)
    finally:
        os.close(descriptor)
    return decode(data, _ANY_FILE)


def read_stream(stream: BinaryIO, path: Path = STDIN) -> str:
    return decode(stream.read(MAX_BYTES + 1), path)


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, by name. One that is not there holds nothing, and one that cannot be read raises."""
    require_trusted(folder)
    return list_subfolder(folder)


def list_subfolder(folder: Path) -> list[os.DirEntry[str]]:
    """Like `list_folder`, for a real folder inside one that was listed. It is trusted as that one is."""
    items = sorted(_items_in(folder), key=_NAME)
    _watch(lambda: set(_names_in(folder)) == set(map(_NAME, items)))
    return items


def unsorted_items(folder: Path) -> list[os.DirEntry[str]]:
    """Like `list_folder`, but in no order, and not watched by `read_together`."""
    require_trusted(folder)
    return _items_in(folder)


def names_in(folder: Path) -> list[str]:
    """Like `unsorted_items`, but only the names."""
    require_trusted(folder)
    return _names_in(folder)


def find_named(folder: Path, name: str) -> Path | None:
    """The file in `folder` that has this name in any letter case, preferring the exact one."""
    names = names_in(folder)
    if name in names:
        return folder / name
    matches = [other for other in names if other.lower() == name.lower()]
    if matches:
        return folder / min(matches)
    return None


def is_present(path: Path) -> bool:
    """Whether something is there. Unlike `Path.exists`, it raises where it could not look."""
    return status_of(path) is not None


def status_of(path: Path) -> os.stat_result | None:
    """The file's status, or `None` if it is not there. It raises where it could not look."""
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def signature_of(path: Path) -> Signature:
    """What changes when a file is written or replaced."""
    return _signature(status_of(path))


def read_together(read: Callable[[], Result]) -> Result:
    """Run `read` until nothing that it read changed meanwhile, so that several files are seen at one moment.

    Readers take no lock. Keep `read` short, by parsing afterwards: it runs again for each write that overtakes it.
    """
    if _watched.get() is not None:
        return read()
    for attempt in range(_ATTEMPTS):
        checks: list[Callable[[], bool]] = []
        token = _watched.set(checks)
        try:
            result = read()
        finally:
            _watched.reset(token)
        if all(is_unchanged() for is_unchanged in checks):
            return result
        time.sleep(_PAUSE_SECONDS * attempt)
    raise CtxError("something keeps changing the project's files", "stop it, then run this again")


def _read(path: Path) -> str:
    require_trusted(path)
    if path.is_dir():
        raise CtxError("this is a folder", "a file is needed here", path)
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        check_size(status.st_size, path)
        _watch(lambda: signature_of(path) == _signature(status))
        if stat.S_ISREG(status.st_mode):  # Its size is known, and a bounded read would first set aside the whole limit.
            return decode(file.read(), path)
        return read_stream(file, path)


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208  (every command asks this many times, and strings are quicker)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _items_in(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _signature(status: os.stat_result | None) -> Signature:
    if status is None:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _watch(is_unchanged: Callable[[], bool]) -> None:
    checks = _watched.get()
    if checks is not None:
        checks.append(is_unchanged)
