"""How long a caller can wait for an index to be brought up to date."""

import time


class Deadline:
    """A moment some seconds from now. With `None` for the seconds, it never comes."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._start = time.monotonic()

    @property
    def is_set(self) -> bool:
        return self._seconds is not None

    @property
    def seconds_left(self) -> float | None:
        if self._seconds is None:
            return None
        return max(0.0, self._seconds - (time.monotonic() - self._start))

    @property
    def has_passed(self) -> bool:
        return self.seconds_left == 0
