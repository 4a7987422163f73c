"""Git's history, as the files that each commit touched, under the names that they have now."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.store import Edge, get_meta, set_meta
from ctx_knowledge.project.git import run_git, split_paths

# Queries weigh every commit. An edge, which a snapshot keeps, needs more: repeats, in commits of a modest size.
_LARGEST_FOR_EDGES = 20
_FEWEST_FOR_EDGES = 2


class Change(NamedTuple):
    status: str
    old: str
    new: str


def read_log(top: Path, span: str, *, exact_renames: bool) -> tuple[list[list[Change]], bool]:
    """The commits that touched `top`, newest first, and whether git could read them all."""
    options = ["--topo-order", "--no-merges", "--root", "--relative", "--name-status", "-z", "--format=%x01"]
    options += ["--no-show-signature", "--find-renames=100%" if exact_renames else "--find-renames"]
    status, output, _ = run_git(top, "log", *options, span, "--")
    commits: list[list[Change]] = []
    fields = iter(split_paths(output))
    for field in map(str.strip, fields):
        if field == "\x01":
            commits.append([])
        elif field:
            old = storable(next(fields, ""))
            commits[-1].append(Change(field[0], old, storable(next(fields, "")) if field[0] == "R" else old))
    return list(filter(None, commits)), status == 0


def storable(path: str) -> str:
    """SQLite takes only Unicode, and a file's name need not be."""
    return path if path.isascii() else path.encode(errors="replace").decode()


def head_of(top: Path) -> str:
    return run_git(top, "rev-parse", "--verify", "--quiet", "HEAD")[1].decode().strip()


def update_history(database: sqlite3.Connection, top: Path, *, in_git: bool) -> None:
    head, known = head_of(top), get_meta(database, "head", "")
    shallow = run_git(top, "rev-parse", "--is-shallow-repository")[1].strip() == b"true"
    # Without the blobs, only a rename that changed nothing can be recognised.
    lacks_blobs = run_git(top, "config", "--get-regexp", r"^remote\..*\.promisor$|^extensions\.partialclone$")[0] == 0
    was_whole = get_meta(database, "history", "") in ("whole", "partial: this clone lacks old file contents")
    continues = known and head and was_whole and not run_git(top, "merge-base", "--is-ancestor", known, head)[0]
    if not continues:
        database.execute("DELETE FROM touches")
        database.execute("DELETE FROM commits")
    commits, readable = (
        read_log(top, f"{known}..{head}" if continues else head, exact_renames=lacks_blobs) if head else ([], True)
    )
    _store(database, commits)
    gaps = {"this clone is shallow": shallow, "git cannot read some commits": not readable}
    gaps["this clone lacks old file contents"] = lacks_blobs
    gap = next((f"partial: {reason}" for reason, applies in gaps.items() if applies), "whole")
    set_meta(
        database,
        head=head,
        history=gap if head else f"none: there {'are no commits' if in_git else 'is no git repository'}",
    )


def cochange_edges(database: sqlite3.Connection) -> Iterator[Edge]:
    rows = database.execute(
        "SELECT number, path FROM commits JOIN touches USING (number)"
        " WHERE size <= ? AND path IN (SELECT path FROM artifacts) ORDER BY number, path",
        [_LARGEST_FOR_EDGES],
    )
    pairs: Counter[tuple[str, str]] = Counter()
    for _, touches in groupby(rows, key=lambda row: row[0]):
        pairs.update(combinations([path for _, path in touches], 2))
    return (Edge(*pair, "git_cochange", n, n / (n + 2), "") for pair, n in pairs.items() if n >= _FEWEST_FOR_EDGES)


def _store(database: sqlite3.Connection, commits: list[list[Change]]) -> None:
    last = database.execute("SELECT count(*) FROM commits").fetchone()[0] + len(commits)
    now: dict[str, str] = {}
    touches = []
    for age, changes in enumerate(commits):
        touches += [(now.get(change.new, change.new), last - age) for change in changes]
        now |= {old: now.get(new, new) for status, old, new in changes if status == "R"}
    for old, new in now.items() if last > len(commits) else ():
        touches += [(new, number) for (number,) in database.execute("SELECT number FROM touches WHERE path = ?", [old])]
        database.execute("DELETE FROM touches WHERE path = ?", [old])
    database.executemany("INSERT INTO commits VALUES (?, ?)", ((last - age, len(c)) for age, c in enumerate(commits)))
    database.executemany("INSERT OR IGNORE INTO touches VALUES (?, ?)", touches)
