"""The one way to pick entries for a reader. docs/retrieval.md explains the ranking."""

from collections.abc import Mapping, Sequence

from ctx_knowledge.recall.evidence import Found, Question, Reason, Retrieved
from ctx_knowledge.recall.history import History, with_history
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.inference import Case, Inferred, infer_from, paths_of
from ctx_knowledge.recall.reasons import reasons_to_give
from ctx_knowledge.recall.routing import Matched, drift_warnings, route
from ctx_knowledge.recall.terms import require_unicode

__all__ = ["Found", "Question", "Reason", "Retrieved", "retrieve", "retrieve_each"]

# Where more entries than this are anchored to a question, the rest keep the order of their anchors and dates.
_MOST_ANCHORED_SCORED = 100
# Sums of the same numbers may differ in their last digits, which must not decide an order.
_SCORE_DIGITS = 9


def retrieve(
    index: Index, question: Question, limit: int = 20, *, infer: bool = True, only_clear: bool = False
) -> Retrieved:
    """The current entries that bear on a question, best first. A `limit` of 0 gives all that were found.

    Entries with a declared anchor come first. Without `infer`, only anchors and paths in backticks count.
    With `only_clear`, only those entries are given that may be offered unasked.
    """
    _require_unicode(question)
    if infer and (question.text.strip() or question.paths):
        return with_history(index, lambda history: _answer(index, history, question, limit, only_clear=only_clear))
    return _answer(index, None, question, limit, only_clear=only_clear)


def retrieve_each(index: Index, questions: Sequence[Question], limit: int) -> list[Retrieved]:
    """What `retrieve` gives for each of several questions, with git's history opened once for them all."""
    if not questions:
        return []
    for question in questions:
        _require_unicode(question)

    def answer_each(history: History) -> list[Retrieved]:
        return [_answer(index, history, question, limit, only_clear=False) for question in questions]

    return with_history(index, answer_each)


def _require_unicode(question: Question) -> None:
    require_unicode(" ".join([question.text, *question.paths, *question.tags, *question.work]))


def _answer(index: Index, history: History | None, question: Question, limit: int, *, only_clear: bool) -> Retrieved:
    """Without a `history`, nothing is inferred."""
    paths = question.paths
    if history:
        paths = paths_of(question, index.project.top)
    routed, withheld = route(index, question._replace(paths=paths))
    rows = list(routed)
    inferred = Inferred(cases={}, notes=[])
    if history:
        anchored = rows[:_MOST_ANCHORED_SCORED]
        inferred = infer_from(index, history, question, paths, anchored, only_clear=only_clear)
        rows = _in_order(index, routed, inferred.cases)
    if only_clear:
        rows = [row for row in rows if _is_clear(routed.get(row, {}), inferred.cases.get(row, Case()))]

    found = []
    for row in rows[: limit or None]:
        found.append(_found(index, row, routed.get(row, {}), inferred.cases.get(row, Case())))
    return Retrieved(found=found, omitted=len(rows) - len(found), withheld=withheld, notes=inferred.notes)


def _in_order(index: Index, routed: Mapping[int, Matched], cases: Mapping[int, Case]) -> list[int]:
    """More sorts of declared anchor first, then a surface, then the higher score, the nearer and the newer."""

    distances = {entry.row: entry.distance for entry in index.at_rows({*routed, *cases})}

    def rank(row: int) -> tuple[int, bool, float, int]:
        declared = _declared_in(routed.get(row, {}))
        score = round(cases.get(row, Case()).score, _SCORE_DIGITS)
        return -len(declared), "surface" not in declared, -score, distances[row]

    others = index.at_rows(cases.keys() - routed.keys())
    others.sort(key=lambda entry: (entry.date, entry.id), reverse=True)
    return sorted([*routed, *(entry.row for entry in others)], key=rank)


def _declared_in(matched: Matched) -> set[str]:
    """The sorts of anchor that someone wrote as one."""
    return matched.keys() - {"mention"}


def _is_clear(matched: Matched, case: Case) -> bool:
    return case.is_clear or bool(_declared_in(matched))


def _found(index: Index, row: int, matched: Matched, case: Case) -> Found:
    [entry] = index.at_rows([row])
    return Found(
        entry=entry,
        score=case.score,
        reasons=reasons_to_give(matched, case.supports),
        anchors=matched,
        is_clear=_is_clear(matched, case),
        terms=frozenset().union(*(support.terms for support in case.supports)),
        warnings=drift_warnings(index, row),
    )
