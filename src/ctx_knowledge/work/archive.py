"""Moving finished work to `archive/`, under the headings that it had."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import Edit, blank_line, line_ending, splice, with_ending
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.git import GitUnavailable, ignored, left_out
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.editing import BoardEditor, boxes_within
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.splices import indented, without_blocks
from ctx_knowledge.work.unfinished import with_note


class Moved(NamedTuple):
    """The archive and the items that went there.

    `held` were chosen but stayed, because their block has an item that was not chosen.
    """

    path: Path
    items: list[Item]
    held: list[Item]


class _Title(NamedTuple):
    level: int
    text: str


# The headings that a place in a file is under, outermost first.
_Trail = tuple[_Title, ...]


def archive_items(editor: BoardEditor, chosen: Collection[Item]) -> Moved:
    """Move to today's archive each block in which every item is chosen."""
    path = editor.project.archive / f"tasks-{date.today()}.md"
    blocks = []
    moved = []
    held = []
    for block in editor.tasks.blocks + editor.board.inbox_blocks:
        items = block.with_subtasks()
        if all(item in chosen for item in items):
            blocks.append(block)
            moved += items
        else:
            held += [item for item in items if item in chosen]

    if blocks:
        _refuse_if_commit_would_drop(editor, path)
        in_tasks_file = [block for block in blocks if not block.is_in_inbox]
        in_inbox = [block for block in blocks if block.is_in_inbox]
        _move_from_tasks_file(editor, in_tasks_file, editor.open(path))
        _move_from_inbox(editor, in_inbox, editor.open(path))
    return Moved(path=path, items=moved, held=held)


def _move_from_tasks_file(editor: BoardEditor, blocks: list[Item], archive: Checklist) -> None:
    """Move blocks in three writes, so that a kill loses and doubles nothing. `unfinished.py` explains how."""
    if not blocks:
        return
    tasks = editor.tasks
    boxes = boxes_within(blocks)
    remaining = splice(tasks.text, without_blocks(tasks, blocks))
    addition = _appended(archive, tasks, blocks, _sections_of(tasks, blocks))

    editor.save(tasks.path, [with_note(tasks, archive)])
    editor.save(archive.path, [addition], new=boxes)
    editor.confirm(archive.path)
    editor.save(tasks.path, [Edit(0, len(editor.tasks.text), remaining)], gone=boxes)


def _move_from_inbox(editor: BoardEditor, blocks: list[Item], archive: Checklist) -> None:
    """Append blocks, then remove them. If a kill comes between the two, their ids show which are copies."""
    if not blocks:
        return
    blocks = editor.ready_to_leave_inbox(blocks)
    trails = []
    for block in blocks:
        trails += _sections_of(editor.open(block.path), [block])
    editor.save(archive.path, [_appended(archive, editor.tasks, blocks, trails)], new=boxes_within(blocks))
    editor.confirm(archive.path)
    editor.take_from_inbox(blocks)


def _refuse_if_commit_would_drop(editor: BoardEditor, path: Path) -> None:
    for absent in editor.board.absent:
        if absent.path == path:
            raise absent.as_refusal()
    # Where git cannot be asked, the tasks are still safe on the disk.
    with suppress(GitUnavailable):
        _refuse_ignored(path, editor.tasks.path)
        _refuse_left_out(path)


def _refuse_ignored(archive: Path, tasks: Path) -> None:
    """A project may keep all its tasks out of git, but not only the archived ones."""
    if _is_ignored(archive) and not _is_ignored(tasks):
        raise CtxError("git ignores this file, so a commit would drop the tasks", "stop ignoring it", archive)


def _is_ignored(path: Path) -> bool:
    real = path.resolve()
    return real in ignored(real.parent, [real])


def _refuse_left_out(archive: Path) -> None:
    """Git will not add a new file beside those that a sparse checkout leaves out."""
    if is_present(archive):
        return
    folder = archive.resolve().parent
    if any(path.parent == folder for path in left_out(folder)):
        message = "a sparse checkout leaves the archive out, so a commit would drop the tasks"
        raise CtxError(message, "bring it in with `git sparse-checkout add`", archive.parent)


def _appended(archive: Checklist, tasks: Checklist, blocks: list[Item], trails: list[_Trail]) -> Edit:
    """Add blocks at the end of an archive. Each starts at the margin, so that none becomes another's subtask."""
    title = _Title(1, f"Archived Tasks - {date.today()}")
    current = _trail_after((), _headings_of(archive.outline))
    pieces = []
    if not archive.text:
        pieces.append(f"# {title.text}")
        current = (title,)
    for block, sections in zip(blocks, trails, strict=True):
        wanted = _trail_after((title,), sections)
        pieces += [f"{'#' * level} {text}" for level, text in _headings_to_reach(wanted, current)]
        pieces.append(indented(block.text, -block.indent))
        current = wanted

    ending = line_ending(archive.text or tasks.text)
    text = with_ending("\n\n".join(pieces) + "\n", ending)
    end = len(archive.text)
    return Edit(end, end, blank_line(archive.text, ending) + text)


def _sections_of(tasks: Checklist, blocks: list[Item]) -> list[_Trail]:
    """The headings that each block is under, but for the title of the file."""
    headings = _headings_of(tasks.outline)
    levels = [heading.level for heading in headings]
    # Where there are several first-level headings, they are sections like any other.
    if levels.count(1) == 1 and levels[0] == 1:
        del headings[0]
    headings.reverse()
    trails = []
    trail: _Trail = ()
    for block in blocks:
        while headings and headings[-1].start < block.start:
            trail = _trail_after(trail, [headings.pop()])
        trails.append(trail)
    return trails


def _headings_of(outline: Outline) -> list[Heading]:
    return sorted([*outline.headings, *outline.underlined_headings()])


def _trail_after(trail: _Trail, headings: Iterable[Heading | _Title]) -> _Trail:
    """The headings that a place is under, if it was under `trail` and these `headings` have come since."""
    for heading in headings:
        outer = [title for title in trail if title.level < heading.level]
        trail = (*outer, _Title(heading.level, heading.text))
    return trail


def _headings_to_reach(wanted: _Trail, current: _Trail) -> _Trail:
    """The fewest headings to write under `current` so that what follows is under `wanted`."""
    for first in range(len(wanted), 0, -1):
        if _trail_after(current, wanted[first:]) == wanted:
            return wanted[first:]
    return wanted
