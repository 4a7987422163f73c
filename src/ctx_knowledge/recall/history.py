"""What git knows about the entries: the commits and files that cite them, and the commits that wrote them.

This index stores names (see citations.py) and not entries, so it stays valid however the pages change.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import NamedTuple, TypeVar

from ctx_knowledge.project.database import connect, transaction
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import is_shallow
from ctx_knowledge.project.repository import is_before_first_commit, repository_top
from ctx_knowledge.recall import history_schema
from ctx_knowledge.recall.caches import read_setting, with_cache
from ctx_knowledge.recall.history_schema import BESIDE, MOST_COMMITS, Layout, is_fresh, layout_of
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.postings import Likeness, Postings

Result = TypeVar("Result")

_NO_REPOSITORY = "this is no git repository, so citations and history were not looked at"
_UNFINISHED = "git's history is not all indexed yet, so some citations may be missing; a later call goes on"
_SHALLOW = "this is a shallow clone, so citations in older commits were not looked at"
_CUT_SHORT = f"citations in commits before the latest {MOST_COMMITS:,} were not looked at"
_LISTED = "(SELECT value FROM json_each(?))"
_NEWEST_FIRST = "ORDER BY time DESC, sha"


class Commit(NamedTuple):
    """A commit that cites or writes entries. `size` is how many files it changed."""

    sha: str
    time: int
    size: int
    cited: frozenset[str]
    written: frozenset[str]


class FileCitation(NamedTuple):
    path: str
    line: int
    name: str


class History:
    """Queries of the index of git's history. `notes` say what that index lacks."""

    def __init__(self, database: sqlite3.Connection, layout: Layout, notes: list[str]) -> None:
        self._database = database
        self.layout = layout
        self.notes = notes

    @property
    def has_commits(self) -> bool:
        return bool(read_setting(self._database, "head"))

    def latest(self, most: int) -> list[Commit]:
        return self._commits(f"1 {_NEWEST_FIRST} LIMIT ?", most)

    def commits_like(self, counts: Mapping[str, int], most: int) -> dict[Commit, Likeness]:
        """The commits whose messages and paths are most like a text with these term counts."""
        nearest = Postings(self._database).nearest(counts, most)
        return {self._commits("row = ?", row)[0]: likeness for row, likeness in nearest.items()}

    def names_cited_beside(self, counts: Mapping[str, int], most: int) -> dict[str, float]:
        """The names that files cite among words most like a text with these term counts, each with its cosine."""
        nearest = Postings(self._database, BESIDE).nearest(counts, most)
        names = self._database.execute(f"SELECT * FROM cited_names WHERE row IN {_LISTED}", [json.dumps(list(nearest))])
        return {name: nearest[row].cosine for row, name in names}

    def commits_changing(self, path: str, most: int) -> list[Commit]:
        """The latest commits that changed a file, or a file in a folder."""
        changed = "SELECT row FROM changes WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')"
        return self._commits(f"row IN ({changed}) {_NEWEST_FIRST} LIMIT ?2", path, most)

    def commits_citing(self, names: Iterable[str]) -> list[Commit]:
        citing = f"SELECT row FROM links WHERE is_citation AND name IN {_LISTED}"
        return self._commits(f"row IN ({citing}) {_NEWEST_FIRST}", json.dumps(list(names)))

    def files_citing(self, names: Iterable[str]) -> list[FileCitation]:
        return self._file_citations(f"name IN {_LISTED} ORDER BY path, line", json.dumps(list(names)))

    def citations_under(self, folder: str, most: int) -> list[FileCitation]:
        return self._file_citations("path > ?1 || '/' AND path < ?1 || '0' ORDER BY path, name LIMIT ?2", folder, most)

    def count_citations(self, names: Iterable[str]) -> dict[str, int]:
        """How many commits and files cite each name. One that none cites is left out."""
        query = """
            SELECT value,
                (SELECT count(*) FROM links WHERE name = value AND is_citation)
                + (SELECT count(*) FROM file_citations WHERE name = value) AS total
            FROM json_each(?) WHERE total > 0
        """
        return dict(self._database.execute(query, [json.dumps(list(names))]))

    def files_named(self, name: str) -> list[str]:
        """The tracked files that have this last name."""
        return [path for (path,) in self._database.execute("SELECT path FROM files WHERE name = ?", [name])]

    def _commits(self, condition: str, *values: object) -> list[Commit]:
        commits = []
        for row, sha, time, size in self._database.execute(f"SELECT * FROM commits WHERE {condition}", values):
            links = self._database.execute("SELECT name, is_citation FROM links WHERE row = ?", [row]).fetchall()
            cited = frozenset(name for name, is_citation in links if is_citation)
            written = frozenset(name for name, is_citation in links if not is_citation)
            commits.append(Commit(sha=sha, time=time, size=size, cited=cited, written=written))
        return commits

    def _file_citations(self, condition: str, *values: object) -> list[FileCitation]:
        found = self._database.execute(f"SELECT path, line, name FROM file_citations WHERE {condition}", values)
        return list(map(FileCitation._make, found))


def with_history(index: Index, use: Callable[[History], Result]) -> Result:
    """Run `use` on the history as of HEAD. Where git cannot be asked, that history is empty and says so."""
    top = index.project.top
    layout = layout_of(index)
    repository = repository_top(top)
    if repository is None:
        return _without_history(layout, [_NO_REPOSITORY], use)
    if is_before_first_commit(repository):
        return _without_history(layout, [], use)
    if index.lacks_entries:  # Which numbers to look for is not known yet.
        return _without_history(layout, [_UNFINISHED], use)

    def on_database(database: sqlite3.Connection) -> Result:
        notes = _refresh(index, database, layout)
        with transaction(database, "DEFERRED"):
            return use(History(database, layout, notes))

    return with_cache(top, history_schema.NAME, history_schema.SCHEMA, index.deadline, on_database)


def _refresh(index: Index, database: sqlite3.Connection, layout: Layout) -> list[str]:
    """Bring the history up to date, and say what it still lacks."""
    top = index.project.top
    notes = []
    if not is_fresh(database, top, layout):
        from ctx_knowledge.recall.history_indexing import catch_up

        try:
            catch_up(database, top, layout, index.deadline)
        except TimeoutError:
            index.lacks_history = True
            notes.append(_UNFINISHED)
        except CtxError as error:
            notes.append(f"citations and history may be missing: {error}")
    if is_shallow(top):
        notes.append(_SHALLOW)
    if read_setting(database, "cut short"):
        notes.append(_CUT_SHORT)
    return notes


def _without_history(layout: Layout, notes: list[str], use: Callable[[History], Result]) -> Result:
    with closing(connect(":memory:", history_schema.SCHEMA)) as database:
        return use(History(database, layout, notes))
