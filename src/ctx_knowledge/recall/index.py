"""The index of a project's entries. It brings itself up to date from the files before every use."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.gaps import Gap, absent_roots, unread_theme
from ctx_knowledge.knowledge.inbox import gaps_among
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.project.database import transaction
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall import schema
from ctx_knowledge.recall.caches import read_setting, with_cache
from ctx_knowledge.recall.deadline import Deadline
from ctx_knowledge.recall.indexing import has_unfinished_pages, refresh
from ctx_knowledge.recall.listing import Listing, PageStamps
from ctx_knowledge.recall.postings import Postings
from ctx_knowledge.recall.schema import CURRENT, IS_GLOB
from ctx_knowledge.results.kinds import KindName

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.decay import Surfaces
    from ctx_knowledge.results.search import IndexedEntry

Result = TypeVar("Result")
# A value of an anchor, and the row of the entry that has it.
Anchor = tuple[str, int]

# Where an entry has copies on several pages, `min` makes SQLite take the line and theme from the first.
_COLUMNS = """
    row, id, kind, timestamp, date, title, superseded, stale, size, min(path), line, theme,
    status, origin, distance, is_personal
"""
_LISTED = "(SELECT value FROM json_each(?))"


class Indexed(NamedTuple):
    """An entry as the index has it. `theme` is a slug path, and empty in a root.

    `status` is empty for one that simply holds, and `origin` for one of this project, whose `distance` is 0.
    """

    row: int
    id: str
    kind: KindName
    timestamp: str
    date: str
    title: str
    superseded: bool
    stale: bool
    size: int
    path: str
    line: int
    theme: str
    status: str
    origin: str
    distance: int
    is_personal: bool

    @property
    def labels(self) -> list[str]:
        """What a reader must be told beside its title."""
        labels = []
        if self.status:
            labels.append(self.status)
        if self.origin:
            labels.append(f"from {self.origin}")
        return labels

    @property
    def place(self) -> str:
        return place(Path(self.path), self.line)

    @property
    def is_current(self) -> bool:
        """Whether it may be offered to a reader who did not ask for it by name."""
        return not (self.superseded or self.stale)

    def as_json(self) -> "IndexedEntry":
        indexed: IndexedEntry = {
            "id": self.id,
            "kind": self.kind,
            "timestamp": self.timestamp,
            "title": self.title,
            "path": place(Path(self.path)),
            "line": self.line,
            "theme": self.theme or None,
            "superseded": bool(self.superseded),
            "stale": bool(self.stale),
        }
        if self.status:
            indexed["status"] = self.status
        if self.origin:
            indexed["origin"] = self.origin
        return indexed


class IndexedTheme(NamedTuple):
    kind: Kind
    slug: str
    name: str
    gist: str
    path: Path


def with_index(project: Project, use: Callable[["Index"], Result], deadline: float | None = None) -> Result:
    """Run `use` on a fresh index that holds still meanwhile. It runs again if the cache proves damaged.

    With a `deadline` in seconds, indexing stops then and goes on in a later call. `Index.is_partial` tells.
    """
    until = Deadline(deadline)

    def on_database(database: sqlite3.Connection) -> Result:
        pages = refresh(project, database, until)
        with transaction(database, "DEFERRED"):
            return use(Index(project, database, pages, until))

    return with_cache(project.top, schema.NAME, schema.SCHEMA, until, on_database)


class Index:
    """Queries of the index of entries. Only `recall` uses `database` and `entries`, which take SQL."""

    def __init__(self, project: Project, database: sqlite3.Connection, pages: Listing, deadline: Deadline) -> None:
        self.project = project
        self.database = database
        self.deadline = deadline
        self.postings = Postings(database)
        self.lacks_history = False
        self.roots = pages.roots
        self._pages = pages
        self._by_row: dict[int, Indexed] = {}
        self._anchors_by_row: dict[int, defaultdict[str, list[str]]] = {}
        self._newest: dict[tuple[str | None, int], list[Indexed]] = {}

    # Entries

    def entries(self, where: str = "1", values: Iterable[object] = (), order: str = "path, line") -> list[Indexed]:
        query = f"SELECT {_COLUMNS} FROM entries JOIN places USING (row) WHERE {where} GROUP BY row ORDER BY {order}"
        return list(map(Indexed._make, self.database.execute(query, tuple(values))))

    def at_rows(self, rows: Iterable[int]) -> list[Indexed]:
        wanted = list(rows)
        unread = [row for row in wanted if row not in self._by_row]
        if unread:
            for entry in self.entries(f"row IN {_LISTED}", [json.dumps(unread)]):
                self._by_row[entry.row] = entry
        return [self._by_row[row] for row in wanted]

    def with_id(self, id: str) -> Indexed | None:
        entries = self._entries_with(self.anchors_among("name", [id.lower()]))
        return entries[0] if entries else None

    def _entries_with(self, anchors: Iterable[Anchor]) -> list[Indexed]:
        return self.at_rows(row for _, row in anchors)

    def newest(self, kind: str | None = None, limit: int = 0) -> list[Indexed]:
        """Current entries, newest first and then those with no date. A `limit` of 0 gives them all."""
        if (kind, limit) not in self._newest:
            self._newest[kind, limit] = self._read_newest(kind, limit)
        return list(self._newest[kind, limit])

    def _read_newest(self, kind: str | None, limit: int) -> list[Indexed]:
        where = f"{CURRENT} AND kind = coalesce(?, kind)"
        oldest = ""
        if limit:  # The date of the last one to be given spares sorting them all.
            last = f"SELECT date FROM entries WHERE {where} ORDER BY date DESC LIMIT 1 OFFSET ?"
            for (date,) in self.database.execute(last, (kind, limit - 1)):
                oldest = date
        recent = f"row IN (SELECT row FROM entries WHERE {where} AND date >= ?)"
        order = f"date DESC, distance, theme != '', path, line LIMIT {limit or -1}"
        return self.entries(recent, [kind, oldest], order=order)

    def content(self, entry: Indexed) -> str:
        return str(self.database.execute("SELECT content FROM contents WHERE row = ?", [entry.row]).fetchone()[0])

    def contents(self) -> dict[int, str]:
        """The content at every row."""
        return dict(self.database.execute("SELECT row, content FROM contents"))

    def words(self) -> dict[int, list[str]]:
        """What a search looks through at every row: the stems of the title, those of the body, and the joined forms."""
        found = self.database.execute("SELECT rowid, title, body, joined FROM words")
        return {row: columns for row, *columns in found}

    @property
    def size(self) -> int:
        return self.postings.size

    def count_current(self, kind: str | None = None) -> int:
        query = f"SELECT count(*) FROM entries WHERE {CURRENT} AND kind = coalesce(?, kind)"
        return int(self.database.execute(query, [kind]).fetchone()[0])

    def count_withheld(self) -> int:
        """How many entries are superseded or stale."""
        return len(self._withheld_rows)

    def is_current(self, row: int) -> bool:
        return row not in self._withheld_rows

    def ids_loaded_by(self, client: str) -> set[str]:
        """The rules that this client gives to its agent by itself, and their copies in other clients' folders."""
        wordings = []
        for _, row in self.anchors_among("loaded by", [client]):
            wordings += self.anchors_of(row, "rule")
        rules = self._entries_with(self.anchors_among("rule", wordings))
        return {entry.id for entry in rules}

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many entries have each term. One that none has is left out."""
        return self.postings.frequencies(terms)

    @cached_property
    def _withheld_rows(self) -> frozenset[int]:
        return frozenset(row for (row,) in self.database.execute(f"SELECT row FROM entries WHERE NOT ({CURRENT})"))

    # Anchors, whose sorts are listed in schema.py

    def anchors(self, sort: str) -> list[Anchor]:
        return self._anchors_where("sort = ?", sort)

    def anchored(self, sort: str) -> list[tuple[str, Indexed]]:
        """Each anchor of this sort that a current entry has, with that entry."""
        anchors = [(value, row) for value, row in self.anchors(sort) if self.is_current(row)]
        entries = self._entries_with(anchors)
        return [(value, entry) for (value, _), entry in zip(anchors, entries, strict=True)]

    def anchors_among(self, sort: str, values: Iterable[str]) -> list[Anchor]:
        wanted = list(values)
        if not wanted:
            return []
        return self._anchors_where(f"sort = ? AND value IN {_LISTED}", sort, json.dumps(wanted))

    def anchors_starting(self, sort: str, prefix: str) -> list[Anchor]:
        # 1114111 is the last code point, so it sorts after whatever follows the prefix.
        return self._anchors_where("sort = ?1 AND value >= ?2 AND value < ?2 || char(1114111)", sort, prefix)

    def anchors_of(self, row: int, sort: str) -> list[str]:
        if row not in self._anchors_by_row:
            anchors = defaultdict(list)
            query = "SELECT sort, value FROM anchors INDEXED BY anchors_by_row WHERE row = ? ORDER BY sort, value"
            for own_sort, value in self.database.execute(query, [row]):
                anchors[own_sort].append(value)
            self._anchors_by_row[row] = anchors
        return self._anchors_by_row[row][sort]

    def anchor_values(self, sort: str) -> list[str]:
        query = "SELECT DISTINCT value FROM anchors WHERE sort = ? ORDER BY value"
        return [value for (value,) in self.database.execute(query, [sort])]

    def few_anchor_values(self, sort: str) -> list[str]:
        """Like `anchor_values`, but quicker where thousands of entries share a few values."""
        least = "SELECT min(value) FROM anchors WHERE sort = ?"
        values = []
        (value,) = self.database.execute(least, [sort]).fetchone()
        while value is not None:
            values.append(value)
            (value,) = self.database.execute(f"{least} AND value > ?", [sort, value]).fetchone()
        return values

    @cached_property
    def glob_surfaces(self) -> dict[str, list[int]]:
        """The rows that have each surface that is a pattern."""
        rows = defaultdict(list)
        query = f"SELECT value, row FROM anchors INDEXED BY anchors_that_are_globs WHERE sort = ? AND {IS_GLOB}"
        for value, row in self.database.execute(query, ["surface"]):
            rows[value].append(row)
        return rows

    @cached_property
    def surfaces(self) -> list[str]:
        return self.anchor_values("surface")

    @cached_property
    def files(self) -> "Surfaces":
        from ctx_knowledge.knowledge.decay import Surfaces

        return Surfaces(self.project.top)

    @cached_property
    def missing_surfaces(self) -> list[str]:
        return [surface for surface in self.surfaces if not self.files.exists(surface)]

    def _anchors_where(self, condition: str, *values: str) -> list[Anchor]:
        return self.database.execute(f"SELECT value, row FROM anchors WHERE {condition}", values).fetchall()

    # Pages

    @property
    def version(self) -> str:
        """A value that changes when any page does."""
        return read_setting(self.database, "version")

    @property
    def stamps(self) -> PageStamps:
        """The pages' stamps, as they were when the index was refreshed a moment ago."""
        return self._pages.page_stamps()

    @property
    def is_partial(self) -> bool:
        """Whether the deadline came before every entry was indexed, or all the history that was asked for."""
        return self.lacks_entries or self.lacks_history

    @cached_property
    def lacks_entries(self) -> bool:
        return has_unfinished_pages(self.database)

    @cached_property
    def themes(self) -> list[IndexedTheme]:
        slugs = dict(self.database.execute("SELECT path, theme FROM pages"))
        themes = []
        for kind, name, gist, path in self._theme_bullets:
            if path in self._pages.places:
                themes.append(IndexedTheme(kind=kind, slug=slugs.get(path, ""), name=name, gist=gist, path=Path(path)))
        return themes

    @cached_property
    def gaps(self) -> list[str]:
        """Why an answer from this index may be missing entries."""
        gaps = [gap for _, gap in self._gaps_in_pages]
        for _, name, _, path in self._theme_bullets:
            if path not in self._pages.places:
                gaps.append(unread_theme(name, Path(path)))
        gaps.extend(absent_roots(self.project))
        gaps.extend(gaps_among(self.project, self._pages.inbox))
        return list(map(str, gaps))

    @cached_property
    def personal_gaps(self) -> list[str]:
        """Those of the gaps that are in the user's own folders."""
        gaps = []
        for path, gap in self._gaps_in_pages:
            holder = self._pages.places[path]
            if isinstance(holder, BorrowedPlace) and holder.origin and holder.origin.is_personal:
                gaps.append(str(gap))
        return gaps

    @cached_property
    def _gaps_in_pages(self) -> list[tuple[str, Gap]]:
        gaps: list[tuple[str, Gap]] = []
        for path, found in sorted(self.database.execute("SELECT path, gaps FROM pages WHERE gaps != '[]'")):
            for line, message in json.loads(found):
                gaps.append((path, Gap(Path(path), line, message)))
        return gaps

    @cached_property
    def _theme_bullets(self) -> list[tuple[Kind, str, str, str]]:
        """The kind, name, gist and path of each theme that a page lists, whether or not its file is there."""
        listed = dict(self.database.execute("SELECT path, bullets FROM pages WHERE bullets != '[]'"))
        bullets = []
        for page, holder in self._pages.places.items():
            if page not in listed:
                continue
            for name, gist, path in json.loads(listed[page]):
                bullets.append((holder.kind, name, gist, path))
        return bullets
