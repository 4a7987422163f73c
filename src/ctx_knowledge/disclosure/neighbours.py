"""The Markdown files around a root, any of which may link into it."""

# Unlike those of `Path`, the tests in `os.path` do not raise for a name that is too long or a folder that is closed.
# ruff: noqa: PTH110, PTH112, PTH114

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ctx_knowledge.disclosure.links import top_of
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.project.errors import CtxError, as_refusal, counted, place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.git import GitUnavailable, left_out
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.revisions import present_files
from ctx_knowledge.project.text import some_of


class Neighbours:
    """The files of the root's repository, or of its project if it is in none. `notes` say which were not read."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._top = top_of(root)
        self._left_out: set[Path] = set()
        self.notes: list[str] = []
        self._files = self._listed()
        # The context folder may be ignored, or a submodule. Its other files are the likeliest to link here.
        if root.path not in self._files and root.path.parent != self._top:
            self._files |= self._walked(root.path.parent)

    def has(self, path: Path) -> bool:
        """Whether a file or folder is there, or would be but for a sparse checkout."""
        return os.path.exists(path) or path in self._left_out_with_folders

    def texts(self) -> Iterator[tuple[Path, str]]:
        """Each Markdown file that is no page of the root, with its text."""
        absent = []
        for path in sorted(self._files):
            if os.path.islink(path):
                self._note_if_it_leads_outside(path)
            elif not _is_markdown(path) or self._root.holds(path):
                continue
            elif path in self._left_out:
                absent.append(place(path))
            else:
                yield path, self._read(path)

        if absent:
            amount = counted(len(absent), "file")
            self.notes.append(f"links were not checked in {amount} outside the sparse checkout: {some_of(absent)}")

    def _read(self, path: Path) -> str:
        """A file's text. One that is gone or cannot be read has none."""
        try:
            return read_if_present(path) or ""
        except (CtxError, OSError) as error:
            self._note_unread(error)
            return ""

    def _note_if_it_leads_outside(self, link: Path) -> None:
        """Symbolic links are not followed. That only hides a file if the link leads out of the repository."""
        target = Path(os.path.realpath(link))
        may_hold_links = _is_markdown(link) or os.path.isdir(target)
        if may_hold_links and not target.is_relative_to(self._top):
            self.notes.append(f"its links were not checked: {place(link)} is a link that leads outside")

    def _listed(self) -> set[Path]:
        """The files that git knows or would add, or every file on disk where git cannot say."""
        if repository_top(self._top) is None:
            return self._walked(self._top)
        try:
            self._left_out = left_out(self._top)
            return {self._top / name for name in present_files(self._top)}
        except GitUnavailable as error:
            self.notes.append(f"{error.message}, so links were checked in the files on disk, ignored ones too")
            return self._walked(self._top)

    def _walked(self, top: Path) -> set[Path]:
        """Everything under `top`, without following links or going into other repositories."""
        files: set[Path] = set()
        for folder, subfolders, names in os.walk(top, onerror=self._note_unread):
            files.update(Path(folder, name) for name in [*names, *subfolders])
            subfolders[:] = [name for name in subfolders if not _is_git_folder_or_repository(Path(folder, name))]
        return files

    def _note_unread(self, error: CtxError | OSError) -> None:
        self.notes.append(f"its links were not checked: {as_refusal(error)}")

    @cached_property
    def _left_out_with_folders(self) -> set[Path]:
        paths = set(self._left_out)
        for folder in {path.parent for path in self._left_out}:
            paths.update([folder, *folder.parents])
        return paths


def out_of_reach(project: Project | None, root: Root) -> list[str]:
    """A note if the root is kept outside the project, so that links in the project's own files are not seen."""
    if project is None or root_of(project, root.kind).path != root.path:
        return []
    if project.top.resolve().is_relative_to(top_of(root)):
        return []
    return [f"links in this project's other files were not checked, because {root.path.name} is kept outside it"]


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md" and not os.path.isdir(path)


def _is_git_folder_or_repository(folder: Path) -> bool:
    return folder.name == ".git" or os.path.lexists(folder / ".git")
