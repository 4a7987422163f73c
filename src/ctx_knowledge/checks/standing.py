"""Entries that may no longer hold: marked stale, much like another, or citing one that was superseded."""

import re
from collections.abc import Iterator, Sequence

from ctx_knowledge.checks.concerns import Concern, about_entry
from ctx_knowledge.knowledge.entry import ID_PATTERN, Entry
from ctx_knowledge.knowledge.identity import number_in
from ctx_knowledge.recall.similar import overlaps

_NUMBER = re.compile(r"\b[A-Za-z]{2,8}[- ]#?\d+\b")
_SUPERSEDING = re.compile(r"supersed|replace[sd]|deprecat|obsolete", re.IGNORECASE)


def marked_stale(entries: Sequence[Entry]) -> Iterator[Concern]:
    for entry in entries:
        if entry.values("Stale") and not entry.superseded:
            action = f"run `ctx revalidate {entry.id} --surface PATH`, or `ctx supersede` it"
            yield about_entry("stale", entry, "is marked stale", action)


def overlapping(current: Sequence[Entry]) -> Iterator[Concern]:
    """Pairs of entries that are much alike, the most alike first. Only a reader can say whether they agree."""
    texts = [f"{entry.title}\n{entry.prose}" for entry in current]
    for overlap in overlaps(texts):
        pair = (current[overlap.first], current[overlap.second])
        older, newer = sorted(pair, key=lambda entry: entry.date)
        if older.id == newer.id:  # That is an error of its own.
            continue
        yield Concern(
            type="overlap",
            id=newer.id,
            message=f'"{newer.title}" is {overlap.likeness:.0%} like {older.id} "{older.title}"',
            action=_advice_on_overlap(older, newer),
            subjects=((newer, older.id), (older, newer.id)),
        )


def _advice_on_overlap(older: Entry, newer: Entry) -> str:
    if older.kind is not newer.kind:
        return "read both; if they disagree or one only repeats the other, `ctx edit` it"
    return (
        f"read both; if they disagree, run `ctx supersede {older.id} --by {newer.id}`, "
        f"and if the newer says it all, `ctx edit {newer.id} --consolidates {older.id}`"
    )


def leaning_on_superseded(entries: Sequence[Entry]) -> Iterator[Concern]:
    """Current entries that cite a superseded one, by its id or number, and show no sign of knowing that it is."""
    superseded = {}
    for entry in entries:
        if entry.superseded:
            superseded.update(dict.fromkeys(_names_of(entry), entry))
    if not superseded:
        return
    for entry in entries:
        if entry.is_current:
            yield from _superseded_cited_by(entry, superseded)


def _superseded_cited_by(entry: Entry, superseded: dict[str, Entry]) -> Iterator[Concern]:
    """A concern for each superseded entry that this one cites, unless it is the successor or cites that too."""
    cited = [superseded[name] for name in _plain_citations(entry) if name in superseded]
    for old in dict.fromkeys(cited):
        known_names = {*_names_of(entry), *_citations(entry.prose)}
        if known_names.isdisjoint(_successors_of(old)):
            message = f'cites {old.id} "{old.title}", which is superseded'
            action = f"see whether it still holds, and mend it with `ctx edit {entry.id}`"
            yield about_entry("leans-on-superseded", entry, message, action, subject=old.id)


def _names_of(entry: Entry) -> list[str]:
    if entry.number:
        return [entry.id, entry.number]
    return [entry.id]


def _citations(text: str) -> list[str]:
    """What may be the ids and numbers of entries, spelt as `_names_of` spells them."""
    ids = [id.capitalize() for id in re.findall(ID_PATTERN, text)]
    numbers = [number_in(number) for number in _NUMBER.findall(text)]
    return ids + [number for number in numbers if number]


def _plain_citations(entry: Entry) -> list[str]:
    """An entry's citations, but for those on lines that speak of superseding."""
    lines = [line for line in entry.prose.splitlines() if not _SUPERSEDING.search(line)]
    return _citations("\n".join(lines))


def _successors_of(old: Entry) -> set[str]:
    """The ids and numbers that a superseded entry gives for what replaced it."""
    lines = [line for line in old.prose.splitlines() if _SUPERSEDING.search(line)]
    return set(_citations("\n".join(lines))) - set(_names_of(old))
