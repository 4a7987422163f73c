"""Checking quickly whether anything that the graph is built from has changed. Every question starts with this."""

from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from ctx_knowledge.graph.declared import memory_version
from ctx_knowledge.graph.history import Tip, tip_of
from ctx_knowledge.graph.listing import Listing, list_files
from ctx_knowledge.graph.observed import observations_version
from ctx_knowledge.graph.store import Versions
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.locate import Project


class Survey(NamedTuple):
    """The project as it is now. The graph is up to date if it was built from the same `versions`."""

    project: Project
    listing: Listing
    tip: Tip
    versions: Versions


def take_survey(project: Project, index_version: str = "") -> Survey:
    listing = list_files(project.top)
    tip = tip_of(listing)
    # These decide how each file is read, so a change to them counts as a change to the list of files.
    how_read = repr((project.settings.source_roots, has_extra("symbols"), listing.without_git))
    versions = Versions(
        names=_checksum([how_read, *listing.stamps]),
        contents=_checksum(listing.stamps.values()),
        history=tip.version,
        memory=memory_version(project, listing.stamps, index_version),
        observations=observations_version(project.top),
    )
    return Survey(project, listing, tip, versions)


def _checksum(texts: Iterable[str]) -> str:
    data = "\0".join(texts).encode()
    return f"{len(data)} {crc32(data):x}"
