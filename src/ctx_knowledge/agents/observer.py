"""Recording the files that each test reaches: by coverage.py here, and by `_ctx_observe` in the processes it starts."""

import json
import os
import shutil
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
    """Under xdist each worker writes to the controller's folder, and the controller gathers it all."""

    def __init__(self, config: pytest.Config, top: Path) -> None:
        from coverage import Coverage

        self._config, self._top = config, top
        shared = getattr(config, "workerinput", {}).get("ctx_folder")
        self._is_worker, self._folder = bool(shared), Path(shared or tempfile.mkdtemp(prefix="ctx-observe-"))
        self._coverage = Coverage(data_file=None, config_file=False, include=f"{top}/*", omit="*/site-packages/*")
        self._coverage.set_option("run:core", "ctrace")  # No other can tell one test's lines from the next's.
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "already-imported"])
        self._relative = cache(lambda path: Path(os.path.relpath(os.path.realpath(path), top)).as_posix())
        self._collected: list[str] = []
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
        reached = defaultdict(set)
        data = self._coverage.get_data()
        for path in data.measured_files():
            for name in {name for names in data.contexts_by_lineno(path).values() for name in names}:
                reached[name].add(self._relative(path))
        for name, record in self._records.items():
            loaded = set(record.read_bytes().splitlines()) if record.exists() else ()
            reached[name].update(self._relative(os.fsdecode(path)) for path in loaded)
        run = {name: sorted(reached[name]) if name in self._records else None for name in self._collected}
        (self._folder / f"{os.getpid()}.json").write_text(json.dumps(run), encoding="ascii")

    def pytest_unconfigure(self) -> None:
        if self._is_worker:
            return
        run: Observations = {}
        for path in self._folder.glob("*.json"):
            run |= {
                name: run.get(name) if files is None else files for name, files in json.loads(path.read_bytes()).items()
            }
        by_name = any("::" in argument for argument in self._config.args)
        save_observations(self._top, run, () if by_name else set(map(file_of, run)))
        shutil.rmtree(self._folder, ignore_errors=True)

    def _name(self, item: pytest.Item) -> str:
        return f"{self._relative(item.path)}::{item.nodeid.partition('::')[2]}"
