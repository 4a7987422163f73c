"""The page's queue: what `ctx triage` lists, which takes in all that `ctx validate` finds."""

from concurrent.futures import Executor, Future
from contextvars import copy_context

from ctx_knowledge.checks.concerns import Concern
from ctx_knowledge.checks.drift import Survey
from ctx_knowledge.checks.triage import TYPES, aged_concerns, group_of, overlap_concerns, quick_concerns, ranked
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.view import ShownAttention, ShownConcern

# Comparing entries takes about half a millisecond for each, which for them all would be most of the page's time.
_MOST_COMPARED = 500


def start_ageing(background: Executor, project: Project, surveyed: Survey) -> Future[list[Concern]]:
    """Finding the aged entries is mostly waiting for git, so the rest of the page is gathered meanwhile."""
    return background.submit(copy_context().run, aged_concerns, project, surveyed)


def shown_attention(selection: Selection, surveyed: Survey, ageing: Future[list[Concern]]) -> ShownAttention:
    concerns = quick_concerns(selection.index.project, surveyed)
    concerns += overlap_concerns(surveyed, _MOST_COMPARED)
    concerns += ageing.result()
    notes = []
    current = selection.index.count_current()
    if current > _MOST_COMPARED:
        notes.append(
            f"Overlaps were looked for among the newest {_MOST_COMPARED:,} of {current:,} entries."
            " `ctx triage --type overlap` compares them all."
        )
    shown = [ShownConcern(**concern.as_json(), group=group_of(concern.type)) for concern in ranked(concerns, TYPES)]
    return ShownAttention(concerns=shown, notes=notes)
