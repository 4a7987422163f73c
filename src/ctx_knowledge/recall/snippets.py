"""The few words of an entry that a result shows."""

import re

from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.query import Query
from ctx_knowledge.recall.terms import search_text

_SNIPPET = 160


def snippet_of(content: str, query: Query) -> str:
    """The stretch of the body that has most of the query's words."""
    body = " ".join(" ".join(split_lines(content[:20_000])[1:]).replace("**", "").split())
    pieces = re.findall(r"\S{1,40} ?", body)  # A script without spaces would otherwise be one long word.
    hits = ((n, query.tokens & {*search_text(piece).split()}) for n, piece in enumerate(pieces if query.tokens else ()))
    found = {n: tokens for n, tokens in hits if tokens}
    best = max(list(found)[:50], key=lambda n: len({t for k in range(n, n + 20) for t in found.get(k, ())}), default=0)
    start = max(0, best - 4) if best > 8 else 0
    while start < best and len("".join(pieces[start : best + 1])) > _SNIPPET // 2:
        start += 1
    return "…" * bool(start) + clipped("".join(pieces[start : start + _SNIPPET]), _SNIPPET)
