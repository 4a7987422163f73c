"""Finding tasks in a long list, and not adding one twice."""

from contextlib import chdir

import pytest

from tests.support import commit, git, read, write

TASKS = ".context/TASKS.md"
BACKLOG = """# Tasks

## Kiln

- [ ] Fire the glazed pots #id:W-1 #priority:high #in-progress #owner:Ann
  - Tags: heat, glaze

### Shelves

- [ ] Wash the shelves #id:W-2
  - After: W-1
  - Tags: heat

## Kiln yard

- [ ] Sweep the yard #outdoors #id:W-3 #priority:low
  - Mind the broken pot.
- [x] Stack the wood #id:W-4 #owner:ann
- [-] Paint the gate #id:W-5
"""


@pytest.fixture
def tasks(root):
    return write(TASKS, BACKLOG)


def listed(ctx, *arguments):
    return " ".join(task["id"] for task in ctx.json("task", "list", *arguments)["tasks"])


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ("", "W-1 W-2 W-3"),
        ("pot", "W-1 W-3"),
        ("firing pot", "W-1"),
        ("shel", "W-2"),
        ("--section kiln", "W-1 W-2"),
        ("--section yard --all", "W-3 W-4 W-5"),
        ("--tag HEAT", "W-1 W-2"),
        ("--tag heat,glaze", "W-1"),
        ("--tag outdoors", "W-3"),
        ("--priority High", "W-1"),
        ("--priority medium", "W-2"),
        ("--status blocked", "W-2"),
        ("--status ready", "W-1 W-3"),
        ("--status done,in-progress --status skipped", "W-1 W-4 W-5"),
        ("--owner ann", "W-1"),
        ("--owner ann --all", "W-1 W-4"),
        ("pot --priority low --section yard", "W-3"),
    ],
)
def test_filters(ctx, tasks, arguments, ids):
    assert listed(ctx, *arguments.split()) == ids


def test_a_narrowed_list_keeps_its_numbers_and_says_when_it_is_empty(ctx, tasks):
    assert ctx("task", "list", "pot").out.splitlines() == [
        "1. W-1 progress Fire the glazed pots (owner: Ann)",
        "3. W-3 proposed Sweep the yard #outdoors",
    ]
    assert ctx("task", "list", "--owner", "bo").out == "No task matches\n"
    assert '"late" is not a status' in ctx.refuses("task", "list", "--status", "late")
    assert '"top" is not a priority' in ctx.refuses("task", "list", "--priority", "top")


def test_an_owner_in_another_worktree(ctx, tasks, repo):
    git("worktree", "add", "-q", "../east")
    with chdir("../east"):
        ctx("task", "start", "W-3")
    assert listed(ctx, "--owner", "east") == "W-3"


def test_a_long_list_is_cut_for_a_reader_and_whole_for_a_program(ctx, tasks):
    write(tasks, "".join(f"- [ ] Job {number}\n" for number in range(60)))
    assert ctx("task", "list").out.splitlines()[50:] == ["10 more; raise --limit"]
    assert len(ctx("task", "list", "--limit", "0").out.splitlines()) == 60
    assert len(ctx.json("task", "list")["tasks"]) == 60
    assert ctx.json("task", "list", "--limit", "7")["omitted"] == 53


def test_show_prints_a_task_as_it_is_written(ctx, tasks):
    text = "- [ ] Wash the shelves #id:W-2\n  - After: W-1\n  - Tags: heat\n"
    assert ctx("show", "w-2")[1:] == (text, "")
    assert ctx.json("show", "wash the shelves") == {
        "id": "W-2",
        "kind": "task",
        "status": "blocked",
        "title": "Wash the shelves",
        "path": TASKS,
        "line": 10,
        "archived": False,
        "text": text,
    }
    assert 'no task or goal is called "W-9"' in ctx.refuses("show", "W-9")
    assert 'no entry is called "shelves"' in ctx.refuses("show", "shelves")
    assert "no entry" in ctx.refuses("show", "Wash the shelves", "--kind", "learning")


