"""Telling cheaply that a file has not changed."""

import os
import time

# File times are coarse, so a file written this recently could change again and keep its time.
_SETTLED_NANOSECONDS = 2_000_000_000


def stamp_of(path: "str | os.PathLike[str]") -> str:
    """Equal stamps mean equal contents. An empty one says nothing, so compare the contents instead."""
    try:
        status = os.stat(path)  # noqa: PTH116  (the post-edit hook cannot afford to import pathlib)
    except OSError:
        return ""
    if abs(time.time_ns() - status.st_mtime_ns) < _SETTLED_NANOSECONDS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
