"""Whether what an entry is anchored to is still there, and still as it was when last checked."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from hashlib import sha1
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.git import run_git, split_paths
from ctx_knowledge.project.patterns import covers, is_glob, normal_path
from ctx_knowledge.project.renames import Renames


class Drift(NamedTuple):
    """`fate` is `gone`, `renamed` or `changed`."""

    path: str
    fate: str
    new_path: str = ""

    def __str__(self) -> str:
        said = {"gone": "is gone", "renamed": f"is now {self.new_path}", "changed": "has changed since it was checked"}
        return f"{self.path} {said[self.fate]}"


class Surfaces:
    """The files of a project, as anchors see them. It remembers its answers, so keep it for one command only."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.renames = Renames(top)
        self.exists = cache(self._exists)
        self.fingerprint = cache(self._fingerprint)
        self.files_in = cache(self._files_in)
        self._files = cache(self._list_files)

    def now_at(self, surface: str) -> str | None:
        return surface if self.exists(surface) else self.renames.new_path(surface)

    def meet(self, first: str, second: str) -> bool:
        """Whether two surfaces have a file in common."""
        if covers(first, second) or covers(second, first):
            return True
        pattern, other = (first, second) if is_glob(first) else (second, first)
        return is_glob(pattern) and any(covers(other, name) for name in self.files_in(pattern))

    def drift(self, surfaces: Iterable[str], checked: Iterable[str] = ()) -> Iterator[Drift]:
        """`checked` holds the values of an entry's `Checked` fields."""
        hashes = {normal_path(p): h for value in checked for p, h in re.findall(r"`([^`]+)`@([0-9a-f]{4,})", value)}
        for surface in surfaces:
            if (now := self.now_at(surface)) != surface:
                yield Drift(surface, "renamed" if now else "gone", now or "")
            elif surface in hashes and not self.fingerprint(surface).startswith(hashes[surface]):
                yield Drift(surface, "changed")

    def audit_line(self, surfaces: Iterable[str]) -> str:
        return f"{date.today()} " + ", ".join(f"`{path}`@{self.fingerprint(path)[:8]}" for path in surfaces)

    def _files_in(self, surface: str) -> list[str]:
        if (self._top / surface).is_file():
            return [surface]
        return [name for name in self._files() if covers(surface, name) and (self._top / name).is_file()]

    def _exists(self, surface: str) -> bool:
        return (
            bool(self.files_in(surface)) if is_glob(surface) else len(surface) < 250 and (self._top / surface).exists()
        )

    def _fingerprint(self, surface: str) -> str:
        """A file's is its git object name, with line endings as git keeps them. A folder's covers its files'."""
        if (self._top / surface).is_file():
            data = (self._top / surface).read_bytes().replace(b"\r\n", b"\n")
            return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        listing = "".join(f"{name} {self.fingerprint(name)}\n" for name in self.files_in(surface))
        return sha1(listing.encode(errors="replace"), usedforsecurity=False).hexdigest()

    def _list_files(self) -> list[str]:
        status, output, _ = run_git(self._top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if not status:
            return sorted(set(split_paths(output)))
        return sorted(path.relative_to(self._top).as_posix() for path in self._top.rglob("*") if path.is_file())
