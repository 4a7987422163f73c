"""The tests that a change should turn red. Every layer adds to them, and none takes any away."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, is_prose, is_test_module
from ctx_knowledge.graph.observed import is_pytest_module
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.related import Related
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.git import git, split_paths
from ctx_knowledge.project.revisions import merge_base, repository_of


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
    """For what differs from the merge base with `ref`, committed or not."""
    top = graph.project.top
    base = merge_base(repository_of(top), ref)
    changed = split_paths(git(top, "ls-files", "-z", "--others", "--exclude-standard", *([] if base else ["--cached"])))
    if base:
        changed += split_paths(git(top, "diff", "--name-only", "--no-renames", "--relative", "-z", base, "--"))
    every = {
        p for p in split_paths(git(top, "ls-files", "-z")) + changed if is_pytest_module(p) and (top / p).is_file()
    }
    tests, unexplained = {path for path in every if path in changed or not graph.knows(path)}, []
    # A file that has changed since the build may import more than the graph knows.
    for path in dict.fromkeys([*changed, *(path for path in graph.stale() if changed)]):
        found = (
            {line.path for tier in covering_tiers(graph, path) for line in tier} & every if graph.knows(path) else set()
        )
        tests |= found
        if (
            not (
                found or is_prose(path) or (top / path).is_relative_to(graph.project.context) or is_pytest_module(path)
            )
            and path in changed
        ):
            unexplained.append(path)
    return Selection(sorted(every if unexplained else tests), sorted(set(changed)), sorted(unexplained))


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
