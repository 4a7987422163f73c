"""Whether what an entry is anchored to is still there, and still as it was when last checked."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.project.cache import CACHE_NAME
from ctx_knowledge.project.git import GitUnavailable, left_out, run_git, split_paths
from ctx_knowledge.project.patterns import covers, is_glob, may_meet, normal_path
from ctx_knowledge.project.trust import is_trusted

if TYPE_CHECKING:
    from ctx_knowledge.project.renames import Renames

# In a `Checked` field: `src/app.py`@1a2b3c4d.
_PATH_AND_HASH = r"`([^`]+)`@([0-9a-f]{4,})"
_HASH_LENGTH = 8
# A path that starts at the root or at a drive, climbs with `..`, or that no file system would take.
_NOT_INSIDE = r"\A(?:[/\\]|[A-Za-z]:[/\\])|(?:\A|[/\\])\.\.(?:[/\\]|\Z)|\0"
# Names share their endings, so it takes more than the usual likeness to suspect a slip.
_LEAST_LIKENESS = 0.85


class Drift(NamedTuple):
    """What has become of a path that an entry is anchored to. `fate` is `gone`, `renamed` or `changed`."""

    path: str
    fate: str
    new_path: str = ""

    def __str__(self) -> str:
        if self.fate == "renamed":
            return f"{self.path} is now {self.new_path}"
        if self.fate == "changed":
            return f"{self.path} has changed since it was checked"
        return f"{self.path} is gone"


class Surfaces:
    """The files of a project, as anchors see them. It remembers its answers, so keep it for one command only.

    An entry may have come with a clone, so a surface that leads outside the project is never looked at. It does
    not count as existing, and it has no drift.
    """

    def __init__(self, top: Path) -> None:
        self._top = top
        self.is_folder = cache(self._is_folder)
        self.leads_outside = cache(self._leads_outside)
        self.exists = cache(self._exists)
        self.fingerprint = cache(self._fingerprint)
        self.files_in = cache(self._files_in)

    @cached_property
    def renames(self) -> "Renames":
        from ctx_knowledge.project.renames import Renames  # Hooks seldom meet a surface that is gone.

        return Renames(self._top)

    def now_at(self, surface: str) -> str | None:
        """Where a surface is today, after any renames, or `None` if it is gone."""
        if self.exists(surface) or self.leads_outside(surface):
            return surface
        return self.renames.new_path(surface)

    def spelt_like(self, surface: str) -> str | None:
        """The file that was probably meant by a surface that does not exist: one beside it with nearly its name."""
        from difflib import get_close_matches  # Hooks never ask this.

        folder, _, name = surface.rpartition("/")
        beside = {}
        for file in self._files:
            own_folder, _, own_name = file.rpartition("/")
            if own_folder == folder and own_name != name:
                beside[own_name] = file
        nearest = get_close_matches(name, beside, n=1, cutoff=_LEAST_LIKENESS)
        if not nearest:
            return None
        return beside[nearest[0]]

    def is_left_out(self, surface: str) -> bool:
        """Whether a sparse checkout keeps any of a surface's files off the disk."""
        return any(_covered(surface, self._left_out))

    def meet(self, first: str, second: str) -> bool:
        """Whether two surfaces have a file in common."""
        if not may_meet(first, second):
            return False
        if covers(first, second) or covers(second, first):
            return True
        if is_glob(first):
            return any(covers(second, name) for name in self.files_in(first))
        if is_glob(second):
            return any(covers(first, name) for name in self.files_in(second))
        return False

    def drift(self, surfaces: Iterable[str], checked: Iterable[str] = ()) -> Iterator[Drift]:
        """What has happened to these surfaces. `checked` holds the values of an entry's `Checked` fields."""
        hashes = {}
        for value in checked:
            for path, hash in re.findall(_PATH_AND_HASH, value):
                hashes[normal_path(path)] = hash
        for surface in surfaces:
            now = self.now_at(surface)
            if now is None:
                yield Drift(surface, "gone")
            elif now != surface:
                yield Drift(surface, "renamed", new_path=now)
            elif surface in hashes and self._has_changed(surface, hashes[surface]):
                yield Drift(surface, "changed")

    def audit_line(self, surfaces: Iterable[str]) -> str:
        """The value of a `Checked` field: today's date, and each surface with its fingerprint."""
        from datetime import date

        checked = [f"`{path}`@{self.fingerprint(path)[:_HASH_LENGTH]}" for path in surfaces]
        return f"{date.today()} {', '.join(checked)}"

    def _has_changed(self, surface: str, hash: str) -> bool:
        if self.leads_outside(surface) or self.is_left_out(surface):
            return False
        return not self.fingerprint(surface).startswith(hash)

    def _leads_outside(self, surface: str) -> bool:
        return re.search(_NOT_INSIDE, surface) is not None or not is_trusted(self._top / surface)

    def _exists(self, surface: str) -> bool:
        if self.leads_outside(surface):
            return False
        if is_glob(surface):
            is_on_disk = any(self._is_file(name) for name in _covered(surface, self._files))
        else:
            is_on_disk = os.path.exists(self._top / surface)  # noqa: PTH110  (a name may be too long for a file)
        return is_on_disk or self.is_left_out(surface)

    def _is_folder(self, name: str) -> bool:
        return os.path.isdir(self._top / name)  # noqa: PTH112  (a name may be too long to look up)

    def _is_file(self, name: str) -> bool:
        return not self.leads_outside(name) and os.path.isfile(self._top / name)  # noqa: PTH113

    def _files_in(self, surface: str) -> list[str]:
        if self._is_file(surface):
            return [surface]
        return [name for name in _covered(surface, self._files) if self._is_file(name)]

    def _fingerprint(self, surface: str) -> str:
        """A hash of a surface's content. For a file it is git's own, and for a folder or glob it covers each file."""
        from hashlib import sha1

        if self._is_file(surface):
            content = (self._top / surface).read_bytes().replace(b"\r\n", b"\n")
            data = b"blob %d\0%b" % (len(content), content)
        else:
            listing = "".join(f"{name} {self.fingerprint(name)}\n" for name in self.files_in(surface))
            data = listing.encode(errors="replace")
        return sha1(data, usedforsecurity=False).hexdigest()

    @cached_property
    def _files(self) -> list[str]:
        """The files that git tracks or would, in order. Where git cannot say, all that are on disk."""
        try:
            reply = run_git(self._top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        except GitUnavailable:
            return _files_on_disk(self._top)
        if reply.status:
            return _files_on_disk(self._top)
        return sorted(set(split_paths(reply.output)))

    @cached_property
    def _left_out(self) -> list[str]:
        try:
            paths = left_out(self._top)
        except GitUnavailable:
            return []
        return sorted(path.relative_to(self._top).as_posix() for path in paths if path.is_relative_to(self._top))


def _covered(surface: str, sorted_names: list[str]) -> Iterator[str]:
    """The names that a surface covers. Only those that start as it does are tried."""
    prefix = "" if surface == "." else re.split(r"[*?]", surface)[0]
    for position in range(bisect_left(sorted_names, prefix), len(sorted_names)):
        name = sorted_names[position]
        if not name.startswith(prefix):
            return
        if covers(surface, name):
            yield name


def _files_on_disk(top: Path) -> list[str]:
    names = []
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in (".git", CACHE_NAME)]
        inside = Path(folder).relative_to(top)
        names += [(inside / name).as_posix() for name in files]
    return sorted(names)
