"""Choosing and wording the reasons that are given for an entry."""

from collections.abc import Iterable, Mapping

from ctx_knowledge.recall.evidence import Reason
from ctx_knowledge.recall.signals import Support
from ctx_knowledge.recall.terms import spellings

_STRONGEST_FIRST = ("declared", "observed", "inferred")
# A reason of the first sort makes those of the others obvious.
_IMPLIED = {"surface": ("path",), "mention": ("path", "path-words"), "path": ("path-words",)}
_VALUES_SHOWN = 3


def reasons_to_give(anchors: Mapping[str, list[str]], supports: Iterable[Support]) -> list[Reason]:
    """The strongest first, without those that add nothing to a stronger one."""
    reasons = [anchor_reason(sort, values) for sort, values in anchors.items()]
    from_signals = [_reason_of(support) for support in supports]
    reasons += [reason for reason in dict.fromkeys(from_signals) if reason]
    reasons.sort(key=lambda reason: _STRONGEST_FIRST.index(reason.evidence))

    is_declared = reasons[0].evidence == "declared"
    implied: set[str] = set()
    kept = []
    for reason in reasons:
        if is_declared and reason.evidence == "inferred":
            break
        if reason.sort not in implied:
            kept.append(reason)
        implied.update(_IMPLIED.get(reason.sort, ()))
    return kept


def _reason_of(support: Support) -> Reason | None:
    """A support's reason, followed by the words that are shared, spelt as the question has them."""
    if support.reason is None or not support.terms:
        return support.reason
    spelt = spellings(support.source)
    words = [spelt.get(term, term) for term in support.terms[:_VALUES_SHOWN]]
    return support.reason._replace(text=f"{support.reason} {', '.join(words)}")


def anchor_reason(sort: str, values: list[str]) -> Reason:
    """The reason for matching anchors of one sort, such as `tags: payments, tides`."""
    shown = values[:_VALUES_SHOWN]
    if len(values) > _VALUES_SHOWN:
        shown.append("…")
    text = f"{sort}: {', '.join(shown)}"
    if sort == "mention":
        return Reason("observed", sort, text)
    return Reason("declared", sort, text)
