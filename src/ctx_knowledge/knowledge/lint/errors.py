"""The errors: states of a tree in which an entry could be lost, hidden or mistaken for another."""

from collections.abc import Iterator

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, at_offset, unchecked
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.cuts import PART_NAMES
from ctx_knowledge.knowledge.lint.damage import IMPORT_REMEDY, damage_in
from ctx_knowledge.knowledge.lint.duplicates import copies_in, half_done_move, same_text
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Theme, Tree
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.git import GitUnavailable, ignored
from ctx_knowledge.project.secrets import masked

_REPAIR = "run `ctx disclosure repair`"


def errors_in(tree: Tree) -> list[Finding]:
    """The errors, and an `unchecked` warning for any that could not be looked for."""
    found: list[Finding] = []
    for page in tree.pages.values():
        found += damage_in(page.outline, page.path)
        if page.themes and page.path not in tree.inbox:
            found += _second_themes_sections(page)
            found += _misplaced_entries(page)
            found += _bullets_without_links(page)
    found += _bad_links(tree)
    found += _orphans(tree)
    found += _duplicate_entries(tree)
    found += _left_in_inbox(tree)
    found += _duplicate_ids(tree)
    found += _ignored_by_git(tree)
    return found


def is_misplaced(entry: Entry) -> bool:
    """Whether this is below `## Themes` and plainly an entry. Another section may be there on purpose."""
    if not entry.below_themes:
        return False
    return entry.kind is CONVENTION or entry.keyed


def _second_themes_sections(page: Page) -> Iterator[Finding]:
    first, *others = [span for span in page.spans if span.role == "themes"]
    for span in others:
        message = f'second "## Themes" (first at line {page.outline.line_of(first.start)})'
        yield at_offset("themes-twice", page, span.start, message, _REPAIR)


def _misplaced_entries(page: Page) -> Iterator[Finding]:
    for entry in page.entries:
        if is_misplaced(entry):
            yield at_entry("entry-below-themes", entry, 'is below "## Themes"', _REPAIR)


def _bullets_without_links(page: Page) -> Iterator[Finding]:
    for bullet in page.bullets:
        if not bullet.link:
            message = f'"{masked(bullet.name)[:60]}" does not end in a link to a theme file'
            remedy = f"write it as `- name — gist → [name]({page.kind.plural}/slug.md)`"
            yield at_offset("bad-theme-bullet", page, bullet.start, message, remedy)


def _bad_links(tree: Tree) -> Iterator[Finding]:
    for link in tree.links:
        if _leaves_theme_folder(tree, link):
            message = f"leads out of {place(tree.root.folder)}/"
            yield _at_link("link-escapes", link, message, "keep the file itself in that folder")
        elif link.path not in tree.pages:
            message = f"links to {link.bullet.link}, which is not there"
            yield _at_link("missing-theme-file", link, message, "restore the file from git, or mend the link")
        elif tree.themes[link.path] is not link:
            first = tree.themes[link.path]
            message = f"links to {link.bullet.link}, as does {place(first.parent.path, first.line)}"
            yield _at_link("theme-linked-twice", link, message, "keep one bullet")


def _leaves_theme_folder(tree: Tree, link: Theme) -> bool:
    if not link.path.is_relative_to(tree.root.folder):
        return True
    return link.path in tree.escapes or not tree.escapes.isdisjoint(link.path.parents)


def _at_link(code: str, link: Theme, message: str, remedy: str) -> Finding:
    return Finding(code, link.parent.path, link.line, f'theme "{link.name}" {message}', remedy)


def _orphans(tree: Tree) -> Iterator[Finding]:
    for page in tree.orphans:
        yield Finding("orphan-theme-file", page.path, 1, "no theme bullet links to this file", _REPAIR)


def _duplicate_entries(tree: Tree) -> Iterator[Finding]:
    for copies in copies_in(tree):
        move = half_done_move(tree, copies)
        if move:
            message = f"is also at {move.folded.place}: a move was interrupted"
            yield at_entry("duplicate-entry", move.left_behind, message, "run `ctx digest --apply` to finish it")
        else:
            for copy in copies[1:]:
                yield _duplicate_of(copies[0], copy)


def _left_in_inbox(tree: Tree) -> Iterator[Finding]:
    """Entries that are on a page and still in the inbox. Conventions may be, as two branches can add one bullet."""
    if tree.root.kind is CONVENTION:
        return
    for home, copies in tree.pieces.items():
        for copy in copies:
            yield at_entry("duplicate-entry", copy, f"is also at {home.place}", "run `ctx collect`")


def _duplicate_of(first: Entry, copy: Entry) -> Finding:
    if same_text(first, copy):
        return at_entry("duplicate-entry", copy, f"is also at {first.place}", _REPAIR)
    remedy = _REPAIR
    if copy.title.lower() in PART_NAMES:
        remedy = f"if these are the parts of records, {IMPORT_REMEDY}"
    return at_entry("duplicate-entry", copy, f"is also at {first.place}, with other text", remedy)


def _duplicate_ids(tree: Tree) -> Iterator[Finding]:
    entries = tree.entries
    # Only an id that was written down can be another's, and working out every id takes time.
    if not any(entry.written_id for entry in entries):
        return
    owners: dict[str, Entry] = {}
    for entry in entries:
        owner = owners.setdefault(entry.id, entry)
        if owner.key != entry.key:
            message = f'has the id {entry.id}, as does "{owner.title}" at {owner.place}'
            yield at_entry("duplicate-id", entry, message, "delete the `Id:` line of one")


def _ignored_by_git(tree: Tree) -> Iterator[Finding]:
    if len(tree.pages) == 1:
        return
    try:
        ignored_pages = ignored(tree.root.path.parent, tree.pages)
    except GitUnavailable as error:
        yield unchecked("whether git ignores a theme file", error, tree.root.path)
        return
    if tree.root.path in ignored_pages:  # The whole memory is private, which is a choice.
        return
    message = f"git ignores this file but not {tree.root.path.name}, so a commit would drop its entries"
    for path in sorted(ignored_pages):
        yield Finding("ignored-by-git", path, 1, message, "`git check-ignore -v` shows the rule to change")
