"""How big each file of a project's memory is, and what it holds."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.review import Review
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.templates import FILE_NAMES
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.encoding import size_of, tokens_in
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.files import list_folder, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.secrets import masked, secrets_in
from ctx_knowledge.results.health import FileStatus
from ctx_knowledge.work.board import Board

_PREVIEW_LINES = 3


class _Contents(NamedTuple):
    """`lines` are the titles of a root's entries and themes, or the lines of any other file."""

    text: str
    summary: str
    lines: list[str]


def file_statuses(project: Project, reviewed: Review) -> list[FileStatus]:
    """The usual files in their usual order, and then any other Markdown in the context folder."""
    trees = {tree.root.path: tree for tree in reviewed.trees}
    board = reviewed.board
    statuses = []
    for path in _files_of(project):
        tree = trees.get(path.resolve())
        if tree and tree.entries:
            contents = _root_contents(tree, reviewed.removed)
        elif path == board.checklist.path and board.live:
            contents = _checklist_contents(board)
        else:
            contents = _plain_contents(Outline(read_text(path)))
        statuses.append(_file_status(path, contents))
    return statuses


def _files_of(project: Project) -> list[Path]:
    paths = [project.file(name) for name in FILE_NAMES]
    for item in list_folder(project.context):
        if item.name.endswith(".md"):
            paths.append(Path(item.path))
    return list(filter(Path.is_file, dict.fromkeys(paths)))


def _root_contents(tree: Tree, removed: set[Entry]) -> _Contents:
    page = tree.page
    summary = f"{tree.staged_count:,} staged"
    if tree.inbox:
        summary += f" ({counted(len(tree.inbox), 'file')} in the inbox)"
    if tree.themes:
        folded = len(tree.entries) - len(page.entries) - len(tree.inbox_entries)
        summary += f", {folded:,} in {counted(len(tree.themes), 'theme')}"

    titles = [entry.title for entry in page.staging + tree.inbox_entries if entry not in removed]
    themes = [bullet.name for bullet in page.bullets]
    return _Contents(page.text, summary, titles + themes)


def _checklist_contents(board: Board) -> _Contents:
    open_count = len([item for item in board.live if item.is_open])
    summary = f"{open_count:,} open, {len(board.live) - open_count:,} closed"
    if board.inbox:
        summary += f" ({counted(len(board.inbox), 'file')} in the inbox)"

    lines: list[str] = []
    for checklist in (board.checklist, *board.inbox):
        lines += _content_lines(checklist.outline)
    return _Contents(board.checklist.text, summary, lines)


def _plain_contents(outline: Outline) -> _Contents:
    lines = list(_content_lines(outline))
    summary = counted(len(lines), "line") if lines else "empty"
    return _Contents(outline.text, summary, lines)


def _content_lines(outline: Outline) -> Iterator[str]:
    """The lines that say something: not the title, a rule, a comment or a blank."""
    if secrets_in(outline.text):  # Mask first, since a single line of a private key is not recognised.
        outline = Outline(masked(outline.text))
    for start, _, line in outline.lines(outline.body_start):
        if not line.strip("-_* \t") or line.startswith("# "):
            continue
        block = outline.block_at(start)
        if block is None or block.is_fence:
            yield line.rstrip()


def _file_status(path: Path, contents: _Contents) -> FileStatus:
    size = size_of(contents.text)
    modified = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return FileStatus(
        name=path.name,
        path=place(path),
        tokens=tokens_in(size),
        size=size,
        is_empty=not contents.lines,
        summary=contents.summary,
        mod_time=modified.isoformat(timespec="seconds"),
        preview=[masked(line) for line in contents.lines[:_PREVIEW_LINES]],
    )
