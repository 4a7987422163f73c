"""The files that a glob in `.ctxrc` names.

`Path.glob` would pass over a folder that it cannot read, and would list one that an untrusted link leads to.
"""

from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.trust import require_trusted, require_trusted_setting

_ANY_FOLDERS = "**"


def files_matching(top: Path, glob: str) -> list[Path]:
    """The files, sorted. It refuses a glob that is malformed or that leads outside the repository."""
    fixed, patterns = _split(glob)
    start = top.joinpath(*fixed)
    require_trusted_setting(top, start)
    paths = {start}
    for pattern in patterns:
        paths = _step_down(paths, pattern)
    for path in paths:
        require_trusted(path)
    return sorted(path for path in paths if path.is_file())


def fixed_part(top: Path, glob: str) -> Path:
    """The file or folder that a glob names before its first wildcard."""
    fixed, _ = _split(glob)
    return top.joinpath(*fixed)


def _split(glob: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names before the first one with a wildcard, and the rest."""
    if PureWindowsPath(glob).anchor:  # By Windows' rules, `/src` has an anchor too.
        raise CtxError(f"`{glob}` is an absolute path", "give it from the top of the project")
    names = PurePosixPath(glob.replace("\\", "/")).parts
    if not names:
        raise CtxError(f"`{glob}` is a folder", "name its files, as in `*.py`")
    if any(_ANY_FOLDERS in name and name != _ANY_FOLDERS for name in names):
        raise CtxError(f"`{glob}` has `**` inside a name", "put it between slashes, as in `src/**/*.py`")

    fixed = tuple(takewhile(_is_plain, names))
    patterns = names[len(fixed) :]
    if ".." in patterns:
        raise CtxError(f"`{glob}` has `..` after a wildcard", "name the folder itself")
    return fixed, patterns


def _is_plain(name: str) -> bool:
    """Whether a name has no wildcard."""
    return set(name).isdisjoint("*?[")


def _step_down(folders: set[Path], pattern: str) -> set[Path]:
    """What one name of a glob matches in these folders."""
    if pattern == _ANY_FOLDERS:
        return _folders_below(folders)
    children: set[Path] = set()
    for folder in folders:
        children.update(folder / item.name for item in list_folder(folder) if fnmatch(item.name, pattern))
    return children


def _folders_below(starts: set[Path]) -> set[Path]:
    """These folders and all that are in them, at any depth. A link is not followed, so there can be no loop."""
    found = set(starts)
    queue = list(starts)
    for folder in queue:
        for item in list_folder(folder):
            path = folder / item.name
            if item.is_dir(follow_symlinks=False) and path not in found:
                found.add(path)
                queue.append(path)
    return found
