"""The order of merged units: each under its parent, and among its siblings where its side put it."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ctx_knowledge.history.units import Key, Unit

Siblings = Sequence[Key]


def in_order(versions: Sequence[Mapping[Key, Unit]], merged: Mapping[Key, Unit], newest_first: bool) -> list[Key]:
    """`versions` are the base, ours and theirs."""
    families: list[dict[Key | None, list[Key]]] = [defaultdict(list) for _ in versions]
    for family, units in zip(families, versions, strict=True):
        for key, unit in units.items():
            if key in merged and merged[key].parent == unit.parent:
                family[unit.parent].append(key)
    order: list[Key] = []
    waiting: list[Key | None] = [None]
    while waiting:
        parent = waiting.pop()
        order += [parent] if parent else []
        base, ours, theirs = (family[parent] for family in families)
        waiting += reversed(_interleaved(base, ours, theirs, merged, newest_first))
    return order


def _interleaved(
    base: Siblings, ours: Siblings, theirs: Siblings, merged: Mapping[Key, Unit], newest_first: bool
) -> list[Key]:
    """The order of the side that changed it. What only one side has stays above what it stood above."""
    common = set(ours) & set(theirs)
    gaps: dict[Key | None, list[list[Key]]] = defaultdict(list)
    for side in (ours, theirs):
        run: list[Key] = []
        for key in side:
            if key in common:
                gaps[key].append(run)
                run = []
            else:
                run.append(key)
        gaps[None].append(run)

    def dated(run: list[Key]) -> Iterator[tuple[str, Key]]:
        # What has no date stays under the entry above it.
        date = "~" if newest_first else ""
        for key in run:
            yield (date := merged[key].date or date), key

    old = common & set(base)
    we_reordered = [key for key in ours if key in old] != [key for key in base if key in old]
    order: list[Key] = []
    for anchor in [*(key for key in (ours if we_reordered else theirs) if key in common), None]:
        order += [
            key for _, key in heapq.merge(*map(dated, gaps[anchor]), key=lambda pair: pair[0], reverse=newest_first)
        ]
        order += [anchor] if anchor else []
    return sorted(order, key=lambda key: merged[key].zone)
