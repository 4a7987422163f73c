"""The product as users get it: built from this working tree, and installed outside it."""

import shutil
import subprocess
import sys
import venv

import pytest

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


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(way, source, ferry, tmp_path):
    target = f"git+{source.as_uri()}"
    if way == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
        )
        [target] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "env"]
    subprocess.run([*pip, "install", "-q", "--no-compile", target], check=True)
    (ferry / "TASKS.md").unlink()
    for command in ("init", "digest --apply --yes", "validate --strict"):
        subprocess.run([scripts / "ctx", *command.split()], check=True)
    assert titles(ferry / "LEARNINGS.md") == []
    assert list((tmp_path / "env").rglob("ctx_knowledge/skills/ctx-digest/SKILL.md"))


def test_pre_commit_rejects_a_planted_duplicate(source, repo, root, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    write(root, page(A, A))
    git("add", "-A")
    done = subprocess.run(["pre-commit", "try-repo", source, "ctx-validate"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "duplicate-entry" in done.stdout
