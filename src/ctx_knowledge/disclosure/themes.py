"""Naming, making and adopting themes."""

import re
from collections.abc import Iterable
from pathlib import Path

from ctx_knowledge.disclosure.mover import Outcome, move
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.knowledge.bullets import GIST_CEILING, split_name
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.slugs import slug_for, slug_key
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.text import clipped


def declare_theme(root: Root, text: str) -> Outcome:
    """Make an empty theme from `name — gist`."""
    name, gist = split_name(text.strip())
    check_listing(name, gist)
    if not gist:
        raise CtxError("a theme needs a name and a gist", 'write it as "name — gist" or "name -- gist"')

    def arrange(tree: Tree) -> Moves:
        moves = Moves(tree)
        for theme in tree.children(root.path):
            if theme.name.casefold() == name.casefold():
                raise CtxError(f'"{name}" is already a theme', "choose another name", root.path, theme.line)
        orphans = [page.path for page in tree.orphans if page.title == name and not page.entries]
        moves.listings[orphans[0] if orphans else unused_path(moves, root.path, name)] = Listing(name, gist)
        return moves

    return move(root, arrange)


def check_listing(name: str, gist: str) -> None:
    if not name:
        raise CtxError("a theme has no name", "give it one")
    for what, text in (("name", name), ("gist", gist)):
        if re.search(r"[\r\n]", text):
            raise CtxError(f"the {what} of {name!r} has a line break", "put it on one line")
    if " — " in f" {name} ":
        raise CtxError(f'the name "{name}" holds " — ", which would end it', "use a colon or comma there")


def siblings(moves: Moves, parent: Path) -> dict[Path, str]:
    """The names of the theme files that `parent` lists, is about to list, or should list."""
    tree = moves.tree
    folder = tree.folder_of(parent)
    names = {path: page.title for path, page in tree.pages.items() if path.parent == folder}
    names |= {theme.path: theme.name for theme in tree.children(parent)}
    return names | {path: listing.name for path, listing in moves.listings.items() if path.parent == folder}


def unused_path(moves: Moves, parent: Path, name: str) -> Path:
    taken = {slug_key(path.stem) for path in siblings(moves, parent)}
    return moves.tree.folder_of(parent) / f"{slug_for(name, taken, moves.tree.root.settings.title_slug_max_len)}.md"


def adopt(moves: Moves, path: Path) -> None:
    """Give a bullet to a theme file that has none, and to any page between it and the root."""
    tree = moves.tree
    while path != tree.root.path:
        if not moves.listing_of(path):
            page = tree.pages.get(path)
            name = (page and page.title.replace(" — ", ": ")) or path.stem
            moves.listings[path] = Listing(name, gist_from_titles(page.entries if page else []) or name)
        path = tree.parent_of(path)


def gist_from_titles(entries: Iterable[Entry]) -> str:
    """A stand-in for where nobody gave a gist: the first titles."""
    gist = ""
    for entry in entries:
        longer = f"{gist}; {entry.title}" if gist else entry.title
        if len(longer) > GIST_CEILING:
            return gist or clipped(longer, GIST_CEILING)
        gist = longer
    return gist
