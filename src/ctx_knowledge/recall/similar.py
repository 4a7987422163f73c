"""Entries that say much the same, by the cosine of their TF-IDF vectors.

Likeness is of words alone. Two entries that contradict each other are as alike as two that agree.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.recall.terms import term_counts

# From here up, two entries are worth reading side by side even when nobody has asked.
OVERLAP = 0.4
# Two texts that are that alike share some of their heaviest terms, so only those are used to find candidates.
_KEY_TERMS = 12
# Each text is held against only this many of the others that have a term, or the work would grow with their square.
_NEIGHBOURS = 10
_CANDIDATES = 4

Vector = dict[str, float]


class Overlap(NamedTuple):
    """Two texts by their positions, the earlier first. `likeness` runs from 0 to 1."""

    first: int
    second: int
    likeness: float


class _Holder(NamedTuple):
    """A text that has some key term. `companion` is another, so that sorting brings texts with both together."""

    companion: str
    weight: float
    position: int


def overlaps(texts: Sequence[str], floor: float = OVERLAP) -> list[Overlap]:
    """The pairs of texts that are at least `floor` alike, the most alike first. Each text is in only a few."""
    counts = [term_counts(text) for text in texts]
    frequencies: Counter[str] = Counter()
    for terms in counts:
        frequencies.update(terms.keys())
    rarities = _rarities(frequencies, len(texts))
    vectors = [_vector(terms, rarities) for terms in counts]

    found = []
    for first, second in _candidate_pairs(vectors, frequencies):
        likeness = _cosine(vectors[first], vectors[second])
        if likeness >= floor:
            found.append(Overlap(first, second, likeness))
    return sorted(found, key=lambda overlap: (-overlap.likeness, overlap.first, overlap.second))


def _candidate_pairs(vectors: list[Vector], frequencies: Mapping[str, int]) -> set[tuple[int, int]]:
    """For each text, the few others that are most like it in their key terms."""
    scores: list[defaultdict[int, float]] = [defaultdict(float) for _ in vectors]
    for holders in _holders_by_term(vectors, frequencies).values():
        holders.sort()
        for rank, holder in enumerate(holders, start=1):
            for other in holders[rank : rank + _NEIGHBOURS]:
                score = holder.weight * other.weight
                scores[holder.position][other.position] += score
                scores[other.position][holder.position] += score

    pairs = set()
    for position, others in enumerate(scores):
        for candidate in heapq.nlargest(_CANDIDATES, others, key=others.__getitem__):
            pairs.add((min(position, candidate), max(position, candidate)))
    return pairs


def _holders_by_term(vectors: list[Vector], frequencies: Mapping[str, int]) -> dict[str, list[_Holder]]:
    holders = defaultdict(list)
    for position, vector in enumerate(vectors):
        shared = [term for term in vector if frequencies[term] > 1]
        key_terms = sorted(heapq.nlargest(_KEY_TERMS, shared, key=vector.__getitem__))
        for number, term in enumerate(key_terms):
            holders[term].append(_Holder(companion=key_terms[number - 1], weight=vector[term], position=position))
    return holders


def _rarities(frequencies: Mapping[str, int], total: int) -> dict[str, float]:
    """Smoothed inverse document frequency. A term that every text has still counts, or two copies would share none."""
    return {term: 1 + math.log((1 + total) / (1 + frequency)) for term, frequency in frequencies.items()}


def _vector(counts: Mapping[str, int], rarities: Mapping[str, float]) -> Vector:
    """Of length 1. A term that is repeated counts for a little more each time."""
    weights = {term: (1 + math.log(count)) * rarities[term] for term, count in counts.items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _cosine(first: Vector, second: Vector) -> float:
    # Unlike `sum`, `fsum` gives the same answer whatever order a set happens to have.
    return math.fsum(first[term] * second[term] for term in first.keys() & second.keys())
