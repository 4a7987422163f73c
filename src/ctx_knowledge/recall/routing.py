"""Which entries bear on some files, tags or work, and why. Relevance is computed, never stored."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import covers, is_glob, meets, normal_tag
from ctx_knowledge.recall.index import Index, Indexed


class Routed(NamedTuple):
    """`anchors` maps `surface`, `tags`, `from` or `mention` to what matched."""

    entry: Indexed
    anchors: Mapping[str, list[str]]

    @property
    def reasons(self) -> list[str]:
        return [
            f"{sort}: {', '.join(values[:3])}{', …' * (len(values) > 3)}"
            for sort, values in self.anchors.items()
        ]


class Routing(NamedTuple):
    """`withheld` would have been routed, but is marked stale or has lost all its surfaces."""

    routed: list[Routed]
    withheld: list[Indexed]


def route(
    index: Index, surfaces: Collection[str], tags: Collection[str] = (), work: Collection[str] = ()
) -> Routing:
    """Most anchors first. A mere mention ranks below any anchor that was declared."""
    top, declared = index.project.top, defaultdict(list)
    for value, row in index.anchors("surface"):
        declared[row].append(value)
    wanted = {
        "tags": {normal_tag(tag): normal_tag(tag) for tag in tags},
        "from": {id.casefold(): id for id in work},
    }
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for row, own in declared.items():
        if met := [path for path in own if any(meets(path, surface) for surface in surfaces)]:
            found[row]["surface"] = met
    for sort, stored in (("tags", "tag"), ("from", "from")):
        for value, row in index.anchors(stored) if wanted[sort] else ():
            if value in wanted[sort]:
                found[row].setdefault(sort, []).append(wanted[sort][value])
    for value, row in index.anchors("mention") if surfaces else ():
        # A folder such as `src/` is mentioned far too often to stand for every file under it.
        near = any(
            covers(surface, value) or (surface.rpartition("/")[0] == value and "/" in value)
            for surface in surfaces
        )
        if near and "surface" not in found.get(row, ()) and (top / value).exists():
            found[row].setdefault("mention", []).append(value)

    routing = Routing([], [])
    for entry in sorted(index.at_rows(found), key=lambda entry: entry.date, reverse=True):
        if entry.superseded:
            continue
        if entry.stale or (
            declared[entry.row] and not any(exists(top, path) for path in declared[entry.row])
        ):
            routing.withheld.append(entry)
        else:
            routing.routed.append(Routed(entry, found[entry.row]))
    routing.routed.sort(key=lambda routed: _rank(routed, surfaces))
    return routing


def exists(top: Path, surface: str) -> bool:
    if not is_glob(surface):
        return (top / surface).exists()
    pattern = surface.replace("[", "[[]").replace("**.", "**/*.")
    try:
        return any(top.glob(pattern))
    except (ValueError, NotImplementedError):  # pathlib refuses absolute patterns, and `**` within a name.
        return False


def _rank(routed: Routed, surfaces: Collection[str]) -> tuple[int, bool, bool]:
    anchors = routed.anchors
    names_a_file = any(path in surfaces for path in anchors.get("mention", ()))
    return -len(anchors.keys() - {"mention"}), "surface" not in anchors, not names_a_file
