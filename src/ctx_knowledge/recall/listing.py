"""Listing the pages, with a stamp for each. Every hook does this, and there may be thousands."""

import os
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ctx_knowledge.knowledge.borrowed.listing import borrowed_places
from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.inbox import inbox_of
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.places import Place, places_at
from ctx_knowledge.knowledge.roots import Root, possible_roots
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.stamps import checksum_of, checksum_of_stamps, checksum_of_text


class PageStamps(NamedTuple):
    """The stamp of each of the project's own pages by its path, and one for all that it borrows.

    `inbox` is what that folder held when the pages were listed, by name.
    """

    own: dict[str, str]
    borrowed: str
    inbox: list[os.DirEntry[str]]


class Listing:
    """By its path, each page's place and a stamp that changes when its text does.

    A stamp is empty if the file is too new to tell. A file that two places have is the first's.
    """

    def __init__(self, roots: Sequence[Root], places: Sequence[Place], inbox: list[os.DirEntry[str]]) -> None:
        self.roots = roots
        self.inbox = inbox
        self.stamps: dict[str, str] = {}
        self.places: dict[str, Place] = {}
        self._stamps_by_place = {place: place.stamps() for place in places}
        for place, stamps in self._stamps_by_place.items():
            for path in stamps.keys() & self.stamps.keys():
                del stamps[path]
            self.stamps.update(stamps)
            self.places.update(dict.fromkeys(stamps, place))

    @cached_property
    def checksum(self) -> str:
        """Equal only for the very same pages. It is empty if any of them is too new to tell."""
        return checksum_of_stamps(self.stamps)

    def changed_since(self, known: Mapping[str, str]) -> list[str]:
        return [path for path, stamp in self.stamps.items() if not stamp or stamp != known.get(path)]

    def may_miss_a_move(self, read: Container[str]) -> bool:
        """Whether an entry may since have gone to a new page, or to one that is not among those that were `read`."""
        for place, listed in self._stamps_by_place.items():
            for path, stamp in place.stamps_of_targets().items():
                if path not in self.stamps:
                    return True
                if path in listed and path not in read and listed[path] != stamp:
                    return True
        return False

    def page_stamps(self) -> PageStamps:
        own = {}
        borrowed: list[str] = []
        for place, stamps in self._stamps_by_place.items():
            if isinstance(place, BorrowedPlace):
                borrowed += stamps.keys()
                borrowed += [stamp or checksum_of(path) for path, stamp in stamps.items()]
            else:
                own.update(stamps)
        return PageStamps(own, borrowed=checksum_of_text("\n".join(borrowed)), inbox=self.inbox)


def list_pages(project: Project, borrowed: Sequence[BorrowedPlace]) -> Listing:
    roots = possible_roots(project, KINDS)
    inbox = list_folder(inbox_of(project))
    return Listing(roots, [*places_at(roots, inbox), *borrowed], inbox)


def present_stamps(project: Project) -> PageStamps:
    return list_pages(project, borrowed_places(project)).page_stamps()
