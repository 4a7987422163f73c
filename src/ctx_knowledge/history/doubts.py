"""Units that may not be the same thing in all three versions, though they have the same key.

There are two cases. An entry that seems retitled may be a new one with the date and body of one that was folded.
And units with one name are keyed by their order, which shifts when one of them comes or goes. Combining two sides'
changes there could give one entry the edit that was made to another.
"""

from collections import defaultdict

from ctx_knowledge.history.units import Key, Units, Versions


def contested(versions: Versions) -> set[Key]:
    """The doubtful units, and those under them, that both sides changed and do not agree on."""
    names = _doubtful(versions.base, versions.ours) | _doubtful(versions.base, versions.theirs)
    base, ours, theirs = (_families(units, names) for units in versions)

    keys = set()
    for name in names:
        if base[name] in (ours[name], theirs[name]):
            continue  # Only one side changed it.
        for key in ours[name] | theirs[name]:
            if ours[name].get(key) != theirs[name].get(key):
                keys.add(key)
    return keys


def _doubtful(base: Units, side: Units) -> set[str]:
    """The names of the entries that seem retitled on this side, and the repeated names whose count it changed."""
    names = set(side.retitled)
    for name, before in base.counts.items():
        after = side.counts[name]
        if before != after and max(before, after) > 1:
            names.add(name)
    return names


def _families(units: Units, names: set[str]) -> dict[str, dict[Key, str]]:
    """For each name, the content of its units and of all that is under them."""
    families: dict[str, dict[Key, str]] = defaultdict(dict)
    family_of: dict[Key | None, str] = {}
    for key, unit in units.items():
        family = family_of.get(unit.parent, key.name)
        if family in names:
            family_of[key] = family
            families[family][key] = unit.content
    return families
