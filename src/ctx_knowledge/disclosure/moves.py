"""What is to change in a tree. Every command that moves entries fills one of these in for the mover."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.tree import Tree


class Parcel(NamedTuple):
    """An entry, with or without the `#` sections that follow it."""

    entry: Entry
    with_tail: bool = False

    @property
    def end(self) -> int:
        return self.entry.tail_end if self.with_tail else self.entry.end

    @property
    def text(self) -> str:
        return self.entry.outline.text[self.entry.start : self.end]


class Listing(NamedTuple):
    name: str
    gist: str


class Moves:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.arriving: dict[Path, list[Parcel]] = defaultdict(list)
        self.leaving: dict[Path, list[Parcel]] = defaultdict(list)
        self.listings: dict[Path, Listing] = {}
        """The bullet that each theme file is to have. A file that is not there yet is made."""
        self.deleted: list[Path] = []
        self.relocated: dict[Path, Path] = {}
        self.copies: dict[Path, str] = {}
        """The whole text of each file that a page is relocated to."""
        self.destinations: dict[Entry, Path] = {}
        self.records: dict[Path, str] = {}
        """Files outside the tree, to be written before anything leaves it."""
        self.notes: list[str] = []

    def move(self, entry: Entry, to: Path, *, with_tail: bool = False) -> None:
        self.arriving[to].append(Parcel(entry, with_tail))
        self.leaving[entry.path].append(Parcel(entry, with_tail))
        self.destinations[entry] = to

    def drop(self, entry: Entry, *, keeping: Entry) -> None:
        """Remove one copy of an entry. Its tail goes only if the other copy has the same."""
        same_tail = bool(entry.tail) and entry.tail.rstrip() == keeping.tail.rstrip()
        self.leaving[entry.path].append(Parcel(entry, same_tail))
        self.destinations[entry] = keeping.path

    def relocate(self, old: Path, new: Path, text: str) -> None:
        """Move a whole page. Its bullet keeps its place in the list."""
        copied = new in self.tree.pages
        for entry in self.tree.pages[old].entries:
            self.leaving[old].append(Parcel(entry))
            self.arriving[new] += [] if copied else [Parcel(entry)]
            self.destinations[entry] = new
        self.relocated[old], self.copies[new] = new, text
        self.deleted.append(old)

    @property
    def successors(self) -> dict[Path, Path]:
        """For each file that is deleted, where its entries go."""
        gone = {entry.path: to for entry, to in self.destinations.items() if entry.path in self.deleted}
        return gone | self.relocated

    def listing_of(self, path: Path) -> Listing | None:
        """The bullet that a theme file has or is about to get."""
        theme = self.tree.themes.get(path)
        return self.listings.get(path) or (Listing(theme.name, theme.gist) if theme else None)
