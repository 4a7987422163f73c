"""Everything that `ctx validate` checks, for one project or a whole repository."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ctx_knowledge.checks.documentation import documentation_findings
from ctx_knowledge.checks.drift import anchor_findings, drifted
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.knowledge.decay import Drift
from ctx_knowledge.knowledge.findings import ERRORS, WARNINGS, Finding, at_entry
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree, load_tree
from ctx_knowledge.knowledge.validation import findings_in
from ctx_knowledge.project import revisions
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, project_at, repository_top
from ctx_knowledge.project.settings import SETTINGS_NAME
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.invariants import work_findings


class Review(NamedTuple):
    trees: list[Tree]
    findings: list[Finding]
    board: Board


class DriftReport(NamedTuple):
    """Each finding, with the path that it is about if it has drifted."""

    found: list[tuple[Finding, Drift | None]]

    def as_json(self) -> dict[str, object]:
        """In the shape that the Go ctx gives it."""
        lists: dict[str, list[object]] = {"warning": [], "error": []}
        for finding, drift in self.found:
            where = {
                "file": place(finding.path),
                "line": finding.line,
                "type": finding.code.replace("dead-", "dead_"),
            }
            about = drift._asdict() if drift else {"path": ""}
            lists[finding.severity].append(
                {**where, "message": finding.message, "remedy": finding.remedy, **about}
            )
        return {
            "timestamp": datetime.now().astimezone().isoformat(timespec="seconds"),
            "status": "violation" if lists["error"] else "warning" if lists["warning"] else "ok",
            "warnings": lists["warning"],
            "violations": lists["error"],
            "passed": sorted(
                {*ERRORS, *WARNINGS} - {"lost-entry", *(finding.code for finding, _ in self.found)}
            ),
        }


def review(
    project: Project,
    roots: list[Root] | None = None,
    *,
    against: str | None = None,
    tracked_only: bool = False,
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
            findings.append(
                at_entry("removed-entry", entry, f"was removed on {removal.date}, and is back", remedy)
            )
    board = load_board(project)
    findings += [*anchor_findings(project, entries, board), *([] if roots else work_findings(board))]
    findings += [] if roots else documentation_findings(project)
    if against:
        from ctx_knowledge.history.losses import lost_entries

        # An entry may have moved to a root that was not asked about.
        now = entries + entries_in(load_trees(project)) if roots and not tracked_only else entries
        findings += lost_entries(project, against, now, removals, roots)
    return Review(trees, findings, board)


def drift_report(project: Project) -> DriftReport:
    trees, findings, board = review(project)
    others = [(finding, None) for finding in findings if finding.code != "stale-anchor"]
    return DriftReport([*others, *drifted(project, entries_in(trees), board)])


def projects_in(folder: Path, against: str | None) -> list[Project]:
    """Every project in the repository, and any that has been deleted since `against`."""
    top = repository_top(folder)
    if top is None:
        names = [path.relative_to(folder).as_posix() for path in folder.rglob(".c[ot][nx]*")]
    else:
        base = revisions.merge_base(top, against) if against else None
        names = revisions.present_files(top)
        if base:
            renames = revisions.renamed_since(top, base).items()
            moved = {old.parent for new, old in renames if old.parent.name == new.parent.name == CONTEXT_NAME}
            earlier = (path for path in revisions.blobs_at(top, base) if not moved & {*path.parents})
            names += [path.relative_to(top).as_posix() for path in earlier]
    tops = set()
    for parts in (
        PurePosixPath(name).parts for name in names if CONTEXT_NAME in name or SETTINGS_NAME in name
    ):
        tops |= {parts[:index] for index, part in enumerate(parts) if part in (CONTEXT_NAME, SETTINGS_NAME)}
    return [project_at((top or folder).joinpath(*parts, CONTEXT_NAME)) for parts in sorted(tops)]


def _tracked_part(tree: Tree, tracked: set[Path]) -> Tree:
    if tree.root.path not in tracked:
        return tree
    return tree.with_texts({path: None for path in tree.pages if path.resolve() not in tracked})


def _findings_of(tree: Tree) -> Iterator[Finding]:
    left_out = {
        (link.parent.path, link.line): link.path for link in tree.links if link.path not in tree.pages
    }
    for finding in findings_in(tree):
        path = left_out.get((finding.path, finding.line))
        if finding.code == "missing-theme-file" and path and path.is_file():
            yield finding._replace(message=f"{place(path)} is not in the commit", remedy="`git add` it")
        else:
            yield finding
