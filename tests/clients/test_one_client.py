"""What is particular to one client."""

import json
import re
import shutil

import pytest

from tests.clients.clients import INSTALLED, Claude, Codex, Copilot
from tests.clients.ferry import FOR_GATES, FOR_THE_QUESTION, QUESTION, RULE, TASK
from tests.clients.protocols import Call
from tests.support import TOP, read, write


def install_plugin(claude):
    """From a copy, since Claude Code would take along whatever else lies in this working tree."""
    source = claude.home / "marketplace"
    for name in (".claude-plugin", "skills"):
        shutil.copytree(TOP / name, source / name)
    claude.run([claude.program, "plugin", "validate", source], claude.top)
    claude.run([claude.program, "plugin", "marketplace", "add", source], claude.top)
    claude.run([claude.program, "plugin", "install", "ctx@ctx"], claude.top)


def assert_each_is_said_once(client, folder=None):
    last = client.ask(QUESTION, client.read(client.top / "src/gates.py"), folder=folder)[-1]
    assert [last.text.count(words) for words in (RULE, FOR_THE_QUESTION, FOR_GATES)] == [1, 1, 1]
    return last


def test_the_plugin_needs_no_set_up(new_client):
    claude = new_client(Claude)
    install_plugin(claude)
    claude.warm_up()
    last = assert_each_is_said_once(claude)
    assert "ctx:ctx-remember" in last.text
    assert "mcp__plugin_ctx_ctx__ctx_add" in last.tools


def test_the_plugin_and_the_projects_hooks_do_not_both_speak(set_up):
    claude = set_up(Claude)
    install_plugin(claude)
    last = assert_each_is_said_once(claude)
    assert len(re.findall(r"mcp__\w+__ctx_add", last.tools)) == 1


def test_in_a_subfolder_claude_has_the_instructions_and_the_plugins_hooks(set_up):
    claude = set_up(Claude)
    install_plugin(claude)
    last = assert_each_is_said_once(claude, folder=claude.top / "src")
    assert "## Project memory" in last.text


def test_copilot_does_not_repeat_what_claudes_hooks_say(set_up):
    assert_each_is_said_once(set_up(Copilot, "claude"))


def test_claude_reads_the_memory_without_approval_and_writes_only_with_it(set_up):
    claude = set_up(Claude)
    claude.allowed = []
    last = claude.ask(
        "Go on",
        claude.shell("ctx show 'Trailers count as a second vehicle'"),
        claude.ctx_tool("ctx_brief", path="src/gates.py"),
        claude.shell("ctx task add 'Oil the winch'"),
        claude.ctx_tool("ctx_add", **TASK),
    )[-1]
    assert "forget the trailer" in last.text
    assert FOR_GATES in last.text
    assert claude.git("status", "--porcelain") == ""


def test_claude_hears_of_the_worktree_that_it_enters(set_up):
    claude = set_up(Claude)

    def add(request):
        return claude.ctx_tool("ctx_add", **TASK, folder=re.search(r"This is the worktree (\S+)\. ", request.text)[1])

    claude.ask("Go on", Call("EnterWorktree", {"name": "winch"}), add)
    assert "Oil the winch" in read(claude.top / ".claude/worktrees/winch/.context/TASKS.md")
    assert "Oil the winch" not in read(claude.top / ".context/TASKS.md")


@pytest.mark.parametrize("kind", [Codex, Copilot], ids=lambda kind: kind.name)
def test_a_slow_server_still_has_its_tools_on_the_first_turn(set_up, kind):
    """Codex would wait only a second. After ten, both fall back to an older protocol."""
    client = set_up(kind)
    slow = f'#!/bin/sh\n[ "$1" = mcp ] && sleep 11\nexec {INSTALLED}/bin/ctx "$@"\n'
    write(client.home / "bin/ctx", slow).chmod(0o755)
    client.environment["PATH"] = f"{client.home}/bin:{client.environment['PATH']}"
    client.ask("Go on", *client.look_up, client.ctx_tool("ctx_add", **TASK))
    assert "Oil the winch" in read(client.top / ".context/TASKS.md")


def test_a_patch_that_deletes_a_root_is_reported_at_once(set_up):
    patch = "*** Begin Patch\n*** Delete File: .context/DECISIONS.md\n*** End Patch\n"
    after_the_patch = set_up(Codex).ask("Go on", Call("apply_patch", patch))[1]
    assert "After this edit to DECISIONS.md" in after_the_patch.text


@pytest.mark.parametrize("is_trusted", [True, False])
def test_the_doctor_knows_whether_codex_runs_the_hooks(set_up, is_trusted):
    codex = set_up(Codex)
    codex.trusts_hooks = is_trusted
    is_briefed = RULE in codex.ask("Go on")[0].text
    checks = json.loads(codex.run(["sh", "-c", "ctx doctor --json; exit 0"], codex.top))["checks"]
    [state] = [check["state"] for check in checks if check["name"] == "codex"]
    assert (is_briefed, state == "ok") == (is_trusted, is_trusted)
