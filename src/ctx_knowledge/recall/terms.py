"""Text as the terms that it is compared by."""

import re
from collections import Counter
from functools import lru_cache

from ctx_knowledge.project.errors import as_refusal

# Chinese, Japanese, Korean and Thai have no dependable word breaks, so they are compared by pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+")
# Compiling those ranges takes milliseconds, so ASCII text has a pattern of its own.
_ASCII_PIECE = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+|[A-Z]")
_PIECE = rf"[{UNSPACED}]+|[A-Z]+(?![^\W\dA-Z])\d*|[A-Z]?[^\WA-Z{UNSPACED}]+|[A-Z]"
# So has text in the scripts that come before them all, such as Latin with accents, Greek or Cyrillic.
_SPACED_PIECE = r"[A-Z]+(?![^\W\dA-Z])\d*|[A-Z]?[^\WA-Z]+|[A-Z]"
_FIRST_UNSPACED = UNSPACED[0]
_NUMBER = r"(?<![\w.,:#-])[1-9][0-9]{2,4}(?![\w-]|[.,:]\d)"
_CAMEL_CASE = r"\b[A-Za-z]*?[a-z][A-Z][A-Za-z\d]*+"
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


def require_unicode(text: str) -> None:
    """Refuse bytes from another locale, which would drop out of a question unsaid."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise as_refusal(error) from None


def term_counts(text: str) -> Counter[str]:
    """How often each stem occurs. Stop words, bare numbers and labels such as `**Context**:` are left out."""
    counts: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(_LABEL.sub(" ", text))).items():
        for term in terms_of(word):
            counts[term] += count
    return counts


def terms_and_numbers(text: str) -> Counter[str]:
    """`term_counts`, and numbers such as a status or a port. Dates, times and versions are still left out."""
    counts = term_counts(text)
    counts.update(re.findall(_NUMBER, text))
    return counts


def terms_of_compounds(text: str) -> set[frozenset[str]]:
    """The stems of each word that gives several, as `macOS` and `readFile` do."""
    stems = {frozenset(terms_of(word)) for word in _WORD.findall(text) if word.isascii()}
    return {own for own in stems if len(own) > 1}


@lru_cache(maxsize=4)  # A question has a text, its files and its paths.
def spellings(text: str) -> dict[str, str]:
    """For each stem in a text, the first word there that has it, to show in its place."""
    found: dict[str, str] = {}
    for word in dict.fromkeys(_WORD.findall(text)):
        for piece in pieces_of(word):
            found.setdefault(stem(piece), piece)
    return found


@lru_cache(maxsize=200_000)
def terms_of(word: str) -> tuple[str, ...]:
    return tuple(stem(piece) for piece in pieces_of(word) if _is_telling(piece))


def _is_telling(piece: str) -> bool:
    is_one_letter = len(piece) == 1 and piece.isascii()
    return not (is_one_letter or piece.isdigit() or piece in STOP_WORDS)


def pieces_of(word: str) -> list[str]:
    """A word in lower case without accents, split where an identifier or a script changes."""
    if word.isascii():
        return [piece.lower() for piece in _ASCII_PIECE.findall(word)]
    if word.isupper():
        word = word.lower()
    if max(word) < _FIRST_UNSPACED:
        return [folded(piece) for piece in re.findall(_SPACED_PIECE, word)]
    pieces = []
    for piece in re.findall(_PIECE, word):
        if is_unspaced(piece):
            pieces += _character_pairs(piece)
        else:
            pieces.append(folded(piece))
    return pieces


def _character_pairs(text: str) -> list[str]:
    """Each character with the one after it. A single character stands alone."""
    count = max(1, len(text) - 1)
    return [text[start : start + 2] for start in range(count)]


def is_unspaced(text: str) -> bool:
    """Whether text starts in a script that has no word breaks."""
    return text[:1] >= _FIRST_UNSPACED and re.match(f"[{UNSPACED}]", text) is not None


def folded(word: str) -> str:
    """A word in lower case and without accents."""
    if word.isascii():
        return word.lower()

    import unicodedata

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
    forms = []
    if re.search("[A-Z](?<=[a-z].)", text):  # Far quicker than finding the words.
        forms = [stem(folded(word)) for word in re.findall(_CAMEL_CASE, text[:100_000])]
    if not text.isascii():
        forms.extend(re.findall(f"[{UNSPACED}]", text))
    return " ".join(dict.fromkeys(forms))


@lru_cache(maxsize=200_000)
def _search_tokens(word: str) -> str:
    return " ".join(map(stem, pieces_of(word)))
