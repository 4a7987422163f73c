"""The lock that the writers of one file take turns with."""

import os
import time
from pathlib import Path

from ctx_knowledge.project.cache import cache_in
from ctx_knowledge.project.system import try_lock

_POLL_SECONDS = 0.01


class Lock:
    """The operating system's lock on a file in the cache beside `guarded`. A process that dies lets go of it."""

    def __init__(self, guarded: Path) -> None:
        self.path = cache_in(guarded.parent) / f"{guarded.name.lower()}.lock"
        self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        self.status = os.fstat(self._descriptor)

    def take(self, seconds: float) -> bool:
        """Wait up to this long for the lock, and say whether we got it."""
        deadline = time.monotonic() + seconds
        while not try_lock(self._descriptor):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def is_held(self) -> bool:
        """Whether the locked file is still there. Anyone may delete the cache, and then the lock keeps nobody out."""
        try:
            return os.path.samestat(self.path.stat(), self.status)
        except OSError:
            return False

    def close(self) -> None:
        os.close(self._descriptor)
