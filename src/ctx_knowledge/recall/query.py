"""Any text as an FTS5 query. Nothing that a user types is syntax."""

import re
from typing import NamedTuple

from ctx_knowledge.recall.mentions import paths_in
from ctx_knowledge.recall.telling_terms import path_terms
from ctx_knowledge.recall.terms import STOP_WORDS, UNSPACED, folded, is_unspaced, require_unicode, search_text, stem

_MOST_WORDS = 200


class Query(NamedTuple):
    text: str
    # One expression for each word that was typed.
    words: list[str]
    # Expressions that may match where those do not: the words, and the parts of paths and of unspaced scripts.
    pieces: list[str]
    # Each typed word as the index would have it.
    phrases: list[str]
    paths: list[str]

    @property
    def tokens(self) -> set[str]:
        return set(" ".join(self.phrases).split())

    def is_all_in(self, text: str) -> bool:
        """Whether a text that is not indexed has every word."""
        if not self.phrases:
            return self.text.strip() in text
        # Stemming is slow, and changes only the end of a word, so most texts are ruled out without it.
        plain = folded(text)
        if not all(phrase.split()[0][:-2] in plain for phrase in self.phrases):
            return False
        tokens = f" {search_text(text)} "
        return all(f" {phrase} " in tokens for phrase in self.phrases)


def parse_query(text: str) -> Query:
    require_unicode(text)
    query = Query(text=text, words=[], pieces=[], phrases=[], paths=paths_in(text))
    for word in _telling_words(text)[:_MOST_WORDS]:
        phrase = search_text(word)
        expression = _expression_for(word, phrase)
        query.words.append(expression)
        query.phrases.append(phrase)
        if is_unspaced(word):
            query.pieces.extend(f'"{token}"' for token in phrase.split()[:_MOST_WORDS])
        else:
            query.pieces.append(expression)
    for term in list(path_terms(query.paths))[:_MOST_WORDS]:
        if f'"{term}"' not in query.pieces:
            query.pieces.append(f'"{term}"')
    return query


def _telling_words(text: str) -> list[str]:
    """The words without stop words, unless there are no others."""
    words = [word for word in dict.fromkeys(_typed_words(text)) if search_text(word)]
    telling = [word for word in words if not _is_stop_word(word)]
    return telling or words


def _typed_words(text: str) -> list[str]:
    """Split a text at white space, and where a script without spaces starts or ends."""
    if text.isascii():
        return text.split()
    return re.findall(rf"[{UNSPACED}]+|[^\s{UNSPACED}]+", text)


def _is_stop_word(word: str) -> bool:
    return word.strip("\"'.,?!").lower() in STOP_WORDS


def _expression_for(word: str, phrase: str) -> str:
    """An id is also looked for without its letter, and `readFile` also as one word."""
    if re.fullmatch(r"(?i)[ldc]-[a-z2-7]{8}", word):
        return f'("{phrase}" OR "{word[2:].lower()}")'
    joined = stem(folded(word))
    if word.isalnum() and word.isascii() and joined != phrase:
        return f'("{phrase}" OR "{joined}")'
    return f'"{phrase}"'
