"""A disk that fails, within this process."""

import errno
import os
from contextlib import contextmanager
from unittest import mock


class Killed(BaseException):
    pass


class Fault:
    """At the given step the disk is full for a moment, or the process dies: nothing that it does afterwards counts."""

    def __init__(self, step, kills):
        self.remaining = step
        self.kills = kills

    @property
    def has_struck(self):
        return self.remaining <= 0

    def before(self, function):
        def call(*arguments, **options):
            self.remaining -= 1
            if self.kills and self.has_struck:
                raise Killed
            if self.remaining == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **options)

        return call


@contextmanager
def failing(step, kills):
    fault = Fault(step, kills)
    calls = {name: fault.before(getattr(os, name)) for name in ("fsync", "replace", "unlink", "rmdir")}
    with mock.patch.multiple(os, **calls):
        yield fault
