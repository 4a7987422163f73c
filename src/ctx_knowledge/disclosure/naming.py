"""Drafting a theme's name and gist out of phrases that its entries' authors wrote."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ctx_knowledge.disclosure.phrases import Phrase, Phrases, terms_in
from ctx_knowledge.disclosure.vectors import Document, Rows
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.recall.terms import term_counts

_NAME_BYTES = 40
# Naming reads a sample of this many entries, and this many characters of each, so that its time is bounded.
_MOST_READ = 300
_BODY_LENGTH_READ = 4000
# Keeps a term that is no commoner here than elsewhere from counting against a phrase.
_LEAST_LOG_LIFT = 0.01

# In a name, a pair of words says more than one, and a word that may be no noun says little.
_PAIR_WORTH = 1.4
_DOUBTFUL_NOUN_WORTH = 0.3
# A second subject comes from the next few phrases, and must be worth this share of the first.
_SECONDS_TRIED = 11
_SECOND_AFTER_WORD = 0.2
_SECOND_AFTER_PAIR = 0.35

# In a gist, each new term is worth a little, a lone word half as much as a phrase, and a sure noun double.
_ANY_NEW_TERM_WORTH = 0.1
_LONE_WORD_WORTH = 0.5
_SURE_NOUN_WORTH = 2
_PHRASES_BEFORE_FILLER = 3

# How well each term tells a group from the other entries.
Weights = Mapping[str, float]


class _Offer(NamedTuple):
    """A phrase that may go into a gist, and the title that it comes from."""

    title_number: int
    phrase: Phrase


class Namer:
    """Drafts names and gists for groups of documents.

    A row is a position in `documents`. In each method, `rows` are the group, and `among` are all the rows that it
    should be told apart from.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        sample = _sample_of(range(len(documents)))
        self._phrases = Phrases(documents[row].body[:_BODY_LENGTH_READ] for row in sample)
        self._terms = cache(lambda row: terms_in(" ".join(documents[row])))
        self._title_terms = cache(lambda row: terms_in(documents[row].title))
        self._weights_of = lru_cache(maxsize=64)(self._weights)

    def names(self, rows: Rows, among: Rows) -> Iterator[str]:
        """Names of one or two subjects that the group shares, best first. A group that shares none gets none."""
        sample = _sample_of(rows)
        offered: list[Phrase] = []
        for row in sample:
            offered += self._phrases.short(self._documents[row].title)
        weights = self._weights_of(tuple(rows), tuple(among))
        subjects = _Subjects(offered, weights, alone=len(rows) == 1)
        others = _others(rows, among)

        @cache
        def is_their_subject(phrase: Phrase) -> bool:
            """Most of the group's entries mention it, and it is not a word that the whole log uses."""
            return self._most_mention(phrase, sample) and not self._most_mention(phrase, others)

        for parts in subjects.combinations():
            texts = [part.text for part in parts]
            if len(rows) > 1:
                texts = [self._phrases.plural(text) for text in texts]
            name = " and ".join(texts)
            if size_of(name) <= _NAME_BYTES and any(map(is_their_subject, parts)):
                yield _capitalised(name)

    def gist(self, rows: Rows, among: Rows, *, said: str = "", most: int = GIST_CEILING) -> str:
        """A list of phrases from the group's titles, of at most `most` bytes.

        Each phrase adds a term that is neither in `said` nor in the phrases before it.
        """
        titles = [self._documents[row].title for row in _sample_of(rows)]
        weights = self._weights_of(tuple(rows), tuple(among))
        gist = _Gist(titles, weights, said=said, most=most)

        offers = gist.usable(self._offers(titles))
        while offers:
            best = max(offers, key=lambda offer: gist.worth(offer.phrase))
            gist.add(best.phrase)
            if len(rows) > 2:  # There are enough titles for each to give only one phrase.
                offers = [offer for offer in offers if offer.title_number != best.title_number]
            offers = gist.usable(offers)
        return gist.text

    def _offers(self, titles: list[str]) -> list[_Offer]:
        offers = []
        for number, title in enumerate(titles):
            offers += [_Offer(number, phrase) for phrase in self._phrases.whole(title)]
        return offers

    def _most_mention(self, phrase: Phrase, rows: Rows) -> bool:
        """Whether more than half of these documents have all the terms of the phrase."""
        mentioning = [row for row in rows if phrase.terms <= self._terms(row)]
        return 2 * len(mentioning) > len(rows)

    def _weights(self, rows: Rows, among: Rows) -> Weights:
        """For each term, how common it is in `rows` times the logarithm of how much commoner than elsewhere."""
        own = _sample_of(rows)
        others = _others(rows, among)

        here: Counter[str] = Counter()
        in_titles: Counter[str] = Counter()
        for row in own:
            here.update(self._terms(row))
            in_titles.update(self._title_terms(row))
        elsewhere: Counter[str] = Counter()
        for row in others:
            elsewhere.update(self._terms(row))

        weights = {}
        for term, uses in here.items():
            # Adding 1 and 2 keeps the ratio finite for a term that no other document has.
            lift = uses / len(own) * (len(others) + 2) / (elsewhere[term] + 1)
            frequency = (uses + in_titles[term]) / len(own)
            weights[term] = frequency * max(_LEAST_LOG_LIFT, math.log(lift))
        return weights


