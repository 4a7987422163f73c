"""The index for a caller that has other work to do, and would sooner have a partial answer than wait."""

import sqlite3
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from ctx_knowledge.project.database import is_busy, transaction
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall import schema
from ctx_knowledge.recall.caches import with_cache
from ctx_knowledge.recall.deadline import Deadline
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.indexing import TooMuchToRead, refresh
from ctx_knowledge.recall.listing import Listing

Result = TypeVar("Result")

# Changed pages are read again if together they are no larger than this: about a thousand entries.
_MOST_BYTES_READ = 1_000_000
_SECONDS_TO_INDEX = 0.5
_SECONDS_TO_OPEN = 0.1


class Glance(NamedTuple, Generic[Result]):
    """`is_whole` says that the index had every entry as it now is. `answer` is `None` if it could not be opened."""

    answer: Result | None
    is_whole: bool


def glance_at_index(project: Project, use: Callable[[Index], Result]) -> Glance[Result]:
    """Run `use` on the index. It is brought up to date only if that is quick, and nobody else is doing it."""

    def on_database(database: sqlite3.Connection) -> Glance[Result]:
        if _is_in_memory(database):  # The cache is busy or cannot be written, so whatever was indexed would be lost.
            return Glance(None, is_whole=False)
        is_fresh = _refresh_if_quick(project, database)
        with transaction(database, "DEFERRED"):
            index = Index(project, database, Listing(roots=[], places=[], inbox=[]), Deadline(0))
            return Glance(use(index), is_whole=is_fresh and not index.lacks_entries)

    return with_cache(project.top, schema.NAME, schema.SCHEMA, Deadline(_SECONDS_TO_OPEN), on_database)


def _refresh_if_quick(project: Project, database: sqlite3.Connection) -> bool:
    try:
        refresh(project, database, Deadline(_SECONDS_TO_INDEX), most_bytes=_MOST_BYTES_READ)
    except TooMuchToRead:
        return False
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
        return False
    return True


def _is_in_memory(database: sqlite3.Connection) -> bool:
    _, _, file = database.execute("PRAGMA database_list").fetchone()
    return not file
