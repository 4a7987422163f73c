"""The terms of questions, source files, paths and commit messages, without the words that all of their sort have."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from posixpath import basename

from ctx_knowledge.recall.mentions import paths_in
from ctx_knowledge.recall.terms import term_counts, terms_and_numbers

# These are rare among entries, so an index of entries would take them for telling.
_KEYWORDS = """
    args assert async await bool boolean break case catch class const continue def default elif end enum err except
    export extends false final finally float fmt fn func function impl import include int interface len let main mut
    new nil none null package pass print private pub public raise range return self static str string struct switch
    throw true try type undefined use value var void
"""
_FILLER = """
    add anything come fix get give go goes going good great hello help know let look make maybe morning need new ok okay
    please really say see something sorry sure take tell thank thing think today try use want way yes
"""
_PATH_WORDS = "app bin cmd com index init internal lib main org packages pkg spec src test tests util utils"
_COMMIT_WORDS = "add change chore docs feat fix make merge refactor remove test update use"
_TRAILER = r"(?im)^(?:[\w-]+-(?:by|id|session)|ctx):.*$|https?://\S+"
_LICENCE = r"(?i)copyright|spdx-license|licensed under"
_LONGEST_LICENCE = 2000
_LONGEST_MESSAGE = 2000
# So few words may be a name, such as `go get`, however plain each is.
_LONGEST_NAME = 2


def question_terms(text: str) -> Counter[str]:
    """The terms of a request, without `please`, `need` or the `src` and `py` of a path, unless it is only those."""
    counts = terms_and_numbers(text)
    paths = paths_in(text)
    file_names = [basename(_without_extension(path)) for path in paths if "." in basename(path)]
    in_every_path = term_counts(" ".join(paths)) - path_terms(paths) - term_counts(" ".join(file_names))
    telling = _without(counts - in_every_path, _FILLER)
    is_sentence = len(text.split()) > _LONGEST_NAME
    if telling or is_sentence:
        return telling
    return counts


def source_terms(text: str) -> Counter[str]:
    """The terms of a file, without its licence header and the keywords of the common languages."""
    return _without(term_counts(_after_licence(text)), _KEYWORDS)


def path_terms(paths: Iterable[str]) -> Counter[str]:
    """The words in paths, without extensions and folders such as `src`."""
    return _without(term_counts(" ".join(map(_without_extension, paths))), _PATH_WORDS)


def terms_in_most_paths() -> list[str]:
    """Those that `path_terms` leaves out."""
    return _terms_of(_PATH_WORDS)


def message_terms(message: str) -> Counter[str]:
    """The terms of a commit message, without its trailers and verbs such as `fix`."""
    return _without(term_counts(re.sub(_TRAILER, " ", message[:_LONGEST_MESSAGE])), _COMMIT_WORDS)


def _without_extension(path: str) -> str:
    return re.sub(r"(?<=\w)\.\w{1,5}\Z", "", path)


def _after_licence(text: str) -> str:
    header = re.search(r"\r?\n\r?\n", text[:_LONGEST_LICENCE])
    if header and re.search(_LICENCE, text[: header.start()]):
        return text[header.end() :]
    return text


def _without(counts: Counter[str], words: str) -> Counter[str]:
    for term in _terms_of(words):
        counts.pop(term, None)
    return counts


@cache
def _terms_of(words: str) -> list[str]:
    return list(term_counts(words))
