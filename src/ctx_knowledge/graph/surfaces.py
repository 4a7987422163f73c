"""Matching surfaces (files, folders and globs) against many paths, without trying every pair."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, cached_property

from ctx_knowledge.graph.classes import upwards
from ctx_knowledge.project.patterns import covers, is_glob, normal_path

_LAST_CHARACTER = "\U0010ffff"


class Paths:
    """The graph's files, arranged so that a surface is tried only against those that begin or end as it does."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._sorted = sorted(paths)
        self.under = cache(self._under)

    @cached_property
    def _sorted_reversed(self) -> list[str]:
        """Each path spelt backwards, so that those with one ending stand together."""
        return sorted(path[::-1] for path in self._sorted)

    def under_any(self, surfaces: Iterable[str]) -> list[str]:
        """The files that any of the surfaces covers, in order."""
        found = set()
        for surface in surfaces:
            found.update(self.under(surface))
        return sorted(found)

    def _under(self, surface: str) -> list[str]:
        """The files that one surface covers, in order."""
        surface = normal_path(surface)
        if surface == ".":
            return self._sorted
        if is_glob(surface):
            candidates = self._near_glob(surface)
        else:
            itself = _between(self._sorted, surface, f"{surface}\0")
            candidates = itself + _beginning_with(self._sorted, f"{surface}/")
        return [path for path in candidates if covers(surface, path)]

    def _near_glob(self, glob: str) -> list[str]:
        """The files that a glob may cover: those that begin as it does, or those that end as it does if fewer."""
        pieces = re.split(r"\*\*/|[*?]", glob)
        by_beginning = _beginning_with(self._sorted, pieces[0])
        by_ending = _beginning_with(self._sorted_reversed, pieces[-1][::-1])
        if len(by_ending) < len(by_beginning):
            return sorted(path[::-1] for path in by_ending)
        return by_beginning


class SurfaceSet:
    """Some surfaces, arranged to say quickly whether any of them covers a path."""

    def __init__(self, surfaces: Iterable[str]) -> None:
        self._surfaces = set(surfaces)
        self._globs = [surface for surface in self._surfaces if is_glob(surface)]

    def __contains__(self, path: str) -> bool:
        if not self._surfaces.isdisjoint(plain_surfaces_over(path)):
            return True
        return any(covers(glob, path) for glob in self._globs)


def plain_surfaces_over(path: str) -> list[str]:
    """Every surface that covers a path without being a glob: itself, each folder above it, and `.`."""
    return [place or "." for place in upwards(path)]


def _beginning_with(ordered: list[str], beginning: str) -> list[str]:
    return _between(ordered, beginning, beginning + _LAST_CHARACTER)


def _between(ordered: list[str], first: str, end: str) -> list[str]:
    return ordered[bisect_left(ordered, first) : bisect_left(ordered, end)]
