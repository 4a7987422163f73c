"""The graph's database: its tables, its edges, and the record of what it was built from."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple
from zlib import crc32

# A layer is a sort of evidence that two files are related. The strongest come first: what a test run saw, what
# someone stated, and then what history and names suggest.
LAYERS = (
    "observed_coverage",
    "declared_crosscutting",
    "declared_surface",
    "declared_scope",
    "declared_anchor",
    "git_cochange",
    "inferred_import",
    "inferred_twin",
    "inferred_folder",
)
_DATA_TABLES = ("artifacts", "symbols", "commits", "touches", "claims", "edges")
TABLES = ("state", *_DATA_TABLES)
# Key columns come first, in order: otherwise SQLite 3.40 reports a sound table as damaged.
SCHEMA = f"""
CREATE TABLE state (json TEXT NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE artifacts (
    path TEXT PRIMARY KEY, class TEXT, folder TEXT, subject TEXT, stamp TEXT, hash TEXT,
    reader TEXT, outcome TEXT, imports TEXT, scope TEXT, pending INTEGER
) WITHOUT ROWID;
CREATE INDEX artifacts_by_folder ON artifacts (folder);
CREATE INDEX artifacts_by_subject ON artifacts (subject);
CREATE TABLE symbols (
    path TEXT, name TEXT, kind TEXT, line INTEGER, PRIMARY KEY (path, name, kind, line)
) WITHOUT ROWID;
CREATE TABLE commits (number INTEGER PRIMARY KEY, size INTEGER);
CREATE TABLE touches (path TEXT, number INTEGER, PRIMARY KEY (path, number)) WITHOUT ROWID;
CREATE INDEX touches_by_commit ON touches (number);
CREATE TABLE claims (
    layer TEXT, owner TEXT, surface TEXT, is_glob INTEGER, size INTEGER, PRIMARY KEY (layer, owner, surface)
) WITHOUT ROWID;
CREATE INDEX claims_by_surface ON claims (is_glob, surface);
CREATE TABLE edges (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    layer TEXT NOT NULL CHECK (layer IN {LAYERS}),
    count INTEGER NOT NULL,
    PRIMARY KEY (source, target, layer)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target)
"""


class Edge(NamedTuple):
    """A test is the source of what it covers, and a module of what it imports. Other layers have no direction."""

    source: str
    target: str
    layer: str
    times: int = 1


class Versions(NamedTuple):
    """For each thing that the graph is built from, a value that changes when it does."""

    names: str = ""
    contents: str = ""
    history: str = ""
    memory: str = ""
    observations: str = ""


class State(NamedTuple):
    """What the last build saw. `history` and `observed` are `whole`, or else `partial:` or `none:` and the reason."""

    built: str
    versions: Versions
    roots: list[str]
    roots_from: str
    head: str
    history: str
    observed: str
    # Why some of what tasks and entries declare could not be read.
    faults: list[str]


NEVER_BUILT = State(built="", versions=Versions(), roots=[], roots_from="", head="", history="", observed="", faults=[])


def load_state(database: sqlite3.Connection) -> State:
    """Read the state, inside a transaction. It raises `DatabaseError` if the database is not as that build left it."""
    row = database.execute("SELECT json, checksum FROM state").fetchone()
    if row is None:
        return NEVER_BUILT
    text, checksum = row
    if _checksum(database, text) != checksum:
        raise sqlite3.DatabaseError("it is not as the last build left it")
    state = State(*json.loads(text))
    return state._replace(versions=Versions(*state.versions))


def save_state(database: sqlite3.Connection, state: State) -> None:
    text = json.dumps(state)
    database.execute("DELETE FROM state")
    database.execute("INSERT INTO state VALUES (?, ?)", (text, _checksum(database, text)))


def _checksum(database: sqlite3.Connection, state_text: str) -> int:
    """A checksum of the state and of each table's length, so that lost rows do not pass for a smaller graph."""
    lengths = [database.execute(f"SELECT count(*) FROM {table}").fetchone() for table in _DATA_TABLES]
    return crc32(f"{state_text} {lengths}".encode())


def replace_edges(
    database: sqlite3.Connection, layer: str, edges: Iterable[Edge], sources: Collection[str] | None = None
) -> None:
    """Replace the edges of a layer, or only those that start at `sources`. Rows that stay the same are not written."""
    if sources is None:
        old = set(database.execute("SELECT * FROM edges WHERE layer = ?", [layer]))
    else:
        old = set()
        for source in sources:
            old.update(database.execute("SELECT * FROM edges WHERE source = ? AND layer = ?", (source, layer)))
    new = {edge for edge in edges if edge.source != edge.target}
    database.executemany("DELETE FROM edges WHERE source = ? AND target = ? AND layer = ? AND count IS ?", old - new)
    database.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", sorted(new - old))
