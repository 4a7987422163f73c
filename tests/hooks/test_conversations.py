import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from benchmarks.corpus import learnings
from tests.hooks.conftest import RADIO, WINCH, settle
from tests.support import CTX, PARTS, commit, git, page, read, write

LESSON = "Below zero the grease turns solid."
QUESTION = "Why does the radio deflect the compass bearing?"


def ids(text):
    return list(dict.fromkeys(re.findall(r"\b[LDC]-[a-z2-7]{8}\b", text)))


def test_a_file_brings_the_text_of_its_entry(agent, boat):
    [id] = ids(text := agent.reads("gear/winch.py"))
    assert text == (
        "The project's memory has this about gear/winch.py (`ctx show ID` prints an entry):\n"
        f"- {id} Winch grease freezes (surface: gear/winch.py)\n"
        "  **Context**: The drum stuck in January.\n"
        f"  **Lesson**: {LESSON}"
    )
    assert "Clear the strainer" in agent.edits("gear/pump.py")
    assert agent.reads("gear/flag.py") == ""


def test_an_entry_is_given_once_by_whichever_hook_comes_first(agent, boat):
    assert LESSON in agent.reads("gear/winch.py")
    assert agent.edits("gear/winch.py") == ""
    assert agent.asks("Why does the winch grease freeze?") == ""
    briefing = agent.starts()
    assert "Winch grease freezes" in briefing
    assert LESSON not in briefing
    assert agent.asks(QUESTION) == ""


def test_a_subagent_and_a_new_session_are_conversations_of_their_own(agent, boat):
    assert LESSON in agent.other(agent_id="a1").reads("gear/winch.py")
    assert LESSON in agent.reads("gear/winch.py")
    assert LESSON in agent.other(session_id="../s2").reads("gear/winch.py")
    assert "Never sail alone." in agent.starts()
    subagent = agent.other(agent_id="a2")
    assert "Never sail alone." in subagent("subagent-start")
    assert subagent("subagent-start") == ""


def test_a_session_is_briefed_again_only_when_it_has_forgotten_or_the_memory_has_changed(agent, boat):
    first = agent.starts()
    assert (agent.starts(), agent.starts("resume")) == ("", "")
    assert agent.starts("compact") == first
    assert agent.starts("compact") == ""
    write(boat.with_name("CONSTITUTION.md"), "- Never sail at night.\n")
    resumed = agent.starts("resume")
    assert "Never sail at night." in resumed
    assert LESSON not in resumed


def test_after_a_compaction_an_entry_is_news_again(agent, boat):
    write(boat, page(*learnings(100), WINCH.replace("2026", "2001")))
    agent.starts()
    for _ in range(2):
        assert LESSON in agent.reads("gear/winch.py")
        assert agent.starts("compact")


