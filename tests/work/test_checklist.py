import re
import subprocess
from difflib import ndiff
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.work.checklist import parse_checklist
from ctx_knowledge.work.splices import item_lines
from tests.support import CTX, commit, git, read, write

PLAIN = """# Tasks

<!--
- [ ] A sample
-->

### Misc

- [ ] Wash the
  van #priority:high #added:
  2026-01-01-090000
  - Goal: look smart
    - [x] Buy soap
  ```
  - [ ] Not a task
  ```
* [X] Mop #in-progress
- [ ] Wash up

### Later
"""


@pytest.fixture
def tasks(root):
    return write(root.with_name("TASKS.md"), PLAIN)


def listed(ctx, *arguments):
    return [(task["title"], task["status"]) for task in ctx.json("task", "list", *arguments)["tasks"]]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "windows"])
def test_a_plain_checklist(ctx, tasks, saved):
    write(tasks, saved(PLAIN))
    expected = [("Wash the van", "proposed"), ("Buy soap", "done"), ("Mop", "done"), ("Wash up", "proposed")]
    assert (listed(ctx, "--all"), ctx.codes()) == (expected, [])
    assert "fits W-" in ctx.refuses("task", "complete", "wash")
    ctx("task", "complete", "2")
    assert read(tasks) == saved(PLAIN.replace("[ ] Wash up", "[x] Wash up"))
    ctx("task", "skip", "the van", "--reason", "Rain")
    ctx("task", "reopen", "the van")
    assert read(tasks) == saved(PLAIN.replace("[ ] Wash up", "[x] Wash up"))


def test_an_id_is_written_down_when_something_refers_to_it(ctx, tasks):
    van, up = (task["id"] for task in ctx.json("task", "list")["tasks"])
    ctx("link", "van", "blocks", "Wash up")
    assert f"090000 #id:{van}\n" in read(tasks)
    assert f"- [ ] Wash up #id:{up}\n  - After: {van}\n" in read(tasks)
    assert f"cycle: {up} → {van} → {up}" in ctx.refuses("link", up, "blocks", van)
    ctx("unlink", van, "blocks", up)
    assert "After" not in read(tasks)


def test_adding_with_the_flags_of_the_go_ctx(ctx, tasks):
    ctx("task", "add", "First", "-s", "misc", "-p", "low", "--session-id", "abc", "--branch", "a/b", "--commit", "1a2")
    ctx("task", "add", "Two\n- [ ] lines #id:W-forged", "-s", "Mis")
    text = re.sub(r"#(id:W-\w{6}|added:\S+)(?<!forged)", "#…", read(tasks))
    assert "### Misc\n\n- [ ] First #… #priority:low #session:abc #branch:a/b #commit:1a2 #…\n\n- [ ] Wash" in text
    assert text.endswith("### Later\n\n### Mis\n\n- [ ] Two - [ ] lines \\#id:W-forged #… #…\n")
    assert "not a priority" in ctx.refuses("task", "add", "x", "-p", "soon")


@settings(max_examples=80)
@given(
    st.lists(
        st.sampled_from(["#id:", "#id:W-1", "#in-progress", "`", "\\", " ", "\n", "x", "<!--", "```", "#a:b"]),
        min_size=1,
    )
)
def test_any_text_is_one_task_with_that_title(ctx, tasks, pieces):
    write(tasks, PLAIN)
    text = "T " + "".join(pieces)
    added = ctx.json("task", "add", text)
    assert (added["title"], added["status"]) == (" ".join(text.split()), "proposed")
    assert len(listed(ctx)) == 3


