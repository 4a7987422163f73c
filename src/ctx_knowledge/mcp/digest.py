"""The tools that fold entries into themes."""

import json
from typing import Any

from ctx_knowledge.mcp.replies import MOST_TOKENS, first_lines, reply
from ctx_knowledge.mcp.tool import Tool
from ctx_knowledge.operations.digest import ApplyPlan, DraftDigest, apply_plan, draft_digest
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.entries import KindName
from ctx_knowledge.results.themes import Digest

_MOST_CHARACTERS = 4 * MOST_TOKENS
_MOST_FINDINGS = 10


def draft(project: Project, kind: KindName = "learning", limit: int = 0) -> str:
    """The plan as JSON. JSON cannot be cut, so a plan that is too long leaves some entries for the next digest."""
    digest = draft_digest(project, DraftDigest(kind=kind))
    total = sum(len(assignment["entries"]) for assignment in digest["assignments"])
    most = total
    if limit > 0:
        most = min(limit, total)
    text = _plan_of(digest, most, total)
    while len(text) > _MOST_CHARACTERS and most > 1:
        most = most * 3 // 4
        text = _plan_of(digest, most, total)
    return text


def apply(project: Project, plan: dict[str, Any] | str, kind: KindName | None = None) -> str:
    moved = apply_plan(project, ApplyPlan(plan=plan, kind=kind))
    line = f"Moved {counted(moved['moved'], 'entry')} into {counted(len(moved['themes']), 'theme')}"
    return reply([f"{line}, in {project.top}"], first_lines(moved["warnings"], "ctx validate"))


def _plan_of(digest: Digest, most: int, total: int) -> str:
    """The plan as JSON, with only the first `most` of its `total` entries."""
    assignments = []
    room = most
    for assignment in digest["assignments"]:
        if room <= 0 and most < total:
            break
        assignments.append({**assignment, "entries": assignment["entries"][:room]})
        room -= len(assignment["entries"])

    warnings = first_lines(digest["warnings"], "ctx digest", _MOST_FINDINGS)
    if most < total:
        warnings.append(f"this plan has {most} of {total} entries; once it is applied, draft another for the rest")
    held = digest["held"][:_MOST_FINDINGS]
    if len(held) < len(digest["held"]):
        warnings.append(f"{len(digest['held']) - len(held)} more are held back, which `ctx digest` lists")

    plan = {"kind": digest["kind"], "assignments": assignments, "held": held, "warnings": warnings}
    return json.dumps(plan, ensure_ascii=False)


TOOLS = [
    Tool(
        name="ctx_digest",
        description=(
            "Draft a plan that folds recent entries into themes. Nothing moves. Improve it, and show the person."
            " limit 25 keeps it short."
        ),
        effect="reads",
        actions={"": draft},
    ),
    Tool(
        name="ctx_digest_apply",
        description="Move entries as a plan from ctx_digest says. Only after the person has approved that plan.",
        effect="needs approval",
        actions={"": apply},
    ),
]
