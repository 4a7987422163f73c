import io
import json
import os
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from ctx_knowledge.cli.app import run
from tests.support import HEAD, TOP, commit, files_in, git, write

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Ctx:
    """The command line, run in this process. A call expects success unless told otherwise."""

    def __call__(self, *arguments, stdin="", status=0):
        stdin = stdin if isinstance(stdin, str | bytes) else json.dumps(stdin)
        piped = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
        out, err = io.TextIOWrapper(io.BytesIO()), io.TextIOWrapper(io.BytesIO())
        # A fault of ours is then a traceback, and cannot pass for a refusal. A hook has tests of its own for that.
        debug = mock.patch.dict(os.environ, {} if arguments[:1] == ("hook",) else {"CTX_DEBUG": "1"})
        with mock.patch("sys.stdin", piped), debug, redirect_stdout(out), redirect_stderr(err):
            code = run([str(argument) for argument in arguments])
        result = Result(code, *(stream.detach().getvalue().decode() for stream in (out, err)))
        assert status in (code, None), result
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def refuses(self, *arguments, **options):
        """A refusal is exit 1, one line on stderr and no changed file."""
        before = files_in(Path.cwd())
        result = self(*arguments, status=1, **options)
        assert files_in(Path.cwd()) == before
        assert result.err.count("\n") == 1, result.err
        return result.err

    def findings(self, *arguments):
        return self.json("validate", *arguments, status=None)["findings"]

    def codes(self, *arguments):
        return [finding["code"] for finding in self.findings(*arguments)]

    def fold(self, plan, *arguments, root="LEARNINGS.md", **options):
        return self("disclosure", "apply", root, *arguments, stdin=plan, **options)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """An empty working folder, and an environment that holds none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("GIT_")] + ["CTX_DIR", "CTX_AGENT", "CTX_TOKEN_BUDGET"]:
        monkeypatch.delenv(name, raising=False)
    config = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path / "gitconfig", config)))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # On a busy machine, progress would otherwise turn up in what a command prints.
    monkeypatch.setattr("ctx_knowledge.cli.output._QUIET_SECONDS", 3600)
    folder = (tmp_path / "project").resolve()
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def ctx():
    return Ctx()


@pytest.fixture
def root(here):
    return write(here / ".context" / "LEARNINGS.md", HEAD)


@pytest.fixture
def repo(here):
    git("init", "-q")
    commit("Start")
    return here


@pytest.fixture
def ferry(here):
    shutil.copytree(TOP / "fixtures" / "ferry", here, dirs_exist_ok=True)
    return here / ".context"


@pytest.fixture
def real():
    if not (folder := os.environ.get("CTX_REAL_DATA")):
        pytest.skip("CTX_REAL_DATA is not set")
    return Path(folder)


@pytest.fixture
def adopt(real, here):
    """Copy a folder of real files in as this project's context."""
    return lambda name: Path(shutil.copytree(real / name, here / ".context", copy_function=shutil.copyfile))
