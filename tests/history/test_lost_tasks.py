"""Tasks, goals and a convention's bullets are as safe as entries."""

import re

import pytest

from tests.support import commit, git, read, write

AGAINST = ("--against", "HEAD")
TASKS = """\
# Tasks

## Now

- [ ] Sail by June #id:G-1

- [ ] Scrub the deck #id:W-1
  - Goal: G-1
  - [ ] Buy soap

- [ ] Mend the main sail
- [ ] Water the plants

## Later

- [ ] Water the plants
- [x] Paint the hull
"""
RULES = """\
# Conventions

## Knots

- Tie a bowline at the bow
- Coil every line
  after use
  - Clockwise
  - On the deck
- Never cut a sheet

## Galley

1. Wash up at once
"""


@pytest.fixture
def tasks(root, repo):
    path = write(root.with_name("TASKS.md"), TASKS)
    commit()
    return path


@pytest.fixture
def rules(root, repo):
    path = write(root.with_name("CONVENTIONS.md"), RULES)
    commit()
    return path


def lost(ctx, *arguments):
    findings = [f for f in ctx.findings(*(arguments or AGAINST)) if f["code"].startswith("lost-")]
    return [(f["code"], re.findall('"(.*?)"', f["message"])[-1]) for f in findings]


def remedies(ctx):
    """The commands that the first loss offers."""
    [finding, *_] = [f for f in ctx.findings(*AGAINST) if f["code"].startswith("lost-")]
    return [command.split() for command in re.findall("`ctx (.*?)`", finding["remedy"])]


@pytest.mark.parametrize(
    ("cut", "titles"),
    [
        ("- [ ] Mend the main sail\n", ["Mend the main sail"]),
        ("  - [ ] Buy soap\n", ["Buy soap"]),
        ("- [ ] Scrub the deck #id:W-1\n  - Goal: G-1\n  - [ ] Buy soap\n\n", ["Scrub the deck", "Buy soap"]),
        ("- [ ] Sail by June #id:G-1\n\n", ["Sail by June"]),
        ("- [x] Paint the hull\n", ["Paint the hull"]),
        ("- [ ] Water the plants\n", ["Water the plants"]),
    ],
)
@pytest.mark.parametrize("how", ["by id", "all"])
def test_a_deleted_task_is_named_and_comes_back_as_it_was(ctx, tasks, cut, titles, how):
    write(tasks, TASKS.replace(cut, "", 1))
    assert lost(ctx) == [("lost-task", title) for title in titles]
    ctx("validate", *AGAINST, status=1)
    ctx(*(remedies(ctx)[0] if how == "by id" else ["restore", "--all"]))
    assert read(tasks) == TASKS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Scrub the deck", "Something else altogether"),
        ("Mend the main sail", "Mend the torn main sail today"),
        ("Mend the main sail", "Mend the mian sail"),
        ("[ ] Mend", "[x] Mend"),
        ("- [x] Paint the hull\n", "\n## Done\n\n- [x] Paint the hull\n"),
        ("  - [ ] Buy soap", "- [ ] Buy soap"),
        ("\n", "\r\n"),
    ],
)
def test_a_change_by_hand_is_no_loss(ctx, tasks, old, new):
    write(tasks, TASKS.replace(old, new))
    assert lost(ctx) == []


def test_no_command_loses_a_task(ctx, tasks):
    ctx("task", "set", "Mend the main", "--title", "Something else altogether")
    ctx("task", "complete", "Something else")
    ctx("task", "skip", "Buy soap", "--reason", "We have some")
    ctx("task", "archive")
    assert lost(ctx) == []
    changes = [(task["title"], task["events"]) for task in ctx.json("diff")["tasks"]]
    assert changes == [
        ("Buy soap", ["skipped"]),
        ("Something else altogether", ["completed", "archived"]),
        ("Paint the hull", ["archived"]),
    ]
    assert ctx("diff").out.splitlines()[0].endswith("0 removed; tasks: 1 skipped, 1 completed, 2 archived")


def test_a_new_task_does_not_stand_in_for_a_deleted_one(ctx, tasks):
    write(tasks, TASKS.replace("Mend the main sail", "Order the charts"))
    ctx("task", "add", "Mend the main sails")
    assert lost(ctx) == [("lost-task", "Mend the main sail")]


def test_a_deleted_archive_and_a_deleted_checklist(ctx, tasks):
    ctx("task", "archive")
    commit()
    [archive] = tasks.parent.glob("archive/tasks-*.md")
    archive.unlink()
    assert lost(ctx) == [("lost-task", "Paint the hull")]
    tasks.unlink()
    assert len(ctx.json("restore", "--all")["tasks"]) == 7
    assert ctx.json("diff")["tasks"] == []


def test_an_archive_that_is_not_in_the_commit(ctx, tasks):
    ctx("task", "archive")
    [finding] = [f for f in ctx.findings(*AGAINST, "--tracked") if f["code"] == "lost-task"]
    assert finding["remedy"].startswith("if it was archived, `git add` the archive")
    git("add", "-A")
    assert lost(ctx, *AGAINST, "--tracked") == []


def test_a_task_deleted_by_hand_is_dropped_on_purpose(ctx, tasks):
    without = TASKS.replace("- [ ] Water the plants\n", "", 1)
    write(tasks, without)
    ctx(*remedies(ctx)[1])
    assert (lost(ctx), read(tasks)) == ([], without)
    assert ctx("restore", "--all").out == "No entry is lost since HEAD\n"


