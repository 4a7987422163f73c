"""Telling the graph that a file was edited. The post-edit hook imports this, so it imports next to nothing."""

import sqlite3
from pathlib import Path

from ctx_knowledge.project.cache import cache_path
from ctx_knowledge.project.stamps import checksum_of

GRAPH_NAME = "graph.sqlite"
# A hook must not wait for a build.
_WAIT_SECONDS = 0.02


def note_edit(top: str, relative: str) -> None:
    """Mark a file to be read again, if the graph holds it and its checksum has changed."""
    graph = cache_path(Path(top)) / GRAPH_NAME
    if not graph.is_file():
        return
    file = Path(top, relative)
    if file.is_symlink():  # Only the graph's own listing knows whether a link may be followed.
        return
    checksum = checksum_of(file)
    try:
        database = sqlite3.connect(graph, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("UPDATE artifacts SET pending = 1 WHERE path = ? AND hash != ?", (relative, checksum))
        finally:
            database.close()
    except (sqlite3.Error, UnicodeEncodeError):  # The next question finds the edit by itself.
        pass


def has_noted_edits(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM artifacts WHERE pending").fetchone() is not None
