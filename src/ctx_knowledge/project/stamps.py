"""Telling cheaply that a file has not changed. The post-edit hook imports this, so it does without pathlib."""

import os
import time
from zlib import crc32

# A file written this recently could change again and keep its time. Some disks count only whole seconds.
_SECOND = 1_000_000_000
_FINE_TICK, _COARSE_TICK = _SECOND // 10, 2 * _SECOND


def stamp_of(path: "str | os.PathLike[str]") -> str:
    """Equal stamps mean equal contents. An empty one says nothing, so compare the contents instead."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if abs(time.time_ns() - status.st_mtime_ns) < (_FINE_TICK if status.st_mtime_ns % _SECOND else _COARSE_TICK):
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def checksum_of(path: "str | os.PathLike[str]") -> str:
    """Equal for equal contents, and empty for what is not a readable file."""
    if not os.path.isfile(path):
        return ""
    size = checksum = 0
    try:
        with open(path, "rb") as file:
            while piece := file.read(1 << 20):
                size, checksum = size + len(piece), crc32(piece, checksum)
    except OSError:
        return ""
    return f"{size} {checksum:x}"
