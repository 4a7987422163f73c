"""SQLite files in the cache. One that is damaged, old or unwritable costs only time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from ctx_knowledge.project.cache import cache_in

Result = TypeVar("Result")
_WAIT_SECONDS = 10


def with_cached_database(top: Path, name: str, schema: str, use: Callable[[sqlite3.Connection], Result]) -> Result:
    """Run `use` on the cached database, else on a new one in its place, else on one in memory."""
    for _ in range(2):
        try:
            path = cache_in(top) / name
            with closing(connect(path, schema)) as database:
                return use(database)
        except sqlite3.DatabaseError as error:
            if is_busy(error):
                break
            with suppress(OSError):
                delete_database(path)
        except OSError:
            break
    with closing(connect(":memory:", schema)) as database:
        return use(database)


def connect(path: Path | str, schema: str, wait: float = _WAIT_SECONDS) -> sqlite3.Connection:
    """Open or make a database. One that was made with another schema raises `DatabaseError`."""
    database = sqlite3.connect(path, timeout=wait, isolation_level=None)
    version = crc32(schema.encode()) >> 1
    try:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if _version(database) != version:
            with transaction(database):
                if _version(database) == 0:
                    for statement in (*schema.split(";"), f"PRAGMA user_version = {version}"):
                        database.execute(statement)
                elif _version(database) != version:
                    raise sqlite3.DatabaseError("it was written by another version")
    except BaseException:
        database.close()
        raise
    return database


@contextmanager
def transaction(database: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    database.execute(f"BEGIN {mode}")
    with database:
        yield


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def delete_database(path: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
