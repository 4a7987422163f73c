"""Running a command whose success is a task's evidence."""

import re
import subprocess
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ctx_knowledge.project.text import clipped, visible

_LONGEST_SUMMARY = 120
# A line longer than this is passed on in pieces, so that no output can fill the memory.
_PIECE_BYTES = 1 << 16
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Run(NamedTuple):
    """`summary` is the last line of output, where test runners give their counts."""

    status: int
    summary: str


def run_command(command: str, show: Callable[[str], None]) -> Run:
    """Run a command in the shell and the working folder, and hand each line of its output to `show` as it comes."""
    summary = ""
    with subprocess.Popen(
        command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        assert process.stdout is not None  # It was asked for.
        for data in iter(partial(process.stdout.readline, _PIECE_BYTES), b""):
            line = _COLOUR.sub("", data.decode(errors="replace")).rstrip()
            # A progress bar redraws its line, and only its last state is of use.
            line = line.rpartition("\r")[2]
            show(line)
            if any(letter.isalnum() for letter in line):
                summary = line
    return Run(status=process.returncode, summary=summary)


def short_summary(run: Run) -> str:
    words = " ".join(visible(run.summary).split())
    return clipped(words.strip("= "), _LONGEST_SUMMARY)


def as_code(command: str) -> str:
    """A command as a code span on one line."""
    text = " ↵ ".join(line.strip() for line in command.strip().splitlines())
    longest = max(map(len, re.findall("`+", text)), default=0)
    if not longest:
        return f"`{text}`"
    fence = "`" * (longest + 1)
    return f"{fence} {text} {fence}"