def test_removing_a_task_takes_its_subtasks_and_can_be_undone(ctx, tasks):
    ctx("remove", "W-1", "--reason", "It named a customer")
    assert lost(ctx) == []
    assert "Scrub" not in read(tasks) + ctx("diff").out + ctx("diff", "--json").out
    assert [removal["reason"] for removal in ctx.json("diff")["removed"]] == ["It named a customer"] * 2
    ctx("restore", "W-1")
    assert git("status", "--porcelain").stdout == ""


def test_a_task_that_is_there_is_not_restored(ctx, tasks):
    assert '"Scrub the deck" is not lost' in ctx.refuses("restore", "W-1")


def test_a_committed_loss_of_a_task_is_traced(ctx, tasks):
    write(tasks, TASKS.replace("- [ ] Mend the main sail\n", ""))
    commit()
    ctx("restore", "Mend the main sail", "--at", ctx.refuses("restore", "Mend the main sail").split()[-1])
    assert read(tasks) == TASKS


def test_a_merge_that_drops_what_the_other_side_added(ctx, tasks, rules):
    git("switch", "-qc", "theirs")
    ctx("task", "add", "Order the charts")
    ctx("convention", "add", "Whip the ends", "-s", "Knots")
    commit()
    git("switch", "-q", "main")
    commit()
    git("merge", "--no-commit", "-s", "ours", "theirs")
    assert lost(ctx) == [("lost-task", "Order the charts"), ("lost-rule", "Whip the ends")]
    ctx(*remedies(ctx)[0])
    ctx(*remedies(ctx)[0])
    assert (lost(ctx), read(rules)) == ([], git("show", "theirs:.context/CONVENTIONS.md").stdout)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("cut", "wordings"),
    [
        ("- Tie a bowline at the bow\n", ["Tie a bowline at the bow"]),
        ("- Never cut a sheet\n", ["Never cut a sheet"]),
        ("  - Clockwise\n", ["Clockwise"]),
        ("  - Clockwise\n  - On the deck\n", ["Clockwise", "On the deck"]),
        (
            "- Coil every line\n  after use\n  - Clockwise\n  - On the deck\n",
            ["Coil every line after use", "Clockwise", "On the deck"],
        ),
        ("\n1. Wash up at once\n", ["Wash up at once"]),
    ],
)
def test_a_lost_bullet_is_a_warning_and_comes_back_in_its_place(ctx, rules, cut, wordings, ending):
    write(rules, RULES.replace(cut, "").replace("\n", ending))
    assert lost(ctx) == [("lost-rule", wording) for wording in wordings]
    ctx("validate", *AGAINST)
    assert [rule["title"] for rule in ctx.json("diff")["lost_rules"]] == wordings
    ctx("restore", "--all")
    assert read(rules) == RULES.replace("\n", ending)


@pytest.mark.parametrize("name", ["Knots", "Never cut a sheet", "the id"])
def test_the_names_of_a_lost_bullet(ctx, rules, name):
    write(rules, RULES.replace("- Never cut a sheet\n", ""))
    ctx(*(remedies(ctx)[0] if name == "the id" else ["restore", name]))
    assert read(rules) == RULES


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Never cut a sheet", "* **Never** cut a\n  sheet."),
        ("cut a sheet", "cut a sheet, even in a storm"),
        ("- Never cut a sheet\n\n## Galley\n\n", "\n## Galley\n\n- Never cut a sheet\n"),
    ],
)
def test_a_bullet_that_was_formatted_extended_or_moved_is_not_lost(ctx, rules, old, new):
    write(rules, RULES.replace(old, new))
    assert lost(ctx) == []


def test_a_bullet_that_seems_reworded_comes_back_only_by_name(ctx, rules):
    reworded = RULES.replace("Tie a bowline", "Never tie a bowline")
    write(rules, reworded)
    [finding] = ctx.findings(*AGAINST)
    assert finding["message"].endswith("which is gone, unless line 5 rewords it")
    assert "seems to have been reworded" in ctx("restore", "--all").err
    assert read(rules) == reworded
    ctx(*remedies(ctx)[1])
    ctx("validate", "--strict", *AGAINST)


def test_a_dry_run_and_a_refusal_restore_nothing(ctx, tasks, rules):
    write(rules, RULES.replace("- Never cut a sheet\n", ""))
    write(tasks, TASKS.replace("- [x] Paint the hull\n", ""))
    before = git("diff").stdout
    assert ctx("restore", "--all", "--dry-run").out.count("Would restore") == 2
    assert git("diff").stdout == before
    write(tasks, read(tasks) + "\n```\n")
    assert "unclosed-block" in ctx.refuses("restore", "--all")


def test_what_is_back_already_does_not_hold_up_the_rest(ctx, tasks):
    write(tasks, TASKS.replace("- [x] Paint the hull\n", ""))
    assert '"Scrub the deck" is not lost' in ctx("restore", "W-1", "Paint the hull").err
    assert read(tasks) == TASKS


def test_a_task_is_removed_only_by_its_id(ctx, tasks):
    assert "is a task, and no entry; give its id, W-1" in ctx.refuses("remove", "Scrub the deck", "--reason", "No")


def test_an_id_that_is_a_path_names_no_file(ctx, tasks):
    notes = write(tasks.with_name("notes.md"), "Mine\n")
    write(tasks.parent / "archive/removed/L-aaaaaaaa.md", "L-aaaaaaaa was removed on 2026-01-01: Wrong\n")
    text = TASKS.replace("Buy soap", "Buy soap #id:../../notes")
    write(tasks, text)
    commit()
    assert "cannot have a record" in ctx.refuses("remove", "W-1", "--reason", "No")
    write(tasks, TASKS.replace("  - [ ] Buy soap\n", ""))
    assert remedies(ctx) == [["restore", "../../notes", "--at", "HEAD"], ["task", "skip"]]
    ctx("restore", "--all")
    assert (read(tasks), read(notes)) == (text, "Mine\n")
