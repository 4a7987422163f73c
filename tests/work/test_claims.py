"""Several agents in several worktrees of one clone."""

import json
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import CTX, commit, git, read, write

TASKS = ".context/TASKS.md"
THREE = "# Tasks\n\n- [ ] Wedge #id:W-1\n\n- [ ] Throw #id:W-2\n\n- [ ] Glaze #id:W-3\n"


@pytest.fixture
def tasks(root, repo):
    write(TASKS, THREE)
    commit()
    return Path(TASKS).absolute()


def worktree(name):
    path = Path.cwd().parent / name
    git("worktree", "add", "-q", "-b", name.replace("/", "-"), path)
    return path


def claim(ctx, *arguments):
    task = ctx.json("next", "--claim", *arguments)["claimed"]
    return task and task["id"]


def offered(ctx, *arguments):
    return [task["id"] for task in ctx.json("next", *arguments)["ready"]]


def held(ctx):
    return {task["id"]: task["why"] for task in ctx.json("next")["held"]}


def ledgers():
    return list(Path(".git").glob("ctx-claims-*.json"))


def test_twelve_processes_in_three_worktrees_claim_eight_tasks_once_each(tasks, here):
    jobs = [f"- [ ] Job {number} #id:W-{number}\n" for number in range(8)]
    write(tasks, "".join(jobs[:6]))
    write(".context/inbox/task-jobs.md", "".join(jobs[6:]))
    commit()
    folders = [here, worktree("east"), worktree("west")] * 4
    command = [*CTX, "next", "--claim", "--json"]
    processes = [subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) for folder in folders]
    answers = [json.loads(process.communicate()[0])["claimed"] for process in processes]
    assert [process.returncode for process in processes] == [0] * 12
    assert sorted(task["id"] for task in answers if task) == [f"W-{number}" for number in range(8)]
    files = [path for folder in folders[:3] for path in (folder / ".context").rglob("*.md")]
    assert sum(read(path).count("#owner:") for path in files) == 8


def test_the_name_is_given_or_the_agents_or_the_worktrees(ctx, tasks, monkeypatch):
    claim(ctx)
    monkeypatch.setenv("CTX_AGENT", "Night shift")
    claim(ctx)
    claim(ctx, "--as", "`ann` #blocked")
    assert [task["owner"] for task in ctx.json("task", "list")["tasks"]] == ["project", "Night-shift", "ann-blocked"]
    assert "- [ ] Wedge #id:W-1 #in-progress #owner:project\n" in read(tasks)
    assert ctx("next", "--claim").out.startswith("No task is free\nW-1 is held by project")
    assert "cannot be the name" in ctx.refuses("next", "--claim", "--as", "#")


def test_worktrees_in_folders_of_one_name_are_different_owners(ctx, tasks):
    owners = {ctx.json("next", "--claim")["claimed"]["owner"]}
    for folder in (worktree("a/project"), worktree("b/project")):
        with chdir(folder):
            owners.add(ctx.json("next", "--claim")["claimed"]["owner"])
    assert len(owners) == 3


def test_claiming_needs_no_git(ctx, root):
    write(TASKS, THREE)
    assert [claim(ctx, "--as", name) for name in "abcd"] == ["W-1", "W-2", "W-3", None]


@pytest.mark.parametrize("ledger", [None, "", "[]", '{"w-1 ": {"owner": 1}}', "kept"])
def test_what_another_worktree_holds_is_shown_and_not_offered(ctx, tasks, ledger):
    with chdir(worktree("east")):
        claim(ctx, "--as", "ann")
        assert offered(ctx, "--as", "ann") == ["W-1", "W-2", "W-3"]
    [path] = ledgers()
    if ledger is None:
        path.unlink()
    elif ledger != "kept":
        write(path, ledger)
    assert ctx("next").out.endswith("W-3 proposed Glaze\nNot offered: W-1 Wedge (held by ann in the worktree east)\n")
    assert "W-1 is already held by ann in the worktree east" in ctx.refuses("task", "start", "W-1")
    assert claim(ctx) == "W-2"


def test_starting_again_and_taking(ctx, tasks):
    east = worktree("east")
    ctx("task", "start", "W-1")
    before = read(tasks)
    assert "already yours" in ctx("task", "start", "W-1").out
    assert read(tasks) == before
    with chdir(east):
        assert "W-1 was held by project" in ctx("task", "start", "W-1", "--take").out
        assert ctx.json("next")["warnings"] == []
    assert held(ctx) == {"W-1": "held by east in the worktree east"}
    assert "--take" in ctx.refuses("task", "start", "W-1")
    assert "also held by east" in ctx("task", "complete", "W-1").err


def test_a_task_in_progress_with_no_owner_is_only_taken_by_name(ctx, tasks):
    write(tasks, "- [~] Wedge #id:W-1\n")
    assert "no owner" in ctx("next", "--claim").out
    assert "already in progress" in ctx("task", "start", "W-1").out
    ctx("task", "release", "W-1")
    assert read(tasks) == "- [ ] Wedge #id:W-1\n"


