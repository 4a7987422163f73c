"""Searching and listing entries, wherever they live."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.query import Query, parse_query
from ctx_knowledge.recall.terms import search_text

_SNIPPET = 160
# The words of a question this long need not all occur in its answer.
_QUESTION_WORDS = 3
_RERANKED = 100
_FUSION = 20


class Filters(NamedTuple):
    """Dates are inclusive, and may stop at the year or the month."""

    kind: str | None = None
    theme: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    until: str | None = None


class Hit(NamedTuple):
    """`match` is `all` or `some` of the words, `meaning`, or empty in a plain list."""

    entry: Indexed
    snippet: str
    match: str

    def as_json(self) -> dict[str, object]:
        return (
            self.entry.as_json() | {"snippet": self.snippet} | ({"match": self.match} if self.match else {})
        )


class Results(NamedTuple):
    hits: list[Hit]
    omitted: int
    warnings: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "results": [hit.as_json() for hit in self.hits],
            "omitted": self.omitted,
            "warnings": self.warnings,
        }

    def lines(self) -> Iterator[str]:
        notes = {"some": "some of the words", "meaning": "by meaning"}
        for entry, snippet, match in self.hits:
            marks = [
                entry.date[:10],
                entry.superseded and "superseded",
                entry.stale and "stale",
                notes.get(match),
            ]
            about = ", ".join(
                filter(None, [*map(str, filter(None, marks)), entry.place if match else entry.theme])
            )
            yield f"{entry.id} {entry.title}" + (f" ({about})" if about else "")
            yield from [f"  {snippet}"] if match and snippet else []
        if self.omitted:
            yield f"{self.omitted:,} more; raise --limit, or narrow it with --kind, --theme, --tag or --since"
        elif not self.hits:
            yield "No entry matches"


def search(index: Index, text: str, filters: Filters, limit: int) -> Results:
    query = parse_query(text)
    matches = ranked_rows(index, text, _rows_passing(index, filters))
    rows = list(matches)[: limit or None]
    hits = [Hit(e, _snippet(index.content(e), query), matches[e.row]) for e in index.at_rows(rows)]
    return Results(hits, len(matches) - len(hits), _warnings(index, filters))


def list_entries(index: Index, filters: Filters, limit: int) -> Results:
    """Newest first, then those with no date in the order of their pages."""
    entries = index.entries(*_condition(index, filters), order="date DESC, path, line")
    hits = [Hit(e, _snippet(index.content(e), parse_query("")), "") for e in entries[: limit or None]]
    return Results(hits, len(entries) - len(hits), _warnings(index, filters))


def ranked_rows(index: Index, text: str, among: set[int] | None = None) -> dict[int, str]:
    """The rows that match, best first, each with how it matches."""
    if not text.strip():
        raise CtxError("there is nothing to search for", "give some words, or run `ctx list`")
    query = parse_query(text)

    def kept(rows: Iterable[int]) -> list[int]:
        return [row for row in rows if among is None or row in among]

    if not query.words:
        literal = index.database.execute("SELECT row FROM contents WHERE instr(content, ?)", [text.strip()])
        return dict.fromkeys(kept(row for (row,) in literal), "all")
    rows = kept(scores_for(index, " AND ".join(query.words)))
    if not rows and query.words[-1].endswith('"'):  # The last word may be unfinished.
        rows = kept(scores_for(index, " AND ".join(query.words) + "*"))
    matches = dict.fromkeys(_exact_first(index, rows, text), "all")
    if len(query.pieces) > 1 and (not rows or len(query.words) >= _QUESTION_WORDS):
        matches |= {
            row: "some" for row in kept(scores_for(index, " OR ".join(query.pieces))) if row not in matches
        }
    if index.project.settings.semantic:
        from ctx_knowledge.recall.meaning import nearest_rows

        return _fused(matches, kept(nearest_rows(index, text)))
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


def _rows_passing(index: Index, filters: Filters) -> set[int] | None:
    if not any(filters):
        return None
    where, values = _condition(index, filters)
    return {
        row
        for (row,) in index.database.execute(
            f"SELECT row FROM entries JOIN places USING (row) WHERE {where}", values
        )
    }


def _condition(index: Index, filters: Filters) -> tuple[str, list[object]]:
    tests: list[tuple[str, Sequence[object]]] = [("1", [])]
    if filters.kind:
        tests.append(("kind = ?", [filters.kind]))
    if filters.theme:
        wanted = filters.theme.casefold()
        themes = [
            t
            for t in index.themes
            if wanted in (t.slug.casefold(), t.name.casefold(), t.path.stem.casefold())
        ]
        if not themes and wanted != "staging":
            raise CtxError(f'no theme is called "{filters.theme}"', "`ctx theme list` names them")
        under = " OR ".join(["kind = ? AND instr(theme || '/', ?) = 1"] * len(themes)) or "theme = ''"
        tests.append(
            (f"({under})", [value for theme in themes for value in (theme.kind.name, f"{theme.slug}/")])
        )
    tests += [
        ("row IN (SELECT row FROM anchors WHERE sort = 'tag' AND value = ?)", [normal_tag(t)])
        for t in filters.tags
    ]
    for date, test in ((filters.since, "date >= ?"), (filters.until, "date != '' AND date < ? || '~'")):
        if date and not re.fullmatch(r"\d{4}(-(0\d|1[0-2])(-[0-3]\d(-\d{6})?)?)?", date):
            raise CtxError(f'"{date}" is not a date', "write it as YYYY-MM-DD, YYYY-MM or YYYY")
        tests += [(test, [date])] if date else []
    return " AND ".join(test for test, _ in tests), [value for _, values in tests for value in values]


def _warnings(index: Index, filters: Filters) -> list[str]:
    if not (filters.since or filters.until):
        return index.gaps
    where, values = _condition(index, filters._replace(since=None, until=None))
    undated = len(index.entries(f"date = '' AND {where}", values))
    return index.gaps + [f"left out for having no date: {undated:,}"] * bool(undated)


def _snippet(content: str, query: Query) -> str:
    """The stretch of the body that has most of the query's words."""
    words = " ".join(split_lines(content[:20_000])[1:]).replace("**", "").split()
    pieces = [piece for word in words for piece in re.findall(r".{1,40}", word)]
    found = {
        n: hit
        for n, piece in enumerate(pieces)
        if query.tokens and (hit := query.tokens & {*search_text(piece).split()})
    }
    best = max(
        list(found)[:50],
        key=lambda n: len({t for k in range(n, n + 20) for t in found.get(k, ())}),
        default=0,
    )
    start = max(0, best - 4) if best > 8 else 0
    while start < best and len(" ".join(pieces[start : best + 1])) > _SNIPPET // 2:
        start += 1
    text = " ".join(pieces[start : start + _SNIPPET])
    return "…" * bool(start) + clipped(text, _SNIPPET)
