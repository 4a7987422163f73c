"""What is to change in a tree. Every command that moves entries fills one of these in for the mover."""

from collections import defaultdict
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.links import Passage, same_but_for_links
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree


class Parcel(NamedTuple):
    """An entry as it is moved: with or without its tail, which is the `#` sections that follow it."""

    entry: Entry
    with_tail: bool = False

    @property
    def end(self) -> int:
        if self.with_tail:
            return self.entry.tail_end
        return self.entry.end

    @property
    def text(self) -> str:
        return self.entry.outline.text[self.entry.start : self.end]


class Listing(NamedTuple):
    """What a theme's bullet says."""

    name: str
    gist: str


class Moves:
    """The changes that one command asks for. Filling this in changes no file."""

    def __init__(self, tree: Tree, removed: Set[str] = frozenset()) -> None:
        self.tree = tree
        self.removed = removed
        """The ids of removed entries. A merge can bring one back, and no gist or note may quote it."""
        self.arriving: dict[Path, list[Parcel]] = defaultdict(list)
        self.leaving: dict[Path, list[Parcel]] = defaultdict(list)
        self.destinations: dict[Entry, Path] = {}
        """The page on which each entry that leaves will be found afterwards."""
        self.listings: dict[Path, Listing] = {}
        """The bullet that each theme file is to have. A file that is not there yet is made."""
        self.deleted: dict[Path, Path] = {}
        """Each file that goes, with the page that takes its place."""
        self.relocated: dict[Path, Path] = {}
        """The new path of each page that moves whole."""
        self.whole_texts: dict[Path, str] = {}
        """The text of each page that is relocated or retitled, under its new path."""
        self.records: dict[Path, str] = {}
        """Files outside the tree, to be written before anything leaves it."""
        self.notes: list[str] = []
        """Warnings for the user."""

    def move(self, entry: Entry, to: Path, *, with_tail: bool = False) -> None:
        parcel = Parcel(entry, with_tail)
        self.arriving[to].append(parcel)
        self.leaving[entry.path].append(parcel)
        self.destinations[entry] = to

    def drop(self, entry: Entry, *, keeping: Entry) -> None:
        """Remove one copy of an entry. Its tail goes only if the other copy has the same."""
        tail = Passage(entry.tail.rstrip(), entry.path)
        kept_tail = Passage(keeping.tail.rstrip(), keeping.path)
        same_tail = bool(entry.tail) and same_but_for_links(self.tree, tail, kept_tail, going=self.deleted)
        self.leaving[entry.path].append(Parcel(entry, with_tail=same_tail))
        self.destinations[entry] = keeping.path

    def relocate(self, old: Path, new: Path, text: str) -> None:
        """Move a whole page. Its bullet keeps its place in the list."""
        is_copied = new in self.tree.pages
        for entry in self.tree.pages[old].entries:
            self.leaving[old].append(Parcel(entry))
            self.destinations[entry] = new
            if not is_copied:
                self.arriving[new].append(Parcel(entry))
        self.relocated[old] = new
        self.deleted[old] = new
        self.whole_texts[new] = text

    def listing_of(self, path: Path) -> Listing | None:
        """The bullet that a theme file has or is about to get."""
        if path in self.listings:
            return self.listings[path]
        theme = self.tree.themes.get(path)
        if theme is None:
            return None
        return Listing(theme.name, theme.gist)

    def is_removed(self, entry: Entry) -> bool:
        return bool(self.removed) and entry.id in self.removed
