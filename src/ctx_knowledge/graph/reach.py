"""For a packet: the files to read and the tests to run, given the surfaces (paths and globs) of a piece of work."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.graph.affected import advice_on_tests, tests_covering_each
from ctx_knowledge.graph.likelihood import FAINT
from ctx_knowledge.graph.opening import has_graph, with_graph
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.related import tiers_for
from ctx_knowledge.graph.tiers import Related, Tier, best_of, in_turns, joined
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.project.locate import Project

# A surface may be a folder of thousands of files, and each costs a question of its own.
_MOST_FILES_ASKED = 12


class Reach(NamedTuple):
    """What a piece of work will touch, beyond its own surface. `omitted` counts the `files` and `tests` cut."""

    files: list[Related]
    tests: list[Related]
    omitted: dict[str, int]
    notes: list[str]


def reach_of(
    project: Project, surfaces: Sequence[str], limit: int, *, build: bool = True, index_version: str = ""
) -> Reach:
    """At most `limit` files and as many tests, or all for 0.

    The graph is refreshed first. Where there is none it is built, which can take seconds, unless `build` is false.
    """
    if not surfaces:
        return _unknown("with no Surface, the files and tests are unknown; `ctx task set ID --surface PATH`")
    if not build and not has_graph(project):
        return _unknown("the files and tests are unknown until the graph is built, which `ctx packet` does")
    return with_graph(project, lambda graph: _reach_in(graph, surfaces, limit), index_version)


def _unknown(note: str) -> Reach:
    return Reach(files=[], tests=[], omitted={}, notes=[note])


def _reach_in(graph: Graph, surfaces: Sequence[str], limit: int) -> Reach:
    own, notes = _files_of(graph, surfaces)
    asked = own[:_MOST_FILES_ASKED]
    if len(asked) < len(own):
        notes.append(f"only {len(asked)} of the surface's {len(own):,} files were consulted")

    coverings = tests_covering_each(graph, asked)
    direct = _tier_by_tier({path: covering.tiers for path, covering in coverings.items()})
    shared = joined({path: covering.shared for path, covering in coverings.items()})
    tests, tests_cut = best_of(direct, limit, last_resort=shared)

    already_named = {*own, *(line.path for line in tests)}
    related = _tier_by_tier(tiers_for(graph, asked, floor=FAINT), without=already_named)
    files, files_cut = best_of(related, limit)

    notes += graph.notes()
    notes += advice_on_tests(graph, asked, tests)
    return Reach(files=files, tests=tests, omitted={"files": files_cut, "tests": tests_cut}, notes=notes)


def _files_of(graph: Graph, surfaces: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files under the surfaces, one from each in turn, and a note on each surface that is gone or has moved."""
    on_disk = Surfaces(graph.project.top)
    files_by_surface = []
    notes = []
    for surface in dict.fromkeys(surfaces):
        files = graph.paths.under(surface)
        if not files:
            now = on_disk.now_at(surface) or surface
            files = graph.paths.under(now)
            if not files:
                notes.append(f"{now} is not in the graph")
            if now != surface:
                notes.append(f"{surface} is now {now}; `ctx drift` gives the fix")
        files_by_surface.append(files)
    return list(dict.fromkeys(in_turns(files_by_surface))), notes


def _tier_by_tier(answers: Mapping[str, list[Tier]], without: Collection[str] = ()) -> list[Tier]:
    """Join the answers about several files, tier by tier."""
    tiers = []
    for same_tier in zip(*answers.values(), strict=True):
        tiers.append(joined(dict(zip(answers, same_tier, strict=True)), without))
    return tiers
