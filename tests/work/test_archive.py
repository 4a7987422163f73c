"""Archiving loses nothing and doubles nothing, whatever the kills and merges."""

import os
import sys
from datetime import date
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.project.locate import find_project
from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.mending import mend_duplicates
from tests.project.faulty import NOT_REACHED, run_with_fault
from tests.support import commit, files_in, git, read, write

TITLE = f"# Archived Tasks - {date.today()}\n"
needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")


@pytest.fixture
def tasks(root):
    return root.with_name("TASKS.md")


@pytest.fixture
def today(tasks):
    return tasks.parent / "archive" / f"tasks-{date.today()}.md"


@pytest.fixture
def first(today):
    return today.with_name("tasks-2020-01-01.md")


@pytest.fixture
def second(today):
    return today.with_name("tasks-2020-01-02.md")


def kills(*arguments, prepare):
    """Kill the command at each of its steps in turn."""
    for step in count(1):
        prepare()
        status, _ = run_with_fault("kill", step, arguments)
        if status == NOT_REACHED:
            assert step > 3
            return
        yield


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "windows"])
def test_headings_go_with_their_tasks(ctx, tasks, today, saved):
    before = (
        "# Tasks\n\n## Kiln\n\n- [x] Test\n\n### Door\n\n- [x] Hang\n- [-] Paint\n\n## Idle\n\n- [ ] Wait\n\n"
        "Wheel\n-----\n\n#### Belt\n\n- [x] Test\n"
    )
    write(tasks, saved(before))
    ctx("task", "archive")
    archived = (
        "\n## Kiln\n\n- [x] Test\n\n### Door\n\n- [x] Hang\n\n- [-] Paint\n\n## Wheel\n\n#### Belt\n\n- [x] Test\n"
    )
    assert read(today) == saved(TITLE + archived).removeprefix("\ufeff")
    left = "# Tasks\n\n## Kiln\n\n### Door\n\n## Idle\n\n- [ ] Wait\n\nWheel\n-----\n\n#### Belt\n\n"
    assert read(tasks) == saved(left)


def test_a_later_batch_does_not_fall_under_an_earlier_heading(ctx, tasks, today):
    for text in ("## Kiln\n### Door\n- [x] A\n", "## Kiln\n### Door\n- [x] B\n", "## Kiln\n- [x] C\n", "- [x] D\n"):
        write(tasks, "# Tasks\n" + text)
        ctx("task", "archive")
    batches = "\n## Kiln\n\n### Door\n\n- [x] A\n\n- [x] B\n\n## Kiln\n\n- [x] C\n\n"
    assert read(today) == TITLE + batches + TITLE + "\n- [x] D\n"


@pytest.mark.parametrize("following", ["---", "===", "**Bold** prose", "-not a bullet", "2. [ ] Second", "* * *"])
def test_what_follows_does_not_join_the_line_above(ctx, tasks, following):
    write(tasks, f"Steps:\n- [x] Buy\n\n{following}\n")
    ctx("task", "archive")
    assert read(tasks) == f"Steps:\n\n{following}\n"


@pytest.mark.parametrize("top", ["", "\ufeff", "---\nkind: plan\n---\n"])
def test_the_top_of_the_file_stays_as_it_was(ctx, tasks, top):
    write(tasks, top + "- [x] Buy\n\nProse")
    ctx("task", "archive")
    assert read(tasks).removeprefix(top) == ("\nProse" if "kind" in top else "Prose")


def test_an_indented_task_does_not_become_a_subtask_or_code(ctx, tasks, today):
    write(tasks, "- [x] A\n- Phase\n\t- [x] B #id:W-b\n\t\t- [x] C\n")
    ctx("task", "archive")
    assert read(today) == TITLE + "\n- [x] A\n\n- [x] B #id:W-b\n    - [x] C\n"


LINES = ["- [ ] a", "- [x] b", "- [x] c", "  - [x] d", "    - [ ] e", "1. [x] f", "prose", "  note", "", "---", "## H"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(LINES), max_size=10))
def test_any_checklist_keeps_every_task_with_its_parent(ctx, tasks, today, lines):
    def family(*paths):
        items = [item for path in paths if path.exists() for item in parse_checklist(read(path), path).items]
        return sorted((item.title, item.state, item.parent.title if item.parent else "") for item in items)

    today.unlink(missing_ok=True)
    write(tasks, "\n".join(lines))
    before = family(tasks)
    ctx("task", "archive")
    assert family(tasks, today) == before


