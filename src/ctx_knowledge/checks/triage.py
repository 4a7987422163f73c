"""The one queue: all that needs a person's or an agent's attention, ranked by the harm of leaving it."""

from collections import Counter
from collections.abc import Collection

from ctx_knowledge.checks.ageing import aged
from ctx_knowledge.checks.concerns import Concern, about_finding
from ctx_knowledge.checks.dismissals import is_dismissed
from ctx_knowledge.checks.drift import Survey, survey
from ctx_knowledge.checks.standing import leaning_on_superseded, marked_stale, overlapping
from ctx_knowledge.checks.weak_points import weak_points
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import ERRORS, GAPS, WARNINGS
from ctx_knowledge.project.locate import Project

# Entries that agents are still given, and that may leak a secret or mislead them.
_MISLEADING = ("secret", "removed-entry", "leans-on-superseded", "stale-anchor", "dead-path", "overlap", "aged")
# Work that is held up or left unfinished, and entries that agents are no longer given.
_UNFINISHED = ("stuck", "done-without-evidence", "owes-distillation", "stale", "no-work", "brittle", "disconnected")
# Every other warning is only untidiness, so one example of each type is enough.
_UNTIDY = [code for code in (*WARNINGS, "missing-surface") if code not in {*GAPS, *_MISLEADING, *_UNFINISHED}]

TYPES = tuple(dict.fromkeys([*ERRORS, *sorted(GAPS), *_MISLEADING, *_UNFINISHED, *_UNTIDY]))
"""Every type of concern, the most harmful first."""

# These types concern only entries. When no other type is wanted, it does not matter that some tasks were not read.
_OF_ENTRIES_ALONE = {"overlap", "aged", "leans-on-superseded", "dead-path", "stale", "long-gist"}

# A short queue has up to this many concerns of a type in full. Of more than that it has only the first few.
_MOST_IN_FULL = 7
_FIRST_FEW = 3


def triage(project: Project, wanted: Collection[str] = TYPES) -> list[Concern]:
    """The concerns that have not been dismissed, the most harmful first.

    Besides the `wanted` types it gives those that say what was not looked at, which may hide a concern of any type.
    """
    surveyed = survey(project)
    concerns = quick_concerns(project, surveyed)
    if "overlap" in wanted:
        concerns += overlap_concerns(surveyed)
    if "aged" in wanted:
        concerns += aged_concerns(project, surveyed)
    return ranked(concerns, wanted)


def quick_concerns(project: Project, surveyed: Survey) -> list[Concern]:
    """The concerns of every type but `overlap` and `aged`, which take most of the time."""
    concerns = [about_finding(finding) for finding in surveyed.findings]
    concerns += leaning_on_superseded(surveyed.entries)
    concerns += marked_stale(surveyed.entries)
    concerns += weak_points(project, surveyed.board)
    return concerns


def overlap_concerns(surveyed: Survey, most_compared: int = 0) -> list[Concern]:
    """The current entries that say much the same. With `most_compared`, only so many of the newest are searched."""
    return list(overlapping(_newest(_current(surveyed), most_compared)))


def aged_concerns(project: Project, surveyed: Survey) -> list[Concern]:
    return aged(project, _current(surveyed), surveyed.files, surveyed.timeline)


def ranked(concerns: list[Concern], wanted: Collection[str]) -> list[Concern]:
    """The concerns that are wanted or say what was not looked at, without the dismissed, the most harmful first."""
    types = {*wanted, *GAPS}
    if set(wanted) <= _OF_ENTRIES_ALONE:
        types.remove("unread-tasks")
    of_those_types = [concern for concern in concerns if concern.type in types]
    pending = [concern for concern in of_those_types if not _is_dismissed(concern)]

    rank = {type: position for position, type in enumerate(TYPES)}
    return sorted(pending, key=lambda concern: rank[concern.type])


def group_of(type: str) -> str:
    """The sort of harm that a type of concern does."""
    groups = {"error": ERRORS, "unseen": GAPS, "misleading": _MISLEADING, "unfinished": _UNFINISHED}
    for group, types in groups.items():
        if type in types:
            return group
    return "untidy"


def _current(surveyed: Survey) -> list[Entry]:
    return [entry for entry in surveyed.entries if entry.is_current]


def _newest(entries: list[Entry], most: int) -> list[Entry]:
    if not most or len(entries) <= most:
        return entries
    return sorted(entries, key=lambda entry: entry.date, reverse=True)[:most]


def _is_dismissed(concern: Concern) -> bool:
    return any(is_dismissed(entry, concern.type, subject) for entry, subject in concern.subjects)


def short_queue(concerns: list[Concern], limit: int) -> list[Concern]:
    """At most `limit` concerns, chosen so that a type with hundreds does not crowd out the rest."""
    totals = Counter(concern.type for concern in concerns)
    taken: Counter[str] = Counter()
    chosen = []
    for concern in concerns:
        if taken[concern.type] < _share(concern.type, totals[concern.type]):
            taken[concern.type] += 1
            chosen.append(concern)
    return chosen[:limit]


def _share(type: str, total: int) -> int:
    """How many concerns of a type a short queue has room for, when there are `total` of them."""
    if total <= _MOST_IN_FULL:
        return total
    if type in _UNTIDY:
        return 1
    return _FIRST_FEW


def full_page(concerns: list[Concern], limit: int) -> list[Concern]:
    """All the concerns if they fit. Otherwise the short queue, filled up with more of what matters."""
    if len(concerns) <= limit:
        return concerns
    chosen = set(short_queue(concerns, limit))
    for concern in concerns:
        if len(chosen) < limit and concern.type not in _UNTIDY:
            chosen.add(concern)
    return [concern for concern in concerns if concern in chosen][:limit]
