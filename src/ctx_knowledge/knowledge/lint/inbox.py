"""What can be wrong with a file in the inbox."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.findings import Finding, unchecked
from ctx_knowledge.knowledge.inbox import KEEPER_NAME, gaps_in_folder, inbox_of, why_unread
from ctx_knowledge.knowledge.inbox_files import is_spent
from ctx_knowledge.project.git import GitUnavailable, ignored
from ctx_knowledge.project.locate import Project

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.page import Page

CODE = "bad-inbox-file"


def stray_files(project: Project) -> list[Finding]:
    """A finding for each thing in the inbox that is not read, and for an inbox that the checkout lacks."""
    findings = []
    for gap in gaps_in_folder(project):
        if gap.path.name == KEEPER_NAME:
            findings.append(Finding("unchecked", gap.path, 1, gap.message, "bring the inbox back"))
        else:
            findings.append(Finding(CODE, gap.path, 1, gap.message, "mend that, or move it out"))
    return findings


def ignored_tasks(project: Project, paths: Sequence[Path]) -> list[Finding]:
    """Those of the inbox's checklists that a commit would drop. A tree's own check does the same for entries."""
    if not paths:
        return []
    tasks = project.file("TASKS.md").resolve()
    inbox = inbox_of(project).resolve()
    try:
        hidden = ignored(inbox, [tasks, *(inbox / path.name for path in paths)])
    except GitUnavailable as error:
        return [unchecked("whether git ignores a task in the inbox", error, inbox)]
    if tasks in hidden:  # All the tasks are private, which is a choice.
        return []
    message = f"git ignores this file but not {tasks.name}, so a commit would drop its tasks"
    remedy = "`git check-ignore -v` shows the rule to change"
    return [Finding("ignored-by-git", path, 1, message, remedy) for path in sorted(hidden)]


def holds_nothing(path: Path, wanted: str) -> Finding:
    """The finding for a file in which no `wanted` thing was found. It may not have been readable at all."""
    obstacle = why_unread(path)
    if obstacle:
        return Finding(CODE, path, obstacle.line or 1, obstacle.message, obstacle.remedy)
    return Finding(CODE, path, 1, f"this file holds no {wanted}", "write one, or delete the file")


def faults_in(page: "Page") -> Iterator[Finding]:
    """A page of the inbox must hold entries and nothing else."""
    if not page.entries:
        yield holds_nothing(page.path, f"{page.kind.name} under a `##` heading")
    elif page.themes:
        line = page.outline.line_of(page.themes.start)
        yield Finding(CODE, page.path, line, "a file in the inbox cannot list themes", 'delete its "## Themes"')
    elif not is_spent(page.preamble):
        message = "the text above the first `##` heading belongs to no entry"
        yield Finding(CODE, page.path, 1, message, "move it below the heading, or delete it")
