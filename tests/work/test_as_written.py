"""Checklists as people write them."""

from pathlib import Path

import pytest

from ctx_knowledge.work.checklist import parse_checklist
from tests.support import commit, read, write


@pytest.fixture
def tasks(root):
    return root.with_name("TASKS.md")


def statuses(ctx):
    return {task["title"]: task["status"] for task in ctx.json("task", "list", "--all")["tasks"]}


def ready(ctx):
    return [task["title"] for task in ctx.json("next")["ready"]]


@pytest.mark.parametrize(
    ("box", "status"),
    [
        *[(box, "progress") for box in ("[~] ", "[/] ", "[>] ", "[🚧] ")],
        *[(box, "done") for box in ("[✓] ", "[✔️] ", "[✅] ", "[ x] ", "[X ] ", "[x]")],
        *[(box, "proposed") for box in ("[  ] ", "[ ]* ", "[ ]", "\\[ \\] ")],
        ("[!] ", "blocked"),
    ],
)
def test_marks(ctx, tasks, box, status):
    write(tasks, f"- {box}Wire the kiln\n")
    assert (statuses(ctx), ctx.codes()) == ({"Wire the kiln": status}, [])
    id = ctx.json("task", "reopen", "kiln")["id"]
    assert ctx.json("task", "complete", "kiln")["id"] == id
    assert statuses(ctx) == {"Wire the kiln": "done"}


def test_an_unknown_mark_is_open_and_is_pointed_out(ctx, tasks):
    write(tasks, "- [ ] Studio #id:G-1\n  - [x] Wheel\n    - Evidence: it spins\n  - [?] Kiln\n  - [o] Shelves\n")
    assert ctx.json("goal", "list")["goals"][0]["status"] == "partial"
    assert ctx.codes() == ["unknown-mark", "unknown-mark"]
    ctx("task", "complete", "Kiln", "--evidence", "It fires")
    assert "  - [x] Kiln\n" in read(tasks)


@pytest.mark.parametrize("line", ["[1] A footnote", "[x](a.md)", "[x][ref]", "[WIP] Word", "[T]he rest", "[a] Option"])
def test_brackets_that_are_no_box(line):
    assert [item.title for item in parse_checklist(f"- [ ] Task\n  - {line}\n", Path()).items] == ["Task"]


def test_other_marks_change_no_id_or_number_of_a_standard_box(ctx, tasks):
    write(tasks, "- [ ] Sweep\n- [ ] Mop\n")
    before = [(task["id"], task["number"]) for task in ctx.json("task", "list")["tasks"]]
    write(tasks, "- [~] Sweep\n- [ ] Sweep\n- [ ] Mop\n")
    started, *others = ctx.json("task", "list")["tasks"]
    assert [(task["id"], task["number"]) for task in others] == before
    ctx("task", "complete", started["id"])
    assert [task["id"] for task in ctx.json("task", "list")["tasks"]] == [id for id, _ in before]


def test_changing_a_mark_is_no_loss_and_deleting_its_task_is_one(ctx, tasks, repo):
    write(tasks, "- [ ] Sweep\n- [~] Mop\n- [!] Dust\n")
    commit()
    write(tasks, "- [/] Sweep\n- [✓] Mop\n- [!] Dust\n")
    ctx("task", "archive")
    assert ctx.codes("--against", "HEAD") == []
    write(tasks, "- [/] Sweep\n")
    assert ctx.codes("--against", "HEAD") == ["lost-task"]


def test_a_heading_speaks_for_the_tasks_right_under_it(ctx, tasks):
    write(tasks, "## 🚧 In-Progress (1)\n- [ ] A\n- [x] B\n## Blocked\n- [ ] C\n### Upkeep\n- [ ] D\n")
    assert statuses(ctx) == {"A": "progress", "B": "done", "C": "blocked", "D": "proposed"}


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("## Doing\n\n- [ ] A\n\n## Later\n\n- [ ] B\n", "Later"),
        ("## Todo\n\n## In Progress\n\n- [ ] A\n", "Todo"),
        ("## Blocked\n", "To do"),
    ],
)
def test_a_new_task_is_neither_started_nor_blocked_by_its_place(ctx, tasks, text, section):
    write(tasks, text)
    added = ctx.json("task", "add", "New")
    assert (added["status"], added["section"]) == ("proposed", section)


def test_a_subtask_waits_for_what_its_parents_wait_for(ctx, tasks):
    write(
        tasks,
        "- [ ] Slab #id:W-1\n- [ ] Kiln #id:W-2\n  - After: W-1\n  - [ ] Walls\n    - [ ] Bricks\n"
        "- [ ] Permit #id:W-3 #blocked\n  - [ ] Form\n",
    )
    waits = {task["title"]: task["waits_for"] for task in ctx.json("task", "list")["tasks"]}
    assert (waits["Bricks"], waits["Form"], ready(ctx)) == (["W-1"], ["W-3's #blocked label"], ["Slab"])
    assert "waits for W-1" in ctx.refuses("task", "start", "Bricks")
    ctx("task", "complete", "Slab")
    assert ready(ctx) == ["Kiln", "Walls", "Bricks"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [ ] P #id:W-p\n  - After: W-c\n  - [ ] C #id:W-c\n  - [ ] D\n", ["C", "D"]),
        ("- [ ] P #id:W-p\n  - After: W-x\n  - [ ] C #id:W-c\n  - [ ] D\n- [ ] X #id:W-x\n  - After: W-c\n", ["C"]),
        ("- [ ] G #id:G-1\n- [ ] P #id:W-p\n  - After: G-1\n  - [ ] C\n    - Goal: G-1\n", ["C"]),
    ],
)
def test_a_subtask_never_waits_for_what_waits_for_it(ctx, tasks, text, expected):
    write(tasks, text)
    assert (ready(ctx), ctx.codes()) == (expected, [])


