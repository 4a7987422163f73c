"""A list of work never says that there is none when it could not look."""

import pytest

from tests.support import commit, git, read, write

LISTS = [("task", "list"), ("goal", "list"), ("next",), ("critical-path",)]
PARTIAL = "Some of the work could not be read, so there may be items to list; see the warnings\n"


@pytest.fixture
def tasks(root, repo):
    return write(root.with_name("TASKS.md"), "# Tasks\n")


@pytest.fixture
def archive(tasks):
    path = write(tasks.parent / "archive" / "tasks-2020-01-01.md", "- [x] Old #id:W-1\n")
    commit()
    return path


def deleted(path):
    path.unlink()
    return "git tracks this file, but it is missing"


def left_out(path):
    git("sparse-checkout", "set", "--no-cone", "/*", f"!{path.name}")
    return "a sparse checkout leaves this file out"


def fenced(path):
    write(path, "```\n" + read(path))
    return "this code fence is never closed"


def linked_to_nothing(path):
    path.unlink()
    path.symlink_to("nowhere.md")
    return "this link leads to no file"


@pytest.mark.parametrize("hide", [deleted, left_out, fenced, linked_to_nothing])
@pytest.mark.parametrize("which", ["tasks", "archive"])
def test_an_empty_list_names_the_gap(ctx, tasks, archive, which, hide):
    path = {"tasks": tasks, "archive": archive}[which]
    reason = hide(path)
    for command in LISTS:
        _, out, err = ctx(*command)
        assert out == PARTIAL
        assert f"{path.name}:1: " in err
        assert reason in err
        assert ctx.json(*command)["partial"]
    assert "in what could be read" in ctx.refuses("distill", "G-1")


def test_a_project_that_never_had_tasks_has_none(ctx, root, repo):
    assert ctx("next")[1:] == ("No task is open\n", "")


def test_an_archive_that_is_not_text_is_refused(ctx, archive):
    write(archive, b"\xff")
    for command in LISTS:
        assert "tasks-2020-01-01.md:1: not UTF-8" in ctx.refuses(*command)


def test_a_checklist_that_is_left_out_is_not_started_anew(ctx, tasks, archive):
    assert left_out(tasks) in ctx.refuses("task", "add", "New")


def test_starting_a_deleted_checklist_anew_says_so(ctx, tasks, archive):
    assert deleted(tasks) in ctx("task", "add", "New").err


def test_nothing_moves_to_an_archive_that_is_left_out(ctx, tasks, archive):
    git("sparse-checkout", "set", "--no-cone", "/*", "!archive")
    write(tasks, "- [x] New\n")
    assert "a commit would drop the tasks" in ctx.refuses("task", "archive")


def test_an_archive_of_today_that_was_deleted_is_not_started_anew(ctx, tasks):
    write(tasks, "- [x] First\n")
    path = tasks.parent.parent / ctx.json("task", "archive")["path"]
    commit()
    write(tasks, "- [x] Second\n")
    assert deleted(path) in ctx.refuses("task", "archive")


def test_a_submodule_that_is_not_checked_out(ctx, repo):
    head = git("rev-parse", "HEAD").stdout.strip()
    git("update-index", "--add", "--cacheinfo", f"160000,{head},.context")
    (repo / ".context").mkdir()
    _, out, err = ctx("next")
    assert out == PARTIAL
    assert "git submodule update --init" in err


def test_nothing_moves_to_an_archive_that_git_ignores(ctx, tasks):
    write(".gitignore", "archive/\n")
    write(tasks, "- [x] New\n")
    assert "git ignores this file" in ctx.refuses("task", "archive")
    write(".gitignore", ".context/\n")
    assert len(ctx.json("task", "archive")["archived"]) == 1
