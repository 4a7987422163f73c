"""The noun phrases of a title, found without a tagger: the corpus itself shows which words are nouns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ctx_knowledge.recall.terms import STOP_WORDS, is_unspaced, term_counts

_MOST_WORDS = 3
_MOST_UNSPACED = 12
# A word keeps the marks inside it (`sync.Once`, `read-only`, `C++`). Any other mark ends a phrase.
_TOKEN = re.compile(r"[./]?\w+(?:[-./'’]\w+)*+(?:\+\+|#(?!\w))?|[^\w\s`*]")
# Keys, dates, an editor's note in brackets, and what a title says that something is not.
_NOT_SUBJECT = re.compile(r"\[[^\[\]]*\]|\(\w+ed\)|\d{4}-\d\d-\d\d|^\W*\w{0,8}-?\d+\W |, not .*| instead of .*")
_BEFORE_NOUN = "a an the each every its their our of in for per no any with from on"
_BEFORE_VERB = "to must can cannot should will never always it we which don't doesn't"
_AFTER_VERB = "a an the its their it them every no"
# Verbs that titles lean on, in any field. A small log gives too little evidence to tell them from nouns.
_VERBS = """
    add adopt allow avoid become belong break bring cause choose come contain create delete drop eliminate
    ensure exist fail fall get give go happen hide hold keep leave let live look lose make mean miss move need
    prefer prevent put remove rename replace require return run see seem send sit stay stop take tell treat
    turn use want win work
"""


class Phrase(NamedTuple):
    """`sure` says that the corpus has its last word as the head of a noun phrase."""

    text: str
    terms: frozenset[str]
    sure: bool


class Phrases:
    def __init__(self, bodies: Iterable[str]) -> None:
        self._as_noun: Counter[str] = Counter()
        self._as_head: Counter[str] = Counter()
        self._as_verb: Counter[str] = Counter()
        self._spellings: Counter[str] = Counter()
        self._verbs = frozenset(term_counts(_VERBS))
        self._after_verb = frozenset(_AFTER_VERB.split())
        self._runs_of = cache(lambda title: list(self._runs(title)))
        self._terms = cache(lambda text: frozenset(term_counts(text)))
        for body in bodies:
            self._learn(_TOKEN.findall(body))

    def whole(self, title: str) -> list[Phrase]:
        """Each noun phrase at its fullest."""
        return self._phrases(run[-_MOST_WORDS:] for run in self._runs_of(title))

    def short(self, title: str) -> list[Phrase]:
        """The words and pairs within the noun phrases, which several titles may share."""
        return self._phrases(
            run[start:end]
            for run in self._runs_of(title)
            for end in range(1, len(run) + 1)
            for start in range(max(0, end - 2), end)
        )

    def plural(self, text: str) -> str:
        """A subject reads better in the plural, where the corpus has one."""
        *modifiers, head = text.split()
        forms = [f"{head}s", f"{head}es", f"{head[:-1]}ies"]
        usual = [form for form in forms if self._as_head[form] and 8 * self._spellings[form] > self._spellings[head]]
        return " ".join([*modifiers, usual[0]]) if usual and head.islower() else text

    def _runs(self, title: str) -> Iterator[list[str]]:
        tokens = _TOKEN.findall(_NOT_SUBJECT.sub(",", title[:300]))
        long_words = [token for token in tokens if token.isalpha() and token.lower() not in STOP_WORDS]
        title_case = all(token[0].isupper() for token in long_words)
        run: list[str] = []
        subject_closed = False
        for index, token in enumerate(tokens):
            word, following = token.lower(), "".join(tokens[index + 1 : index + 2]).lower()
            # A plural never qualifies the next word, so the phrase ends with it or it is a verb.
            closes = bool(run) and _is_plural(word) and not _is_break(following)
            follows_subject = (bool(run) and _is_plural(run[-1].lower())) or subject_closed
            is_verb = self._is_verb(word, following, run) or (follows_subject and not self._as_head[word])
            subject_closed = False
            if not (_is_break(word) or is_verb or (closes and not self._as_head[word])):
                subject_closed = closes
                run.append(word if self._is_plain(token, title_case) else token)
                if not closes:
                    continue
            if run:
                yield run
            run = []
        if run:
            yield run

    def _is_verb(self, word: str, following: str, run: list[str]) -> bool:
        if not word.isalpha() or not word.isascii():
            return False
        noun, verb = self._as_noun[word], self._as_verb[word]
        if following in self._after_verb or (word.endswith("ly") and not self._as_head[word]):
            return True
        if (run and word.endswith("ed")) or self._terms(word) & self._verbs:
            return self._as_head[word] <= verb + 1
        return verb > 2 * noun + self._as_head[word]

    def _is_plain(self, token: str, title_case: bool) -> bool:
        """Whether a capital is only the title's, and not the word's own."""
        if not (token.istitle() or token.capitalize() == token):
            return False
        capitalised = self._spellings[token] - title_case
        return 2 * self._spellings[token.lower()] >= capitalised

    def _phrases(self, runs: Iterable[list[str]]) -> list[Phrase]:
        phrases = {}
        for words in runs:
            text, head = " ".join(words), words[-1].lower()
            if is_unspaced(text[-1]):
                text = text[:_MOST_UNSPACED]
            sure = bool(self._as_head[head] or self._as_head[f"{head}s"] or self._as_head[head.removesuffix("s")])
            if terms := self._terms(text):
                phrases[terms] = Phrase(text, terms, sure or bool(re.search(r"(tion|ment|ness|ity|[A-Z])s?$", text)))
        return list(phrases.values())

    def _learn(self, tokens: list[str]) -> None:
        self._spellings.update(tokens)
        words = [token.lower() for token in tokens]
        before_noun, before_verb = set(_BEFORE_NOUN.split()), set(_BEFORE_VERB.split())
        for earlier, before, word, after in zip(
            ["", *words], ["", *words][1:], words[1:], [*words[2:], "."], strict=False
        ):
            opened = before in before_noun or (earlier in before_noun and not _is_break(before))
            self._as_noun[word] += before in before_noun
            self._as_head[word] += opened and _is_break(after) and after not in self._after_verb
            self._as_verb[word] += before in before_verb or after in self._after_verb


def _is_break(word: str) -> bool:
    return word in STOP_WORDS or "n't" in word or not any(map(str.isalpha, word))


def _is_plural(word: str) -> bool:
    return word.isalpha() and word.endswith("s") and not word.endswith(("ss", "us", "is", "os"))