def test_faults_made_by_hand(ctx, tasks):
    write(
        tasks,
        "- [ ] A #id:W-a\n  - After: W-b (a hint, with W-c in it)\n- [ ] B #id:W-b\n  - After: w-A\n"
        "- [ ] C #id:W-c\n  - After: W-gone\n- [ ] D #id:W-d\n- [ ] E #id:W-d\n"
        "- [ ] G #id:G-1\n  - [x] F\n",
    )
    assert (
        ctx.codes()
        == ctx.codes(tasks)
        == ["blocks-cycle", "unknown-reference", "duplicate-id", "done-without-evidence"]
    )
    assert "blocks-cycle: W-a → W-b → W-a" in ctx.refuses("packet", "W-a")
    assert "--id auto" in ctx.refuses("packet", "W-d")
    assert 'waits for "W-gone", which is unknown' in ctx("packet", "W-c").out
    assert ctx("next").err.count("warning") == 3


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_conflict_marker_is_no_part_of_a_title(ending):
    merging = "- [ ] Mop\n<<<<<<< HEAD\n- [ ] Dust\n||||||| base\n=======\n- [ ] Sweep\n>>>>>>> side\n"
    merged = "- [ ] Mop\n- [ ] Dust\n- [ ] Sweep\n"
    during, after = [parse_checklist(text.replace("\n", ending), Path("TASKS.md")).items for text in (merging, merged)]
    assert [task.title for task in during] == ["Mop", "Dust", "Sweep"]
    assert [task.id for task in during] == [task.id for task in after]


def test_parallel_adds(ctx, tasks):
    processes = [subprocess.Popen([*CTX, "task", "add", f"New {n}"], stdout=subprocess.DEVNULL) for n in range(10)]
    assert [process.wait() for process in processes] == [0] * 10
    assert len(listed(ctx)) == 12


@pytest.mark.parametrize("clash", [False, True])
def test_two_branches_change_one_checklist(ctx, tasks, repo, clash):
    ctx("setup", "git")
    commit()
    git("switch", "-qc", "theirs")
    ctx("task", "add", "Theirs")
    ctx("link", "Theirs", "blocks", "Wash up")
    ctx("task", "set", "Wash up", "--surface", "sink.py")
    commit()
    git("switch", "-q", "main")
    ctx("task", "add", "Ours", "-s", "New")
    ctx("task", "set", "Wash up", "--surface" if clash else "--tags", "kitchen")
    ctx("task", "complete", "Wash up")
    commit()
    assert git("merge", "theirs", check=False).returncode == clash
    if not clash:
        merged = {task["title"]: task for task in ctx.json("task", "list", "--all")["tasks"]}
        both = merged["Wash up"]
        assert (both["status"], both["surface"], both["tags"]) == ("done", ["sink.py"], ["kitchen"])
        assert both["after"] == [merged["Theirs"]["id"]]
        assert (merged["Theirs"]["section"], merged["Ours"]["section"]) == ("Misc", "New")


def test_a_real_checklist(ctx, adopt):
    tasks = adopt("folded") / "TASKS.md"
    before = read(tasks)
    pending = ctx.json("task", "list")["tasks"]
    lines = before.split("\n")
    assert [task["line"] for task in pending] == [
        n for n, line in enumerate(lines, 1) if re.match(r" *[-*] \[ \]", line)
    ]
    assert not [task for task in pending if " #added:" in task["title"]]
    ctx("task", "complete", "100")
    line = lines[pending[99]["line"] - 1]
    changes = [change for change in ndiff(lines, read(tasks).split("\n")) if change[0] in "+-"]
    assert changes == [f"- {line}", f"+ {line.replace('[ ]', '[x]', 1)}"]


def test_a_real_folded_learning_routes_by_a_path_that_it_mentions(ctx, adopt):
    themes = sorted(adopt("folded").glob("learnings/*.md"))
    path = next(found[1] for theme in themes if (found := re.search(r"`(\w+/[\w/]+\.go)`", read(theme))))
    write(path, "package x\n")
    id = ctx.json("task", "add", "Touch it", "--surface", path)["id"]
    first = ctx.json("packet", id)["discoveries"][0]
    assert path in first["anchors"][0]
    assert first["anchors"][0].startswith("mention")
    assert f"`{path}`" in ctx("show", first["id"]).out


def test_no_break_spaces(ctx, tasks):
    write(tasks, "- [ ] Pasted #id:W-1\n  - Tags: a\n".replace(" ", "\xa0"))
    assert ctx.json("task", "complete", "W-1")["tags"] == ["a"]
    assert "[x]" in read(tasks)


def test_a_task_that_recurs(ctx, tasks):
    for _ in range(2):
        write(tasks, "- [x] Release\n")
        ctx("task", "archive")
    assert read(next(tasks.parent.glob("archive/*"))).count("Release") == 2
    write(tasks, "- [x] Release\n")
    ctx("discovery", "add", "It works", "--from", "Release", "--tags", "x")
    ctx("task", "archive")
    write(tasks, "- [ ] Release\n")
    assert ctx.codes() == []


