"""Choosing what a briefing holds.

Without a question it is an overview of the project's memory. With one it is mostly the entries that answer it.
Either way, the most needed things are added first in a short form, and are then made fuller while there is room.
"""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.handoff.briefing_draft import Draft
from ctx_knowledge.handoff.briefing_text import Chosen, Facts
from ctx_knowledge.handoff.constitution import constitution_of
from ctx_knowledge.handoff.fitting import BYTES_A_TOKEN
from ctx_knowledge.handoff.quoting import Pick, pick_of
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.knowledge.gaps import absent_files
from ctx_knowledge.knowledge.templates import FILE_NAMES
from ctx_knowledge.project.errors import place
from ctx_knowledge.recall.index import Index, IndexedTheme
from ctx_knowledge.recall.retrieve import Question, retrieve, retrieve_each
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.schedule import schedule_of

_MOST_RANKED = 20
# The right entry is usually among this many, so their text comes before nearly all else.
_BEST_HITS = 5
_NEXT_TASKS = 5
_MOST_TASKS_CONSULTED = 8
_ENTRIES_PER_TASK = 4
_NEW_ENTRIES = 5

# Shares of the budget. Very many themes must not crowd out the tasks, nor a long constitution an answer.
_FIRST_THEMES_SHARE = 0.5
_RULES_SHARE = 0.4

# Lengths, in bytes.
_SHORT_GIST = 60
_LEAST_EXCERPT = 300
_SHORT_EXCERPT = 450
_LONG_EXCERPT = 1200
# No line that names an entry is shorter, which bounds how many entries a budget could show.
_SHORTEST_TITLE = 14


class Fitted(NamedTuple):
    """All that a briefing could hold, and the part of it that fits the budget."""

    facts: Facts
    chosen: Chosen


def fit_briefing(
    index: Index,
    board: Board,
    question: Question,
    *,
    budget: int,
    as_json: bool,
    known: Collection[str] = (),
    loaded: Collection[str] = (),
) -> Fitted:
    """Choose as much of a briefing as fits in `budget` tokens.

    `known` are the ids of entries whose text the reader has already, so it is not given again.
    `loaded` are the ids of conventions that the agent's client loads by itself, so they are not even listed.
    """
    facts = _facts_of(index, board, budget=budget, as_json=as_json)
    if question.text or question.paths:
        return _answer(index, board, facts, question)
    return _overview(index, board, facts, known={*known, *loaded}, loaded=loaded)


def _overview(index: Index, board: Board, facts: Facts, known: Collection[str], loaded: Collection[str]) -> Fitted:
    """The briefing without a question. Each step gets only the room that the steps before it have left."""
    settings = index.project.settings
    tasks = _tasks_in_order(board)
    in_progress = sum(task.in_progress for task in tasks)
    upcoming = tasks[: in_progress + _NEXT_TASKS]
    by_task = _entries_for(index, upcoming[:_MOST_TASKS_CONSULTED])
    facts = facts._replace(is_partial=index.is_partial)
    draft = Draft(index, facts, known)

    draft.take_rules()
    draft.take_warnings()
    draft.take_themes(_name_of, share=_FIRST_THEMES_SHARE)
    draft.take_tasks(board, upcoming, share=settings.task_budget_pct)
    draft.take_themes(_name_of)

    for_tasks = _interleaved(by_task[: draft.count("tasks")])
    conventions, newest = _other_entries(index, facts, besides=for_tasks)
    conventions = [pick for pick in conventions if pick.entry.id not in loaded]
    draft.take_titles("for tasks", for_tasks)
    draft.take_titles("new", newest[:_NEW_ENTRIES])
    draft.take_themes(_with_short_gist)
    draft.take_texts("for tasks", for_tasks, most=_SHORT_EXCERPT)
    draft.take_themes(_with_gist)

    # The overview is complete. What room is left goes to the conventions, and to the newest entries.
    draft.take_titles("conventions", conventions, share=settings.convention_budget_pct / 2)
    draft.take_texts("conventions", conventions, most=_LONG_EXCERPT, share=settings.convention_budget_pct)
    draft.take_texts("for tasks", for_tasks, most=_LONG_EXCERPT)
    draft.take_themes(partial(_with_file, index.project.top.resolve()))
    draft.take_texts("new", newest, most=_LONG_EXCERPT)
    draft.take_titles("new", newest)
    if settings.convention_budget_pct:
        draft.take_texts("conventions", conventions, most=_LONG_EXCERPT)
    draft.make_whole()
    if settings.task_budget_pct:
        draft.take_tasks(board, tasks)
    return Fitted(facts, draft.fitter.chosen)


