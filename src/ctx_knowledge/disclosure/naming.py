"""Drafting a theme's name and gist out of phrases that its entries' authors wrote."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, count

from ctx_knowledge.disclosure.phrases import Phrase, Phrases
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.project.files import size_of
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.terms import term_counts

_NAME_BYTES = 40
_MOST_READ = 300


class Namer:
    """Rows index `documents`, each a title and a body. `among` are the rows that a group should differ from."""

    def __init__(self, documents: Sequence[tuple[str, str]]) -> None:
        self._documents = documents
        self._phrases = Phrases(documents[row][1][:4000] for row in _spread(range(len(documents))))
        self._terms = cache(lambda row: frozenset(term_counts(" ".join(documents[row]))))
        self._weights_of = lru_cache(maxsize=64)(self._weights)
        self._title_terms = cache(lambda row: frozenset(term_counts(documents[row][0])))

    def name(self, rows: Sequence[int], among: Sequence[int], taken: Collection[str]) -> str:
        """One or two phrases that several of the titles share, or failing that, the most telling ones."""
        return next(name for name in self._names(rows, among) if name.casefold() not in taken)

    def gist(self, rows: Sequence[int], among: Sequence[int], said: str = "", most: int = GIST_CEILING) -> str:
        """The best phrase of as many titles as fit, each saying something that `said` and the others do not."""
        weights = self._weights_of(tuple(rows), tuple(among))
        covered = set(term_counts(said))
        offers = [self._phrases.whole(self._documents[row][0]) for row in _spread(rows)]
        whole = {self._documents[row][0].lower() for row in _spread(rows)}
        chosen: list[str] = []

        def worth(phrase: Phrase) -> float:
            fresh = math.fsum(math.sqrt(weights.get(term, 0)) + 0.1 for term in phrase.terms - covered)
            return fresh / math.sqrt(len(phrase.terms)) * (1 if " " in phrase.text else 0.5) * (1 + phrase.sure)

        while True:
            room = most - size_of(", ".join([*chosen, ""]))
            fitting = [
                (index, phrase)
                for index, offer in enumerate(offers)
                for phrase in offer
                if size_of(phrase.text) <= room and not phrase.terms <= covered
            ]
            # After a few real phrases, a lone word is only filler, unless it is a whole title.
            if len(chosen) >= 3 and any(" " in text for text in chosen):
                fitting = [
                    (index, phrase) for index, phrase in fitting if " " in phrase.text or phrase.text.lower() in whole
                ]
            if not fitting:
                return ", ".join(chosen)
            index, best = max(fitting, key=lambda offer: worth(offer[1]))
            chosen.append(best.text)
            covered |= best.terms
            if len(rows) > 2:
                offers[index] = []

    def _names(self, rows: Sequence[int], among: Sequence[int]) -> Iterator[str]:
        weights = self._weights_of(tuple(rows), tuple(among))
        offered = [phrase for row in _spread(rows) for phrase in self._phrases.short(self._documents[row][0])]
        titles = Counter(phrase.terms for phrase in offered)

        def worth(phrase: Phrase) -> float:
            shared, pair = titles[phrase.terms], " " in phrase.text
            mean = math.fsum(weights.get(term, 0) for term in phrase.terms) / len(phrase.terms)
            # A word from one title is a guess at a subject, where a pair at least names something.
            return mean * math.sqrt(shared) * (1.4 if pair else 1 if shared > 1 else 0.4) * (1 if phrase.sure else 0.3)

        ranked = sorted({phrase.terms: phrase for phrase in offered}.values(), key=worth, reverse=True)
        pairs = {phrase.terms: phrase for phrase in ranked if titles[phrase.terms] > 1}
        for index, first in enumerate(ranked):
            seconds = [
                other
                for other in ranked[index + 1 : index + 12]
                if not other.terms & first.terms and worth(other) > (0.35 if " " in first.text else 0.2) * worth(first)
            ]
            # Two words that the titles use together are one subject, and not two.
            joined = [[pairs[first.terms | other.terms]] for other in seconds[:1] if first.terms | other.terms in pairs]
            for parts in [*joined, *([first, other] for other in seconds), [first]]:
                texts = [self._phrases.plural(part.text) if titles[part.terms] > 1 else part.text for part in parts]
                if size_of(name := " and ".join(texts)) <= _NAME_BYTES:
                    yield _capitalised(name)
        title = clipped(self._documents[rows[0]][0].replace("—", "-"), _NAME_BYTES // 3) or "Notes"
        yield title
        yield from (f"{title} {number}" for number in count(2))

    def _weights(self, rows: Sequence[int], among: Sequence[int]) -> dict[str, float]:
        """For each term, how common it is in `rows` times how much commoner than elsewhere."""
        inside = set(rows)
        own, rest = _spread(rows), _spread([row for row in among if row not in inside])
        here = Counter(chain.from_iterable(map(self._terms, own)))
        there = Counter(chain.from_iterable(map(self._terms, rest)))
        titled = Counter(term for row in own for term in self._title_terms(row))
        lift = {term: uses / len(own) * (len(rest) + 2) / (there[term] + 1) for term, uses in here.items()}
        return {term: (here[term] + titled[term]) / len(own) * max(0.01, math.log(lift[term])) for term in here}


def _spread(rows: Sequence[int]) -> Sequence[int]:
    """An even sample, so that naming a huge group costs no more than naming a large one."""
    return rows[:: len(rows) // _MOST_READ + 1]


def _capitalised(name: str) -> str:
    first = name.partition(" ")[0]
    return name[0].upper() + name[1:] if first.replace("-", "").isalpha() and first.islower() else name
