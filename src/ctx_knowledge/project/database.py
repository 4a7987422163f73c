"""SQLite files in the cache. One that is damaged, old or unwritable costs only time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from ctx_knowledge.project.cache import cache_in, delete_database
from ctx_knowledge.project.errors import CtxError

Result = TypeVar("Result")
_WAIT_SECONDS = 10
# One with the file that is there, and one with a new file.
_ATTEMPTS_ON_DISK = 2


def with_cached_database(
    top: Path, name: str, schema: str, use: Callable[[sqlite3.Connection], Result], wait: float = _WAIT_SECONDS
) -> Result:
    """Run `use` on the cached database, else on a new one in its place, else on one in memory.

    `wait` is how many seconds to wait for another process that is writing to it.
    """
    for _ in range(_ATTEMPTS_ON_DISK):
        try:
            path = cache_in(top) / name
            with closing(connect(path, schema, wait)) as database:
                return use(database)
        except CtxError:
            raise
        except OSError:
            break
        except Exception as error:  # Damaged rows can cause any error. If it is a bug of ours, it recurs in memory.
            if isinstance(error, sqlite3.Error) and is_busy(error):
                break
            with suppress(OSError):
                delete_database(path)
    with closing(connect(":memory:", schema)) as database:
        return use(database)


def connect(path: Path | str, schema: str, wait: float = _WAIT_SECONDS) -> sqlite3.Connection:
    """Open or make a database. One that was made with another schema raises `DatabaseError`."""
    database = sqlite3.connect(path, timeout=wait, isolation_level=None)
    try:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        _require_schema(database, schema)
    except BaseException:
        database.close()
        raise
    return database


@contextmanager
def transaction(database: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """Commit when the block ends, or roll back if it raises. `DEFERRED` is for one that only reads."""
    database.execute(f"BEGIN {mode}")
    with database:
        yield


def is_busy(error: sqlite3.Error) -> bool:
    """Whether the error says that another process holds the database."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code == sqlite3.SQLITE_BUSY


def _require_schema(database: sqlite3.Connection, schema: str) -> None:
    wanted = crc32(schema.encode()) >> 1  # SQLite keeps a signed number.
    if _version(database) == wanted:
        return
    with transaction(database):
        found = _version(database)  # Another process may have made the tables while we waited.
        if found == 0:
            for statement in schema.split(";"):
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {wanted}")
        elif found != wanted:
            raise sqlite3.DatabaseError("it was written by another version")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
