"""What test runs have seen: for each test, the files that it reached."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from ctx_knowledge.graph.store import Edge
from ctx_knowledge.project.cache import CACHE_NAME, cache_in

# `None` stands for a test that is known, and has never run under observation.
Observations = dict[str, list[str] | None]
_NAME = "observed.json"


def load_observations(top: Path) -> Observations:
    try:
        return dict(json.loads((top / CACHE_NAME / _NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def save_observations(top: Path, run: Mapping[str, list[str] | None], whole_files: Collection[str]) -> None:
    """Add a run to the earlier ones. For `whole_files` it lists every test that there now is."""
    earlier = load_observations(top)
    kept = {test: files for test, files in earlier.items() if file_of(test) not in whole_files}
    seen_before = {file_of(test) for test in earlier}
    unlisted = {f"{file_of(test)}::*": None for test in run if file_of(test) not in {*whole_files, *seen_before}}
    merged = kept | unlisted | {test: earlier.get(test) if files is None else files for test, files in run.items()}
    (cache_in(top) / _NAME).write_text(json.dumps(merged), encoding="ascii")


def observed_edges(top: Path, paths: Collection[str]) -> tuple[list[Edge], str]:
    """The edges, and whether they come from all of the tests."""
    observations = {test: files for test, files in load_observations(top).items() if file_of(test) in paths}
    counts = Counter((file_of(test), path) for test, files in observations.items() for path in files or ())
    edges = [Edge(*pair, "observed_coverage", count, 1.0, "") for pair, count in counts.items() if pair[1] in paths]
    partly = {file_of(test) for test, files in observations.items() if files is None}
    seen, modules = set(map(file_of, observations)) - partly, set(filter(is_pytest_module, paths))
    if not any(files is not None for files in observations.values()):
        return [], "none: no test run has been observed"
    lacking = (modules | partly) - seen
    return (edges, f"partial: {len(seen)} of {len(seen | lacking)} test files were run in full" if lacking else "whole")


def file_of(test: str) -> str:
    return test.partition("::")[0]


def is_pytest_module(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))
