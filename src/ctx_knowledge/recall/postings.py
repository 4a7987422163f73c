"""An inverted index: for each term, the documents that have it. Entries, commits and citations each have one.

Likeness is the cosine of two TF-IDF vectors. A term's rarity weighs only on the query's side, so that storing one
document never changes the weights of another.
"""

import json
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

Vector = dict[str, float]

TABLES = ("documents", "document_terms", "postings", "frequencies")
# `key` is the same in every copy of the index, unlike `row`, and so it settles ties.
_SCHEMA = """
CREATE TABLE {prefix}documents (row INTEGER PRIMARY KEY, key BLOB);
CREATE TABLE {prefix}document_terms (row INTEGER PRIMARY KEY, terms TEXT);
CREATE TABLE {prefix}postings (term TEXT, row INTEGER, weight INTEGER, PRIMARY KEY (term, row)) WITHOUT ROWID;
CREATE TABLE {prefix}frequencies (term TEXT PRIMARY KEY, documents INTEGER) WITHOUT ROWID
"""
# Weights are stored as whole numbers, which take less room.
_WEIGHT_SCALE = 10_000
# Three documents say little about which words are rare, so rarity is reckoned as if there were this many more.
_UNSEEN_DOCUMENTS = 10
# These two keep the cost of a query the same however many documents there are.
_MOST_TERMS = 200
_MOST_POSTINGS = 6_000


class Document(NamedTuple):
    row: int
    key: bytes
    vector: Vector


class Likeness(NamedTuple):
    """`terms` are those that a document shares with the query, the most telling first."""

    cosine: float
    terms: list[str]


def vector_of(counts: Mapping[str, int]) -> Vector:
    """Term counts as a vector of length 1. Each repeat of a term adds less than the one before."""
    return unit({term: 1 + math.log(count) for term, count in counts.items()})


def unit(vector: Mapping[str, float]) -> Vector:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


def schema_of(prefix: str = "") -> str:
    return _SCHEMA.format(prefix=prefix)


