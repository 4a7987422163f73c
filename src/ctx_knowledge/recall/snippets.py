"""The few words of an entry that a result shows."""

import re
from collections.abc import Set

from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.terms import search_text

_SNIPPET_CHARACTERS = 160
_CHARACTERS_READ = 20_000
# A snippet is about this many words long, and has a few before the first that matches.
_WINDOW = 20
_WORDS_BEFORE = 4
_MATCHES_TRIED = 50


def snippet_of(content: str, tokens: Set[str]) -> str:
    """The stretch of the body that has most of these tokens."""
    lines = split_lines(content[:_CHARACTERS_READ])
    body = " ".join(" ".join(lines[1:]).replace("**", "").split())
    words = re.findall(r"\S{1,40} ?", body)  # A script without spaces would otherwise be one long word.
    start = _start_before(words, _best_match(words, tokens))
    snippet = clipped("".join(words[start : start + _SNIPPET_CHARACTERS]), _SNIPPET_CHARACTERS)
    if start:
        return f"…{snippet}"
    return snippet


def _best_match(words: list[str], tokens: Set[str]) -> int:
    """The position of the matching word that opens the window with most different tokens."""
    if not tokens:
        return 0
    matched = [tokens & set(search_text(word).split()) for word in words]
    positions = [position for position, found in enumerate(matched) if found]

    def variety(position: int) -> int:
        return len(set().union(*matched[position : position + _WINDOW]))

    return max(positions[:_MATCHES_TRIED], key=variety, default=0)


def _start_before(words: list[str], match: int) -> int:
    start = 0
    if match > 2 * _WORDS_BEFORE:
        start = match - _WORDS_BEFORE
    while start < match and len("".join(words[start : match + 1])) > _SNIPPET_CHARACTERS // 2:
        start += 1
    return start
