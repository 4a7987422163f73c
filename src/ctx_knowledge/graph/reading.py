"""An open graph: what it holds, and what it could not look at."""

import sqlite3
from collections import Counter
from functools import cached_property
from typing import Any

from ctx_knowledge.graph.classes import storable, suffix_of
from ctx_knowledge.graph.grammars import GRAMMARS
from ctx_knowledge.graph.observed import DAMAGED
from ctx_knowledge.graph.store import Edge, load_state
from ctx_knowledge.graph.surfaces import Paths
from ctx_knowledge.graph.survey import Survey
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.extras import how_to_install
from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.graph import Contents, PlacedSymbol

# For each outcome that leaves a source file's symbols and imports unknown, what to say of such files.
_UNSEEN = {
    "sparse": "left out by the sparse checkout",
    "outside": "not read, behind a committed link that leads outside the repository (see `ctx trust`)",
    "unreadable": "could not be read",
}
_NOT_FULLY_READ = ("missing", "errors", "skipped", *_UNSEEN)


class Graph:
    """`survey` is how the project is now, and `state` is what the graph was last built from."""

    def __init__(self, database: sqlite3.Connection, survey: Survey) -> None:
        self._database = database
        self.survey = survey
        self.project = survey.project
        self.state = load_state(database)

    @property
    def is_up_to_date(self) -> bool:
        """A file of tasks or entries that could not be read is tried again every time."""
        return self.state.versions == self.survey.versions and not self.state.faults

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        """The first value of each row that a query gives."""
        return [row[0] for row in self._database.execute(query, values)]

    def count(self, rows: str) -> int:
        """The number of rows in a table. A `WHERE` clause may follow its name."""
        return int(self.column(f"SELECT count(*) FROM {rows}")[0])

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.survey.listing.stamps)

    def knows(self, path: str) -> bool:
        return path in self.survey.listing.stamps

    def outcome_of(self, path: str) -> str:
        """How reading a file that the graph knows went. It is `symbols` where all of it was read."""
        return str(self.column("SELECT outcome FROM artifacts WHERE path = ?", path)[0])

    def classed_files(self) -> list[tuple[str, str]]:
        """Each file with its class, in order."""
        return [(str(path), str(kind)) for path, kind in self.rows("SELECT path, class FROM artifacts ORDER BY path")]

    def claims(self) -> list[tuple[int, str, str, str]]:
        """The size, layer and owner of each claim, smallest first, once for each of its surfaces."""
        return self.rows("SELECT size, layer, owner, surface FROM claims ORDER BY size, layer, owner, surface")

    def edges(self, layer: str | None = None) -> list[Edge]:
        """The edges of one layer, or of all."""
        rows = self.rows("SELECT * FROM edges WHERE layer = coalesce(?, layer)", layer)
        return [Edge(str(source), str(target), layer, int(times)) for source, target, layer, times in rows]

    def sources_of(self, path: str, layer: str) -> list[str]:
        """The files with an edge of this layer to `path`."""
        return self.column("SELECT source FROM edges WHERE target = ? AND layer = ? ORDER BY source", path, layer)

    def targets_of(self, path: str, layer: str) -> list[str]:
        """The files with an edge of this layer from `path`."""
        return self.column("SELECT target FROM edges WHERE source = ? AND layer = ? ORDER BY target", path, layer)

    def definitions_in(self, path: str) -> list[PlacedSymbol] | None:
        """What a file defines. It is `None` where nothing could read that, which is not the same as nothing."""
        symbols = self._symbols("path = ? AND kind != 'call'", path)
        if symbols or self.outcome_of(path) == "symbols":
            return symbols
        return None

    def symbols_named(self, name: str) -> tuple[list[PlacedSymbol], list[PlacedSymbol]]:
        """The definitions of a name, and the calls of anything that is spelt like its last part."""
        last_part = storable(name.rpartition(".")[2])
        definitions = []
        calls = []
        for symbol in self._symbols("substr(name, -?) = ?", len(last_part), last_part):
            if not _has_name(symbol, last_part):
                continue
            if symbol["kind"] == "call":
                calls.append(symbol)
            else:
                definitions.append(symbol)
        exact = [symbol for symbol in definitions if _has_name(symbol, name)]
        return exact or definitions, calls

    def _symbols(self, condition: str, *values: object) -> list[PlacedSymbol]:
        rows = self.rows(f"SELECT * FROM symbols WHERE {condition} ORDER BY path, line", *values)
        return [
            PlacedSymbol(path=str(path), name=str(name), kind=str(kind), line=int(line))
            for path, name, kind, line in rows
        ]

    @cached_property
    def _outcomes(self) -> Counter[str]:
        return Counter(dict(self.rows("SELECT outcome, count(*) FROM artifacts GROUP BY outcome")))

    def count_not_fully_read(self) -> int:
        return sum(self._outcomes[outcome] for outcome in _NOT_FULLY_READ)

    def contents(self) -> Contents:
        return Contents(
            built=self.state.built,
            roots=self.state.roots,
            roots_from=self.state.roots_from,
            history=self.state.history,
            observed=self.state.observed,
            commits=self.count("commits"),
            artifacts=self.count("artifacts"),
            classes=dict(self.rows("SELECT CAST(class AS TEXT), count(*) FROM artifacts GROUP BY class")),
            layers=dict(self.rows("SELECT layer, count(*) FROM edges GROUP BY layer")),
            symbols=self.count("symbols WHERE kind != 'call'"),
            no_extractor=self._outcomes["missing"],
            syntax_errors=self._outcomes["errors"],
            binary_or_huge=self._outcomes["skipped"],
            unseen=sum(self._outcomes[outcome] for outcome in _UNSEEN),
        )

    def stale(self) -> list[str]:
        """The files that have changed or gone since the graph was built. After a refresh there are none."""
        rows = self.rows("SELECT CAST(path AS TEXT), stamp, hash FROM artifacts")
        return [path for path, stamp, checksum in rows if self.survey.listing.differs(path, stamp, checksum)]

    def notes(self) -> list[str]:
        """What an answer about relations could not look at."""
        notes = []
        if self.state.history != "whole":
            notes.append(f"history is {self.state.history}")
        if self.state.observed.startswith("partial") or self.state.observed == DAMAGED:
            notes.append(f"observed coverage is {self.state.observed}")
        return notes + self.state.faults + self.notes_on_files()

    def notes_on_reading(self, path: str) -> list[str]:
        """Why the symbols and imports of one file are not all known, where something could be done about it."""
        outcome = self.outcome_of(path)
        if outcome == "missing" and suffix_of(path) in GRAMMARS:
            return [f"the symbols and imports of {path} are unknown; {how_to_install('symbols')}"]
        if outcome == "errors":
            return [f"{path} has syntax errors, so some of its symbols and imports may be missing"]
        if outcome == "skipped":
            return [f"{path} is binary or over 1 MiB, so its symbols and imports are unknown"]
        return []

    def notes_on_files(self) -> list[str]:
        """Which files could not be looked at."""
        notes = []
        for outcome, what in _UNSEEN.items():
            if self._outcomes[outcome]:
                paths = self.column("SELECT path FROM artifacts WHERE outcome = ?", outcome)
                notes.append(f"{counted(len(paths), 'source file')} {what}: {some_of(paths, most=3)}")

        closed = self.survey.listing.closed_folders
        if closed:
            notes.append(f"{counted(len(closed), 'folder')} could not be listed: {some_of(closed, most=3)}")

        outside = [root for root in self.state.roots if _leads_outside(root)]
        if outside:
            notes.append(f"source roots outside the project are not read: {some_of(outside)}")
        return notes


def _has_name(symbol: PlacedSymbol, name: str) -> bool:
    """`Booking.refund` has that name, and also the name `refund`."""
    return f".{symbol['name']}".endswith(f".{name}")


def _leads_outside(root: str) -> bool:
    has_drive_letter = root[1:2] == ":"
    return root.startswith(("/", "~")) or has_drive_letter or ".." in root.split("/")