@pytest.mark.parametrize("label", ["", " #id:W-1"])
def test_search_and_show_reach_the_archive(ctx, tasks, label):
    write(tasks, f"- [x] Mend the wheel{label}\n  - [x] Oil it\n- [ ] Sweep\n  Under the wheel too.\n")
    mend, _, sweep = ctx.json("task", "list", "--all")["tasks"]
    path = ctx.json("task", "archive")["path"]
    found = ctx.json("search", "wheels")["tasks"]
    assert [(task["id"], task["path"], task["archived"]) for task in found] == [
        (sweep["id"], TASKS, False),
        (mend["id"], path, True),
    ]
    shown = ctx("show", mend["id"])
    assert shown.out == f"- [x] Mend the wheel{label}\n  - [x] Oil it\n"
    assert shown.err == f"warning: {mend['id']} is in the archive, at {path}:3\n"


def test_of_a_task_that_recurs_the_latest_is_shown(ctx, tasks):
    write(".context/archive/tasks-2020-01-01.md", "- [x] Clean the trap\n  - First.\n")
    write(".context/archive/tasks-2020-02-01.md", "- [x] Clean the trap\n  - Second.\n")
    shown = ctx("show", "Clean the trap")
    assert shown.out == "- [x] Clean the trap\n  - Second.\n"
    assert "same title is at .context/archive/tasks-2020-01-01.md:1" in shown.err


def test_search_and_show_reach_the_inbox(ctx, tasks):
    write(".ctxrc", "inbox: true\n")
    id = ctx("task", "add", "Order cobalt").out.removeprefix("✓ Added to the inbox as ").strip()
    assert [task["id"] for task in ctx.json("search", "cobalt")["tasks"]] == [id]
    assert ctx("show", id).out.startswith(f"- [ ] Order cobalt #id:{id}")


def test_tasks_are_mentioned_when_entries_fill_a_search(ctx, root, tasks):
    write(root, "# Learnings\n\n## Pots crack\n\nIn frost.\n\n## Pots slump\n\nIn heat.\n")
    assert ctx("search", "pots", "--limit", "1").out.endswith("2 tasks too; give --kind task\n")


@pytest.mark.parametrize(
    ("title", "repeated"),
    [
        ("Wash the shelves", ["W-2"]),
        ("wash shelves!", ["W-2"]),
        ("Firing a glazed pot again", ["W-1"]),
        ("Stack wood", ["W-4"]),
        ("Wash the floor", []),
        ("Fire the unglazed pots", []),
        ("Release version 1.4 today", ["W-6"]),
        ("Release version 1.5", []),
        ("清洗窑炉的架子", ["W-7"]),
        ("Translate docs/kiln/firing-guide.md", []),
        ("?", []),
    ],
)
def test_an_add_points_out_what_it_repeats(ctx, tasks, title, repeated):
    write(tasks, BACKLOG + "- [ ] Release version 1.4 #id:W-6\n- [ ] 清洗窑炉的架子。 #id:W-7\n")
    ctx("task", "add", "Shorten docs/kiln/firing-guide.md")
    ctx("task", "archive")
    assert [task["id"] for task in ctx.json("task", "add", title)["similar"]] == repeated


def test_a_repeat_is_still_added_and_can_be_taken_back(ctx, tasks, repo):
    assert ctx("task", "add", "Wash the shelves", "--id", "W-9").out.splitlines() == [
        "✓ Added to TASKS.md as W-9",
        "It may repeat W-2 blocked Wash the shelves",
        "If so, take it out again with `ctx remove W-9 --reason Repeat`",
    ]
    commit()
    ctx("remove", "W-9", "--reason", "Repeat")
    assert read(tasks) == BACKLOG
    assert ctx.codes("--against", "HEAD") == []


def test_the_remedy_for_an_undistilled_goal_works_as_pasted(ctx, root):
    ctx("goal", "add", "Open the shop")
    ctx("task", "add", "Paint the sign", "--goal", "open")
    ctx("task", "complete", "paint", "--evidence", "It hangs")
    command = ctx.refuses("goal", "archive", "open").split("`ctx ")[-1].partition("`")[0]
    ctx(*command.split())
    ctx("goal", "archive", "open")
    assert ctx.json("goal", "list")["goals"] == []


@pytest.mark.parametrize("query", ["readme lazy", "lazy expiry", "README that expiri"])
def test_words_that_nearly_name_a_task_are_answered_with_its_id(ctx, root, query):
    ctx("task", "add", "Say in the README that expiry is lazy", "--id", "W-1")
    ctx("task", "add", "Add active expiry", "--id", "W-2")
    refusal = ctx.refuses("task", "complete", query)
    assert 'if you mean W-1 "Say in the README that expiry is lazy", give its id' in refusal
    assert "`ctx task list`" in ctx.refuses("task", "complete", "glaze expiry")
