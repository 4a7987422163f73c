"""What it costs to index a long history for citations, and then one more commit. Exits 1 if a budget is missed.

Each figure is the time of a whole `ctx agent --query`, less that of the same call with nothing to index.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import projects
from benchmarks.projects import CTX, GIT
from benchmarks.timing import measure, unit_seconds

_ASK = [CTX, "agent", "--query", "a question"]


def forget_history(folder: Path) -> None:
    (folder / ".ctx-cache/citations.sqlite").unlink()


def commit_again(folder: Path) -> None:
    """The commit cites an entry in its message and in a file, as the last one that cited any did."""
    message = subprocess.check_output([*GIT, "log", "-1", "--grep=^Ctx:", "--format=%B"], cwd=folder, text=True)
    with (folder / "notes/n0.txt").open("a") as file:
        file.write(message)
    subprocess.run([*GIT, "commit", "-qam", message], cwd=folder, check=True)


def cost_of(change: Callable[[Path], None], folder: Path, runs: int) -> float:
    """In T."""
    units, behind, fresh = [], [], []
    for _ in range(runs):
        change(folder)
        units.append(unit_seconds("T", folder))
        behind.append(measure(_ASK, folder)[0])
        fresh.append(measure(_ASK, folder)[0])
    return (median(behind) - median(fresh)) / median(units)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        projects.cited(folder, 20_000)
        measure(_ASK, folder)
        for name, change, budget in (("20,000 commits", forget_history, 100), ("One more", commit_again, 1)):
            cost = cost_of(change, folder, runs)
            print(f"{name}: {cost:.1f} T, against a budget of {budget} T", flush=True)
            if cost > budget:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
