"""A cloned repository must not steer ctx outside itself.

A link or a `.ctxrc` value that git tracks came from someone else. Where it leads out of the repository, or into `.git`,
it is followed only after `ctx trust`. One that git does not track is the user's own.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.repository import repository_top, worktrees

SETTINGS_NAME = ".ctxrc"
_MOST_LINKS = 40  # As many as Linux follows in one path.


class _Link(NamedTuple):
    """A symbolic link that was followed, and where it finally leads."""

    path: Path
    target: Path


class Untrusted(CtxError):
    """`path`, which git tracks in the repository at `top`, leads to `target`."""

    def __init__(self, path: Path, top: Path, target: Path) -> None:
        message = f"this is tracked by git and leads out of the repository, to {target}"
        super().__init__(message, "if ctx may read and write there, run `ctx trust`", path)
        self.top = top
        self.target = target


def require_trusted(path: Path) -> None:
    """Refuse a path that goes through a tracked link to somewhere outside, or through a loop of links."""
    if _has_link(path):
        _Walk(path, refuse=_raise).follow(Path(), path.absolute(), [])


def is_trusted(path: Path) -> bool:
    try:
        require_trusted(path)
    except CtxError:
        return False
    return True


def require_trusted_setting(project_top: Path, path: Path) -> None:
    """Refuse a path outside the repository that the project's `.ctxrc` names, if git tracks that."""
    escapes = escapes_of_setting(project_top, path)
    if escapes:
        raise escapes[0]


def escapes_of(path: Path) -> list[Untrusted]:
    """An error for each link on the way to `path` that leads outside its repository and is not yet trusted."""
    escapes: list[Untrusted] = []
    _Walk(path, refuse=escapes.append).follow(Path(), path.absolute(), [])
    return escapes


def escapes_of_setting(project_top: Path, path: Path) -> list[Untrusted]:
    """Like `escapes_of`, for a path that the project's `.ctxrc` names. That can lead outside with no link at all."""
    real_top = project_top.resolve()
    top = repository_top(real_top)
    if top is None:
        return []
    escapes: list[Untrusted] = []
    walk = _Walk(path, refuse=escapes.append)
    passed: list[_Link] = []
    target = walk.follow(real_top, path, passed)
    walk.judge(real_top / SETTINGS_NAME, target, passed)
    return escapes


def repository_key(top: Path) -> Path:
    """What a grant is recorded under: the main worktree, so that it holds in the others too."""
    return worktrees(top)[0]


class _Walk:
    """Resolving a path one link at a time, to see which link is the one that leads outside."""

    def __init__(self, path: Path, refuse: Callable[[Untrusted], None]) -> None:
        self._path = path
        self._refuse = refuse
        self._links_followed = 0

    def follow(self, folder: Path, path: Path, passed: list[_Link]) -> Path:
        """Where `path` leads from `folder`. Each link on the way is added to `passed`, with its target."""
        current = folder
        for part in path.parts:
            if part == "..":
                current = current.parent
                continue
            current = current / part
            if os.path.islink(current):  # noqa: PTH114  (a folder on the way may be closed to us)
                target = self._target_of(current)
                passed.append(_Link(current, target))
                current = target
        return current

    def judge(self, source: Path, target: Path, passed: list[_Link]) -> None:
        """Refuse `source` if git tracks it and its `target` is outside the repository and not trusted.

        `source` is a link or a `.ctxrc`, and `passed` has the links on the way from it to `target`.
        """
        top = repository_top(source.parent)
        if top is None or _is_in_working_tree(target, top):
            return
        # Another link of this repository took it outside, and that one has been judged for itself.
        for link in passed:
            if link.path.is_relative_to(top) and _is_in_working_tree(target, link.target):
                return
        if _may_be_tracked(top, source) and not _is_granted(top, target):
            self._refuse(Untrusted(source, top, target))

    def _target_of(self, link: Path) -> Path:
        self._links_followed += 1
        if self._links_followed > _MOST_LINKS:
            raise CtxError("this is a loop of symbolic links", "point the link at a real file", self._path)
        passed: list[_Link] = []
        target = self.follow(link.parent, link.readlink(), passed)
        self.judge(link, target, passed)
        return target


def _raise(escape: Untrusted) -> None:
    raise escape


def _has_link(path: Path) -> bool:
    """Every read asks this, so it keeps to strings, which are much quicker than paths."""
    current = os.path.join(os.getcwd(), path)  # noqa: PTH109, PTH118
    while not os.path.islink(current):  # noqa: PTH114
        parent = os.path.dirname(current)  # noqa: PTH120
        if parent == current:
            return False
        current = parent
    return True


def _is_in_working_tree(path: Path, top: Path) -> bool:
    if not path.is_relative_to(top):
        return False
    # Windows ignores dots and spaces at the end of a name, and knows `.git` as `GIT~1` too.
    names = {part.lower().rstrip(". ") for part in path.relative_to(top).parts}
    return names.isdisjoint({".git", "git~1"})


def _may_be_tracked(top: Path, path: Path) -> bool:
    from ctx_knowledge.project.git import is_tracked

    try:
        return is_tracked(top, path)
    except CtxError:  # Git cannot tell us.
        return True


def _is_granted(top: Path, target: Path) -> bool:
    from ctx_knowledge.project.user import load_user_settings

    repository = repository_key(top)
    for grant in load_user_settings().trusted:
        if grant.repository == repository and target.is_relative_to(grant.path):
            return True
    return False
