"""Searching by words. Unlike `retrieve`, a search has no floor, and finds superseded and stale entries too.

The page ranks in the same way, in `view/assets/scripts/matching.js`, and a test holds the two to one order.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.query import Query
from ctx_knowledge.recall.terms import terms_and_numbers

# The words of a question this long need not all occur in its answer.
_QUESTION_WORDS = 3
# Only the first so many are looked at more closely.
_RERANKED = 100
# Each measure is divided by its best value and added with its weight. Cosine weighs 1.
_BM25_WEIGHT = 0.5
_MEANING_WEIGHT = 0.25

Value = TypeVar("Value")


class Matches(NamedTuple):
    """Rows, best first, each with how it matches: `all` or `some` of the words, its `path`, or its `meaning`."""

    rows: dict[int, str]
    notes: list[str]


def find_matches(index: Index, query: Query, among: set[int] | None = None) -> Matches:
    """The entries that match a query. `among` has the rows that pass the filters, if there are any."""
    if not query.words:
        literal = index.entries("row IN (SELECT row FROM contents WHERE instr(content, ?))", [query.text.strip()])
        return Matches(_kept({entry.row: "all" for entry in literal}, among), notes=[])
    matches = _by_words(index, query, among)
    if not query.paths:
        return Matches(matches, notes=[])
    return _with_paths(index, query, matches, among)


def _by_words(index: Index, query: Query, among: set[int] | None) -> dict[int, str]:
    every = _kept(_bm25(index, " AND ".join(query.words)), among)
    if not every and query.words[-1].endswith('"'):  # The last word may be unfinished.
        every = _kept(_bm25(index, " AND ".join(query.words) + "*"), among)
    is_question = len(query.words) >= _QUESTION_WORDS
    bm25 = every
    nearest = {}
    if len(query.pieces) > 1 and (not every or is_question or query.paths):
        bm25 = every | _kept(_bm25(index, " OR ".join(query.pieces)), among)
        nearest = index.postings.nearest(terms_and_numbers(query.text), _RERANKED, is_wanted=bm25.__contains__)
    meaning = _kept(_by_meaning(index, query), among)

    scores: dict[int, float] = defaultdict(float)
    _add_scaled(scores, {row: likeness.cosine for row, likeness in nearest.items()}, weight=1)
    _add_scaled(scores, bm25, _BM25_WEIGHT)
    _add_scaled(scores, meaning, _MEANING_WEIGHT)
    rows = sorted(scores, key=lambda row: (row not in every, -scores[row]))
    rows[:_RERANKED] = _reranked(index, query, rows[:_RERANKED], scores, every)

    ways = dict.fromkeys(meaning, "meaning") | dict.fromkeys(bm25, "some") | dict.fromkeys(every, "all")
    return {row: ways[row] for row in rows}


def _with_paths(index: Index, query: Query, by_words: dict[int, str], among: set[int] | None) -> Matches:
    """The matches by words, together with the entries that are tied to a path in the query."""
    tied, notes = _tied_to(index, query.paths)
    ways = dict(by_words)
    for row in tied:
        if ways.get(row) != "all":
            ways[row] = "path"
    if len(query.words) < _QUESTION_WORDS:  # In a longer query, the path is only a part of what was asked.
        ways = _anchored_first(ways, tied)
    return Matches(_kept(ways, among), notes)


def _anchored_first(ways: dict[int, str], tied: dict[int, str]) -> dict[int, str]:
    """Entries anchored to a path go first, then those with every word, then the others that are tied to the path."""
    declared = [row for row, evidence in tied.items() if evidence == "declared"]
    every = [row for row, way in ways.items() if way == "all"]
    return {row: ways[row] for row in [*declared, *every, *tied, *ways]}


def _tied_to(index: Index, paths: list[str]) -> tuple[dict[int, str], list[str]]:
    """The rows that are declared or observed to bear on some paths, with which it is, and what was not looked at."""
    from ctx_knowledge.recall.retrieve import Question, retrieve

    # `node.js` and `and/or` look like paths too. Git's history is read only for one that is there.
    is_real = any(os.path.lexists(index.project.top / path) for path in paths)
    if not is_real:
        paths = [path for path in paths if "/" in path]
    retrieved = retrieve(index, Question(paths=paths), limit=0, infer=is_real)
    tied: dict[int, str] = {}
    for found in retrieved.found:
        if found.evidence != "inferred":
            tied[found.entry.row] = found.evidence
    return tied, retrieved.notes


def _bm25(index: Index, expression: str) -> dict[int, float]:
    """The BM25 score of each row that matches an FTS5 expression. A word in the title counts five times."""
    query = "SELECT rowid, -bm25(words, 5, 1, 1) FROM words WHERE words MATCH ?"
    return dict(index.database.execute(query, [expression]))


def _by_meaning(index: Index, query: Query) -> dict[int, float]:
    if not index.project.settings.semantic:
        return {}
    from ctx_knowledge.recall.meaning import nearest_rows

    return nearest_rows(index, query.text)


def _kept(by_row: dict[int, Value], among: set[int] | None) -> dict[int, Value]:
    if among is None:
        return by_row
    return {row: value for row, value in by_row.items() if row in among}


def _add_scaled(scores: dict[int, float], values: Mapping[int, float], weight: float) -> None:
    best = max(values.values(), default=0) or 1
    for row, value in values.items():
        scores[row] += weight * value / best


def _reranked(
    index: Index, query: Query, rows: list[int], scores: Mapping[int, float], every: Mapping[int, float]
) -> list[int]:
    """Order the first rows again, by what only the entries themselves can tell. The nearer and newer wins a tie."""
    punctuated = [word.casefold() for word in query.text.split() if not word.isalnum()]

    def rank(entry: Indexed) -> tuple[bool, int, bool, float]:
        if entry.row not in every:
            return True, 0, False, -scores[entry.row]
        return False, _count_missing(index, entry, punctuated), entry.superseded, -scores[entry.row]

    newest_first = sorted(index.at_rows(rows), key=lambda entry: (-entry.distance, entry.date, entry.id), reverse=True)
    return [entry.row for entry in sorted(newest_first, key=rank)]


def _count_missing(index: Index, entry: Indexed, punctuated: list[str]) -> int:
    """How many of these words an entry lacks. The index drops punctuation, so `C++` and `C#` are told apart here."""
    if not punctuated:
        return 0
    content = index.content(entry).casefold()
    return sum(word not in content for word in punctuated)
