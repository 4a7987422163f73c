"""What differs between Linux, macOS and Windows."""

import errno
import os
import sys

WINDOWS = sys.platform == "win32"

# What a file system answers when it does not have a way of flushing, as against failing to flush.
_UNSUPPORTED = (errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY)
_PLAIN_ON_WINDOWS = frozenset("_-+=:./\\")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


def is_terminal(stream: "IO[Any] | None") -> bool:
    """Whether a person is at the other end."""
    if stream is None or stream.closed or not stream.isatty():
        return False
    if WINDOWS:  # There `NUL` says that it is a terminal too.
        return _is_console(stream.fileno())
    return True


def quoted(argument: str) -> str:
    """An argument as it can be pasted into this system's shell."""
    if not WINDOWS:
        import shlex

        return shlex.quote(argument)
    if argument and all(letter.isalnum() or letter in _PLAIN_ON_WINDOWS for letter in argument):
        return argument
    # Both cmd and PowerShell take double quotes, and a quote within them doubled.
    return '"' + argument.replace('"', '""') + '"'


def flush_to_disk(descriptor: int) -> None:
    """Make what was written outlast a power cut."""
    if not _flushed_the_drive(descriptor):
        os.fsync(descriptor)


def flush_folder(folder: "os.PathLike[str]") -> None:
    """Make a rename outlast a power cut, where the file system has a way."""
    if WINDOWS:  # It cannot open a folder, and journals renames itself.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        flush_to_disk(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    """Take the lock on an open file unless someone has it. It lasts until the file is closed or the process ends."""
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:  # Windows says that access is denied, but Wine gives no reason at all.
            return False
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
    return True


def _flushed_the_drive(descriptor: int) -> bool:
    """On macOS `fsync` stops at the drive's own cache, and `F_FULLFSYNC` goes on."""
    if sys.platform == "win32":
        return False
    import fcntl

    request = getattr(fcntl, "F_FULLFSYNC", None)
    if request is None:
        return False
    try:
        fcntl.fcntl(descriptor, request)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        return False
    return True


def _is_console(descriptor: int) -> bool:
    if sys.platform != "win32":
        return False
    import ctypes
    import msvcrt

    handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
    return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