def _answer(index: Index, board: Board, facts: Facts, question: Question) -> Fitted:
    """The briefing for a question: the entries that answer it, and then the rules and tasks if there is room."""
    retrieved = retrieve(index, question, limit=_MOST_RANKED)
    hits = [pick_of(found, paths=question.paths) for found in retrieved.found]
    best = hits[:_BEST_HITS]
    # A weak hit far down the ranking mostly shares only a word or two, so it is never given whole.
    doubtful = {found.entry.id for found in retrieved.found[_BEST_HITS:] if not found.is_clear}
    facts = facts._replace(
        hits=len(hits) + retrieved.omitted,
        notes=retrieved.notes,
        is_partial=index.is_partial,
    )
    draft = Draft(index, facts)

    draft.take_titles("answer", best)
    draft.take_ranking(hits)
    draft.take_warnings()
    draft.take_rules(share=_RULES_SHARE / 2)
    draft.take_texts("answer", best, most=_excerpt_length(draft.fitter.room))
    draft.take_rules(share=_RULES_SHARE / 2)
    draft.take_texts("answer", hits[: 2 * _BEST_HITS], most=_SHORT_EXCERPT)
    draft.take_titles("answer", hits)
    draft.make_whole(besides=doubtful)

    draft.take_rules()
    next_tasks = _tasks_in_order(board)[:_NEXT_TASKS]
    draft.take_tasks(board, next_tasks, share=index.project.settings.task_budget_pct / 4)
    if not hits:  # The themes then show where else to look.
        draft.take_themes(_name_of)
        draft.take_themes(_with_gist)
    return Fitted(facts, draft.fitter.chosen)


def _excerpt_length(room: int) -> int:
    """The bytes for each of the best hits. A third of the room is kept for the rules and the hits' title lines."""
    room_for_excerpts = room * 2 // 3
    each = room_for_excerpts // _BEST_HITS
    return min(max(each, _LEAST_EXCERPT), _LONG_EXCERPT)


def _facts_of(index: Index, board: Board, *, budget: int, as_json: bool) -> Facts:
    project = index.project
    constitution = constitution_of(project)
    files = [project.file(name) for name in FILE_NAMES]
    faults = [*absent_files([project.file("CONSTITUTION.md")]), *graph_errors(board)]
    return Facts(
        budget=budget,
        as_json=as_json,
        read_order=[place(path, start=project.top) for path in files if path.exists()],
        constitution_path=" and ".join(constitution.paths),
        rules=constitution.rules,
        tasks=sum(item.is_open for item in board.live),
        themes=len(index.themes),
        entries=index.count_current(),
        withheld=index.count_withheld(),
        gaps=[*map(str, faults), *constitution.gaps, *index.gaps],
    )


def _tasks_in_order(board: Board) -> list[Item]:
    """All open work: what is in progress, then what `ctx next` would give, then the rest."""
    open_items = [item for item in board.live if item.is_open]
    in_progress = [item for item in open_items if item.in_progress]
    return list(dict.fromkeys([*in_progress, *schedule_of(board).ready, *open_items]))


def _entries_for(index: Index, tasks: Sequence[Item]) -> list[list[Pick]]:
    """The entries that clearly bear on each task: the best hit, and others only if they are anchored to the task."""
    answers = retrieve_each(index, [_question_about(task) for task in tasks], limit=_ENTRIES_PER_TASK)
    by_task = []
    for task, answer in zip(tasks, answers, strict=True):
        anchored = [hit for hit in answer.found[1:] if hit.evidence == "declared"]
        hits = answer.found[:1] + anchored
        by_task.append([pick_of(hit, purpose=f"for {task.id}") for hit in hits if hit.is_clear])
    return by_task


def _question_about(task: Item) -> Question:
    return Question(text=task.title, paths=task.surfaces, tags=task.values("Tags"), work=[task.id])


def _interleaved(by_task: list[list[Pick]]) -> list[Pick]:
    """The tasks' entries as one list, without repeats. Every task's best comes before any task's second."""
    picks: dict[str, Pick] = {}
    for same_rank in zip_longest(*by_task):
        for pick in filter(None, same_rank):
            picks.setdefault(pick.entry.id, pick)
    return list(picks.values())


def _other_entries(index: Index, facts: Facts, besides: Sequence[Pick]) -> tuple[list[Pick], list[Pick]]:
    """The conventions, and the other entries from the newest back."""
    most = min(facts.entries, facts.budget * BYTES_A_TOKEN // _SHORTEST_TITLE)
    taken = {pick.entry for pick in besides}
    candidates = [*index.newest("convention", most), *index.newest(limit=most)]

    conventions = []
    others = []
    for entry in dict.fromkeys(candidates):
        if entry in taken:
            continue
        if entry.kind == "convention":
            conventions.append(Pick(entry))
        else:
            others.append(Pick(entry))
    return conventions, others


def _name_of(theme: IndexedTheme) -> str:
    return theme.name


def _with_short_gist(theme: IndexedTheme) -> str:
    return f"{theme.name} — {shortened(theme.gist, _SHORT_GIST)}"


def _with_gist(theme: IndexedTheme) -> str:
    return f"{theme.name} — {theme.gist}"


def _with_file(top: Path, theme: IndexedTheme) -> str:
    path = theme.path.as_posix()
    prefix = f"{top.as_posix()}/"
    # `place` is slow and there may be hundreds of themes, so it is kept for the rare one outside the project.
    if path.startswith(prefix):
        shown = path.removeprefix(prefix)
    else:
        shown = place(theme.path, start=top)
    return f"{_with_gist(theme)} → {shown}"
