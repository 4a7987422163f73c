"""An open graph. Every answer from it rechecks the files that it names."""

import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from ctx_knowledge.graph.history import head_of
from ctx_knowledge.graph.store import GRAPH_NAME, SCHEMA, get_meta
from ctx_knowledge.project.cache import CACHE_NAME
from ctx_knowledge.project.database import connect, transaction
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.stamps import checksum_of, stamp_of

Result = TypeVar("Result")


class NoGraph(CtxError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "run `ctx graph build`")


class Symbol(NamedTuple):
    path: str
    name: str
    kind: str
    line: int


class Graph:
    def __init__(self, project: Project, database: sqlite3.Connection) -> None:
        self.project, self.database = project, database

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.database.execute(query, values)]

    def meta(self, key: str) -> Any:
        return get_meta(self.database, key)

    def knows(self, path: str) -> bool:
        return bool(self.rows("SELECT 1 FROM artifacts WHERE path = ?", path.encode(errors="replace").decode()))

    def stale(self, paths: Iterable[str] | None = None) -> list[str]:
        """Those of `paths`, or of all the artifacts, whose contents are not what was read."""
        query = "SELECT path, stamp, hash, pending FROM artifacts"
        rows = (
            self.rows(query)
            if paths is None
            else [r for p in dict.fromkeys(paths) for r in self.rows(f"{query} WHERE path = ?", p)]
        )
        top = f"{self.project.top}/"
        doubtful = (row for row in rows if row[3] or not row[1] or stamp_of(top + row[0]) != row[1])
        return [path for path, _, checksum, pending in doubtful if pending or checksum_of(top + path) != checksum]

    def notes(self, *, about_layers: bool = True) -> list[str]:
        """What every answer should be read with."""
        history, observed, built = self.meta("history"), self.meta("observed"), "since `ctx graph build`"
        notes = {f"there are new commits {built}": head_of(self.project.top) != self.meta("head")}
        if about_layers:
            notes[f"history is {history}"] = history != "whole"
            notes[f"observed coverage is {observed}"] = observed.startswith("partial")
            notes[f"tasks' surfaces have changed {built}"] = surfaces_checksum(self.project) != self.meta("tasks")
        return [note for note, holds in notes.items() if holds]

    def definitions_in(self, path: str) -> list[Symbol] | None:
        """`None` where nothing could read them, which is not the same as there being none."""
        symbols = list(
            map(Symbol._make, self.rows("SELECT * FROM symbols WHERE path = ? AND kind != 'call' ORDER BY line", path))
        )
        return (
            symbols
            if symbols or self.column("SELECT outcome FROM artifacts WHERE path = ?", path) == ["symbols"]
            else None
        )

    def symbols_named(self, name: str) -> tuple[list[Symbol], list[Symbol]]:
        """The definitions of a name, and the calls of anything that is spelt like it."""
        last = name.rpartition(".")[2]
        found = list(
            map(
                Symbol._make,
                self.rows("SELECT * FROM symbols WHERE substr(name, -?) = ? ORDER BY path, line", len(last), last),
            )
        )
        defined = [symbol for symbol in found if symbol.kind != "call" and f".{symbol.name}".endswith(f".{last}")]
        exact = [symbol for symbol in defined if f".{symbol.name}".endswith(f".{name}")]
        return exact or defined, [symbol for symbol in found if symbol.kind == "call" and symbol.name == last]

    def unread(self) -> dict[str, int]:
        """How many source files have no symbols stored, for each reason."""
        counts = dict(self.rows("SELECT outcome, count(*) FROM artifacts GROUP BY outcome"))
        names = {"no_extractor": "missing", "syntax_errors": "errors", "binary_or_huge": "skipped"}
        return {name: counts.get(outcome, 0) for name, outcome in names.items()}

    def status(self) -> dict[str, Any]:
        return {
            **{key: self.meta(key) for key in ("built", "roots", "roots_from", "history", "observed")},
            "commits": self.column("SELECT count(*) FROM commits")[0],
            "artifacts": self.column("SELECT count(*) FROM artifacts")[0],
            "classes": dict(self.rows("SELECT class, count(*) FROM artifacts GROUP BY class")),
            "layers": dict(self.rows("SELECT layer, count(*) FROM edges GROUP BY layer")),
            "symbols": self.column("SELECT count(*) FROM symbols WHERE kind != 'call'")[0],
            **self.unread(),
        }

    def report(self) -> dict[str, Any]:
        return self.status() | {"stale": self.stale(), "notes": self.notes()}


def surfaces_checksum(project: Project) -> int:
    """Over the lines of TASKS.md that the graph draws on, so that ticking a task does not outdate it."""
    text = read_if_present(project.file("TASKS.md")) or ""
    return crc32("".join(re.findall(r"(?i)- (?:surface|scope):.*", text)).encode())


def with_graph(project: Project, use: Callable[[Graph], Result]) -> Result:
    path = project.top / CACHE_NAME / GRAPH_NAME
    if not path.is_file():
        raise NoGraph("no graph has been built")
    try:
        with closing(connect(path, SCHEMA)) as database:
            if database.execute("SELECT 1 FROM artifacts WHERE pending").fetchone():
                _try_refreshing(project, database)
            with transaction(database, "DEFERRED"):
                if not get_meta(database, "built"):
                    raise NoGraph("no build of the graph has finished")
                return use(Graph(project, database))
    except sqlite3.DatabaseError as error:
        raise NoGraph(f"the graph cannot be read: {error}") from None


def _try_refreshing(project: Project, database: sqlite3.Connection) -> None:
    """During a build, or on a read-only checkout, the files stay pending and are reported as stale."""
    from ctx_knowledge.graph.build import finish_refreshes

    database.execute("PRAGMA busy_timeout = 100")
    with suppress(sqlite3.OperationalError):
        finish_refreshes(database, project.top)
    database.execute("PRAGMA busy_timeout = 10000")
