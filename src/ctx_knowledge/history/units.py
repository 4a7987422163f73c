"""Units: the pieces of a file that merge independently, such as an entry, a task or a theme's bullet.

Each has a key that is meant to be the same in all three versions: the base, ours and theirs.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.markdown.splice import content_end

# The zones of a page, in the order that they must keep. In a checklist, a section's subsections are `BELOW`.
PREAMBLE, STAGING, THEMES, BULLETS, AFTER_BULLETS, BELOW = range(6)


class Key(NamedTuple):
    """A unit's name, and how many units above it have the same name."""

    name: str
    occurrence: int


class Unit(NamedTuple):
    """One piece of one version of a file.

    `trailer` is the horizontal rule and white space after the content. Changing only that is no edit.
    `parent` is the unit that this one must stay under: a task's section or task, or the entry that it may be part of.
    `bullet` is set for a theme's bullet, and `is_item` for that and for a task.
    """

    zone: int
    content: str
    trailer: str
    parent: Key | None
    date: str
    bullet: Bullet | None
    is_item: bool
    is_heading: bool

    @property
    def text(self) -> str:
        return self.content + self.trailer


class Units(dict[Key, Unit]):
    """One version of a file, in order. `retitled` holds the names of entries that only seem to be old ones retitled."""

    def __init__(self, retitled: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self.retitled = set(retitled)

    def add(
        self,
        name: str,
        zone: int,
        text: str,
        *,
        parent: Key | None = None,
        date: str = "",
        bullet: Bullet | None = None,
        is_item: bool = False,
        is_heading: bool = False,
    ) -> Key:
        key = Key(name, self.counts[name])
        self.counts[name] += 1
        end = content_end(text)
        self[key] = Unit(
            zone=zone,
            content=text[:end],
            trailer=text[end:],
            parent=parent,
            date=date,
            bullet=bullet,
            is_item=is_item,
            is_heading=is_heading,
        )
        return key


class Versions(NamedTuple):
    base: Units
    ours: Units
    theirs: Units


def name_under(parent: Key | None, name: str) -> str:
    """A name that is only matched under the same parent. The hash keeps it short at any depth."""
    return f"{hash(parent)} {name}"


def repeated(names: Iterable[str]) -> set[str]:
    """The names that occur more than once."""
    return {name for name, count in Counter(names).items() if count > 1}
