"""Whole-process times against the budgets, as ratios taken in one run.

T is an empty typer command. Each run of a command is paired with a run of T, so that a machine that slows
down slows both. Exits 1 if a budget is missed.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import ctx_knowledge
from benchmarks.corpus import learnings

CTX = str(Path(sys.executable).with_name("ctx"))
EMPTY_TYPER = [sys.executable, "-c", "import typer; typer.run(lambda: None)"]
ROOT = ".context/LEARNINGS.md"
QUERY = " ".join(learnings(1)[0].split()[2:6])


class Row(NamedTuple):
    """`budgets` are in T, by the number of entries. A command that `writes` gets a fresh project each run."""

    arguments: str
    budgets: dict[int, float]
    writes: bool = False
    megabytes: int = 250


ROWS = {
    "add": Row("learning add Title -c Context -l Lesson -a Application", {100: 2, 10_000: 4}, writes=True),
    "inspect": Row(f"disclosure inspect {ROOT} --json", {100: 1.6, 10_000: 5}),
    "apply": Row(f"disclosure apply {ROOT} --plan plan.json", {100: 2.5, 10_000: 14}, writes=True),
    "validate": Row("validate", {100: 2.2, 10_000: 12}),
    "search": Row(f"search {QUERY}", {100: 1.8, 10_000: 2.5}),
    "agent": Row("agent", {100: 2, 10_000: 5}),
    "digest": Row("digest", {100: 6, 10_000: 300}, megabytes=600),
}


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = status
    if status:
        sys.exit(f"failed: {command}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def make_project(folder: Path, size: int) -> None:
    """A git repository with every entry staged, and a plan that moves them into ten themes."""
    (folder / ".context").mkdir(parents=True)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    (folder / ROOT).write_text("# Learnings\n\n" + "".join(learnings(size)), encoding="utf-8")
    titles = [entry.partition("\n")[0].partition("] ")[2] for entry in learnings(30)]
    (folder / ".context/TASKS.md").write_text(
        "".join(f"- [ ] {title}\n" for title in titles), encoding="utf-8"
    )
    staging = json.loads(subprocess.check_output([CTX, *ROWS["inspect"].arguments.split()], cwd=folder))[
        "staging"
    ]
    picks = [{"timestamp": entry["timestamp"], "title": entry["title"]} for entry in staging]
    themes = [{"theme": f"Theme {n}", "gist": "A tenth", "entries": picks[n::10]} for n in range(10)]
    (folder / "plan.json").write_text(json.dumps({"assignments": themes}), encoding="utf-8")


def run_row(row: Row, project: Path, runs: int) -> tuple[float, float, float]:
    """The median seconds of the command and of T, and the peak megabytes."""
    folder = project.with_name("scratch")
    samples = []
    for run in range(runs + 1):
        if row.writes or not run:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(project, folder)
        samples.append((measure(EMPTY_TYPER, folder)[0], *measure([CTX, *row.arguments.split()], folder)))
    units, seconds, megabytes = zip(*samples[1:], strict=True)  # The first run only warms the caches.
    return median(seconds), median(units), max(megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1_000, 10_000])
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    compileall.compile_dir(Path(ctx_knowledge.__file__).parent, quiet=1)
    missed = 0
    print("| Command | Entries | ms | Ratio | Budget | MB |\n|---|---:|---:|---:|---:|---:|")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(scratch) / "project"
            make_project(project, size)
            for name in options.rows:
                row = ROWS[name]
                seconds, unit, megabytes = run_row(row, project, options.runs)
                budget = row.budgets.get(size)
                over = bool(budget and (seconds / unit > budget or megabytes > row.megabytes))
                missed += over
                verdict = f"{budget} T{' MISSED' * over}" if budget else ""
                cells = (name, f"{size:,}", f"{seconds * 1000:.0f}", f"{seconds / unit:.2f} T", verdict)
                print("|", " | ".join(cells), f"| {megabytes:.0f} |", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
