"""The tests that a change should turn red. Every layer adds to them, and none takes any away."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, is_prose, is_test_module
from ctx_knowledge.graph.observed import is_pytest_module
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.related import Related
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.revisions import changed_since, present_files, repository_of


class Selection(NamedTuple):
    """`unexplained` are changed files that no test is known to cover. If there are any, `tests` is all of them."""

    tests: list[str]
    changed: list[str]
    unexplained: list[str]


def covering_tiers(graph: Graph, path: str) -> list[list[Related]]:
    def sources(layer: str) -> list[tuple[str, int]]:
        return graph.rows(
            "SELECT source, count FROM edges WHERE target = ? AND layer = ? ORDER BY count DESC, source", path, layer
        )

    observed = [
        Related(t, "observed_coverage", f"{counted(n, 'test')} there reached this")
        for t, n in sources("observed_coverage")
    ]
    declared = [
        Related(t, "declared_crosscutting", "its CROSSCUTTING_SCOPE covers this")
        for t, _ in sources("declared_crosscutting")
    ]
    itself = [Related(path, "inferred_twin", "is itself a test")] * (is_test_module(path) and class_of(path) == "test")
    twins = [Related(test, "inferred_twin", "named for this") for test, _ in sources("inferred_twin")]
    return [observed, declared, [*itself, *twins, *_importers(graph, path)]]


def select_tests(graph: Graph, ref: str) -> Selection:
    """For what differs from the merge base with `ref`, committed or not, anywhere in the repository."""
    top = graph.project.top.resolve()
    changed = [Path(os.path.relpath(path, top)).as_posix() for path in changed_since(repository_of(top), ref)]
    every = {path for path in present_files(top) if is_pytest_module(path) and (top / path).is_file()}

    def covering(path: str) -> set[str]:
        return (
            {line.path for tier in covering_tiers(graph, path) for line in tier} & every if graph.knows(path) else set()
        )

    def is_harmless(path: str) -> bool:
        return is_prose(path) or is_pytest_module(path) or path.startswith(f"{graph.project.context.name}/")

    # A file that has changed since the build may import more than the graph knows.
    found = {path: covering(path) for path in {*changed, *(graph.stale() if changed else ())}}
    unexplained = [path for path in changed if not (found[path] or is_harmless(path))]
    tests = {path for path in every if path in found or not graph.knows(path)}.union(*found.values())
    return Selection(sorted(every if unexplained else tests), changed, unexplained)


def _importers(graph: Graph, path: str) -> Iterator[Related]:
    """Tests that import the file, through any number of others, nearest first."""
    through, queue = {path: ""}, [path]
    for module in queue:
        name, folder = module.rpartition("/")[2], folder_of(module)
        # These run for everything beneath them, and a Go package is compiled as one.
        if name in ("conftest.py", "__init__.py") or name.endswith(".go"):
            inside = "folder = ?1" if name.endswith(".go") else "(?1 = '' OR instr(folder || '/', ?1 || '/') = 1)"
            users = graph.column(f"SELECT path FROM artifacts WHERE {inside} AND class IN ('code', 'test')", folder)
        else:
            users = []
        users += graph.column("SELECT source FROM edges WHERE target = ? AND layer = 'inferred_import'", module)
        for user in (user for user in dict.fromkeys(users) if user not in through):
            through[user] = "" if module == path else module
            queue.append(user)
            if is_test_module(user):
                yield Related(
                    user, "inferred_import", f"imports this through {module}" if through[user] else "imports this"
                )
