"""All that hooks keep of the memory's text: the files of snapshots, and the last briefing. `ctx remove` deletes it."""

import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from ctx_knowledge.project.database import transaction, with_cached_database
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present

_DATABASE = "hooks.sqlite"
_SCHEMA = """
CREATE TABLE texts (path TEXT, version TEXT, text TEXT, PRIMARY KEY (path, version));
CREATE TABLE briefing (key TEXT, value TEXT)
"""

Result = TypeVar("Result")


def keep_texts(top: Path, *, present: Mapping[str, str], in_use: set[tuple[str, str]]) -> None:
    """Store the files whose `present` versions are new, and drop each path and version that is not `in_use`."""

    def store(database: sqlite3.Connection) -> None:
        with transaction(database):
            stored = set(database.execute("SELECT path, version FROM texts"))
            database.executemany("DELETE FROM texts WHERE path = ? AND version = ?", stored - in_use)
            for path, version in present.items() - stored:
                database.execute("INSERT INTO texts VALUES (?, ?, ?)", [path, version, _text_of(Path(path))])

    _with_database(top, store)


def kept_texts(top: Path, versions: Mapping[str, str]) -> dict[Path, str] | None:
    """The text of each file in that version, or `None` if any has been deleted since."""

    def read(database: sqlite3.Connection) -> dict[Path, str] | None:
        texts = {}
        for path, version in versions.items():
            row = database.execute("SELECT text FROM texts WHERE path = ? AND version = ?", [path, version]).fetchone()
            if row is None:
                return None
            texts[Path(path)] = row[0]
        return texts

    return _with_database(top, read)


def keep_briefing(top: Path, key: str, value: str) -> None:
    statement = "INSERT OR REPLACE INTO briefing (rowid, key, value) VALUES (1, ?, ?)"
    _with_database(top, lambda database: database.execute(statement, [key, value]).close())


def kept_briefing(top: Path, key: str) -> str | None:
    """What `keep_briefing` was last given, if that was under this key."""
    rows = _with_database(top, lambda database: database.execute("SELECT key, value FROM briefing").fetchall())
    briefings: dict[str, str] = dict(rows)
    return briefings.get(key)


def _text_of(path: Path) -> str:
    try:
        return read_if_present(path) or ""
    except (CtxError, OSError):  # Whoever needs this file's entries says why it cannot be read.
        return ""


def _with_database(top: Path, use: Callable[[sqlite3.Connection], Result]) -> Result:
    return with_cached_database(top, _DATABASE, _SCHEMA, use)
