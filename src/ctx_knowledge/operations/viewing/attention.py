"""The page's queue: what `ctx triage` lists, which takes in all that `ctx validate` finds."""

from concurrent.futures import Executor, Future
from contextvars import copy_context

from ctx_knowledge.checks.ageing import aged
from ctx_knowledge.checks.concerns import Concern
from ctx_knowledge.checks.drift import Survey
from ctx_knowledge.checks.triage import TYPES, concerns_in, group_of, ranked
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.view import ShownAttention, ShownConcern

# Comparing entries takes about half a millisecond for each, which for them all would be most of the page's time.
_MOST_COMPARED = 500
_ALL_BUT_AGED = [type for type in TYPES if type != "aged"]


def start_ageing(background: Executor, project: Project, surveyed: Survey) -> Future[list[Concern]]:
    """Finding the aged entries is mostly waiting for git, so the rest of the page is gathered meanwhile."""
    current = [entry for entry in surveyed.entries if entry.is_current]
    return background.submit(copy_context().run, aged, project, current, surveyed.files, surveyed.timeline)


def shown_attention(selection: Selection, surveyed: Survey, ageing: Future[list[Concern]]) -> ShownAttention:
    others = concerns_in(selection.index.project, surveyed, _ALL_BUT_AGED, most_compared=_MOST_COMPARED)
    concerns = ranked(others + ageing.result(), TYPES)
    notes = []
    current = selection.index.count_current()
    if current > _MOST_COMPARED:
        notes.append(
            f"Overlaps were looked for among the newest {_MOST_COMPARED:,} of {current:,} entries."
            " `ctx triage --type overlap` compares them all."
        )
    shown = [ShownConcern(**concern.as_json(), group=group_of(concern.type)) for concern in concerns]
    return ShownAttention(concerns=shown, notes=notes)
