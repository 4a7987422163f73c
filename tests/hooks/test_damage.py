import re
import shlex
import shutil

import pytest

from tests.hooks.conftest import settle
from tests.support import PARTS, A, B, C, commit, git, page, plan, read, titles, where, write


@pytest.fixture
def begun(agent, root, repo):
    write(root, page(A, B))
    write(root.with_name("TASKS.md"), "# Tasks\n\n- [ ] Paint the hull #id:W-1\n- [ ] Mend the sail #id:W-2\n")
    commit()
    agent.starts()
    return root


def mend(ctx, text):
    """Run the commands that a hook gave for what was lost."""
    commands = dict.fromkeys(re.findall(r"`ctx ((?:restore|import) [^`]*)`", text))
    assert commands
    for command in commands:
        ctx(*shlex.split(command))


def test_a_loss_is_said_once_with_the_command_that_mends_it(ctx, agent, begun):
    id = ctx.json("search", "Bilge")["results"][0]["id"]
    assert agent.stops() == ""
    write(begun, page(A))
    text = agent.stops()
    assert text == (
        "The project's memory was damaged during this conversation:\n"
        f'- .context/LEARNINGS.md:7: lost-entry: "Bilge" is gone; bring it back with `ctx restore {id}`'
    )
    assert agent.stops() == ""
    mend(ctx, text)
    assert sorted(titles(begun)) == ["Anchor", "Bilge"]
    assert agent.stops() == ""
    write(begun, page(A))
    assert '"Bilge" is gone' in agent.stops()


def test_a_loss_that_was_committed(ctx, agent, begun):
    write(begun, page(A))
    write(begun.with_name("TASKS.md"), "# Tasks\n\n- [ ] Mend the sail #id:W-2\n")
    commit()
    mend(ctx, agent.stops())
    assert sorted(titles(begun)) == ["Anchor", "Bilge"]
    assert "Paint the hull" in read(begun.with_name("TASKS.md"))


def test_a_deleted_theme_file(ctx, agent, begun):
    ctx.fold(plan(deck=["Anchor"]))
    commit()
    assert agent.stops() == ""
    (begun.parent / "learnings/deck.md").unlink()
    text = agent.stops()
    assert "missing-theme-file" in text
    mend(ctx, text)
    assert (where(begun), ctx.codes()) == ([("Anchor", "deck"), ("Bilge", "")], [])


@pytest.mark.parametrize("count", [3, 60])
@pytest.mark.parametrize("is_committed", [False, True])
def test_one_command_brings_back_a_whole_theme(ctx, agent, root, repo, count, is_committed):
    names = [f"Knot {number}" for number in range(count)]
    write(root, page(*(f"## [2026-01-01-120000] {name}\n\nTie {name} twice.\n" for name in names)))
    ctx.fold(plan(deck=names))
    commit()
    agent.starts()
    (root.parent / "learnings/deck.md").unlink()
    if is_committed:
        commit()
    text = agent.stops()
    assert (text.count("ctx restore"), "--all" in text) == (1, count == 60)
    assert len(text) <= 2000
    mend(ctx, text)
    assert sorted(where(root)) == sorted((name, "deck") for name in names)


def test_a_deleted_context_folder(agent, begun):
    shutil.rmtree(begun.parent)
    assert re.findall(r'"(.*)" is gone', agent.stops()) == ["Anchor", "Bilge", "Paint the hull", "Mend the sail"]
    assert agent.other(session_id="s2").starts() == ""


def test_an_entry_that_git_never_had(ctx, agent, begun):
    added = ctx.json("learning", "add", "Just learned", *PARTS)
    agent.reads(".context/LEARNINGS.md")
    git("checkout", "--", ".context")
    mend(ctx, agent.stops())
    assert "Let out more" in ctx("show", added["id"]).out


def test_an_entry_that_was_added_and_committed_between_two_hooks(agent, begun):
    write(begun, page(A, B, C))
    commit()
    write(begun, page(A, B))
    assert '"Compass" is gone' in agent.stops()


@pytest.mark.parametrize("inbox", ["true", "false"])
@pytest.mark.parametrize("add", [("learning", "add", "Tides run late", *PARTS), ("task", "add", "Tides run late")])
def test_what_was_added_well_before_the_last_hook(ctx, agent, begun, inbox, add):
    write(".ctxrc", f"inbox: {inbox}\n")
    settle(begun.parent)
    agent.reads("sail.py")
    ctx(*add)
    settle(begun.parent)
    agent.reads("sail.py")
    git("checkout", "--", ".context")
    git("clean", "-qfd", ".context")
    assert '"Tides run late" is gone' in agent.stops()


