"""Names in entries and tasks that lead nowhere: the work that an entry came from, and tags."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import at_item
from ctx_knowledge.work.item import ID_PATTERN, references_in


def unknown_sources(entries: Sequence[Entry], board: Board) -> Iterator[Finding]:
    """Each id in an entry's `From` that is no task's or goal's."""
    for entry in entries:
        for id in source_ids(entry):
            # A checklist that is not on disk may have it, and that is reported for itself.
            if not board.knows(id) and not board.absent:
                yield at_entry("unknown-reference", entry, f"is from {id}, which is no task or goal", "mend its `From`")


def source_ids(entry: Entry) -> list[str]:
    """The ids in an entry's `From`."""
    references = []
    for value in entry.values("From"):
        references += references_in(value)
    return [reference for reference in references if re.fullmatch(ID_PATTERN, reference)]


def tags_not_in_glossary(project: Project, entries: Sequence[Entry], board: Board) -> Iterator[Finding]:
    """A finding for each use of a tag that GLOSSARY.md lacks."""
    tags = _tags_in_use(entries, board)
    if not tags:
        return
    remedies = unknown_tags(project, tags)
    if remedies:
        yield from _unknown_on_entries(entries, remedies)
        yield from _unknown_on_items(board, remedies)


def _tags_in_use(entries: Sequence[Entry], board: Board) -> set[str]:
    tags: set[str] = set()
    for entry in entries:
        tags.update(entry.values("Tags"))
    for item in board.live:
        tags.update(item.values("Tags"))
    return tags


def _unknown_on_entries(entries: Sequence[Entry], remedies: Mapping[str, str]) -> Iterator[Finding]:
    for entry in entries:
        for tag in entry.values("Tags"):
            if tag in remedies:
                yield at_entry("unknown-tag", entry, _not_in_glossary(tag), remedies[tag], subject=tag)


def _unknown_on_items(board: Board, remedies: Mapping[str, str]) -> Iterator[Finding]:
    for item in board.live:
        for tag in item.values("Tags"):
            if tag in remedies:
                yield at_item("unknown-tag", item, _not_in_glossary(tag), remedies[tag])


def _not_in_glossary(tag: str) -> str:
    return f'has the tag "{tag}", which is not in GLOSSARY.md'