def test_a_task_that_was_assigned_goes_to_its_owner_first(ctx, tasks):
    write(tasks, "- [ ] Wedge #id:W-1 #owner:bo\n- [ ] Throw #id:W-2\n- [ ] Glaze #id:W-3 #owner:ann\n")
    assert [claim(ctx, "--as", "ann") for _ in range(3)] == ["W-3", "W-2", None]


def test_a_release_outdates_the_label_in_other_worktrees(ctx, tasks):
    claim(ctx)
    commit()
    east = worktree("east")
    ctx("task", "release", "W-1")
    assert read(tasks) == THREE
    with chdir(east):
        assert claim(ctx) == "W-1"
        assert "#in-progress #owner:east\n" in read(TASKS)
    assert "W-1 was held by east" in ctx("task", "release", "W-1").out
    assert claim(ctx) == "W-1"


def test_a_claim_lapses_with_its_worktree_even_if_its_label_was_merged(ctx, tasks):
    east = worktree("east")
    with chdir(east):
        claim(ctx)
        commit()
        claim(ctx)
    git("merge", "east")
    assert offered(ctx) == ["W-3"]
    shutil.rmtree(east)
    assert [claim(ctx), claim(ctx)] == ["W-1", "W-2"]


def test_a_claim_that_git_undid_is_over(ctx, tasks):
    with chdir(worktree("east")):
        claim(ctx)
        git("restore", ".")
    assert claim(ctx) == "W-1"


@pytest.mark.parametrize("how", ["complete", "skip", "archive", "by hand"])
def test_a_task_finished_in_another_worktree_is_not_offered(ctx, tasks, how):
    with chdir(worktree("east")):
        if how == "by hand":
            write(TASKS, THREE.replace("[ ] Wedge", "[x] Wedge"))
        else:
            ctx("task", how.replace("archive", "complete"), "W-1")
        if how == "archive":
            ctx("task", "archive")
    assert held(ctx) == {"W-1": "finished in the worktree east but not merged here"}
    assert "--take" in ctx.refuses("task", "start", "W-1")
    assert claim(ctx) == "W-2"
    ctx("task", "start", "W-1", "--take")
    assert offered(ctx)[0] == "W-1"


def test_a_task_with_no_written_id_is_known_after_it_is_archived(ctx, tasks):
    write(tasks, "- [ ] Wedge\n")
    commit()
    with chdir(worktree("east")):
        ctx("task", "complete", "Wedge")
        ctx("task", "archive")
    assert claim(ctx) is None


@pytest.mark.parametrize("is_committed", [True, False])
def test_finished_work_outlasts_its_worktree_if_its_branch_has_it(ctx, tasks, is_committed):
    east = worktree("east")
    with chdir(east):
        ctx("task", "complete", claim(ctx))
        if is_committed:
            commit()
    git("worktree", "remove", "--force", east)
    if is_committed:
        assert held(ctx) == {"W-1": "finished by east on the branch east but not merged here"}
        git("branch", "-D", "east")
    assert claim(ctx) == "W-1"


def test_a_reopened_task_is_offered_though_an_old_worktree_has_it_ticked(ctx, tasks):
    ctx("task", "complete", claim(ctx))
    commit()
    worktree("east")
    ctx("task", "reopen", "W-1")
    assert read(tasks) == THREE
    ctx("task", "release", claim(ctx))
    assert claim(ctx) == "W-1"


def test_two_tasks_that_only_share_an_id_are_claimed_apart(ctx, tasks):
    write(tasks, "- [ ] Sweep #id:W-9 #added:2026-01-01-090000\n")
    with chdir(worktree("east")):
        write(TASKS, "- [ ] Mop #id:W-9 #added:2026-01-02-090000\n")
        claim(ctx)
    assert claim(ctx) == "W-9"


@pytest.mark.parametrize("paths", ["Surface: src/kiln.py", "Scope: src", "Scope: `src/*.py`"])
def test_a_claim_prefers_files_that_nobody_is_in(ctx, tasks, paths):
    write(
        tasks,
        f"- [ ] A #id:W-1\n  - {paths}\n- [ ] B #id:W-2\n  - Surface: src/kiln.py\n- [ ] C #id:W-3\n  - Scope: docs\n",
    )
    commit()
    with chdir(worktree("east")):
        claim(ctx)
    assert claim(ctx) == "W-3"
    assert ctx.json("next", "--claim")["notes"] == ["It may touch the same files as W-1, which is in progress"]


def test_a_task_is_held_with_its_subtasks(ctx, tasks):
    write(tasks, "- [ ] Kiln #id:W-1\n  - [ ] Walls #id:W-2\n- [ ] Yard #id:W-3\n  - [ ] Gate #id:W-4\n")
    ctx("task", "start", "W-4", "--as", "bo")
    assert [claim(ctx), claim(ctx), claim(ctx, "--as", "ann")] == ["W-1", None, None]
    assert "W-2 is a part of W-1" in ctx.refuses("task", "start", "W-2", "--as", "ann")


