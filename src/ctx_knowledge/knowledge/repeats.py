"""Telling that an entry or a rule is there already, and that a section's name is nearly that of another."""

import re
from collections.abc import Iterable, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.markdown.fields import split_values

# These say where an entry was written, and are no part of what it says.
_PROVENANCE = ("Session", "Branch", "Commit")
# How alike two names must be, from 0 to 1, for one to pass as a slip for the other.
_NEAR_MISS = 0.8
# A name that starts another, as "Test" does "Testing", counts if it has this many letters.
_SHORTEST_STEM = 4
_BULLET_MARKER = re.compile(r"[-*+] +")


def says_the_same(entry: Entry, new: Entry) -> bool:
    """Whether adding `new` would add nothing to `entry`, which still holds. Line breaks and the time do not count."""
    if entry.title != new.title or entry.prose.split() != new.prose.split():
        return False
    for field in new.fields:
        if field.name in _PROVENANCE:
            continue
        if not set(split_values(field.value)) <= set(entry.values(field.name)):
            return False
    return entry.is_current


def has_rule(section: Entry, bullet: str) -> bool:
    """Whether a convention's section has this bullet, however it is marked and wrapped."""
    wanted = _BULLET_MARKER.sub("", bullet, count=1).split()
    return any(rule.split() == wanted for rule in _rules_of(section))


def near_miss(name: str, sections: Sequence[Entry]) -> Entry | None:
    """The section that someone who typed `name` may have meant."""
    from difflib import get_close_matches

    typed = name.casefold()
    by_title = {section.title.casefold(): section for section in sections}
    close = get_close_matches(typed, by_title, n=1, cutoff=_NEAR_MISS)
    if close:
        return by_title[close[0]]
    for title, section in by_title.items():
        shorter, longer = sorted((typed, title), key=len)
        if len(shorter) >= _SHORTEST_STEM and longer.startswith(shorter):
            return section
    return None


def _rules_of(section: Entry) -> Iterable[str]:
    """The text of each outermost bullet, without its marker and the notes of where it was written."""
    outline = section.outline
    provenance = tuple(f"- {name}: " for name in _PROVENANCE)
    rules: list[list[str]] = []
    is_in_rule = False
    for start, _, line in outline.lines(section.heading.end, section.end):
        marker = _BULLET_MARKER.match(line)
        if marker and not outline.block_at(start):
            rules.append([line[marker.end() :]])
            is_in_rule = True
        elif line.strip() and not line.startswith((" ", "\t")):
            is_in_rule = False
        elif is_in_rule and not line.lstrip().startswith(provenance):
            rules[-1].append(line)
    return map("\n".join, rules)
