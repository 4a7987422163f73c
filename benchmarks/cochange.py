"""Backtest of `ctx graph read`'s ranking: `python -m benchmarks.cochange [HISTORY.tsv | REPOSITORY]`.

By default it replays `$CTX_REAL_DATA/history.tsv`. Each file that a commit changes is a query, answered from the
earlier commits only. It is a hit if another file of that commit is among the first ten. Only files that already
existed count, in commits that changed 2 to 30 of them: a larger one is a hit for almost any answer.
"""

import csv
import heapq
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ctx_knowledge.graph.classes import folder_of, subject_of
from ctx_knowledge.graph.history import Change, read_log
from ctx_knowledge.graph.likelihood import Activity, Commit, likely_partners

MOST_FILES = 30
SHOWN = 10


def read_history(source: Path) -> Iterator[list[Change]]:
    if source.is_dir():
        commits, _ = read_log(source, "HEAD", exact_renames=False)
        yield from reversed(commits)
        return
    with source.open(encoding="utf-8", newline="") as file:
        for _, rows in groupby(csv.DictReader(file, delimiter="\t"), key=lambda row: row["commit"]):
            yield [Change(row["status"][0], row["path"], row["new_path"] or row["path"]) for row in rows]


class Replay:
    """The files that exist, each with the commits that touched it under any name."""

    def __init__(self) -> None:
        self.commits: list[tuple[int, set[str]]] = []
        self.touched: dict[str, list[int]] = defaultdict(list)
        self.alive: set[str] = set()
        self.by_folder: dict[str, set[str]] = defaultdict(set)
        self.by_subject: dict[str, set[str]] = defaultdict(set)

    def answer(self, path: str) -> list[str]:
        """What `ctx graph read` would list first."""
        newest = len(self.commits) - 1
        commits = [Commit(newest - number, *self.commits[number]) for number in self.touched[path]]
        twins = self.by_subject[subject_of(path)] - {path}
        neighbours = self.by_folder[folder_of(path)] - {path}
        others = twins | neighbours
        for commit in commits:
            others.update(commit.paths)
        activity = {}
        for other in others & self.alive:
            numbers = self.touched[other]
            activity[other] = Activity(share=len(numbers) / len(self.commits), age=newest - numbers[-1])
        return likely_partners(path, commits, activity, twins, neighbours)[:SHOWN]

    def most_often_with(self, path: str) -> list[str]:
        """The files that have shared the most commits with this one, by a plain count."""
        shared: Counter[str] = Counter()
        for number in self.touched[path]:
            _, paths = self.commits[number]
            shared.update(paths & self.alive)
        del shared[path]
        return heapq.nsmallest(SHOWN, shared, key=lambda other: (-shared[other], other))

    def busiest(self) -> list[str]:
        """The most-changed files, with one to spare for the file that is asked about."""
        return sorted(self.alive, key=lambda path: (-len(self.touched[path]), path))[: SHOWN + 1]

    def apply(self, changes: list[Change]) -> None:
        for status, old, new in changes:
            if status in "DR":
                for paths in self._sets_for(old):
                    paths.discard(old)
            if status == "R":
                self._rename(old, new)
            if status != "D":
                for paths in self._sets_for(new):
                    paths.add(new)
            self.touched[new].append(len(self.commits))
        self.commits.append((len(changes), {change.new for change in changes}))

    def _sets_for(self, path: str) -> list[set[str]]:
        return [self.alive, self.by_folder[folder_of(path)], self.by_subject[subject_of(path)]]

    def _rename(self, old: str, new: str) -> None:
        for number in self.touched[old]:
            _, paths = self.commits[number]
            paths.discard(old)
            paths.add(new)
        self.touched[new] = sorted({*self.touched.pop(old), *self.touched[new]})


def score(replay: Replay, changed: set[str], counts: Counter[str]) -> None:
    """Ask about each file of a commit, and count the hits."""
    busiest = replay.busiest()
    for path in changed:
        others = changed - {path}
        answer = replay.answer(path)
        baseline = [other for other in busiest if other != path][:SHOWN]
        counts["queries"] += 1
        if answer:
            counts["answered"] += 1
        if others.intersection(answer):
            counts["hits"] += 1
        if others.intersection(replay.most_often_with(path)):
            counts["counted"] += 1
        if others.intersection(baseline):
            counts["baseline"] += 1


def main() -> None:
    if len(sys.argv) > 1:
        source = Path(sys.argv[1])
    elif "CTX_REAL_DATA" in os.environ:
        source = Path(os.environ["CTX_REAL_DATA"]) / "history.tsv"
    else:
        print("cochange: skipped, because CTX_REAL_DATA is not set")
        return
    replay = Replay()
    counts: Counter[str] = Counter()
    for changes in read_history(source):
        changed = {change.old for change in changes} & replay.alive
        if 2 <= len(changed) <= MOST_FILES:
            score(replay, changed, counts)
        replay.apply(changes)
    columns = ("answered", "hits", "counted", "baseline")
    shares = " | ".join(f"{counts[name] / counts['queries']:.1%}" for name in columns)
    print("| Commits | Queries | Answered | Hit in first ten | Plain counts | Most-changed files |")
    print("|---:|---:|---:|---:|---:|---:|")
    print(f"| {len(replay.commits):,} | {counts['queries']:,} | {shares} |")


if __name__ == "__main__":
    main()
