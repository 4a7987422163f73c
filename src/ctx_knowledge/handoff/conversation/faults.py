"""What a hook says of a memory that has been damaged: each fault once, with the command that mends it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ctx_knowledge.handoff.conversation.told import Message, Told, mark_of
from ctx_knowledge.handoff.fitting import Fitter
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.project.text import visible
from ctx_knowledge.results.findings import Finding

_BUDGET = 500
_LONGEST_MESSAGE = 240
_FAULT = "fault "
_ID = re.compile(r"\b[LDCWG]-[\w.-]+")
# Only warnings to `ctx validate`, but they mean that entries have gone out of sight.
_HIDING = ("hidden-entry", "no-entries")
_RESTORE = re.compile(r"`ctx restore (?P<id>[^\s`]+)(?P<source>(?: --at [^\s`]+)?)`")
# More ids than this would take up a quarter of the budget.
_MOST_IDS = 40


def is_damage(finding: Finding) -> bool:
    return finding["severity"] == "error" or finding["code"] in _HIDING


def news_of_faults(opening: str, faults: Sequence[Finding], told: Told) -> Message:
    """A message that lists, under the line `opening`, the faults that a conversation has not been told of."""
    fresh = {_mark(fault): fault for fault in faults if _mark(fault) not in told}
    if not fresh:
        return Message()
    losses = [fault for fault in fresh.values() if _is_restorable(fault)]
    share_a_remedy = len(losses) > 1
    closing = []
    if share_a_remedy:
        closing = _restoring_together(losses)

    def line_for(fault: Finding) -> str:
        if share_a_remedy and _is_restorable(fault):
            return _line(fault)
        return f"{_line(fault)}; {fault['remedy']}"

    def reply(chosen: Mapping[str, str]) -> str:
        lines = [opening, *chosen.values()]
        if len(chosen) < len(fresh):
            lines.append(f"- and {len(fresh) - len(chosen):,} more, which `ctx validate --against HEAD` lists")
        return visible("\n".join([*lines, *closing]))

    fitter: Fitter[str, str] = Fitter(reply, _BUDGET)
    fitter.take((mark, line_for(fault)) for mark, fault in fresh.items())
    return Message(reply(fitter.chosen), marks=list(fresh))


def mended(faults: Sequence[Finding], told: Told) -> Message:
    """Forget the faults that are not among these, so that one which comes back is news again."""
    present = {_mark(fault) for fault in faults}
    reported = [mark for mark in told if mark.startswith(_FAULT)]
    return Message(forgotten=[mark for mark in reported if mark not in present])


def _line(fault: Finding) -> str:
    message = shortened(fault["message"], _LONGEST_MESSAGE)
    return f"- {fault['path']}:{fault['line']}: {fault['code']}: {message}"


def _is_restorable(fault: Finding) -> bool:
    return fault["code"].startswith("lost-") and bool(_RESTORE.search(fault["remedy"]))


def _restoring_together(losses: Sequence[Finding]) -> list[str]:
    """One command for each commit that has some of what was lost, in place of one for each loss."""
    remedies = "\n".join(loss["remedy"] for loss in losses)
    ids_by_source = defaultdict(list)
    for id, source in _RESTORE.findall(remedies):
        ids_by_source[source].append(id)

    lines = []
    for source, ids in ids_by_source.items():
        if len(ids) > _MOST_IDS:
            lines.append(f"Bring back these {len(ids):,}, and any earlier loss, with `ctx restore --all{source}`")
        else:
            lines.append(f"Bring back what is gone with `ctx restore {' '.join(ids)}{source}`")
    if "`ctx remove " in remedies:
        lines.append("If one was meant to go, own that with `ctx remove ID --reason TEXT`")
    return lines


def _mark(fault: Finding) -> str:
    """The same for one fault, whichever hook finds it, and on whichever line it is by then."""
    id = _ID.search(fault["remedy"])
    if id and fault["code"].startswith("lost-"):
        return _FAULT + id[0]
    return _FAULT + mark_of(f"{fault['code']} {fault['path']} {fault['message']}")
