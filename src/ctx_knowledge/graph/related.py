"""The files that relate to one, each with its evidence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

from ctx_knowledge.graph.classes import folder_of, subject_of
from ctx_knowledge.graph.likelihood import Activity, Commit, likely_partners
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.project.errors import counted


class Related(NamedTuple):
    """`layer` is the strongest that spoke. `reason` gives them all."""

    path: str
    layer: str
    reason: str


def tiers_for(graph: Graph, path: str) -> list[list[Related]]:
    """What was observed, what was declared and what is likely, each best first."""
    return [list(_observed(graph, path)), list(_declared(graph, path)), list(_likely(graph, path))]


def best_of(tiers: Sequence[Sequence[Related]], limit: int) -> tuple[list[Related], int]:
    """One line a path, and how many paths were cut. The tiers take turns, so that a wide one buries no other."""
    turns = dict.fromkeys(line.path for line in chain.from_iterable(zip_longest(*tiers)) if line)
    chosen = set(list(turns)[: limit or None])
    lines: dict[str, list[Related]] = defaultdict(list)
    for line in (line for line in chain.from_iterable(tiers) if line.path in chosen):
        lines[line.path].append(line)
    merged = [
        own[0]._replace(reason="; ".join(list(dict.fromkeys(line.reason for line in own))[:3]))
        for own in lines.values()
    ]
    return merged, len(turns) - len(chosen)


def _observed(graph: Graph, path: str) -> Iterator[Related]:
    for source, target, count in graph.rows(
        "SELECT source, target, count FROM edges WHERE layer = 'observed_coverage' AND (source = ?1 OR target = ?1)"
        " ORDER BY count DESC, source, target",
        path,
    ):
        reason = (
            f"{counted(count, 'test')} there reached this"
            if target == path
            else f"reached by {counted(count, 'test')} here"
        )
        yield Related(source if target == path else target, "observed_coverage", reason)


def _declared(graph: Graph, path: str) -> Iterator[Related]:
    """The narrowest claims first."""
    crosscutting = "FROM edges WHERE layer = 'declared_crosscutting' AND"
    for test in graph.column(f"SELECT source {crosscutting} target = ?", path):
        yield Related(test, "declared_crosscutting", "its CROSSCUTTING_SCOPE covers this")
    for other, layer, owner in graph.rows(
        "SELECT other.path, layer, owner FROM claims AS own JOIN claims AS other USING (layer, owner)"
        " WHERE own.path = ? AND other.path != own.path ORDER BY own.size, other.path",
        path,
    ):
        yield Related(other, layer, f"both in the {'scope' if layer == 'declared_scope' else 'surface'} of {owner}")
    for target in graph.column(f"SELECT target {crosscutting} source = ?", path):
        yield Related(target, "declared_crosscutting", "in this test's CROSSCUTTING_SCOPE")


def _likely(graph: Graph, path: str) -> Iterator[Related]:
    total = graph.column("SELECT count(*) FROM commits")[0]
    commits = [
        Commit(total - number, size, paths.split("\x01"))
        for number, size, paths in graph.rows(
            "SELECT number, size, (SELECT group_concat(path, char(1)) FROM touches WHERE number = own.number)"
            " FROM touches AS own JOIN commits USING (number) WHERE own.path = ?",
            path,
        )
    ]
    twins = graph.column("SELECT path FROM artifacts WHERE subject = ? AND path != ?", subject_of(path), path)
    neighbours = graph.column("SELECT path FROM artifacts WHERE folder = ? AND path != ?", folder_of(path), path)
    edges = "FROM edges WHERE layer = 'inferred_import' AND"
    imports = dict.fromkeys(graph.column(f"SELECT source {edges} target = ?", path), "imports this")
    imports |= dict.fromkeys(graph.column(f"SELECT target {edges} source = ?", path), "imported here")
    activity = _activity(graph, {*twins, *neighbours}.union(*(commit.paths for commit in commits)), total)
    # The project's memory is committed along with everything, and reaches an answer by its anchors instead.
    memory = f"{graph.project.context.name}/"
    for other, layers, together in likely_partners(path, commits, activity, twins, neighbours, imports):
        if path.startswith(memory) or not other.startswith(memory):
            yield Related(other, *_evidence(tuple(layers), together, len(commits), imports.get(other, "")))


@lru_cache
def _evidence(layers: tuple[str, ...], together: int, commits: int, direction: str) -> tuple[str, str]:
    """The strongest layer, and every layer's reason. After a big commit, thousands of files have the same."""
    reasons = {
        "git_cochange": f"changed together in {together} of {counted(commits, 'commit')}",
        "inferred_import": direction,
        "inferred_twin": "same name",
        "inferred_folder": "same folder",
    }
    spoke = [layer for layer in reasons if layer in layers]
    return spoke[0], ", ".join(reasons[layer] for layer in spoke)


def _activity(graph: Graph, paths: Iterable[str], total: int) -> dict[str, Activity]:
    rows = graph.rows(
        "SELECT path, count(number), max(number) FROM artifacts LEFT JOIN touches USING (path)"
        " WHERE path IN (SELECT value FROM json_each(?)) GROUP BY path",
        json.dumps(list(paths)),
    )
    return {path: Activity(count / max(1, total), total - (last or total)) for path, count, last in rows}
