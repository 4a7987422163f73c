"""The warnings: nothing is at risk yet, but a page is too big or may not say what was meant."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, at_offset, within_entry
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.cuts import mostly_keyed, runs_in
from ctx_knowledge.knowledge.lint.damage import unread_text
from ctx_knowledge.knowledge.lint.errors import is_misplaced
from ctx_knowledge.knowledge.lint.inbox import faults_in
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.links import Link, may_have_links, relative_links
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.secrets import masked

_BLANKS_AND_RULES = re.compile(r"[\s\-_*]*")
_FEWEST_WORDS_IN_A_SENTENCE = 3


def warnings_in(tree: Tree) -> list[Finding]:
    found = too_big(tree.root, staged=tree.staged_count, size=tree.page.size, page=tree.page)
    keyed = mostly_keyed(tree)
    for page in tree.staging_pages(tree.root.path):
        for run in runs_in(page, keyed):
            found += run.doubts
    for page in tree.inbox.values():
        found += faults_in(page)
    for page in tree.pages.values():
        if page is not tree.page:
            found += too_big(tree.root, staged=0, size=page.size, page=page)
        if not page.skimmed:
            found += _warnings_in_text(tree.root, page)
    found += _duplicate_numbers(tree)
    return found


def _warnings_in_text(root: Root, page: Page) -> Iterator[Finding]:
    yield from _long_gists(page)
    yield from _sections_below_themes(page)
    yield from _empty_entries(page)
    yield from _broken_links(page, root.links_start(page.path))
    yield from unread_text(page)
    yield from _accidental_headings(page)


def too_big(root: Root, staged: int, size: int, page: Page) -> list[Finding]:
    """Warnings if a page with this many staged entries and bytes is worth digesting. A limit of 0 is no limit."""
    most_staged: int = getattr(root.settings, root.kind.threshold_key)
    most_bytes = root.settings.theme_page_byte_ceiling
    messages = {}
    if 0 < most_staged < staged:
        messages["foldable"] = f"{counted(staged, 'entry')} staged, over {most_staged}"
    if 0 < most_bytes < size:
        messages["heavy-page"] = f"{size:,} bytes, over {most_bytes:,}"
    return [
        Finding(code, page.path, 1, message, f"run `ctx digest {place(page.path)}`")
        for code, message in messages.items()
    ]


def link_target(page: Path, link: Link) -> str:
    return os.path.normpath(page.parent / link.path)


def _long_gists(page: Page) -> Iterator[Finding]:
    for bullet in page.bullets:
        if len(bullet.gist) > GIST_CEILING:
            message = f'the gist of "{bullet.name}" has {len(bullet.gist)} characters, over {GIST_CEILING}'
            yield at_offset("long-gist", page, bullet.start, message, "shorten it with `ctx theme gist`")


def _sections_below_themes(page: Page) -> Iterator[Finding]:
    for entry in page.entries:
        if entry.below_themes and not is_misplaced(entry):
            message = 'is below "## Themes", where it is never digested'
            yield at_entry("section-below-themes", entry, message, "move it above if it is an entry")


def _empty_entries(page: Page) -> Iterator[Finding]:
    text = page.text
    for entry in page.entries:
        if _BLANKS_AND_RULES.fullmatch(text, entry.heading.end, entry.end) and not _heading_says_all(entry):
            yield at_entry("empty-entry", entry, "has no body", "write one")


def _heading_says_all(entry: Entry) -> bool:
    """A convention may be a single sentence, which is then its heading."""
    return entry.kind is CONVENTION and len(entry.title.split()) >= _FEWEST_WORDS_IN_A_SENTENCE


def _broken_links(page: Page, start: Path) -> Iterator[Finding]:
    """Links in a page's entries that lead to no file. They are followed as if they stood on the page `start`."""
    if not may_have_links(page.text):
        return

    @cache
    def is_gone(typed: str) -> bool:
        link = Link(0, 0, typed)
        if not link.path:
            return False
        # Unlike `Path.exists`, this does not raise on a name that is too long to be one.
        return not os.path.exists(link_target(start, link))  # noqa: PTH110

    def is_broken(link: Link) -> bool:
        return not link.is_rooted and is_gone(link.typed)

    remedy = "mend the link"
    if page.is_theme:
        remedy = "run `ctx relink` if a digest broke it, or else mend the link"
    for entry in page.entries:
        for link in relative_links(entry.text, is_broken):
            message = f"links to {link.path}, which is not there"
            finding = at_entry("broken-link", entry, message, remedy, subject=link.path)
            yield within_entry(finding, entry, link.start)


def _accidental_headings(page: Page) -> Iterator[Finding]:
    for heading in page.outline.underlined_headings():
        if heading.level == 2:
            message = f'"{masked(heading.text)[:60]}" renders as a heading, because dashes follow it directly'
            yield at_offset("accidental-heading", page, heading.start, message, "put a blank line above the dashes")


def _duplicate_numbers(tree: Tree) -> Iterator[Finding]:
    owners: dict[str, Entry] = {}
    for entry in tree.entries:
        number = entry.number
        if not number:
            continue
        owner = owners.setdefault(number, entry)
        if owner.key != entry.key:
            message = f'has the same number as "{owner.title}" at {owner.place}'
            yield at_entry("duplicate-number", entry, message, "renumber the newer one")
