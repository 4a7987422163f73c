"""The files of a commit, wherever git keeps a project's memory: in its repository, a submodule or another one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.project import revisions
from ctx_knowledge.project.encoding import decode
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.git import GitUnavailable, ignored
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.system import quoted

TASKS_NAME = "TASKS.md"
# The characters of a commit's hash that a message shows. This many are unique even in a very large repository.
_SHORT_HASH = 12


class Blob(NamedTuple):
    """One version of a file."""

    repository: Path
    name: str


class GitFiles:
    """Files that are read from git. `gaps` say which of the project's files git cannot give, and why."""

    def __init__(self, files: dict[Path, Blob]) -> None:
        self.files = files
        self.gaps: list[Finding] = []

    def find(self, path: Path) -> Path | None:
        """The file at this path, in any letter case."""
        if path in self.files:
            return path
        return self.by_folded_name.get(str(path).casefold())

    @cached_property
    def by_folded_name(self) -> dict[str, Path]:
        return {str(path).casefold(): path for path in self.files}

    def skip(self, paths: Iterable[Path]) -> None:
        """Treat these files as if git did not have them."""
        for path in paths:
            self.files.pop(path, None)

    def renamed_to(self, path: Path) -> Path | None:
        """Where the file that is now at `path` was, if git sees it as renamed."""
        return None

    def read(self, paths: Sequence[Path]) -> dict[Path, str]:
        """The texts of these files. One that is not UTF-8 becomes a gap, so that the commit that mends it can pass."""
        by_repository: dict[Path, dict[str, Path]] = defaultdict(dict)
        for path in paths:
            blob = self.files[path]
            by_repository[blob.repository][blob.name] = path
        contents = {}
        for top, blobs in by_repository.items():
            contents.update(revisions.read_blobs(top, blobs))

        texts = {}
        for path in paths:
            try:
                texts[path] = decode(contents[self.files[path].name], path)
            except CtxError:
                self._note(path, "the version in git is not UTF-8, so it was not compared", "name a later commit")
        return texts

    def _note(self, path: Path, message: str, remedy: str) -> None:
        self.gaps.append(Finding("unchecked", path, 1, message, remedy))


class Commit(GitFiles):
    """The files of the commit `name` in the repository at `top`. Before the first commit, `name` is `None`.

    A `wanted` file is also looked for in a submodule or another repository, if that is where it lives. By default
    those files are the roots and the checklist.
    """

    def __init__(self, project: Project, top: Path, name: str | None, *, wanted: Sequence[Path] = ()) -> None:
        super().__init__({})
        self.name = name
        self._wanted = wanted or memory_files(project)
        self._commits: dict[Path, str | None] = {}
        self._closed_submodules: list[Path] = []
        self._add_repository(top, name)
        self._add_other_repositories(top)
        self._note_files_outside_git()

    def renamed_to(self, path: Path) -> Path | None:
        top = repository_top(path.parent)
        if top is None or not is_present(path):
            return None
        commit = self._commits.get(top)
        if commit is None:
            return None
        return revisions.renamed_since(top, commit).get(path)

    def _add_repository(self, top: Path, commit: str | None) -> None:
        self._commits[top] = commit
        if commit is None:
            return
        listing = revisions.listing_at(top, commit)
        for path, name in listing.files.items():
            self.files[path] = Blob(top, name)
        for folder, recorded in listing.submodules.items():
            if any(path.is_relative_to(folder) for path in self._wanted):
                self._add_submodule(folder, recorded)

    def _add_submodule(self, folder: Path, recorded: str) -> None:
        """A submodule is read at the commit that its parent recorded."""
        if repository_top(folder) != folder:
            message = "this submodule is not checked out, so it was not compared"
            remedy = "run `git submodule update --init`"
        elif not revisions.has_commit(folder, recorded):
            message = f"this submodule lacks the commit {short_hash(recorded)}, so it was not compared"
            remedy = "run `git fetch` in it, with --unshallow if it is shallow"
        else:
            self._add_repository(folder, recorded)
            return
        self._closed_submodules.append(folder)
        self._note(folder, message, remedy)

    def _add_other_repositories(self, home: Path) -> None:
        """Add each unrelated repository that holds a wanted file. No commit of it is recorded, so its HEAD is read."""
        for path in self._unexplained_files():
            top = repository_top(path.parent)
            if top is None or top in self._commits:
                continue
            self._add_repository(top, revisions.commit_named(top, "HEAD"))
            if self.name != revisions.commit_named(home, "HEAD"):
                message = "this is a repository of its own, so it was compared only with its own HEAD"
                self._note(top, message, "name one of its commits by its hash")

    def _note_files_outside_git(self) -> None:
        outside = []
        excluded = []
        for path in filter(is_present, self._unexplained_files()):
            if repository_top(path.parent) is None:
                outside.append(path)
            elif ignored(path.parent, [path]):
                excluded.append(path)

        if outside:
            message = f"no git repository holds {_names(outside)}, so there is no earlier version to compare with"
            self._note(outside[0], message, f"run `git init` in {place(outside[0].parent)} and commit")
        if excluded:
            message = f"git ignores {_names(excluded)}, so there is no earlier version to compare with"
            self._note(excluded[0], message, "`git check-ignore -v` shows the rule to change")

    def _unexplained_files(self) -> list[Path]:
        """The wanted files that the commit lacks, where no gap gives the reason yet."""
        missing = [path for path in self._wanted if path not in self.files]
        return [path for path in missing if set(path.parents).isdisjoint(self._closed_submodules)]


def left_out_files(project: Project) -> GitFiles:
    """The files that a sparse checkout keeps in the index only."""
    files = {}
    # Whoever goes on to read a commit is told that git is unavailable. The files on disk can be read without it.
    with suppress(GitUnavailable):
        for top in revisions.repositories_of(project):
            for path, name in revisions.left_out_blobs(top).items():
                files[path] = Blob(top, name)
    return GitFiles(files)


def memory_files(project: Project) -> list[Path]:
    """The real paths of the three roots and the checklist, whether or not they exist."""
    names = [kind.file_name for kind in KINDS] + [TASKS_NAME]
    return [project.file(name).resolve() for name in names]


def repository_with(project: Project, ref: str) -> Path:
    """The repository in which to look `ref` up: the project's, unless only its context folder's knows it."""
    tops = revisions.repositories_of(project)
    if not tops:
        return revisions.repository_of(project.top)
    if len(tops) == 1 or revisions.has_commit(tops[0], ref):
        return tops[0]
    if revisions.has_commit(tops[1], ref):
        return tops[1]
    return tops[0]


def short_hash(commit: str) -> str:
    return commit[:_SHORT_HASH]


def remove_command(id: str, commit: str) -> str:
    """The command that records the removal of something which this commit has."""
    command = f"ctx remove {id} --reason TEXT"
    if commit == "HEAD":
        return command
    return f"{command} --at {quoted(commit)}"


def pathspecs(top: Path, paths: Iterable[Path]) -> list[str]:
    """Those of the paths that are in the repository at `top`, written so that git takes none for a pattern."""
    return [f":(literal){path.relative_to(top).as_posix()}" for path in paths if path.is_relative_to(top)]


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths)
