"""`routing.route` for thousands of questions, in a time that does not grow with the entries that share an anchor.

A set of entries is a whole number here, with one bit for each entry and the newest in the highest bit. Joining two
sets, or taking the newest ten of one, then costs about a microsecond.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.recall.evidence import Question
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.reasons import anchor_reason
from ctx_knowledge.recall.routing import has_lost_its_surfaces, mentions_near, surfaces_meeting


class Routed(NamedTuple):
    """`found` has rows, best first, each with the reasons. The others count entries, as in `Retrieved`."""

    found: list[tuple[int, list[str]]]
    omitted: int
    withheld: int


class _Wanted(NamedTuple):
    """The anchors that a question matches and that some entry has. Many questions come down to the same."""

    surfaces: frozenset[str]
    tags: frozenset[str]
    work: frozenset[str]
    mentions: frozenset[str]
    # The mentions that are the question's own paths, and not their folders.
    own_mentions: frozenset[str]


class _Anchors:
    """The anchors of one sort: the entries that have each value, and the values that each entry has."""

    def __init__(self, anchors: Iterable[tuple[str, int]], bits: Mapping[int, int]) -> None:
        self._holders: dict[str, int] = defaultdict(int)
        self._values: dict[int, list[str]] = defaultdict(list)
        for value, row in sorted(anchors):
            if row in bits:
                self._holders[value] |= 1 << bits[row]
                self._values[row].append(value)

    def held(self, values: Iterable[str]) -> frozenset[str]:
        return frozenset(self._holders.keys() & values)

    def holders(self, values: Iterable[str]) -> int:
        entries = 0
        for value in values:
            entries |= self._holders[value]
        return entries

    def of_row(self, row: int, among: frozenset[str]) -> list[str]:
        return [value for value in self._values.get(row, ()) if value in among]


class Router:
    """Gives what `retrieve` gives without `infer`, among `entries` and up to `limit` of them."""

    def __init__(self, index: Index, entries: Sequence[Indexed], limit: int) -> None:
        self._limit = limit
        self._entries = _in_order_of_bits(entries)
        bits = {entry.row: bit for bit, entry in enumerate(self._entries)}

        surfaces = index.anchors("surface")
        mentions = [(path, row) for path, row in index.anchors("mention") if index.files.exists(path)]
        self._surfaces = _Anchors(surfaces, bits)
        self._tags = _Anchors(index.anchors("tag"), bits)
        self._work = _Anchors(index.anchors("from"), bits)
        self._mentions = _Anchors(mentions, bits)

        self._withheld = _withheld_among(index, self._entries, surfaces)

        self._surfaces_for = cache(lambda path: self._surfaces.held(surfaces_meeting(index, path)))
        self._mentions_for = cache(lambda path: self._mentions.held(mentions_near(index, path)))
        self._normal_tag = cache(normal_tag)
        self._answer = cache(self._find)

    def route(self, question: Question) -> Routed:
        spelling = {id.casefold(): id for id in question.work}
        mentions = _joined(self._mentions_for, question.paths)
        wanted = _Wanted(
            surfaces=_joined(self._surfaces_for, question.paths),
            tags=self._tags.held(map(self._normal_tag, question.tags)),
            work=frozenset(spelling[id] for id in self._work.held(spelling)),
            mentions=mentions,
            own_mentions=mentions.intersection(question.paths),
        )
        return self._answer(wanted)

    def _find(self, wanted: _Wanted) -> Routed:
        by_surface = self._surfaces.holders(wanted.surfaces)
        by_tag = self._tags.holders(wanted.tags)
        by_work = self._work.holders(id.casefold() for id in wanted.work)
        by_mention = self._mentions.holders(wanted.mentions)
        matching = by_surface | by_tag | by_work | by_mention
        served = matching & ~self._withheld

        naming_a_file = self._mentions.holders(wanted.own_mentions) & ~by_surface
        bits = _best_first(served, by_surface=by_surface, by_tag=by_tag, by_work=by_work, first=naming_a_file)
        rows = [self._entries[bit].row for bit in islice(bits, self._limit)]
        return Routed(
            found=[(row, self._reasons(row, wanted)) for row in rows],
            omitted=served.bit_count() - len(rows),
            withheld=(matching & self._withheld).bit_count(),
        )

    def _reasons(self, row: int, wanted: _Wanted) -> list[str]:
        reasons = []
        surfaces = self._surfaces.of_row(row, wanted.surfaces)
        if surfaces:
            reasons.append(_reason("surface", *surfaces))
        if wanted.tags:
            reasons.append(_reason("tags", *self._tags.of_row(row, wanted.tags)))
        if wanted.work:
            spelling = {id.casefold(): id for id in wanted.work}
            ids = [spelling[id] for id in self._work.of_row(row, frozenset(spelling))]
            reasons.append(_reason("from", *ids))
        if wanted.mentions and not surfaces:
            reasons.append(_reason("mention", *self._mentions.of_row(row, wanted.mentions)))
        return list(filter(None, reasons))


def _in_order_of_bits(entries: Sequence[Indexed]) -> list[Indexed]:
    """The entries that are not superseded, with the nearest and newest last."""
    current = [entry for entry in entries if not entry.superseded]
    current.sort(key=lambda entry: (entry.path, entry.line), reverse=True)
    current.sort(key=lambda entry: (-entry.distance, entry.date))
    return current


def _withheld_among(index: Index, entries: list[Indexed], surfaces: list[tuple[str, int]]) -> int:
    """The set of the entries that are stale or have lost all their surfaces."""
    doubtful = {row for path, row in surfaces if not index.files.exists(path)}
    withheld = 0
    for bit, entry in enumerate(entries):
        if entry.stale or (entry.row in doubtful and has_lost_its_surfaces(index, entry.row)):
            withheld |= 1 << bit
    return withheld


def _reason(sort: str, *values: str) -> str:
    if not values:
        return ""
    return anchor_reason(sort, list(values)).text


def _joined(values_for: Callable[[str], frozenset[str]], paths: Sequence[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(values_for, paths)))


def _best_first(entries: int, *, by_surface: int, by_tag: int, by_work: int, first: int) -> Iterator[int]:
    """More sorts of declared anchor first, then a surface, then those in `first`, then the newest."""
    by_both = by_tag & by_work
    by_either = by_tag ^ by_work
    for rank in (by_surface & by_both, by_surface & by_either, by_both, by_surface, by_either, entries):
        members = entries & rank
        if members:
            yield from _highest_first(members & first)
            yield from _highest_first(members & ~first)
            entries ^= members


def _highest_first(entries: int) -> Iterator[int]:
    while entries:
        bit = entries.bit_length() - 1
        yield bit
        entries ^= 1 << bit
