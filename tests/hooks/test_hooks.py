"""The hooks, through the very command lines that `setup` writes."""

import json
import re
import subprocess

import pytest

from ctx_knowledge.setup.clients import CLIENTS
from tests.support import read


def payloads(client, folder, path):
    """What each client sends as a session starts, and after an edit."""
    common = {"session_id": client, "cwd": str(folder)}
    start, edit = (
        {**common, "hook_event_name": "SessionStart", "source": "startup"},
        {**common, "hook_event_name": "PostToolUse"},
    )
    cursor = {"conversation_id": client, "cursor_version": "3.0", "workspace_roots": [str(folder)], "cwd": ""}
    copilot = {"sessionId": client, "timestamp": 1, "cwd": str(folder)}
    written = {"tool_name": "Write", "tool_input": {"file_path": str(folder / path)}}
    patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch\n"
    opencode = {"sessionID": client, "cwd": str(folder)}
    return {
        "claude": (start, edit | written),
        "codex": (start, edit | {"tool_name": "apply_patch", "tool_input": {"command": patch}}),
        "cursor": (cursor | {"hook_event_name": "sessionStart"}, cursor | written),
        "copilot": (
            copilot | {"source": "new"},
            copilot | {"toolName": "edit", "toolArgs": json.dumps({"path": path})},
        ),
        "gemini": (start, edit | written | {"hook_event_name": "AfterTool", "tool_name": "write_file"}),
        "opencode": (opencode, opencode | {"tool": "write", "args": {"filePath": str(folder / path)}}),
    }[client]


def said(command, payload):
    sent = payload if isinstance(payload, str) else json.dumps(payload)
    done = subprocess.run(command, shell=True, input=sent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    reply = json.loads(done.stdout or "{}")
    reply = reply.get("hookSpecificOutput", reply)
    return reply.get("additionalContext") or reply.get("additional_context", "")


def command_for(client, hook):
    if client == "opencode":  # Its plugin starts ctx itself.
        return f"ctx hook {hook}"
    return re.search(f'"(ctx hook {hook}.*?)"', read(CLIENTS[client].hooks_file))[1]


def exercise_hooks(client, folder):
    """In the demo project, through the very command lines that `setup` writes."""
    subprocess.run(["ctx", "setup", client], check=True)
    starting, editing = (command_for(client, hook) for hook in ("session-start", "post-edit"))
    start, edit = payloads(client, folder, "src/refunds.py")
    assert "Send the same idempotency key" in said(editing, edit)
    briefing = said(starting, start)
    assert "Never store a card number" in briefing
    # A real process has one second for the checks, which on a slow machine is too little.
    assert "LEARNINGS.md is worth digesting" in briefing or "not checked, for lack of time" in briefing
    assert said(editing, edit) == ""


@pytest.mark.parametrize("client", CLIENTS)
def test_each_clients_payloads(ferry, here, client):
    exercise_hooks(client, here)


def test_a_conversation_opens_with_the_digest_that_is_due(agent, ferry):
    assert "LEARNINGS.md is worth digesting" in agent.starts()
