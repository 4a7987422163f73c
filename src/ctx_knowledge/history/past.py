"""A project's entries and tasks as git has them, wherever the project kept them at the time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ctx_knowledge.history.commits import TASKS_NAME, GitFiles
from ctx_knowledge.history.task_changes import Task, tasks_in
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.inbox import TASK, inbox_of, is_inbox_name
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.settings import parse_settings
from ctx_knowledge.project.trust import SETTINGS_NAME
from ctx_knowledge.work.absence import is_archive_name
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.loading import parse_together


@dataclass(frozen=True, kw_only=True)
class Memory:
    """A project's trees and checklists at one point. `gaps` say what could not be seen."""

    trees: list[Tree]
    checklists: list[Checklist]
    gaps: list[Finding]

    @cached_property
    def entries(self) -> list[Entry]:
        return entries_in(self.trees)

    @cached_property
    def tasks(self) -> list[Task]:
        return tasks_in(self.checklists)

    @property
    def outlines(self) -> dict[Path, Outline]:
        """The text of every file, with its headings and blocks."""
        outlines = {checklist.path: checklist.outline for checklist in self.checklists}
        for tree in self.trees:
            for path, page in tree.pages.items():
                outlines[path] = page.outline
        return outlines


def memory_in(project: Project, source: GitFiles, roots: Sequence[Root] = (), *, like: Memory | None = None) -> Memory:
    """Read from git the trees of `roots`, or else all three trees and the checklists.

    A file that has the same text in `like` is taken from there, and so is neither parsed nor compared again.
    """
    like = like or Memory(trees=[], checklists=[], gaps=[])
    checklists = []
    if not roots:
        roots = [root_of(project, kind) for kind in KINDS]
        checklists = _checklists(project, source, like)
    trees = [_tree(project, source, root, like) for root in roots]

    memory = Memory(trees=trees, checklists=checklists, gaps=list(source.gaps))
    memory.gaps.extend(_unclosed_blocks(memory))
    return memory


def parse_checklists(project: Project, texts: dict[Path, str]) -> list[Checklist]:
    """TASKS.md, then the archives and the inbox's checklists, with the ids that `ctx task list` gives."""
    live = project.file(TASKS_NAME)
    others = {path: text for path, text in sorted(texts.items()) if path != live}
    checklists = parse_together(live, texts.get(live, ""), others)
    if live not in texts:
        return checklists[1:]
    return checklists


def _unclosed_blocks(memory: Memory) -> Iterator[Finding]:
    message = "in git, a fence or comment that opens here is never closed, so what follows was not compared"
    remedy = "look that part over with `git diff`"
    for path, outline in memory.outlines.items():
        if outline.unclosed:
            yield Finding("unchecked", path, outline.line_of(outline.unclosed.start), message, remedy)


def _tree(project: Project, source: GitFiles, root: Root, like: Memory) -> Tree:
    """A root's tree as git has it, under the paths that it had then."""
    is_projects_own = root.path == root_of(project, root.kind).path
    if is_projects_own:
        found = _path_in_git(project, source, root.kind.file_name)
    else:
        found = source.find(root.path) or source.renamed_to(root.path)
    path = found or root.path

    themes = _markdown_under(source, path.parent / root.folder.name)
    folder_name = root.folder.name
    if themes:  # Its letter case may have changed since.
        folder_name = themes[0].relative_to(path.parent).parts[0]
    old_root = root._replace(path=path, folder=path.parent / folder_name)

    texts = source.read([page for page in (path, *themes) if page in source.files])
    if root.inbox:
        inbox_files = _inbox_files(project, source, root.kind.name, beside=found)
        for file, text in source.read(inbox_files).items():
            texts[root.inbox / file.name] = text
    return Tree(old_root, _parsed(old_root, texts, like))


def _parsed(root: Root, texts: dict[Path, str], like: Memory) -> dict[Path, Page]:
    known: dict[Path, Page] = {}
    for tree in like.trees:
        if tree.root.path == root.path:
            known = tree.pages

    pages = {}
    for path, text in texts.items():
        if path in known and known[path].text == text:
            pages[path] = known[path]
        else:
            pages[path] = parse_in(root, path, text)
    return pages


def _checklists(project: Project, source: GitFiles, like: Memory) -> list[Checklist]:
    texts = _checklist_texts(project, source)
    if texts == {checklist.path: checklist.text for checklist in like.checklists}:
        return like.checklists
    return parse_checklists(project, texts)


def _checklist_texts(project: Project, source: GitFiles) -> dict[Path, str]:
    """Each checklist's text, under the path that it would have today. Moving a project then moves no task."""
    path_today = {}
    live = _path_in_git(project, source, TASKS_NAME)
    if live:
        path_today[live] = project.file(TASKS_NAME)
    for path in _archive_files(project, source, beside=live):
        path_today[path] = project.archive / path.name
    for path in _inbox_files(project, source, TASK, beside=live):
        path_today[path] = inbox_of(project) / path.name

    texts = source.read(list(path_today))
    return {path_today[path]: text for path, text in texts.items()}


def _archive_files(project: Project, source: GitFiles, beside: Path | None) -> Iterator[Path]:
    """The archives of tasks that git has."""
    for archive in _possible_folders(project, project.archive, beside):
        for path in _markdown_under(source, archive):
            if path.parent == archive and is_archive_name(path.name):
                yield path


def _inbox_files(project: Project, source: GitFiles, sort: str, beside: Path | None) -> list[Path]:
    """The inbox's files of one sort that git has."""
    folders = _possible_folders(project, inbox_of(project), beside)
    return sorted(path for path in source.files if is_inbox_name(path.name, sort) and path.parent in folders)


def _possible_folders(project: Project, folder: Path, beside: Path | None) -> list[Path]:
    """Where git may have the archive or the inbox. If the project has moved, that is `beside` one of its old files."""
    folders = [
        folder.resolve(),
        project.top.resolve() / project.context.name / folder.name,
    ]
    if beside and beside.parent.name == project.context.name:
        folders.append(beside.parent / folder.name)
    return list(dict.fromkeys(folders))


def _path_in_git(project: Project, source: GitFiles, name: str) -> Path | None:
    """Where git has a file such as `TASKS.md`: where it is now, where the settings had it, or by default."""
    now = project.file(name).resolve()
    found = source.find(now)
    if found:
        return found

    places = [
        _project_in_git(project, source).file(name),
        project.context.resolve() / name,
        project.top.resolve() / project.context.name / name,  # Before the context folder became a link.
    ]
    for place in places:
        found = source.find(place)
        if found:
            return found
    return source.renamed_to(now)  # The whole project may have moved.


def _project_in_git(project: Project, source: GitFiles) -> Project:
    """The project with the settings that git has, if it has any that can be read."""
    path = project.top.resolve() / SETTINGS_NAME
    if path not in source.files:
        return project
    text = source.read([path]).get(path, "")
    try:
        settings = parse_settings(text, path)
    except CtxError:  # The commit that mends the settings must be able to pass.
        return project
    return Project(path.parent / project.context.name, settings)


def _markdown_under(source: GitFiles, folder: Path) -> list[Path]:
    """The Markdown files at any depth of a folder, but for hidden ones."""
    prefix = f"{folder}{os.sep}".casefold()
    paths = []
    for name, path in source.by_folded_name.items():
        if not (name.startswith(prefix) and name.endswith(".md")):
            continue
        parts = name.removeprefix(prefix).split(os.sep)  # noqa: PTH206  (the name is folded, and no longer a path)
        if not any(part.startswith(".") for part in parts):
            paths.append(path)
    return paths
