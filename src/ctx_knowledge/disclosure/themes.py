"""Naming, making and adopting themes."""

import re
from collections import defaultdict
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


class Siblings:
    """The theme files that one page lists, is about to list, or should list. No two may share a name or a slug."""

    def __init__(self) -> None:
        self.names: dict[Path, str] = {}
        self.by_name: dict[str, Path] = {}
        """Keyed by the name in folded case."""
        self.by_slug: dict[str, Path] = {}
        """Keyed by `slug_key`."""

    def add(self, path: Path, name: str) -> None:
        self.names[path] = name
        self.by_name.setdefault(name.casefold(), path)
        self.by_slug.setdefault(slug_key(path.stem), path)


class ThemeNames:
    """The names and slugs that are taken in a tree, page by page."""

    def __init__(self, moves: Moves) -> None:
        self._tree = moves.tree
        self._by_folder: dict[Path, Siblings] = defaultdict(Siblings)
        for path, page in self._tree.pages.items():
            listing = moves.listing_of(path)
            if listing:
                self.add(path, listing.name)
            elif path != self._tree.root.path:
                self.add(path, page.title)

    def add(self, path: Path, name: str) -> None:
        """Mark a theme's name and file as taken."""
        self._by_folder[path.parent].add(path, name)
        # A page can list a theme whose file is in another folder than its own.
        self.under(self._tree.parent_of(path)).add(path, name)

    def under(self, parent: Path) -> Siblings:
        """The themes that the page `parent` lists."""
        return self._by_folder[self._tree.folder_of(parent)]

    def unused_path(self, parent: Path, name: str) -> Path:
        """A file for a new theme of the page `parent`."""
        slug = slug_for(name, self.under(parent).by_slug, self._tree.root.settings.title_slug_max_len)
        return self._tree.folder_of(parent) / f"{slug}.md"


def declare_theme(root: Root, text: str) -> Outcome:
    """Make an empty theme from `name — gist`."""
    name, gist = split_name(text.strip())
    check_listing(name, gist)
    if not gist:
        raise CtxError("a theme needs a name and a gist", 'write it as "name — gist" or "name -- gist"')

    def arrange(tree: Tree) -> Moves:
        for theme in tree.children(root.path):
            if theme.name.casefold() == name.casefold():
                raise CtxError(f'"{name}" is already a theme', "choose another name", root.path, theme.line)
        moves = Moves(tree)
        moves.listings[_file_for_empty_theme(moves, name)] = Listing(name, gist)
        return moves

    return move(root, arrange)


def _file_for_empty_theme(moves: Moves, name: str) -> Path:
    """A new file, or the one that an interrupted run left without its bullet."""
    for page in moves.tree.orphans:
        if page.title == name and not page.entries:
            return page.path
    return ThemeNames(moves).unused_path(moves.tree.root.path, name)


def check_listing(name: str, gist: str) -> None:
    """Refuse a name or a gist that would not read back from a bullet."""
    if not name:
        raise CtxError("a theme has no name", "give it one")
    for what, text in (("name", name), ("gist", gist)):
        if re.search(r"[\r\n]", text):
            raise CtxError(f"the {what} of {name!r} has a line break", "put it on one line")
    if " — " in f" {name} ":
        raise CtxError(f'the name "{name}" holds " — ", which would end it', "use a colon or comma there")


def adopt(moves: Moves, path: Path) -> None:
    """Give a bullet to a theme file that has none, and to any page between it and the root."""
    for theme in moves.tree.pages_above(path):
        if theme != moves.tree.root.path and not moves.listing_of(theme):
            moves.listings[theme] = _stand_in_listing(moves, theme)


def _stand_in_listing(moves: Moves, path: Path) -> Listing:
    """A name and a gist for a theme file that has lost its bullet, made from the file itself."""
    page = moves.tree.pages.get(path)
    if page is None:
        return Listing(path.stem, path.stem)
    name = page.title.replace(" — ", ": ") or path.stem
    entries = [entry for entry in page.entries if not moves.is_removed(entry)]
    return Listing(name, gist=gist_from_titles(entries) or name)


def gist_from_titles(entries: Iterable[Entry]) -> str:
    """A gist for a theme that was given none: as many of the first titles as fit, and at least part of one."""
    titles: list[str] = []
    for entry in entries:
        if titles and len("; ".join([*titles, entry.title])) > GIST_CEILING:
            break
        titles.append(entry.title)
    return clipped("; ".join(titles), GIST_CEILING)
