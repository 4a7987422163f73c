"""Telling when a checklist holds work in a form that cannot be read, such as a table."""

import re
from collections.abc import Iterator

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.markdown.splice import is_rule
from ctx_knowledge.project.errors import counted
from ctx_knowledge.work.checklist import Checklist

# An open box that starts a line, a heading, a quotation or a table's cell, or that has no space after its bullet.
_STRAY_BOX = re.compile(r"(?m)(?:^[ \t>#]*+(?:[-*+] ?)?|\| *+(?:- )?)(?:\[ \]|☐)")
_REMEDY = "write each task as a bullet with a box, such as `- [ ] What to do`"


def stray_boxes(checklist: Checklist) -> list[Finding]:
    """One finding for all the open boxes that are part of no item."""
    lines = [number for number, text in _lines_outside_items(checklist) if _STRAY_BOX.search(text)]
    if not lines:
        return []
    message = f"an open box that is not read as a task is on {counted(len(lines), 'line')}, starting here"
    return [Finding("unread-tasks", checklist.path, lines[0], message, _REMEDY)]


def text_without_tasks(checklist: Checklist) -> list[Finding]:
    """For a checklist with no item, a finding if it has more than headings and comments."""
    for number, text in _lines_outside_items(checklist):
        if not text.startswith("#") and not is_rule(text):
            message = "this file has text, but no task that can be read"
            return [Finding("unread-tasks", checklist.path, number, message, _REMEDY)]
    return []


def _lines_outside_items(checklist: Checklist) -> Iterator[tuple[int, str]]:
    """Each line of text with its number, but for those of items, fences and comments."""
    outline = checklist.outline
    starts = [outline.body_start, *(block.end for block in checklist.blocks)]
    ends = [*(block.start for block in checklist.blocks), len(checklist.text)]
    underlined = {heading.start for heading in outline.underlined_headings()}
    for start, end in zip(starts, ends, strict=True):
        for line in re.finditer(r"[^\r\n]+", checklist.text[start:end]):
            offset = start + line.start()
            text = line[0].strip()
            if text.strip("=") and offset not in underlined and not outline.block_at(offset):
                yield outline.line_of(offset), text
