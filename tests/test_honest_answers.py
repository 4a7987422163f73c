""" "Could not look" is never "nothing found": every command that reads, against every way of not being able to."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import A, B, commit, git, page, plan, read, write

ROOT = Path(".context/LEARNINGS.md")
THEME = Path(".context/learnings/hull.md")
TASKS = Path(".context/TASKS.md")
ABOUT_ENTRIES = [
    *("status", "validate", "drift", "triage", "search narwhal", "list", "show Narwhal", "agent", "digest", "fmt"),
    *("agent --query narwhal", "agent --json", "packet W-1", "theme list", "graph read a.py", "distill G-1"),
    *("hook session-start", "hook post-edit"),
]
ABOUT_TASKS = [
    *("status", "validate", "drift", "triage", "task list", "goal list", "next", "critical-path", "agent"),
    *("task archive --dry-run", "hook session-start"),
]


@pytest.fixture
def project(ctx, here):
    write(ROOT, page(A, B))
    write(TASKS, "# Tasks\n\n- [ ] Refit #id:G-1\n- [ ] Paint #id:W-1\n  - Goal: G-1\n  - Surface: `a.py`\n")
    write("a.py", "")
    ctx.fold(plan(hull=["Bilge"]))
    git("init", "-q")
    commit()
    ctx("graph", "build")
    ctx("list")


def answer(ctx, line):
    done = ctx(*line.split(), status=None, stdin={"tool_input": {"file_path": "a.py"}})
    return done.out + done.err


def unreadable(path, monkeypatch):
    """The tests may run as root, whom no mode keeps out."""

    def denying(real):
        def open_file(file, *arguments, **options):
            if not isinstance(file, int) and Path(os.fsdecode(file)).absolute() == path.absolute():
                raise PermissionError(13, "Permission denied", os.fspath(file))
            return real(file, *arguments, **options)

        return open_file

    path.chmod(0o200)
    monkeypatch.setattr("builtins.open", denying(open))
    monkeypatch.setattr("io.open", denying(open))


def not_utf_8(path, monkeypatch):
    write(path, read(path).encode("utf-16"))


def missing(path, monkeypatch):
    path.unlink()


def fenced(path, monkeypatch):
    write(path, "```\n" + read(path))


def left_out(path, monkeypatch):
    git("sparse-checkout", "set", "--no-cone", "/*", f"!/{path.as_posix()}")
    assert not path.exists()


def looped(path, monkeypatch):
    path.unlink()
    path.symlink_to(path.name)


@pytest.mark.parametrize("hide", [unreadable, not_utf_8, missing, fenced, left_out, looped])
@pytest.mark.parametrize("path", [ROOT, THEME, TASKS], ids=lambda path: path.name)
def test_a_page_that_could_not_be_read_is_named(ctx, project, monkeypatch, path, hide):
    hide(path, monkeypatch)
    lines = ABOUT_TASKS if path == TASKS else ABOUT_ENTRIES
    assert [line for line in lines if path.name not in answer(ctx, line)] == []


def without_git(monkeypatch):
    monkeypatch.setenv("PATH", "")
    return "git is not on PATH"


def another_owners(monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return "another owner"


@pytest.mark.parametrize("shut_out", [without_git, another_owners])
def test_where_git_cannot_be_asked(ctx, project, monkeypatch, shut_out):
    cause = shut_out(monkeypatch)
    need_git = ["validate --against HEAD", "diff", "restore --all", "resolve", "graph build", "graph tests", "doctor"]
    assert [line for line in need_git if cause not in answer(ctx, line)] == []
    for line in (
        *("learning add New -c C -l L -a A --surface a.py", "task add New", "task complete New", "task archive"),
        *("digest --apply --yes", "search pump", "agent", "packet W-1", "remove Anchor --reason Wrong"),
    ):
        ctx(*line.split())


def garbage(path):
    write(path, random.Random(1).randbytes(5000))


def cut_short(path):
    write(path, path.read_bytes()[: path.stat().st_size // 2])


def wrong_inside(path):
    if path.suffix != ".sqlite":
        write(path, '{"a": [1, null]}')
        return
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables[:1]:
            database.execute(f"DROP TABLE {table}")


def a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize("damage", [garbage, cut_short, wrong_inside, a_folder])
def test_a_damaged_cache_changes_no_answer(ctx, project, here, damage):
    lines = ["search pump", "list", "agent --query pump", "packet W-1", "graph read a.py", "hook session-start"]
    expected = {line: answer(ctx, line) for line in lines}
    for line in lines:
        for path in (here / ".ctx-cache").iterdir():
            if path.is_file() and path.name != ".gitignore":
                damage(path)
        assert answer(ctx, line) == expected[line], line


def test_a_sparse_checkout_without_the_context_folder(ctx, project, here):
    git("sparse-checkout", "set", "--no-cone", "/*", "!/.context")
    shutil.rmtree(here / ".context", ignore_errors=True)
    assert ".context: a sparse checkout leaves this out" in ctx.refuses("list")


@pytest.mark.parametrize("form", ["--index-version=2", "--index-version=4", "--split-index"])
def test_a_missing_root_is_seen_in_every_form_of_gits_index(ctx, project, form):
    decisions = write(".context/DECISIONS.md", "")
    commit()
    git("update-index", form)
    decisions.unlink()
    assert "DECISIONS.md: git tracks this file, but it is missing" in answer(ctx, "list")
