"""Telling an archive command that was cut short from a task that recurs word for word.

Either leaves the same task in TASKS.md and in the archive. So the command first puts a note in TASKS.md that
says where the archive ended, and the write that takes the tasks out takes the note out too. While the note is
there, what the archive has past that line is only a copy.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.markdown.splice import Edit
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.item import Item

_NOTE = "<!-- ctx is archiving to {name}, after line {lines}. If this stays, run the archive command again. -->"
_NOTE_LINE = re.compile(r"<!-- ctx is archiving to (?P<name>\S+), after line (?P<lines>\d{1,9})\. [^\r\n]*\r?\n?")


class Note(NamedTuple):
    """`lines` is how many the archive had before the command, and the offsets are into TASKS.md."""

    archive_name: str
    lines: int
    start: int
    end: int


def with_note(checklist: Checklist, archive: Checklist) -> Edit:
    """The edit that puts the note at the top of TASKS.md."""
    lines = 0
    if archive.text:
        lines = archive.outline.line_of(len(archive.text.rstrip()))
    note = _NOTE.format(name=archive.path.name, lines=lines)
    start = checklist.outline.body_start
    return Edit(start, start, note + checklist.ending)


def may_have_note(text: str) -> bool:
    """A quick look, for a text that has not been parsed."""
    return _NOTE_LINE.search(text) is not None


def note_in(checklist: Checklist) -> Note | None:
    for block in checklist.outline.blocks:
        found = _NOTE_LINE.match(checklist.text, block.start)
        if found:
            return Note(archive_name=found["name"], lines=int(found["lines"]), start=found.start(), end=found.end())
    return None


def unfinished_copies(checklist: Checklist, archives: Sequence[Checklist]) -> dict[Item, Item]:
    """Each block that an unfinished command put in the archive, with its original in TASKS.md."""
    note = note_in(checklist)
    if note is None:
        return {}
    originals = defaultdict(list)
    for block in reversed(checklist.blocks):
        originals[_words_of(block)].append(block)

    copies = {}
    for archive in archives:
        if archive.path.name != note.archive_name:
            continue
        for block in archive.blocks:
            if block.line > note.lines and originals[_words_of(block)]:
                copies[block] = originals[_words_of(block)].pop()
    return copies


def _words_of(block: Item) -> str:
    """A copy may differ from its original in indentation and line endings."""
    return " ".join(block.text.split())