def test_evidence_adds_up_and_is_never_a_placeholder(ctx, tasks):
    assert "placeholder" in ctx.refuses("task", "set", "van", "--evidence", "tbd")
    ctx("task", "set", "van", "--evidence", "First")
    assert ctx.json("task", "complete", "van", "--evidence", "Second")["evidence"] == ["First", "Second"]


def test_a_new_title_keeps_the_id_and_the_labels(ctx, tasks):
    before = ctx.json("task", "list")["tasks"][0]
    after = ctx.json("task", "set", "van", "--title", "Polish it")
    assert (after["id"], after["priority"], after["title"]) == (before["id"], "high", "Polish it")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("old.py", "src/old.py"),
        ("./new.py", "src/new.py"),
        ("../new.py", "new.py"),
        ("src/*.py", "src/*.py"),
        ("a, b", "src/a, b"),
    ],
)
def test_a_surface_typed_in_a_subfolder(ctx, tasks, monkeypatch, typed, stored):
    write("src/old.py", "")
    monkeypatch.chdir(write("src/a, b", "").parent)
    assert ctx.json("task", "add", "Work", "--surface", typed)["surface"] == [stored]


RISKY = st.lists(st.sampled_from(["#blocked", "#priority:", "#a:b", "`", "\\", " ", "x"])).map("".join)


@settings(max_examples=1000)
@given(RISKY, RISKY, RISKY)
def test_no_text_of_a_new_item_becomes_a_label(title, context, lesson):
    lines = item_lines(title, {"id": "W-1"}, {"Accept": [lesson]}, {"Context": context, "Lesson": lesson})
    [item] = parse_checklist(lines, Path()).items
    assert (item.title, item.labels) == (" ".join(title.split()), {"id": "W-1"})


def test_the_context_of_a_task_is_kept_as_a_note(ctx, tasks):
    assert ctx.json("task", "add", "New", "--context", "It was #blocked once")["status"] == "proposed"
    assert "\n  - Context: It was \\#blocked once\n" in read(tasks)


def test_a_refused_set_has_changed_nothing(ctx, tasks):
    assert "not a priority" in ctx.refuses("task", "set", "van", "--title", "New", "--priority", "bogus")
    assert "no task or goal" in ctx.refuses("task", "set", "van", "--title", "New", "--goal", "G-9")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] Old #id:W-1\n", "- [ ] New #id:W-1 #priority:low\n  - Tags: a\n"),
        ("- [ ] Old #priority:high\n  one #id:W-1\n", "- [ ] New #priority:low #id:W-1\n  - Tags: a\n"),
        ("- [ ] Old #id:W-1\n  - So #priority:high\n", "- [ ] New #id:W-1\n  - Tags: a\n  - So #priority:low\n"),
    ],
)
def test_setting_a_title_a_label_and_a_field_at_once(ctx, tasks, before, after):
    write(tasks, before)
    ctx("task", "set", "W-1", "--title", "New", "--priority", "low", "--tags", "a")
    assert read(tasks) == after


def test_a_new_task_does_not_take_an_indented_list_for_its_subtasks(ctx, tasks):
    write(tasks, "## Yard\n\n  - [ ] Sweep\n")
    ctx("task", "add", "Rake", "--section", "Yard")
    assert [(item.title, item.parent) for item in parse_checklist(read(tasks), tasks).items] == [
        ("Rake", None),
        ("Sweep", None),
    ]


def test_an_item_knows_its_text_its_family_and_its_section(tasks):
    text = "# Plan\n\n## Yard\n\nBefore the frost.\n\n- [ ] Sweep\n  Twice.\n  - [ ] Steps\n\nLater prose.\n"
    sweep, steps = parse_checklist(text, tasks).items
    assert (sweep.own_text, sweep.text) == ("- [ ] Sweep\n  Twice.", "- [ ] Sweep\n  Twice.\n  - [ ] Steps")
    assert (sweep.subtasks, steps.parent) == ([steps], sweep)
    assert (steps.section, steps.heading.text, steps.heading.parent.title) == ("Yard", "Before the frost.", "Plan")
