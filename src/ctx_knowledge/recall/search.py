"""Searching and listing entries, wherever they live."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.recall.filters import Filters, condition_for, rows_passing, warnings_for
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.query import Query, parse_query
from ctx_knowledge.recall.snippets import snippet_of

# The words of a question this long need not all occur in its answer.
_QUESTION_WORDS = 3
_RERANKED = 100
_FUSION = 20


class Hit(NamedTuple):
    """`match` is `all` or `some` of the words, `meaning`, or empty in a plain list."""

    entry: Indexed
    snippet: str
    match: str

    def as_json(self) -> dict[str, object]:
        return self.entry.as_json() | {"snippet": self.snippet} | ({"match": self.match} if self.match else {})


class Results(NamedTuple):
    hits: list[Hit]
    omitted: int
    warnings: list[str]

    def as_json(self) -> dict[str, object]:
        return {"results": [hit.as_json() for hit in self.hits], "omitted": self.omitted, "warnings": self.warnings}

    def lines(self) -> Iterator[str]:
        notes = {"some": "some of the words", "meaning": "by meaning"}
        for entry, snippet, match in self.hits:
            marks = [entry.date[:10], entry.superseded and "superseded", entry.stale and "stale", notes.get(match)]
            about = ", ".join(filter(None, [*map(str, filter(None, marks)), entry.place if match else entry.theme]))
            yield f"{entry.id} {entry.title}" + (f" ({about})" if about else "")
            yield from [f"  {snippet}"] if match and snippet else []
        if self.omitted:
            yield f"{self.omitted:,} more; raise --limit, or narrow it with --kind, --theme, --tag or --since"
        elif not self.hits:
            yield "No entry matches"


def search(index: Index, text: str, filters: Filters, limit: int) -> Results:
    query = parse_query(text)
    matches = ranked_rows(index, query, rows_passing(index, filters))
    rows = list(matches)[: limit or None]
    hits = [Hit(e, snippet_of(index.content(e), query), matches[e.row]) for e in index.at_rows(rows)]
    return Results(hits, len(matches) - len(hits), warnings_for(index, filters))


def list_entries(index: Index, filters: Filters, limit: int) -> Results:
    """Newest first, then those with no date in the order of their pages."""
    entries = index.entries(*condition_for(index, filters), order="date DESC, path, line")
    no_words = parse_query("")
    hits = [Hit(e, snippet_of(index.content(e), no_words), "") for e in entries[: limit or None]]
    return Results(hits, len(entries) - len(hits), warnings_for(index, filters))


def ranked_rows(index: Index, query: Query, among: set[int] | None = None) -> dict[int, str]:
    """The rows that match, best first, each with how it matches."""
    if not query.text.strip():
        raise CtxError("there is nothing to search for", "give some words, or run `ctx list`")

    def kept(rows: Iterable[int]) -> list[int]:
        return [row for row in rows if among is None or row in among]

    if not query.words:
        literal = index.database.execute("SELECT row FROM contents WHERE instr(content, ?)", [query.text.strip()])
        return dict.fromkeys(kept(row for (row,) in literal), "all")
    rows = kept(scores_for(index, " AND ".join(query.words)))
    if not rows and query.words[-1].endswith('"'):  # The last word may be unfinished.
        rows = kept(scores_for(index, " AND ".join(query.words) + "*"))
    matches = dict.fromkeys(_exact_first(index, rows, query.text), "all")
    if len(query.pieces) > 1 and (not rows or len(query.words) >= _QUESTION_WORDS):
        matches |= {row: "some" for row in kept(scores_for(index, " OR ".join(query.pieces))) if row not in matches}
    if index.project.settings.semantic:
        from ctx_knowledge.recall.meaning import nearest_rows

        return _fused(matches, kept(nearest_rows(index, query.text)))
    return matches


def scores_for(index: Index, expression: str, most: int = -1) -> dict[int, float]:
    """BM25 with the title counted five times, best first."""
    ranked = "SELECT rowid, -bm25(words, 5, 1, 1) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
    return dict(index.database.execute(ranked, (expression, most)))


def _exact_first(index: Index, rows: list[int], text: str) -> list[int]:
    """The index drops marks, so `C++` and `C#` are told apart here. Superseded entries go after the rest."""
    marked = [word.casefold() for word in text.split() if not word.isalnum()]

    def demerits(entry: Indexed) -> tuple[int, bool]:
        content = index.content(entry).casefold() if marked else ""
        return sum(word not in content for word in marked), entry.superseded

    return [entry.row for entry in sorted(index.at_rows(rows[:_RERANKED]), key=demerits)] + rows[_RERANKED:]


def _fused(by_words: dict[int, str], by_meaning: list[int]) -> dict[int, str]:
    """Reciprocal rank fusion. An entry with every word stays ahead of those without."""
    scores: dict[int, float] = {}
    for ranking in (by_words, by_meaning):
        for rank, row in enumerate(ranking):
            scores[row] = scores.get(row, 0) + 1 / (_FUSION + rank)
    order = sorted(scores, key=lambda row: (by_words.get(row) != "all", -scores[row]))
    return {row: by_words.get(row, "meaning") for row in order}
