"""Which entries are anchored to some files, tags or work. A path in backticks counts as a weak anchor."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from ctx_knowledge.project.patterns import covers, is_glob
from ctx_knowledge.recall.evidence import Question
from ctx_knowledge.recall.index import Anchor, Index, Indexed

# What matched, under `surface`, `tags`, `from` or `mention`.
Matched = dict[str, list[str]]


class Routing(NamedTuple):
    """`routed` has rows, best first. `withheld` would be among them, but is stale or has lost all its surfaces."""

    routed: dict[int, Matched]
    withheld: list[Indexed]


def route(index: Index, question: Question) -> Routing:
    """Most anchors first, then the nearest and newest. A mere mention ranks below any anchor that was declared."""
    matches = _matches(index, question)
    entries = sorted(index.at_rows(matches), key=lambda entry: (entry.path, entry.line))
    entries.sort(key=lambda entry: (-entry.distance, entry.date), reverse=True)
    rows = []
    withheld = []
    for entry in entries:
        if entry.superseded:
            continue
        if entry.stale or has_lost_its_surfaces(index, entry.row):
            withheld.append(entry)
        else:
            rows.append(entry.row)
    rows.sort(key=lambda row: _rank(matches[row], question.paths))
    return Routing(routed={row: matches[row] for row in rows}, withheld=withheld)


def has_lost_its_surfaces(index: Index, row: int) -> bool:
    """Whether an entry has surfaces, and every one of them is gone and was not merely renamed."""
    surfaces = index.anchors_of(row, "surface")
    if not surfaces or _quick_to_check(index, surfaces) != surfaces:
        return False
    if any(map(index.files.exists, surfaces)):
        return False
    return not any(map(index.files.now_at, surfaces))


def drift_warnings(index: Index, row: int) -> list[str]:
    """Which of an entry's surfaces are gone, renamed, or changed since they were checked."""
    surfaces = _quick_to_check(index, index.anchors_of(row, "surface"))
    if surfaces and index.anchors_of(row, "borrowed"):  # Its patterns need not fit any file here.
        surfaces = [surface for surface in surfaces if not is_glob(surface)]
    if not surfaces:
        return []
    return list(map(str, index.files.drift(surfaces, index.anchors_of(row, "checked"))))


def _quick_to_check(index: Index, surfaces: list[str]) -> list[str]:
    """The surfaces that there is time to check. A deadline rules out patterns and folders, which need git."""
    if not index.deadline.is_set:
        return surfaces
    return [surface for surface in surfaces if not is_glob(surface) and not index.files.is_folder(surface)]


def _matches(index: Index, question: Question) -> dict[int, Matched]:
    matches: dict[int, Matched] = defaultdict(dict)
    for value, row in _anchors_for(index, "surface", surfaces_meeting, question.paths):
        matches[row].setdefault("surface", []).append(value)
    for value, row in _anchors_tagged(index, question.tags):
        matches[row].setdefault("tags", []).append(value)
    work = {id.casefold(): id for id in question.work}
    for value, row in index.anchors_among("from", work):
        matches[row].setdefault("from", []).append(work[value])
    for value, row in _anchors_for(index, "mention", mentions_near, question.paths):
        if "surface" not in matches.get(row, ()) and index.files.exists(value):
            matches[row].setdefault("mention", []).append(value)
    return matches


def _anchors_tagged(index: Index, tags: Sequence[str]) -> list[Anchor]:
    if not tags:
        return []

    from ctx_knowledge.knowledge.anchors import normal_tag  # It brings the Markdown modules, which no hook needs.

    return index.anchors_among("tag", map(normal_tag, tags))


def _anchors_for(
    index: Index, sort: str, values_for: Callable[[Index, str], Iterator[str]], paths: Sequence[str]
) -> list[Anchor]:
    values: set[str] = set()
    for path in paths:
        values.update(values_for(index, path))
    return sorted(index.anchors_among(sort, values))


def surfaces_meeting(index: Index, path: str) -> Iterator[str]:
    """The surfaces that would have a file in common with `path`, as they are written or after a rename."""
    if not index.surfaces:
        return
    yield from _folders_above(path)
    yield from _values_within(index, "surface", path)
    if is_glob(path):
        yield from (own for own in index.surfaces if index.files.meet(own, path))
    if index.glob_surfaces:
        yield from _patterns_meeting(index, path)
    yield from _renamed_surfaces_meeting(index, path)


def _patterns_meeting(index: Index, path: str) -> Iterator[str]:
    """The surfaces that are patterns and fit `path`, or a file in it."""
    is_folder = index.files.is_folder(path)
    for pattern in index.glob_surfaces:
        if covers(pattern, path) or (is_folder and index.files.meet(pattern, path)):
            yield pattern


def _renamed_surfaces_meeting(index: Index, path: str) -> Iterator[str]:
    """The surfaces, by their old names, that have been renamed to something that meets `path`."""
    for old in _surfaces_that_may_have_moved(index, path):
        new = index.files.now_at(old)
        if new and index.files.meet(new, path):
            yield old


def _surfaces_that_may_have_moved(index: Index, path: str) -> list[str]:
    """The missing surfaces to ask git about. With a deadline, only those that share a folder or name with `path`."""
    if not index.deadline.is_set:
        return index.missing_surfaces
    names = set(path.split("/"))
    own_folder = dirname(path)
    beside = _names_in(index.project.top / own_folder)
    likely = []
    for surface in index.surfaces:
        folder, _, name = surface.rpartition("/")
        has_left_the_folder = folder == own_folder and name not in beside
        if has_left_the_folder or name in names:
            likely.append(surface)
    return [surface for surface in likely if not is_glob(surface) and not index.files.exists(surface)]


def _names_in(folder: Path) -> set[str]:
    try:
        return {item.name for item in os.scandir(folder)}
    except (OSError, ValueError):
        return set()


def mentions_near(index: Index, path: str) -> Iterator[str]:
    """The paths whose mention would tie an entry to `path`."""
    yield from _values_within(index, "mention", path)
    # The file's own folder counts, unless it is one such as `src/`, which is mentioned far too often.
    folder = dirname(path)
    if "/" in folder:
        yield folder


def _values_within(index: Index, sort: str, path: str) -> list[str]:
    """`path` itself, and the values of anchors that lie inside it or fit it as a pattern."""
    if path == "." or is_glob(path):
        return [value for value in index.anchor_values(sort) if covers(path, value)]
    inside = [value for value, _ in index.anchors_starting(sort, f"{path}/")]
    return [path, *inside]


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return [".", *("/".join(parts[:depth]) for depth in range(1, len(parts)))]


def _rank(matched: Matched, paths: Sequence[str]) -> tuple[int, bool, bool]:
    """A sort key: more sorts of declared anchor first, then a surface, then a mention of one of the paths itself."""
    declared = matched.keys() - {"mention"}
    names_a_file = any(path in paths for path in matched.get("mention", ()))
    return -len(declared), "surface" not in matched, not names_a_file
