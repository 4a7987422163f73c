"""Which entries bear on some files, tags or work, and why. Relevance is computed, never stored."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import normal_tag
from ctx_knowledge.project.patterns import covers
from ctx_knowledge.recall.index import Index, Indexed


class Routed(NamedTuple):
    """`anchors` maps `surface`, `tags`, `from` or `mention` to what matched."""

    entry: Indexed
    anchors: Mapping[str, list[str]]
    warnings: list[str]

    @property
    def reasons(self) -> list[str]:
        return [f"{sort}: {', '.join(values[:3])}{', …' * (len(values) > 3)}" for sort, values in self.anchors.items()]


class Routing(NamedTuple):
    """`withheld` would have been routed, but is marked stale or has lost all its surfaces."""

    routed: list[Routed]
    withheld: list[Indexed]


def route(index: Index, surfaces: Collection[str], tags: Collection[str] = (), work: Collection[str] = ()) -> Routing:
    """Most anchors first, then the newest. A mere mention ranks below any anchor that was declared."""
    found = _matches(
        index,
        surfaces,
        {"tags": {normal_tag(t): normal_tag(t) for t in tags}, "from": {id.casefold(): id for id in work}},
    )
    routing = Routing([], [])
    for entry in sorted(index.at_rows(found), key=lambda entry: entry.date, reverse=True):
        own = index.anchors_of(entry, "surface")
        drift = list(index.files.drift(own, index.anchors_of(entry, "checked")))
        if entry.superseded:
            continue
        if entry.stale or (own and sum(found.fate == "gone" for found in drift) == len(own)):
            routing.withheld.append(entry)
        else:
            routing.routed.append(Routed(entry, found[entry.row], list(map(str, drift))))
    routing.routed.sort(key=lambda routed: _rank(routed, surfaces))
    return routing


def _matches(
    index: Index, surfaces: Collection[str], wanted: dict[str, dict[str, str]]
) -> dict[int, dict[str, list[str]]]:
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for value, row in index.anchors("surface") if surfaces else ():
        if any(
            index.files.meet(path, surface)
            for path in {value, index.files.now_at(value) or value}
            for surface in surfaces
        ):
            found[row].setdefault("surface", []).append(value)
    for sort, stored in (("tags", "tag"), ("from", "from")):
        for value, row in index.anchors(stored) if wanted[sort] else ():
            if value in wanted[sort]:
                found[row].setdefault(sort, []).append(wanted[sort][value])
    # The file's own folder counts, unless it is one such as `src/`, which is mentioned far too often.
    folders = {folder for surface in surfaces if "/" in (folder := surface.rpartition("/")[0])}
    for value, row in index.anchors("mention") if surfaces else ():
        near = value in folders or any(covers(surface, value) for surface in surfaces)
        if near and "surface" not in found.get(row, ()) and index.files.exists(value):
            found[row].setdefault("mention", []).append(value)
    return found


def _rank(routed: Routed, surfaces: Collection[str]) -> tuple[int, bool, bool]:
    anchors = routed.anchors
    names_a_file = any(path in surfaces for path in anchors.get("mention", ()))
    return -len(anchors.keys() - {"mention"}), "surface" not in anchors, not names_a_file
