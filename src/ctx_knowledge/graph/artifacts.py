"""Which files the graph holds, and keeping what it knows of each in step with the disk."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, subject_of, suffix_of
from ctx_knowledge.graph.facts import Facts
from ctx_knowledge.graph.grammars import GRAMMARS, grammar_facts
from ctx_knowledge.graph.history import storable
from ctx_knowledge.graph.imports import Resolver
from ctx_knowledge.graph.python import python_facts
from ctx_knowledge.graph.store import Edge
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.git import run_git, split_paths
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import covers, normal_path
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.project.stamps import checksum_of, stamp_of

_LARGEST_READ = 1 << 20
_NOT_SOURCE = frozenset(("node_modules", "__pycache__", "venv", "build", "dist", "target", "vendor"))


class Listing(NamedTuple):
    """`roots_from` says who named the source roots: `.ctxrc`, `git` or `disk`."""

    paths: list[str]
    in_git: bool
    roots: list[str]
    roots_from: str


def list_artifacts(project: Project) -> Listing:
    status, output, _ = run_git(project.top, "ls-files", "-z")
    names = _scan(project.top) if status else split_paths(output)
    top = f"{project.top}{os.sep}"
    paths = sorted({name for name in names if storable(name) == name and os.path.lexists(top + name)})
    if configured := project.settings.source_roots:
        return Listing(paths, not status, list(map(normal_path, configured)), ".ctxrc")
    tops = {path.partition("/")[0] if "/" in path else "." for path in paths if class_of(path) in ("code", "test")}
    return Listing(paths, not status, sorted(tops), "disk" if status else "git")


def update_artifacts(database: sqlite3.Connection, top: Path, listing: Listing) -> int:
    """Read what is new or has changed, and say how many files that was."""
    known = {path: rest for path, *rest in database.execute("SELECT path, stamp, hash, reader, pending FROM artifacts")}
    for table in ("artifacts", "symbols"):
        database.executemany(
            f"DELETE FROM {table} WHERE path = ?", ((path,) for path in known.keys() - set(listing.paths))
        )
    changed, prefix = 0, f"{top}{os.sep}"
    for path in tracked(listing.paths, len(listing.paths), "Reading files"):
        stamp, reader = stamp_of(prefix + path), reader_for(path, listing.roots)
        old_stamp, old_hash, old_reader, pending = known.get(path, (None, None, None, True))
        current = reader == old_reader and not pending
        if current and stamp and stamp == old_stamp:
            continue
        checksum = checksum_of(prefix + path)
        if current and checksum == old_hash:
            database.execute("UPDATE artifacts SET stamp = ? WHERE path = ?", (stamp, path))
        else:
            store_artifact(database, top, path, reader, stamp, checksum)
            changed += 1
    return changed


def reader_for(path: str, roots: Collection[str]) -> str:
    """How a file is to be read: for its `symbols`, only for the `links` of a test outside the roots, or not."""
    suffix, kind = suffix_of(path), class_of(path)
    inside = kind in ("code", "test") and any(covers(root, path) for root in roots)
    if not inside and kind != "test":
        return "no"
    if suffix not in ("py", "pyi") and not (suffix in GRAMMARS and _has_grammars()):
        return "missing" if inside else "no"
    return "symbols" if inside else "links"


def store_artifact(database: sqlite3.Connection, top: Path, path: str, reader: str, stamp: str, checksum: str) -> None:
    facts, outcome = Facts(), reader
    if reader in ("symbols", "links"):
        source = (top / path).read_bytes() if checksum and int(checksum.split()[0]) <= _LARGEST_READ else b"\0"
        suffix = suffix_of(path)
        if b"\0" in source:
            outcome = "skipped"
        else:
            facts = grammar_facts(source, suffix) if suffix in GRAMMARS else python_facts(source)
            outcome = "errors" if facts.has_errors else reader
    lists = (json.dumps(sorted(set(values))) for values in (facts.imports, facts.scope))
    database.execute(
        "INSERT OR REPLACE INTO artifacts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        (path, class_of(path), folder_of(path), subject_of(path), stamp, checksum, reader, outcome, *lists),
    )
    database.execute("DELETE FROM symbols WHERE path = ?", [path])
    if reader == "symbols":
        database.executemany("INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?)", ((path, *s) for s in facts.symbols))


def import_edges(database: sqlite3.Connection, roots: Collection[str], only: str | None = None) -> Iterator[Edge]:
    targets = {path for (path,) in database.execute("SELECT path FROM artifacts WHERE reader != 'no'")}
    resolver = Resolver(targets, roots)
    rows = database.execute(
        "SELECT path, imports FROM artifacts WHERE imports != '[]' AND path = coalesce(?, path)", [only]
    )
    for path, specs in rows.fetchall():
        for spec in json.loads(specs):
            yield from (Edge(path, target, "inferred_import", 1, 0.5, "") for target in resolver.targets(path, spec))


def _scan(top: Path) -> Iterable[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name not in _NOT_SOURCE and (name[0] != "." or name == ".context")]
        yield from ((Path(folder) / name).relative_to(top).as_posix() for name in files)


@cache
def _has_grammars() -> bool:
    return has_extra("symbols")
