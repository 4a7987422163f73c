"""What a question's text says about the entries."""

from ctx_knowledge.recall.citations import names_in
from ctx_knowledge.recall.evidence import Reason
from ctx_knowledge.recall.history import History
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.lineage import live_rows, rows_named
from ctx_knowledge.recall.postings import Likeness
from ctx_knowledge.recall.signals import LONG_RECORD_BYTES, Signal, Support, like_commits, like_entries, runner_up_in
from ctx_knowledge.recall.telling_terms import message_terms, question_terms
from ctx_knowledge.recall.terms import term_counts, terms_of_compounds

# Cosines: the least that is a reason, and the least that is clear. A long record has many words, each weighing less.
_FLOOR = 0.08
_FLOOR_OF_A_LONG_RECORD = 0.04
# One shared word is more often chance than several are.
_FLOOR_OF_ONE_WORD = 0.1
_CLEAR = 0.2
# Two shared words are clear from this cosine on, and one never is.
_CLEAR_FOR_A_PAIR = 0.3
# A long question dilutes every cosine. One entry is still clear if it reaches this, and is twice as like as the next.
_CLEAR_IF_ALONE = 0.1
# So is the best entry from this cosine on, if the question has a word of its title that few other entries have.
_CLEAR_BY_TITLE = 0.15
_RARE_SHARE = 0.05
# Enough to outweigh all the other signals together.
_NAMED_WEIGHT = 10


def text_signals(index: Index, history: History, text: str) -> list[Signal]:
    by_commits = like_commits(index, history, message_terms(text))
    signals = [
        Signal("named", weight=_NAMED_WEIGHT, strong=1, supports=_named_in(index, history, text)),
        Signal("words", weight=1, strong=0.15, supports=_worded_alike(index, text)),
        Signal("commits by words", weight=0.75, strong=0.03, supports=by_commits),
    ]
    # The model takes too long to load for a caller in a hurry.
    if index.project.settings.semantic and not index.deadline.is_set:
        signals.append(Signal("meaning", weight=0.25, strong=0.5, supports=_near_in_meaning(index, text)))
    return signals


def _worded_alike(index: Index, text: str) -> dict[int, Support]:
    counts = question_terms(text)
    nearest = like_entries(index, counts)
    runner_up = runner_up_in(nearest)
    compounds = terms_of_compounds(text)
    supports = {}
    for entry, likeness in zip(index.at_rows(nearest), nearest.values(), strict=True):
        reason = None
        has_every_word = len(likeness.terms) == len(counts)
        if has_every_word or likeness.cosine >= _floor_for(entry, likeness):
            reason = Reason("inferred", "words", "matches")
        # The two halves of `macOS` are one word.
        words = len(likeness.terms) - sum(compound.issubset(likeness.terms) for compound in compounds)
        is_clear = _is_clear(index, entry, likeness, words=words, runner_up=runner_up)
        supports[entry.row] = Support(likeness.cosine, reason, is_clear=is_clear, terms=likeness.terms, source=text)
    return supports


def _floor_for(entry: Indexed, likeness: Likeness) -> float:
    if len(likeness.terms) == 1:
        return _FLOOR_OF_ONE_WORD
    if entry.size >= LONG_RECORD_BYTES:
        return _FLOOR_OF_A_LONG_RECORD
    return _FLOOR


def _is_clear(index: Index, entry: Indexed, likeness: Likeness, *, words: int, runner_up: float) -> bool:
    """Whether an entry is alike enough to be offered unasked. `words` is how many it shares with the question."""
    if words <= 1:
        return False
    is_best = likeness.cosine > runner_up
    if is_best and likeness.cosine >= _CLEAR_BY_TITLE and _has_rare_title_word(index, entry, likeness.terms):
        return True
    if words == 2:
        return likeness.cosine >= _CLEAR_FOR_A_PAIR
    stands_alone = likeness.cosine >= max(_CLEAR_IF_ALONE, 2 * runner_up)
    return stands_alone or likeness.cosine >= _CLEAR


def _has_rare_title_word(index: Index, entry: Indexed, terms: list[str]) -> bool:
    frequencies = index.frequencies(term_counts(entry.title).keys() & terms)
    most = max(1, _RARE_SHARE * index.size)
    return any(frequency <= most for frequency in frequencies.values())


def _named_in(index: Index, history: History, text: str) -> dict[int, Support]:
    names = names_in(text, history.layout.prefixes)
    support = Support(1, Reason("observed", "named", "named in the question"), is_clear=True)
    return dict.fromkeys(rows_named(live_rows(index, names), names), support)


def _near_in_meaning(index: Index, text: str) -> dict[int, Support]:
    from ctx_knowledge.recall.meaning import nearest_rows

    reason = Reason("inferred", "meaning", "close in meaning")
    return {row: Support(cosine, reason) for row, cosine in nearest_rows(index, text).items() if index.is_current(row)}
