"""The projects of one repository."""

from pathlib import Path, PurePosixPath

from ctx_knowledge.project import revisions
from ctx_knowledge.project.locate import CONTEXT_NAME, Project, project_at
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.trust import SETTINGS_NAME

# A folder that has either of these is the top of a project.
_MARKS = (CONTEXT_NAME, SETTINGS_NAME)


def projects_in(folder: Path, against: str | None) -> list[Project]:
    """Every project in the repository, and any that has been deleted since `against`.

    Outside a repository, every project in `folder` and below it.
    """
    top = repository_top(folder)
    if top is None:
        return _projects_among(folder, _marks_below(folder))
    names = revisions.present_files(top)
    # Git lists no file of a memory that it ignores.
    names += [mark for mark in _MARKS if (top / mark).exists()]
    if against:
        names += _earlier_files(top, against)
    return _projects_among(top, names)


def _marks_below(folder: Path) -> list[str]:
    names = []
    for mark in _MARKS:
        names += [path.relative_to(folder).as_posix() for path in folder.rglob(mark)]
    return names


def _earlier_files(top: Path, against: str) -> list[str]:
    """The files of the merge base, but for those of a context folder that has only moved."""
    base = revisions.merge_base(top, against)
    if base is None:
        return []
    moved = set()
    for new, old in revisions.renamed_since(top, base).items():
        if old.parent.name == new.parent.name == CONTEXT_NAME:
            moved.add(old.parent)
    earlier = revisions.blobs_at(top, base)
    return [path.relative_to(top).as_posix() for path in earlier if moved.isdisjoint(path.parents)]


def _projects_among(top: Path, names: list[str]) -> list[Project]:
    """The projects whose context folders or settings these paths are, or are in."""
    folders: set[tuple[str, ...]] = set()
    for name in names:
        if CONTEXT_NAME in name or SETTINGS_NAME in name:  # Far quicker than splitting every path.
            folders.update(_project_folders_in(name))
    return [project_at(top.joinpath(*parts, CONTEXT_NAME)) for parts in sorted(folders)]


def _project_folders_in(name: str) -> list[tuple[str, ...]]:
    """The parts of a path before each mark in it: `a/b/.context/TASKS.md` gives `("a", "b")`."""
    parts = PurePosixPath(name).parts
    return [parts[:depth] for depth, part in enumerate(parts) if part in _MARKS]
