"""Recording the files that each test reaches.

coverage.py traces the test's own process. The `_ctx_observe` module notes what is loaded by any process that it starts.
"""

import json
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from ctx_knowledge.graph.observed import Observations, file_of, save_observations
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.extras import require_extra
from ctx_knowledge.project.locate import project_or_repository


def start_observing(config: pytest.Config) -> None:
    try:
        require_extra("observe")
        top = project_or_repository(config.rootpath).top.resolve()
    except CtxError as error:
        raise pytest.UsageError(f"--ctx-observe: {error}") from None
    config.pluginmanager.register(_Observer(config, top))


class _Observer:
    """The pytest plugin. Under xdist the workers write to the controller's folder, and the controller joins it all."""

    def __init__(self, config: pytest.Config, top: Path) -> None:
        from coverage import Coverage

        self._config = config
        self._top = top
        controllers_folder = getattr(config, "workerinput", {}).get("ctx_folder")
        self._is_worker = bool(controllers_folder)
        self._folder = Path(controllers_folder or tempfile.mkdtemp(prefix="ctx-observe-"))
        self._coverage = Coverage(data_file=None, config_file=False, include=f"{top}/*", omit="*/site-packages/*")
        self._coverage.set_option("run:core", "ctrace")  # No other can tell one test's lines from the next's.
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "already-imported"])
        self._relative = cache(self._relative_to_top)
        self._collected: list[str] = []
        # For each test that ran, the file in which the processes that it starts note what they load.
        self._records: dict[str, Path] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["ctx_folder"] = str(self._folder)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(self._name(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        name = self._name(item)
        record = self._records.setdefault(name, self._folder / f"{os.getpid()}-{len(self._records)}.txt")
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("CTX_OBSERVED_RECORD", str(record))
            environment.setenv("CTX_OBSERVED_TOP", f"{self._top}{os.sep}")
            environment.delenv("CTX_OBSERVE", raising=False)  # A pytest that this test starts is part of the test.
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Iterator[None]:
        """Tracing slows everything, so it is off while pytest does its own work between a test's phases."""
        self._coverage.start()
        self._coverage.switch_context(self._name(item))
        try:
            return (yield)
        finally:
            self._coverage.stop()

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    def pytest_sessionfinish(self) -> None:
        traced = self._traced_files()
        run: Observations = {}
        for name in self._collected:
            if name in self._records:
                run[name] = sorted(traced[name] | self._loaded_files(name))
            else:
                run[name] = None
        (self._folder / f"{os.getpid()}.json").write_text(json.dumps(run), encoding="ascii")

    def pytest_unconfigure(self) -> None:
        if self._is_worker:
            return
        run = self._gather_runs()
        shutil.rmtree(self._folder, ignore_errors=True)

        # Where tests were picked by name, their files may have others that pytest never listed.
        whole_files = set()
        if not any("::" in argument for argument in self._config.args):
            whole_files = {file_of(name) for name in run}
        try:
            save_observations(self._top, run, whole_files)
        except (CtxError, OSError) as error:
            print(f"--ctx-observe: this run was not recorded: {error}", file=sys.stderr)

    def _gather_runs(self) -> Observations:
        """Join what each pytest process wrote to the folder."""
        run: Observations = {}
        for path in self._folder.glob("*.json"):
            for name, files in json.loads(path.read_bytes()).items():
                if run.get(name) is None:  # Every worker lists every test, and only one has run it.
                    run[name] = files
        return run

    def _traced_files(self) -> dict[str, set[str]]:
        """For each test, the files whose lines it ran in this process."""
        files = defaultdict(set)
        data = self._coverage.get_data()
        for path in data.measured_files():
            for names in data.contexts_by_lineno(path).values():
                for name in names:
                    files[name].add(self._relative(path))
        return files

    def _loaded_files(self, name: str) -> set[str]:
        """The files that were loaded by the processes that a test started."""
        record = self._records[name]
        if not record.exists():
            return set()
        return {self._relative(os.fsdecode(line)) for line in record.read_bytes().splitlines()}

    def _name(self, item: pytest.Item) -> str:
        within_file = item.nodeid.partition("::")[2]
        return f"{self._relative(str(item.path))}::{within_file}"

    def _relative_to_top(self, path: str) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self._top)).as_posix()
