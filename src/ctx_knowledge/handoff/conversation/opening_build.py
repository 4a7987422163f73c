"""Building the briefing that opens a conversation, within a hook's limits of length and time."""

import time
from collections.abc import Collection
from threading import Thread
from typing import NamedTuple

from ctx_knowledge.checks.review import review
from ctx_knowledge.handoff.briefing import Fitted, fit_briefing
from ctx_knowledge.handoff.briefing_text import Chosen, as_text
from ctx_knowledge.handoff.conversation.advice import caveat_of
from ctx_knowledge.handoff.conversation.told import mark_of, text_mark, title_mark
from ctx_knowledge.handoff.fitting import BYTES_A_TOKEN
from ctx_knowledge.handoff.quoting import Detail
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.project.encoding import size_of, tokens_in
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped, visible
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.recall.retrieve import Question
from ctx_knowledge.work.board import load_board

# Claude Code takes 10,000 characters from a hook, and Codex 2,500 tokens. The rest is for a line about a worktree.
_MOST_TOKENS = 9_700 // BYTES_A_TOKEN
_MOST_DUE = 3
_LONGEST_NOTE = 200
_DUE = ("foldable", "heavy-page")
_UNCHECKED = "The files were not checked, for lack of time; `ctx validate` checks them."


class Built(NamedTuple):
    """The parts of an `Opening`. It `is_partial` if a later call could do better, and so must not be cached."""

    briefing: str
    upkeep: str
    marks: list[str]
    is_partial: bool


def build_opening(project: Project, seconds: float, known: Collection[str], client: str) -> Built:
    """Build the briefing and the notes of upkeep in about `seconds`. Entries in `known` are not quoted again."""
    end = time.monotonic() + seconds
    board = load_board(project)
    # The index comes first, since it keeps its progress for the next call, and the checks do not.
    with_index(project, lambda index: None, deadline=end - time.monotonic())

    left = end - time.monotonic()
    notes = _upkeep_notes(project, seconds=left)
    # Checks that had most of the time would not finish on another call either.
    may_check_later = notes == [_UNCHECKED] and left < seconds / 2
    upkeep = visible("".join(f"\n{clipped(note, _LONGEST_NOTE)}" for note in notes))
    budget = min(project.settings.token_budget, _MOST_TOKENS) - tokens_in(size_of(upkeep))

    def fit(index: Index) -> tuple[Fitted, str, bool]:
        loaded = index.ids_loaded_by(client)
        fitted = fit_briefing(index, board, Question(), budget=budget, as_json=False, known=known, loaded=loaded)
        return fitted, caveat_of(index), index.is_partial

    fitted, caveat, is_partial = with_index(project, fit, deadline=max(0, end - time.monotonic()))
    marks = [mark_of(caveat), *_marks_of(fitted.chosen)]
    return Built(briefing=as_text(*fitted), upkeep=upkeep, marks=marks, is_partial=is_partial or may_check_later)


def _marks_of(chosen: Chosen) -> list[str]:
    marks = []
    for piece in chosen.values():
        if not piece.pick:
            continue
        if piece.detail is Detail.TITLE:
            marks.append(title_mark(piece.pick.entry.id))
        else:
            marks.append(text_mark(piece.pick.entry.id))
    return marks


def _upkeep_notes(project: Project, seconds: float) -> list[str]:
    """Which digests are due, and how many errors there are. The briefing never waits or fails for this."""
    outcomes = [[_UNCHECKED]]

    def check() -> None:
        try:
            outcomes.append(_notes_on(review(project, quick=True, skim=True).findings))
        except (CtxError, OSError) as error:
            outcomes.append([f"The files could not be checked: {error}"])

    if seconds > 0:
        checking = Thread(target=check, daemon=True)
        checking.start()
        checking.join(seconds)
    return outcomes[-1]


def _notes_on(findings: list[Finding]) -> list[str]:
    due: dict[str, str] = {}
    for finding in findings:
        if finding.code in _DUE:
            due.setdefault(finding.path.name, finding.message)
    notes = [f"{name} is worth digesting ({why})." for name, why in due.items()][:_MOST_DUE]
    if due:
        notes.append("The ctx-digest skill, or `ctx digest`, drafts a plan for the person to approve.")

    errors = sum(finding.severity == "error" for finding in findings)
    if errors:
        notes.append(f"`ctx validate` reports {counted(errors, 'error')}.")
    return notes
