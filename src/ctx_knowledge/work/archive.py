"""Moving finished work to `archive/`: append, verify, remove."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.findings import refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import blank_line, splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present, read_text
from ctx_knowledge.project.git import ignored
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer, exclusively
from ctx_knowledge.work.actions import writable_board
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.splices import without_blocks


class Archived(NamedTuple):
    """`held` are the chosen items that share a block with one that was not chosen."""

    path: Path
    items: list[Item]
    held: list[Item]


def archive_items(project: Project, choose: Callable[[Board], set[Item]], *, dry_run: bool) -> Archived:
    path = project.archive / f"tasks-{date.today()}.md"

    def under_lock(writer: Writer | None) -> Archived:
        board, saved = writable_board(project)
        checklist, chosen = board.checklist, choose(board)
        tops: dict[Item, Item] = {}
        for item in board.live:
            tops[item] = tops[item.parent] if item.parent else item
        kept = {tops[item] for item in board.live if item not in chosen}
        going = [item for item in board.live if tops[item] not in kept]
        blocks = [item for item in going if not item.parent]
        if writer and blocks:
            _append(writer, project, path, [checklist.text[item.start : item.end] for item in blocks], checklist.ending)
            writer.write(checklist.path, saved, splice(checklist.text, without_blocks(checklist, blocks)))
        return Archived(path, going, [item for item in board.live if item in chosen and tops[item] in kept])

    return under_lock(None) if dry_run else exclusively(project.file("TASKS.md"), under_lock)


def _append(writer: Writer, project: Project, path: Path, blocks: list[str], ending: str) -> None:
    batch = (ending * 2).join(blocks) + ending
    for last in sorted(path.parent.glob("tasks-*.md"))[-1:]:
        # A plain task can recur word for word. A run that ended wrote TASKS.md after the archive.
        unfinished = "#id:" in batch or last.stat().st_mtime_ns > project.file("TASKS.md").stat().st_mtime_ns
        if unfinished and read_text(last).endswith(ending + batch):
            return
    tasks, target = project.file("TASKS.md").resolve(), path.resolve()
    if ignored(tasks.parent, [tasks, target]) == {target}:
        raise CtxError("git ignores this file, so a commit would drop the tasks", "stop ignoring it", path)
    saved = read_if_present(path)
    old = saved or f"# Archived Tasks - {date.today()}{ending}"
    refuse_any(conflict_markers(Outline(old), path) + unclosed_block(Outline(old), path))
    text = old + blank_line(old, ending) + batch
    writer.write(path, saved, text)
    writer.confirm(path, text)
