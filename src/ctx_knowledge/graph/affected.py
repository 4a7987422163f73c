"""Finding the tests that a change may break. Each sort of evidence adds tests, and none takes any away."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.classes import class_of, folder_of, is_prose, is_pytest_module, is_test_module, suffix_of
from ctx_knowledge.graph.dependents import Dependent, Dependents
from ctx_knowledge.graph.grammars import GRAMMARS
from ctx_knowledge.graph.observed import NOT_OBSERVED
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.tiers import Related, Tier, tier_of
from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.extras import how_to_install
from ctx_knowledge.project.revisions import changed_since, present_files, repository_of

_COVERING_LAYERS = ("observed_coverage", "declared_crosscutting", "inferred_twin")


class Covering(NamedTuple):
    """The tests of a file, as one tier each for observed, declared and inferred evidence.

    The tests in `shared` depend on it only through a file that many tests share, such as `conftest.py`.
    """

    tiers: list[Tier]
    shared: Tier


class _DependentTests(NamedTuple):
    direct: list[Related]
    shared: list[Related]


def tests_covering(graph: Graph, path: str) -> Covering:
    return _covering(graph, path, _dependent_tests(graph, path))


def tests_covering_each(graph: Graph, paths: Sequence[str]) -> dict[str, Covering]:
    """The tests of several files. Those of one Go package have the same dependents, which are looked for once."""
    dependents = {}
    coverings = {}
    for path in paths:
        unit = _compiled_unit(path)
        if unit not in dependents:
            dependents[unit] = _dependent_tests(graph, path)
        coverings[path] = _covering(graph, path, dependents[unit])
    return coverings


def _compiled_unit(path: str) -> str:
    """The package of a Go source file. Any other file is a unit by itself."""
    if path.endswith(".go") and not is_test_module(path):
        return folder_of(path)
    return path


def _covering(graph: Graph, path: str, dependents: _DependentTests) -> Covering:
    inferred = _tests_named_for(graph, path) + dependents.direct
    tiers = [
        tier_of(_observed_tests(graph, path)),
        tier_of(_declared_tests(graph, path)),
        tier_of(inferred),
    ]
    return Covering(tiers=tiers, shared=tier_of(dependents.shared))


def _observed_tests(graph: Graph, path: str) -> Iterator[Related]:
    query = "SELECT source, count FROM edges WHERE target = ? AND layer = ? ORDER BY count DESC, source"
    for test, count in graph.rows(query, path, "observed_coverage"):
        yield Related(test, "observed_coverage", f"{counted(count, 'test')} there reached this")


def _declared_tests(graph: Graph, path: str) -> Iterator[Related]:
    for test in graph.sources_of(path, "declared_crosscutting"):
        yield Related(test, "declared_crosscutting", "its CROSSCUTTING_SCOPE covers this")


def _tests_named_for(graph: Graph, path: str) -> list[Related]:
    tests = []
    if _is_test(path):
        tests.append(Related(path, "inferred_twin", "is itself a test"))
    for test in graph.sources_of(path, "inferred_twin"):
        tests.append(Related(test, "inferred_twin", "named for this"))
    return tests


def _dependent_tests(graph: Graph, path: str) -> _DependentTests:
    tests = _DependentTests(direct=[], shared=[])
    for dependent in Dependents(graph, [path]).walk():
        if not _is_test(dependent.path):
            continue
        line = _how_it_depends(dependent, path)
        if dependent.shared or _only_starts_go_tests(graph, dependent.path):
            tests.shared.append(line)
        else:
            tests.direct.append(line)
    return tests


def _is_test(path: str) -> bool:
    return is_test_module(path) and class_of(path) == "test"


def _only_starts_go_tests(graph: Graph, path: str) -> bool:
    """Whether this file's only test function is `TestMain`, which sets up its package's tests and is none itself."""
    if not path.endswith(".go"):
        return False
    query = "SELECT name FROM symbols WHERE path = ? AND name GLOB 'Test*' AND kind = 'function'"
    return graph.column(query, path) == ["TestMain"]


def _how_it_depends(test: Dependent, path: str) -> Related:
    """Say how a test depends on `path`. Go compiles and imports packages, not files."""
    is_go = path.endswith(".go")
    if is_go and folder_of(test.path) == folder_of(path):
        return Related(test.path, "inferred_folder", "in the same package")
    if test.shared == path:
        reason = "never runs without this"
    elif test.shared:
        reason = f"tied to this only through {test.shared}"
    else:
        reason = "imports this package" if is_go else "imports this"
        if test.used != path:
            reason += f" through {test.used}"
    return Related(test.path, "inferred_import", reason)


def advice_on_tests(graph: Graph, paths: Sequence[str], tests: Sequence[Related]) -> list[str]:
    """What a list of the tests of `paths` may lack, in terms that suit their languages."""
    notes = []
    if not tests and not all(map(is_prose, paths)):
        notes.append("no test is known to cover this, which does not mean that none does")
    suffixes = {suffix_of(path) for path in paths}
    if "py" in suffixes and graph.state.observed == NOT_OBSERVED:
        notes.append("no test run has been observed; `pytest --ctx-observe` records one")
    if "rs" in suffixes:
        notes.append("tests inside a Rust source file are not listed; `cargo test` runs them too")
    return notes + _unread_languages(graph, paths)


def _unread_languages(graph: Graph, paths: Sequence[str]) -> list[str]:
    suffixes = {suffix_of(path) for path in paths if graph.outcome_of(path) == "missing"}
    notes = []
    for suffix in sorted(suffixes):
        note = f"the imports of .{suffix} files are not read, so tests that import this are unknown"
        if suffix in GRAMMARS:
            note += f"; {how_to_install('symbols')}"
        notes.append(note)
    return notes


def changed_files(top: Path, ref: str) -> list[str]:
    """The files of the whole repository that differ from the merge base with `ref`, as paths from `top`."""
    top = top.resolve()
    return [Path(os.path.relpath(path, top)).as_posix() for path in changed_since(repository_of(top), ref)]


def select_tests(graph: Graph, changed: list[str]) -> tuple[list[str], list[str]]:
    """The pytest files that a change may break, and the changed files that no test is known to cover.

    If there are any of those, every pytest file is selected.
    """
    every_test = _pytest_files(graph.project.top)
    selected, covered = _tests_and_covered(graph, changed, every_test)

    uncovered = [path for path in changed if path not in covered]
    unexplained = [path for path in uncovered if not _needs_no_test(graph, path)]
    if unexplained:
        return sorted(every_test), unexplained

    selected.update(test for test in every_test if _has_unknown_imports(graph, test))
    return sorted(selected), []


def _pytest_files(top: Path) -> set[str]:
    """The test files on the disk, with those that git does not track yet."""
    named = filter(is_pytest_module, present_files(top))
    return {path for path in named if os.path.lexists(top / path)}


def _has_unknown_imports(graph: Graph, path: str) -> bool:
    return not graph.knows(path) or graph.outcome_of(path) not in ("symbols", "links")


def _tests_and_covered(graph: Graph, changed: list[str], every_test: set[str]) -> tuple[set[str], set[str]]:
    """The tests that cover any of the changed files, and the files that at least one of them covers."""
    known = [path for path in changed if graph.knows(path)]
    selected, covered = _dependent_pytest_files(graph, known, every_test)
    for path in known:
        tests = _tests_with_an_edge_to(graph, path) & every_test
        if tests:
            selected.update(tests)
            covered.add(path)
    return selected, covered


def _dependent_pytest_files(graph: Graph, changed: list[str], every_test: set[str]) -> tuple[set[str], set[str]]:
    """The tests that are changed or depend on a changed file, and all the files through which they do."""
    dependents = Dependents(graph, changed)
    reached = [dependent.path for dependent in dependents.walk()]
    tests = every_test.intersection(changed + reached)
    # Walking back from the tests finds what they cover in one pass, however many files have changed.
    return tests, _reachable_from(tests, steps=dependents.reached_from)


def _reachable_from(starts: Iterable[str], steps: Mapping[str, list[str]]) -> set[str]:
    found = set(starts)
    queue = list(found)
    for path in queue:
        new = set(steps.get(path, ())) - found
        found.update(new)
        queue.extend(new)
    return found


def _tests_with_an_edge_to(graph: Graph, path: str) -> set[str]:
    """The tests that were seen to reach a file, that declare it, or that are named for it."""
    tests = set()
    for layer in _COVERING_LAYERS:
        tests.update(graph.sources_of(path, layer))
    return tests


def _needs_no_test(graph: Graph, path: str) -> bool:
    return is_prose(path) or is_pytest_module(path) or path.startswith(f"{graph.project.context.name}/")
