"""Units that may not be the same thing in all three versions, though they have the same key.

An entry that seems retitled may be a newcomer with the date and body of one that was folded. When one of several
namesakes comes or goes, the others change places. Combining two sides' changes there could give one entry the edit
that was made to another.
"""

from collections import defaultdict

from ctx_knowledge.history.units import Key, Units


def contested(was: Units, mine: Units, others: Units) -> set[Key]:
    """The doubtful units, and those under them, that both sides changed and do not agree on."""
    names = _doubtful(was, mine) | _doubtful(was, others)
    base, ours, theirs = (_families(units, names) for units in (was, mine, others))
    return {
        key
        for name in names
        if base[name] not in (ours[name], theirs[name])
        for key in ours[name] | theirs[name]
        if ours[name].get(key) != theirs[name].get(key)
    }


def _doubtful(base: Units, side: Units) -> set[str]:
    repeated = (name for name, count in (base.counts | side.counts).items() if count > 1)
    return side.retitled | {name for name in repeated if 0 < base.counts[name] != side.counts[name]}


def _families(units: Units, names: set[str]) -> dict[str, dict[Key, str]]:
    """For each name, the content of its units and of all that is under them."""
    families: dict[str, dict[Key, str]] = defaultdict(dict)
    heads: dict[Key | None, str] = {}
    for key, unit in units.items():
        if (head := heads.get(unit.parent, key[0])) in names:
            heads[key] = head
            families[head][key] = unit.content
    return families
