"""The borrowed part of a corpus. There may be thousands of records, so none is read until one is asked for."""

from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.borrowed.listing import borrowed_places
from ctx_knowledge.knowledge.borrowed.sources import SourcePlace
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import Gap
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.project.locate import Project

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.borrowed.pages import BorrowedPage


class Shelf:
    """A project's borrowed places, read on demand. `gaps` are those of the files that have been read so far."""

    def __init__(self, project: Project, kind: Kind | None, removed: Set[str]) -> None:
        self.places = [place for place in borrowed_places(project) if kind in (None, place.kind)]
        self.gaps: list[Gap] = []
        self._removed = removed

    def record_with_id(self, id: str) -> list[Entry]:
        """The one-file record of this project that has this id, if there is one. Only its file is read."""
        from ctx_knowledge.knowledge.borrowed.pages import record_id

        for place in self.places:
            if not isinstance(place, SourcePlace) or not id.startswith(f"{place.kind.id_prefix}-"):
                continue
            for path in place.files():
                if record_id(place.kind, place.name_of(path)) == id:
                    return self._served(place.page_at(Path(path)).entries)
        return []

    def together_with(self, own: Sequence[Entry]) -> list[Entry]:
        """The project's own entries and then the borrowed ones, each counted once."""
        from ctx_knowledge.knowledge.borrowed.twins import Claim, as_judged, claims_of, verdicts_on

        entries = list(own)
        for page in self._pages:
            entries += self._served(page.entries)

        has_outer = any(place.origin for place in self.places)
        claims: list[Claim] = []
        for entry in entries:
            claims.extend(claims_of(entry, to_id=has_outer))
        verdicts = verdicts_on(claims)
        served = []
        for entry in entries:
            served += as_judged([entry], verdicts.get(str(entry.path), {}))
        return served

    def _served(self, entries: Sequence[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.id not in self._removed]

    @cached_property
    def _pages(self) -> list["BorrowedPage"]:
        pages = {}
        for place in self.places:
            for path in sorted(place.files()):
                if path not in pages:
                    pages[path] = place.page_at(Path(path))
                    self.gaps += pages[path].gaps
        return list(pages.values())