class _Subjects:
    """The short phrases that a group's titles share, ranked by how well each would name it.

    A phrase from one title is only a guess at what the others are about, so it counts only if that entry is `alone`.
    """

    def __init__(self, offered: list[Phrase], weights: Weights, *, alone: bool) -> None:
        self._weights = weights
        self._titles_with = Counter(phrase.terms for phrase in offered)
        self._by_terms: dict[frozenset[str], Phrase] = {}
        for phrase in offered:
            is_shared = self._titles_with[phrase.terms] > 1
            if is_shared or alone:
                self._by_terms[phrase.terms] = phrase

    def combinations(self) -> Iterator[list[Phrase]]:
        """The one or two phrases of each possible name, best first."""
        ranked = sorted(self._by_terms.values(), key=self._worth, reverse=True)
        for position, first in enumerate(ranked):
            following = ranked[position + 1 : position + 1 + _SECONDS_TRIED]
            seconds = [other for other in following if self._may_join(first, other)]
            if seconds:
                # Two words that the titles use together are one subject, and not two.
                together = self._by_terms.get(first.terms | seconds[0].terms)
                if together:
                    yield [together]
            for second in seconds:
                yield [first, second]
            yield [first]

    def _may_join(self, first: Phrase, second: Phrase) -> bool:
        """Whether `second` is another subject, and good enough to stand beside `first` in a name."""
        if not first.terms.isdisjoint(second.terms):
            return False
        least_share = _SECOND_AFTER_WORD if first.is_one_word else _SECOND_AFTER_PAIR
        return self._worth(second) > least_share * self._worth(first)

    def _worth(self, phrase: Phrase) -> float:
        mean_weight = math.fsum(self._weights.get(term, 0) for term in phrase.terms) / len(phrase.terms)
        worth = mean_weight * math.sqrt(self._titles_with[phrase.terms])
        if not phrase.is_one_word:
            worth *= _PAIR_WORTH
        if not phrase.ends_in_noun:
            worth *= _DOUBTFUL_NOUN_WORTH
        return worth


class _Gist:
    """A gist as it grows, phrase by phrase, up to `most` bytes."""

    def __init__(self, titles: list[str], weights: Weights, *, said: str, most: int) -> None:
        self.text = ""
        self._whole_titles = {title.lower() for title in titles}
        self._weights = weights
        self._covered = set(term_counts(said))
        self._most = most
        self._count = 0
        self._has_long_phrase = False

    def usable(self, offers: list[_Offer]) -> list[_Offer]:
        """The offers that still fit, and say something new."""
        return [offer for offer in offers if self._may_take(offer.phrase)]

    def _may_take(self, phrase: Phrase) -> bool:
        if phrase.terms <= self._covered:
            return False
        if size_of(self._with(phrase)) > self._most:
            return False
        # After a few real phrases, a lone word is only filler, unless it is a whole title.
        if phrase.is_one_word and self._has_long_phrase and self._count >= _PHRASES_BEFORE_FILLER:
            return phrase.text.lower() in self._whole_titles
        return True

    def worth(self, phrase: Phrase) -> float:
        """How much a phrase tells that the gist does not yet, for its length."""
        new_weights = [self._weights.get(term, 0) for term in phrase.terms - self._covered]
        worth = math.fsum(math.sqrt(weight) + _ANY_NEW_TERM_WORTH for weight in new_weights)
        worth /= math.sqrt(len(phrase.terms))
        if phrase.is_one_word:
            worth *= _LONE_WORD_WORTH
        if phrase.ends_in_noun:
            worth *= _SURE_NOUN_WORTH
        return worth

    def add(self, phrase: Phrase) -> None:
        self.text = self._with(phrase)
        self._covered |= phrase.terms
        self._count += 1
        if not phrase.is_one_word:
            self._has_long_phrase = True

    def _with(self, phrase: Phrase) -> str:
        if not self.text:
            return phrase.text
        return f"{self.text}, {phrase.text}"


def _others(rows: Rows, among: Rows) -> Rows:
    """A sample of the rows outside a group."""
    inside = set(rows)
    return _sample_of([row for row in among if row not in inside])


def _sample_of(rows: Rows) -> Rows:
    """An even sample, so that naming a huge group costs no more than naming a large one."""
    return rows[:: len(rows) // _MOST_READ + 1]


def _capitalised(name: str) -> str:
    """With a capital, unless it opens with an identifier such as `go.mod` or `readFile`."""
    first_word, _, _ = name.partition(" ")
    if first_word.replace("-", "").isalpha() and first_word.islower():
        return name[0].upper() + name[1:]
    return name
