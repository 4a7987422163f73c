"""What can be told of a git repository from its folder alone, without the time that starting git takes."""

import os
from collections.abc import Iterator
from pathlib import Path

# How versions 2 and 3 of git's index begin.
_PLAIN_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def up_to_repository(start: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if _is_top(folder):
            return


def repository_top(folder: Path) -> Path | None:
    """The top of the working tree that holds `folder`."""
    for candidate in (folder, *folder.parents):
        if _is_top(candidate):
            return candidate
    return None


def is_submodule(top: Path) -> bool:
    """Whether the repository around the one at `top` lists it in its `.gitmodules`."""
    outer = repository_top(top.parent)
    if outer is None or outer == top or not (outer / ".gitmodules").is_file():
        return False
    name = top.relative_to(outer).as_posix()
    for line in _text_of(outer / ".gitmodules").splitlines():
        key, _, value = line.partition("=")
        if key.strip().lower() == "path" and value.strip().strip('"').rstrip("/") == name:
            return True
    return False


def git_folder(top: Path) -> Path:
    """Where git keeps this working tree's HEAD and index. A worktree or submodule has a file that says where."""
    marker = top / ".git"
    if marker.is_dir():
        return marker
    return _joined(top, _first_line(marker).removeprefix("gitdir:").strip() or ".git")


def common_folder(top: Path) -> Path:
    """The git folder that all the worktrees of a clone share."""
    own = git_folder(top)
    return _joined(own, _first_line(own / "commondir"))


def worktrees(top: Path) -> list[Path]:
    """The tops of the clone's worktrees that are still there, the main one first."""
    common = common_folder(top)
    found = []
    if common.name == ".git":
        found.append(common.parent)
    for record in sorted(common.glob("worktrees/*/gitdir")):
        found.append(_joined(record.parent, _first_line(record)).parent)
    present = [folder.resolve() for folder in (*found, top) if _is_top(folder)]
    return list(dict.fromkeys(present))


def head_commit(top: Path) -> str | None:
    """The commit that is checked out. `None` before the first commit, and where only git can tell (reftable)."""
    head = _first_line(git_folder(top) / "HEAD")
    if not head.startswith("ref: "):
        return head or None
    return branch_commit(top, head.removeprefix("ref: "))


def is_before_first_commit(top: Path) -> bool:
    """Whether the branch that is checked out certainly has no commit yet."""
    branch = current_branch(top)
    common = common_folder(top)
    if not branch or (common / "reftable").exists() or (common / branch).exists():
        return False
    return branch_commit(top, branch) is None


def current_branch(top: Path) -> str:
    """The full name of the branch that is checked out, such as `refs/heads/main`. It is empty if none is."""
    head = _first_line(git_folder(top) / "HEAD")
    if not head.startswith("ref: "):
        return ""
    return head.removeprefix("ref: ")


def branch_commit(top: Path, branch: str) -> str | None:
    """The last commit of the branch with this full name. `None` if there is none, and where only git can tell."""
    common = common_folder(top)
    loose = _first_line(common / branch)
    if loose.startswith("ref: "):  # The branch is another name for a second one.
        return None
    if loose:
        return loose
    for line in _text_of(common / "packed-refs").splitlines():
        commit, _, name = line.partition(" ")
        if name == branch:
            return commit
    return None


def may_track(top: Path, *names: str) -> bool:
    """False only where git certainly has no file with any of these paths from the top, in any letter case."""
    return _may_be_in_index(top, [f"{name}\0" for name in names])


def may_track_below(top: Path, folder: str) -> bool:
    """Like `may_track`, for any file in a folder."""
    return _may_be_in_index(top, [f"{folder}/"])


def _may_be_in_index(top: Path, texts: list[str]) -> bool:
    """The usual index spells out every path. The compressed, split and sparse forms do not, and only git reads them."""
    folder = git_folder(top)
    try:
        if not all(map(str.isascii, texts)) or _has_sparse_or_split_index(folder):
            return True
        index = (folder / "index").read_bytes()
    except OSError:
        return True
    if not index.startswith(_PLAIN_INDEXES):
        return True
    in_lower_case = index.lower()
    return any(text.lower().encode() in in_lower_case for text in texts)


def _has_sparse_or_split_index(folder: Path) -> bool:
    if (folder / "info" / "sparse-checkout").exists():
        return True
    return any(name.startswith("sharedindex.") for name in os.listdir(folder))  # noqa: PTH208  (a glob is slow to load)


def _is_top(folder: Path) -> bool:
    return os.path.exists(folder / ".git")  # noqa: PTH110  (a folder above ours may be closed to us)


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def _first_line(path: Path) -> str:
    return _text_of(path).partition("\n")[0].strip()


def _text_of(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
