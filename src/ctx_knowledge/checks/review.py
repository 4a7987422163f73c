"""Everything that `ctx validate` checks."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.absences import absent_files, paths_left_out
from ctx_knowledge.checks.anchors import stale_anchors
from ctx_knowledge.checks.dismissals import undismissed
from ctx_knowledge.checks.references import tags_not_in_glossary, unknown_sources
from ctx_knowledge.checks.returned import returned_entries, returned_tasks, without_removed_titles
from ctx_knowledge.checks.secrets import leaks_elsewhere, leaks_in_trees, secret_findings
from ctx_knowledge.checks.skimming import Skimmer
from ctx_knowledge.checks.summaries import Summary
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.knowledge.lint.inbox import ignored_tasks
from ctx_knowledge.knowledge.lint.tree import findings_in
from ctx_knowledge.knowledge.removal import Removal, removals_in
from ctx_knowledge.knowledge.roots import Root, roots_of
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.project import revisions
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.invariants import work_findings


class Review(NamedTuple):
    """What was read, and what is wrong with it."""

    trees: list[Tree]
    findings: list[Finding]
    board: Board
    # How many its sources hold.
    records: int = 0

    @property
    def removed(self) -> set[Entry]:
        """The entries that were removed and have come back. Nothing may show them."""
        return {finding.entry for finding in self.findings if finding.code == "removed-entry" and finding.entry}


def review(
    project: Project,
    roots: list[Root] | None = None,
    *,
    against: str | None = None,
    tracked_only: bool = False,
    quick: bool = False,
    skim: bool = False,
) -> Review:
    """Check `roots`, or the whole project.

    `against` is a git ref, since which nothing may be lost. `tracked_only` checks what a commit would hold.
    `quick` reads only the memory's own files: not those that are anchored, nor those of the documentation gate.
    `skim` is for a caller that wants the findings and not the entries: the trees may then lack some.
    """
    removals = removals_in(project)
    board = load_board(project)
    files = Surfaces(project.top)
    dependencies = _Dependencies(project, board, files)
    skimmer = Skimmer(project.top, removed=removals.keys(), still_holds=dependencies.hold)
    load = skimmer.load_tree if skim else load_tree
    trees = [load(root) for root in roots or roots_of(project)]
    left_out = paths_left_out(project)
    if tracked_only:
        trees, removals = _as_committed(project, trees, removals)
    entries = entries_in(trees)
    is_whole = not roots

    findings: list[Finding] = []
    for tree in trees:
        findings += _tree_findings(tree, left_out)
    findings += returned_entries(entries, removals, as_errors=bool(against))
    findings += _field_findings(project, entries, board, files, quick=quick)

    leaks = leaks_in_trees(trees)
    if is_whole:
        leaks += leaks_elsewhere(project, board)
        findings += _task_findings(project, board, removals, against=against)
    findings += secret_findings(project, leaks, trees, against)
    skimmer.remember(trees, findings)

    if is_whole and not quick:
        findings += documentation_gate(project)
    records = 0
    if is_whole and project.settings.sources:
        from ctx_knowledge.checks.sources import review_sources

        records, in_sources = review_sources(project, trees)
        findings += in_sources
    if against:
        from ctx_knowledge.history.losses import find_losses

        findings += find_losses(project, against, roots=roots, tracked_only=tracked_only, read=trees)

    findings = _absences(project, left_out, findings, is_whole=is_whole) + findings
    if removals:
        findings = list(without_removed_titles(findings, removals))
    return Review(trees, undismissed(findings), board, records)


def _field_findings(
    project: Project, entries: list[Entry], board: Board, files: Surfaces, *, quick: bool
) -> Iterator[Finding]:
    """The surfaces, tasks and tags that entries name, and that are not there."""
    with_fields = [entry for entry in entries if entry.fields]
    if not quick:
        yield from stale_anchors(project, with_fields, files, changes=False)
    yield from unknown_sources(with_fields, board)
    yield from tags_not_in_glossary(project, with_fields, board)


def _task_findings(
    project: Project, board: Board, removals: dict[str, Removal], against: str | None
) -> Iterator[Finding]:
    yield from work_findings(board)
    yield from returned_tasks(board, removals, as_errors=bool(against))
    yield from ignored_tasks(project, [checklist.path for checklist in board.inbox])


class _Dependencies:
    """Checks that the surfaces, tasks and tags that a theme file names all exist, so that it need not be read."""

    def __init__(self, project: Project, board: Board, files: Surfaces) -> None:
        self._project = project
        self._board = board
        self._files = files
        self._good_tags: set[str] = set()

    def hold(self, summary: Summary) -> bool:
        if not all(map(self._files.exists, summary.surfaces)):
            return False
        if not all(self._board.by_id.get(id.casefold()) for id in summary.sources):
            return False
        new_tags = set(summary.tags) - self._good_tags
        if new_tags and unknown_tags(self._project, new_tags):
            return False
        self._good_tags |= new_tags
        return True


def documentation_gate(project: Project) -> list[Finding]:
    """The names that `documented` in `.ctxrc` asks for, and that their documents do not mention."""
    if not project.settings.documented:  # Most projects have none, and need not wait for its imports.
        return []
    from ctx_knowledge.checks.documentation import documentation_findings

    return documentation_findings(project)


def _as_committed(
    project: Project, trees: list[Tree], removals: dict[str, Removal]
) -> tuple[list[Tree], dict[str, Removal]]:
    """The trees and records of removal, without the files that git does not track."""
    tracked = revisions.tracked_in(project)
    tracked_trees = [_tracked_part(tree, tracked) for tree in trees]
    tracked_removals = {id: removal for id, removal in removals.items() if removal.path.resolve() in tracked}
    return tracked_trees, tracked_removals


def _tracked_part(tree: Tree, tracked: set[Path]) -> Tree:
    """The tree without the theme files that a commit would lack. A root that is kept out of git stays whole."""
    if tree.root.path not in tracked:
        return tree
    return tree.with_texts({path: None for path in tree.pages if path.resolve() not in tracked})


def _absences(project: Project, left_out: set[Path], found: list[Finding], *, is_whole: bool) -> list[Finding]:
    """The absent files. A missing one is not reported if only some roots are checked, or if its losses are."""
    absences = absent_files(project, left_out)
    has_losses = {finding.path for finding in found if finding.code == "lost-entry"}

    def is_worth_reporting(finding: Finding) -> bool:
        if finding.code != "missing-file":
            return True
        return is_whole and finding.path not in has_losses

    return list(filter(is_worth_reporting, absences))


def _tree_findings(tree: Tree, left_out: set[Path]) -> Iterator[Finding]:
    """A tree's findings, corrected for files that are not missing but only uncommitted or not checked out."""
    theme_at = {(link.parent.path, link.line): link.path for link in tree.links if link.path not in tree.pages}
    for finding in findings_in(tree):
        if finding.code == "missing-theme-file":
            theme = theme_at[finding.path, finding.line]
            if theme.is_file():
                yield finding._replace(message=f"{place(theme)} is not in the commit", remedy="`git add` it")
            elif theme not in left_out:
                yield finding
        elif not _is_due_to_sparse_checkout(finding, tree, left_out):
            yield finding


def _is_due_to_sparse_checkout(finding: Finding, tree: Tree, left_out: set[Path]) -> bool:
    if finding.code == "broken-link":
        return Path(os.path.normpath(finding.path.parent / finding.subject)) in left_out
    if finding.code == "orphan-theme-file":
        return not left_out.isdisjoint(tree.pages_above(finding.path))
    return False
