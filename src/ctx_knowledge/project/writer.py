"""The one writer of the memory's files: transactions that hold their locks, and are undone if they fail."""

import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.project.encoding import encode
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import signature_of
from ctx_knowledge.project.locks import Lock
from ctx_knowledge.project.system import flush_folder
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.project.whole_files import (
    ATTEMPTS,
    cannot_write,
    delete_leftovers,
    holds,
    mode_of,
    random_name,
    require_writable,
    write_durably,
)

LOCK_SECONDS = 30
_PAUSE_SECONDS = 0.02
# On Windows a reader's open handle blocks a rename for a moment: access denied, or a sharing violation.
_BUSY_ON_WINDOWS = (5, 32)

Result = TypeVar("Result")
Work = Callable[["Writer"], Result]


class _StartOver(BaseException):
    """What was read no longer holds: someone else wrote the file, or a lock is not ours.

    It is no `Exception`, so that it passes any handler on its way out of the work.
    """


class _Step(NamedTuple):
    """One write to a file, with what is needed to undo it. `None` stands for no file."""

    writer: "Writer"
    path: Path
    before: bytes | None
    after: bytes | None


def exclusively(guards: Path | Sequence[Path], work: Work[Result], *, dry_run: bool = False) -> Result:
    """Run `work` under the locks of the files `guards`, and undo its writes if it fails.

    `work` must read what it needs afresh on each call: it runs again when a file changes under it. A call from within
    `work` joins the same transaction. A dry run takes no lock, and its writer changes nothing.
    """
    if isinstance(guards, Path):
        guards = [guards]
    real_guards = [_real(guard) for guard in guards]
    outer = _current.get()
    if dry_run or (outer and outer.dry_run):
        return _Transaction(dry_run=True).run(real_guards, work)
    if outer:
        return outer.join(real_guards, work)
    return _Transaction().run_until_undisturbed(real_guards, work)


class Writer:
    """Atomic writes that the transaction can undo. A new file is as private as `root`, whose lock is held."""

    def __init__(self, transaction: "_Transaction", root: Path) -> None:
        self._transaction = transaction
        self._root = root

    @property
    def dry_run(self) -> bool:
        return self._transaction.dry_run

    def write(self, path: Path, before: str | None, after: str | None) -> None:
        """Replace the text `before` with `after`. `None` stands for no file."""
        if before == after:
            return
        step = _Step(self, _real(path), _encoded(before, path), _encoded(after, path))
        if self.dry_run:
            return
        self._transaction.steps.append(step)
        try:
            self.replace(step.path, step.before, step.after)
        except _StartOver:
            self._transaction.steps.pop()
            raise
        except OSError as error:
            if not self._transaction.holds_locks() or getattr(error, "winerror", None) in _BUSY_ON_WINDOWS:
                raise _StartOver from error
            raise cannot_write(path, error) from error

    def confirm(self, path: Path, text: str) -> None:
        """Read a file back, and start over unless it holds exactly `text`."""
        if not self.dry_run and not holds(path, text.encode()):
            raise _StartOver

    def replace(self, path: Path, before: bytes | None, after: bytes | None) -> None:
        """Make one write, or undo one. It starts the transaction over unless the file holds `before`."""
        if before is not None:
            require_writable(path)
        if after is None:
            self._expect(path, before)
            path.unlink()
        else:
            self._make_folder(path.parent)
            temporary = self._temporary_for(path)
            try:
                write_durably(temporary, after, self._mode_for(path))
                self._expect(path, before)
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)
        flush_folder(path.parent)

    def _expect(self, path: Path, before: bytes | None) -> None:
        """Start over if the file does not hold `before`, or if a lock has been lost."""
        seen = signature_of(path)
        if not holds(path, before) or not self._transaction.holds_locks():
            raise _StartOver
        # Comparing a large file takes time, so a second look at its status comes last of all.
        if signature_of(path) != seen:
            raise _StartOver

    def _temporary_for(self, path: Path) -> Path:
        """Where to write before the rename: out of sight in the cache, if that is on the same disk."""
        lock = self._transaction.locks[self._root]
        name = f"{lock.path.stem}.{random_name()}.tmp"
        if path.parent.stat().st_dev == lock.status.st_dev:
            return lock.path.parent / name
        return path.parent / name

    def _mode_for(self, path: Path) -> int | None:
        if path.exists():
            return mode_of(path)
        if self._root.is_file():
            return mode_of(self._root) & 0o666 | stat.S_IWUSR
        return None

    def _make_folder(self, folder: Path) -> None:
        if folder.is_dir():
            return
        self._make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        self._transaction.new_folders.append(folder)
        flush_folder(folder.parent)


