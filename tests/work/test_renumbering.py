"""Giving a task or goal another id."""

import re

import pytest

from tests.support import HEAD, commit, git, read, write

TASKS = ".context/TASKS.md"
ARCHIVE = ".context/archive/tasks-2020-01-01.md"
PLAN = """- [ ] Open the shop #id:G-1
- [ ] Wedge #id:W-1
  - Goal: G-1
- [ ] Knead #id:W-10
- [ ] Throw #id:W-2
  - After: w-1 (the clay), W-10
  - Goal: G-1
"""
LEARNT = "## [2026-02-01-080000] Clay rests\n\nFor a night.\n\n- From: W-10, W-1 (wedging)\n"


@pytest.fixture
def tasks(root, repo):
    write(root, HEAD + LEARNT)
    write(TASKS, PLAN)
    commit()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_reference_follows_and_nothing_else_changes(ctx, root, tasks, ending):
    write(TASKS, PLAN.replace("\n", ending))
    write(ARCHIVE, "- [x] Dig\n  - After: W-1\n")
    done = ctx.json("task", "set", "W-1", "--id", "W-clay")
    expected = PLAN.replace("W-1\n", "W-clay #was:W-1\n").replace("w-1 ", "W-clay ")
    assert read(TASKS) == expected.replace("\n", ending)
    assert read(ARCHIVE) == "- [x] Dig\n  - After: W-clay\n"
    assert read(root) == HEAD + LEARNT.replace("W-1 ", "W-clay ")
    assert (done["id"], done["notes"][0], done["warnings"]) == ("W-clay", "It was W-1", [])
    assert ctx.codes("--against", "HEAD") == []


def test_a_goal_with_a_random_id_and_another_field(ctx, tasks):
    goal = ctx.json("task", "set", "G-1", "--id", "auto", "--priority", "high")
    assert re.fullmatch("G-[a-z2-7]{6}", goal["id"])
    assert read(TASKS) == PLAN.replace("G-1", goal["id"]).replace("\n", " #priority:high #was:G-1\n", 1)


@pytest.mark.parametrize(("id", "why"), [("w-2", "is taken"), ("G-7", "not an id"), ("W-a b", "not an id")])
def test_an_id_that_will_not_do_changes_nothing(ctx, tasks, id, why):
    assert why in ctx.refuses("task", "set", "W-1", "--id", id, "--title", "Cut")


def test_prose_is_pointed_out_and_left(ctx, tasks):
    write(TASKS, PLAN + "  - As for W-1.\n")
    assert ctx("task", "set", "W-1", "--id", "W-3").err == f"warning: the text at {TASKS}:5 still mentions W-1\n"


def test_a_namesake_keeps_its_derived_id(ctx, tasks):
    write(TASKS, "- [ ] Sweep\n- [ ] Sweep\n")
    first, second = [task["id"] for task in ctx.json("task", "list")["tasks"]]
    ctx("task", "set", "1", "--id", "W-3")
    assert read(TASKS) == f"- [ ] Sweep #id:W-3 #was:{first}\n- [ ] Sweep #id:{second}\n"


@pytest.mark.parametrize("labels", ["", " #id:W-1", " #id:W-1 #added:2026-01-05-090000"])
def test_a_new_id_and_a_new_title_together_are_no_loss(ctx, tasks, labels):
    write(TASKS, f"- [ ] Wedge{labels}\n")
    commit()
    ctx("task", "set", "Wedge", "--id", "W-3", "--title", "Order the glaze")
    ctx("task", "set", "W-3", "--id", "W-4")
    assert "lost-task" not in ctx.codes("--against", "HEAD")


@pytest.mark.parametrize("stamps", [("", ""), (" #added:2026-01-05-090000", " #added:2026-01-06-090000")])
def test_an_old_id_does_not_hide_the_loss_of_the_task_that_kept_it(ctx, tasks, stamps):
    mop = f"- [ ] Mop #id:W-1{stamps[0]}\n"
    write(TASKS, mop)
    commit()
    write(TASKS, f"{mop}- [ ] Dust #id:W-1{stamps[1]}\n")
    ctx("task", "set", "Dust", "--id", "W-7")
    write(TASKS, read(TASKS).replace(mop, ""))
    assert "lost-task" in ctx.codes("--against", "HEAD")


def work_on(ctx, branch, first, second):
    git("switch", "-qc", branch, "main")
    ctx("task", "add", first, "--id", "W-5")
    commit()
    ctx("task", "add", second, "--id", "W-6", "--after", "W-5")
    ctx("discovery", "add", f"{first} takes an hour", "--from", "W-5", "--tags", "time")
    commit()


@pytest.mark.parametrize("joining", ["merge", "merge --no-commit", "merge --squash"])
@pytest.mark.parametrize("chosen", [("Mop", "Dry"), ("Dust", "Polish")])
def test_of_two_tasks_with_one_id_each_keeps_its_own_references(ctx, tasks, joining, chosen):
    ctx("setup", "git", "--inbox")
    ctx("setup", "git", "--remove")
    commit()
    work_on(ctx, "east", "Mop", "Dry")
    work_on(ctx, "west", "Dust", "Polish")
    git(*joining.split(), "east")
    if "squash" in joining:
        commit()
        git("branch", "-D", "east")
    assert "ctx task set TITLE --id auto" in ctx.refuses("task", "set", "W-5", "--id", "W-7")

    ctx("task", "set", chosen[1], "--id", "W-8")
    assert ctx.json("task", "set", chosen[0], "--id", "W-7")["warnings"] == []
    by_title = {task["title"]: task for task in ctx.json("task", "list")["tasks"]}
    assert by_title[chosen[0]]["id"] == "W-7"
    for first, second in [("Mop", "Dry"), ("Dust", "Polish")]:
        assert by_title[second]["after"] == [by_title[first]["id"]]
        assert f"- From: {by_title[first]['id']}\n" in ctx("show", f"{first} takes an hour").out
    assert ctx.codes("--against", "HEAD") == []


def test_a_reference_that_git_cannot_place_is_left_and_named(ctx, root):
    text = "- [ ] Mop #id:W-5\n- [ ] Dust #id:W-5\n- [ ] Dry #id:W-6\n  - After: W-5\n"
    write(TASKS, text)
    assert ctx.json("task", "set", "Dust", "--id", "W-7")["warnings"] == [
        f"git does not show which W-5 is meant by W-6 at {TASKS}:3; if this one, write W-7 there"
    ]
    assert read(TASKS) == text.replace("Dust #id:W-5", "Dust #id:W-7")