@pytest.mark.parametrize("archive_is_newer", [False, True])
def test_a_task_that_recurs_word_for_word_is_kept(ctx, tasks, today, archive_is_newer):
    task = "- [x] Rotate the keys #added:2020-01-01\n"
    write(today, f"{TITLE}\n{task}")
    write(tasks, task)
    os.utime(tasks if archive_is_newer else today, (1, 1))
    ctx("task", "archive")
    assert (read(today), read(tasks)) == (f"{TITLE}\n{task}\n{task}", "")


@needs_fork
@pytest.mark.parametrize("earlier", [None, f"{TITLE}\n## Kiln\n\n- [x] Sweep\n"], ids=["new", "recurring"])
def test_a_killed_archive_is_finished_by_running_it_again(ctx, tasks, today, earlier):
    def prepare():
        write(tasks, "# Tasks\n\n## Kiln\n\n- [x] Sweep\n- [x] Sweep\n\n## Wheel\n\n- [x] Oil #id:W-1\n- [ ] Spin\n")
        today.unlink(missing_ok=True)
        if earlier:
            write(today, earlier)

    prepare()
    ctx("task", "archive")
    expected = files_in(tasks.parent)
    for _ in kills("task", "archive", prepare=prepare):
        assert ctx.json("packet", "W-1")["item"]["status"] == "done"
        ctx("task", "archive")
        assert files_in(tasks.parent) == expected


@needs_fork
def test_work_goes_on_between_a_kill_and_the_next_archive(ctx, tasks, today):
    def prepare():
        write(tasks, "- [x] Sweep\n- [x] Oil #id:W-1\n- [ ] Spin\n")
        today.unlink(missing_ok=True)

    half_done = 0
    for _ in kills("task", "archive", prepare=prepare):
        if not (today.exists() and "Sweep" in read(tasks)):
            continue
        half_done += 1
        assert "run the interrupted archive command again" in ctx("next").err
        ctx("task", "reopen", "Sweep")
        ctx("task", "complete", "Spin")
        ctx("task", "archive")
        assert (read(tasks), read(today)) == ("- [ ] Sweep\n", TITLE + "\n- [x] Oil #id:W-1\n\n- [x] Spin\n")
    assert half_done


@needs_fork
def test_a_killed_goal_archive_is_finished_by_running_it_again(ctx, tasks, today):
    goal = "- [ ] Goal #id:G-1\n  - Distilled: nothing\n\n- [x] Work #id:W-1\n  - Goal: G-1\n  - Evidence: seen\n"

    def prepare():
        write(tasks, goal)
        today.unlink(missing_ok=True)

    for _ in kills("goal", "archive", "G-1", prepare=prepare):
        ctx("goal", "archive", "G-1")
        assert (read(tasks), read(today)) == ("", f"{TITLE}\n{goal}")


def test_a_dry_run_says_what_would_be_mended_and_moved(ctx, tasks, first, today):
    write(first, "- [x] Oil #id:W-1\n")
    write(tasks, "- [x] Oil #id:W-1\n- [x] Spin #id:W-2\n")
    before = files_in(tasks.parent)
    assert ctx("task", "archive", "--dry-run").out.splitlines() == [
        f"Would archive 1 item to .context/archive/{today.name}",
        'Would mend: drop the copy of W-1 "Oil" at .context/TASKS.md:1, which is kept at'
        " .context/archive/tasks-2020-01-01.md:1",
    ]
    assert files_in(tasks.parent) == before


@pytest.mark.parametrize(
    ("one", "other", "joined"),
    [
        ("- [x] A #id:W-1\n", "- [x] A #id:W-1\n", "- [x] A #id:W-1\n"),
        ("- [x] P\n  - [x] A #id:W-1\n", "- [x] P\n  - [x] A #id:W-1\n", "- [x] P\n  - [x] A #id:W-1\n"),
        (
            "- [x] A #id:W-1\n  - Evidence: mine\n",
            "- [x] A #id:W-1 #priority:low\n  - Evidence: theirs\n",
            "- [x] A #id:W-1 #priority:low\n  - Evidence: mine\n  - Evidence: theirs\n",
        ),
        ("- [-] A #id:W-1\n  - Skipped: late\n", "- [x] A #id:W-1\n", "- [x] A #id:W-1\n  - Skipped: late\n"),
    ],
)
def test_a_task_that_two_branches_archived_is_mended_by_archiving(ctx, tasks, first, second, one, other, joined):
    write(first, one)
    write(second, "# Archived\n\n" + other)
    write(tasks, "- [ ] Next\n  - After: W-1\n")
    assert (ctx.codes(), len(ctx.json("next")["ready"])) == (["duplicate-id"], 1)
    ctx("task", "archive")
    assert (read(first), read(second), ctx.codes()) == (joined, "# Archived\n\n", [])