@pytest.mark.parametrize(
    ("text", "query", "refusal"),
    [
        ("- [x] 1.1 Wedge\n- [ ] 1.10 Glaze\n", "1.1", "already done"),
        ("- [ ] 1.10 Glaze\n- [ ] 11.1 Fire\n- [ ] 1.1.2 Trim\n", "1.1", "no task"),
        ("- [x] 1.1 Wedge\n- [ ] 2.1 Redo 1.1\n", "1.1", "already done"),
        ("1. [x] Wedge\n2. [ ] Throw\n3. [ ] Glaze\n", "2", "fits"),
        ("- [x] 1. Wedge\n- [ ] 2. Throw\n", "1", "fits"),
        ("- [x] **Task 1** Wedge\n- [ ] **Task 2** Throw\n", "1", "fits"),
        ("- [ ] T0010 Glaze\n", "T001", "no task"),
        ("- [ ] Glaze #id:W-10\n", "W-1", "no task"),
        ("- [ ] Glaze #id:W-2abcde\n", "W-2", "no task"),
        ("- [ ] Page #id:W-login-page\n", "W-login", "no task"),
        ("- [x] Wire the kiln\n- [ ] Wire the kiln lights\n", "Wire the kiln", "already done"),
        ("- [x] Buy a pot\n- [ ] Buy a potter's wheel\n", "a pot", "already done"),
        ("- [ ] Start the wheel\n", "art", "no task"),
    ],
)
def test_a_selector_never_ticks_another_task(ctx, tasks, text, query, refusal):
    write(tasks, text)
    assert refusal in ctx.refuses("task", "complete", query)


@pytest.mark.parametrize(
    ("text", "query", "title"),
    [
        ("- [ ] 1.10 Glaze\n- [ ] 1.1 Wedge\n", "1.1", "1.1 Wedge"),
        ("1. [ ] Wedge\n2. [ ] Throw\n", "2", "Throw"),
        ("1. [x] Wedge\n2. [ ] Throw\n", "2", "Throw"),
        ("- [ ] 2 shelves\n- [ ] Throw\n", "2", "Throw"),
        ("- [ ] Move to Python 3.12\n", "3.12", "Move to Python 3.12"),
        ("- [ ] Glaze #id:W-ab23cd\n", "W-ab2", "Glaze"),
        ("- [x] Release\n- [ ] Release\n", "release", "Release"),
        ("- [ ] Washing up\n", "wash", "Washing up"),
        ("- [ ] 修理窑炉\n", "窑", "修理窑炉"),
    ],
)
def test_a_selector_with_one_reading(ctx, tasks, text, query, title):
    write(tasks, text)
    assert ctx.json("task", "complete", query)["title"] == title


def test_the_title_of_an_archived_task_does_not_name_a_longer_one(ctx, tasks):
    write(tasks, "- [x] Wire the kiln #id:W-1\n- [ ] Wire the kiln lights\n")
    ctx("task", "archive")
    assert "W-1 is archived" in ctx.refuses("task", "complete", "Wire the kiln")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# Tasks\n\n| Job | State |\n|---|---|\n| Kiln | open |\n", 3),
        ("# Tasks\n\n### Build shelves\n\nThree of them.\n", 5),
        ("# Tasks\n\n- Wire the kiln\n", 3),
        ("- [x] Wheel\n\n| Kiln | [ ] |\n", 3),
        ("- [x] Wheel\n\n[ ] Kiln\n\n-[ ] Shelves\n", 3),
        ("- [x] Wheel\n\n## [ ] Kiln\n", 3),
    ],
)
def test_work_that_cannot_be_read_is_pointed_out(ctx, tasks, text, line):
    write(tasks, text)
    assert [(finding["code"], finding["line"]) for finding in ctx.findings()] == [("unread-tasks", line)]
    assert ctx.json("next")["partial"]
    assert "No task is open" not in ctx("next").out


def test_an_empty_checklist_and_one_that_was_archived_are_not_unread(ctx, tasks):
    write(tasks, "Tasks\n=====\n\n<!--\n[ ] open\n-->\n\n## Later\n\n---\n")
    assert ctx.codes() == []
    write(tasks, "# Tasks\n\nA box, [ ], is open.\n\n- [x] Wheel\n")
    assert ctx.json("task", "archive")["warnings"] == []
    assert (ctx.codes(), ctx("next").out) == ([], "No task is open\n")


@pytest.mark.parametrize("name", ["TASKS.md", "TODO.md", "docs/todo.md"])
def test_init_adopts_a_checklist(ctx, repo, name):
    write(name, "# Plan\n\n- [ ] Wire the kiln\n- [ ] Sweep\n")
    assert (ctx.json("init")["adopted"], ctx.json("init")["warnings"]) == ([name], [])
    assert not Path(".context/TASKS.md").exists()
    commit()
    ctx("task", "complete", "kiln")
    ctx("task", "archive")
    assert (read(name), ctx.codes("--against", "HEAD")) == ("# Plan\n\n- [ ] Sweep\n", [])
    write(name, "# Plan\n")
    assert ctx.codes("--against", "HEAD") == ["lost-task"]


def test_init_names_a_list_that_it_does_not_adopt(ctx):
    write("TODO.md", "Some day: a bigger kiln.\n")
    started = ctx.json("init")
    assert (started["adopted"], started["warnings"][0][:25]) == ([], "TODO.md: this is not read")
