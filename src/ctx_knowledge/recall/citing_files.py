"""Storing the citations in files. The words beside them say what an entry is about, as the code would put it."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence

from ctx_knowledge.project.secrets import masked
from ctx_knowledge.recall.citations import first_lines
from ctx_knowledge.recall.history_schema import BESIDE
from ctx_knowledge.recall.postings import Document, Postings, vector_of
from ctx_knowledge.recall.terms import term_counts

# A file that cites more is a list or a changelog, where the next line is about something else.
_MOST_CITED = 10
_MOST_CHARACTERS = 400
# This many files say enough about one entry.
_MOST_FILES = 200
_NAMES_A_BATCH = 100


def store(database: sqlite3.Connection, path: str, text: str, prefixes: Collection[str]) -> None:
    """Record the first citation of each name in a file, with the terms of that line and its two neighbours."""
    cited = first_lines(text, prefixes)
    lines = []
    if 0 < len(cited) <= _MOST_CITED:
        lines = text.split("\n")
    for name, line in cited.items():
        beside = masked("\n".join(lines[max(0, line - 2) : line + 1]))
        terms = " ".join(term_counts(beside[:_MOST_CHARACTERS]))
        database.execute("INSERT OR IGNORE INTO file_citations VALUES (?, ?, ?, ?)", (path, name, line, terms))
        if terms:
            database.execute("INSERT OR IGNORE INTO unread_names VALUES (?)", [name])


def forget(database: sqlite3.Connection, paths: Sequence[str]) -> None:
    """Drop the citations in these files, and queue their names to have the words beside them gathered again."""
    outdated = "INSERT OR IGNORE INTO unread_names SELECT name FROM file_citations WHERE path = ? AND terms != ''"
    database.executemany(outdated, zip(paths))
    database.executemany("DELETE FROM file_citations WHERE path = ?", zip(paths))


def read_names(database: sqlite3.Connection) -> None:
    """For a batch of the names whose citations have changed, gather the words beside those citations again."""
    names = database.execute("SELECT name FROM unread_names LIMIT ?", [_NAMES_A_BATCH]).fetchall()
    postings = Postings(database, BESIDE)
    documents = []
    for (name,) in names:
        postings.remove([row for (row,) in database.execute("SELECT row FROM cited_names WHERE name = ?", [name])])
        database.execute("DELETE FROM cited_names WHERE name = ?", [name])
        counts = _terms_beside(database, name)
        if counts:
            row = database.execute("INSERT INTO cited_names VALUES (NULL, ?)", [name]).lastrowid
            assert row is not None
            documents.append(Document(row=row, key=name.encode(), vector=vector_of(counts)))
    postings.add(documents)
    database.executemany("DELETE FROM unread_names WHERE name = ?", names)


def _terms_beside(database: sqlite3.Connection, name: str) -> Counter[str]:
    """For each term, how many files have it beside their citation of this name."""
    query = "SELECT terms FROM file_citations WHERE name = ? AND terms != '' ORDER BY path LIMIT ?"
    counts: Counter[str] = Counter()
    for (terms,) in database.execute(query, (name, _MOST_FILES)):
        counts.update(terms.split())
    return counts
