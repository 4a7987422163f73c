"""From a name that was cited to the entries that stand for it today, and back."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from ctx_knowledge.recall.history import Commit
from ctx_knowledge.recall.index import Index


def live_rows(index: Index, names: Iterable[str]) -> dict[str, set[int]]:
    """For each name, the current entries that have it, or that replaced or superseded the one that had."""
    wanted = set(names)
    holders = _holders(index, wanted)
    found = {}
    for name in wanted:
        rows = _followed(index, _nearest(index, holders[name]))
        # A log that many entries were imported from says nothing about any one of them.
        if name.startswith("file:") and len(holders[name]) > 1:
            rows = set()
        found[name] = rows
    return found


def rows_named(rows: Mapping[str, set[int]], names: Iterable[str]) -> set[int]:
    """The rows of several names together, given what `live_rows` found."""
    found: set[int] = set()
    for name in names:
        found.update(rows[name])
    return found


def with_rows(index: Index, commits: Sequence[Commit]) -> Iterator[tuple[Commit, set[int], set[int]]]:
    """Each commit with the current entries that it cites, and those that it wrote."""
    names: set[str] = set()
    for commit in commits:
        names.update(commit.cited, commit.written)
    rows = live_rows(index, names)
    for commit in commits:
        yield commit, rows_named(rows, commit.cited), rows_named(rows, commit.written)


class Ancestry:
    """Some entries, with all those that they replaced or superseded, however long ago."""

    def __init__(self, index: Index, rows: Iterable[int]) -> None:
        self._holders: dict[str, set[int]] = defaultdict(set)
        self._heirs: dict[int, set[int]] = defaultdict(set)
        seen = set(rows)
        waiting = list(seen)
        while waiting:
            row = waiting.pop()
            replaced = index.anchors_of(row, "replaces")
            names = [*index.anchors_of(row, "name"), *replaced]
            for name in names:
                self._holders[name].add(row)
            for _, earlier in index.anchors_among("successor", names) + index.anchors_among("name", replaced):
                self._heirs[earlier].add(row)
                if earlier not in seen:
                    seen.add(earlier)
                    waiting.append(earlier)

    @property
    def names(self) -> list[str]:
        return list(self._holders)

    def reached_by(self, names: Iterable[str], besides: Container[int] = ()) -> set[int]:
        """The rows that have one of these names, or come after one that has. No way leads through `besides`."""
        reached: set[int] = set()
        waiting = [row for name in names for row in self._holders.get(name, ())]
        while waiting:
            row = waiting.pop()
            if row not in reached and row not in besides:
                reached.add(row)
                waiting.extend(self._heirs.get(row, ()))
        return reached


def rows_inheriting(index: Index, names: set[str]) -> set[int]:
    """The rows that have any of these names, and all that came after those by replacing or superseding them."""
    rows: set[int] = set()
    while names:
        new_rows = set().union(*_holders(index, names).values()) - rows
        rows |= new_rows
        names = set()
        for row in new_rows:
            names.update(index.anchors_of(row, "name"), index.anchors_of(row, "successor"))
    return rows


def _holders(index: Index, names: Iterable[str]) -> dict[str, set[int]]:
    """For each name, the rows that have it or that replace the entry that had it."""
    wanted = list(names)
    holders = defaultdict(set)
    for name, row in index.anchors_among("name", wanted) + index.anchors_among("replaces", wanted):
        holders[name].add(row)
    return holders


def _nearest(index: Index, rows: set[int], distance: int = 0) -> set[int]:
    """Those of the rows whose project is nearest to the one at `distance`, since each numbers its own records."""
    if len(rows) < 2:
        return rows
    gaps = {entry.row: abs(entry.distance - distance) for entry in index.at_rows(rows)}
    least = min(gaps.values())
    return {row for row in rows if gaps[row] == least}


def successors_of(index: Index, row: int) -> set[int]:
    """The current entries that a superseded one leads to."""
    return _followed(index, {row}) - {row}


def _followed(index: Index, start: set[int]) -> set[int]:
    """The current rows that these lead to by way of successors. There may be a loop, so none is followed twice."""
    rows = list(start)
    for row in rows:  # The list grows as successors are found.
        if index.is_current(row):
            continue
        for heirs in _holders(index, index.anchors_of(row, "successor")).values():
            [entry] = index.at_rows([row])
            rows.extend(_nearest(index, heirs, entry.distance).difference(rows))
    return {row for row in rows if index.is_current(row)}
