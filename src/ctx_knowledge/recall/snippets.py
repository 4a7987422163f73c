"""The few words of an entry that a result shows."""

import re

from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.query import Query
from ctx_knowledge.recall.terms import search_text

_SNIPPET = 160


def snippet_of(content: str, query: Query) -> str:
    """The stretch of the body that has most of the query's words."""
    words = " ".join(split_lines(content[:20_000])[1:]).replace("**", "").split()
    pieces = [piece for word in words for piece in re.findall(r".{1,40}", word)]
    found = {
        n: hit
        for n, piece in enumerate(pieces)
        if query.tokens and (hit := query.tokens & {*search_text(piece).split()})
    }
    best = max(list(found)[:50], key=lambda n: len({t for k in range(n, n + 20) for t in found.get(k, ())}), default=0)
    start = max(0, best - 4) if best > 8 else 0
    while start < best and len(" ".join(pieces[start : best + 1])) > _SNIPPET // 2:
        start += 1
    text = " ".join(pieces[start : start + _SNIPPET])
    return "…" * bool(start) + clipped(text, _SNIPPET)
