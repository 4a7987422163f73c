"""Backtest of `ctx graph read`'s ranking: `python -m benchmarks.cochange [HISTORY.tsv | REPOSITORY]`.

By default it replays `$CTX_REAL_DATA/history.tsv`. Each file that a commit changes is a query, answered from the
earlier commits only. It is a hit if another file of that commit is among the first ten. Only files that already
existed count, in commits that changed 2 to 30 of them: a larger one is a hit for almost any answer.
"""

import csv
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


def read_history(source: Path) -> Iterator[list[Change]]:
    if source.is_dir():
        yield from reversed(read_log(source, "HEAD", exact_renames=False)[0])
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
        now = len(self.commits)
        commits = [Commit(now - 1 - number, *self.commits[number]) for number in self.touched[path]]
        twins, neighbours = (self.by_subject[subject_of(path)] - {path}, self.by_folder[folder_of(path)] - {path})
        others = (twins | neighbours).union(*(commit.paths for commit in commits)) & self.alive
        activity = {p: Activity(len(self.touched[p]) / now, now - 1 - self.touched[p][-1]) for p in others}
        return [found.path for found in likely_partners(path, commits, activity, twins, neighbours)[:10]]

    def apply(self, changes: list[Change]) -> None:
        for status, old, new in changes:
            if status in "DR":
                for paths in (self.alive, self.by_folder[folder_of(old)], self.by_subject[subject_of(old)]):
                    paths.discard(old)
            if status == "R":
                for number in self.touched[old]:
                    self.commits[number][1].discard(old)
                    self.commits[number][1].add(new)
                self.touched[new] = sorted({*self.touched.pop(old), *self.touched[new]})
            if status != "D":
                for paths in (self.alive, self.by_folder[folder_of(new)], self.by_subject[subject_of(new)]):
                    paths.add(new)
            self.touched[new].append(len(self.commits))
        self.commits.append((len(changes), {change.new for change in changes}))


def main() -> None:
    if len(sys.argv) < 2 and "CTX_REAL_DATA" not in os.environ:
        print("cochange: skipped, because CTX_REAL_DATA is not set")
        return
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(os.environ["CTX_REAL_DATA"]) / "history.tsv"
    replay, counts = Replay(), Counter[str]()
    for changes in read_history(source):
        changed = {change.old for change in changes} & replay.alive
        if 2 <= len(changed) <= MOST_FILES:
            busiest = sorted(replay.alive, key=lambda path: (-len(replay.touched[path]), path))[:11]
            for path in changed:
                answer, others = replay.answer(path), changed - {path}
                baseline = [other for other in busiest if other != path][:10]
                counts.update(
                    queries=1, answered=bool(answer), hits=bool(others & {*answer}), baseline=bool(others & {*baseline})
                )
        replay.apply(changes)
    shares = " | ".join(f"{counts[name] / counts['queries']:.1%}" for name in ("answered", "hits", "baseline"))
    print("| Commits | Queries | Answered | Hit in first ten | Most-changed files |\n|---:|---:|---:|---:|---:|")
    print(f"| {len(replay.commits):,} | {counts['queries']:,} | {shares} |")


if __name__ == "__main__":
    main()