def test_without_git(ctx, agent, root):
    write(root, page(A, B))
    agent.starts()
    write(root, page(A))
    mend(ctx, agent.stops())
    assert sorted(titles(root)) == ["Anchor", "Bilge"]


@pytest.mark.parametrize(
    ("name", "addition", "code"),
    [
        ("LEARNINGS.md", "\n```\n", "unclosed-block"),
        ("LEARNINGS.md", f"\n{A}", "duplicate-entry"),
        ("TASKS.md", "- [ ] Sand it #id:W-3\n  - After: W-9\n", "unknown-reference"),
    ],
)
def test_a_new_error_is_said_and_an_old_one_is_not(agent, begun, name, addition, code):
    path = begun.with_name(name)
    write(path, read(path) + addition)
    assert code in agent.stops()
    later = agent.other(session_id="s2")
    later.starts()
    write(path, read(path).replace("\n", "\n\nA new line moves the fault down.\n", 1))
    assert later.stops() == ""


def test_a_loss_from_before_the_conversation_is_not_its_doing(ctx, agent, begun):
    write(begun, page(A))
    later = agent.other(session_id="s2")
    later.starts()
    ctx("learning", "add", "Just learned", *PARTS)
    assert later.stops() == ""


def test_upkeep_is_no_loss(ctx, agent, begun):
    ctx.fold(plan(deck=["Anchor"]))
    agent.asks("yes")
    ctx("edit", "Anchor", "--title", "The anchor")
    ctx("task", "complete", "W-1")
    ctx("task", "archive")
    assert agent.stops() == ""
    ctx("remove", "Bilge", "--reason", "Wrong")
    assert agent.stops() == ""


def test_a_loss_after_a_removal_has_emptied_the_cache(ctx, agent, begun):
    ctx("remove", "Bilge", "--reason", "Wrong")
    write(begun, page())
    agent.asks("yes")
    assert re.findall(r'"(.*)" is gone', agent.stops()) == ["Anchor"]


@pytest.mark.parametrize("leave", [["switch", "main"], ["stash"]])
def test_what_stays_on_another_branch_or_in_a_stash_is_not_lost(agent, begun, leave):
    git("switch", "-c", "side")
    write(begun, page(A, B, C))
    if leave != ["stash"]:
        commit()
    assert agent.stops() == ""
    git(*leave)
    assert agent.stops() == ""


def test_what_a_reset_throws_away_is_lost(ctx, agent, begun):
    write(begun, page(A, B, C))
    commit()
    assert agent.stops() == ""
    git("reset", "--hard", "HEAD~")
    mend(ctx, agent.stops())
    assert "Compass" in titles(begun)


def test_with_no_earlier_hook_the_last_commit_stands_in(agent, begun):
    write(begun, page(A))
    assert '"Bilge" is gone' in agent.other(session_id="s2").stops()


def test_files_found_sound_for_one_conversation_are_checked_again_once_they_change(agent, begun):
    settle(begun.parent)
    assert [agent.other(session_id=name).stops() for name in ("s2", "s3")] == ["", ""]
    write(begun, page(A))
    for name in ("s3", "s4", "s5"):
        assert '"Bilge" is gone' in agent.other(session_id=name).stops()


def test_damage_that_keeps_a_files_size_and_time(agent, begun):
    settle(begun.parent)
    assert agent.stops() == ""
    write(begun, page(A, B.replace("## ", "   ")))
    settle(begun.parent)
    assert '"Bilge" is gone' in agent.stops()


def test_a_hand_edit_is_reported_at_once_and_not_again_at_the_stop(agent, begun):
    assert agent.edits(".context/LEARNINGS.md") == ""
    write(begun, page(A + "```\n", B))
    assert re.findall(r": ([a-z-]+): ", agent.edits(".context/LEARNINGS.md")) == ["unclosed-block", "lost-entry"]
    assert (agent.edits(".context/LEARNINGS.md"), agent.stops()) == ("", "")


def test_a_patch_that_deletes_a_root(agent, begun):
    begun.unlink()
    patch = "*** Begin Patch\n*** Delete File: .context/LEARNINGS.md\n*** End Patch\n"
    assert agent("post-edit", tool_name="apply_patch", tool_input={"command": patch}).count("lost-entry") == 2


def test_many_losses_fit_one_reply(agent, root, repo):
    write(root, page(*(f"## [2026-02-01-0800{n:02}] Entry {n}\n\nText {n}.\n" for n in range(50))))
    commit()
    agent.starts()
    write(root, page())
    text = agent.stops()
    assert len(text.encode()) <= 2000
    assert f"- and {50 - text.count('lost-entry')} more" in text
