"""Telling cheaply that a file has not changed. The post-edit hook imports this, so it does without pathlib."""

import os
import time
from zlib import crc32

# File times are coarse, so a file written this recently could change again and keep its time.
_SETTLED_NANOSECONDS = 2_000_000_000


def stamp_of(path: "str | os.PathLike[str]") -> str:
    """Equal stamps mean equal contents. An empty one says nothing, so compare the contents instead."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if abs(time.time_ns() - status.st_mtime_ns) < _SETTLED_NANOSECONDS:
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
