"""Putting changed pages and their entries into the index. Secrets are masked on the way, so it holds none."""

import json
import os
import sqlite3
from collections.abc import Sequence, Set
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.knowledge.borrowed.twins import as_judged, claims_of
from ctx_knowledge.knowledge.places import Place
from ctx_knowledge.knowledge.records.standing import RETIRED
from ctx_knowledge.knowledge.serving import served_entries
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.recall.anchoring import anchors_for
from ctx_knowledge.recall.caches import write_setting
from ctx_knowledge.recall.deadline import Deadline
from ctx_knowledge.recall.postings import Document, Postings, Vector, unit, vector_of
from ctx_knowledge.recall.terms import joined_forms, search_text, terms_and_numbers
from ctx_knowledge.recall.verdicts import keep_claims, kept_verdicts

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.entry import Entry
    from ctx_knowledge.knowledge.page import Page

# A long record says what it is about at its start, and a short one in its title.
_OPENING_CHARACTERS = 900
_OPENING_WEIGHT = 0.5
_TITLE_WEIGHT = 0.25
# Postings are written for many entries at once. A call with a deadline stores small batches, and at least one.
_BATCH = 2000
_SMALL_BATCH = 200
# The memory, in KiB, in which SQLite may hold pages while a large index is written.
_WRITE_CACHE = 32_000
_INSERT_ENTRY = """
INSERT INTO entries VALUES (
    NULL, :hash, :id, :kind, :timestamp, :date, :title,
    :superseded, :stale, :size, :status, :origin, :distance, :is_personal
)
"""


class PageText(NamedTuple):
    path: str
    place: Place
    stamp: str
    text: str


class Rules(NamedTuple):
    """How every page is read. `basis` changes whenever the rest does.

    The project `borrows` if it has sources or reads other projects, and `has_outer` in the second case.
    """

    basis: str
    removed: Set[str]
    borrows: bool
    has_outer: bool


def store_pages(
    database: sqlite3.Connection, pages: Sequence[PageText], *, present: Set[str], rules: Rules, deadline: Deadline
) -> None:
    """Index the pages whose text has changed, and forget those that are no longer `present`."""
    known = dict(database.execute("SELECT path, hash FROM pages"))
    changed = []
    for page in pages:
        digest = _fingerprint(page.place.kind.name, page.place.theme_of(Path(page.path)), rules.basis, page.text)
        if digest == known.get(page.path):
            database.execute("UPDATE pages SET stamp = ? WHERE path = ?", (page.stamp, page.path))
        else:
            changed.append((page, digest))
    gone = known.keys() - present
    if not changed and not gone:
        return

    # All that is out of date goes first, so that stopping early leaves entries missing and never wrong.
    vacated = _forget_pages(database, [*gone, *(page.path for page, _ in changed)])
    for page, _ in changed:
        theme = page.place.theme_of(Path(page.path))
        database.execute("INSERT INTO pages VALUES (?, '', NULL, ?, '[]', '[]')", (page.path, theme))

    database.execute(f"PRAGMA cache_size = -{_WRITE_CACHE}")
    store = _Store(database, rules, deadline)
    for page, digest in tracked(changed, len(changed), "Indexing pages"):
        if not store.add_page(page):
            break
        database.execute("UPDATE pages SET stamp = ?, hash = ? WHERE path = ?", (page.stamp, digest, page.path))
    store.flush()

    _drop_unplaced(database, vacated)
    hashes = database.execute("SELECT path, hash FROM pages ORDER BY path").fetchall()
    write_setting(database, "version", _fingerprint(repr(hashes)).hex())


