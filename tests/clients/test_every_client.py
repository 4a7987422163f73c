"""What reaches the model in each real client, once `ctx setup` has run.

A client is slow to start, so several tests look at one conversation.
"""

import json
import re
from types import SimpleNamespace

import pytest

from tests.clients.clients import CLIENTS, Codex
from tests.clients.ferry import FOR_GATES, FOR_HOLDS, FOR_THE_QUESTION, QUESTION, RULE, TASK
from tests.support import TOP, files_in, read

PARENTS_PROMPT = "Share the work"
SUBAGENTS_PROMPT = "Count the lifeboats"


@pytest.fixture(scope="module", params=CLIENTS, ids=lambda kind: kind.name)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def work(set_up, kind):
    """An agent reads, writes, adds a task in a worktree and deletes a theme. `after` has the request after each."""
    client = set_up(kind)
    client.git("worktree", "add", "trees/winch")
    [theme] = [path for path in (client.top / ".context/learnings").glob("*.md") if FOR_GATES in read(path)]

    def add(request):
        folder = re.search(r"This is the worktree (\S+)\. ", request.text)[1]
        return client.ctx_tool("ctx_add", **TASK, folder=folder)

    steps = {
        "read": client.read(client.top / "src/gates.py"),
        "write": client.edit(client.top / "src/holds.py", "MINUTES = 15"),
        "read again": client.read(client.top / "src/gates.py"),
        "read in the worktree": client.read(client.top / "trees/winch/src/gates.py"),
        "add": add,
        "delete": client.shell(f"rm {theme.relative_to(client.top)}"),
    }
    requests = client.ask(QUESTION, *client.look_up, *steps.values())
    after = dict(zip(["look-up", *steps, "stop"], requests[len(client.look_up) :], strict=False))
    return SimpleNamespace(client=client, theme=theme, requests=requests, after=after)


@pytest.fixture(scope="module")
def teamwork(set_up, kind):
    """An agent has a subagent read a file, reads it too, adds a task and tries to apply a digest."""
    client = set_up(kind)
    plan = json.loads(client.ctx("digest", ".context/DECISIONS.md", "--json"))
    assert plan["assignments"]
    read_gates = client.read(client.top / "src/gates.py")
    writes = [client.ctx_tool("ctx_add", **TASK), client.ctx_tool("ctx_digest_apply", plan=plan)]
    before = files_in(client.top / ".context")
    requests = client.converse(
        {
            PARENTS_PROMPT: [*client.look_up, *client.delegate(SUBAGENTS_PROMPT), read_gates, *writes],
            SUBAGENTS_PROMPT: [read_gates, *client.hand_back],
        }
    )
    return SimpleNamespace(client=client, before=before, requests=requests)


def test_the_first_turn_has_the_briefing_instructions_and_skills(work):
    first = work.requests[0]
    assert first.text.count(RULE) == 1
    assert first.text.count("## Project memory") == 1
    for skill in (TOP / "skills").iterdir():
        assert skill.name in first.text


def test_the_first_turn_has_the_tools(work):
    offered = work.requests[0].tools
    if isinstance(work.client, Codex):  # It offers a search for tools, whose result has them.
        offered = work.after["look-up"].text
    assert "ctx_add" in offered
    assert "What the project's memory says about a query" in offered


def test_the_servers_instructions_arrive(work):
    request = work.after["look-up"]
    assert "shared memory, kept in git" in request.text + request.tools


def test_an_entry_arrives_for_the_prompt(work):
    first = work.requests[0]
    assert first.text.count(FOR_THE_QUESTION) == 1
    assert FOR_THE_QUESTION in first.text.partition("about this request")[2]
    assert "# W-02" not in first.text  # Only the briefing names that task, so its packet would be an echo.


def test_an_entry_arrives_once_for_a_file_that_is_read_or_written(work):
    requests = [work.after[step] for step in ("look-up", "read", "write", "read again")]
    assert [request.text.count(FOR_GATES) for request in requests] == [0, 1, 1, 1]
    assert [request.text.count(FOR_HOLDS) for request in requests] == [0, 0, 1, 1]


def test_an_add_lands_in_the_worktree_that_the_hook_named(work):
    tasks = work.client.top / "trees/winch/.context/TASKS.md"
    assert "Oil the winch" in read(tasks)
    assert "Oil the winch" not in read(work.client.top / ".context/TASKS.md")
    assert str(tasks) in work.after["add"].text


def test_a_deleted_theme_file_is_caught_at_the_stop(work):
    assert "was damaged" not in work.after["delete"].text
    assert work.after["stop"] is work.requests[-1]
    report = work.after["stop"].text.partition("was damaged")[2]
    assert not work.theme.exists()
    for mend in dict.fromkeys(re.findall(r"`ctx (restore [^`]+)`", report)):
        work.client.ctx(*mend.split())
    assert FOR_GATES in read(work.theme)
    work.client.ctx("validate", "--against", "HEAD")


def test_a_subagent_is_briefed_and_is_a_conversation_of_its_own(teamwork):
    first, after_reading = teamwork.requests[SUBAGENTS_PROMPT]
    assert first.text.count(RULE) == 1
    assert teamwork.requests[PARENTS_PROMPT][-1].text.count(RULE) == 1
    assert (first.text.count(FOR_GATES), after_reading.text.count(FOR_GATES)) == (0, 1)
    if teamwork.client.name != "gemini":  # Its hooks cannot tell a subagent's tools from the parent's.
        assert teamwork.requests[PARENTS_PROMPT][-1].text.count(FOR_GATES) == 1


def test_a_digest_is_not_applied_unasked(teamwork):
    now = files_in(teamwork.client.top / ".context")
    assert [path.name for path in now if teamwork.before.get(path) != now[path]] == ["TASKS.md"]


def test_a_teammate_without_ctx_is_not_blocked(set_up, kind):
    client = set_up(kind)
    client.environment["PATH"] = client.environment["PATH"].partition(":")[2]
    requests = client.ask(QUESTION, client.edit(client.top / "src/holds.py", "MINUTES = 15"))
    assert len(requests) == 2
    assert RULE not in requests[-1].text
    assert read(client.top / "src/holds.py").strip() == "MINUTES = 15"
