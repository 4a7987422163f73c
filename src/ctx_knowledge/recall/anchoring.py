"""What an entry is found by, besides its words: its anchors and its names. schema.py lists the sorts."""

import re
from collections.abc import Iterator, Set
from itertools import chain
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.anchors import mentions_in, surfaces_of, tags_of
from ctx_knowledge.knowledge.borrowed.loan import Origin
from ctx_knowledge.knowledge.identity import hashed_id, number_in
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.recall import citations
from ctx_knowledge.recall.mentions import paths_in

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.entry import Entry

_SUCCESSOR = r"(?i)\bsuperseded[\s*_:-]*by\b([^\r\n]*)"


def anchors_for(entry: "Entry") -> Iterator[tuple[str, str]]:
    """The sort and value of each anchor that the index keeps for an entry."""
    anchors = chain(_anchors_in_fields(entry), _anchors_in_prose(entry))
    if entry.origin:
        yield from _as_seen_from_here(anchors, entry.origin)
    else:
        yield from anchors
    yield from _names_of(entry)

    if entry.loan is None:
        return
    yield "borrowed", ""
    if entry.loan.loaded_by:
        yield "loaded by", entry.loan.loaded_by
    if entry.loan.loaded_by or entry.kind is CONVENTION:
        from ctx_knowledge.knowledge.records.wording import rule_fingerprint  # It brings the reader of records.

        yield "rule", rule_fingerprint(entry)


def _as_seen_from_here(anchors: Iterator[tuple[str, str]], origin: Origin) -> Iterator[tuple[str, str]]:
    """Another project's anchors, with its paths made relative to our top. Its `From` and `Checked` are dropped."""
    for sort, value in anchors:
        is_bare_file_name = sort == "path" and "/" not in value
        if sort == "tag" or is_bare_file_name:
            yield sort, value
        elif sort == "surface":
            yield sort, origin.placed(value)
        elif sort in ("mention", "path"):
            path = origin.placed(value)
            if not path.startswith("../"):
                yield sort, path


def _anchors_in_fields(entry: "Entry") -> Iterator[tuple[str, str]]:
    fields = entry.fields
    if not fields:
        return
    for path in surfaces_of(entry):
        yield "surface", path
    for tag in tags_of(entry):
        yield "tag", tag
    for value in entry.values("From"):
        id = re.split(r"[\s(]", value)[0]  # A title may follow it.
        yield "from", id.casefold()
    for field in fields:
        if field.name == "Checked":
            yield "checked", field.value


def _anchors_in_prose(entry: "Entry") -> Iterator[tuple[str, str]]:
    prose = masked(f"{entry.title} {entry.prose}")
    for path in mentions_in(prose):
        yield "mention", path
    for path in paths_in(prose):
        yield "path", path


def _names_of(entry: "Entry") -> Iterator[tuple[str, str]]:
    """The names by which an entry is cited, and those of the entries that came before and after it."""
    yield "name", entry.id.lower()
    yield "name", citations.heading_name(hashed_id("", entry.key))

    file = _record_file(entry)
    if file:
        yield "name", citations.file_name(file)
        if not file.startswith("../"):
            yield "origin", PurePosixPath(file).parent.as_posix()

    numbers = citations.numbers_of(entry.kind.name, number_in(entry.title), file)
    prefixes = {citations.prefix_of(number) for number in numbers}
    for number in numbers:
        yield "name", number
    for prefix in prefixes:
        yield "prefix", prefix

    for id in entry.replaces:
        yield "replaces", id.lower()
    if entry.superseded:
        for name in _successors_of(entry, {*prefixes, *citations.USUAL_PREFIXES}):
            yield "successor", name


def _successors_of(entry: "Entry", prefixes: Set[str]) -> set[str]:
    """What the first "Superseded by" names: an id, else numbers and the files that it links to."""
    texts = [entry.standing.successor, *re.findall(_SUCCESSOR, entry.content)]
    for text in texts:
        cited = [name for _, name in sorted(citations.citations_in(text, prefixes))]
        if cited and citations.is_id(cited[0]):
            return {cited[0]}  # Its title follows, and may cite others.
        names = set(cited) | _records_named_in(text, entry)
        if names:
            return names
    return set()


def _records_named_in(text: str, entry: "Entry") -> set[str]:
    """The names of the records that a text links to, or that it gives the bare number or slug of."""
    names: set[str] = set()
    folder = PurePosixPath(_record_file(entry)).parent
    paths = paths_in(text.replace("](", " "))
    bare = re.fullmatch(r"(?i)\W*(?:by\W+)?(\d[\w-]*)\W*", text)
    if bare:
        paths.append(f"{bare[1]}.md")
    for path in paths:
        names.update(citations.numbers_of(entry.kind.name, "", path))
        if path.endswith(".md"):
            names.add(citations.file_name((folder / PurePosixPath(path).name).as_posix()))
    return names


def _record_file(entry: "Entry") -> str:
    """The file that the entry is read or was imported from, whose history is the entry's."""
    file = entry.record_file
    if file and entry.origin:
        return entry.origin.placed(file)
    return file
