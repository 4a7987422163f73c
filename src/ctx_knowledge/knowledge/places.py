"""Where a kind's entries come from.

Readers ask for a list of places and know nothing more about them. Those here are the project's own, and `borrowed`
has its sources and other projects. Hooks import this module, so the parser loads only when a file is parsed.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ctx_knowledge.knowledge.gaps import Gap, gaps_in_stored, gaps_in_tree
from ctx_knowledge.knowledge.inbox import files_among, inbox_of, text_or_nothing
from ctx_knowledge.knowledge.kinds import CONVENTION, Kind, kinds_or_all
from ctx_knowledge.knowledge.roots import Root, possible_roots, slug_in, theme_paths
from ctx_knowledge.project.files import list_folder, read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.stamps import checksum_of_stamps, stamps_of_present

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.page import Page
    from ctx_knowledge.knowledge.tree import Tree


class Reading(NamedTuple):
    """All that one place held at one moment. `theme_names` has the name of each page that is a theme."""

    pages: list["Page"]
    theme_names: dict[Path, str]
    gaps: list[Gap]


class Place(Protocol):
    """Files that hold entries of one kind."""

    @property
    def kind(self) -> Kind: ...

    def files(self) -> list[str]:
        """The paths to read, found without opening any file. One may turn out to be missing."""

    def stamps(self) -> dict[str, str]:
        """For each of these that is there, a stamp that changes when its text does. An empty one says nothing."""

    def stamps_of_targets(self) -> dict[str, str]:
        """Like `stamps`, for at least the files into which a command may move an entry."""

    def text_of(self, path: Path) -> str:
        """The text of one of these files, as a reader is to see it."""

    def gaps(self, page: "Page") -> list[Gap]:
        """What was not read of one of these pages."""

    def parse(self, path: Path, text: str) -> "Page":
        """One of these files as a page of entries."""

    def theme_of(self, path: Path) -> str:
        """The slug path of the theme that one of these files is. Empty for a file of staged entries."""

    def read(self) -> Reading:
        """Read and parse all the files, as they were at one moment."""


class RootPlace:
    """A root with its theme files, and the files that the inbox had for it when this was made."""

    def __init__(self, root: Root, inbox_files: list[str]) -> None:
        self.root = root
        self._inbox_files = inbox_files

    @property
    def kind(self) -> Kind:
        return self.root.kind

    def files(self) -> list[str]:
        return [*self._root_and_themes(), *self._inbox_files]

    def stamps(self) -> dict[str, str]:
        return stamps_of_present(self.files())

    def stamps_of_targets(self) -> dict[str, str]:
        return stamps_of_present(self._root_and_themes())

    def text_of(self, path: Path) -> str:
        if self.root.has_in_inbox(path):
            return text_or_nothing(str(path))
        return read_if_present(path) or ""

    def parse(self, path: Path, text: str) -> "Page":
        from ctx_knowledge.knowledge.tree import parse_in

        return parse_in(self.root, path, text)

    def gaps(self, page: "Page") -> list[Gap]:
        return gaps_in_stored(self.root, page)

    def theme_of(self, path: Path) -> str:
        return slug_in(self.root, path)

    def read(self) -> Reading:
        from ctx_knowledge.knowledge.tree import load_tree

        tree = load_tree(self.root)
        return Reading(pages=list(tree.whole_pages.values()), theme_names=tree.theme_names, gaps=gaps_in_tree(tree))

    def _root_and_themes(self) -> list[str]:
        themes, _ = theme_paths(self.root)
        return [str(self.root.path), *themes]


class JoiningPlace(RootPlace):
    """The conventions while the inbox has some. A file there may add to any page, so each page depends on all."""

    def stamps(self) -> dict[str, str]:
        stamps = super().stamps()
        return dict.fromkeys(stamps, checksum_of_stamps(stamps))

    def stamps_of_targets(self) -> dict[str, str]:
        return self.stamps()

    def text_of(self, path: Path) -> str:
        if path not in self._tree.pages:
            return ""
        return self._tree.whole_pages[path].text

    def parse(self, path: Path, text: str) -> "Page":
        return self._tree.whole_pages.get(path) or super().parse(path, text)

    def gaps(self, page: "Page") -> list[Gap]:
        return super().gaps(self._tree.pages.get(page.path, page))

    @cached_property
    def _tree(self) -> "Tree":
        from ctx_knowledge.knowledge.tree import load_tree

        return load_tree(self.root)


def places_of(project: Project, kind: Kind | None = None) -> list[Place]:
    """The project's own places, of one kind or of all three."""
    roots = possible_roots(project, kinds_or_all(kind))
    return places_at(roots, list_folder(inbox_of(project)))


def places_at(roots: Sequence[Root], inbox: list[os.DirEntry[str]]) -> list[Place]:
    """The places of those of these roots that have any file. `inbox` is what that folder holds, by name."""
    places: list[Place] = []
    for root in roots:
        folder = f"{root.inbox}{os.sep}"
        inbox_files = [folder + item.name for item in files_among(inbox, root.kind.name)]
        if inbox_files and root.kind is CONVENTION:
            places.append(JoiningPlace(root, inbox_files))
        elif inbox_files or root.has_pages():
            places.append(RootPlace(root, inbox_files))
    return places
