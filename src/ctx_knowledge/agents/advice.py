"""What the hooks say when there is real work to do. It is worded as facts, since a hook gives no orders."""

from pathlib import Path

from ctx_knowledge.agents.hooks import seen_file
from ctx_knowledge.checks.review import review
from ctx_knowledge.handoff.briefing import Request, briefing
from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.locate import project_above, repository_top
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.index import with_index

_MOST_FINDINGS = 5
_BROKEN = ("hidden-entry", "no-entries")


def session_briefing(folder: str, session: str, most_characters: int) -> str:
    if not (project := project_above(Path(folder))):
        return ""
    Path(seen_file(str(project.top), session)).unlink(missing_ok=True)  # After a compaction, it has all been forgotten.
    try:
        findings = review(project).findings
        due = {
            found.path.name: found.message for found in reversed(findings) if found.code in ("foldable", "heavy-page")
        }
        notes = [f"{name} is worth digesting ({why})." for name, why in list(due.items())[:3]]
        notes += ["The ctx-digest skill, or `ctx digest`, drafts a plan for the person to approve."] * bool(due)
        if errors := sum(found.severity == "error" for found in findings):
            notes.append(f"`ctx validate` reports {counted(errors, 'error')}.")
        ending = "".join(f"\n{clipped(note, 200)}" for note in notes)
        return (
            briefing(project, Request(min(project.settings.token_budget, (most_characters - len(ending)) // 4)))
            + ending
        )
    except CtxError as error:
        return f"The project's memory could not be read: {error}"


def check_and_index(top: str, edited: str) -> str:
    """What is wrong after an edit to one of our files. After any other edit, bring the index up to date."""
    if not (project := project_above(Path(top))):
        return ""
    path = Path(edited).resolve()
    roots = [root for root in roots_of(project) if path == root.path or path.is_relative_to(root.folder)]
    if not roots and path != project.file("TASKS.md").resolve():
        with_index(project, lambda _: None)
        return ""
    try:
        findings = review(project, roots, against="HEAD" if repository_top(path.parent) else None).findings
        faults = [str(found) for found in findings if found.severity == "error" or found.code in _BROKEN]
    except CtxError as error:
        faults = [str(error)]
    more = [f"`ctx validate --against HEAD` lists {len(faults) - _MOST_FINDINGS} more."] * (
        len(faults) > _MOST_FINDINGS
    )
    return "\n".join([f"After this edit to {path.name}, ctx finds:", *faults[:_MOST_FINDINGS], *more]) * bool(faults)
