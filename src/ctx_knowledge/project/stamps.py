"""Telling cheaply that a file has not changed. Hooks stamp every page, so this keeps to strings, which are quick."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from zlib import adler32, crc32

from ctx_knowledge.project import system

_SECOND = 1_000_000_000
# A file written this recently could change again and keep its time. Some disks count only whole seconds.
_FINE_TICK = _SECOND // 10
_COARSE_TICK = 2 * _SECOND
_PIECE_BYTES = 1 << 20


def stamp_of(path: "str | os.PathLike[str]") -> str:
    """A value that is equal only for equal contents, found without reading the file.

    It is empty if the file is missing or has only just been written. Then compare the contents instead.
    """
    try:
        status = os.stat(path)
    except OSError:
        return ""
    modified = status.st_mtime_ns
    age = abs(time.time_ns() - modified)
    if age < _COARSE_TICK and (age < _FINE_TICK or modified % _SECOND == 0):
        return ""
    stamp = f"{status.st_size} {modified} {status.st_ctime_ns} {status.st_ino}"
    if system.WINDOWS:  # There `ctime` is when the file was made, so an edit can leave all of the above as it was.
        return f"{stamp} {checksum_of(path)}"
    return stamp


def stamps_of_present(paths: Iterable[str]) -> dict[str, str]:
    """The stamp of each of these files that is there."""
    stamps = {}
    for path in paths:
        stamp = stamp_of(path)
        if stamp or Path(path).exists():
            stamps[path] = stamp
    return stamps


def checksum_of_stamps(stamps: Mapping[str, str]) -> str:
    """One stamp for many files, given theirs by path. It is empty if any of theirs is."""
    if not all(stamps.values()):
        return ""
    return checksum_of_text("\0".join([*stamps, *stamps.values()]))


def checksum_of(path: "str | os.PathLike[str]") -> str:
    """Equal for equal contents, and empty for what is not a readable file."""
    if not os.path.isfile(path):
        return ""
    size = 0
    checksum = 0
    try:
        with open(path, "rb") as file:
            for piece in iter(lambda: file.read(_PIECE_BYTES), b""):
                size += len(piece)
                checksum = crc32(piece, checksum)
    except OSError:
        return ""
    return f"{size} {checksum:x}"


def checksum_of_text(text: str) -> str:
    """A short stand-in for many stamps together."""
    data = text.encode(errors="replace")
    return f"{len(data)} {crc32(data):x} {adler32(data):x}"
