"""What test runs have seen: for each test, the files that it reached."""

import json
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ctx_knowledge.graph.classes import is_pytest_module
from ctx_knowledge.graph.store import Edge
from ctx_knowledge.project.cache import cache_in, cache_path
from ctx_knowledge.project.stamps import checksum_of

# The files that each test reached, by its name (`path::test`). `None` is for a test that has never been observed.
Observations = dict[str, list[str] | None]

NOT_OBSERVED = "none: no test run has been observed"
DAMAGED = "none: the record of test runs is damaged; `pytest --ctx-observe` makes a new one"
_NAME = "observed.json"


def observations_version(top: Path) -> str:
    """A value that changes when a test run is recorded."""
    return checksum_of(cache_path(top) / _NAME)


def load_observations(top: Path) -> Observations | None:
    """What has been recorded, or `None` if the record is damaged."""
    try:
        record = json.loads((cache_path(top) / _NAME).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError):
        return None
    if isinstance(record, dict) and all(map(_is_list_of_files, record.values())):
        return record
    return None


def _is_list_of_files(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(path, str) for path in value)
    return value is None


def save_observations(top: Path, run: Observations, whole_files: Collection[str]) -> None:
    """Add a run to the earlier ones. For `whole_files`, the run lists every test that there now is."""
    from ctx_knowledge.project.whole_files import replace_file

    earlier = load_observations(top) or {}
    merged = {test: files for test, files in earlier.items() if file_of(test) not in whole_files}
    known_files = {file_of(test) for test in earlier}.union(whole_files)
    for test, files in run.items():
        if file_of(test) not in known_files:
            merged[f"{file_of(test)}::*"] = None  # This file may have other tests, which nobody has listed.
        if files is None:
            merged[test] = earlier.get(test)
        else:
            merged[test] = files
    replace_file(cache_in(top) / _NAME, json.dumps(merged))


def observed_edges(top: Path, paths: Collection[str]) -> tuple[list[Edge], str]:
    """An edge from each test file to each of `paths` that it reached, and how many of the tests have been observed."""
    record = load_observations(top)
    if record is None:
        return [], DAMAGED
    record = {test: reached for test, reached in record.items() if file_of(test) in paths}
    return _edges_in(record, paths), _completeness_of(record, paths)


def _edges_in(record: Observations, paths: Collection[str]) -> list[Edge]:
    counts: Counter[tuple[str, str]] = Counter()
    for test, reached in record.items():
        if reached:
            file = file_of(test)
            counts.update((file, path) for path in reached if path in paths)
    return [Edge(file, path, "observed_coverage", times) for (file, path), times in counts.items()]


def _completeness_of(record: Observations, paths: Collection[str]) -> str:
    """`whole`, or else `partial:` or `none:` and the reason."""
    ran = set()
    partly_unrun = set()
    for test, reached in record.items():
        if reached is None:
            partly_unrun.add(file_of(test))
        else:
            ran.add(file_of(test))
    if not ran:
        return NOT_OBSERVED

    in_full = ran - partly_unrun
    test_files = ran | partly_unrun | set(filter(is_pytest_module, paths))
    if in_full == test_files:
        return "whole"
    return f"partial: {len(in_full)} of {len(test_files)} test files were run in full"


def file_of(test: str) -> str:
    return test.partition("::")[0]
