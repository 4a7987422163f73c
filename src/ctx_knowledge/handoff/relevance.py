"""Ranking entries for a briefing. Each comes with the reason that it is there."""

import json
from collections.abc import Iterator, Sequence

from ctx_knowledge.handoff.execution import routing_for
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.query import parse_query
from ctx_knowledge.recall.routing import route
from ctx_knowledge.recall.search import ranked_rows, scores_for
from ctx_knowledge.recall.terms import term_counts
from ctx_knowledge.work.item import Item

RECENT = "recent"
_TASKS_CONSULTED = 25
_TERMS_A_TASK = 8
_ENTRIES_A_TASK = 4
_BY_QUERY = 40


def rank_entries(index: Index, tasks: Sequence[Item], query: str, paths: Sequence[str]) -> dict[Indexed, str]:
    """Every entry that is still current: what was asked for, then what the tasks need, then the newest."""
    reasons: dict[int, str] = {}
    for row, reason in (*_asked_for(index, query, paths), *_for_tasks(index, tasks[:_TASKS_CONSULTED])):
        reasons.setdefault(row, reason)
    entries = index.entries("NOT superseded AND NOT stale", order="date DESC, theme != '', path, line")
    by_row = {entry.row: entry for entry in entries}
    ranked = {by_row[row]: reason for row, reason in reasons.items() if row in by_row}
    return ranked | {entry: RECENT for entry in entries if entry.row not in reasons}


def _asked_for(index: Index, query: str, paths: Sequence[str]) -> Iterator[tuple[int, str]]:
    for routed in route(index, paths).routed if paths else ():
        yield routed.entry.row, routed.reasons[0]
    for text, reason in ((query, "matches the query"), *((path, f"names {path}") for path in paths)):
        if text.strip(" ."):
            yield from ((row, reason) for row in list(ranked_rows(index, parse_query(text)))[:_BY_QUERY])


def _for_tasks(index: Index, tasks: Sequence[Item]) -> Iterator[tuple[int, str]]:
    """Each task's best entry comes before any task's second."""
    terms = {task: list(term_counts(task.title[:1000])) for task in tasks}
    wanted = json.dumps(sorted({term for own in terms.values() for term in own}))
    counted = "SELECT term, doc FROM json_each(?) JOIN vocabulary ON term = value"
    frequency = dict(index.database.execute(counted, [wanted]))
    common = max(20, index.database.execute("SELECT count(*) FROM entries").fetchone()[0] // 5)
    found = []
    for task in tasks:
        if task.fields:
            routing = routing_for(index, task, ())
            for rank, routed in enumerate(routing.routed[:_ENTRIES_A_TASK]):
                found.append((rank, -float("inf"), routed.entry.row, f"for {task.id}, {routed.reasons[0]}"))
        rare = sorted((term for term in terms[task] if 0 < frequency.get(term, 0) <= common), key=frequency.__getitem__)
        if rare:
            scores = scores_for(index, " OR ".join(f'"{term}"' for term in rare[:_TERMS_A_TASK]), _ENTRIES_A_TASK)
            best = max(scores.values())
            for rank, (row, score) in enumerate(scores.items()):
                found += [(rank, -score, row, f"shares words with {task.id}")] * (score >= best / 2)
    return ((row, reason) for *_, row, reason in sorted(found))
