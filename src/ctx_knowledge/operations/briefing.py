"""`ctx agent`: as much of the project's memory as a budget holds, and what did not fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ctx_knowledge.handoff.briefing import fit_briefing
from ctx_knowledge.handoff.briefing_text import as_text, counted_report, json_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.index import with_index
from ctx_knowledge.recall.retrieve import Question
from ctx_knowledge.results.briefing import FittedBriefing
from ctx_knowledge.work.board import load_board


@dataclass(frozen=True, kw_only=True)
class Brief:
    """`budget` bounds the text in the `form` that is asked for. By default it is the setting `token_budget`."""

    budget: int | None = None
    query: str = ""
    paths: Sequence[str] = ()
    form: Literal["md", "json"] = "md"


def brief(project: Project, request: Brief) -> FittedBriefing:
    """A map of the project's memory, or with a query or paths, what bears on those."""
    budget = request.budget
    if budget is None:
        budget = project.settings.token_budget
    question = Question(text=request.query.strip(), paths=project.relative_paths(request.paths))
    board = load_board(project)
    as_json = request.form == "json"
    facts, chosen = with_index(
        project, lambda index: fit_briefing(index, board, question, budget=budget, as_json=as_json)
    )
    report = counted_report(facts, chosen)
    if as_json:
        text = json_text(report)
    else:
        text = as_text(facts, chosen)
    return FittedBriefing(briefing=report, text=text, warnings=[*facts.gaps, *facts.notes])


def brief_once(project: Project, request: Brief, *, session: str, cooldown: str) -> FittedBriefing | None:
    """A briefing, unless `session` was given one within the `cooldown`, such as `10m`."""
    from ctx_knowledge.handoff.cooldown import is_cooling, note_briefed

    if is_cooling(project, session, cooldown):
        return None
    result = brief(project, request)
    note_briefed(project, session)
    return result
