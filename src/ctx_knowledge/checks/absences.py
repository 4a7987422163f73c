"""Pages that should be on disk and are not, so that no other check can see what they hold."""

from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.knowledge.findings import Finding, unchecked
from ctx_knowledge.knowledge.inbox import inbox_of
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.removed import records_folder
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.files import is_present, list_folder
from ctx_knowledge.project.git import GitUnavailable, is_tracked, left_out
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top


def sparse_checkout() -> CtxError:
    """The reason to give when a check needs a file that a sparse checkout leaves out."""
    return CtxError("a sparse checkout leaves files out", "bring them in with `git sparse-checkout add`")


def paths_left_out(project: Project) -> set[Path]:
    """The files that a sparse checkout leaves out, and the folders that they would be in. They are absent, not gone."""
    try:
        files = left_out(project.top)
    except GitUnavailable:  # Whichever check then misses a file asks git again, and reports that.
        return set()
    paths = set(files)
    for file in files:
        for folder in file.parents:
            if folder in paths:
                break
            paths.add(folder)
    return paths


def absent_files(project: Project, left_out_paths: set[Path]) -> list[Finding]:
    """Findings for the files that should be on disk and are not.

    A project need not have every root, so only git or `.ctxrc` can say that one is missing.
    """
    findings = list(_sparse_pages(project, left_out_paths))
    try:
        if _is_empty_submodule(project.context):
            obstacle = CtxError("it is a submodule that is not checked out", "run `git submodule update --init`")
            return [unchecked("this folder", obstacle, project.context)]
        for kind in KINDS:
            if project.file(kind.file_name) not in left_out_paths:
                findings += _missing(project, kind.file_name)
    except GitUnavailable as error:
        findings.append(unchecked("whether a root is missing", error, project.context))
    return findings


def _sparse_pages(project: Project, left_out_paths: set[Path]) -> Iterator[Finding]:
    """One finding for all the pages that a sparse checkout leaves out, if there are any."""
    if not left_out_paths:
        return
    places = _places_of_pages(project)
    markdown = [path for path in left_out_paths if path.suffix.lower() == ".md"]
    pages = [path for path in markdown if not places.isdisjoint((path, *path.parents))]
    if not pages:
        return

    what = "this file"
    if len(pages) > 1:
        what = f"this file and {counted(len(pages) - 1, 'other')}"
    yield unchecked(what, sparse_checkout(), min(pages))


def _places_of_pages(project: Project) -> set[Path]:
    """The files and folders that hold entries, or records of their removal."""
    places = {records_folder(project), inbox_of(project)}
    for kind in KINDS:
        root = root_of(project, kind)
        places.update((root.path, root.folder))
    return places


def _is_empty_submodule(folder: Path) -> bool:
    if folder.is_symlink():
        return False
    if any(not item.name.startswith(".") for item in list_folder(folder)):
        return False
    # Git tracks no folder as such, unless it is a submodule.
    return _is_tracked(folder) and not is_present(folder / ".git")


def _missing(project: Project, name: str) -> Iterator[Finding]:
    path = project.file(name)
    if is_present(path):
        return
    if path.is_symlink():
        yield Finding("missing-file", path, 1, "this link leads to no file", "mend the link")
    elif _is_tracked(path):
        remedy = "bring it back with `git restore`, or `git rm` it"
        yield Finding("missing-file", path, 1, "git tracks this file, but it is not there", remedy)
    elif path != project.context / name:
        yield Finding("missing-file", path, 1, ".ctxrc names this file, but it is not there", "mend `files` there")


def _is_tracked(path: Path) -> bool:
    folder = path.parent.resolve()
    top = repository_top(folder)
    return top is not None and is_tracked(top, folder / path.name)
