"""Run ctx with a fault at its Nth file operation: `faulty.py error|kill N ARGUMENTS...`.

Exits 77 if the command ends before it gets that far.
"""

import errno
import os
import signal
import sys
from pathlib import Path

from ctx_knowledge.cli.app import run

how, remaining = sys.argv[1], int(sys.argv[2])


def step():
    global remaining
    remaining -= 1
    if remaining == 0:
        if how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, "No space left on device")


def faulty(function):
    def call(*arguments, **options):
        step()
        return function(*arguments, **options)

    return call


def open_in_halves(path, mode="r", *arguments, real=Path.open, **options):
    file = real(path, mode, *arguments, **options)
    if "x" in mode:

        def write(data, real=file.write):
            real(data[: len(data) // 2])
            file.flush()
            step()
            real(data[len(data) // 2 :])

        file.write = write
    return file


os.fsync, os.replace, Path.open = faulty(os.fsync), faulty(os.replace), open_in_halves
status = run(sys.argv[3:])
sys.exit(77 if remaining > 0 else status)
