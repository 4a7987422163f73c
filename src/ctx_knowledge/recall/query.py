"""Any text as an FTS5 query. Nothing that a user types is syntax."""

import re
from typing import NamedTuple

from ctx_knowledge.project.errors import as_refusal
from ctx_knowledge.recall.terms import STOP_WORDS, UNSPACED, folded, is_unspaced, search_text, stem

_MOST_WORDS = 64


class Query(NamedTuple):
    """`words` has one expression for each word that was typed. `pieces` may match where those do not."""

    text: str
    words: list[str]
    pieces: list[str]
    tokens: frozenset[str]


def parse_query(text: str) -> Query:
    try:
        text.encode()
    except UnicodeEncodeError as error:  # Bytes from another locale would drop out of the query unsaid.
        raise as_refusal(error) from None
    typed = list(
        dict.fromkeys(text.split() if text.isascii() else re.findall(rf"[{UNSPACED}]+|[^\s{UNSPACED}]+", text))
    )
    telling = [word for word in typed if search_text(word) and word.strip("\"'.,?!").lower() not in STOP_WORDS]
    words, pieces, tokens = [], [], set()
    for word in (telling or typed)[:_MOST_WORDS]:
        if not (phrase := search_text(word)):
            continue
        joined = stem(folded(word))
        is_identifier = word.isalnum() and word.isascii() and joined != phrase
        is_id = re.fullmatch(r"(?i)[ldc]-[a-z2-7]{8}", word)
        other = word[2:].lower() if is_id else joined if is_identifier else ""
        words.append(f'("{phrase}" OR "{other}")' if other else f'"{phrase}"')
        pieces += [f'"{token}"' for token in phrase.split()[:_MOST_WORDS]] if is_unspaced(word) else words[-1:]
        tokens.update(phrase.split())
    return Query(text, words, pieces, frozenset(tokens))