class _Transaction:
    """The locks that are held, and the writes made under them so far."""

    def __init__(self, *, dry_run: bool = False) -> None:
        self.dry_run = dry_run
        self.locks: dict[Path, Lock] = {}
        self.steps: list[_Step] = []
        self.new_folders: list[Path] = []
        self._guards: set[Path] = set()

    def run_until_undisturbed(self, guards: list[Path], work: Work[Result]) -> Result:
        """Take the locks and run `work`. Start again, a few times at most, if someone else changes a file meanwhile."""
        self._guards.update(guards)
        for attempt in range(ATTEMPTS):
            if attempt:
                time.sleep(_PAUSE_SECONDS * attempt)
            try:
                self._wait_for_locks()
                return self.run(guards, work)
            except _StartOver:
                continue
            finally:
                self._release()
        raise CtxError("something else keeps changing these files", "stop it, then run this again", guards[0])

    def join(self, guards: list[Path], work: Work[Result]) -> Result:
        """Run `work` inside this transaction, taking any further locks that it needs.

        Waiting for one lock while holding another could deadlock. So if one is busy, the whole transaction starts over.
        """
        self._guards.update(guards)
        for guard in guards:
            if guard not in self.locks and not self._take(guard, seconds=0):
                raise _StartOver
        return self.run(guards, work)

    def run(self, guards: list[Path], work: Work[Result]) -> Result:
        """Run `work` once, and undo its writes if it raises."""
        steps_before = len(self.steps)
        folders_before = len(self.new_folders)
        token = _current.set(self)
        try:
            return work(Writer(self, guards[0]))
        except BaseException:
            self._undo(steps_before, folders_before)
            raise
        finally:
            _current.reset(token)

    def holds_locks(self) -> bool:
        return all(lock.is_held() for lock in self.locks.values())

    def _wait_for_locks(self) -> None:
        """Every writer takes its locks in one order, so no two wait for each other."""
        for guard in sorted(self._guards):
            if not self._take(guard, seconds=LOCK_SECONDS):
                message = f"another writer has held the lock for the limit of {LOCK_SECONDS} s"
                raise CtxError(message, "wait for it or stop it, then run this again", guard)

    def _take(self, guard: Path, seconds: float) -> bool:
        """Wait up to `seconds` for the lock on `guard`, and say whether we got it."""
        try:
            lock = Lock(guard)
        except FileNotFoundError:
            if guard.parent.is_dir():  # The cache was deleted just now.
                raise _StartOver from None
            raise

        # Two names that differ only in case share a lock.
        for held in self.locks.values():
            if held.path == lock.path:
                lock.close()
                self.locks[guard] = held
                return True

        self.locks[guard] = lock
        if not lock.take(seconds):
            self.locks.pop(guard).close()
            return False
        if not lock.is_held():
            raise _StartOver
        delete_leftovers(lock.path.parent, prefix=f"{lock.path.stem}.")
        return True

    def _release(self) -> None:
        for lock in set(self.locks.values()):
            lock.close()
        self.locks.clear()
        self.steps.clear()
        self.new_folders.clear()

    def _undo(self, steps_kept: int, folders_kept: int) -> None:
        """Walk back through the same states as on the way in, so that stopping anywhere loses nothing.

        It stops at a file that someone else has changed, and at once if a lock is gone: another writer may already
        rely on what was written. A step that could not be undone stays, so that no outer undo gets past it either.
        """
        with suppress(OSError, _StartOver):
            while len(self.steps) > steps_kept:
                step = self.steps[-1]
                if not holds(step.path, step.before):
                    step.writer.replace(step.path, step.after, step.before)
                self.steps.pop()
            while len(self.new_folders) > folders_kept:
                self.new_folders.pop().rmdir()


_current: ContextVar[_Transaction | None] = ContextVar("transaction", default=None)


def _real(path: Path) -> Path:
    require_trusted(path)
    return path.resolve()


def _encoded(text: str | None, path: Path) -> bytes | None:
    if text is None:
        return None
    return encode(text, path)
