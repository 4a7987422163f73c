"""Running ctx with a fault at its Nth file operation, in a fork of this process, which has done the importing."""

import errno
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from ctx_knowledge.cli.app import run

NOT_REACHED = 77
KILLED = -9


class Fault:
    """`error` is a full disk, `kill` ends the process, and `short` is a write that drops its second half in silence."""

    def __init__(self, how, step):
        self.how = how
        self.remaining = step

    def is_due(self):
        self.remaining -= 1
        return self.remaining == 0

    def strike(self):
        if self.how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, "No space left on device")

    def before(self, function):
        def call(*arguments, **options):
            if self.how != "short" and self.is_due():
                self.strike()
            return function(*arguments, **options)

        return call

    def halving(self, real_write, flush):
        def write(data):
            real_write(data[: len(data) // 2])
            flush()
            if not self.is_due():
                real_write(data[len(data) // 2 :])
            elif self.how != "short":
                self.strike()

        return write

    def install(self):
        real_open, real_unlink = Path.open, Path.unlink

        def open_in_halves(path, mode="r", *arguments, **options):
            file = real_open(path, mode, *arguments, **options)
            is_ours = ".ctx-cache" in path.parts and path.suffix != ".tmp"
            if set(mode) & set("xwa") and not is_ours:
                file.write = self.halving(file.write, file.flush)
            return file

        def unlink(path, *arguments, **options):
            if ".ctx-cache" in path.parts or path.suffix == ".tmp":
                return real_unlink(path, *arguments, **options)
            return self.before(real_unlink)(path, *arguments, **options)

        os.fsync, os.replace = self.before(os.fsync), self.before(os.replace)
        Path.open, Path.unlink = open_in_halves, unlink


def run_with_fault(how, step, arguments):
    """The exit status and stderr. The status is `NOT_REACHED` if the command ended before that step."""
    with tempfile.TemporaryFile("w+") as err:
        child = os.fork()
        if child == 0:
            status = 70
            try:
                sys.stdin, sys.stdout, sys.stderr = open(os.devnull), None, err  # noqa: PTH123, SIM115
                fault = Fault(how, step)
                fault.install()
                status = run([str(argument) for argument in arguments])
                if fault.remaining > 0:
                    status = NOT_REACHED
            except BaseException:
                traceback.print_exc()
            finally:
                err.flush()
                os._exit(status)
        _, waited = os.waitpid(child, 0)
        err.seek(0)
        return os.waitstatus_to_exitcode(waited), err.read()
