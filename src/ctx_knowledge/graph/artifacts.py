"""Storing what is read from each file (an "artifact"), and working out the edges that come from files alone."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, is_test_module, subject_of, suffix_of
from ctx_knowledge.graph.facts import Facts
from ctx_knowledge.graph.grammars import GRAMMARS, grammar_facts
from ctx_knowledge.graph.imports import Resolver
from ctx_knowledge.graph.listing import Listing
from ctx_knowledge.graph.python import python_facts
from ctx_knowledge.graph.store import Edge
from ctx_knowledge.graph.surfaces import Paths, SurfaceSet
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.progress import tracked

# A larger source file is generated, and would take seconds to parse.
_MOST_BYTES = 1024 * 1024
# A test's "twin" is the file that it is named for. A name that more files than this have, such as `index`, gives none.
_MOST_TWINS = 6


class _Stored(NamedTuple):
    stamp: str
    checksum: str
    reader: str


def update_artifacts(database: sqlite3.Connection, listing: Listing, roots: Collection[str]) -> list[str]:
    """Read the files that are new or have changed, forget those that are gone, and return the ones read."""
    _forget_deleted_files(database, listing)
    rows = database.execute("SELECT path, stamp, hash, reader FROM artifacts WHERE NOT pending")
    stored = {path: _Stored(*details) for path, *details in rows}
    in_roots = SurfaceSet(roots)
    readable = {"py", "pyi"}
    if has_extra("symbols"):
        readable.update(GRAMMARS)

    read = []
    for path, stamp in tracked(listing.stamps.items(), len(listing.stamps), "Reading files"):
        reader = _reader_for(path, in_roots, readable)
        old = stored.get(path)
        if old is None or old.reader != reader or not _is_unchanged(listing, path, old):
            _store(database, listing, path, reader)
            read.append(path)
        elif old.stamp != stamp:
            database.execute("UPDATE artifacts SET stamp = ? WHERE path = ?", (stamp, path))
    return read


def _forget_deleted_files(database: sqlite3.Connection, listing: Listing) -> None:
    stored = database.execute("SELECT path FROM artifacts")
    deleted = [(path,) for (path,) in stored if path not in listing.stamps]
    database.executemany("DELETE FROM artifacts WHERE path = ?", deleted)
    database.executemany("DELETE FROM symbols WHERE path = ?", deleted)


def _is_unchanged(listing: Listing, path: str, old: _Stored) -> bool:
    if old.stamp == listing.stamps[path]:
        return True
    # A checkout or a copy gives a file a new stamp and the same contents.
    return bool(old.checksum) and old.checksum == listing.checksum(path)


def _reader_for(path: str, in_roots: SurfaceSet, readable: Collection[str]) -> str:
    """How a file is to be read.

    `symbols` reads its symbols and imports, `links` only its imports and scope, and `no` nothing. `missing` means that
    its symbols are wanted, but there is no parser for its language.
    """
    kind = class_of(path)
    if kind not in ("code", "test"):
        return "no"
    has_reader = suffix_of(path) in readable
    if path in in_roots:
        return "symbols" if has_reader else "missing"
    if kind == "test" and has_reader:
        return "links"
    return "no"


def _store(database: sqlite3.Connection, listing: Listing, path: str, reader: str) -> None:
    checksum = listing.checksum(path)
    facts, outcome = _read(listing, path, reader)
    row = {
        "path": path,
        "class": class_of(path),
        "folder": folder_of(path),
        "subject": subject_of(path),
        "stamp": listing.stamps[path],
        "hash": checksum,
        "reader": reader,
        "outcome": outcome,
        "imports": json.dumps(sorted(set(facts.imports))),
        "scope": json.dumps(sorted(set(facts.scope))),
    }
    database.execute(
        "INSERT OR REPLACE INTO artifacts"
        " VALUES (:path, :class, :folder, :subject, :stamp, :hash, :reader, :outcome, :imports, :scope, 0)",
        row,
    )
    database.execute("DELETE FROM symbols WHERE path = ?", [path])
    if reader == "symbols":
        rows = [(path, *symbol) for symbol in facts.symbols]
        database.executemany("INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?)", rows)


def _read(listing: Listing, path: str, reader: str) -> tuple[Facts, str]:
    """A file's facts, and the outcome to store: `reader` if all went well, and otherwise a word for what went wrong."""
    if reader not in ("symbols", "links"):
        return Facts(), reader
    if path in listing.unseen:
        return Facts(), listing.unseen[path]

    file = listing.top / path
    try:
        if not file.is_file():  # Opening a pipe would wait for ever.
            return Facts(), "unreadable"
        with file.open("rb") as opened:
            source = opened.read(_MOST_BYTES + 1)
    except OSError:
        return Facts(), "unreadable"
    if len(source) > _MOST_BYTES or b"\0" in source:
        return Facts(), "skipped"

    facts = _parse(source, suffix_of(path))
    if facts.has_errors:
        return facts, "errors"
    return facts, reader


def _parse(source: bytes, suffix: str) -> Facts:
    if suffix in GRAMMARS:
        return grammar_facts(source, suffix)
    return python_facts(source)


def import_edges(database: sqlite3.Connection, roots: Collection[str], sources: set[str] | None) -> Iterator[Edge]:
    """An edge from each of `sources`, or from every file, to each file that it imports."""
    importable = [path for (path,) in database.execute("SELECT path FROM artifacts WHERE reader != 'no'")]
    resolver = Resolver(importable, roots)
    for path, specs in _stored_lists(database, "SELECT path, imports FROM artifacts WHERE imports != '[]'", sources):
        for spec in specs:
            for target in resolver.targets(path, spec):
                yield Edge(path, target, "inferred_import")


def crosscutting_edges(database: sqlite3.Connection, paths: Paths, sources: set[str] | None) -> Iterator[Edge]:
    """An edge from each test among `sources`, or from every test, to each file in its `CROSSCUTTING_SCOPE`."""
    query = "SELECT path, scope FROM artifacts WHERE scope != '[]' AND class = 'test'"
    for test, scope in _stored_lists(database, query, sources):
        for path in paths.under_any(scope):
            yield Edge(test, path, "declared_crosscutting")


def _stored_lists(
    database: sqlite3.Connection, query: str, sources: set[str] | None
) -> Iterator[tuple[str, list[str]]]:
    """Run a query for a path and a JSON list, and give those rows whose path is in `sources`, or all for `None`."""
    for path, text in database.execute(query).fetchall():
        if sources is None or path in sources:
            yield path, json.loads(text)


def twin_edges(database: sqlite3.Connection) -> Iterator[Edge]:
    """An edge from each test to what it is named for: the code beside it, or else the few files of that name."""
    anywhere = defaultdict(list)
    beside = defaultdict(list)
    for path, folder, subject in database.execute("SELECT path, folder, subject FROM artifacts WHERE class = 'code'"):
        anywhere[subject].append(path)
        beside[folder, subject].append(path)

    tests = database.execute("SELECT path, folder, subject FROM artifacts WHERE class = 'test'").fetchall()
    for test, folder, subject in tests:
        if not is_test_module(test):
            continue
        twins = beside[folder, subject]
        if not twins and len(anywhere[subject]) <= _MOST_TWINS:
            twins = anywhere[subject]
        for path in twins:
            yield Edge(test, path, "inferred_twin")
