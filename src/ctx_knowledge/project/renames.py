"""What became of paths that are no longer there, according to git."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ctx_knowledge.project.cache import CACHE_NAME, cache_in
from ctx_knowledge.project.git import run_git, split_paths

_CHANGES = ("--relative", "--find-renames", "--diff-filter=RD", "--name-status", "-z")


class Renames:
    """Paths are relative to `top`. Git is asked only when a question comes, and outside it nothing is known."""

    def __init__(self, top: Path) -> None:
        self._top = top

    def existed(self, path: str) -> bool:
        return path in self._fates or path in self._folders

    def new_path(self, path: str) -> str | None:
        """Where a file or folder is now, through any number of renames."""
        seen = set()
        while path and path not in seen:
            seen.add(path)
            path = self._fates.get(path) or self._folders.get(path, "")
            if path and (self._top / path).exists():
                return path
        return None

    @cached_property
    def _fates(self) -> dict[str, str]:
        """The latest fate of each path: its new name, or nothing if it was deleted."""
        status, head, _ = run_git(self._top, "rev-parse", "--verify", "--quiet", "HEAD")
        if status:
            return {}
        uncommitted = dict(_read_changes(run_git(self._top, "diff", *_CHANGES, "HEAD", "--")[1]))
        return self._committed(head.decode().strip()) | uncommitted

    def _committed(self, head: str) -> dict[str, str]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return dict(json.loads((self._top / CACHE_NAME / "renames.json").read_bytes())[head])
        fates = dict(_read_changes(run_git(self._top, "log", "--reverse", "--format=", *_CHANGES, head, "--")[1]))
        with suppress(OSError):
            (cache_in(self._top) / "renames.json").write_text(json.dumps({head: fates}), encoding="ascii")
        return fates

    @cached_property
    def _folders(self) -> dict[str, str]:
        """A folder went where most of its files did."""
        votes: dict[str, Counter[str]] = {}
        for old, new in self._fates.items():
            folder = old
            while folder := folder.rpartition("/")[0]:
                inside = old[len(folder) :]
                votes.setdefault(folder, Counter())[new.removesuffix(inside) if new.endswith(inside) else ""] += 1
        return {folder: counts.most_common(1)[0][0] for folder, counts in votes.items()}


def _read_changes(output: bytes) -> Iterator[tuple[str, str]]:
    fields = iter(split_paths(output))
    for status in fields:
        yield next(fields, ""), next(fields, "") if status.strip().startswith("R") else ""
