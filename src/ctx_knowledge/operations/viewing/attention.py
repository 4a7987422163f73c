"""The page's queue: what `ctx triage` lists, which takes in all that `ctx validate` finds."""

from ctx_knowledge.checks.drift import Survey
from ctx_knowledge.checks.triage import concerns_in, group_of
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.results.view import ShownAttention, ShownConcern

# Comparing entries takes about half a millisecond for each, which for them all would be most of the page's time.
_MOST_COMPARED = 500


def shown_attention(selection: Selection, surveyed: Survey) -> ShownAttention:
    concerns = concerns_in(selection.index.project, surveyed, most_compared=_MOST_COMPARED)
    notes = []
    current = selection.index.count_current()
    if current > _MOST_COMPARED:
        notes.append(
            f"Overlaps were looked for among the newest {_MOST_COMPARED:,} of {current:,} entries."
            " `ctx triage --type overlap` compares them all."
        )
    shown = [ShownConcern(**concern.as_json(), group=group_of(concern.type)) for concern in concerns]
    return ShownAttention(concerns=shown, notes=notes)
