"""Git's history, as the files that each commit touched, under the names that they have now."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.classes import storable
from ctx_knowledge.graph.listing import Listing
from ctx_knowledge.graph.store import Edge, State
from ctx_knowledge.project.git import is_ancestor, object_named, run_git, split_paths
from ctx_knowledge.project.repository import common_folder, head_commit, repository_top
from ctx_knowledge.project.stamps import checksum_of

# A query weighs every commit. An edge is kept in snapshots, so it needs stronger evidence: that the two files changed
# together at least `_FEWEST_FOR_EDGES` times, in commits of at most `_LARGEST_FOR_EDGES` files.
_LARGEST_FOR_EDGES = 20
_FEWEST_FOR_EDGES = 2
_COMMIT_MARK = "\x01"
_LOG = ("log", "--topo-order", "--no-merges", "--root", "--relative", "--name-status", "-z")
_PARTIAL_CLONE_SETTINGS = r"^remote\..*\.promisor$|^extensions\.partialclone$"

_SHALLOW = "partial: this clone is shallow"
_UNREADABLE = "partial: git cannot read some commits"
_LACKS_CONTENTS = "partial: this clone lacks old file contents"


class Change(NamedTuple):
    """`status` is git's letter for it. `old` and `new` differ only for a rename."""

    status: str
    old: str
    new: str


class Tip(NamedTuple):
    """The newest commit, and where a shallow clone stops. `git fetch --unshallow` changes only the second."""

    head: str = ""
    # A checksum of the commits at which a shallow clone stops. It is empty in a full clone.
    shallow: str = ""
    # Why there is no history, if there is none.
    why_none: str = ""

    @property
    def version(self) -> str:
        return self.why_none or f"{self.head} {self.shallow}"


def tip_of(listing: Listing) -> Tip:
    repository = repository_top(listing.top.resolve())
    if listing.without_git or repository is None:
        return Tip(why_none=listing.without_git)
    head = head_commit(repository)
    if not head:  # Where references are not plain files, only git can tell.
        head = object_named(repository, "HEAD")
    if not head:
        return Tip(why_none="there are no commits")
    return Tip(head=head, shallow=checksum_of(common_folder(repository) / "shallow"))


def update_history(database: sqlite3.Connection, top: Path, tip: Tip, last: State) -> str:
    """Store the commits that are new since the last build, and say how complete the history is."""
    span = tip.head
    if not tip.why_none and _extends_stored_history(top, tip, last):
        span = f"{last.head}..{tip.head}"
    else:
        database.execute("DELETE FROM touches")
        database.execute("DELETE FROM commits")
    if tip.why_none:
        return f"none: {tip.why_none}"

    # Without old contents, only a rename that changed nothing can be recognised.
    lacks_contents = _is_partial_clone(top)
    commits, is_complete = read_log(top, span, exact_renames=lacks_contents)
    _store(database, commits)
    if not is_complete:
        return _UNREADABLE
    if tip.shallow:
        return _SHALLOW
    if lacks_contents:
        return _LACKS_CONTENTS
    return "whole"


def _extends_stored_history(top: Path, tip: Tip, last: State) -> bool:
    if last.history == _UNREADABLE or not re.fullmatch("[0-9a-f]+", last.head):
        return False
    if last.versions.history != tip._replace(head=last.head).version:
        return False
    return is_ancestor(top, last.head, tip.head)


def _is_partial_clone(top: Path) -> bool:
    return run_git(top, "config", "--get-regexp", _PARTIAL_CLONE_SETTINGS).status == 0


def read_log(top: Path, span: str, *, exact_renames: bool) -> tuple[list[list[Change]], bool]:
    """The commits that touched `top`, newest first, and whether git could read them all."""
    renames = "--find-renames=100%" if exact_renames else "--find-renames"
    status, output, _ = run_git(top, *_LOG, renames, "--format=%x01", span, "--")
    commits: list[list[Change]] = []
    fields = iter(split_paths(output))
    for field in fields:
        letter = field.strip()[:1]
        if letter == _COMMIT_MARK:
            commits.append([])
        elif letter:
            commits[-1].append(_read_change(letter, fields))
    return [changes for changes in commits if changes], status == 0


def _read_change(letter: str, fields: Iterator[str]) -> Change:
    """Take the path that follows a status letter in git's log, or for a rename the two paths."""
    path = storable(next(fields, ""))
    if letter == "R":
        return Change(letter, old=path, new=storable(next(fields, "")))
    return Change(letter, old=path, new=path)


def _store(database: sqlite3.Connection, commits: list[list[Change]]) -> None:
    """Add commits, given newest first, after those that are stored. They are numbered from the oldest."""
    (stored,) = database.execute("SELECT count(*) FROM commits").fetchone()
    name_now: dict[str, str] = {}
    touches = []
    for age, changes in enumerate(commits):
        number = stored + len(commits) - age
        database.execute("INSERT INTO commits VALUES (?, ?)", (number, len(changes)))
        renamed = {}
        for change in changes:
            path = name_now.get(change.new, change.new)
            touches.append((path, number))
            if change.status == "R":
                renamed[change.old] = path
        name_now.update(renamed)

    # What was stored under a name that has since changed moves to the new one.
    for old, new in name_now.items():
        numbers = database.execute("SELECT number FROM touches WHERE path = ?", [old])
        touches += [(new, number) for (number,) in numbers]
        database.execute("DELETE FROM touches WHERE path = ?", [old])
    database.executemany("INSERT OR IGNORE INTO touches VALUES (?, ?)", touches)


def cochange_edges(database: sqlite3.Connection) -> Iterator[Edge]:
    """An edge for each pair of files that has changed together repeatedly."""
    rows = database.execute(
        "SELECT number, path FROM commits JOIN touches USING (number)"
        " WHERE size <= ? AND path IN (SELECT path FROM artifacts)",
        [_LARGEST_FOR_EDGES],
    )
    touched = defaultdict(list)
    for number, path in rows:
        touched[number].append(path)

    pairs: Counter[tuple[str, str]] = Counter()
    for paths in touched.values():
        pairs.update(combinations(sorted(paths), 2))

    for (first, second), times in pairs.items():
        if times >= _FEWEST_FOR_EDGES:
            yield Edge(first, second, "git_cochange", times)
