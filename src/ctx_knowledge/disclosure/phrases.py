"""The noun phrases of a title, found without a language model: the entries' own text shows which words are nouns.

The head of a phrase is its last word, as `webhook` is in `payment webhook`. A run is a stretch of words that may be
one phrase, and a break is a token that cannot be part of one.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.recall.terms import STOP_WORDS, term_counts

_MOST_WORDS = 3
_TITLE_LENGTH_READ = 300
# A plural is usual if the singular is less than this many times as common.
_USUAL_PLURAL = 8
# A word keeps the marks inside it (`sync.Once`, `read-only`, `C++`). Any other mark ends a phrase.
_TOKEN = re.compile(r"[./]?\w+(?:[-./'’]\w+)*+(?:\+\+|#(?!\w))?|[^\w\s`*]")
# Keys, dates, an editor's note in brackets, and what a title says that something is not.
_NOT_SUBJECT = re.compile(r"\[[^\[\]]*\]|\(\w+ed\)|\d{4}-\d\d-\d\d|^\W*\w{0,8}-?\d+\W |, not .*| instead of .*")
# The ending of an abstract noun, or of an acronym.
_NOUN_ENDING = re.compile(r"(tion|ment|ness|ity|[A-Z])s?$")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_NOUN = _words("a an the each every its their our of in for per no any with from on")
_BEFORE_VERB = _words("to must can cannot should will never always it we which don't doesn't")
_AFTER_VERB = _words("a an the its their it them every no")
# Verbs that titles lean on, in any field. A small log gives too little evidence to tell them from nouns.
_VERBS = """
    add adopt allow avoid become belong break bring cause choose come contain create delete drop eliminate
    ensure exist fail fall get give go happen hide hold keep leave let live look lose make mean miss move need
    prefer prevent put remove rename replace require return run see seem send sit stay stop take tell treat
    turn use want win work
