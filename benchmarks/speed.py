"""Whole-process times against the budgets, as ratios taken in one run. Exits 1 if one is missed.

T is an empty typer command and P is `python -c pass`. Each run of a command is paired with a run of its unit, so
that a machine that slows down slows both.
"""

import argparse
import asyncio
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import ctx_knowledge
from benchmarks import projects
from benchmarks.corpus import learnings
from benchmarks.projects import CTX, GIT, ROOT

UNITS = {"T": [sys.executable, "-c", "import typer; typer.run(lambda: None)"], "P": [sys.executable, "-c", "pass"]}
QUERY = " ".join(learnings(1)[0].split()[2:6])
MOST_GROWTH = 12
# The system counts a parent's memory as its child's, so each command is started from a small process.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(bool(status))
"""


def unchanged(folder: Path, original: Path) -> None:
    pass


def restored(folder: Path, original: Path) -> None:
    shutil.rmtree(folder / ".context")
    shutil.copytree(original / ".context", folder / ".context")


def unbuilt(folder: Path, original: Path) -> None:
    shutil.rmtree(folder / ".ctx-cache", ignore_errors=True)


def one_commit_later(folder: Path, original: Path) -> None:
    for name in ("src/p0/m0.py", "src/p1/m1.py"):
        with (folder / name).open("a") as file:
            file.write("# more\n")
    subprocess.run([*GIT, "commit", "-qam", "More"], cwd=folder, check=True)


class Row(NamedTuple):
    """`budgets` are by size. `before` readies the project for each run."""

    arguments: str
    budgets: dict[int, float]
    before: Callable[[Path, Path], None] = unchanged
    project: Callable[[Path, int], None] = projects.knowledge
    unit: str = "T"
    megabytes: int = 250


ROWS = {
    "add": Row("learning add Title -c Context -l Lesson -a Application", {100: 2, 10_000: 4}, restored),
    "inspect": Row(f"disclosure inspect {ROOT} --json", {100: 1.6, 10_000: 5}),
    "apply": Row(f"disclosure apply {ROOT} --plan plan.json", {100: 2.5, 10_000: 14}, restored),
    "validate": Row("validate", {100: 2.2, 10_000: 12}),
    "search": Row(f"search {QUERY}", {100: 1.8, 10_000: 2.5}),
    "agent": Row("agent", {100: 2, 10_000: 5}),
    "digest": Row("digest", {100: 6, 10_000: 300}, megabytes=600),
    "hook": Row("hook post-edit", {100: 4, 10_000: 4}, unit="P"),
    "mcp-search": Row("", {100: 1.5, 10_000: 10}, unit="P"),
    "mcp-add": Row("", {100: 1.5, 10_000: 10}, unit="P"),
    "packet": Row("packet W-4990 --cone", {5_000: 8}, project=projects.work),
    "graph-build": Row("graph build", {4_000: 50}, unbuilt, projects.repository),
    "graph-rebuild": Row("graph build", {4_000: 8}, one_commit_later, projects.repository),
    "graph-read": Row("graph read src/p0/m80.py", {4_000: 2}, project=projects.repository),
}
Sample = tuple[float, float, float]


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    edit = {"session_id": str(time.time()), "tool_input": {"file_path": str(folder / "src/m0.py")}}
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    seconds, megabytes = subprocess.check_output(launch, cwd=folder, input=json.dumps(edit).encode()).split()
    return float(seconds), float(megabytes)


def command_samples(row: Row, folder: Path, original: Path, runs: int) -> Iterator[Sample]:
    for _ in range(runs + 1):
        row.before(folder, original)
        yield measure(UNITS[row.unit], folder)[0], *measure([CTX, *row.arguments.split()], folder)


async def server_samples(tool: str, folder: Path, runs: int) -> list[Sample]:
    from mcp import Client, StdioServerParameters

    parts = dict.fromkeys(("content", "context", "lesson", "application"), "Text")
    samples = []
    async with Client(StdioServerParameters(command=CTX, args=["mcp", "serve"], cwd=folder)) as client:
        for _ in range(runs + 1):
            unit, start = measure(UNITS["P"], folder)[0], time.perf_counter()
            result = await client.call_tool(
                f"ctx_{tool}", {"query": QUERY} if tool == "search" else {"type": "learning", **parts}
            )
            assert not result.is_error, result
            samples.append((unit, time.perf_counter() - start, 0.0))
    return samples


def run_row(name: str, original: Path, runs: int) -> Sample:
    """The median seconds of the unit and of the command, and the peak megabytes."""
    row, folder = ROWS[name], original.with_name("scratch")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder)
    if name == "graph-read":
        measure([CTX, "graph", "build"], folder)
    if name.startswith("mcp-"):
        samples = asyncio.run(server_samples(name.removeprefix("mcp-"), folder, runs))
    else:
        samples = list(command_samples(row, folder, original, 3 if name in ("digest", "graph-build") else runs))
    units, seconds, megabytes = zip(*samples[1:], strict=True)  # The first run only warms the caches.
    return median(units), median(seconds), max(megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1_000, 10_000], help="numbers of entries")
    parser.add_argument("--spread", action="store_true", help="fold all but 100 of the entries into themes")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    compileall.compile_dir(Path(ctx_knowledge.__file__).parent, quiet=1)
    missed = 0
    print("| Command | Size | ms | Ratio | Budget | MB |\n|---|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.rows:
            row, ratios = ROWS[name], {}
            by_entries = row.project is projects.knowledge
            make = projects.spread if options.spread and by_entries else row.project
            for size in options.sizes if by_entries else row.budgets:
                if not (original := Path(os.path.realpath(scratch)) / f"{make.__name__}-{size}").exists():
                    make(original, size)
                unit, seconds, megabytes = run_row(name, original, options.runs)
                ratios[size], budget = seconds / unit, row.budgets.get(size)
                over = bool(budget and (ratios[size] > budget or megabytes > row.megabytes))
                over |= ratios[size] > MOST_GROWTH * ratios.get(size // 10, ratios[size])
                missed += over
                verdict = (f"{budget} {row.unit}" if budget else "") + " MISSED" * over
                cells = (name, f"{size:,}", f"{seconds * 1000:.0f}", f"{ratios[size]:.1f} {row.unit}", verdict)
                print("|", " | ".join(cells), f"| {round(megabytes) or ''} |", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
