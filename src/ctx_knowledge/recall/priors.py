"""Priors: recency, use and popularity. They order the entries that bear on a question, and never bring one in."""

import math
from collections import defaultdict
from collections.abc import Collection

from ctx_knowledge.recall.history import History
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.lineage import live_rows, with_rows
from ctx_knowledge.recall.signals import CANDIDATES, Signal, Support
from ctx_knowledge.recall.telling_terms import question_terms

# Only this many of the newest entries and commits count as recent.
_RECENT = 50
# The worth of being recent halves over this many places.
_HALF_WAY = 5
# An entry that is cited this often is as popular as any.
_OFTEN = 20


def priors(index: Index, history: History, text: str, rows: Collection[int]) -> list[Signal]:
    """The signals that only order these rows. `text` is the question's, and may be empty."""
    return [
        Signal("cited beside", weight=0.5, strong=0.05, supports=_cited_beside(index, history, text)),
        Signal("new", weight=0.25, strong=1, supports=_new(index)),
        Signal("cited lately", weight=0.25, strong=1, supports=_cited_lately(index, history)),
        Signal("cited often", weight=0.25, strong=math.log1p(_OFTEN), supports=_cited_often(index, history, rows)),
    ]


def _cited_beside(index: Index, history: History, text: str) -> dict[int, Support]:
    """The entries that files cite among words like the text's."""
    if not text:
        return {}
    cosines = history.names_cited_beside(question_terms(text), CANDIDATES)
    rows = live_rows(index, cosines)
    supports = {}
    for name in sorted(cosines, key=cosines.__getitem__):  # An entry with several names gets the best.
        supports.update(dict.fromkeys(rows[name], Support(cosines[name], None)))
    return supports


def _fading(place: int) -> float:
    return 1 / (1 + place / _HALF_WAY)


def _new(index: Index) -> dict[int, Support]:
    """Favour the newest entries. Those of the same date share a place, and those with no date get nothing.

    Nor do another project's, so that being newer never puts one before an equal of ours.
    """
    places: dict[str, int] = {}
    supports = {}
    for place, entry in enumerate(index.newest(limit=_RECENT)):
        if entry.date and not entry.distance:
            place_of_date = places.setdefault(entry.date, place)
            supports[entry.row] = Support(_fading(place_of_date), reason=None)
    return supports


def _cited_lately(index: Index, history: History) -> dict[int, Support]:
    votes: dict[int, float] = defaultdict(float)
    for place, (_, cited, _) in enumerate(with_rows(index, history.latest(_RECENT))):
        for row in cited:
            votes[row] += _fading(place) / len(cited)
    return {row: Support(vote, None) for row, vote in votes.items()}


def _cited_often(index: Index, history: History, rows: Collection[int]) -> dict[int, Support]:
    names = {row: index.anchors_of(row, "name") + index.anchors_of(row, "replaces") for row in rows}
    counts = history.count_citations(set().union(*names.values()))
    supports = {}
    for row, own in names.items():
        citations = sum(counts.get(name, 0) for name in own)
        supports[row] = Support(math.log1p(citations), reason=None)
    return supports
