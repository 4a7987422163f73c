"""The errors: states of a tree in which an entry could be lost, hidden or mistaken for another."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.knowledge.copies import copies_in, half_done_move, same_text
from ctx_knowledge.knowledge.cuts import IMPORT_REMEDY, PART_NAMES
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, at_offset
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Theme, Tree
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.git import ignored, unmerged

_REPAIR = "run `ctx disclosure repair`"
_IMPORT_PARTS = f"if these are the parts of records, {IMPORT_REMEDY}"
_CONFLICT_MARKER = re.compile(r"\n(?:(<{7,})|>{7})(?=[ \n])")


def errors(tree: Tree) -> list[Finding]:
    found: list[Finding] = []
    for page in tree.pages.values():
        found += conflict_markers(page.outline, page.path)
        found += unclosed_block(page.outline, page.path)
        found += _themes_section(page)
    return [*found, *_links(tree), *_duplicates(tree), *_duplicate_ids(tree), *_ignored_by_git(tree)]


def conflict_markers(outline: Outline, path: Path) -> list[Finding]:
    """Markers in a closed fence are an example, unless git has the file in conflict."""
    if "<<<<<<<" not in outline.text and ">>>>>>>" not in outline.text:
        return []
    markers = list(outline.find(_CONFLICT_MARKER))
    blocks = [outline.block_at(marker.start()) for marker in markers]
    quoted = [block is not None and block.is_fence and block != outline.unclosed for block in blocks]
    if any(quoted) and path not in unmerged(path.parent):
        markers = [marker for marker, is_quoted in zip(markers, quoted, strict=True) if not is_quoted]
    message, remedy = "a merge left conflict markers here", "run `ctx resolve` on it, or choose by hand"
    return [
        Finding("conflict-marker", path, outline.line_of(marker.start()), message, remedy)
        for marker in [marker for marker in markers if marker[1]] or markers[:1]
    ]


def unclosed_block(outline: Outline, path: Path) -> list[Finding]:
    if not (block := outline.unclosed):
        return []
    message = f"this {'code fence' if block.is_fence else 'comment or HTML block'} is never closed"
    line = outline.line_of(block.start)
    return [Finding("unclosed-block", path, line, f"{message} and hides all that follows", "close it")]


def is_misplaced(entry: Entry) -> bool:
    """Below `## Themes` and plainly an entry, where another section may be there on purpose."""
    return entry.below_themes and (entry.kind is CONVENTION or entry.keyed)


def _themes_section(page: Page) -> Iterator[Finding]:
    if not page.themes:
        return
    for span in page.spans:
        if span.role == "themes" and span != page.themes:
            message = f'second "## Themes" (first at line {page.outline.line_of(page.themes.start)})'
            yield at_offset("themes-twice", page, span.start, message, _REPAIR)
    for entry in filter(is_misplaced, page.entries):
        yield at_entry("entry-below-themes", entry, 'is below "## Themes"', _REPAIR)
    for bullet in page.bullets:
        if not bullet.link:
            message = f'"{bullet.name[:60]}" does not end in a link to a theme file'
            remedy = f"write it as `- name — gist → [name]({page.kind.plural}/slug.md)`"
            yield at_offset("bad-theme-bullet", page, bullet.start, message, remedy)


def _links(tree: Tree) -> Iterator[Finding]:
    folder = place(tree.root.folder)
    for link in tree.links:
        if not link.path.is_relative_to(tree.root.folder) or tree.escapes & {link.path, *link.path.parents}:
            yield _at_link("link-escapes", link, f"leads out of {folder}/", "keep the file itself in that folder")
        elif link.path not in tree.pages:
            remedy = "restore the file from git, or mend the link"
            yield _at_link("missing-theme-file", link, f"links to {link.bullet.link}, which is not there", remedy)
        elif (first := tree.themes[link.path]) is not link:
            message = f"links to {link.bullet.link}, as does {place(first.parent.path, first.line)}"
            yield _at_link("theme-linked-twice", link, message, "keep one bullet")
    for page in tree.orphans:
        yield Finding("orphan-theme-file", page.path, 1, "no theme bullet links to this file", _REPAIR)


def _at_link(code: str, link: Theme, message: str, remedy: str) -> Finding:
    return Finding(code, link.parent.path, link.line, f'theme "{link.name}" {message}', remedy)


def _duplicates(tree: Tree) -> Iterator[Finding]:
    for copies in copies_in(tree):
        if move := half_done_move(tree, copies):
            message = f"is also at {move[1].place}: a move was interrupted"
            yield at_entry("duplicate-entry", move[0], message, "run `ctx digest --apply` to finish it")
            continue
        for copy in copies[1:]:
            if same_text(copies[0], copy):
                yield at_entry("duplicate-entry", copy, f"is also at {copies[0].place}", _REPAIR)
            else:
                message = f"is also at {copies[0].place}, with other text"
                yield at_entry(
                    "duplicate-entry", copy, message, _IMPORT_PARTS if copy.title.lower() in PART_NAMES else _REPAIR
                )


def _duplicate_ids(tree: Tree) -> Iterator[Finding]:
    entries = tree.entries
    if any(entry.written_id for entry in entries):
        owners: dict[str, Entry] = {}
        for entry in entries:
            if (owner := owners.setdefault(entry.id, entry)).key != entry.key:
                message = f'has the id {entry.id}, as does "{owner.title}" at {owner.place}'
                yield at_entry("duplicate-id", entry, message, "delete the `Id:` line of one")


def _ignored_by_git(tree: Tree) -> Iterator[Finding]:
    left_out = ignored(tree.root.path.parent, tree.pages) if len(tree.pages) > 1 else set()
    if tree.root.path not in left_out:
        for path in sorted(left_out):
            message = f"git ignores this file but not {tree.root.path.name}, so a commit would drop its entries"
            yield Finding("ignored-by-git", path, 1, message, "`git check-ignore -v` shows the rule to change")
