"""Which files the graph holds, and which of them can be looked at."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ctx_knowledge.graph.classes import is_source, storable
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import git, split_paths
from ctx_knowledge.project.locate import CONTEXT_NAME, Project
from ctx_knowledge.project.patterns import normal_path
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.stamps import checksum_of, stamp_of
from ctx_knowledge.project.trust import is_trusted

_NO_REPOSITORY = "there is no git repository"
_NOT_SOURCE = frozenset(("node_modules", "__pycache__", "venv", "build", "dist", "target", "vendor"))
# How a record of `git ls-files -t --stage` shows a file that a sparse checkout leaves out, and a symbolic link.
_LEFT_OUT_TAG = "S "
_LINK_MODE = " 120000 "


@dataclass
class Listing:
    """The project's files at one moment. Their paths are relative to `top`."""

    top: Path
    # Why the files were found on the disk and not through git. It is empty if git listed them.
    without_git: str = ""
    # For each file, a value that changes when the file does.
    stamps: dict[str, str] = field(default_factory=dict)
    # Files whose contents cannot be read, each with the reason: `sparse`, `outside` or `unreadable`.
    unseen: dict[str, str] = field(default_factory=dict)
    # Folders that could not be listed, without git.
    closed_folders: list[str] = field(default_factory=list)

    @property
    def git_is_unavailable(self) -> bool:
        """Whether there is a repository that git could not be asked about."""
        return self.without_git not in ("", _NO_REPOSITORY)

    @cached_property
    def _prefix(self) -> str:
        """Every question looks at every file, and joining strings is much quicker than joining paths."""
        return f"{self.top}{os.sep}"

    def checksum(self, path: str) -> str:
        """Equal for equal contents, and empty where there are none to read."""
        if path in self.unseen:
            return ""
        return checksum_of(self._prefix + path)

    def differs(self, path: str, stamp: str, checksum: str) -> bool:
        """Whether a file that once had this stamp and checksum has changed or gone."""
        if path in self.stamps:
            return stamp != self.stamps[path] and checksum != self.checksum(path)
        if self.git_is_unavailable:  # Then a hidden folder is merely not looked at.
            return not os.path.lexists(self._prefix + path)
        return True

    def add(self, path: str, *, is_link: bool, is_left_out: bool = False) -> None:
        """Add a file, unless it has been deleted."""
        if storable(path) != path:
            return
        file = self._prefix + path
        if is_link and not is_trusted(Path(file)):
            self._add_unseen(path, "outside")
            return
        stamp = stamp_of(file)
        if stamp:
            self.stamps[path] = stamp
            return
        # It has no stamp if it was written a moment ago, or cannot be looked at, or is not there.
        try:
            os.lstat(file)
        except (FileNotFoundError, NotADirectoryError):
            if is_left_out:
                self._add_unseen(path, "sparse")
        except OSError:
            self._add_unseen(path, "unreadable")
        else:
            self.stamps[path] = f"holding {checksum_of(file)}"

    def _add_unseen(self, path: str, reason: str) -> None:
        self.stamps[path] = reason
        self.unseen[path] = reason


def list_files(top: Path) -> Listing:
    """The files that git tracks. Without git, those on the disk, but for hidden and build folders."""
    if repository_top(top.resolve()) is None:
        return _scan(top, without_git=_NO_REPOSITORY)
    try:
        output = git(top, "ls-files", "-z", "-t", "--stage")
    except CtxError as error:
        return _scan(top, without_git=error.message)
    listing = Listing(top)
    for record in split_paths(output):
        details, _, path = record.partition("\t")
        listing.add(path, is_link=_LINK_MODE in details, is_left_out=details.startswith(_LEFT_OUT_TAG))
    return listing


def untracked_sources(listing: Listing) -> list[str]:
    """The source files that are left out of a listing only because nobody has run `git add` on them."""
    if listing.without_git:
        return []
    output = git(listing.top, "ls-files", "-z", "--others", "--exclude-standard")
    return list(filter(is_source, split_paths(output)))


def source_roots(project: Project, listing: Listing) -> tuple[list[str], str]:
    """The folders whose symbols and imports are read, and who named them: `.ctxrc`, `git` or `disk`."""
    if project.settings.source_roots:
        return [normal_path(root) for root in project.settings.source_roots], ".ctxrc"
    roots = set()
    for path in filter(is_source, listing.stamps):
        if "/" in path:
            roots.add(path.partition("/")[0])
        else:
            roots.add(".")
    if listing.without_git:
        return sorted(roots), "disk"
    return sorted(roots), "git"


def _scan(top: Path, without_git: str) -> Listing:
    listing = Listing(top, without_git)

    def note_closed(error: OSError) -> None:
        listing.closed_folders.append(Path(error.filename).relative_to(top).as_posix())

    for folder, subfolders, names in os.walk(top, onerror=note_closed):
        subfolders[:] = sorted(filter(_may_hold_source, subfolders))
        for name in sorted(names):
            file = Path(folder, name)
            if name != ".git":  # In a worktree, that is a file.
                is_link = os.path.islink(file)  # noqa: PTH114  (its folder may be closed)
                listing.add(file.relative_to(top).as_posix(), is_link=is_link)
    return listing


def _may_hold_source(folder_name: str) -> bool:
    if folder_name.startswith("."):
        return folder_name == CONTEXT_NAME
    return folder_name not in _NOT_SOURCE
