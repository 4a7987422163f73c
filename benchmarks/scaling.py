"""Every command at one size and at four times that. Linear work takes four times as long, and quadratic sixteen.

Exits 1 if any ratio is over 8. What is measured is the least processor time of several runs, since noise only adds.
"""

import argparse
import gc
import io
import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.growing import SHAPES, TASKS
from benchmarks.projects import ROOT, write
from ctx_knowledge.cli.app import run
from ctx_knowledge.cli.commands import COMMANDS

MOST_RATIO = 8
# A cell is run again, up to this many times in all, for as long as it is above what linear work gives.
SAMPLES = 7
LINEAR_RATIO = 5
LEAST_SECONDS = 0.01  # Below this, the clock's noise would decide.
PAYLOAD = {"prompt": "Why does the anchor drag in W-0?", "tool_input": {"file_path": "src/a.py"}}

ENTRY = "## [2026-01-01] Entry\n\n"
PAGES = {
    "one line": lambda n: ENTRY + "word " * 20 * n,
    "one word": lambda n: ENTRY + "a" * 100 * n,
    "one title": lambda n: "## " + "a_ 1 `" * 5 * n + "\n\nx\n",
    "spaces": lambda n: ENTRY + "x" + " " * 100 * n + "x\n" + "\n" * 10 * n,
    "fences": lambda n: ENTRY + "".join(f"{'`' * 3}x\n## no\n" for _ in range(n)) + "```\n",
    "indented fences": lambda n: ENTRY + " ```\n## no\n ```\n### yes\n" * n,
    "comments": lambda n: ENTRY + "<!--\n## no\n" * n + "-->\n",
    "html": lambda n: ENTRY + "<div>\n## no\n\n### yes\n" * n,
    "brackets": lambda n: ENTRY + "[" * 5 * n + "](gone.md)",
    "open links": lambda n: ENTRY + "[a](b" * n + " [c](gone.md)",
    "backticks": lambda n: ENTRY + "".join("`" * (k % 50 + 1) + "a" for k in range(n)) + " [c](gone.md)",
    "definitions": lambda n: ENTRY + "".join(f"[l{k}]: u{k}\n" for k in range(n)),
    "dismissed links": lambda n: ENTRY + "[a](gone.md)\n\n" * n + "- Dismissed: 2026-01-02 aged @00000000: Seen\n",
    "deep quotes": lambda n: ENTRY + "> " * 5 * n + "x\n <b>\n",
    "deep lists": lambda n: ENTRY + "- " * 5 * n + "x\n <b>\n",
    "rules": lambda n: ENTRY + "x\n" + "\n---\n" * n,
    "underlines": lambda n: ENTRY + "x\n---\n" * n,
    "fields": lambda n: ENTRY + "x\n\n" + "- Tags: a\n" * n,
    "undated": lambda n: ENTRY + "".join(f"## [2026-01-01] N{k}\n\nx\n\n# Aside\n" for k in range(n // 10)),
    "wrapped bullet": lambda n: "## Themes\n\n- a — " + "word\n  " * n,
    "table": lambda n: "| a | b |\n|-|-|\n" + "| same | x |\n" * (n // 10),
}
PAGE_LINES = (
    *("validate", "drift", "triage", "agent"),
    *("learning add T -c C -l L -a A", "digest --all", "import log.md --kind decision"),
)
LINES = (
    *("init", "status", "validate --against HEAD", "drift", "triage", "doctor", "diff", "resolve", "trust", "fmt"),
    *("learning add T -c C -l L -a A", "decision add T -c C -r R --consequence Q", "convention add Rule -s Ropes"),
    *("discovery add T --from W-done --surface src/a.py", "import log.md --kind learning --apply"),
    *("edit Anchor --body New", "supersede Anchor --by Bilge", "remove Anchor --reason Old", "restore --all"),
    *("anchor Anchor --tags deck", "stale Anchor --reason Old", "revalidate Anchor --surface src/a.py"),
    *(
        "search anchor part",
        "dismiss Davit broken-link --reason Meant",
        "list --limit 0",
        "show Anchor",
        "agent",
        "agent --query anchor --path src/a.py",
    ),
    *(f"index {ROOT}", f"disclosure inspect {ROOT} --json", f"disclosure apply {ROOT} --plan plan.json --relink"),
    *("digest", "disclosure repair --apply", "relink", "theme list", "theme rename deck Fore", "theme gist deck New"),
    *("theme merge deck hull", "theme move Anchor --to hull", "theme unfold deck", "collect"),
    *("goal add New", "goal list", "goal archive G-done", "distill G-0", "next", "critical-path", "packet W-0 --cone"),
    *("task add New --after W-0", "task list", "task set W-0 --tags deck", "task start W-0", "task reopen W-done"),
    *("next --claim", "task release W-0", "task note W-0 Halfway"),
    *("task complete W-0 --evidence seen", "task skip W-0 --reason Old", "task archive"),
    *("link W-done blocks W-0", "unlink W-0 blocks W-spare"),
    *("graph build", "graph status", "graph read src/a.py --affects", "graph show src/a.py", "graph tests"),
    *("graph snapshot v2", "graph diff v1 now", "symbol first", "view --out page.html"),
    *(
        f"merge-driver base.md ours.md theirs.md 7 {ROOT}",
        f"merge-driver base-tasks.md ours-tasks.md theirs-tasks.md 7 {TASKS}",
    ),
    *(line for line in COMMANDS if line.startswith(("hook ", "setup "))),
)
# The server calls the same operations as the commands do.
UNTIMED = ("mcp serve",)


def run_in(folder: Path, line: str) -> tuple[float, int]:
    """The processor time that a command takes, and its exit status."""
    os.chdir(folder)
    stdin = io.TextIOWrapper(io.BytesIO(json.dumps(PAYLOAD).encode()))
    gc.collect()
    with mock.patch("sys.stdin", stdin), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        start = time.process_time()
        status = run(shlex.split(line))
        seconds = time.process_time() - start
    os.chdir(Path(__file__).parent)
    return seconds, status


class Subject:
    """A project that is put back as it was after each command, but for its cache."""

    def __init__(self, folder: Path, make: Callable[[Path], None]) -> None:
        self._folder = folder / "project"
        self._original = folder / "original"
        make(self._folder)
        run_in(self._folder, "graph build")
        run_in(self._folder, "graph snapshot v1")
        shutil.copytree(self._folder / ".context", self._original / ".context")
        for path in self._folder.glob("ours*.md"):
            shutil.copy2(path, self._original)

    def time(self, line: str) -> tuple[float, int]:
        try:
            return run_in(self._folder, line)
        finally:
            shutil.rmtree(self._folder / ".context")
            shutil.copytree(self._original, self._folder, dirs_exist_ok=True)


def ratio_of(line: str, small: Subject, large: Subject, must_succeed: bool) -> float:
    small.time(line)  # This does the importing.
    least_small = least_large = float("inf")
    for _ in range(SAMPLES):
        small_seconds, _ = small.time(line)
        large_seconds, status = large.time(line)
        if status and must_succeed and line not in ("validate --against HEAD", "drift", "doctor"):
            sys.exit(f"`ctx {line}` was refused, so its time says nothing")
        least_small = min(least_small, small_seconds)
        least_large = min(least_large, large_seconds)
        ratio = least_large / max(least_small, LEAST_SECONDS)
        if ratio <= LINEAR_RATIO:
            break
    return ratio


def awkward_page(name: str, folder: Path, size: int) -> None:
    for path in (ROOT, "log.md"):
        write(folder, path, PAGES[name](4 * size))


def ratios_for(name: str, size: int, wanted: str) -> dict[str, float]:
    make, lines = partial(awkward_page, name), PAGE_LINES
    if name in SHAPES:
        make, lines = SHAPES[name], LINES
    with tempfile.TemporaryDirectory() as scratch:
        small = Subject(Path(scratch).resolve() / "small", lambda folder: make(folder, size))
        large = Subject(Path(scratch).resolve() / "large", lambda folder: make(folder, 4 * size))
        return {line: ratio_of(line, small, large, name in SHAPES) for line in lines if line.startswith(wanted)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=[*SHAPES, *PAGES], help=", ".join([*SHAPES, *PAGES]))
    parser.add_argument("--size", type=int, default=1000, help="the smaller of the two sizes")
    parser.add_argument("--command", default="", help="only the commands that start with this")
    options = parser.parse_args()
    for command in COMMANDS.keys() - UNTIMED:
        if not any(f"{line} ".startswith(f"{command} ") for line in LINES):
            sys.exit(f"add `{command}` to LINES")
    gc.disable()  # As the command does.
    worst = 0.0
    for name in options.inputs:
        ratios = ratios_for(name, options.size, options.command)
        ranked = sorted(ratios, key=ratios.__getitem__, reverse=True)
        shown = [line for place, line in enumerate(ranked) if place < 3 or ratios[line] > MOST_RATIO]
        print(f"{name:16}", "; ".join(f"{ratios[line]:.1f} {line[:24]}" for line in shown), flush=True)
        worst = max([worst, *ratios.values()])
    return int(worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
