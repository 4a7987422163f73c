"""Opening one of the indexes. A new worktree starts from a copy of a sibling's."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ctx_knowledge.project.cache import cache_in, cache_path
from ctx_knowledge.project.database import with_cached_database
from ctx_knowledge.project.repository import repository_top, worktrees
from ctx_knowledge.recall.deadline import Deadline

Result = TypeVar("Result")

# Every index has this table.
SETTINGS = "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)"


def with_cache(
    top: Path, name: str, schema: str, deadline: Deadline, use: Callable[[sqlite3.Connection], Result]
) -> Result:
    """Run `use` on the project's database of that name, which may be behind and is for `use` to refresh."""
    with suppress(OSError, sqlite3.Error):  # Without a copy, the index is built from nothing.
        if not (cache_path(top) / name).exists():
            _copy_from_sibling(top, name)
    seconds = deadline.seconds_left
    if seconds is None:
        return with_cached_database(top, name, schema, use)
    # If another process is writing it, half the time is kept for building what we can in memory.
    return with_cached_database(top, name, schema, use, wait=seconds / 2)


def read_setting(database: sqlite3.Connection, name: str) -> str:
    found = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    if found is None:
        return ""
    return str(found[0])


def write_setting(database: sqlite3.Connection, name: str, value: str) -> None:
    database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def _copy_from_sibling(top: Path, name: str) -> None:
    sources = [path for path in _sibling_caches(top, name) if path.is_file()]
    if not sources:
        return
    with closing(sqlite3.connect(sources[0], timeout=0, isolation_level=None)) as source:
        # Reading now fails at once if the sibling is being written, where a backup would wait for it.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        with closing(sqlite3.connect(cache_in(top) / name)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            source.backup(copy)


def _sibling_caches(top: Path, name: str) -> list[Path]:
    """Where the same project would keep this database in the clone's other worktrees."""
    real = top.resolve()
    own = repository_top(real)
    if own is None:
        return []
    inside = real.relative_to(own)
    return [cache_path(other / inside) / name for other in worktrees(own) if other != own]
