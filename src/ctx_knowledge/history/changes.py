"""What became of each entry between two states of a project."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.lint.duplicates import same_text
from ctx_knowledge.knowledge.removal import Removal

Pair = tuple[Entry, Entry]


@dataclass
class Changes:
    """Each pair is an entry as it was and as it is. A `replaced` one is paired with what consolidates it.

    A removed entry appears only as its record: in `removed` if it was there before, and in `returned` if it is now.
    """

    unchanged: list[Pair] = field(default_factory=list)
    moved: list[Pair] = field(default_factory=list)
    edited: list[Pair] = field(default_factory=list)
    replaced: list[Pair] = field(default_factory=list)
    removed: list[Removal] = field(default_factory=list)
    returned: list[Removal] = field(default_factory=list)
    lost: list[Entry] = field(default_factory=list)
    added: list[Entry] = field(default_factory=list)


def compare(old: Sequence[Entry], new: Sequence[Entry], removals: Mapping[str, Removal]) -> Changes:
    """Sort the `old` entries by what became of them in `new`, and list those that were added."""
    old, removed = _without_removed(old, removals)
    new, returned = _without_removed(new, removals)
    changes = Changes(removed=removed, returned=returned)
    successors = successors_of(old, new)
    replacements = _replacements(new)

    for entry in old:
        now = successors.get(entry)
        if now is None and entry.id in replacements:
            changes.replaced.append((entry, replacements[entry.id]))
        elif now is None:
            changes.lost.append(entry)
        elif now is not entry and not same_text(entry, now):
            changes.edited.append((entry, now))
        elif now.path != entry.path:
            changes.moved.append((entry, now))
        else:
            changes.unchanged.append((entry, now))

    continued = set(successors.values())
    changes.added = [entry for entry in new if entry not in continued]
    return changes


def successors_of(old: Sequence[Entry], new: Sequence[Entry]) -> dict[Entry, Entry]:
    """For each old entry, the one with the same id, else the same heading, else a new one with the same body."""
    # A page that did not change was parsed once for both states, so its entries are the very same objects.
    shared = set(old).intersection(new)
    successors = {entry: entry for entry in old if entry in shared}
    successors.update(_matched_by_name(_unmatched(old, successors), new))

    gone = _unmatched(old, successors)
    if gone:
        taken = {entry.id for entry in successors.values()}
        newcomers = [entry for entry in new if entry.id not in taken]
        successors.update(_matched_by_body(gone, newcomers))
    return successors


def _unmatched(old: Sequence[Entry], successors: Mapping[Entry, Entry]) -> list[Entry]:
    return [entry for entry in old if entry not in successors]


def _matched_by_name(old: Sequence[Entry], new: Sequence[Entry]) -> dict[Entry, Entry]:
    if not old:
        return {}
    by_name: dict[Hashable, Entry] = {}
    for entry in new:
        for name in _names(entry):
            by_name.setdefault(name, entry)
    matches = {}
    for entry in old:
        for name in _names(entry):
            if name in by_name:
                matches[entry] = by_name[name]
                break
    return matches


def _names(entry: Entry) -> list[Hashable]:
    """What an entry can be recognised by, the surest first: its text, its id and its heading.

    A heading counts in a root of another kind only if it is dated.
    """
    if entry.timestamp:
        return [entry.content, entry.id, ("any kind", entry.key)]
    return [entry.content, entry.id, (entry.kind.name, entry.key)]


def _matched_by_body(gone: Sequence[Entry], newcomers: Sequence[Entry]) -> dict[Entry, Entry]:
    """Find retitled entries. Each newcomer stands for one old entry only, since two entries may well share a body."""
    by_body: dict[str, list[Entry]] = defaultdict(list)
    for entry in reversed(newcomers):
        by_body[_words(entry)].append(entry)
    matches = {}
    for entry in gone:
        body = _words(entry)
        if body and by_body[body]:
            matches[entry] = by_body[body].pop()
    return matches


def _words(entry: Entry) -> str:
    return " ".join(entry.body.split())


def _replacements(entries: Sequence[Entry]) -> dict[str, Entry]:
    """For each id in a `Replaces` field, the entry that has the field."""
    replacements = {}
    for entry in entries:
        for id in entry.replaces:
            replacements[id] = entry
    return replacements


def _without_removed(entries: Sequence[Entry], removals: Mapping[str, Removal]) -> tuple[list[Entry], list[Removal]]:
    """The entries that were not removed, and the records of those that were."""
    if not removals:
        return list(entries), []
    kept = []
    records = {}
    for entry in entries:
        if entry.id in removals:
            records[entry.id] = removals[entry.id]
        else:
            kept.append(entry)
    return kept, list(records.values())
