"""Putting changed pages into the index."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from ctx_knowledge.knowledge.anchors import mentions_in, surfaces_of, tags_of
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.health import unread_text
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import parse_in, slug_in
from ctx_knowledge.project.files import size_of
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.recall.index import fingerprint
from ctx_knowledge.recall.terms import joined_forms, search_text


def store_pages(database: sqlite3.Connection, roots: Mapping[str, Root], texts: Mapping[str, str | None]) -> None:
    """Index these pages again. `None` stands for one that is gone."""
    rows = dict(database.execute("SELECT hash, row FROM entries"))
    for path, text in texts.items():
        database.execute("DELETE FROM places WHERE path = ?", [path])
        if text is None:
            database.execute("DELETE FROM pages WHERE path = ?", [path])
            continue
        page = parse_in(roots[path], Path(path), text)
        theme, places = slug_in(roots[path], page.path), []
        for entry in tracked(page.entries, len(page.entries), f"Indexing {page.path.name}"):
            if (digest := fingerprint(page.kind, entry.content + entry.tail.rstrip())) not in rows:
                rows[digest] = _store_entry(database, entry, digest)
            places.append((path, entry.line, rows[digest], theme))
        database.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", places)
        bullets = [(b.name, b.gist, os.path.normpath(page.path.parent / b.link)) for b in page.bullets if b.link]
        database.execute(
            "UPDATE pages SET bullets = ?, gaps = ? WHERE path = ?",
            (json.dumps(bullets), json.dumps(_gaps(page)), path),
        )
    unplaced = database.execute("SELECT row FROM entries WHERE row NOT IN (SELECT row FROM places)").fetchall()
    for table, column in (("entries", "row"), ("contents", "row"), ("anchors", "row"), ("words", "rowid")):
        database.executemany(f"DELETE FROM {table} WHERE {column} = ?", unplaced)


def _store_entry(database: sqlite3.Connection, entry: Entry, digest: bytes) -> int:
    # What follows under a `#` may be the entry's rest, so it is searched with it.
    content = entry.text + entry.tail.rstrip() if entry.tail else entry.content
    facts = (entry.id, entry.kind.name, entry.timestamp, entry.date, entry.title, entry.superseded)
    row = database.execute(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (digest, *facts, bool(entry.values("Stale")), size_of(content)),
    ).lastrowid
    database.execute("INSERT INTO contents VALUES (?, ?)", (row, content))
    database.execute(
        "INSERT INTO words (rowid, title, body, joined) VALUES (?, ?, ?, ?)",
        (
            row,
            search_text(entry.title),
            search_text(entry.body + entry.tail),
            f"{entry.id[2:]} {joined_forms(content)}",
        ),
    )
    database.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, ?)", ((*pair, row) for pair in _anchors(entry)))
    return row or 0


def _anchors(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.fields:
        yield from (("surface", path) for path in surfaces_of(entry))
        yield from (("tag", tag) for tag in tags_of(entry))
        yield from (("from", re.split(r"[\s(]", value)[0].casefold()) for value in entry.values("From"))
        yield from (("checked", field.value) for field in entry.fields if field.name == "Checked")
    yield from (("mention", path) for path in mentions_in(f"{entry.title} {entry.prose}"))


def _gaps(page: Page) -> list[tuple[int, str]]:
    found = [*conflict_markers(page.outline, page.path), *unclosed_block(page.outline, page.path), *unread_text(page)]
    return [(finding.line, f"{finding.code}: {finding.message}") for finding in found]
