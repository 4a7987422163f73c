"""Evidence that was run, and changes outside a task's scope."""

import subprocess
import sys

import pytest

from ctx_knowledge.project.system import quoted
from tests.support import CTX, commit, git, read, write

TASKS = ".context/TASKS.md"


@pytest.fixture
def tasks(root, repo):
    write(
        TASKS, "- [ ] Fire #id:G-1\n- [ ] Sweep #id:W-0\n- [ ] Wire #id:W-1\n  - Goal: G-1\n  - Scope: src, `*.toml`\n"
    )
    commit()


def python(here, code):
    return f"{quoted(sys.executable)} {quoted(str(write(here.parent / 'check.py', code)))}"


def test_a_command_that_succeeds_is_the_evidence(ctx, tasks, here):
    command = python(here, "print('..'); print('\\x1b[32m== 9 passed #blocked ==\\x1b[0m'); print('--')")
    head = git("rev-parse", "HEAD").stdout[:12]
    done = ctx.json("task", "complete", "W-1", "--run", command, "--evidence", "It glows")
    assert done["evidence"] == ["It glows", f"`{command}` exited 0 at commit {head}: `9 passed #blocked`"]
    assert (done["status"], done["waits_for"]) == ("done", [])


def test_uncommitted_changes_are_said(ctx, tasks):
    write("src/kiln.py", "")
    [line] = ctx.json("task", "complete", "W-1", "--run", "exit 0")["evidence"]
    assert line.endswith(" with uncommitted changes")


def test_without_git_there_is_no_commit(ctx, root):
    write(TASKS, "- [ ] Wire\n")
    assert ctx.json("task", "complete", "Wire", "--run", "exit 0")["evidence"] == ["`exit 0` exited 0"]


def test_a_command_that_fails_leaves_the_task_open(ctx, tasks, here):
    before = read(TASKS)
    failed = ctx("task", "complete", "W-1", "--run", python(here, "print('1 failed'); exit(3)"), status=1)
    assert failed.err.startswith("1 failed\nctx: the command exited with 3, so W-1 stays open")
    assert (failed.out, read(TASKS)) == ("", before)
    assert "--run is empty" in ctx.refuses("task", "complete", "W-0", "--run", "")


def test_nothing_is_run_for_a_task_that_cannot_be_completed(ctx, tasks, here):
    assert "is a goal" in ctx.refuses("task", "complete", "G-1", "--run", python(here, "open('ran', 'w')"))


def test_the_command_may_change_the_checklist_itself(ctx, tasks):
    """It would wait for ever for a lock that was held, and it gives the number 3 to no task."""
    command = subprocess.list2cmdline([*CTX, "task", "complete", "W-0"])
    assert ctx.json("task", "complete", "3", "--run", command)["id"] == "W-1"


def test_a_secret_in_the_output_is_not_kept(ctx, tasks, here):
    ctx("task", "complete", "W-1", "--run", python(here, "print('ghp_' + 'aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL2nR4')"))
    assert "ghp_" not in read(TASKS)


def test_changes_outside_the_scope_are_warned_of(ctx, tasks):
    write("before.py", "")
    commit()
    git("switch", "-qc", "work")
    ctx("task", "start", "W-1")
    for name in ("src/kiln.py", "kiln.toml", "committed.py"):
        write(name, "")
    commit()
    git("switch", "-q", "main")
    write("theirs.py", "")
    commit()
    git("switch", "-q", "work")
    git("rebase", "main")
    write("docs/new é.md", "")
    done = ctx.json("task", "complete", "W-1", "--evidence", "It glows")
    assert done["warnings"] == ["changed outside the Scope of W-1: committed.py, docs/new é.md"]
    assert ctx.json("task", "complete", "W-0")["warnings"] == []