"""


class Phrase(NamedTuple):
    """`terms` are the stems of its words. `ends_in_noun` is true only where that is known, and not merely possible."""

    text: str
    terms: frozenset[str]
    ends_in_noun: bool

    @property
    def is_one_word(self) -> bool:
        return " " not in self.text


class Phrases:
    """Learns from the bodies of entries how each word is used, and then reads titles."""

    def __init__(self, bodies: Iterable[str]) -> None:
        # How often each word is used in each way.
        self._as_noun: Counter[str] = Counter()
        self._as_head: Counter[str] = Counter()
        self._as_verb: Counter[str] = Counter()
        self._spellings: Counter[str] = Counter()
        self._verb_terms = terms_in(_VERBS)
        self._runs_of = cache(self._runs)
        self._terms = cache(terms_in)
        for body in bodies:
            self._learn(_TOKEN.findall(body))

    def whole(self, title: str) -> list[Phrase]:
        """Each noun phrase at its fullest."""
        return self._phrases(run[-_MOST_WORDS:] for run in self._runs_of(title))

    def short(self, title: str) -> list[Phrase]:
        """The words and pairs within the noun phrases, which several titles may share."""
        pieces = []
        for run in self._runs_of(title):
            for index, word in enumerate(run):
                if index > 0:
                    pieces.append([run[index - 1], word])
                pieces.append([word])
        return self._phrases(pieces)

    def plural(self, text: str) -> str:
        """The phrase in the plural if the entries often use that form, since a theme's name reads better so."""
        *modifiers, head = text.split()
        if not head.islower():
            return text
        for form in (f"{head}s", f"{head}es", f"{head[:-1]}ies"):
            is_usual = _USUAL_PLURAL * self._spellings[form] > self._spellings[head]
            if is_usual and self._as_head[form]:
                return " ".join([*modifiers, form])
        return text

    def _learn(self, tokens: list[str]) -> None:
        """Count each word as a noun, a head or a verb by the words on either side of it."""
        self._spellings.update(tokens)
        words = ["", *(token.lower() for token in tokens), "."]
        for earlier, before, word, after in zip(words, words[1:], words[2:], words[3:], strict=False):
            if before in _BEFORE_NOUN:
                self._as_noun[word] += 1
            if before in _BEFORE_VERB or after in _AFTER_VERB:
                self._as_verb[word] += 1
            if _is_inside_phrase(earlier, before) and _follows_head(after):
                self._as_head[word] += 1

    def _runs(self, title: str) -> list[list[str]]:
        """The stretches of a title that hold no verb, stop word or punctuation."""
        subject = _NOT_SUBJECT.sub(",", title[:_TITLE_LENGTH_READ])
        tokens = _TOKEN.findall(subject)
        in_title_case = _is_in_title_case(tokens)

        runs: list[list[str]] = [[]]
        after_plural = False
        for token, next_token in pairwise([*tokens, ""]):
            word = token.lower()
            following = next_token.lower()
            is_in_run = bool(runs[-1])

            # A plural never qualifies the next word. So it ends its phrase or is a verb, and a verb may well follow.
            ends_phrase = is_in_run and _is_plural(word) and not _is_break(following)
            is_head_or_verb = ends_phrase or after_plural
            if is_head_or_verb and not self._as_head[word]:
                is_verb = True
            else:
                is_verb = self._is_verb(word, following, is_in_run)

            if is_verb or _is_break(word):
                runs.append([])
                after_plural = False
                continue

            runs[-1].append(self._own_spelling(token, in_title_case))
            after_plural = _is_plural(word)
            if ends_phrase:
                runs.append([])
        return [run for run in runs if run]

    def _is_verb(self, word: str, following: str, is_in_run: bool) -> bool:
        """Whether a word is a verb, or an adverb, which ends a phrase just as well."""
        if not word.isalpha() or not word.isascii():
            return False
        if following in _AFTER_VERB:
            return True

        as_noun = self._as_noun[word]
        as_head = self._as_head[word]
        as_verb = self._as_verb[word]
        if word.endswith("ly") and not as_head:
            return True

        # A word that looks like a verb needs evidence to count as a noun. Any other needs it to count as a verb.
        is_participle = is_in_run and word.endswith("ed")
        if is_participle or self._terms(word) & self._verb_terms:
            return as_head <= as_verb + 1
        return as_verb > 2 * as_noun + as_head

    def _own_spelling(self, token: str, in_title_case: bool) -> str:
        """The token in lower case, unless the entries mostly write it with its capitals, as they do a name."""
        if not token.istitle() and token != token.capitalize():
            return token
        with_capital = self._spellings[token]
        if in_title_case:  # A title like this one may account for one use.
            with_capital -= 1
        if with_capital > 2 * self._spellings[token.lower()]:
            return token
        return token.lower()

    def _phrases(self, runs: Iterable[list[str]]) -> list[Phrase]:
        """One phrase for each set of terms among `runs`."""
        phrases = {}
        for words in runs:
            text = " ".join(words)
            terms = self._terms(text)
            if terms:
                phrases[terms] = Phrase(text, terms, ends_in_noun=self._is_noun(words[-1]))
        return list(phrases.values())

    def _is_noun(self, head: str) -> bool:
        word = head.lower()
        if any(self._as_head[form] for form in (word, f"{word}s", word.removesuffix("s"))):
            return True
        return _NOUN_ENDING.search(head) is not None


def terms_in(text: str) -> frozenset[str]:
    """The stems of a text's words, without stop words."""
    return frozenset(term_counts(text))


def _is_in_title_case(tokens: list[str]) -> bool:
    words = [token for token in tokens if token.isalpha() and token.lower() not in STOP_WORDS]
    return all(word[0].isupper() for word in words)


def _is_inside_phrase(earlier: str, before: str) -> bool:
    """Whether the word after these two is in a noun phrase, as in `the webhook` and `the payment webhook`."""
    if before in _BEFORE_NOUN:
        return True
    return earlier in _BEFORE_NOUN and not _is_break(before)


def _follows_head(token: str) -> bool:
    """Whether a token ends the phrase before it, and does not mark that phrase's last word as a verb."""
    return _is_break(token) and token not in _AFTER_VERB


def _is_break(word: str) -> bool:
    """Whether a token is a stop word, a negation, a number or punctuation."""
    return word in STOP_WORDS or "n't" in word or not any(map(str.isalpha, word))


def _is_plural(word: str) -> bool:
    return word.isalpha() and word.endswith("s") and not word.endswith(("ss", "us", "is", "os"))
