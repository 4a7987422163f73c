"""Text that keeps a file from being read whole: conflict markers, open blocks, and entries that read as none."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.findings import Finding, at_offset
from ctx_knowledge.knowledge.identity import read_heading
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import is_rule
from ctx_knowledge.project.git import GitUnavailable, unmerged

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.page import Page

IMPORT_REMEDY = "rename the file and bring its entries in with `ctx import`"
_CONFLICT_MARKER = re.compile(r"\n(?:(?P<opening><{7,})|>{7})(?=[ \n])")
_UNSPACED_HEADING = re.compile(r"\n##((?:[^\S\n \t]|\[\d{4}-)[^\n]*)")
# These two are compiled on first use, since few pages need them.
_STAMPED_HEADING = r"(?m)(?:^|\r|<!--)[ \t]*#{2,3} +(\\?\[\d{4}-\d\d-\d\d-\d{6}\\?\][^\r\n]*)"
_SMALL_HEADING_LIST_OR_TABLE = r"\s*+(?:#{3,} |[-*+] |\d+[.)] |\|)"
# A page that is waiting for its first entry may have a paragraph or two about itself.
_LONGEST_INTRODUCTION = 600


def damage_in(outline: Outline, path: Path) -> list[Finding]:
    """The errors that make any Markdown file unsafe to read or to add to."""
    return conflict_markers(outline, path) + unclosed_block(outline, path)


def conflict_markers(outline: Outline, path: Path) -> list[Finding]:
    """One finding for each conflict that a merge left in the text."""
    if "<<<<<<<" not in outline.text and ">>>>>>>" not in outline.text:
        return []

    markers = _real_markers(outline, path)
    reported = [marker for marker in markers if marker["opening"]]
    if not reported:  # A conflict that was tidied by hand may have kept only its last marker.
        reported = markers[:1]

    message = "a merge left conflict markers here"
    remedy = "run `ctx resolve` on it, or choose by hand"
    return [Finding("conflict-marker", path, outline.line_of(marker.start()), message, remedy) for marker in reported]


def _real_markers(outline: Outline, path: Path) -> list[re.Match[str]]:
    """The conflict markers. Those in a closed fence are only an example, unless git has the file in conflict."""
    markers = list(outline.find(_CONFLICT_MARKER))
    unfenced = [marker for marker in markers if not _is_in_closed_fence(outline, marker.start())]
    if len(unfenced) < len(markers) and _is_in_conflict(path):
        return markers
    return unfenced


def _is_in_conflict(path: Path) -> bool:
    try:
        return path in unmerged(path.parent)
    except GitUnavailable:
        return False


def _is_in_closed_fence(outline: Outline, offset: int) -> bool:
    block = outline.block_at(offset)
    return block is not None and block.is_fence and block != outline.unclosed


def unclosed_block(outline: Outline, path: Path) -> list[Finding]:
    """A finding if a fence, comment or HTML block runs to the end of the file."""
    block = outline.unclosed
    if not block:
        return []
    what = "code fence" if block.is_fence else "comment or HTML block"
    message = f"this {what} is never closed and hides all that follows"
    return [Finding("unclosed-block", path, outline.line_of(block.start), message, "close it")]


def unread_text(page: "Page") -> Iterator[Finding]:
    """Warnings of what may be meant as entries, and is not read as any."""
    yield from _unspaced_headings(page)
    yield from _commented_out_entries(page)
    yield from _content_without_entries(page)


def _unspaced_headings(page: "Page") -> Iterator[Finding]:
    for found in page.outline.find(_UNSPACED_HEADING):
        if not page.outline.block_at(found.start()):
            _, title = read_heading(found[1])
            message = f'"{title}" has no plain space after its `##`, so it is no entry'
            yield at_offset("hidden-entry", page, found.start(), message, "type one")


def _commented_out_entries(page: "Page") -> Iterator[Finding]:
    for block in page.outline.blocks:
        if block.is_fence:
            continue
        text = page.text[block.start : block.end]
        if "## " not in text:
            continue
        for found in re.finditer(_STAMPED_HEADING, text):
            _, title = read_heading(found[1])
            message = f'"{title}" is inside a comment or HTML block, so it is no entry'
            yield at_offset("hidden-entry", page, block.start + found.start(1), message, "move it out")


def _content_without_entries(page: "Page") -> Iterator[Finding]:
    """Warn of a page that has no entry, but has headings, lists, tables or more text than an introduction needs."""
    if page.entries or page.themes:
        return
    lines = dict(_visible_lines(page))
    structure_starts = _structure_starts(page, lines)
    length = sum(map(len, lines.values()))
    if structure_starts or length > _LONGEST_INTRODUCTION:
        message = "this page has content, but no `##` heading opens an entry"
        yield at_offset("no-entries", page, min(structure_starts, default=0), message, IMPORT_REMEDY)


def _structure_starts(page: "Page", lines: dict[int, str]) -> list[int]:
    """The offsets of underlined and small headings, items of lists, and rows of tables."""
    starts = [heading.start for heading in page.outline.underlined_headings() if heading.level == 2]
    for start, line in lines.items():
        if re.match(_SMALL_HEADING_LIST_OR_TABLE, line) and not is_rule(line):
            starts.append(start)
    return starts


def _visible_lines(page: "Page") -> Iterator[tuple[int, str]]:
    """Each line with its offset, but for front matter, comments and an old table of contents."""
    index = index_block(page)
    for start, _, line in page.outline.lines(page.outline.body_start):
        block = page.outline.block_at(start)
        is_comment = block is not None and not block.is_fence
        if start not in index and not is_comment:
            yield start, line


def index_block(page: "Page") -> range:
    """The offsets of the table of contents that old versions of the Go ctx kept. It is empty if there is none."""
    start = page.text.find("<!-- INDEX:START -->")
    if start < 0:
        return range(0)
    end = page.text.find("<!-- INDEX:END -->", start)
    if end < 0 or not page.outline.block_at(start):
        return range(0)
    return range(start, end + 1)