class _Store:
    """Adds entries until the deadline, and holds their postings back to write them in batches."""

    def __init__(self, database: sqlite3.Connection, rules: Rules, deadline: Deadline) -> None:
        self._database = database
        self._rules = rules
        self._verdicts = kept_verdicts(database)
        self._deadline = deadline
        self._batch: list[Document] = []
        self._batch_size = _BATCH
        if deadline.is_set:
            self._batch_size = _SMALL_BATCH
        self._added = 0

    def add_page(self, source: PageText) -> bool:
        """Store a page and its entries, and say whether there was time for all of them."""
        if self._is_late():
            return False
        page = source.place.parse(Path(source.path), source.text)
        self._store_bullets_and_gaps(page, source)
        theme = source.place.theme_of(page.path)
        entries = self._served(page)
        is_whole = True
        places = []
        for entry in tracked(entries, len(entries), f"Indexing {page.path.name}"):
            row = self._row_of(entry)
            if row is None:
                is_whole = False
            else:
                places.append((source.path, entry.line, row, theme))
        self._database.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", places)
        return is_whole

    def flush(self) -> None:
        Postings(self._database).add(self._batch)
        self._batch.clear()

    def _served(self, page: "Page") -> list["Entry"]:
        entries = served_entries(page, self._rules.removed)
        if self._rules.borrows:
            for entry in entries:
                keep_claims(self._database, claims_of(entry, to_id=self._rules.has_outer))
        return as_judged(entries, self._verdicts.get(str(page.path), {}))

    def _is_late(self) -> bool:
        return self._added >= self._batch_size and self._deadline.has_passed

    def _store_bullets_and_gaps(self, page: "Page", source: PageText) -> None:
        bullets = []
        for bullet in page.bullets:
            if bullet.link:
                path_of_theme = os.path.normpath(page.path.parent / bullet.link)
                bullets.append((masked(bullet.name), masked(bullet.gist), path_of_theme))
        gaps = [(gap.line, gap.message) for gap in source.place.gaps(page)]
        update = "UPDATE pages SET bullets = ?, gaps = ? WHERE path = ?"
        self._database.execute(update, (json.dumps(bullets), json.dumps(gaps), source.path))

    def _row_of(self, entry: "Entry") -> int | None:
        """The entry's row, which is added if need be. `None` if there is no time left for that."""
        parts = [entry.kind.name, entry.content + entry.tail.rstrip()]
        if entry.loan:
            parts.append(repr(entry.loan._replace(line=0, written="")))
        digest = _fingerprint(*parts)
        found = self._database.execute("SELECT row FROM entries WHERE hash = ?", [digest]).fetchone()
        if found:
            return int(found[0])
        if self._is_late():
            return None
        row = _insert_entry(self._database, entry, digest)
        self._batch.append(Document(row=row, key=digest, vector=_vector_of(entry)))
        self._added += 1
        if len(self._batch) == self._batch_size:
            self.flush()
        return row


def _fingerprint(*texts: str) -> bytes:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=16).digest()


def _forget_pages(database: sqlite3.Connection, paths: Sequence[str]) -> set[int]:
    """Drop these pages, and return the rows of the entries that were on them."""
    rows: set[int] = set()
    for path in paths:
        rows.update(row for (row,) in database.execute("SELECT row FROM places WHERE path = ?", [path]))
        database.execute("DELETE FROM places WHERE path = ?", [path])
        database.execute("DELETE FROM claims WHERE path = ?", [path])
        database.execute("DELETE FROM pages WHERE path = ?", [path])
    return rows


def _drop_unplaced(database: sqlite3.Connection, rows: Set[int]) -> None:
    """Delete those of these entries that are no longer on any page."""
    query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT row FROM places)"
    unplaced = database.execute(query, [json.dumps(list(rows))]).fetchall()
    for table, column in (("entries", "row"), ("contents", "row"), ("anchors", "row"), ("words", "rowid")):
        database.executemany(f"DELETE FROM {table} WHERE {column} = ?", unplaced)
    Postings(database).remove(row for (row,) in unplaced)


def _insert_entry(database: sqlite3.Connection, entry: "Entry", digest: bytes) -> int:
    content = entry.content
    if entry.tail:  # What follows under a `#` may be the entry's rest, so it is searched with it.
        content = entry.text + entry.tail.rstrip()
    content = masked(content)
    title = masked(entry.title)
    status = entry.standing.status
    origin = entry.origin
    columns = {
        "hash": digest,
        "id": entry.id,
        "kind": entry.kind.name,
        "timestamp": entry.timestamp,
        "date": entry.date,
        "title": title,
        "superseded": status in RETIRED,
        "stale": bool(entry.values("Stale")),
        "size": size_of(content),
        "status": status.removeprefix("accepted"),
        "origin": origin.name if origin else "",
        "distance": entry.distance,
        "is_personal": origin is not None and origin.is_personal,
    }
    row = database.execute(_INSERT_ENTRY, columns).lastrowid
    assert row is not None
    database.execute("INSERT INTO contents VALUES (?, ?)", (row, content))
    words = (
        search_text(title),
        search_text(masked(entry.body + entry.tail)),
        f"{entry.id[2:]} {joined_forms(content)}",
    )
    database.execute("INSERT INTO words (rowid, title, body, joined) VALUES (?, ?, ?, ?)", (row, *words))
    anchors = [(sort, value, row) for sort, value in anchors_for(entry)]
    database.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, ?)", anchors)
    return row


def _vector_of(entry: "Entry") -> Vector:
    """An entry's terms, with more weight on those of its opening and its title."""
    prose = masked(entry.prose + entry.tail)
    title = masked(entry.title)
    whole = vector_of(terms_and_numbers(f"{title}\n{prose}"))
    opening = whole
    if len(prose) > _OPENING_CHARACTERS:
        opening = vector_of(terms_and_numbers(f"{title}\n{prose[:_OPENING_CHARACTERS]}"))
    of_title = vector_of(terms_and_numbers(title))

    mixed = dict(whole)
    for share, vector in ((_OPENING_WEIGHT, opening), (_TITLE_WEIGHT, of_title)):
        for term, weight in vector.items():
            if term in mixed:  # The opening may end in half a word.
                mixed[term] += share * weight
    return unit(mixed)
