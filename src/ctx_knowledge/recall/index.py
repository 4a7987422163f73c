"""The index of a project's entries. It brings itself up to date from the files before every use."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.roots import Root, roots_of
from ctx_knowledge.knowledge.tree import slug_in, theme_files
from ctx_knowledge.project.database import transaction, with_cached_database
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.stamps import stamp_of

INDEX_NAME = "entries.sqlite"
# An entry is keyed by its text and placed apart from that, so a fold or a new neighbour indexes nothing again.
# A change to this text rebuilds every index, so raise the number in it when entries or terms are read differently.
SCHEMA = """
-- Reading 1
CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT, hash BLOB, theme TEXT, bullets TEXT, gaps TEXT);
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, hash BLOB UNIQUE, id TEXT, kind TEXT, timestamp TEXT, date TEXT, title TEXT,
    superseded INTEGER, stale INTEGER, size INTEGER
);
CREATE TABLE contents (row INTEGER PRIMARY KEY, content TEXT);
CREATE TABLE places (path TEXT, line INTEGER, row INTEGER, theme TEXT, PRIMARY KEY (path, line)) WITHOUT ROWID;
CREATE INDEX places_by_row ON places (row);
CREATE TABLE anchors (sort TEXT, value TEXT, row INTEGER, PRIMARY KEY (sort, value, row)) WITHOUT ROWID;
CREATE INDEX anchors_by_row ON anchors (row);
CREATE VIRTUAL TABLE words USING fts5 (title, body, joined, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, 'row')
"""
_COLUMNS = "row, id, kind, timestamp, date, title, superseded, stale, size, path, line, theme"

Result = TypeVar("Result")


class Indexed(NamedTuple):
    """An entry as the index has it. `theme` is a slug path, and empty in a root."""

    row: int
    id: str
    kind: str
    timestamp: str
    date: str
    title: str
    superseded: bool
    stale: bool
    size: int
    path: str
    line: int
    theme: str

    @property
    def place(self) -> str:
        return place(Path(self.path), self.line)

    def as_json(self) -> dict[str, object]:
        identity = {"id": self.id, "kind": self.kind, "timestamp": self.timestamp, "title": self.title}
        where = {"path": place(Path(self.path)), "line": self.line, "theme": self.theme or None}
        return identity | where | {"superseded": bool(self.superseded), "stale": bool(self.stale)}


class IndexedTheme(NamedTuple):
    kind: Kind
    slug: str
    name: str
    gist: str
    path: Path


class Index:
    def __init__(self, project: Project, database: sqlite3.Connection) -> None:
        self.project, self.database = project, database
        self._anchors: dict[str, list[tuple[str, int]]] = {}
        self.roots = roots_of(project)
        self._pages = {str(path): root for root in self.roots for path in (root.path, *theme_files(root)[0])}

    def entries(self, where: str = "1", values: Iterable[object] = (), order: str = "path, line") -> list[Indexed]:
        query = f"SELECT {_COLUMNS} FROM entries JOIN places USING (row) WHERE {where} GROUP BY row ORDER BY {order}"
        return list(map(Indexed._make, self.database.execute(query, tuple(values))))

    def at_rows(self, rows: Iterable[int]) -> list[Indexed]:
        wanted = list(rows)
        found = {e.row: e for e in self.entries("row IN (SELECT value FROM json_each(?))", [json.dumps(wanted)])}
        return [found[row] for row in wanted]

    def content(self, entry: Indexed) -> str:
        return str(self.database.execute("SELECT content FROM contents WHERE row = ?", [entry.row]).fetchone()[0])

    def anchors(self, sort: str) -> list[tuple[str, int]]:
        if sort not in self._anchors:
            self._anchors[sort] = self.database.execute(
                "SELECT value, row FROM anchors WHERE sort = ?", [sort]
            ).fetchall()
        return self._anchors[sort]

    def anchors_of(self, entry: Indexed, sort: str) -> list[str]:
        found = self.database.execute(
            "SELECT value FROM anchors INDEXED BY anchors_by_row WHERE row = ? AND sort = ?", (entry.row, sort)
        )
        return [value for (value,) in found]

    @cached_property
    def files(self) -> Surfaces:
        return Surfaces(self.project.top)

    @cached_property
    def themes(self) -> list[IndexedTheme]:
        return [theme for theme in self._listed if str(theme.path) in self._pages]

    @property
    def gaps(self) -> list[str]:
        """Why an answer from this index may be missing entries."""
        pages = self.database.execute("SELECT path, gaps FROM pages WHERE gaps != '[]'")
        gaps = [f"{place(Path(path), line)}: {text}" for path, found in pages for line, text in json.loads(found)]
        unread = (theme for theme in self._listed if str(theme.path) not in self._pages)
        return gaps + [f'{place(theme.path)}: the file of theme "{theme.name}" cannot be read' for theme in unread]

    @cached_property
    def _listed(self) -> list[IndexedTheme]:
        return list(self._read_bullets())

    def _read_bullets(self) -> Iterator[IndexedTheme]:
        slugs = dict(self.database.execute("SELECT path, theme FROM pages"))
        listed = dict(self.database.execute("SELECT path, bullets FROM pages WHERE bullets != '[]'"))
        for page, root in self._pages.items():
            for name, gist, path in json.loads(listed.get(page, "[]")):
                yield IndexedTheme(root.kind, slugs.get(path, ""), name, gist, Path(path))

    def refresh(self) -> None:
        stamps = {path: stamp_of(path) for path in self._pages if Path(path).exists()}
        known = dict(self.database.execute("SELECT path, stamp FROM pages"))
        if known == stamps and all(stamps.values()):
            return
        with transaction(self.database):
            hashes = dict(self.database.execute("SELECT path, hash FROM pages"))
            changed: dict[str, str | None] = dict.fromkeys(hashes.keys() - stamps.keys())
            for path, stamp in stamps.items():
                if not stamp or stamp != known.get(path):
                    text = read_if_present(Path(path)) or ""
                    digest = fingerprint(self._pages[path].kind, text)
                    if digest != hashes.get(path):
                        changed[path] = text
                    self._note(path, self._pages[path], stamp, digest)
            if changed:
                from ctx_knowledge.recall.indexing import store_pages

                store_pages(self.database, self._pages, changed)

    def _note(self, path: str, root: Root, stamp: str, digest: bytes) -> None:
        self.database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, '[]', '[]')"
            " ON CONFLICT DO UPDATE SET stamp = excluded.stamp, hash = excluded.hash",
            (path, stamp, digest, slug_in(root, Path(path))),
        )


def with_index(project: Project, use: Callable[[Index], Result]) -> Result:
    """Run `use` on a fresh index that holds still meanwhile. It runs again if the cache proves damaged."""

    def on_database(database: sqlite3.Connection) -> Result:
        index = Index(project, database)
        index.refresh()
        with transaction(database, "DEFERRED"):
            return use(index)

    return with_cached_database(project.top, INDEX_NAME, SCHEMA, on_database)


def fingerprint(kind: Kind, text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16, person=kind.name.encode()).digest()
