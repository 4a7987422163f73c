"""The two stages of a move, as splices into the pages' text."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.disclosure.moves import Moves, Parcel
from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.placement import insertion, removals, returning
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.markdown.escapes import heading_text
from ctx_knowledge.markdown.splice import Edit, blank_line, end_of_line, splice
from ctx_knowledge.project.errors import CtxError


def after_appending(tree: Tree, moves: Moves) -> Tree:
    """The tree with every arrival in place and nothing yet removed."""
    texts = dict(moves.copies)
    made = [path for path in moves.listings if path not in tree.pages]
    for path in dict.fromkeys(path for path in (*moves.arriving, *made) if path not in moves.copies):
        page = tree.pages.get(path) or _new_page(tree, path, moves.listings[path].name)
        texts[path] = splice(page.text, _arrivals(tree, page, moves.arriving.get(path, [])))
    return tree.with_texts(texts)


def after_removing(tree: Tree, moves: Moves) -> Tree:
    """The tree with the old copies gone and the theme lists brought up to date."""
    texts: dict[Path, str | None] = {}
    listing_pages = [tree.parent_of(path) for path in (*moves.listings, *moves.deleted)]
    for path in dict.fromkeys(path for path in (*moves.leaving, *listing_pages) if path not in moves.deleted):
        page = tree.pages[path]
        text = splice(page.text, [*_departures(page, moves), *_changed_bullets(tree, page, moves)])
        new = [child for child in moves.listings if child not in tree.themes and tree.parent_of(child) == path]
        if new:
            text = _with_bullets(parse_in(tree.root, path, text), new, moves)
        elif moves.deleted:
            text = _without_empty_list(parse_in(tree.root, path, text))
        texts[path] = text
    return tree.with_texts(texts | dict.fromkeys(moves.deleted))


def _new_page(tree: Tree, path: Path, name: str) -> Page:
    for folder in path.parents[: len(path.parents) - len(tree.root.folder.parents)]:
        if folder in tree.escapes or (folder.exists() and not folder.is_dir()):
            what = "a link that leads elsewhere" if folder in tree.escapes else "a file"
            raise CtxError(f"this is {what}, where the theme folder belongs", "move it out of the way", folder)
    if path in tree.escapes or path.is_dir() or path.is_symlink():
        raise CtxError("this is a folder or link, where a theme file belongs", "choose another slug", path)
    return parse_in(tree.root, path, f"# {heading_text(name)}{tree.page.ending}")


def _arrivals(tree: Tree, page: Page, parcels: list[Parcel]) -> list[Edit]:
    entries, texts = [parcel.entry for parcel in parcels], [parcel.text for parcel in parcels]
    if not parcels or page.path == tree.root.path:
        return returning(page, entries, texts, tree.root.settings.newest)
    _check_one_level(page, entries)
    return [insertion(page, page.staging_end, texts)]


def _check_one_level(page: Page, entries: list[Entry]) -> None:
    level = (page.entries or entries)[0].heading.level
    for entry in entries:
        if entry.heading.level != level:
            marks = "#" * entry.heading.level
            message = f'"{entry.title}" is a `{marks}` entry, and {page.path.name} holds `{"#" * level}` entries'
            raise CtxError(message, "give it a theme of its own level", entry.path, entry.line)


def _departures(page: Page, moves: Moves) -> list[Edit]:
    parcels = moves.leaving.get(page.path, [])
    if parcels and parcels[0].entry.outline is not page.outline:
        # The page has had arrivals, so each entry is found again. Of equal copies the arrival stands first.
        copies: dict[str, list[Entry]] = defaultdict(list)
        for entry in page.entries:
            copies[entry.content].append(entry)
        parcels = [Parcel(copies[entry.content].pop(), tail) for entry, tail in parcels if copies[entry.content]]
    return removals(page, [(parcel.entry.start, parcel.end) for parcel in parcels])


def _changed_bullets(tree: Tree, page: Page, moves: Moves) -> Iterator[Edit]:
    for theme in tree.children(page.path):
        bullet = theme.bullet
        if new := moves.relocated.get(theme.path):
            link = Path(os.path.relpath(new, page.path.parent)).as_posix()
            line = bullet_line(*moves.listings[theme.path], link, bullet.marker)
            yield Edit(bullet.start, bullet.text_end, line + page.ending)
        elif theme.path in moves.deleted:
            yield Edit(bullet.start, bullet.text_end, "")
        elif (listing := moves.listing_of(theme.path)) and listing != (theme.name, theme.gist):
            line = bullet_line(*listing, bullet.link, bullet.marker)
            yield Edit(bullet.start, bullet.text_end, line + page.ending)


def _without_empty_list(page: Page) -> str:
    themes = page.themes
    is_bare = themes and themes.heading and not page.text[themes.heading.end :].strip()
    return page.text[: themes.start] if themes and is_bare else page.text


def _with_bullets(page: Page, themes: list[Path], moves: Moves) -> str:
    text, ending = page.text, page.ending
    marker = page.bullets[-1].marker if page.bullets else "-"
    links = {path: Path(os.path.relpath(path, page.path.parent)).as_posix() for path in themes}
    lines = "".join(bullet_line(*moves.listings[path], link, marker) + ending for path, link in links.items())
    if page.bullets:
        offset = page.bullets[-1].end
        return text[:offset] + end_of_line(text[:offset], ending) + lines + text[offset:]
    if not page.themes:
        return f"{text}{blank_line(text, ending)}## Themes{ending}{ending}{lines}"
    before, rest = text[: page.themes.end], text[page.themes.end :]
    return before + blank_line(before, ending) + lines + (rest and ending + rest)
