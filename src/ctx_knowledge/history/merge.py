"""Three-way merging of a file, unit by unit. units.py says what a unit is."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.history.combining import combined
from ctx_knowledge.history.doubts import contested
from ctx_knowledge.history.lines import merge_lines
from ctx_knowledge.history.ordering import in_order
from ctx_knowledge.history.units import AFTER_BULLETS, BELOW, STAGING, Key, Unit, Units, Versions
from ctx_knowledge.markdown.splice import blank_line, end_of_line, line_ending, with_ending

# Enough of the text so far to tell whether it ends in a blank line.
_TAIL_LENGTH = 200


class Merged(NamedTuple):
    """The merged text, and how many conflicts are marked in it."""

    text: str
    conflicts: int


class Layout(NamedTuple):
    """How to cut the versions of one kind of file into units, and which way its dates run."""

    cut: Callable[[Sequence[str]], list[Units]]
    newest_first: bool


def merge(layout: Layout, base: str, ours: str, theirs: str, marker_size: int = 7) -> Merged:
    """Merge two sides of a file that both started from `base`. `marker_size` is the length of a conflict marker."""
    base, ours, theirs = _in_one_ending(base, ours, theirs)
    ending = line_ending(ours or theirs)
    versions = Versions(*layout.cut([base, ours, theirs]))

    result = _Result(versions, ending, marker_size)
    order = in_order(versions, result.units, newest_first=layout.newest_first)
    text = _joined(order, result.units, versions, ending)

    is_every_unit_placed = len(order) == len(result.units)
    if is_every_unit_placed:
        if result.conflicts:
            return Merged(text, conflicts=len(result.conflicts))
        read_back = layout.cut([base, ours, theirs, text])[-1]
        if _shape(read_back) == _shape(result.units):
            return Merged(text, conflicts=0)

    # The units read differently once joined, as when one leaves a fence open. With no base, git marks every
    # difference, for a person to settle.
    text, conflicts = merge_lines("", ours, theirs, marker_size)
    return Merged(text, conflicts)


def _in_one_ending(base: str, ours: str, theirs: str) -> tuple[str, str, str]:
    """The three texts in one line ending, so that a side which converted the file has not changed every line."""
    texts = (base, ours, theirs)
    endings = {line_ending(text) for text in texts}
    if len(endings) == 1 or any(map(_has_mixed_endings, texts)):
        return texts

    ending = line_ending(ours)
    if ending == line_ending(base):
        ending = line_ending(theirs)
    return with_ending(base, ending), with_ending(ours, ending), with_ending(theirs, ending)


def _has_mixed_endings(text: str) -> bool:
    return text != with_ending(text, line_ending(text))


class _Result:
    """The `units` that survive a merge, and the keys of those that hold `conflicts`."""

    def __init__(self, versions: Versions, ending: str, marker_size: int) -> None:
        self.units: dict[Key, Unit] = {}
        self.conflicts: set[Key] = set()
        self._versions = versions
        self._ending = ending
        self._marker_size = marker_size
        self._either_side = {**versions.theirs, **versions.ours}

        doubtful = contested(versions)
        for key in self._either_side:
            if key in doubtful:
                self._mark_conflict(key)
            else:
                self._merge(key)
        for unit in list(self.units.values()):
            self._keep_parents(unit)

    def _merge(self, key: Key) -> None:
        base = self._versions.base.get(key)
        ours = self._versions.ours.get(key)
        theirs = self._versions.theirs.get(key)
        if ours and theirs:
            unit = combined(base, ours, theirs, self._ending)
            if unit:
                self.units[key] = unit
            else:
                self._mark_conflict(key)
            return

        # Only one side has the unit. Either that side added it, or the other deleted it.
        unit = self._either_side[key]
        if base is None:
            self.units[key] = unit
        elif unit.content not in (base.content, ""):  # It was edited as well as deleted.
            self._mark_conflict(key)

    def _keep_parents(self, unit: Unit) -> None:
        """Bring back a unit's parents if one side deleted them. A section is just kept, and all else is a conflict."""
        key = unit.parent
        while key and key not in self.units:
            parent = self._either_side[key]
            if parent.is_heading:
                self.units[key] = parent
            else:
                self._mark_conflict(key)
            key = parent.parent

    def _mark_conflict(self, key: Key) -> None:
        """Keep both sides of a unit, between conflict markers."""
        lines = [f"{'<' * self._marker_size} ours"]
        if key in self._versions.ours:
            lines.append(self._versions.ours[key].content)
        lines.append("=" * self._marker_size)
        if key in self._versions.theirs:
            lines.append(self._versions.theirs[key].content)
        lines.append(f"{'>' * self._marker_size} theirs")

        unit = self._either_side[key]
        self.units[key] = unit._replace(content=self._ending.join(lines), trailer=unit.trailer or self._ending)
        self.conflicts.add(key)


def _joined(order: Sequence[Key], units: Mapping[Key, Unit], versions: Versions, ending: str) -> str:
    """The units as one text. Two that were not neighbours before get a blank line between them, except in a list."""
    neighbours = {*pairwise(versions.ours), *pairwise(versions.theirs)}
    pieces = []
    tail = ""
    for above, key in zip([None, *order], order, strict=False):
        unit = units[key]
        if not unit.text:
            continue

        in_list = above is not None and _continues_list(units[above], unit)
        were_neighbours = (above, key) in neighbours and tail.endswith(("\n", "\r"))
        if in_list or were_neighbours:
            piece = end_of_line(tail, ending) + unit.text
        else:
            piece = blank_line(tail, ending) + unit.text
        pieces.append(piece)
        tail = (tail + piece)[-_TAIL_LENGTH:]
    return "".join(pieces)


def _continues_list(above: Unit, unit: Unit) -> bool:
    return above.is_item and (unit.is_item or unit.zone == AFTER_BULLETS)


def _shape(units: Mapping[Key, Unit]) -> Counter[tuple[str, str]]:
    """Each entry and task, with the task or section that it is under."""
    shape: Counter[tuple[str, str]] = Counter()
    for unit in units.values():
        opens_structure = unit.content.lstrip()[:1] in "#-*+"
        if unit.zone not in (STAGING, BELOW) or not opens_structure:
            continue
        if unit.parent and unit.is_item:
            shape[unit.content, units[unit.parent].content] += 1
        else:
            shape[unit.content, ""] += 1
    return shape