def test_copies_that_disagree_wait_for_a_choice(ctx, tasks, first, second):
    write(first, "- [x] A #id:W-1\n\n  One note\n")
    write(second, "- [x] A #id:W-1\n\n  Another\n")
    assert "is also archived at" in ctx("task", "archive").err
    [group] = mend_duplicates(find_project()).undecided
    assert [item.path for item in group] == [first, second]

    assert mend_duplicates(find_project(), keep={(second, None)}).chosen == {(second, None)}
    assert (read(first), read(second), ctx.codes()) == ("", "- [x] A #id:W-1\n\n  Another\n", [])
    assert "- [x] A #id:W-1\n\n  One note\n" in read(first.with_name("set-aside-tasks.md"))


@pytest.mark.parametrize("driver", [False, True])
@pytest.mark.parametrize("label", ["#id:W-1", "#added:2020-01-01-090000"])
def test_merging_a_squashed_branch_reopens_nothing(ctx, tasks, today, repo, label, driver):
    write(tasks, "# Tasks\n\n- [ ] Other\n")
    if driver:
        ctx("setup", "git")
    commit()
    git("switch", "-qc", "feature")
    write(tasks, read(tasks) + f"- [ ] Ship {label}\n")
    commit()
    git("switch", "-q", "main")
    git("merge", "--squash", "feature")
    commit("Squashed")
    ctx("task", "complete", "Ship")
    ctx("task", "archive")
    commit()
    git("merge", "feature")

    assert [task["title"] for task in ctx.json("next")["ready"]] == ["Other"]
    assert "so it counts as finished" in ctx("next").err
    ctx("task", "archive")
    assert "Ship" in read(tasks)
    mend_duplicates(find_project())
    assert (read(tasks), read(today)) == ("# Tasks\n\n- [ ] Other\n", f"{TITLE}\n- [x] Ship {label}\n")


def test_two_branches_that_archive_on_one_day_merge(ctx, tasks, today, repo):
    write(tasks, "# Tasks\n\n## Kiln\n\n- [x] Both #id:W-1\n- [ ] Fire\n\n## Wheel\n\n- [x] Plain\n- [ ] Oil\n")
    ctx("setup", "git")
    commit()
    git("branch", "theirs")
    for branch, task in (("theirs", "Fire"), ("main", "Oil")):
        git("switch", "-q", branch)
        ctx("task", "complete", task)
        ctx("task", "archive")
        commit()
    git("merge", "theirs")
    archived = sorted((item.section, item.title) for item in parse_checklist(read(today), today).items)
    assert archived == [("Kiln", "Both"), ("Kiln", "Fire"), ("Wheel", "Oil"), ("Wheel", "Plain")]
    assert (ctx.json("task", "list", "--all")["tasks"], ctx.codes()) == ([], [])


def test_one_title_and_stamp_under_two_headings_are_two_tasks(ctx, tasks):
    write(tasks, "## Kiln\n- [x] Test #added:2020-01-01\n## Wheel\n- [ ] Test #added:2020-01-01\n")
    ctx("task", "archive")
    assert ([task["section"] for task in ctx.json("next")["ready"]], ctx.codes()) == (["Wheel"], [])


@pytest.mark.parametrize("new", ["Order clay #id:W-1", "Buy bricks #id:W-1 #added:2021-01-01"])
def test_a_new_task_with_an_archived_id_needs_another(ctx, tasks, first, new):
    write(first, "- [x] Buy bricks #id:W-1 #added:2020-01-01\n")
    write(tasks, f"- [ ] {new}\n")
    [found] = ctx.findings()
    assert (found["code"], found["remedy"].split("`")[1]) == ("duplicate-id", "ctx task set TITLE --id auto")
    assert mend_duplicates(find_project()).steps == []
