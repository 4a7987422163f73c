"""Text as the terms that it is compared by."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

# Chinese, Japanese, Korean and Thai have no dependable word breaks, so they are compared by pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+")
# Compiling those ranges takes milliseconds, so ASCII text has a pattern of its own.
_ASCII_PIECE = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+|[A-Z]")
_PIECE = rf"[{UNSPACED}]+|[A-Z]+(?![^\W\dA-Z])\d*|[A-Z]?[^\WA-Z{UNSPACED}]+|[A-Z]"
_LABEL = re.compile(r"\*\*[^*\n]{1,30}(?:\*\*:|:\*\*)")

_STOP_WORDS = """
    a about above across after again against all also always an and another any are around as at be
    because been before being below between both but by can cannot could did do does doing done down
    during each either else even ever every few for from further had has have having he her here him
    his how however i if in inside instead into is it its itself just least less like many may me
    might more most much must my neither never no nor not now of off often on once one only onto or
    other others our out over own per rather s same shall she should since so some still such t than
    that the their them then there these they this those though through thus to too two under unless
    until up upon us very via vs was we were what when where whether which while who whose why will
    with within without would yet you your don doesn didn isn aren won e g eg ie etc
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def term_counts(text: str) -> Counter[str]:
    """How often each stem occurs. Stop words, bare numbers and labels such as `**Context**:` are left out."""
    counts: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(_LABEL.sub(" ", text))).items():
        for term in terms_of(word):
            counts[term] += count
    return counts


@lru_cache(maxsize=200_000)
def terms_of(word: str) -> tuple[str, ...]:
    pieces = [piece for piece in pieces_of(word) if piece not in STOP_WORDS and not piece.isdigit()]
    return tuple(stem(piece) for piece in pieces if len(piece) > 1 or not piece.isascii())


def pieces_of(word: str) -> list[str]:
    """A word in lower case without accents, split where an identifier or a script changes."""
    if word.isascii():
        return [piece.lower() for piece in _ASCII_PIECE.findall(word)]
    pieces = []
    for piece in re.findall(_PIECE, word.lower() if word.isupper() else word):
        if is_unspaced(piece):
            pieces += [piece[index : index + 2] for index in range(max(1, len(piece) - 1))]
        else:
            pieces.append(folded(piece))
    return pieces


def is_unspaced(text: str) -> bool:
    """Whether text starts in a script that has no word breaks."""
    return not text[:1].isascii() and re.match(f"[{UNSPACED}]", text) is not None


def folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    import snowballstemmer

    # A stemmer has state, and the MCP server has threads, so none is shared.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def search_text(text: str) -> str:
    """Every piece of every word, in order, so that a path or an identifier can be found as a phrase."""
    return " ".join(map(_search_tokens, _WORD.findall(text)))


def joined_forms(text: str) -> str:
    """What `search_text` takes apart: `readFile` whole, and each character of a script without spaces."""
    forms = [stem(folded(word)) for word in re.findall(r"\b[A-Za-z]*?[a-z][A-Z][A-Za-z\d]*+", text[:100_000])]
    return " ".join(dict.fromkeys([*forms, *([] if text.isascii() else re.findall(f"[{UNSPACED}]", text))]))


@lru_cache(maxsize=200_000)
def _search_tokens(word: str) -> str:
    return " ".join(map(stem, pieces_of(word)))
