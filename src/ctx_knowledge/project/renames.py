"""What became of paths that are no longer there, according to git."""

import json
import os
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.cache import cache_in, cache_path
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import git, is_ancestor, is_shallow, object_named, split_paths
from ctx_knowledge.project.repository import repository_top

_CACHE_FILE = "renames.json"
_RENAMES_AND_DELETIONS = ("--relative", "--find-renames", "--diff-filter=RD", "--name-status", "-z")
_DELETED = ""

# For each path that went away, its next name, or `_DELETED`.
Fates = dict[str, str]


class _Known(NamedTuple):
    fates: Fates
    obstacle: CtxError | None = None


def shallow_clone() -> CtxError:
    """The reason to give when a check needs commits that a shallow clone lacks."""
    return CtxError("this is a shallow clone", "run `git fetch --unshallow`")


class Renames:
    """Paths are relative to `top`. Git is asked only when a question comes, and outside it nothing is known."""

    def __init__(self, top: Path) -> None:
        self._top = top

    @property
    def obstacle(self) -> CtxError | None:
        """Why some of the repository's history could not be read, so that a rename may have been missed."""
        return self._known.obstacle

    def existed(self, path: str) -> bool:
        """Whether git once tracked this file or folder, and saw it go."""
        return path in self._known.fates or path in self._folder_fates

    def new_path(self, path: str) -> str | None:
        """Where a file or folder is now, through any number of renames."""
        seen = set()
        while path not in seen:
            seen.add(path)
            path = self._next_name(path)
            if path == _DELETED:
                return None
            if os.path.lexists(self._top / path):
                return path
        return None

    def _next_name(self, path: str) -> str:
        if path in self._known.fates:
            return self._known.fates[path]
        return self._folder_fates.get(path, _DELETED)

    @cached_property
    def _known(self) -> _Known:
        if repository_top(self._top) is None:
            return _Known({})
        try:
            return self._ask_git()
        except CtxError as error:
            return _Known({}, obstacle=error)

    def _ask_git(self) -> _Known:
        head = object_named(self._top, "HEAD")
        if not head:
            return _Known({})
        uncommitted = _read_fates(git(self._top, "diff", *_RENAMES_AND_DELETIONS, "HEAD", "--"))
        # Fetching more of a shallow clone changes its history and not its HEAD, so nothing of it is cached.
        if is_shallow(self._top):
            return _Known(self._log(head) | uncommitted, obstacle=shallow_clone())
        return _Known(self._committed(head) | uncommitted)

    def _committed(self, head: str) -> Fates:
        """The fates in the history of `head`. If the cache is of an ancestor, only the commits since are read."""
        cached_head, fates = self._read_cache()
        if cached_head == head:
            return fates

        if cached_head and is_ancestor(self._top, cached_head, head):
            fates |= self._log(f"{cached_head}..{head}")
        else:
            fates = self._log(head)
        self._write_cache(head, fates)
        return fates

    def _log(self, commits: str) -> Fates:
        return _read_fates(git(self._top, "log", "--reverse", "--format=", *_RENAMES_AND_DELETIONS, commits, "--"))

    def _read_cache(self) -> tuple[str, Fates]:
        """The commit that the cache is of, and its fates. A cache that is missing or damaged is of no commit."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            cached = json.loads((cache_path(self._top) / _CACHE_FILE).read_bytes())
            if cached["head"].isalnum():
                return cached["head"], {old: str(new) for old, new in cached["fates"].items()}
        return "", {}

    def _write_cache(self, head: str, fates: Fates) -> None:
        text = json.dumps({"head": head, "fates": fates})
        with suppress(OSError):
            (cache_in(self._top) / _CACHE_FILE).write_text(text, encoding="ascii")

    @cached_property
    def _folder_fates(self) -> Fates:
        """A folder went where most of its files did."""
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for old, new in self._known.fates.items():
            folder = old.rpartition("/")[0]
            while folder:
                votes[folder][_where_folder_went(folder, old, new)] += 1
                folder = folder.rpartition("/")[0]
        return {folder: max(counts, key=counts.__getitem__) for folder, counts in votes.items()}


def _where_folder_went(folder: str, old: str, new: str) -> str:
    """The folder's new name, to judge by one of its files. That file must have kept its path within it."""
    within = old.removeprefix(folder)
    if new.endswith(within):
        return new.removesuffix(within)
    return _DELETED


def _read_fates(output: bytes) -> Fates:
    """Git gives a status, then the old path, and for a rename the new one. A path's latest fate stands."""
    fates = {}
    fields = iter(split_paths(output))
    for status in fields:
        old = next(fields)
        if status.strip().startswith("R"):
            fates[old] = next(fields)
        else:
            fates[old] = _DELETED
    return fates
