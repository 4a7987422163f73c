"""What `retrieve` is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ctx_knowledge.recall.index import Indexed

# Declared: someone wrote an anchor. Observed: the entry and the question name each other. Inferred: they look alike.
Evidence = Literal["declared", "observed", "inferred"]


class Question(NamedTuple):
    """What someone is about to work on. `paths` are relative to the project's top, and `work` holds ids of tasks."""

    text: str = ""
    paths: Sequence[str] = ()
    tags: Sequence[str] = ()
    work: Sequence[str] = ()


class Reason(NamedTuple):
    """One reason why an entry was found. `sort` is a word for programs, and `text` is for people."""

    evidence: Evidence
    sort: str
    text: str

    def __str__(self) -> str:
        return self.text


class Found(NamedTuple):
    """An entry that passes the floor, with its reasons from the strongest down."""

    entry: Indexed
    score: float
    reasons: list[Reason]
    # What matched, under `surface`, `tags`, `from` or `mention`.
    anchors: Mapping[str, list[str]]
    # Whether it bears on the question clearly enough to be offered unasked.
    is_clear: bool
    # The stems that it shares with the question, as `terms.term_counts` gives them.
    terms: frozenset[str]
    # What has become of its surfaces.
    warnings: list[str]

    @property
    def evidence(self) -> Evidence:
        return self.reasons[0].evidence

    @property
    def anchor_reasons(self) -> list[str]:
        return [reason.text for reason in self.reasons if reason.sort in self.anchors]


class Retrieved(NamedTuple):
    """The answer to a question, with its bounds."""

    found: list[Found]
    # How many more pass the floor.
    omitted: int
    # Entries that are anchored to the question, but are marked stale or have lost all their surfaces.
    withheld: list[Indexed]
    # Evidence that could not be looked at.
    notes: list[str]
