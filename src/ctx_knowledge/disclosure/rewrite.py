"""The two stages of a move, as splices into the pages' text."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.disclosure.links import link_from
from ctx_knowledge.disclosure.moves import Moves, Parcel
from ctx_knowledge.knowledge.bullets import Bullet, bullet_line
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.inbox_files import is_spent
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.placement import insertion, removals, returning
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.markdown.escapes import heading_text
from ctx_knowledge.markdown.splice import Edit, blank_line, end_of_line, splice
from ctx_knowledge.project.errors import CtxError


def after_appending(tree: Tree, moves: Moves) -> Tree:
    """The tree with every arrival in place and nothing yet removed."""
    leaves_inbox = not tree.inbox.keys().isdisjoint(moves.leaving)
    if leaves_inbox and not tree.exists:
        tree = tree.with_texts({tree.root.path: template_for(tree.root.kind.file_name)})

    texts = dict(moves.whole_texts)
    made = [path for path in moves.listings if path not in tree.pages]
    for path in [*moves.arriving, *made]:
        if path in texts:
            continue
        page = tree.pages.get(path)
        if page is None:
            page = _new_page(tree, path, moves.listings[path].name)
        edits = _arrivals(tree, page, moves.arriving.get(path, []))
        texts[path] = splice(page.text, edits)
    return tree.with_texts(texts)


def after_removing(tree: Tree, moves: Moves) -> Tree:
    """The tree with the old copies gone and the theme lists brought up to date."""
    new_themes = _unlisted_by_parent(tree, moves)
    listing_pages = [tree.parent_of(path) for path in (*moves.listings, *moves.deleted)]

    # A text of `None` deletes its file.
    texts: dict[Path, str | None] = dict.fromkeys(moves.deleted)
    for path in [*moves.leaving, *listing_pages]:
        if path not in texts:
            texts[path] = _final_text(tree, tree.pages[path], moves, new_themes[path])
    return tree.with_texts(texts)


def bullet_edit(page: Page, bullet: Bullet, name: str, gist: str, link: str) -> Edit:
    """Reword a theme's bullet. Its marker stays, and so do any notes nested under it."""
    return Edit(bullet.start, bullet.text_end, bullet_line(name, gist, link, bullet.marker) + page.ending)


def _unlisted_by_parent(tree: Tree, moves: Moves) -> defaultdict[Path, list[Path]]:
    """For each page, the themes that it is to list and does not yet."""
    unlisted: defaultdict[Path, list[Path]] = defaultdict(list)
    for path in moves.listings:
        if path not in tree.themes:
            unlisted[tree.parent_of(path)].append(path)
    return unlisted


def _final_text(tree: Tree, page: Page, moves: Moves, new_themes: list[Path]) -> str | None:
    """A page's text once the move is done, or `None` for a file of the inbox that has nothing left in it."""
    edits = [*_departures(page, moves), *_changed_bullets(tree, page, moves)]
    text = splice(page.text, edits)
    if new_themes:
        text = _with_bullets(parse_in(tree.root, page.path, text), new_themes, moves)
    elif moves.deleted:
        text = _without_empty_list(parse_in(tree.root, page.path, text))

    if page.path in tree.inbox and is_spent(text):
        return None
    return text


def _new_page(tree: Tree, path: Path, name: str) -> Page:
    _check_folders(tree, path)
    if path in tree.escapes or path.is_dir() or path.is_symlink():
        raise CtxError("this is a folder or link, where a theme file belongs", "choose another slug", path)
    return parse_in(tree.root, path, f"# {heading_text(name)}{tree.page.ending}")


def _check_folders(tree: Tree, path: Path) -> None:
    """Refuse a new theme file if a file or a link stands where one of its folders belongs."""
    for folder in path.parents:
        if folder in tree.escapes:
            message = "this is a link that leads elsewhere, where the theme folder belongs"
            raise CtxError(message, "move it out of the way", folder)
        if folder.exists() and not folder.is_dir():
            raise CtxError("this is a file, where the theme folder belongs", "move it out of the way", folder)
        if folder == tree.root.folder:
            break


def _arrivals(tree: Tree, page: Page, parcels: list[Parcel]) -> list[Edit]:
    """Entries go to the end of a theme, and into a root's staging by date."""
    if not parcels:
        return []
    entries = [parcel.entry for parcel in parcels]
    texts = [parcel.text for parcel in parcels]
    if page.path == tree.root.path:
        return returning(page, entries, texts, tree.root.settings.newest)
    _check_one_level(page, entries)
    return [insertion(page, page.staging_end, texts)]


def _check_one_level(page: Page, arriving: list[Entry]) -> None:
    """Refuse to mix heading levels on a page, where the deeper entries would read as parts of the others."""
    first = (page.entries or arriving)[0]
    for entry in arriving:
        if entry.heading.level != first.heading.level:
            its_marks = "#" * entry.heading.level
            page_marks = "#" * first.heading.level
            message = f'"{entry.title}" is a `{its_marks}` entry, and {page.path.name} holds `{page_marks}` entries'
            raise CtxError(message, "give it a theme of its own level", entry.path, entry.line)


def _departures(page: Page, moves: Moves) -> list[Edit]:
    parcels = moves.leaving.get(page.path, [])
    if parcels and parcels[0].entry.outline is not page.outline:
        parcels = _found_again(parcels, page)
    return removals(page, [(parcel.entry.start, parcel.end) for parcel in parcels])


def _found_again(parcels: list[Parcel], page: Page) -> list[Parcel]:
    """The parcels as they stand on a page that has had arrivals. Of equal copies, the arrival stands first."""
    copies: dict[str, list[Entry]] = defaultdict(list)
    for entry in page.entries:
        copies[entry.content].append(entry)

    found = []
    for entry, with_tail in parcels:
        if copies[entry.content]:
            found.append(Parcel(copies[entry.content].pop(), with_tail))
    return found


def _changed_bullets(tree: Tree, page: Page, moves: Moves) -> Iterator[Edit]:
    for theme in tree.children(page.path):
        bullet = theme.bullet
        name, gist = moves.listings.get(theme.path, (theme.name, theme.gist))
        if theme.path in moves.relocated:
            yield bullet_edit(page, bullet, name, gist, link_from(page.path, moves.relocated[theme.path]))
        elif theme.path in moves.deleted:
            yield Edit(bullet.start, bullet.text_end, "")
        elif (name, gist) != (theme.name, theme.gist):
            yield bullet_edit(page, bullet, name, gist, bullet.link)


def _without_empty_list(page: Page) -> str:
    """The page's text without a `## Themes` that nothing follows."""
    if page.themes is None or page.themes.heading is None:
        return page.text
    if page.text[page.themes.heading.end :].strip():
        return page.text
    return page.text[: page.themes.start]


def _with_bullets(page: Page, themes: list[Path], moves: Moves) -> str:
    """The page's text with these themes at the end of its list, which is started if need be."""
    text = page.text
    ending = page.ending
    marker = page.bullets[-1].marker if page.bullets else "-"
    lines = ""
    for path in themes:
        name, gist = moves.listings[path]
        lines += bullet_line(name, gist, link_from(page.path, path), marker) + ending

    if page.bullets:
        offset = page.bullets[-1].end
        return text[:offset] + end_of_line(text[:offset], ending) + lines + text[offset:]
    if not page.themes:
        return f"{text}{blank_line(text, ending)}## Themes{ending}{ending}{lines}"

    # The page has the heading, but no bullet under it yet.
    above = text[: page.themes.end]
    below = text[page.themes.end :]
    if below:
        lines += ending
    return above + blank_line(above, ending) + lines + below
