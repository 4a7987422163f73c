"""Finding the pages that have changed since they were indexed."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ctx_knowledge.knowledge.borrowed.listing import borrowed_places
from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.project.database import transaction
from ctx_knowledge.project.files import read_together
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.caches import read_setting, write_setting
from ctx_knowledge.recall.deadline import Deadline
from ctx_knowledge.recall.listing import Listing, list_pages


class TooMuchToRead(Exception):
    """The changed pages are larger than the caller would wait for."""


def refresh(
    project: Project, database: sqlite3.Connection, deadline: Deadline, most_bytes: int | None = None
) -> Listing:
    """Bring the index up to date, or as far as the deadline allows. Gives the project's pages."""
    borrowed = borrowed_places(project)
    basis = _basis_of(project, borrowed)
    pages = list_pages(project, borrowed)
    with transaction(database, "DEFERRED"):
        if _is_fresh(database, basis, pages):
            return pages
        if most_bytes is not None and _size_of(pages.changed_since(_known_stamps(database, basis))) > most_bytes:
            raise TooMuchToRead

    from ctx_knowledge.recall.storing import PageText, Rules, store_pages
    from ctx_knowledge.recall.verdicts import judge_claims

    rules = Rules(
        basis=basis,
        removed=removed_ids(project),
        borrows=bool(borrowed),
        has_outer=any(place.origin for place in borrowed),
    )

    # The listing above serves for the first attempt. Any later one needs its own.
    listings = chain([pages], iter(lambda: list_pages(project, borrowed_places(project)), None))

    def store() -> Listing:
        known = _known_stamps(database, basis)
        pages, texts = read_together(lambda: _read_changed(listings, known))
        changed = [PageText(path, pages.places[path], pages.stamps[path], text) for path, text in texts.items()]
        store_pages(database, changed, present=pages.stamps.keys(), rules=rules, deadline=deadline)
        write_setting(database, "basis", basis)
        write_setting(database, "listing", pages.checksum)
        return pages

    with transaction(database):
        pages = store()
        if judge_claims(database):  # Some pages turn out to have an entry that is in another place too.
            pages = store()
    return pages


def has_unfinished_pages(database: sqlite3.Connection) -> bool:
    """Whether a deadline came before all the entries were stored."""
    return database.execute("SELECT 1 FROM pages WHERE hash IS NULL").fetchone() is not None


def _is_fresh(database: sqlite3.Connection, basis: str, pages: Listing) -> bool:
    """Whether the index has just these pages, in full. One checksum spares reading the stamp of each."""
    if not pages.checksum or read_setting(database, "listing") != pages.checksum:
        return False
    return read_setting(database, "basis") == basis and not has_unfinished_pages(database)


def _basis_of(project: Project, borrowed: Sequence[BorrowedPlace]) -> str:
    """What decides, besides a page's own text, what is indexed of it."""
    bases = [place.basis for place in borrowed]
    return ascii([sorted(removed_ids(project)), sorted(project.settings.files.items()), bases])


def _known_stamps(database: sqlite3.Connection, basis: str) -> dict[str, str]:
    """The stamp that each page had when it was indexed. None counts once the basis has changed."""
    if read_setting(database, "basis") != basis:
        return {}
    return dict(database.execute("SELECT path, stamp FROM pages"))


def _size_of(paths: Iterable[str]) -> int:
    size = 0
    for path in paths:
        with suppress(OSError):  # A digest may have deleted it just now.
            size += os.path.getsize(path)  # noqa: PTH202
    return size


def _read_changed(listings: Iterator[Listing], known: Mapping[str, str]) -> tuple[Listing, dict[str, str]]:
    """All the pages, and the text of those that may have changed."""
    while True:
        pages = next(listings)
        texts = {path: pages.places[path].text_of(Path(path)) for path in pages.changed_since(known)}
        if not pages.may_miss_a_move(read=texts):
            return pages, texts
