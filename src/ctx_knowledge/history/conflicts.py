"""Merging files: as git's merge driver, and afterwards for a clone that has no driver."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.history.checklist_units import checklist_units
from ctx_knowledge.history.commits import TASKS_NAME
from ctx_knowledge.history.merge import Layout, Merged, merge
from ctx_knowledge.history.page_units import page_units
from ctx_knowledge.history.sides import refuse_if_worked_on, sides_in_git, sides_in_markers
from ctx_knowledge.history.units import Units
from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.removal import removals_in
from ctx_knowledge.knowledge.roots import Root, page_at
from ctx_knowledge.knowledge.tree import parse_in
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import read_text
from ctx_knowledge.project.locate import Project, project_above
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.work.checklist import parse_checklist


class Mergeable(NamedTuple):
    """A file that ctx can merge: a page of `root`, or a checklist if that is `None`. `guard` is the file to lock."""

    path: Path
    project: Project | None
    root: Root | None
    guard: Path

    @property
    def layout(self) -> Layout:
        if self.root is None:
            return Layout(cut=self._cut, newest_first=True)
        is_root = self.path == self.root.path
        return Layout(cut=self._cut, newest_first=is_root and self.root.settings.newest == "first")

    def _cut(self, texts: Sequence[str]) -> list[Units]:
        if self.root is None:
            return checklist_units([parse_checklist(text, self.path) for text in texts])
        return page_units([parse_in(self.root, self.path, text) for text in texts])


def mergeable(path: Path, project: Project | None = None) -> Mergeable:
    """What kind of file this is. One that is neither a page nor a checklist is refused."""
    project = project_above(path.absolute().parent) or project
    tasks = project.file(TASKS_NAME).resolve() if project else None
    if path.resolve() == tasks or is_named_as_checklist(path):
        return Mergeable(path.resolve(), project, root=None, guard=tasks or path)
    root, page = page_at(path, present=False)
    return Mergeable(page, project, root=root, guard=root.path)


def is_named_as_checklist(path: Path) -> bool:
    """Whether a path is that of a TASKS.md, an archive of tasks, or a task in the inbox."""
    return path.name.lower() == TASKS_NAME.lower() or path.match("archive/tasks-*.md") or is_task_file(path)


def write_for_git(ours: Path, merged: Merged) -> None:
    """Put a merge into git's scratch file. On failure the file is untouched, so git's own merge can start from it."""
    try:
        replace_file(ours, merged.text)
    except CtxError:
        # Flushing the folder comes after the rename, and by then the merge is whole and in place.
        if read_text(ours) != merged.text:
            raise


def merge_again(file: Mergeable, text: str) -> Merged:
    """Merge a conflicted file by entry. `text` is what it holds now."""
    path = file.path.resolve()
    sides = sides_in_git(path, text)
    if sides is None:
        return merge(file.layout, *sides_in_markers(path, text))
    merged = merge(file.layout, *sides)
    if merged.text != text:  # Else this was done before, by a run that may have been interrupted.
        refuse_if_worked_on(path, text, sides)
    return merged


def removal_warnings(file: Mergeable, merged: Merged) -> list[str]:
    """A line for each removed entry that the merge has brought back."""
    if file.root is None or file.project is None:
        return []
    try:
        removals = removals_in(file.project)
    except CtxError as error:  # The merge itself is sound without them.
        return [f"could not look for removed entries: {error}"]
    if not removals:
        return []

    page = parse_in(file.root, file.path, merged.text)
    ids = [entry.id for entry in page.entries if entry.id in removals]
    remedy = "after the merge, run `ctx disclosure repair --apply`"
    return [f"{place(file.path)}: this merge brings back {id}, which was removed; {remedy}" for id in ids]
