"""A removed task that comes back, and another task that comes to have its id."""

import pytest

from tests.support import commit, read, write

TASKS = ".context/TASKS.md"
KEPT = "# Tasks\n\n- [ ] Sweep #id:W-2\n"
CALL = "- [ ] Call the bailiff #id:W-1 #added:2026-01-01-090000\n  - [ ] Find the number\n"


@pytest.fixture
def removed(ctx, root, repo):
    write(TASKS, KEPT + CALL)
    commit()
    ctx("remove", "W-1", "--reason", "Private")
    commit()


def test_one_that_is_back_is_reported_and_repaired(ctx, removed):
    assert "bailiff" not in read(".context/archive/removed/W-1.md")
    write(TASKS, KEPT + CALL)
    assert ctx.codes() == ["removed-entry"] * 2
    assert "bailiff" not in ctx("validate", "--against", "HEAD", status=1).out
    commit()
    [step] = ctx.json("disclosure", "repair", "--apply")["steps"]
    assert step.startswith(f"take out W-1 at {TASKS}:4, which was removed on ")
    assert read(TASKS) == KEPT
    assert ctx.codes("--against", "HEAD") == []


def test_a_subtask_that_it_has_gained_is_not_taken_out(ctx, removed):
    write(TASKS, KEPT + CALL + "  - [ ] Buy stamps\n")
    ctx("disclosure", "repair", "--apply")
    assert read(TASKS) == KEPT + CALL.replace("Find the number", "Buy stamps")
    assert "move its new subtasks" in ctx("validate", status=None).out


@pytest.mark.parametrize("new", ["Mop #id:W-1", "Call the bailiff #id:W-1 #added:2026-02-02-090000"])
def test_a_new_task_with_its_id_is_left_alone_and_missed_when_lost(ctx, removed, new):
    write(TASKS, f"{KEPT}- [ ] {new}\n")
    commit()
    assert (ctx.codes(), ctx.json("disclosure", "repair")["steps"]) == ([], [])
    write(TASKS, KEPT)
    assert ctx.codes("--against", "HEAD") == ["lost-task"]
    ctx("remove", "W-1", "--reason", "Not needed")
    assert ctx.codes("--against", "HEAD") == ctx.codes("--against", "HEAD~2") == []


def test_its_id_is_not_given_out_again(ctx, removed):
    assert "belongs to a removed task" in ctx.refuses("task", "add", "Mop", "--id", "w-1")


def test_one_that_was_retitled_and_then_removed_is_no_loss(ctx, root, repo):
    write(TASKS, KEPT + CALL.splitlines(keepends=True)[0])
    commit()
    ctx("task", "set", "W-1", "--title", "Make a call")
    ctx("remove", "W-1", "--reason", "Private")
    assert ctx.codes("--against", "HEAD") == []


@pytest.mark.parametrize("twin", ["- [ ] Mop\n", "- [ ] Mop #added:2026-01-01-090000\n"])
def test_a_twin_that_inherits_its_id_is_not_taken_for_it(ctx, root, twin):
    write(TASKS, twin * 2)
    ctx("remove", ctx.json("task", "list")["tasks"][0]["id"], "--reason", "Twice")
    assert ctx.json("disclosure", "repair", "--apply")["steps"] == []
    assert read(TASKS) == twin