def test_a_git_folder_that_cannot_be_written_is_said(ctx, tasks):
    with chdir(worktree("east")):
        claim(ctx)
    shutil.rmtree(".git/.ctx-cache")
    for name in (".ctx-cache", "ctx-cache"):  # Permissions would not stop a test that runs as root.
        write(f".git/{name}", "")
    answer = ctx.json("next", "--claim")
    assert (answer["claimed"]["id"], answer["warnings"][0][:32]) == ("W-2", "the git folder is read-only here")
    assert "release it in that worktree" in ctx.refuses("task", "release", "W-1")
    assert ctx("task", "complete", "W-2").err == ""


def test_a_worktree_that_cannot_be_read_is_said(ctx, tasks):
    write(worktree("east") / TASKS, b"\xff")
    assert "held or finished in ../east could not be seen" in ctx("next", "--claim").err


@pytest.mark.parametrize("mend", [["start", "--take", "--as", "ann"], ["release", "--as", "bo"]])
def test_two_owners_after_a_merge(ctx, tasks, here, mend):
    ctx("setup", "git")
    commit()
    git("clone", "-q", here, here.parent / "far")
    with chdir(here.parent / "far"):
        claim(ctx, "--as", "bo")
        commit()
    claim(ctx, "--as", "ann")
    commit()
    git("pull", "--no-rebase", here.parent / "far")
    [finding] = ctx.findings()
    assert (finding["code"], finding["message"]) == ("two-owners", 'W-1 "Wedge" is held by ann and by bo')
    ctx("task", mend[0], "W-1", *mend[1:])
    assert "- [ ] Wedge #id:W-1 #in-progress #owner:ann\n" in read(tasks)
    assert ctx.codes() == []


def test_two_owners_in_two_worktrees_are_pointed_out_before_the_merge(ctx, tasks):
    write(worktree("east") / TASKS, THREE.replace("W-1", "W-1 #owner:bo"))
    write(tasks, THREE.replace("W-1", "W-1 #owner:ann"))
    assert "two-owners" in ctx("next").err


def test_a_handover_reaches_whoever_is_next(ctx, tasks):
    with chdir(worktree("east")):
        claim(ctx)
        ctx("task", "note", "W-1", "Half is done;\n- [x] it was #blocked")
        ctx("task", "note", "W-1", "Mind the `grog`")
        ctx("task", "release", "W-1")
        first, second = ctx.json("packet", "W-1")["item"]["handovers"]
        assert (first[10:], second[10:]) == (", east: Half is done; - [x] it was #blocked", ", east: Mind the `grog`")
        assert f"- Handover: {second}\n" in ctx("packet", "W-1").out
        assert "no text" in ctx.refuses("task", "note", "W-1", " ")
    assert ctx.json("next", "--claim")["notes"] == [f"Handover: {first}", f"Handover: {second}"]


def test_a_packet_says_who_holds_its_task_and_what_they_noted_elsewhere(ctx, tasks):
    with chdir(worktree("east")):
        claim(ctx, "--as", "ann")
        [note] = ctx.json("task", "note", "W-1", "Too wet")["handovers"]
    item = ctx.json("packet", "W-1")["item"]
    assert (item["notes"], item["handovers"]) == (["W-1 is held by ann in the worktree east"], [note])
    assert f"- Handover: {note}\n" in ctx("packet", "W-1").out


def test_of_many_handovers_the_latest_are_kept(ctx, tasks):
    notes = [f"Handover: {'So far so good. ' * 20}Day {day}" for day in range(30)]
    write(tasks, "- [ ] Wedge #id:W-1\n" + "".join(f"  - {note}\n" for note in notes))
    shown = [line[2:] for line in ctx("packet", "W-1", "--budget", "500").out.splitlines() if "Handover" in line]
    assert 0 < len(shown) < 6
    assert shown == notes[-len(shown) :]
    assert ctx.json("next", "--claim")["notes"] == [*notes[-3:], "27 earlier handovers; see `ctx packet W-1`"]


def test_a_task_stays_held_when_it_is_given_a_new_id(ctx, tasks):
    write(tasks, "- [ ] Wedge #id:W-1 #added:2026-01-01-090000\n")
    commit()
    with chdir(worktree("east")):
        claim(ctx)
    ctx("task", "set", "W-1", "--id", "W-9")
    assert held(ctx) == {"W-9": "held by east in the worktree east"}


def test_a_task_in_the_inbox_is_claimed_once_and_stays_held_when_collected(ctx, tasks):
    write(tasks, "# Tasks\n")
    ctx("setup", "git", "--inbox")
    id = ctx.json("task", "add", "Wedge")["id"]
    commit()
    with chdir(worktree("east")):
        assert claim(ctx) == id
    assert claim(ctx) is None
    ctx("collect")
    assert held(ctx) == {id: "held by east in the worktree east"}


def test_the_list_names_an_owner_in_another_worktree(ctx, tasks):
    with chdir(worktree("potter")):
        ctx("task", "start", "W-2")
    lines = ctx("task", "list").out.splitlines()
    assert [line.endswith("(owner: potter)") for line in lines] == [False, True, False]
