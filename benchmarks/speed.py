"""Whole-process times against their budgets, as ratios taken in one run. Exits 1 if a budget is missed."""

import argparse
import compileall
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import ctx_knowledge
from benchmarks import projects
from benchmarks.calls import CALLS, subject_for
from benchmarks.timing import Summary

MOST_MEGABYTES = 250
MOST_MEGABYTES_OF_DIGEST = 600

# What an agent waits for at each step of its work.
EVERYDAY = {
    "session-start": 10,
    "subagent-start": 10,
    "prompt": 6,
    "read": 6,
    "post-edit": 6,
    "stop": 5,
    "agent-query": 3,
    "packet": 3,
    "add": 2.2,
}
# These may take twice as long on a hundred times the memory, and have no budget of their own there.
FLAT = dict.fromkeys(["add", "inspect", "validate-against", "search", "agent"])
FEW_STAGED = {
    "add": 2,
    "inspect": 1.6,
    "apply": 2.5,
    "validate": 2.2,
    "search": 1.8,
    "agent": 2,
    "digest": 6,
    "post-edit": 6,
    "mcp-search": 1.5,
    "mcp-add": 1.5,
}
MANY_STAGED = {
    "add": 4,
    "inspect": 5,
    "apply": 14,
    "validate": 12,
    "search": 2.5,
    "agent": 5,
    "digest": 300,
    "post-edit": 6,
    "mcp-search": 10,
    "mcp-add": 10,
}
READING_MANY = {call: MANY_STAGED[call] for call in ("inspect", "validate", "search", "agent")}


@dataclass(frozen=True)
class Case:
    """A project, and the budget of each call there. `growth` bounds a call's time as a multiple of another case's."""

    make: Callable[[Path], None]
    budgets: dict[str, float | None]
    growth: dict[str, float] = field(default_factory=dict)


CASES = {
    "staged-100": Case(partial(projects.knowledge, size=100), FEW_STAGED),
    "staged-1000": Case(partial(projects.knowledge, size=1_000), dict.fromkeys(FEW_STAGED), {"staged-100": 12}),
    "staged-10000": Case(partial(projects.knowledge, size=10_000), MANY_STAGED, {"staged-1000": 12}),
    "folded-200": Case(partial(projects.folded, size=200), FLAT),
    "folded-10000": Case(partial(projects.folded, size=10_000), EVERYDAY),
    "folded-20000": Case(partial(projects.folded, size=20_000), FLAT, {"folded-200": 2}),
    "inbox-2000": Case(partial(projects.inboxed, size=2_000), EVERYDAY | READING_MANY),
    "source-2000": Case(partial(projects.sourced, size=2_000), EVERYDAY | READING_MANY),
    "tasks-5000": Case(partial(projects.work, size=5_000), {"cone": 8}),
    "files-4000": Case(
        partial(projects.repository, size=4_000), {"graph-build": 50, "graph-rebuild": 8, "graph-read": 2}
    ),
}


def misses_of(call: str, timing: Summary, case: Case, earlier: dict[tuple[str, str], Summary]) -> list[str]:
    misses = []
    budget = case.budgets[call]
    if budget and timing.ratio > budget:
        misses.append("time")

    if timing.megabytes > (MOST_MEGABYTES_OF_DIGEST if call == "digest" else MOST_MEGABYTES):
        misses.append("memory")

    for smaller, factor in case.growth.items():
        baseline = earlier.get((smaller, call))
        if baseline and timing.ratio > factor * baseline.ratio:
            misses.append(f"{factor} times {smaller}")
    return misses


def row_of(name: str, call: str, timing: Summary, budget: float | None, misses: list[str]) -> str:
    unit = CALLS[call].unit
    cells = [
        name,
        call,
        f"{timing.seconds * 1000:.0f}",
        f"{timing.ratio:.1f} {unit}",
        f"{budget or ''}",
        f"{round(timing.megabytes) or ''}",
        ", ".join(misses),
    ]
    return f"| {' | '.join(cells)} |"


def cloned(source: str, folder: Path) -> None:
    subprocess.run([*projects.GIT, "clone", "-q", "--", source, folder], check=True)
    projects.age(folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"Some of: {', '.join(CASES)}")
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=list(CALLS), metavar="CALL")
    parser.add_argument("--project", help="Also measure on a clone of this git repository, as the case `project`")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()

    cases = dict(CASES)
    if options.project:
        cases["project"] = Case(partial(cloned, options.project), EVERYDAY)
    compileall.compile_dir(Path(ctx_knowledge.__file__).parent, quiet=1)

    print("| Project | Call | ms | Ratio | Budget | MB | Missed |\n|---|---|---:|---:|---:|---:|---|")
    timings: dict[tuple[str, str], Summary] = {}
    status = 0
    for name in options.cases or cases:
        case = cases[name]
        calls = [call for call in case.budgets if call in options.calls]
        if not calls:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            original = Path(scratch).resolve() / name
            case.make(original)
            for call in calls:
                timing = CALLS[call].time(subject_for(original), options.runs)
                misses = misses_of(call, timing, case, earlier=timings)
                print(row_of(name, call, timing, case.budgets[call], misses), flush=True)
                timings[name, call] = timing
                if misses:
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
