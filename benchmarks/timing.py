"""Timing a whole process beside a unit of the same machine.

T is an empty typer command and P is `python -c pass`. Each run of a command is paired with a run of its unit, so that
a machine that slows down slows both. The median is of the pairs' ratios: on a machine that switches between two speeds,
the command's median and the unit's can each fall at a different one.
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

UNITS = {
    "T": [sys.executable, "-c", "import typer; typer.run(lambda: None)"],
    "P": [sys.executable, "-c", "pass"],
}
# The system counts a parent's memory as its child's, so each command is started from a small process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(bool(status))
"""


class Timing(NamedTuple):
    unit_seconds: float
    seconds: float
    megabytes: float = 0.0

    @property
    def ratio(self) -> float:
        return self.seconds / self.unit_seconds


class Summary(NamedTuple):
    ratio: float
    seconds: float
    megabytes: float


def measure(command: list[str], folder: Path, payload: object = None) -> tuple[float, float]:
    """Seconds and peak megabytes of a command that must succeed. `payload` is its input, as JSON."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    printed = subprocess.check_output(launch, cwd=folder, input=json.dumps(payload).encode())
    seconds, megabytes = printed.split()
    return float(seconds), float(megabytes)


def unit_seconds(unit: str, folder: Path) -> float:
    seconds, _ = measure(UNITS[unit], folder)
    return seconds


def summary_of(timings: list[Timing]) -> Summary:
    """The median ratio and time, and the most memory."""
    return Summary(
        ratio=median(timing.ratio for timing in timings),
        seconds=median(timing.seconds for timing in timings),
        megabytes=max(timing.megabytes for timing in timings),
    )
