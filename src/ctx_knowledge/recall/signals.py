"""A signal is one way in which entries can bear on a question. Text and files share what is here."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.recall.evidence import Reason
from ctx_knowledge.recall.history import History
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.lineage import with_rows
from ctx_knowledge.recall.postings import Likeness

# The most entries that one signal speaks for.
CANDIDATES = 60
SHORT_SHA = 7
# From this size on an entry is a long record, which touches on much more than it is about.
LONG_RECORD_BYTES = 4000
_SIMILAR_COMMITS = 10
# A commit is like a question from this cosine on.
_COMMIT_FLOOR = 0.1


class Support(NamedTuple):
    """What one signal says for one entry."""

    strength: float
    # `None` where the evidence is too weak to give as a reason. It then only helps to order entries.
    reason: Reason | None
    is_clear: bool = False
    # The stems that the entry shares with `source`, a text of the question. They end the reason, if it is shown.
    terms: Sequence[str] = ()
    source: str = ""


class Signal(NamedTuple):
    """One kind of evidence, with its `supports` by row.

    Its best entry gains `weight`, if that entry's strength is at least `strong`. The others gain in proportion.
    """

    name: str
    weight: float
    strong: float
    supports: Mapping[int, Support]

    def shares(self) -> dict[int, float]:
        """What each row gains."""
        best = max([self.strong, *(support.strength for support in self.supports.values())])
        return {row: self.weight * support.strength / best for row, support in self.supports.items()}


def like_entries(index: Index, counts: Counter[str]) -> dict[int, Likeness]:
    """The current entries that are worded most alike, best first."""
    return index.postings.nearest(counts, CANDIDATES, index.is_current)


def runner_up_in(nearest: Mapping[int, Likeness]) -> float:
    """The second best cosine."""
    cosines = [likeness.cosine for likeness in nearest.values()]
    return max(cosines[1:], default=0)


def like_commits(index: Index, history: History, counts: Counter[str]) -> dict[int, Support]:
    """The entries that were cited or written by the commits that are worded most alike."""
    commits = history.commits_like(counts, _SIMILAR_COMMITS)
    votes: dict[int, float] = defaultdict(float)
    reasons: dict[int, Reason] = {}
    for commit, cited, written in with_rows(index, list(commits)):
        likeness = commits[commit]
        rows = cited | written
        for row in rows:
            votes[row] += likeness.cosine**2 / math.sqrt(len(rows))
        if likeness.cosine >= _COMMIT_FLOOR and len(likeness.terms) > 1:
            reason = Reason("inferred", "similar-commit", f"cited by the similar commit {commit.sha[:SHORT_SHA]}")
            for row in cited:
                reasons.setdefault(row, reason)
    return {row: Support(vote, reasons.get(row)) for row, vote in votes.items()}
