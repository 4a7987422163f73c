import json
import re
import subprocess

import pytest

from benchmarks.corpus import learnings
from ctx_knowledge.agents.clients import CLIENTS
from tests.support import PARTS, A, B, commit, page, read, write


def payloads(client, folder, path):
    """What each client sends as a session starts, and after an edit."""
    common = {"session_id": "s1", "cwd": str(folder)}
    start, edit = (
        {**common, "hook_event_name": "SessionStart", "source": "startup"},
        {**common, "hook_event_name": "PostToolUse"},
    )
    cursor = {"conversation_id": "s1", "cursor_version": "3.0", "workspace_roots": [str(folder)], "cwd": ""}
    copilot = {"sessionId": "s1", "timestamp": 1, "cwd": str(folder)}
    written = {"tool_name": "Write", "tool_input": {"file_path": str(folder / path)}}
    patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch\n"
    return {
        "claude": (start, edit | written),
        "codex": (start, edit | {"tool_name": "apply_patch", "tool_input": {"command": patch}}),
        "cursor": (cursor | {"hook_event_name": "sessionStart"}, cursor | written),
        "copilot": (
            copilot | {"source": "new"},
            copilot | {"toolName": "edit", "toolArgs": json.dumps({"path": path})},
        ),
    }[client]


def said(command, payload):
    sent = payload if isinstance(payload, str) else json.dumps(payload)
    done = subprocess.run(command, shell=True, input=sent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    reply = json.loads(done.stdout or "{}")
    reply = reply.get("hookSpecificOutput", reply)
    return reply.get("additionalContext") or reply.get("additional_context", "")


def exercise_hooks(client, folder):
    """In the demo project, through the very command lines that `setup` writes."""
    subprocess.run(["ctx", "setup", client], check=True)
    starting, editing = dict.fromkeys(re.findall(r'"(?:command|bash)": "(.*)"', read(CLIENTS[client].hooks_file)))
    start, edit = payloads(client, folder, "src/refunds.py")
    briefing = said(starting, start)
    assert all(text in briefing for text in ("Never store a card number", "LEARNINGS.md is worth digesting"))
    assert "Refund retries need idempotency keys" in said(editing, edit)
    assert said(editing, edit) == ""


@pytest.mark.parametrize("client", CLIENTS)
def test_each_clients_payloads(ferry, here, client):
    exercise_hooks(client, here)


def test_a_briefing_fits_the_cap_and_folds_nothing(root, here):
    text = page(*learnings(200))
    write(root, text)
    briefing = said("ctx hook session-start", payloads("claude", here, "")[0])
    assert 9000 < len(briefing) <= 10_000
    assert briefing.endswith("approve.")
    assert read(root) == text


def test_a_new_entry_and_a_new_conversation_are_news(ctx, ferry, here):
    _, edit = payloads("claude", here, "src/refunds.py")
    said("ctx hook post-edit", edit)
    ctx("learning", "add", "Just learned", *PARTS, "--surface", "src/*.py")
    assert re.findall(r"- L-\w+ (.*)", said("ctx hook post-edit", edit)) == ["Just learned (surface)"]
    assert said("ctx hook post-edit", edit | {"session_id": "../s2"}).count("\n- L-") == 2


def test_a_hand_edit_that_breaks_a_page(root, repo):
    write(root, page(A, B))
    commit()
    _, edit = payloads("claude", repo, ".context/LEARNINGS.md")
    assert said("ctx hook post-edit", edit) == ""
    write(root, page(A + "```\n", B))
    assert all(code in said("ctx hook post-edit", edit) for code in ("unclosed-block", "lost-entry"))


@pytest.mark.parametrize("hook", ["session-start", "post-edit"])
@pytest.mark.parametrize("payload", ["", "[]", '{"cwd": 5}', '{"tool_input": {"file_path": "a.py"}}'])
def test_bad_input_or_no_project_is_silence(here, hook, payload):
    assert said(f"ctx hook {hook}", payload) == ""
    assert list(here.iterdir()) == []
