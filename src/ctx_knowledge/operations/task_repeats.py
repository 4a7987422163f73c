"""The tasks that a new one may repeat. Some tasks are meant to recur, so these are pointed out and nothing more."""

import re

from ctx_knowledge.recall.terms import folded, term_counts
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item

_MOST_SHOWN = 3
# The share of two titles' words that they must have in common. Two of three, as in "Paint the north wall" and
# "Paint the south wall", is the usual likeness of tasks that are merely siblings.
_LEAST_SHARE = 0.7
# A title that runs on for a paragraph says what the task is in its first sentence.
_FIRST_SENTENCE = re.compile(r"(?s).{20,}?[.:;](?=\s)|.*")
_PATH = re.compile(r"(?<![\w.-])[\w.-]++(?:/[\w.-]*\w)+")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")


def repeated_by(board: Board, new: Item) -> list[Item]:
    """The tasks, or for a goal the goals, whose titles say what its own does. The most alike and the open ones lead."""
    terms = _terms_of(_opening(new))
    shares = {}
    for item in board.items:
        if item is not new and item.is_goal == new.is_goal:
            shares[item] = _likeness(new, terms, item)
    alike = [item for item, share in shares.items() if share >= _LEAST_SHARE]
    alike.sort(key=lambda item: (-shares[item], not item.is_open))
    return alike[:_MOST_SHOWN]


def _likeness(new: Item, terms: set[str], other: Item) -> float:
    """Twice the words that two titles share, over all their words. `terms` are those of the `new` one."""
    if new.title.casefold() == other.title.casefold():
        return 1
    opening = _opening(other)
    if not terms or not _may_share_half(terms, opening):
        return 0
    if _differ_in_number(_opening(new), opening):
        return 0
    others = _terms_of(opening)
    return 2 * len(terms & others) / (len(terms) + len(others))


def _terms_of(text: str) -> set[str]:
    """A path is one term, or two tasks on one file would be alike whatever they do to it."""
    return {*term_counts(_PATH.sub(" ", text)), *map(folded, _PATH.findall(text))}


def _opening(item: Item) -> str:
    sentence = _FIRST_SENTENCE.match(item.title)
    assert sentence is not None  # The pattern also matches no text at all.
    return sentence[0]


def _may_share_half(terms: set[str], text: str) -> bool:
    """A quick test of whether half the terms can be in `text`. It looks for their starts, which stemming leaves."""
    plain = folded(text)
    shared = sum(term[: max(2, len(term) - 2)] in plain for term in terms)
    return 2 * shared >= len(terms)


def _differ_in_number(one: str, other: str) -> bool:
    """Whether each has a number that the other lacks, as "Release 1.4" and "Release 1.5" do."""
    ours = set(_NUMBER.findall(one))
    theirs = set(_NUMBER.findall(other))
    return bool(ours - theirs) and bool(theirs - ours)
