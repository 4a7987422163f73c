"""`ctx import --kind task`."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctx_knowledge.importing.trackers.importer import _task_text
from ctx_knowledge.importing.trackers.matching import match
from ctx_knowledge.importing.trackers.relations import Relations
from ctx_knowledge.importing.trackers.tickets import Ticket
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.checklist import parse_checklist
from tests.knowledge.test_secrets import TOKEN
from tests.support import commit, files_in, read, write

TASKS = Path(".context/TASKS.md")
ISSUES = ".beads/issues.jsonl"


@pytest.fixture(autouse=True)
def project(ctx, repo):
    ctx("init")


def issue(id, title, *links, **fields):
    dependencies = [{"issue_id": id, "type": type, "depends_on_id": other} for type, other in links]
    return {"id": id, "title": title, "status": "open", "dependencies": dependencies, **fields}


def beads(*issues):
    write(ISSUES, "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in issues))


def backlog(folder, id, title, keys="status: To Do", body=""):
    write(f"backlog/{folder}/{id} - {title}.md", f"---\nid: {id}\ntitle: {title}\n{keys}\n---\n{body}")


def imported(ctx, source=ISSUES):
    result = ctx.json("import", source, "--kind", "task", "--apply")
    ctx("validate", "--strict")
    return result


def statuses(result):
    return {task["id"]: task["status"] for task in result["tasks"]}


def items():
    return {item.id: item for item in parse_checklist(read(TASKS), TASKS).items}


def parents():
    return {id: item.parent.id for id, item in items().items() if item.parent}


def fences(text):
    return [token.content for token in MarkdownIt().parse(text) if token.type == "fence"]


def test_beads_keeps_status_priority_parents_and_dependencies(ctx):
    beads(
        issue("pot-1.1", "Lay bricks", ("parent-child", "pot-1"), ("blocks", "pot-2"), priority=3),
        issue("pot-1", "Build the kiln", priority=0, created_at="2026-03-01T09:30:05.12-08:00"),
        issue("pot-2", "Buy bricks", ("discovered-from", "pot-1"), status="in_progress", priority=2),
        issue("pot-3", "Sweep", status="closed", close_reason="Swept"),
        issue("pot-4", "Paint", status="deferred"),
    )
    assert statuses(imported(ctx)) == {
        "W-pot-1.1": "blocked",
        "W-pot-1": "proposed",
        "W-pot-2": "progress",
        "W-pot-3": "done",
        "W-pot-4": "blocked",
    }
    tasks = items()
    assert parents() == {"W-pot-1.1": "W-pot-1"}
    assert tasks["W-pot-1.1"].references("After") == ["W-pot-2"]
    assert [tasks[id].labels["priority"] for id in ("W-pot-1", "W-pot-2", "W-pot-1.1")] == ["high", "medium", "low"]
    assert tasks["W-pot-1"].labels["added"] == "2026-03-01-093005"
    notes = ["priority: 0\n", "discovered-from: pot-1\n", "close_reason: Swept\n", "status: deferred\n"]
    assert fences(read(TASKS)) == notes


def test_every_long_text_of_an_issue_is_kept(ctx):
    comment = {"author": "ann", "created_at": "2026-03-02", "text": "Five"}
    beads(
        issue("a", "A", description="One", design="Two", acceptance_criteria="Three", notes="Four", comments=[comment])
    )
    imported(ctx)
    assert fences(read(TASKS)) == [
        "One\n\n## Design\n\nTwo\n\n## Acceptance criteria\n\nThree\n\n## Notes\n\nFour\n\n"
        "## Comment, ann, 2026-03-02\n\nFive\n"
    ]


def test_what_is_no_task_or_cannot_be_read_is_listed(ctx):
    beads(
        issue("a", "New", updated_at="2026-03-02T10:00:00Z"),
        issue("a", "Old", updated_at="2026-03-01T10:00:00Z"),
        issue("b", "Deleted", status="tombstone"),
        issue("c", "Wisp", ephemeral=True),
        {"_type": "memory", "key": "k", "value": "v"},
        issue("d", " "),
        ["no", "object"],
        {"title": "Only a title\u2028is needed", "status": ["odd"], "dependencies": "a", "comments": 3},
    )
    write(ISSUES, "\ufeff" + read(ISSUES).replace("\n", "\r\n") + "<<<<<<< HEAD")
    result = imported(ctx, ".beads")
    assert [task["title"] for task in result["tasks"]] == ["New", "Only a title is needed"]
    assert sorted(left["line"] for left in result["left"]) == [2, 3, 4, 5, 6, 7, 9]
    assert len(result["warnings"]) == 3


def test_a_backlog_folder_keeps_status_priority_parents_and_dependencies(ctx):
    write("backlog/config.yml", 'statuses: ["To Do", "In Review", "Shipped"]\n')
    write("backlog/tasks/readme.md", "# Tasks\n")
    backlog("tasks", "POT-10", "Fire", "status: To Do\npriority: High\nassignee: @ann\ndependencies: [task-2, '3']")
    backlog("tasks", "POT-2", "Glaze", "status: In Review\nassignee:\n  - @ann\n  - '@bo'", "\n- [ ] #1 Even\n")
    backlog("tasks", "POT-2.01", "Mix", "status: Shipped\nparent_task_id: pot-02")
    backlog("tasks", "POT-4", "Gild", "status: Won't Do")
    backlog("completed", "POT-3", "Throw", "status: Done\ncreated_date: '2026-03-01 09:30'")
    backlog("archive/tasks", "POT-2", "An older second")
    backlog("drafts", "DRAFT-1", "Perhaps")
    write("backlog/tasks/notes.md", "No keys.\n")
    result = imported(ctx, "backlog")

    found = statuses(result)
    [longer] = [id for id in found if id.startswith("W-POT-2-")]
    assert list(found.items()) == [
        ("W-POT-2", "progress"),
        ("W-POT-2.01", "done"),
        ("W-POT-4", "skipped"),
        ("W-POT-10", "blocked"),
        ("W-POT-3", "done"),
        (longer, "skipped"),
    ]
    assert parents() == {"W-POT-2.01": "W-POT-2"}
    assert items()["W-POT-10"].references("After") == ["W-POT-2", "W-POT-3"]
    assert items()["W-POT-10"].labels["priority"] == "high"
    assert fences(read(TASKS))[0] == "- [ ] #1 Even\n\nstatus: In Review\nassignee: @ann, @bo\n"
    assert [Path(left["path"]).name for left in result["left"]] == ["notes.md", "DRAFT-1 - Perhaps.md"]
    assert imported(ctx, "backlog")["present"] == 6


def test_a_task_saved_on_windows_is_the_same_task(ctx):
    backlog("tasks", "task-1", "Fire", body="Slowly.\n\nThen fast.")
    [file] = Path("backlog/tasks").iterdir()
    write(file, "\ufeff" + read(file).replace("\n", "\r\n"))
    imported(ctx, "backlog/tasks")
    assert "\r" not in read(TASKS)
    assert fences(read(TASKS)) == ["Slowly.\n\nThen fast.\n"]


def test_a_preview_says_the_same_and_changes_nothing(ctx, here):
    beads(issue("a", "Fire"), issue("b", "Sweep", status="closed"))
    before = files_in(here)
    assert ctx("import", ISSUES, "--kind", "task").out == (
        "Would import 2 tasks into .context/TASKS.md (1 open, 1 closed)\n"
        "  W-a proposed Fire\n\nNothing has changed. Add --apply to import.\n"
    )
    preview = ctx.json("import", ISSUES, "--kind", "task")
    assert files_in(here) == before
    assert imported(ctx) == {**preview, "applied": True}


def test_nothing_is_added_twice_whatever_became_of_it(ctx, here):
    made = {"created_at": "2026-03-01T09:30:05Z"}
    others = [issue("b", "Archived"), issue("c", "Removed"), issue("d", "Edited"), issue("e", "Twin", description="1")]
    others += [{"title": "Twin", "description": "2"}, {"title": "Twin", "description": "3"}]
    beads(issue("a", "Old title", **made), *others)
    imported(ctx)
    commit()
    ctx("task", "complete", "W-b")
    ctx("task", "archive")
    ctx("remove", "W-c", "--reason", "Not ours")
    ctx("task", "set", "W-d", "--title", "Edited here")
    ctx("task", "set", "W-d", "--id", "W-40")
    beads(issue("a", "New title", status="closed", **made), *others)

    before = files_in(here)
    again = imported(ctx)
    assert (again["tasks"], again["present"], len(again["left"])) == ([], 6, 1)
    assert again["warnings"] == ["these are closed in beads by now, and stay open here: W-a"]
    assert files_in(here) == before


def test_another_task_with_the_same_id_hides_nothing(ctx):
    ctx("task", "add", "Ours", "--id", "W-1")
    beads(issue("1", "Theirs"), issue("2", "Next", ("blocks", "1")))
    theirs, _ = statuses(imported(ctx))
    assert items()[theirs].title == "Theirs"
    assert items()["W-2"].references("After") == [theirs]
    assert imported(ctx)["present"] == 2


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_later_import_joins_the_tasks_of_an_earlier_one(ctx, ending):
    write(TASKS, f"# Tasks{ending}")
    first = [issue("a", "Kiln", description="Big"), issue("b", "Door", ("parent-child", "a"), description="Iron")]
    beads(*first)
    imported(ctx)
    beads(issue("c", "Flue", ("parent-child", "a"), ("blocks", "b")), issue("d", "Hinge", ("parent-child", "b")))
    imported(ctx)
    assert parents() == {"W-b": "W-a", "W-c": "W-a", "W-d": "W-b"}
    assert items()["W-c"].references("After") == ["W-b"]
    assert read(TASKS).count("\n") == read(TASKS).count(ending)


def test_links_that_a_checklist_cannot_have_become_notes(ctx):
    beads(
        issue("a", "A", ("blocks", "b"), ("parent-child", "b")),
        issue("b", "B", ("blocks", "a"), ("parent-child", "a")),
        issue("c", "C", ("blocks", "c"), ("blocks", "gone"), ("parent-child", "gone")),
    )
    assert len(imported(ctx)["warnings"]) == 2
    assert sum(len(item.references("After")) for item in items().values()) == 1
    assert parents() == {"W-a": "W-b"}
    assert fences(read(TASKS))[-1] == "depends on: gone\nparent: gone\ndepends on: c\n"


def test_a_very_deep_tree_is_cut_into_shallow_ones(ctx):
    beads(*(issue(f"n{n}", "Step", ("parent-child", f"n{n - 1}"), description="# No") for n in range(1, 41)))
    assert len(imported(ctx)["tasks"]) == 40
    assert len(parents()) == 35


AWKWARD = ["# H", "- [ ] box", "- After: W-9", "#blocked", "#owner:x", "#id:W-9", "```", "~~~", "`", "<!--", "---"]
AWKWARD += ["<<<<<<< a", "\\", "\t", "  ", " ", "\n", "\n", "\x0c", "\u2028", "word"]
awkward = st.lists(st.sampled_from(AWKWARD)).map("".join)


@given(title=awkward, description=awkward)
def test_any_text_stays_text_and_whole(title, description):
    ticket = Ticket(id="a", title=f"T{title}", status="open", description=f"D{description}D", path=TASKS)
    board = Board(parse_checklist("", TASKS))
    text = _task_text(ticket, "W-a", Relations(match([ticket], board, set()), board)) + "\n- [ ] Next\n"
    checklist = parse_checklist(text, TASKS)
    task, following = checklist.items
    assert (task.title, following.title) == (" ".join(ticket.title.split()), "Next")
    assert (sorted(task.labels), task.fields, checklist.outline.headings) == (["id", "imported"], [], [])
    assert fences(text) == [ticket.description + "\n"]


@pytest.mark.parametrize("field", ["title", "description", "notes", "close_reason", "labels"])
def test_a_secret_is_refused_unless_it_is_allowed(ctx, field):
    beads(issue("a", "Fine"), {**issue("b", "Leaky"), field: TOKEN})
    refusal = ctx.refuses("import", ISSUES, "--kind", "task", "--apply")
    assert "issues.jsonl:2" in refusal and "a GitHub token" in refusal and TOKEN not in refusal
    assert TOKEN not in ctx("import", ISSUES, "--kind", "task", "--apply", "--allow-secret").out
    assert TOKEN in read(TASKS)


@pytest.mark.parametrize("source", ["absent", "empty", "README.md", "tasks.csv"])
def test_what_is_neither_format_is_refused(ctx, source):
    Path("empty").mkdir()
    write("README.md", "# Pots\n")
    write("tasks.csv", "id,title\n")
    assert "or a Backlog.md folder" in ctx.refuses("import", source, "--kind", "task", "--apply")
