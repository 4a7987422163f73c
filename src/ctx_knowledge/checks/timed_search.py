"""Running users' regular expressions under a time limit.

A pattern can take for ever, and Python cannot stop one from another thread, or on Windows at all. So they run in a
child process, which can be ended.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError

SECONDS = 3.0
# A large source gets more time. An ordinary pattern searches far more text than this in a second.
_CHARACTERS_A_SECOND = 2_000_000
_WORKER = Path(__file__).with_name("search_worker.py")


class Search(NamedTuple):
    pattern: str
    texts: list[str]


def run_searches(searches: Sequence[Search]) -> list[list[list[str]] | CtxError]:
    """For each search, what its pattern finds in each text, or why that is not known. They share one time limit."""
    if not searches:
        return []
    request = json.dumps(searches).encode()
    seconds = SECONDS + len(request) / _CHARACTERS_A_SECOND
    output, obstacle = _run_worker(request, seconds)
    finished_lines = output.split(b"\n")[:-1]
    answers = [_read_answer(line) for line in finished_lines]

    if len(answers) < len(searches):
        answers.append(obstacle)
    while len(answers) < len(searches):
        answers.append(CtxError("its pattern was not tried, since an earlier one did not finish", "mend that one"))
    return answers


def _run_worker(request: bytes, seconds: float) -> tuple[bytes, CtxError]:
    """What the worker wrote, and what to say if that is not everything."""
    # With -I and -S it can import only the standard library, and never a file of the project.
    command = [sys.executable, "-I", "-S", str(_WORKER), str(seconds + 1)]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired as timeout:
        message = f"its pattern was still running after {seconds:.0f} seconds"
        remedy = "simplify it: a repeat inside a repeat, as in `(a+)+`, can take for ever"
        return timeout.stdout or b"", CtxError(message, remedy)
    return done.stdout, CtxError(f"the search for its pattern ended with status {done.returncode}", "simplify it")


def _read_answer(line: bytes) -> list[list[str]] | CtxError:
    answer: list[list[str]] | str = json.loads(line)
    if isinstance(answer, str):
        return CtxError(f"its pattern is no regular expression: {answer}", "mend it")
    return answer
