"""Into the inbox and out again."""

import shutil

import pytest

from tests.inbox.crew import add_one_of_each, entry_texts, inbox, learn, rule, work
from tests.support import commit, files_in, plan, read, where, write


def test_each_add_is_a_new_file_and_changes_no_other(ctx, context):
    before = files_in(context)
    added = add_one_of_each(ctx)
    assert sorted(result["path"] for result in added) == [path.as_posix() for path in inbox()]
    assert before.items() < files_in(context).items()
    assert ctx.codes("--against", "HEAD") == []


def test_it_is_off_by_default(ctx, root):
    assert learn(ctx, "Fog")["path"] == ".context/LEARNINGS.md"
    assert ctx.json("task", "add", "Caulk")["path"] == ".context/TASKS.md"
    assert not root.with_name("inbox").exists()


def test_collect_changes_no_id_and_no_text(ctx, context):
    add_one_of_each(ctx)
    commit()
    before = entry_texts(ctx), work(ctx)
    result = ctx.json("collect")
    assert [item["kind"] for item in result["collected"]] == [
        "learning",
        "decision",
        "convention",
        "goal",
        "task",
        "task",
    ]
    assert [item["title"] for item in result["joined"]] == ["Knots", "Stove"]
    assert (inbox(), result["left"]) == ([], [])
    assert (entry_texts(ctx), work(ctx)) == before
    assert ctx.codes("--against", "HEAD") == []
    assert ctx("collect").out == "Nothing to collect\n"


def test_a_dry_run_says_the_same_and_changes_nothing(ctx, context):
    add_one_of_each(ctx)
    before = files_in(context)
    dry = ctx.json("collect", "--dry-run")
    assert files_in(context) == before
    assert dry == ctx.json("collect") | {"dry_run": True}


@pytest.mark.parametrize("newest", ["first", "last"])
def test_collect_gives_the_order_that_adding_without_an_inbox_does(ctx, context, tmp_path, newest):
    def add_and_list(settings):
        write(".ctxrc", f"newest: {newest}\n{settings}")
        for number in range(3):
            learn(ctx, f"Reef {number}")
            rule(ctx, f"Knot {number}.", "Knots")
            rule(ctx, "Paint it.", f"Part {number}")
            ctx("task", "add", f"Polish {number}", "-s", "Deck")
            ctx("task", "add", f"Stow {number}")
        ctx("collect")
        staged = [entry["title"] for entry in ctx.json("disclosure", "inspect", "LEARNINGS.md")["staging"]]
        tasks = [task["title"] for task in ctx.json("task", "list")["tasks"]]
        return staged, tasks, read(context / "CONVENTIONS.md")

    shutil.copytree(context, tmp_path / "copy")
    direct = add_and_list("")
    shutil.copytree(tmp_path / "copy", context, dirs_exist_ok=True)
    assert add_and_list("inbox: true\n") == direct


def test_digest_folds_straight_from_the_inbox(ctx, context):
    add_one_of_each(ctx)
    commit()
    before = entry_texts(ctx)
    ctx("digest", "--apply", "--yes")
    assert {path.name.partition("-")[0] for path in inbox()} == {"task"}
    assert all(slug for _, slug in where(context / "LEARNINGS.md"))
    assert entry_texts(ctx) == before
    assert ctx.codes("--against", "HEAD") == []


def test_a_plan_moves_only_what_it_names(ctx, context):
    learn(ctx, "Fog")
    stays = learn(ctx, "Ice")["path"]
    ctx.fold(plan(weather=["Fog"]))
    assert [path.as_posix() for path in inbox()] == [stays]
    assert ("Fog", "weather") in where(context / "LEARNINGS.md")


def test_links_are_written_as_for_the_root_and_mended_by_a_fold(ctx, context):
    ctx("learning", "add", "Fog", "-c", "C", "-l", "See [the hull](../hull.py).", "-a", "A")
    assert ctx.codes() == []
    ctx.fold(plan(weather=["Fog"]), "--relink")
    assert "(../../hull.py)" in read(context / "learnings/weather.md")


def test_the_very_same_add_writes_nothing(ctx, context):
    first = [learn(ctx, "Fog"), rule(ctx, "Whip each end.", "Knots"), rule(ctx, "Hoist it.", "Flags")]
    again = [learn(ctx, "Fog"), rule(ctx, "Whip each end.", "Knots"), rule(ctx, "Hoist it.", "Flags")]
    assert [(result["id"], True) for result in first] == [(result["id"], result["existing"]) for result in again]
    assert len(inbox()) == 3


def test_a_derived_id_that_an_add_names_is_written_by_collect(ctx, context):
    tasks = read(context / "TASKS.md")
    [id] = ctx.json("task", "add", "Dry the deck", "--after", "Scrub the deck")["after"]
    assert read(context / "TASKS.md") == tasks
    ctx("collect")
    assert f"Scrub the deck #id:{id}" in read(context / "TASKS.md")