class Postings:
    """One inverted index. A database may hold several, each with its own `prefix` before the names of its tables."""

    def __init__(self, database: sqlite3.Connection, prefix: str = "") -> None:
        self._database = database
        self._prefix = prefix

    @property
    def size(self) -> int:
        return int(self._run("SELECT count(*) FROM {prefix}documents").fetchone()[0])

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many documents have each term. One that none has is left out."""
        query = "SELECT term, documents FROM json_each(?) JOIN {prefix}frequencies ON term = value WHERE documents > 0"
        return dict(self._run(query, [json.dumps(list(terms))]))

    def as_text(self, rows: Iterable[int]) -> dict[str, list[str]]:
        """For each term, those of the rows that have it and their weights, each with commas between, for the page."""
        others = "SELECT row FROM {prefix}documents EXCEPT SELECT value FROM json_each(?)"
        columns = "term, group_concat(row), group_concat(weight)"
        query = f"SELECT {columns} FROM {{prefix}}postings WHERE row NOT IN ({others}) GROUP BY term"
        return {term: lists for term, *lists in self._run(query, [json.dumps(list(rows))])}

    def add(self, documents: Iterable[Document]) -> None:
        by_term: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        for row, key, vector in documents:
            self._run("INSERT INTO {prefix}documents VALUES (?, ?)", (row, key))
            self._run("INSERT INTO {prefix}document_terms VALUES (?, ?)", (row, " ".join(vector)))
            for term, weight in vector.items():
                by_term[term].append((term, row, round(weight * _WEIGHT_SCALE)))
        in_order = chain.from_iterable(by_term[term] for term in sorted(by_term))  # SQLite is much quicker so.
        self._for_each("INSERT INTO {prefix}postings VALUES (?, ?, ?)", in_order)
        self._adjust_frequencies({term: len(postings) for term, postings in by_term.items()})

    def remove(self, rows: Iterable[int]) -> None:
        changes: Counter[str] = Counter()
        for row in rows:
            found = self._run("SELECT terms FROM {prefix}document_terms WHERE row = ?", [row]).fetchone()
            terms = found[0].split(" ") if found[0] else []
            keys = [(term, row) for term in terms]
            self._for_each("DELETE FROM {prefix}postings WHERE term = ? AND row = ?", keys)
            self._run("DELETE FROM {prefix}document_terms WHERE row = ?", [row])
            self._run("DELETE FROM {prefix}documents WHERE row = ?", [row])
            changes.subtract(terms)
        self._adjust_frequencies(changes)
        self._for_each("DELETE FROM {prefix}frequencies WHERE term = ? AND documents = 0", zip(changes))

    def nearest(
        self, counts: Mapping[str, int], most: int, is_wanted: Callable[[int], bool] | None = None
    ) -> dict[int, Likeness]:
        """The rows most like a text with these term counts, best first.

        The rarest terms pick the candidates. In a large index, the common ones are looked up only for those.
        """
        frequencies = self.frequencies(counts)
        query = self._weighted(counts, frequencies)
        rare, common = _split_by_cost(query, frequencies)
        postings = {term: self._postings_of(term) for term in rare}
        rows = self._best(_cosines(query, postings), most, is_wanted)
        for term in common:
            postings[term] = self._postings_among(term, rows)
        found = {row: _likeness(row, query, postings) for row in rows}
        return dict(sorted(found.items(), key=lambda item: -item[1].cosine))

    def _weighted(self, counts: Mapping[str, int], frequencies: Mapping[str, int]) -> Vector:
        """The query's vector. Terms that no document has stay in it, and so make every document less alike."""
        size = self.size + _UNSEEN_DOCUMENTS
        weights = {}
        for term, weight in vector_of(counts).items():
            weights[term] = weight * math.log(size / (frequencies.get(term, 0) + 0.5))
        return unit(weights)

    def _postings_of(self, term: str) -> dict[int, int]:
        """Each row's weight. Two JSON arrays are quicker to fetch than thousands of rows."""
        query = "SELECT json_group_array(row), json_group_array(weight) FROM {prefix}postings WHERE term = ?"
        rows, weights = self._run(query, [term]).fetchone()
        return dict(zip(json.loads(rows), json.loads(weights), strict=True))

    def _postings_among(self, term: str, rows: list[int]) -> dict[int, int]:
        query = "SELECT row, weight FROM json_each(?) CROSS JOIN {prefix}postings ON term = ? AND row = value"
        return dict(self._run(query, (json.dumps(rows), term)))

    def _best(self, cosines: Mapping[int, float], most: int, is_wanted: Callable[[int], bool] | None) -> list[int]:
        """The `most` wanted rows with the highest cosines. Documents' keys settle ties, so every clone agrees."""
        rows: list[int] = []
        for row in sorted(cosines, key=cosines.__getitem__, reverse=True):
            if len(rows) >= most and cosines[row] < cosines[rows[-1]]:
                break
            if is_wanted is None or is_wanted(row):
                rows.append(row)
        if not rows:
            return []
        query = "SELECT row FROM {prefix}documents WHERE row IN (SELECT value FROM json_each(?)) ORDER BY key"
        by_key = [row for (row,) in self._run(query, [json.dumps(rows)])]
        return sorted(by_key, key=lambda row: -cosines[row])[:most]

    def _adjust_frequencies(self, changes: Mapping[str, int]) -> None:
        upsert = "INSERT INTO {prefix}frequencies VALUES (?1, ?2) ON CONFLICT DO UPDATE SET documents = documents + ?2"
        self._for_each(upsert, changes.items())

    def _run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        return self._database.execute(statement.format(prefix=self._prefix), values)

    def _for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._database.executemany(statement.format(prefix=self._prefix), rows)


def _split_by_cost(query: Vector, frequencies: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """The terms whose postings are few enough to read in full, and the others."""
    weightiest = sorted(frequencies, key=lambda term: (-query[term], term))[:_MOST_TERMS]
    terms = sorted(weightiest, key=lambda term: frequencies[term])
    cost = 0
    for position, term in enumerate(terms):
        cost += frequencies[term]
        if cost > _MOST_POSTINGS and position > 0:
            return terms[:position], terms[position:]
    return terms, []


def _cosines(query: Vector, postings: Mapping[str, Mapping[int, int]]) -> dict[int, float]:
    cosines: dict[int, float] = defaultdict(float)
    for term, weights in postings.items():
        factor = query[term] / _WEIGHT_SCALE
        for row, weight in weights.items():
            cosines[row] += factor * weight
    return cosines


def _likeness(row: int, query: Vector, postings: Mapping[str, Mapping[int, int]]) -> Likeness:
    shares = {term: query[term] * weights[row] for term, weights in postings.items() if row in weights}
    terms = sorted(shares, key=lambda term: -shares[term])
    return Likeness(cosine=sum(shares.values()) / _WEIGHT_SCALE, terms=terms)
