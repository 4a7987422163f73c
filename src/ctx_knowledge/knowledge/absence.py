"""Why a file of the project is not on the disk. A project need not have every root or checklist, so git is asked.

Hooks import this module, so it loads no parser.
"""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ctx_knowledge.project.files import is_present, names_in
from ctx_knowledge.project.git import GitUnavailable, run_git, split_paths
from ctx_knowledge.project.repository import git_folder, may_track, may_track_below, repository_top

# How `git ls-files -t` marks a file that is left out of the checkout on purpose.
_SKIP_WORKTREE = "S"


class Absence(NamedTuple):
    """Why a file is not on the disk, and what to do about it.

    `is_left_out`: the checkout omits it on purpose, and the next commit may still have it.
    `is_doubtful`: git could not be asked, so the file may never have existed.
    """

    message: str
    remedy: str
    is_left_out: bool = False
    is_doubtful: bool = False


_BROKEN_LINK = Absence("this link leads to no file", "mend or delete it")
_DELETED = Absence("git tracks this file, but it is missing", "`git restore` it, or `git rm` it if it is meant to go")
_SPARSE = Absence(
    "a sparse checkout leaves this file out", "bring its folder in with `git sparse-checkout add`", is_left_out=True
)
_IN_SUBMODULE = Absence(
    "this is in a submodule that is not checked out", "run `git submodule update --init`", is_left_out=True
)


def absences_of(paths: Iterable[Path]) -> dict[Path, Absence]:
    """Those of these files that are not on the disk, although git has them or a link stands for them."""
    absences = {}
    names_by_top: dict[Path, dict[str, Path]] = {}
    for path in paths:
        if is_present(path):
            continue
        real = path.parent.resolve() / path.name
        top = repository_top(real.parent)
        if path.is_symlink():
            absences[path] = _BROKEN_LINK
        elif top:
            names_by_top.setdefault(top, {})[real.relative_to(top).as_posix()] = path
    for top, named in names_by_top.items():
        for name, absence in _absences_in(top, list(named)).items():
            absences[named[name]] = absence
    return absences


def tracked_names(folder: Path) -> list[str]:
    """The names of the files that git tracks directly in a folder. Empty if git cannot be asked."""
    real = folder.resolve()
    top = repository_top(real)
    if top is None:
        return []
    below_top = real.relative_to(top).as_posix()
    if real != top and not may_track_below(top, below_top):
        return []
    try:
        statuses = _statuses(top, [below_top])
    except GitUnavailable:
        return []
    paths = [top / name for name in statuses]
    return [path.name for path in paths if path.parent == real]


def _absences_in(top: Path, names: list[str]) -> dict[str, Absence]:
    folders = {name: _possible_submodules(top, name) for name in names}
    asked = set(names).union(*folders.values())
    # Many projects lack a root, and starting git for that would be a sixth of a hook's time.
    if not may_track(top, *asked):
        return {}
    try:
        statuses = {name.lower(): status for name, status in _statuses(top, sorted(asked)).items()}
    except GitUnavailable as error:
        return dict.fromkeys(names, _unknown(top, error))

    absences = {}
    for name in names:
        if statuses.get(name.lower()) == _SKIP_WORKTREE:
            absences[name] = _SPARSE
        elif name.lower() in statuses:
            absences[name] = _DELETED
        elif any(folder.lower() in statuses for folder in folders[name]):  # Git lists no other folder as such.
            absences[name] = _IN_SUBMODULE
    return absences


def _unknown(top: Path, error: GitUnavailable) -> Absence:
    """What can be said of a missing file when git does not answer."""
    if (git_folder(top) / "info" / "sparse-checkout").exists():
        message = f"a sparse checkout may leave this file out, and {error.message}"
        return Absence(message, error.remedy, is_left_out=True)
    return Absence(f"this file may have been lost, and {error.message}", error.remedy, is_doubtful=True)


def _statuses(top: Path, names: list[str]) -> dict[str, str]:
    """What git has at or below these paths in any letter case, each with the letter that `git ls-files -t` gives."""
    reply = run_git(top, "ls-files", "-t", "-z", "--", *(f":(literal,icase){name}" for name in names))
    statuses = {}
    for record in split_paths(reply.output):
        status, _, name = record.partition(" ")
        statuses[name] = status
    return statuses


def _possible_submodules(top: Path, name: str) -> list[str]:
    """The folders above a missing file, any of which may be a submodule that is not checked out.

    Such a submodule is empty, so there are none if the file's own folder has something in it.
    """
    if any(not other.startswith(".") for other in names_in((top / name).parent)):
        return []
    return [folder.as_posix() for folder in PurePosixPath(name).parents[:-1]]
