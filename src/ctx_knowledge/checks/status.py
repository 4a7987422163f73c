"""How big a project's memory is, and whether it is healthy."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.review import review
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.templates import FILE_NAMES
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.files import read_text, size_of
from ctx_knowledge.project.locate import Project


class FileStatus(NamedTuple):
    path: Path
    size: int
    modified: datetime
    summary: str
    preview: list[str]

    @property
    def is_empty(self) -> bool:
        return not self.preview


class Status(NamedTuple):
    files: list[FileStatus]
    findings: list[Finding]


def status_of(project: Project) -> Status:
    reviewed = review(project)
    trees = {tree.root.path: tree for tree in reviewed.trees}
    paths = dict.fromkeys([*map(project.file, FILE_NAMES), *sorted(project.context.glob("*.md"))])
    files = [_file_status(path, trees.get(path.resolve())) for path in paths if path.is_file()]
    boxes = [item.is_open for item in reviewed.board.live]
    tasks = f"{boxes.count(True):,} open, {boxes.count(False):,} closed"
    files = [
        file._replace(summary=tasks) if boxes and file.path == reviewed.board.checklist.path else file for file in files
    ]
    return Status(files, reviewed.findings)


def _file_status(path: Path, tree: Tree | None) -> FileStatus:
    outline = tree.page.outline if tree else Outline(read_text(path))
    if tree and tree.entries:
        folded = len(tree.entries) - len(tree.page.entries)
        summary = f"{len(tree.page.staging):,} staged"
        summary += f", {folded:,} in {counted(len(tree.themes), 'theme')}" if tree.themes else ""
        preview = [entry.title for entry in tree.page.staging] + [bullet.name for bullet in tree.page.bullets]
    else:
        preview = list(_content_lines(outline))
        summary = counted(len(preview), "line") if preview else "empty"
    modified = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return FileStatus(path, size_of(outline.text), modified, summary, preview[:3])


def _content_lines(outline: Outline) -> Iterator[str]:
    for start, _, line in outline.lines(outline.body_start):
        block = outline.block_at(start)
        if line.strip("-_* \t") and not line.startswith("# ") and not (block and not block.is_fence):
            yield line.rstrip()
