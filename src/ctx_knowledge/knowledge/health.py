"""The warnings: nothing is at risk yet, but a page is too big or may not say what was meant."""

import os
import re
from collections.abc import Iterator
from functools import cache

from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.cuts import IMPORT_REMEDY, mostly_keyed, runs_in
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, at_offset
from ctx_knowledge.knowledge.identity import read_heading
from ctx_knowledge.knowledge.invariants import is_misplaced
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.links import Link, may_have_links, relative_links
from ctx_knowledge.markdown.splice import is_rule
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.files import size_of

_FILLER = re.compile(r"[\s\-_*]*")
_STAMPED_HEADING = r"(?m)(?:^|\r|<!--)[ \t]*#{2,3} +(\\?\[\d{4}-\d\d-\d\d-\d{6}\\?\][^\r\n]*)"
_UNSPACED_HEADING = re.compile(r"\n##((?:[^\S\n \t]|\[\d{4}-)[^\n]*)")
_STRUCTURE = r"\s*+(?:#{3,} |[-*+] |\d+[.)] |\|)"
_PLAIN_INTRODUCTION = 600


def warnings(tree: Tree) -> list[Finding]:
    found = too_big(tree.root, len(tree.page.staging), size_of(tree.page.text), tree.page)
    found += [doubt for run in runs_in(tree.page, mostly_keyed(tree)) for doubt in run.doubts]
    for page in tree.pages.values():
        if page is not tree.page:
            found += too_big(tree.root, 0, size_of(page.text), page)
        for check in (_long_gists, _entries, _broken_links, unread_text, _accidental_headings):
            found += check(page)
    return [*found, *_duplicate_numbers(tree)]


def too_big(root: Root, staged: int, size: int, page: Page) -> list[Finding]:
    """Whether a page with this many staged entries and bytes is worth digesting."""
    found = []
    remedy = f"run `ctx digest {place(page.path)}`"
    if 0 < (most := getattr(root.settings, root.kind.threshold_key)) < staged:
        found.append(Finding("foldable", page.path, 1, f"{counted(staged, 'entry')} staged, over {most}", remedy))
    if 0 < (ceiling := root.settings.theme_page_byte_ceiling) < size:
        found.append(Finding("heavy-page", page.path, 1, f"{size:,} bytes, over {ceiling:,}", remedy))
    return found


def index_block(page: Page) -> range:
    """The stale table of contents that old versions of the Go ctx kept."""
    start = page.text.find("<!-- INDEX:START -->")
    end = page.text.find("<!-- INDEX:END -->", start) if start >= 0 else -1
    return range(start, end + 1) if end > 0 and page.outline.block_at(start) else range(0)


def _long_gists(page: Page) -> Iterator[Finding]:
    for bullet in page.bullets:
        if len(bullet.gist) > GIST_CEILING:
            message = f'the gist of "{bullet.name}" has {len(bullet.gist)} characters, over {GIST_CEILING}'
            yield at_offset("long-gist", page, bullet.start, message, "shorten it")


def _entries(page: Page) -> Iterator[Finding]:
    text = page.text
    for entry in page.entries:
        if entry.below_themes and not is_misplaced(entry):
            message = 'is below "## Themes", where it is never digested'
            yield at_entry("section-below-themes", entry, message, "move it above if it is an entry")
        # A convention may be a single sentence, which is then its heading.
        is_sentence = page.kind is CONVENTION and entry.title.count(" ") >= 2
        if _FILLER.fullmatch(text, entry.heading.end, entry.end) and not is_sentence:
            yield at_entry("empty-entry", entry, "has no body", "write one")


def _broken_links(page: Page) -> Iterator[Finding]:
    if not may_have_links(page.text):
        return

    @cache
    def is_gone(typed: str) -> bool:
        path = Link(0, 0, typed).path
        return bool(path) and not os.path.exists(os.path.normpath(page.path.parent / path))  # noqa: PTH110

    for entry in page.entries:
        for link in relative_links(entry.text, lambda link: not link.is_rooted and is_gone(link.typed)):
            message = f'"{entry.title}" links to {link.path}, which is not there'
            yield at_offset("broken-link", page, entry.start + link.start, message, "mend the link")


def unread_text(page: Page) -> Iterator[Finding]:
    """What may be meant as entries, and is not read as any."""
    yield from _hidden_entries(page)
    yield from _no_entries(page)


def _hidden_entries(page: Page) -> Iterator[Finding]:
    for found in page.outline.find(_UNSPACED_HEADING):
        if not page.outline.block_at(found.start()):
            message = f'"{read_heading(found[1])[1]}" has no plain space after its `##`, so it is no entry'
            yield at_offset("hidden-entry", page, found.start(), message, "type one")
    for block in page.outline.blocks:
        if not block.is_fence and "## " in (text := page.text[block.start : block.end]):
            for found in re.finditer(_STAMPED_HEADING, text):
                message = f'"{read_heading(found[1])[1]}" is inside a comment or HTML block, so it is no entry'
                yield at_offset("hidden-entry", page, block.start + found.start(1), message, "move it out")


def _accidental_headings(page: Page) -> Iterator[Finding]:
    for heading in page.outline.underlined_headings():
        if heading.level == 2:
            message = f'"{heading.text[:60]}" renders as a heading, because dashes follow it directly'
            yield at_offset("accidental-heading", page, heading.start, message, "put a blank line above the dashes")


def _no_entries(page: Page) -> Iterator[Finding]:
    if page.entries or page.themes:
        return
    outline, index = page.outline, index_block(page)
    lines = [
        (start, line)
        for start, _, line in outline.lines(outline.body_start)
        if start not in index and not ((block := outline.block_at(start)) and not block.is_fence)
    ]
    starts = [start for start, line in lines if re.match(_STRUCTURE, line) and not is_rule(line)]
    starts += [heading.start for heading in outline.underlined_headings() if heading.level == 2]
    if starts or sum(len(line) for _, line in lines) > _PLAIN_INTRODUCTION:
        message = "this page has content, but no `##` heading opens an entry"
        yield at_offset("no-entries", page, min(starts, default=0), message, IMPORT_REMEDY)


def _duplicate_numbers(tree: Tree) -> Iterator[Finding]:
    owners: dict[str, Entry] = {}
    for entry in tree.entries:
        if (number := entry.number) and (owner := owners.setdefault(number, entry)).key != entry.key:
            message = f'has the same number as "{owner.title}" at {owner.place}'
            yield at_entry("duplicate-number", entry, message, "renumber the newer one")
