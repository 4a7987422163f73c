"""Changing TASKS.md, the inbox and the archives in one transaction, through the page editor."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.knowledge import inbox_files
from ctx_knowledge.knowledge.editing import Editor, OpenPage, edit_pages
from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.checklist import Checklist, parse_checklist
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.loading import parse_live, parse_together
from ctx_knowledge.work.splices import with_written_ids, without_blocks
from ctx_knowledge.work.unfinished import note_in

Result = TypeVar("Result")

_ONLY_HEADINGS = re.compile(r"(?:\s++|#{1,6} [^\r\n]*+)*+")


class Box(NamedTuple):
    """What is checked of each item when a file is read back."""

    title: str
    state: str


def boxes_of(items: Iterable[Item]) -> list[Box]:
    return [Box(item.title, item.state) for item in items]


def boxes_within(blocks: Iterable[Item]) -> list[Box]:
    """The boxes of these items and of all their subtasks."""
    boxes = []
    for block in blocks:
        boxes += boxes_of(block.with_subtasks())
    return boxes


class BoardEditor:
    """The checklists as a transaction has left them so far. In a dry run they change here and not on the disk."""

    def __init__(self, project: Project, editor: Editor) -> None:
        self.project = project
        self.pages = editor
        loaded = load_board(project)
        self._find_absent = loaded.find_absent
        self._read_all = loaded.read_all
        self._board: Board | None = loaded
        self._others = {other.path: other for other in loaded.checklists[1:]}
        self._opened: dict[Path, OpenPage] = {}

        self.tasks = loaded.checklist
        opened = editor.open(self.tasks.path, template=template_for("TASKS.md"), outline=self.tasks.outline)
        self._opened[opened.path] = opened
        self.had_no_file = opened.saved is None
        if opened.text != self.tasks.text:
            self._keep(self._parse(opened.text, opened.path))

    @property
    def board(self) -> Board:
        if self._board is None:
            others = [self._others[path] for path in sorted(self._others, key=str)]
            self._board = Board(self.tasks, others, self._find_absent, self._read_all)
        return self._board

    def open(self, path: Path) -> Checklist:
        """Any checklist, ready to be saved. One that is not there is empty."""
        if path == self.tasks.path:
            return self.tasks
        if path not in self._opened:
            if path in self._others:
                self._opened[path] = self.pages.open(path, outline=self._others[path].outline)
            else:
                self._opened[path] = self.pages.open(path)
                self._others[path] = self._parse(self._opened[path].text, path)
        return self._others[path]

    def save(self, path: Path, edits: Iterable[Edit], *, gone: Iterable[Box] = (), new: Iterable[Box] = ()) -> None:
        """Apply `edits` to a file, and check that they changed no other item.

        The file must then hold the boxes that it had, less those `gone` and with the `new`. If not, nothing is written.
        A file of the inbox is deleted with its last item.
        """
        checklist = self.open(path)
        expected = Counter(boxes_of(checklist.items))
        expected.subtract(gone)
        expected.update(new)

        edits = list(edits)
        if is_task_file(path) and expected.total() == 0 and _has_only_headings(splice(checklist.text, edits)):
            self._delete(checklist)
            return

        def read_back(text: str) -> Checklist:
            after = self._parse(text, path)
            if Counter(boxes_of(after.items)) != expected:
                message = "the checklist would not read back as it should"
                raise CtxError(message, "look for an open backtick or fence", path)
            return after

        after = self.pages.save(self._opened[path], edits, read_back)
        if after.text != checklist.text:
            self._opened[path] = OpenPage(path, after.text, after.outline)
            self._keep(after)

    def confirm(self, path: Path) -> None:
        """Start the transaction over unless the disk holds what was saved."""
        self.pages.writer.confirm(path, self.open(path).text)

    def ready_to_leave_inbox(self, blocks: Iterable[Item]) -> list[Item]:
        """Write down these blocks' ids, so that copies can be recognised. Returns the blocks as they now are."""
        ready: list[Item] = []
        for path, in_file in by_file(blocks).items():
            chosen = [block in in_file for block in self.open(path).blocks]
            edits = []
            for block in in_file:
                edits += with_written_ids(block.with_subtasks())
            if edits:
                self.save(path, edits)
            ready += compress(self.open(path).blocks, chosen)
        return ready

    def take_from_inbox(self, blocks: Iterable[Item]) -> None:
        """Remove blocks of the inbox. A file goes with its last one."""
        for path, in_file in by_file(blocks).items():
            self.save(path, without_blocks(self.open(path), in_file), gone=boxes_within(in_file))

    def _delete(self, checklist: Checklist) -> None:
        inbox_files.delete(self.pages.writer, checklist.path, checklist.text)
        del self._others[checklist.path]
        del self._opened[checklist.path]
        self._board = None

    def _parse(self, text: str, path: Path) -> Checklist:
        """Parse a file's new text, so that its derived ids are those that the next command will see."""
        if path == self.tasks.path:
            return parse_live(text, path, self._others.values())
        checklist = parse_checklist(text, path)
        if not is_task_file(path) or all(item.has_written_id for item in checklist.items):
            return checklist

        others = {other.path: other.text for other in self._others.values()}
        others[path] = text
        together = parse_together(self.tasks.path, self.tasks.text, others)
        return {other.path: other for other in together}[path]

    def _keep(self, checklist: Checklist) -> None:
        self._board = None
        if checklist.path == self.tasks.path:
            self.tasks = checklist
        else:
            self._others[checklist.path] = checklist