@pytest.mark.parametrize("hook", ["session-start", "prompt", "read"])
def test_hooks_that_fire_at_the_same_moment_speak_once(boat, hook):
    payload = {"session_id": "s1", "prompt": QUESTION, "tool_input": {"file_path": "gear/winch.py"}}
    running = [subprocess.Popen([*CTX, "hook", hook], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for process in running:
        process.stdin.write(json.dumps(payload).encode())
    for process in running:
        process.stdin.close()
    replies = []
    for process in running:
        with process:
            replies.append(process.stdout.read())
    assert sum(map(bool, replies)) == 1


def test_many_long_entries_fit_one_reply_and_a_second_call_adds_nothing(agent, boat):
    long = "## [2026-03-0{0}-080000] {1}\n\n**Lesson**: {2}\n\n- Surface: `gear`\n"
    write(boat, page(*(long.format(day, f"Rule {day} " + "長" * 90, "Keep it dry. " * 200) for day in range(1, 9))))
    text = agent.reads("gear/winch.py")
    assert len(text.encode()) <= 2000
    assert (len(ids(text)), text.count("Keep it dry") > 3, text.count("(excerpt, cut")) == (5, True, 3)
    assert text.endswith("- and 3 entries more, which `ctx agent --path PATH` gives")
    assert agent.reads("gear/winch.py") == ""


def test_entries_that_are_known_make_room_for_the_others(agent, boat):
    entry = "## [2026-03-0{0}-080000] Rule {0}\n\nText {0}.\n\n- Surface: {1}\n"
    shared = [entry.format(day, "`gear/flag.py`, `gear/pump.py`") for day in (7, 8, 9)]
    write(boat, page(*shared, *(entry.format(day, "`gear/pump.py`") for day in (1, 2, 3))))
    assert sorted(re.findall(r"Text (\d)", agent.reads("gear/flag.py"))) == ["7", "8", "9"]
    assert sorted(re.findall(r"Text (\d)", agent.reads("gear/pump.py"))) == ["1", "2", "3"]


def test_a_new_entry_is_news(ctx, agent, boat):
    agent.edits("gear/winch.py")
    added = ctx.json("learning", "add", "Just learned", *PARTS, "--surface", "gear/*.py")
    assert ids(agent.edits("gear/winch.py")) == [added["id"]]


@pytest.mark.parametrize(
    "prompt", ["", "yes", "Go on.", "OK, do it, thanks!", "Run the tests again", "What is the capital of Peru?"]
)
def test_a_prompt_that_nothing_bears_on(agent, boat, prompt):
    write(boat, page(RADIO, "## [2026-02-04-080000] Say yes and go on\n\nYes, go on. OK, do it. Run the tests.\n"))
    assert agent.asks(prompt) == ""


def test_a_prompt_brings_entries_and_is_not_stored(agent, boat, here):
    assert "Mount the radio a metre from the compass" in agent.asks(f"{QUESTION} xylophone")
    assert [path for path in here.rglob("*") if path.is_file() and b"xyloph" in path.read_bytes()] == []


def test_an_entry_that_is_only_likely_gets_a_line_and_its_text_can_follow(agent, boat):
    notes = " ".join(f"word{letter}{other}" for letter in "abcdefgh" for other in "klmnop")
    radio = RADIO.replace("wrong.", f"wrong. {notes}")
    write(boat, page(radio, radio.replace("The radio deflects the compass", "Wiring")))
    text = agent.asks("Order a new radio, a compass, flares, charts, rope, paint, fenders, oars and a kettle")
    assert "The radio deflects the compass" in text
    assert "Mount the radio" not in text
    assert "Mount the radio" in agent.asks(f"Explain {ids(text)[0]}")


def test_a_file_that_cites_an_entry_brings_its_text(ctx, agent, boat):
    write("gear/flag.py", f"# See {ctx.json('search', 'radio')['results'][0]['id']}.\n")
    assert "Mount the radio a metre from the compass" in agent.edits("gear/flag.py")


def test_an_entry_that_is_only_like_a_file_gets_a_line(agent, boat):
    write("gear/flag.py", "def mount_radio(compass, bearing):\n    return deflect(compass, bearing)\n")
    heading, line = agent.edits("gear/flag.py").splitlines()
    assert "about gear/flag.py" in heading
    assert " The radio deflects the compass (the file has " in line


def test_a_warm_cache_gives_the_answers_of_a_cold_one(agent, boat, repo):
    write(boat.with_name("TASKS.md"), "- [ ] Heat the grease in gear/winch.py\n")
    commit()
    settle(boat.parent)

    def answers(session, before_each):
        calls = [("starts",), ("asks", QUESTION), ("reads", "gear/winch.py"), ("edits", "gear/pump.py"), ("stops",)]
        said = []
        for name, *arguments in calls:
            before_each()
            said.append(getattr(agent.other(session_id=f"{session} {name}"), name)(*arguments))
        return said

    cold = answers("cold", lambda: shutil.rmtree(".ctx-cache", ignore_errors=True))
    assert all(cold[:4])
    assert answers("warming", lambda: None) == answers("warm", lambda: None) == cold


def test_a_prompt_that_names_a_task_brings_its_packet(agent, boat):
    write(
        boat.with_name("TASKS.md"), "- [ ] Heat the drum #id:W-7\n  - Surface: `gear/winch.py`\n- [ ] G #id:G-forces\n"
    )
    assert agent.asks("Mind the g-force, and W-70") == ""
    text = agent.asks("Start on w-7.")
    assert text.startswith("# W-7 Heat the drum\n")
    assert text.count(LESSON) == 1
    assert (agent.asks("Is W-7 done?"), agent.reads("gear/winch.py")) == ("", "")
    other = agent.other(session_id="s2")
    other.reads("gear/winch.py")
    assert LESSON not in other.asks("Start on W-7")


@pytest.mark.parametrize("hook", ["session-start", "subagent-start", "prompt", "read", "post-edit", "stop"])
def test_each_hook_can_be_switched_off(agent, boat, hook):
    if hook == "stop":
        agent.starts()
        write(boat, page(RADIO))
    fields = {"prompt": QUESTION, "tool_input": {"file_path": "gear/winch.py"}}
    write(".ctxrc", f"hooks:\n  {hook}: false\n")
    assert agent(hook, **fields) == ""
    write(".ctxrc", f"hooks:\n  {hook}: true\n")
    assert agent(hook, **fields)


def test_a_briefing_fits_the_cap_and_folds_nothing(agent, root):
    text = page(*learnings(200))
    write(root, text)
    briefing = agent.starts()
    assert 9000 < len(briefing.encode()) <= 10_000
    assert briefing.endswith("approve.")
    assert "approve" not in agent.other(agent_id="a1")("subagent-start")
    assert read(root) == text
    write(".ctxrc", "token_budget: 300\n")
    assert 900 < len(agent.other(session_id="s2").starts().encode()) <= 1200


def test_a_cache_that_is_still_cold_says_so_and_a_later_call_goes_on(agent, boat, monkeypatch):
    write(boat, page(*learnings(600), WINCH))
    with monkeypatch.context() as hurried:
        hurried.setattr("ctx_knowledge.operations.hooks._SECONDS", 0)
        assert "whatever is not indexed yet" in agent.other(session_id="s2").starts()
        assert "still indexing" in agent.other(session_id="s3").reads("gear/flag.py")
    assert LESSON in agent.reads("gear/winch.py")
    assert "not indexed" not in agent.other(session_id="s4").starts()


def test_a_removed_entry_is_neither_served_nor_kept(ctx, agent, boat, here):
    agent.starts()
    ctx("remove", "Winch grease freezes", "--reason", "Wrong")
    assert [path for path in here.rglob("*") if path.is_file() and b"turns solid" in path.read_bytes()] == []
    write(boat, page(RADIO, WINCH))  # As a merge might bring it back.
    other = agent.other(session_id="s2")
    assert "Winch" not in other.reads("gear/winch.py") + other.starts()


def test_a_root_that_the_settings_have_moved(agent, boat):
    assert agent.other(session_id="s2").edits("gear/winch.py")
    write("L.md", "# Learnings\n")
    write(".ctxrc", "files: {learnings: L.md}\n")
    assert agent.edits("gear/winch.py") == ""


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (".ctxrc", "token_budget: lots\n", ".ctxrc:1: bad value for `token_budget`"),
        (".context/LEARNINGS.md", b"\xff", "LEARNINGS.md:1: not UTF-8"),
    ],
)
def test_a_failure_is_said_in_one_line_and_once(agent, boat, name, content, reason):
    write(name, content)
    text = agent.starts()
    assert reason in text
    assert "\n" not in text
    assert (agent.asks(QUESTION), agent.reads("gear/winch.py"), agent.stops()) == ("", "", "")
    assert agent.other(session_id="s2").reads("gear/winch.py") == text


