"""Cutting a checklist into units: its headings, its items and the text between them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ctx_knowledge.history.units import BELOW, PREAMBLE, STAGING, Key, Units, name_under, repeated
from ctx_knowledge.markdown.outline import Heading
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.item import Item

_BEFORE_A_LINE_OF_TEXT = re.compile(r"[\r\n](?=[ \t]*+\S)")
# Loose text is known by its opening, so that an edit further in leaves it the same unit.
_OPENING_LENGTH = 40


def checklist_units(checklists: Sequence[Checklist]) -> list[Units]:
    """The units of each version of one checklist. The first version is the base."""
    ambiguous: set[str] = set()
    for checklist in checklists:
        ambiguous |= _repeated_names(checklist)
    base = checklists[0]
    derived_ids = {item.id for item in base.items if not item.has_written_id}
    return [_Cutter(ambiguous, derived_ids).cut(checklist) for checklist in checklists]


def _repeated_names(checklist: Checklist) -> set[str]:
    """The titles of outermost items, and the headings, that a checklist has more than once."""
    titles = [item.title for item in checklist.items if not item.parent]
    headings = [f"# {heading.text}" for heading in checklist.outline.headings]
    return repeated(titles) | repeated(headings)


class _Cutter:
    """Cuts one checklist, from the top down.

    An `ambiguous` name occurs twice in some version, so it is only matched under the same parent.
    `derived_ids` are the ids that were not written down in the base, but worked out from the items' titles.
    """

    def __init__(self, ambiguous: set[str], derived_ids: set[str]) -> None:
        self._ambiguous = ambiguous
        self._derived_ids = derived_ids
        self._units = Units()
        # What encloses the place that has been reached, outermost first.
        self._sections: list[tuple[Heading, Key]] = []
        self._items: list[tuple[Item, Key]] = []

    def cut(self, checklist: Checklist) -> Units:
        items = {item.start: item for item in checklist.items}
        headings = {heading.start: heading for heading in checklist.outline.headings}
        for start, end in pairwise(_boundaries(checklist)):
            text = checklist.text[start:end]
            self._items = [(item, key) for item, key in self._items if item.end > start]
            if start in headings:
                self._add_heading(headings[start], text)
            elif start in items:
                self._add_item(items[start], text)
            elif start == 0:
                self._units.add("preamble", PREAMBLE, text)
            else:
                self._add_loose_text(text)
        return self._units

    def _add_loose_text(self, text: str) -> None:
        opening = text.strip()[:_OPENING_LENGTH]
        name = name_under(self._parent(), opening)
        self._units.add(name, STAGING, text, parent=self._parent())

    def _add_heading(self, heading: Heading, text: str) -> None:
        self._sections = [(outer, key) for outer, key in self._sections if outer.level < heading.level]
        name = f"# {heading.text}"
        if name in self._ambiguous:
            name = name_under(self._parent(), name)
        key = self._units.add(name, BELOW, text, parent=self._parent(), is_heading=True)
        self._sections.append((heading, key))

    def _add_item(self, item: Item, text: str) -> None:
        # An id that one side has only written down does not make it another item.
        if item.has_written_id and item.id not in self._derived_ids:
            name = item.id
        elif item.parent or item.title in self._ambiguous:
            name = name_under(self._parent(), item.title)
        else:
            name = item.title
        key = self._units.add(name, STAGING, text, parent=self._parent(), is_item=True)
        self._items.append((item, key))

    def _parent(self) -> Key | None:
        """The key of the innermost item or section around the place that has been reached."""
        enclosing = self._items or self._sections
        if not enclosing:
            return None
        _, key = enclosing[-1]
        return key


def _boundaries(checklist: Checklist) -> list[int]:
    """Where each heading, each item and each stretch of text after an item starts, and where the file ends."""
    starts = {0}
    starts.update(heading.start for heading in checklist.outline.headings)
    for item in checklist.items:
        starts.add(item.start)
        following = _BEFORE_A_LINE_OF_TEXT.search(checklist.text, item.own_end)
        if following:
            starts.add(following.end())
    return [*sorted(starts), len(checklist.text)]
