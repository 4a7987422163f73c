"""What became of each entry between two states of a project."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ctx_knowledge.knowledge.copies import same_text
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.removal import Removal

Pair = tuple[Entry, Entry]


@dataclass
class Changes:
    """Each pair is an entry as it was and as it is. A `replaced` one is paired with what consolidates it."""

    unchanged: list[Pair] = field(default_factory=list)
    moved: list[Pair] = field(default_factory=list)
    edited: list[Pair] = field(default_factory=list)
    replaced: list[Pair] = field(default_factory=list)
    removed: list[Removal] = field(default_factory=list)
    lost: list[Entry] = field(default_factory=list)
    added: list[Entry] = field(default_factory=list)


def compare(old: Sequence[Entry], new: Sequence[Entry], removals: Mapping[str, Removal]) -> Changes:
    changes = Changes()
    successors = _successors(old, new)
    replacing = {id: entry for entry in new for id in entry.replaces}
    for entry in old:
        if now := successors.get(entry):
            same_place = changes.unchanged if now.path == entry.path else changes.moved
            (same_place if same_text(entry, now) else changes.edited).append((entry, now))
        elif entry.id in replacing:
            changes.replaced.append((entry, replacing[entry.id]))
        elif entry.id in removals:
            changes.removed.append(removals[entry.id])
        else:
            changes.lost.append(entry)
    continued = set(successors.values())
    changes.added = [entry for entry in new if entry not in continued]
    return changes


def _successors(old: Sequence[Entry], new: Sequence[Entry]) -> dict[Entry, Entry]:
    """The entry with the same id, else the same heading, else a new one with the same body."""
    by_name: dict[object, Entry] = {}
    for entry in new:
        for name in _names(entry):
            by_name.setdefault(name, entry)
    found = {entry: now for entry in old if (now := next(filter(None, map(by_name.get, _names(entry))), None))}
    if len(found) < len(old):
        # Each newcomer vouches for one old entry only, since two entries may well share a body.
        taken = {entry.id for entry in found.values()}
        newcomers: dict[str, list[Entry]] = defaultdict(list)
        for entry in reversed(new):
            if entry.id not in taken:
                newcomers[_words(entry)].append(entry)
        for entry in old:
            if entry not in found and (words := _words(entry)) and newcomers[words]:
                found[entry] = newcomers[words].pop()
    return found


def _names(entry: Entry) -> list[object]:
    """Best match first. An entry may change its kind only if it is dated, or stays word for word the same."""
    return [entry.content, entry.id, (entry.kind.name if not entry.timestamp else "", entry.key)]


def _words(entry: Entry) -> str:
    return " ".join(entry.body.split())
