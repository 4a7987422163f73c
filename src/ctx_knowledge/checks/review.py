"""Everything that `ctx validate` checks."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.documentation import documentation_findings
from ctx_knowledge.checks.drift import anchor_findings
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.knowledge.validation import findings_in
from ctx_knowledge.project import revisions
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.invariants import work_findings


class Review(NamedTuple):
    trees: list[Tree]
    findings: list[Finding]
    board: Board


def review(
    project: Project, roots: list[Root] | None = None, *, against: str | None = None, tracked_only: bool = False
) -> Review:
    """Check `roots`, or the whole project. With `tracked_only`, check what a commit would hold."""
    trees = [load_tree(root) for root in roots] if roots else load_trees(project)
    removals = removals_in(project)
    if tracked_only:
        tracked = revisions.tracked(revisions.repository_of(project.top))
        trees = [_tracked_part(tree, tracked) for tree in trees]
        removals = {id: removal for id, removal in removals.items() if removal.path.resolve() in tracked}
    findings = [finding for tree in trees for finding in _findings_of(tree)]
    entries = entries_in(trees)
    for entry in entries if removals else ():
        if removal := removals.get(entry.id):
            remedy = f"run `ctx remove {entry.id}` again, or delete {place(removal.path)} to keep it"
            findings.append(at_entry("removed-entry", entry, f"was removed on {removal.date}, and is back", remedy))
    board = load_board(project)
    findings += [*anchor_findings(project, entries, board), *([] if roots else work_findings(board))]
    findings += [] if roots else documentation_findings(project)
    if against:
        from ctx_knowledge.history.losses import lost_entries

        # An entry may have moved to a root that was not asked about.
        now = entries + entries_in(load_trees(project)) if roots and not tracked_only else entries
        findings += lost_entries(project, against, now, removals, roots)
    return Review(trees, findings, board)


def _tracked_part(tree: Tree, tracked: set[Path]) -> Tree:
    if tree.root.path not in tracked:
        return tree
    return tree.with_texts({path: None for path in tree.pages if path.resolve() not in tracked})


def _findings_of(tree: Tree) -> Iterator[Finding]:
    left_out = {(link.parent.path, link.line): link.path for link in tree.links if link.path not in tree.pages}
    for finding in findings_in(tree):
        path = left_out.get((finding.path, finding.line))
        if finding.code == "missing-theme-file" and path and path.is_file():
            yield finding._replace(message=f"{place(path)} is not in the commit", remedy="`git add` it")
        else:
            yield finding