def by_file(items: Iterable[Item]) -> dict[Path, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.path].append(item)
    return groups


def _has_only_headings(text: str) -> bool:
    """Whether all that is left of a file in the inbox is the heading that its task stood under."""
    return _ONLY_HEADINGS.fullmatch(inbox_files.without_filler(text).removeprefix("\ufeff")) is not None


def edit_board(project: Project, work: Callable[[BoardEditor], Result], *, dry_run: bool = False) -> Result:
    """Run `work` under the lock of TASKS.md, which covers every checklist, and undo its writes if it fails."""

    def under_lock(pages: Editor) -> Result:
        editor = BoardEditor(project, pages)
        _undo_unfinished_archive(editor)
        editor.take_from_inbox(left_in_inbox(editor.board))
        return work(editor)

    return edit_pages(project.file("TASKS.md"), under_lock, dry_run=dry_run)


def left_in_inbox(board: Board) -> list[Item]:
    """The blocks that a kill or a merge has left in the inbox, and that TASKS.md or an archive has word for word."""
    blocks = []
    for first, *others in board.copies:
        for copy in others:
            is_inbox_block = copy.is_in_inbox and copy.parent is None
            if is_inbox_block and copy.text.split() == first.text.split():
                blocks.append(copy)
    return blocks


def _undo_unfinished_archive(editor: BoardEditor) -> None:
    """Take back what an archive command wrote before it was cut short, so that each task is in one place again."""
    note = note_in(editor.tasks)
    if note is None:
        return
    copies = list(editor.board.unfinished)
    if copies:
        _take_back(editor, editor.open(copies[0].path), copies, lines_before=note.lines)
    editor.save(editor.tasks.path, [Edit(note.start, note.end, "")])


def _take_back(editor: BoardEditor, archive: Checklist, copies: list[Item], lines_before: int) -> None:
    """Remove the copies, and the headings that came with them unless something else is under those."""
    line_ends = [end for _, end, _ in archive.outline.lines()]
    # A new archive keeps its title: it may have been committed since, and would then be reported as missing.
    old_end = min(line_ends[max(lines_before, 1) - 1], copies[0].start)
    edits = without_blocks(archive, copies)
    rest = splice(archive.text, edits)[old_end:]
    if _ONLY_HEADINGS.fullmatch(rest):
        edits = [Edit(old_end, len(archive.text), "")]
    editor.save(archive.path, edits, gone=boxes_within(copies))
