"""The one writer. Every change to a user's file goes through `exclusively`."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.project.cache import CACHE_NAME, cache_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import encode

LOCK_SECONDS = 30
ATTEMPTS = 8

Result = TypeVar("Result")


class _StartOver(Exception):
    """What was read no longer holds: someone else wrote the file, or the lock vanished."""


class _Step(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes | None


def exclusively(root: Path, work: Callable[["Writer"], Result]) -> Result:
    """Run `work` under the lock of `root`, and undo its writes if it fails.

    `work` must read what it needs afresh on each call: it runs again when a file changes under it.
    """
    from filelock import FileLock, Timeout

    root = root.resolve()
    for attempt in range(ATTEMPTS):
        time.sleep(0.02 * attempt)
        lock = root.parent / CACHE_NAME / f"{root.name.lower()}.lock"
        try:
            cache_in(root.parent)
            with FileLock(lock).acquire(timeout=LOCK_SECONDS, poll_interval=0.01):
                return Writer(root, lock).run(work)
        except _StartOver:
            continue
        except Timeout:
            message = f"another writer has held the lock for the limit of {LOCK_SECONDS} s"
            raise CtxError(message, "wait for it or stop it, then run this again", root) from None
        except FileNotFoundError:
            if not root.parent.is_dir():
                raise
    raise CtxError("something else keeps changing these files", "stop it, then run this again", root)


class Writer:
    """Atomic writes that remember how to undo themselves, for as long as one lock is held."""

    def __init__(self, root: Path, lock: Path) -> None:
        self._root = root
        self._lock = lock
        self._lock_stat = lock.stat()
        self._steps: list[_Step] = []
        self._new_folders: list[Path] = []

    def run(self, work: Callable[["Writer"], Result]) -> Result:
        for path in self._lock.parent.glob("*.tmp"):
            if path.name.startswith(f"{self._lock.stem}."):  # Left by a writer that was killed.
                path.unlink(missing_ok=True)
        try:
            return work(self)
        except BaseException:
            self._undo()
            raise

    def write(self, path: Path, before: str | None, after: str | None) -> None:
        """Replace the text `before` with `after`. `None` stands for no file."""
        if before == after:
            return
        old, new = (None if text is None else encode(text, path) for text in (before, after))
        step = _Step(path.resolve(), old, new)
        self._steps.append(step)
        try:
            self._replace(*step)
        except _StartOver:
            self._steps.pop()
            raise
        except OSError as error:
            # On Windows a reader's open handle blocks a rename for a moment.
            if not self._holds_lock() or getattr(error, "winerror", None) in (5, 32):
                raise _StartOver from error
            raise CtxError(
                f"cannot write: {error.strerror or error}", "mend that, then run this again", path
            ) from error

    def confirm(self, path: Path, text: str) -> None:
        """Read a file back, and start over unless it holds exactly `text`."""
        if not _holds(path, text.encode()):
            raise _StartOver

    def _replace(self, path: Path, before: bytes | None, after: bytes | None) -> None:
        if before is not None and path.exists() and not os.access(path, os.W_OK):
            raise PermissionError("the file is read-only")
        if after is None:
            self._expect(path, before)
            path.unlink()
        else:
            self._make_folder(path.parent)
            temporary = self._temporary_for(path)
            try:
                _write_durably(temporary, after, self._mode_for(path))
                self._expect(path, before)
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)
        _sync_folder(path.parent)

    def _expect(self, path: Path, before: bytes | None) -> None:
        # Comparing a large file takes time, so a second look at its status comes last of all.
        seen = _signature(path)
        if not _holds(path, before) or not self._holds_lock() or _signature(path) != seen:
            raise _StartOver

    def _holds_lock(self) -> bool:
        try:
            return os.path.samestat(self._lock.stat(), self._lock_stat)
        except OSError:
            return False

    def _temporary_for(self, path: Path) -> Path:
        """In the cache, where a kill leaves nothing in sight, unless a rename cannot reach from there."""
        same_disk = path.parent.stat().st_dev == self._lock_stat.st_dev
        folder = self._lock.parent if same_disk else path.parent
        return folder / f"{self._lock.stem}.{os.urandom(6).hex()}.tmp"

    def _mode_for(self, path: Path) -> int | None:
        """A file keeps its mode, and a new one is as private as its root."""
        if path.exists():
            return stat.S_IMODE(path.stat().st_mode)
        return self._root.stat().st_mode & 0o666 | stat.S_IWUSR if self._root.is_file() else None

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self._new_folders.append(folder)
            _sync_folder(folder.parent)

    def _undo(self) -> None:
        """Walk back through the same states as on the way in, so that stopping anywhere loses nothing.

        It stops at a file that someone else has changed, and at once if the lock is gone: another
        writer may already rely on what was written.
        """
        with suppress(OSError, _StartOver):
            for path, before, after in reversed(self._steps):
                if not _holds(path, before):
                    self._replace(path, after, before)
            for folder in reversed(self._new_folders):
                folder.rmdir()


def _holds(path: Path, data: bytes | None) -> bool:
    """Compared a piece at a time, which is quicker than making another copy of a large page."""
    if data is None or not path.exists():
        return data is None and not path.exists()
    offset = 0
    with path.open("rb") as file:
        while (piece := file.read(1 << 16)) and data.startswith(piece, offset):
            offset += len(piece)
    return not piece and offset == len(data)


def _signature(path: Path) -> tuple[int, int, int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _write_durably(path: Path, data: bytes, mode: int | None) -> None:
    with path.open("xb") as file:
        if mode is not None:
            path.chmod(mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if not _holds(path, data):
        raise OSError("the write was cut short")


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows cannot open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
