"""The order of merged units: each under its parent, and among its siblings where its side put it."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter

from ctx_knowledge.history.units import Key, Unit, Units, Versions

Siblings = Sequence[Key]
_AFTER_EVERY_DATE = "~"


def in_order(versions: Versions, merged: Mapping[Key, Unit], *, newest_first: bool) -> list[Key]:
    """The keys of the merged units as they go in the file. A unit that no parent leads to is left out."""
    base = _children(versions.base, merged)
    ours = _children(versions.ours, merged)
    theirs = _children(versions.theirs, merged)

    order: list[Key] = []
    waiting: list[Key | None] = [None]  # The outermost units have `None` for their parent.
    while waiting:
        parent = waiting.pop()
        if parent:
            order.append(parent)
        children = _interleaved(base[parent], ours[parent], theirs[parent], merged, newest_first=newest_first)
        waiting += reversed(children)
    return order


def _children(units: Units, merged: Mapping[Key, Unit]) -> dict[Key | None, list[Key]]:
    """For each parent, the units that this version and the merge both have under it."""
    children = defaultdict(list)
    for key, unit in units.items():
        if key in merged and merged[key].parent == unit.parent:
            children[unit.parent].append(key)
    return children


def _interleaved(
    base: Siblings, ours: Siblings, theirs: Siblings, merged: Mapping[Key, Unit], *, newest_first: bool
) -> list[Key]:
    """One order for the children of a unit.

    Those that both sides have take the order of the side that changed it. One that a single side has stays above the
    unit that follows it on that side.
    """
    if not ours and not theirs:
        return []
    common = set(ours) & set(theirs)
    our_runs = _runs_above(ours, common)
    their_runs = _runs_above(theirs, common)

    order: list[Key] = []
    for key in [*_order_of_common(base, ours, theirs, common), None]:
        order += _by_date(our_runs[key], their_runs[key], merged, newest_first=newest_first)
        if key:
            order.append(key)
    return sorted(order, key=lambda key: merged[key].zone)


def _order_of_common(base: Siblings, ours: Siblings, theirs: Siblings, common: set[Key]) -> list[Key]:
    old = common.intersection(base)
    we_reordered = _among(ours, old) != _among(base, old)
    if we_reordered:
        return _among(ours, common)
    return _among(theirs, common)


def _among(keys: Siblings, wanted: set[Key]) -> list[Key]:
    return [key for key in keys if key in wanted]


def _runs_above(side: Siblings, common: set[Key]) -> dict[Key | None, list[Key]]:
    """For each common unit, the run of this side's own units just above it. The last run is under `None`."""
    runs: dict[Key | None, list[Key]] = {}
    run: list[Key] = []
    for key in side:
        if key in common:
            runs[key] = run
            run = []
        else:
            run.append(key)
    runs[None] = run
    return runs


def _by_date(ours: Siblings, theirs: Siblings, merged: Mapping[Key, Unit], *, newest_first: bool) -> list[Key]:
    """Two runs as one, each keeping its own order."""
    if not ours or not theirs:
        return [*ours, *theirs]
    runs = [_dated(run, merged, newest_first=newest_first) for run in (ours, theirs)]
    by_date = heapq.merge(*runs, key=itemgetter(0), reverse=newest_first)
    return [key for _, key in by_date]


def _dated(run: Siblings, merged: Mapping[Key, Unit], *, newest_first: bool) -> list[tuple[str, Key]]:
    """Each unit with its date. One that has none takes that of the entry above, so as to stay under it."""
    date = _AFTER_EVERY_DATE if newest_first else ""
    dated = []
    for key in run:
        if merged[key].date:
            date = merged[key].date
        dated.append((date, key))
    return dated
