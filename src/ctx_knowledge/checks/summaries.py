"""A cache of what the checks need to know about each theme file that had no finding. See `skimming`."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.memos import Memo
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import hashed_id


class Summary(NamedTuple):
    """`names` are the ids and numbers that no other entry may have, with spaces between them.

    `blobs` are the object names that git would give the text. The last four fields are what the page relies on: the
    files that it links to, its surfaces, its tasks and its tags.
    """

    stamp: str
    size: int
    entries: int
    keyed: int
    names: str
    blobs: list[str]
    links: list[str]
    surfaces: list[str]
    sources: list[str]
    tags: list[str]


def names_of(entries: Iterable[Entry]) -> set[str]:
    """Each entry's id, the id that its heading gives, and its number."""
    names = set()
    for entry in entries:
        names.add(hashed_id(entry.kind.id_prefix, entry.key))
        names.add(entry.written_id or "")
        names.add(entry.number)
    return names - {""}


def stored_summaries(top: Path) -> Memo[Summary]:
    return Memo(top, "summaries.json", Summary)
