"""Adding up the signals for a question, and keeping the entries that pass the floor."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.recall.evidence import Question
from ctx_knowledge.recall.history import History
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.mentions import paths_in
from ctx_knowledge.recall.priors import priors
from ctx_knowledge.recall.routing import has_lost_its_surfaces
from ctx_knowledge.recall.signals import Signal, Support
from ctx_knowledge.recall.terms import term_counts

# A pasted log or document is judged by its start.
_LONGEST_TEXT = 20_000
_MOST_PATHS = 30
# Files count for half beside a text of this many different words, and where the text only names them in passing.
_LONG_TEXT = 30
_FILES_IN_PASSING = 0.5
# Beside a text, a file makes an entry clear only by a tie this strong, which few other entries or files share.
_CLEAR_BESIDE_TEXT = 0.4
# An inferred entry needs this share of the best entry's evidence, or else it is noise beside that one.
_LEAST_SHARE = 0.25
# No likeness alone gives this much, so it takes several signals that agree. More does not raise the floor.
_CLEAR_EVIDENCE = 1.75


class Case(NamedTuple):
    """All that the signals say for one entry. `score` is its `evidence` with the priors added."""

    evidence: float = 0
    score: float = 0
    # The weightiest first.
    supports: Sequence[Support] = ()
    is_clear: bool = False


class Inferred(NamedTuple):
    """`cases` has the rows that pass the floor. `notes` say what could not be looked at."""

    cases: Mapping[int, Case]
    notes: list[str]


def paths_of(question: Question, top: Path) -> list[str]:
    """The question's own paths, and then those that its text names: files, and folders below the top level."""
    named = []
    for path in paths_in(question.text[:_LONGEST_TEXT]):
        if not os.path.lexists(top / path):
            continue
        if "/" in path or not (top / path).is_dir():
            named.append(path)
    return list(dict.fromkeys([*question.paths, *named[:_MOST_PATHS]]))


def infer_from(
    index: Index,
    history: History,
    question: Question,
    paths: Sequence[str],
    anchored: Sequence[int],
    *,
    only_clear: bool,
) -> Inferred:
    """Weigh the evidence for each entry, and keep those that pass the floor. `paths` are from `paths_of`.

    The `anchored` rows pass in any case, and are scored like the others.
    """
    question = question._replace(text=question.text.strip()[:_LONGEST_TEXT])
    notes = []
    if len(question.paths) > _MOST_PATHS:
        notes.append(f"only the first {_MOST_PATHS} of {len(question.paths):,} paths were compared with the entries")

    cases = _cases_of(_signals_for(index, history, question, paths[:_MOST_PATHS]))
    passing = {row: cases.get(row, Case()) for row in anchored}
    for row in _over_the_floor(cases):
        is_wanted = cases[row].is_clear or not only_clear
        if is_wanted and not has_lost_its_surfaces(index, row):
            passing[row] = cases[row]
    scored = _scored(index, history, question.text, passing)
    return Inferred(cases=scored, notes=[*notes, *history.notes])


def _signals_for(index: Index, history: History, question: Question, paths: Sequence[str]) -> list[Signal]:
    """A hook mostly asks with files alone or with a text alone, so each sort is loaded only when it is needed."""
    of_files = []
    if paths:
        from ctx_knowledge.recall.file_signals import file_signals

        of_files = file_signals(index, history, paths)
    if not question.text:
        return of_files

    from ctx_knowledge.recall.text_signals import text_signals

    factor = _weight_of_files(question.text, question.paths)
    return text_signals(index, history, question.text) + [_beside_text(signal, factor) for signal in of_files]


def _weight_of_files(text: str, given_paths: Sequence[str]) -> float:
    if not given_paths or len(term_counts(text)) >= _LONG_TEXT:
        return _FILES_IN_PASSING
    return 1


def _beside_text(signal: Signal, factor: float) -> Signal:
    """Where a text says what the work is about, the files say less."""
    supports = dict(signal.supports)
    for row, support in supports.items():
        if support.strength < _CLEAR_BESIDE_TEXT:
            supports[row] = support._replace(is_clear=False)
    return signal._replace(weight=signal.weight * factor, supports=supports)


def _cases_of(signals: Iterable[Signal]) -> dict[int, Case]:
    gains = defaultdict(list)
    for signal in signals:
        for row, share in signal.shares().items():
            gains[row].append((share, signal.supports[row]))
    return {row: _case_from(own) for row, own in gains.items()}


def _case_from(gains: list[tuple[float, Support]]) -> Case:
    gains.sort(key=lambda gain: -gain[0])
    evidence = sum(share for share, _ in gains)
    supports = [support for _, support in gains]
    is_clear = evidence >= _CLEAR_EVIDENCE or any(support.is_clear for support in supports)
    return Case(evidence=evidence, supports=supports, is_clear=is_clear)


def _over_the_floor(cases: Mapping[int, Case]) -> list[int]:
    """An entry passes if some signal gives a reason for it. One that is only inferred must also be near the best."""
    best = max((case.evidence for case in cases.values()), default=0)
    least = _LEAST_SHARE * min(best, _CLEAR_EVIDENCE)
    return [row for row, case in cases.items() if _passes(case, least)]


def _passes(case: Case, least_inferred: float) -> bool:
    sorts = {support.reason.evidence for support in case.supports if support.reason}
    if not sorts:
        return False
    return "observed" in sorts or case.evidence >= least_inferred


def _scored(index: Index, history: History, text: str, cases: Mapping[int, Case]) -> dict[int, Case]:
    if not cases:
        return {}
    scores = {row: case.evidence for row, case in cases.items()}
    for signal in priors(index, history, text, cases):
        shares = signal.shares()
        for row in shares.keys() & scores.keys():
            scores[row] += shares[row]
    return {row: case._replace(score=scores[row]) for row, case in cases.items()}
