"""Before editing a file: what to read, which tests should go red, and what is already known about it."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from ctx_knowledge.graph.affected import covering_tiers
from ctx_knowledge.graph.reading import Graph, NoGraph, Symbol, with_graph
from ctx_knowledge.graph.related import Related, best_of, tiers_for
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import covers
from ctx_knowledge.project.text import clipped
from ctx_knowledge.recall.index import with_index
from ctx_knowledge.recall.routing import Routed, route

_MOST_ENTRIES = 5
_MOST_SYMBOLS = 12
_MOST_SURFACE_FILES = 12


class Answer(NamedTuple):
    """`symbols` is `None` unless they were asked for and could be read."""

    path: str
    known: bool
    related: list[Related]
    omitted: int
    stale: list[str]
    notes: list[str]
    symbols: list[Symbol] | None = None
    knowledge: Sequence[Routed] = ()

    def as_json(self) -> dict[str, object]:
        entries = [{"id": k.entry.id, "title": k.entry.title, "anchors": k.reasons} for k in self.knowledge]
        symbols = [{"name": s.name, "kind": s.kind, "line": s.line} for s in self.symbols or ()]
        defined = {"symbols": symbols[:_MOST_SYMBOLS], "symbols_omitted": len(symbols[_MOST_SYMBOLS:])}
        return {
            "path": self.path,
            "known": self.known,
            "related": [line._asdict() for line in self.related],
            "knowledge": entries[:_MOST_ENTRIES],
            "stale": self.stale,
            "omitted": self.omitted,
            "knowledge_omitted": len(entries[_MOST_ENTRIES:]),
            "notes": self.notes,
        } | ({} if self.symbols is None else defined)

    def lines(self) -> Iterator[str]:
        yield self.path if self.known else f"{self.path} is not in the graph: unknown, not unrelated"
        if self.symbols is not None:
            names = [f"{symbol.name}:{symbol.line}" for symbol in self.symbols]
            more = f" and {len(names) - _MOST_SYMBOLS} more" if len(names) > _MOST_SYMBOLS else ""
            yield f"  defines: {', '.join(names[:_MOST_SYMBOLS]) or 'nothing'}{more}"
        yield from (f"  {line.path} ({line.reason})" for line in self.related)
        if self.omitted:
            yield f"  and {self.omitted:,} more; raise --limit"
        for found in self.knowledge[:_MOST_ENTRIES]:
            why = "; ".join([*found.anchors, *found.warnings])
            yield f"known: {found.entry.id} {clipped(found.entry.title, 100)} ({why})"
        if len(self.knowledge) > _MOST_ENTRIES:
            yield f"known: {len(self.knowledge) - _MOST_ENTRIES} more; `ctx agent --path PATH` has them"
        if self.stale:
            yield f"stale, changed since `ctx graph build`: {', '.join(self.stale)}"
        yield from (f"note: {note}" for note in self.notes)


class Reach(NamedTuple):
    """What a piece of work will touch, beyond its own surface."""

    files: list[Related]
    tests: list[Related]
    omitted: dict[str, int]
    notes: list[str]


def about_file(project: Project, path: str, limit: int, *, affects: bool = False, symbols: bool = False) -> Answer:
    def ask(graph: Graph) -> Answer:
        if not graph.knows(path):
            return Answer(path, False, [], 0, [], [_how_to_know(project, path)])
        related, omitted = best_of((covering_tiers if affects else tiers_for)(graph, path), limit)
        notes = graph.notes() + (_coverage_notes(graph, related) if affects else [])
        stale = graph.stale([path, *(line.path for line in related)])
        return Answer(path, True, related, omitted, stale, notes, graph.definitions_in(path) if symbols else None)

    try:
        answer = with_graph(project, ask)
    except NoGraph as error:
        answer = Answer(path, False, [], 0, [], [str(error)])
    (routed, withheld), gaps = with_index(project, lambda index: (route(index, [path]), index.gaps))
    notes = [f"entries withheld as stale: {len(withheld)}"] * bool(withheld)
    return answer._replace(knowledge=routed, notes=[*answer.notes, *notes, *gaps])


def reach_of(project: Project, surfaces: Sequence[str], limit: int) -> Reach:
    def ask(graph: Graph) -> Reach:
        paths = graph.column("SELECT path FROM artifacts")
        now = {surface: Surfaces(project.top).now_at(surface) or surface for surface in surfaces}
        covered = {surface: [path for path in paths if covers(surface, path)] for surface in now.values()}
        own = list(dict.fromkeys(path for path in chain.from_iterable(zip_longest(*covered.values())) if path))
        notes = [f"{surface} is not in the graph" for surface, found in covered.items() if not found]
        notes += [f"{old} is now {new}; `ctx drift` gives the fix" for old, new in now.items() if old != new]
        if len(own) > _MOST_SURFACE_FILES:
            notes.append(f"only {_MOST_SURFACE_FILES} of the surface's {len(own):,} files were consulted")
        asked = own[:_MOST_SURFACE_FILES]
        tests, cut_tests = best_of(_joined(asked, [covering_tiers(graph, path) for path in asked], set()), limit)
        named = {*own, *(line.path for line in tests)}
        files, cut_files = best_of(_joined(asked, [tiers_for(graph, path) for path in asked], named), limit)
        stale = graph.stale([*asked, *(line.path for line in (*files, *tests))])
        notes += [*graph.notes(), *_coverage_notes(graph, tests)]
        notes += [f"stale, changed since `ctx graph build`: {', '.join(stale)}"] * bool(stale)
        return Reach(files, tests, {"files": cut_files, "tests": cut_tests}, notes)

    if not surfaces:
        return Reach([], [], {}, ["with no Surface, the files and tests are unknown; `ctx task set ID --surface PATH`"])
    try:
        return with_graph(project, ask)
    except NoGraph as error:
        return Reach([], [], {}, [f"the files and tests are unknown: {error}"])


def _how_to_know(project: Project, path: str) -> str:
    if (project.top / path).is_dir():
        return "name a file, not a folder"
    if (project.top / path).exists():
        return "run `ctx graph build`, after `git add` if the file is new"
    now = Surfaces(project.top).now_at(path)
    return f"it is now {now}" if now else "there is no such file; once git has it, run `ctx graph build`"


def _joined(paths: list[str], answers: list[list[list[Related]]], without: set[str]) -> list[list[Related]]:
    """Tier by tier, the answers for several files taking turns. Each reason says which file it is about."""
    tiers: list[list[Related]] = []
    for same_tier in zip(*answers, strict=True):
        tiers.append([])
        for lines in zip_longest(*same_tier):
            for path, line in zip(paths, lines, strict=True):
                if line and line.path not in without:
                    tiers[-1].append(line._replace(reason=f"{path}: {line.reason}") if len(paths) > 1 else line)
    return tiers


def _coverage_notes(graph: Graph, tests: list[Related]) -> list[str]:
    notes = ["no test is known to cover this, which does not mean that none does"] * (not tests)
    return notes + ["no test run has been observed; `pytest --ctx-observe` records one"] * graph.meta(
        "observed"
    ).startswith("none")
