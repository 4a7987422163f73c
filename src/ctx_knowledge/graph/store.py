"""The graph's database."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

GRAPH_NAME = "graph.sqlite"
# In the order of their rank: what a run saw, what someone stated, and then what history and names suggest.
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
# Key columns come first, in order: otherwise SQLite 3.40 reports a sound table as damaged.
SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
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
CREATE TABLE claims (layer TEXT, owner TEXT, path TEXT, size INTEGER, PRIMARY KEY (layer, owner, path)) WITHOUT ROWID;
CREATE INDEX claims_by_path ON claims (path);
CREATE TABLE edges (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    layer TEXT NOT NULL CHECK (layer IN {LAYERS}),
    count INTEGER NOT NULL,
    confidence REAL NOT NULL CHECK (confidence > 0 AND confidence <= 1),
    owner TEXT NOT NULL,
    CHECK (layer != 'git_cochange' OR confidence < 1),
    PRIMARY KEY (source, target, layer)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target)
"""


class Edge(NamedTuple):
    """A test is the source of what it covers, and a module of what it imports. Other layers have no direction."""

    source: str
    target: str
    layer: str
    times: int
    confidence: float
    owner: str


def get_meta(database: sqlite3.Connection, key: str, default: Any = None) -> Any:
    row = database.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else default


def set_meta(database: sqlite3.Connection, **values: object) -> None:
    database.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", ((k, json.dumps(v)) for k, v in values.items()))


def replace_edges(database: sqlite3.Connection, edges: Iterable[Edge], where: str = "1", *values: object) -> None:
    """Make these the edges that fit `where`. Most are the same as before, and are left alone."""
    old = set(database.execute(f"SELECT * FROM edges WHERE {where}", values))
    new = set({edge[:3]: edge for edge in edges if edge.source != edge.target}.values())
    database.executemany("DELETE FROM edges WHERE source = ? AND target = ? AND layer = ?", (e[:3] for e in old - new))
    database.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)", sorted(new - old))
