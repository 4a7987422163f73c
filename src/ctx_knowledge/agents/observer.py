"""Recording, with coverage.py, the files that each test reaches in its own process and in those that it starts."""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ctx_knowledge.graph.observed import file_of, save_observations
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.extras import require_extra
from ctx_knowledge.project.locate import project_or_repository

# A child process names its test by reading the variable as it starts. Only the C tracer can switch contexts.
_SETTINGS = """
[run]
data_file = {folder}/coverage
parallel = true
core = ctrace
context = ${{CTX_OBSERVED_TEST-}}
include = {top}/*
omit = */site-packages/*
disable_warnings = no-data-collected, already-imported
"""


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
        self._settings = self._folder / "settings.ini"
        if not shared:
            escaped = {
                name: path.as_posix().replace("$", "$$")
                for name, path in (("folder", self._folder), ("top", top))
            }
            self._settings.write_text(_SETTINGS.format(**escaped), encoding="utf-8")
        self._coverage = Coverage(config_file=self._settings, data_file=None, data_suffix=False)
        self._ran: dict[str, bool] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["ctx_folder"] = str(self._folder)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._ran[self._name(item)] = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        name = self._name(item)
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("CTX_OBSERVED_TEST", name)
            environment.setenv("COVERAGE_PROCESS_START", str(self._settings))
            # A pytest that this test starts is part of the test, and no run of its own.
            for inherited in ("COVERAGE_PROCESS_CONFIG", "CTX_OBSERVE"):
                environment.delenv(inherited, raising=False)
            self._coverage.start()
            self._coverage.switch_context(name)
            try:
                return (yield)
            finally:
                self._coverage.stop()
                self._ran[name] = True

    def pytest_sessionfinish(self) -> None:
        reached = self._reached([self._coverage.get_data()]) if any(self._ran.values()) else {}
        run = {name: sorted(reached.get(name, ())) if ran else None for name, ran in self._ran.items()}
        (self._folder / f"{os.getpid()}.json").write_text(json.dumps(run), encoding="ascii")

    def pytest_unconfigure(self) -> None:
        if self._is_worker:
            return
        from coverage import CoverageData

        children = [CoverageData(path) for path in self._folder.glob("coverage.*")]
        reached = self._reached(children)
        run: dict[str, list[str] | None] = {}
        for path in self._folder.glob("*.json"):
            for name, files in json.loads(path.read_bytes()).items():
                run[name] = run.get(name) if files is None else sorted({*files, *reached.get(name, ())})
        by_name = any("::" in argument for argument in self._config.args)
        save_observations(self._top, run, () if by_name else set(map(file_of, run)))
        shutil.rmtree(self._folder, ignore_errors=True)

    def _name(self, item: pytest.Item) -> str:
        return f"{self._relative(item.path)}::{item.nodeid.partition('::')[2]}"

    def _relative(self, path: "str | Path") -> str:
        return Path(os.path.relpath(os.path.realpath(path), self._top)).as_posix()

    def _reached(self, records: list[Any]) -> dict[str, set[str]]:
        reached = defaultdict(set)
        for data in records:
            data.read()
            for path in data.measured_files():
                for name in {name for names in data.contexts_by_lineno(path).values() for name in names}:
                    reached[name].add(self._relative(path))
        return reached
