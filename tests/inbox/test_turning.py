"""Turning the inbox on and off."""

import pytest

from tests.inbox.crew import add_one_of_each, entry_texts, inbox, learn, start, work
from tests.support import commit, files_in, git, read, write

PAGES = ("LEARNINGS.md", "DECISIONS.md", "CONVENTIONS.md", "TASKS.md")


def pointing(context):
    return [name for name in PAGES if "may be in the [inbox](inbox/)" in read(context / name)]


@pytest.fixture
def off(here):
    git("init", "-q")
    start(here)
    commit()
    return here / ".context"


def test_setup_git_mentions_it_and_leaves_it_off(ctx, off):
    assert "ctx setup git --inbox" in ctx("setup", "git").out
    assert (pointing(off), (off / "inbox").exists()) == ([], False)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_on_and_off_again_leaves_each_page_as_it_was(ctx, off, ending):
    for name in PAGES:
        write(off / name, read(off / name).replace("\n", ending))
    pages = [read(off / name) for name in PAGES]
    before = entry_texts(ctx), work(ctx)
    ctx("setup", "git", "--inbox")
    assert pointing(off) == list(PAGES)
    assert (entry_texts(ctx), work(ctx), ctx.codes("--against", "HEAD")) == (*before, [])
    assert ctx("setup", "git", "--inbox").out == "Nothing to change\n"
    ctx("setup", "git", "--inbox", "--remove")
    assert [read(off / name) for name in PAGES] == pages


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours\nnewest: last", "# Ours\nnewest: last\ninbox: true\n"),
        ("inbox: false  # For now\r\nnewest: last\r\n", "inbox: true  # For now\r\nnewest: last\r\n"),
    ],
)
def test_the_other_settings_stay_as_they_were_typed(ctx, off, before, after):
    write(".ctxrc", before)
    ctx("setup", "git", "--inbox")
    assert read(".ctxrc") == after


def test_settings_that_a_line_would_break_are_refused(ctx, off):
    write(".ctxrc", "{newest: last}\n")
    assert "by hand" in ctx.refuses("setup", "git", "--inbox")


def test_turning_it_off_loses_nothing_and_collect_takes_the_pointers_away(ctx, context):
    add_one_of_each(ctx)
    commit()
    before = entry_texts(ctx), work(ctx)
    ctx("setup", "git", "--inbox", "--remove")
    assert (entry_texts(ctx), work(ctx), pointing(context)) == (*before, list(PAGES))
    assert learn(ctx, "Ice")["path"] == ".context/LEARNINGS.md"
    ctx("convention", "add", "Dip it.", "-s", "Flags")
    ctx("convention", "add", "Splice it.", "-s", "Knots")
    assert ctx.json("convention", "add", "Whip each end.", "-s", "Knots")["existing"]
    before = entry_texts(ctx), work(ctx)
    ctx("collect")
    assert (entry_texts(ctx), work(ctx), pointing(context), inbox()) == (*before, [], [])
    assert ctx.codes("--against", "HEAD") == []


def test_set_by_hand_it_works_and_doctor_misses_the_pointers(ctx, off):
    write(".ctxrc", "inbox: true\n")
    before = files_in(off)
    add_one_of_each(ctx)
    assert before.items() < files_in(off).items()
    assert "no line points to it" in ctx("doctor", status=None).out
    ctx("collect")
    assert pointing(off) == list(PAGES)
    assert "no line points to it" not in ctx("doctor", status=None).out


@pytest.mark.parametrize("command", [["collect"], ["digest", "--apply", "--yes"]])
def test_a_project_with_nothing_but_an_inbox(ctx, repo, command):
    write(".ctxrc", "inbox: true\n")
    (repo / ".context").mkdir()
    learn(ctx, "Fog")
    learn(ctx, "Ice")
    ctx("task", "add", "Row")
    commit()
    before = entry_texts(ctx), work(ctx)
    ctx(*command)
    assert (entry_texts(ctx), work(ctx), ctx.codes("--against", "HEAD")) == (*before, [])
    assert not [path for path in inbox() if path.name.startswith("learning")]


def test_a_root_that_lives_elsewhere(ctx, off):
    write("docs/LESSONS.md", "# Lessons\n")
    (off / "LEARNINGS.md").unlink()
    write(".ctxrc", "files: {learnings: docs/LESSONS.md}\n")
    ctx("setup", "git", "--inbox")
    assert "[inbox](../.context/inbox/)" in read("docs/LESSONS.md")
    learn(ctx, "Fog")
    assert "Fog" in ctx("disclosure", "inspect", "docs/LESSONS.md").out
    ctx("collect")
    assert "Fog" in read("docs/LESSONS.md")
