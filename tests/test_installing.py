"""The product as users get it: built from this working tree, and installed outside it."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from ctx_knowledge.project.extras import EXTRAS, has_extra
from ctx_knowledge.setup.clients import CLIENTS
from tests.hooks.test_hooks import exercise_hooks
from tests.server.test_server import with_server
from tests.support import TOP, A, commit, git, page, titles, write

pytestmark = pytest.mark.slow


@pytest.fixture
def source(tmp_path):
    """A repository of the working tree, with changes that are not committed yet."""
    folder = tmp_path / "source"
    for name in ("src", "skills"):
        shutil.copytree(TOP / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(TOP / name, folder)
    git("init", "-q", cwd=folder)
    commit(cwd=folder)
    return folder


@pytest.fixture
def install(source, tmp_path, monkeypatch):
    """Install into a new environment, and put that first on the PATH."""

    def run(way, extras):
        url = source.as_uri().replace("file://", "git+file://localhost")
        if way == "wheel":
            subprocess.run(
                [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
            )
            url = next(tmp_path.glob("*.whl")).as_uri()
        venv.create(tmp_path / "env")
        pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env"]
        subprocess.run([*pip, "install", "-q", "--no-compile", f"ctx-knowledge{extras} @ {url}"], check=True)
        monkeypatch.setenv(
            "PATH", str(tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")), prepend=os.pathsep
        )

    return run


def do_the_main_job(ferry):
    (ferry / "CONSTITUTION.md").unlink()
    for command in ("init", "digest --apply --yes", "validate --strict", "search refund", "view", "fmt"):
        subprocess.run(["ctx", *command.split()], check=True)
    assert titles(ferry / "LEARNINGS.md") == []


def test_a_wheel_runs_the_hooks_and_the_main_job(install, ferry, here):
    install("wheel", "")
    for client in CLIENTS:
        exercise_hooks(client, here)
    assert (here / ".claude/skills/ctx-digest/SKILL.md").exists()
    assert (here / ".claude/skills/ctx-tidy/SKILL.md").exists()
    do_the_main_job(ferry)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_every_extra(install, ferry, here, way):
    install(way, f"[{','.join(filter(has_extra, EXTRAS))}]")
    write(".ctxrc", f"semantic: {has_extra('semantic')}\n")
    write("main.go", "package main\nfunc Run() {}\n")
    do_the_main_job(ferry)
    subprocess.run(["ctx", "doctor"], check=True)

    async def scene(_, call):
        await call("graph", command="build")
        assert "Run:2" in await call("graph", command="show", path="main.go")

    with_server(here, scene, [shutil.which("ctx")])


def test_pre_commit_rejects_a_planted_duplicate(source, repo, root, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    write(root, page(A, A))
    git("add", "-A")
    done = subprocess.run(["pre-commit", "try-repo", source, "ctx-validate"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "duplicate-entry" in done.stdout
