"""Checking that no entry or task is lost, hidden or doubled."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.absences import absent_files, paths_left_out
from ctx_knowledge.checks.review import Review, review
from ctx_knowledge.knowledge.findings import is_complete, refuse_any
from ctx_knowledge.knowledge.inbox import TASK, files_in, inbox_of, is_task_file
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.roots import Root, find_file, find_roots, root_of, roots_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import is_present, read_text
from ctx_knowledge.project.git import GitUnavailable
from ctx_knowledge.project.locate import Project, no_project, project_above, project_around, project_at
from ctx_knowledge.project.options import option
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.results.findings import Validation
from ctx_knowledge.work.board import load_board


class Validate(NamedTuple):
    """`everywhere` takes every project in the working folder's repository. `tracked` takes what a commit would hold.

    A project with no root and no checklist is refused, unless `allow_empty`.
    """

    files: Sequence[Path] = ()
    kind: str | None = None
    against: str | None = None
    strict: bool = False
    everywhere: bool = False
    tracked: bool = False
    allow_empty: bool = False


class _Scope(NamedTuple):
    """Some roots of a project, or with `None` the whole of it."""

    project: Project
    roots: list[Root] | None = None


def validate(project: Project | None, request: Validate) -> Validation:
    """Check a project, the files named, or every project of a repository."""
    reviews = []
    for scope in _scopes(project, request):
        reviewed = review(scope.project, scope.roots, against=request.against, tracked_only=request.tracked, skim=True)
        reviews.append(reviewed)
    return _validation(reviews, strict=request.strict)


def review_edit(project: Project, edited: Path) -> Validation | None:
    """Check what an edit to this file may have broken or lost. `None` if it is no page and not the checklist."""
    path = edited.resolve()
    every_root = [root_of(project, kind) for kind in KINDS]  # Also one that the edit deleted.
    roots = [root for root in every_root if root.holds(path)]
    is_checklist = path == project.file("TASKS.md").resolve() or is_task_file(path)
    if not roots and not is_checklist:
        return None
    if repository_top(path.parent):
        with suppress(GitUnavailable):  # The file itself can still be checked.
            return _validation([review(project, roots, against="HEAD", quick=True, skim=True)])
    return _validation([review(project, roots, quick=True, skim=True)])


def _validation(reviews: list[Review], *, strict: bool = False) -> Validation:
    findings = []
    trees = []
    for reviewed in reviews:
        findings += reviewed.findings
        trees += reviewed.trees
    failures = [finding for finding in findings if strict or finding.severity == "error"]
    return Validation(
        ok=not failures,
        findings=[finding.as_json() for finding in findings],
        complete=is_complete(findings),
        total_entries=sum(tree.entry_count for tree in trees),
        total_records=sum(reviewed.records for reviewed in reviews),
        total_files=sum(len(tree.pages) for tree in trees),
        warnings=[],
    )


def _scopes(project: Project | None, request: Validate) -> list[_Scope]:
    if request.files and request.everywhere:
        raise CtxError(f"{option('all')} takes no file", "leave out one or the other")
    if request.files:
        return _scopes_of_files(project, request.files, request.kind)
    if request.everywhere:
        return _every_project(request.against)
    if project is None:
        raise no_project()
    # Against a commit, files that are all gone are a loss to report.
    if not request.against and not request.allow_empty:
        _refuse_empty(project)
    return [_Scope(project)]


def _refuse_empty(project: Project) -> None:
    if roots_of(project) or project.settings.sources:
        return
    if is_present(project.file("TASKS.md")) or files_in(inbox_of(project), TASK):
        return
    refuse_any(absent_files(project, paths_left_out(project)) + load_board(project).absent)
    raise CtxError("there is no LEARNINGS.md, DECISIONS.md or CONVENTIONS.md", "run `ctx init`", project.context)


def _scopes_of_files(project: Project | None, files: Sequence[Path], kind: str | None) -> list[_Scope]:
    """A page stands for its root. The checklist is tied to every root, so it stands for its whole project."""
    scopes = []
    pages = []
    covered: set[Path] = set()
    for file in files:
        if file.name.lower() == "tasks.md" or is_task_file(file.absolute()):
            whole = _project_of_checklist(find_file(project, file).absolute())
            scopes.append(_Scope(whole))
            covered.update(root.path for root in roots_of(whole))
        else:
            pages.append(file)
    if not pages:
        return scopes
    for root in find_roots(project, pages, kind):
        if root.path not in covered:
            scopes.append(_Scope(project_around(root.path, root.settings), [root]))
    return scopes


def _project_of_checklist(path: Path) -> Project:
    read_text(path)  # Refuses a file that is not there.
    if is_task_file(path):
        return project_at(path.parent.parent)
    above = project_above(path.parent)
    if above and above.file("TASKS.md") == path:
        return above
    return project_at(path.parent)


def _every_project(against: str | None) -> list[_Scope]:
    from ctx_knowledge.project.monorepo import projects_in

    projects = projects_in(Path.cwd(), against)
    if not projects:
        raise CtxError("there is no project in this repository", "run `ctx init`")
    return [_Scope(project) for project in projects]
