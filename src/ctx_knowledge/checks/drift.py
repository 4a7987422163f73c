"""What `ctx drift` checks: all that `validate` does, and where entries and tasks have come apart from the code."""

from typing import NamedTuple

from ctx_knowledge.checks.anchors import moved_task_surfaces, stale_anchors
from ctx_knowledge.checks.dead_paths import dead_paths
from ctx_knowledge.checks.dismissals import undismissed
from ctx_knowledge.checks.review import documentation_gate, review
from ctx_knowledge.checks.timeline import Timeline
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board


class Survey(NamedTuple):
    """The findings, with what was read on the way, which `triage` goes on to use."""

    findings: list[Finding]
    entries: list[Entry]
    board: Board
    files: Surfaces
    timeline: Timeline
    trees: list[Tree]


def survey(project: Project) -> Survey:
    """Run every check of `ctx drift` on the whole project."""
    reviewed = review(project, quick=True)
    trees = reviewed.trees
    board = reviewed.board
    removed = reviewed.removed
    entries = [entry for entry in entries_in(trees) if entry not in removed]
    files = Surfaces(project.top)
    timeline = Timeline(project.top, [tree.root for tree in trees])

    findings = reviewed.findings + documentation_gate(project)
    findings += stale_anchors(project, entries, files, changes=True)
    findings += moved_task_surfaces(board, files)
    findings += dead_paths(project, entries, files, timeline)
    return Survey(
        findings=undismissed(findings),
        entries=entries,
        board=board,
        files=files,
        timeline=timeline,
        trees=trees,
    )