def test_a_path_that_a_clone_names_outside_itself(agent, boat, repo):
    write(repo.parent / "private.md", "- My diary\n")
    write(".ctxrc", "files: {constitution: ../private.md}\n")
    commit()
    text = agent.starts()
    assert "`ctx trust`" in text
    assert "diary" not in text
    assert "\n" not in text


def test_a_page_that_is_hidden_is_said_once(agent, boat):
    write(boat, page(RADIO + "```\n", WINCH))
    assert "unclosed-block" in agent.reads("gear/flag.py")
    assert agent.reads("gear/pump.py") == ""


def test_a_worktree_is_named_once(agent, boat, repo):
    commit()
    git("worktree", "add", "-q", "../side")
    side = repo.parent / "side"
    assert "worktree" not in agent.starts()
    assert f"This is the worktree {side.as_posix()}." in agent.reads(str(side / "gear/flag.py"))
    assert agent.reads(str(side / "gear/winch.py")) == ""


def test_a_worktree_is_named_as_it_is_entered(agent, boat, repo):
    commit()
    git("worktree", "add", "-q", "../side")
    side = repo.parent / "side"
    assert agent("read", tool_name="Bash", tool_input={"command": "ls"}) == ""
    entering = {"tool_name": "EnterWorktree", "tool_input": {"name": "side"}, "cwd": str(side)}
    assert f"This is the worktree {side.as_posix()}." in agent("read", **entering)
    assert agent("read", **entering) == ""


def test_a_briefing_that_gemini_puts_before_the_prompt_is_no_part_of_it(agent, boat):
    assert agent("prompt", prompt=f"<hook_context>{WINCH}</hook_context>\n\ngo on") == ""
    assert agent("prompt", prompt=WINCH)


def test_reading_in_someone_elses_project_brings_nothing(agent, boat, here):
    theirs = here.parent / "theirs"
    write(theirs / ".context/LEARNINGS.md", page(WINCH))
    assert agent.reads(str(write(theirs / "gear/winch.py", ""))) == ""
    assert not (theirs / ".ctx-cache").exists()


def test_a_session_inside_a_submodule(agent, boat, repo, monkeypatch):
    git("init", "-q", "lib")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    assert "Never sail alone." in agent.other(cwd=str(repo / "lib")).starts()


@pytest.mark.parametrize("hook", ["session-start", "subagent-start", "prompt", "read", "post-edit", "stop"])
def test_a_warm_hook_imports_nothing_heavy(boat, hook):
    write(boat, page(RADIO, WINCH.replace("\n- Surface", "\n- Try:\n  ```sh\n  heat\n  ```\n\n- Surface")))
    write(".ctxrc", "token_budget: 4000\n")
    write(boat.with_name("TASKS.md"), "- [ ] Heat\n  <b>it</b>\n")

    def modules(name, session):
        payload = {"session_id": session, "prompt": QUESTION, "tool_input": {"file_path": "gear/winch.py"}}
        command = [sys.executable, "-X", "importtime", "-m", "ctx_knowledge", "hook", name]
        return set(subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True).stderr.split())

    for path in (*boat.parent.iterdir(), ".ctxrc"):
        os.utime(path, (1e9, 1e9))
    modules("session-start", "s1")
    modules(hook, "s2")
    warm = modules(hook, "s1")
    assert "ctx_knowledge.hooks.run" in warm
    assert warm & {"typer", "numpy", "yaml", "markdown_it", "filelock", "dataclasses", "subprocess"} == set()
