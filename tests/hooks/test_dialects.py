import json
import os
import subprocess

import pytest

from tests.support import CTX, write

HOOKS = ["session-start", "subagent-start", "prompt", "read", "post-edit", "stop"]
FILE = "gear/winch.py"
PATCH = f"*** Begin Patch\n*** Update File: {FILE}\n*** End Patch\n"
LESSON = "Below zero the grease turns solid."


def reply(ctx, hook, payload):
    return json.loads(ctx("hook", hook, stdin=payload).out or "null")


@pytest.mark.parametrize(
    "payload",
    [
        {"tool_name": "Write", "tool_input": {"file_path": FILE}},
        {"tool_name": "NotebookEdit", "tool_input": {"notebook_path": FILE}},
        {"tool_name": "apply_patch", "tool_input": {"command": PATCH}},
        {"tool_name": "apply_patch", "tool_input": {"command": PATCH.replace("\n", "\r\n")}},
        {"tool_name": "apply_patch", "tool_input": {"command": PATCH.replace("Update", "Delete")}},
        {"tool_name": "shell", "tool_input": {"command": ["apply_patch", PATCH]}},
        {"tool_name": "Bash", "tool_input": {"command": f"apply_patch <<'EOF'\n{PATCH}EOF"}},
        {"toolName": "edit", "toolArgs": json.dumps({"path": FILE})},
        {"toolName": "create", "toolArgs": {"path": FILE}},
        {"toolName": "apply_patch", "toolArgs": PATCH},
        {"toolName": "apply_patch", "toolArgs": json.dumps(PATCH)},
        {"tool_name": "replace_string_in_file", "tool_input": {"filePath": FILE}},
        {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": [{"filePath": FILE}]}},
        {"tool_name": "apply_patch", "tool_input": {"input": PATCH}},
        {"tool_name": "replace", "tool_input": {"file_path": FILE}},
        {"tool": "apply_patch", "args": {"patchText": PATCH}},
        {"file_path": FILE},
    ],
)
def test_every_way_of_naming_an_edited_file(ctx, boat, payload):
    assert LESSON in ctx("hook", "post-edit", stdin=payload).out


@pytest.mark.parametrize(
    "payload",
    [
        {"tool_name": "Read", "tool_input": {"file_path": FILE}},
        {"tool_name": "read_file", "tool_input": {"filePath": FILE}},
        {"tool_name": "read_file", "tool_input": {"absolute_path": FILE}},
        {"toolName": "view", "toolArgs": json.dumps({"path": FILE})},
        {"tool": "read", "args": {"filePath": FILE}},
        {"tool_name": "Bash", "tool_input": {"command": f"sed -n '1,200p' {FILE}"}},
        {"tool_name": "Bash", "tool_input": {"command": 'cd gear && nl -ba "winch.py" | head -40'}},
        {"tool_name": "shell", "tool_input": {"command": ["bash", "-lc", f"cat {FILE}"]}},
        {"tool_name": "exec_command", "tool_input": {"cmd": "cat winch.py", "workdir": "gear"}},
    ],
)
def test_every_way_of_reading_a_file(ctx, boat, payload):
    assert LESSON in ctx("hook", "read", stdin=payload).out
    assert ctx("hook", "post-edit", stdin=payload).out == ""


@pytest.mark.parametrize(
    "payload",
    [
        {"tool_name": "Bash", "tool_input": {"command": f"python {FILE}"}},
        {"toolName": "grep", "toolArgs": {"path": FILE}},
        {"toolName": "view", "toolArgs": {"path": "gear"}},
    ],
)
def test_other_tools_read_nothing(ctx, boat, payload):
    assert ctx("hook", "read", stdin=payload).out == ""


def test_each_client_is_answered_in_its_dialect(ctx, boat, here):
    edit = {"tool_input": {"file_path": FILE}}
    text = reply(ctx, "read", edit)["hookSpecificOutput"]["additionalContext"]

    def nested(event):
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    assert reply(ctx, "read", edit | {"hook_event_name": "PreToolUse"}) == nested("PreToolUse")
    assert reply(ctx, "post-edit", edit) == nested("PostToolUse")
    assert reply(ctx, "post-edit", edit | {"timestamp": 1}) == {"additionalContext": text}
    stamped = edit | {"timestamp": "noon", "hook_event_name": "AfterTool"}
    assert reply(ctx, "post-edit", stamped) == nested("AfterTool") | {"additionalContext": text}
    cursor = edit | {"cursor_version": "3", "cwd": "", "workspace_roots": [str(here)]}
    assert reply(ctx, "post-edit", cursor) == {"additional_context": text}


def test_geminis_subagent_is_briefed_in_the_call_that_starts_it(ctx, boat):
    call = {"hook_event_name": "BeforeTool", "tool_input": {"agent_name": "helper", "prompt": "Count the oars"}}
    changed = reply(ctx, "subagent-start", call)["hookSpecificOutput"]["tool_input"]
    assert changed["agent_name"] == "helper"
    assert "Never sail alone." in changed["prompt"]
    assert changed["prompt"].endswith("\n\nCount the oars")


def test_a_stop_forces_one_more_turn_and_no_second(ctx, boat):
    for session in ("claude", "cursor"):
        ctx("hook", "session-start", stdin={"session_id": session})
    write(boat, "# Learnings\n")
    assert reply(ctx, "stop", {"session_id": "claude", "stop_hook_active": True}) is None
    assert reply(ctx, "stop", {"session_id": "claude"})["decision"] == "block"
    cursor = {"conversation_id": "cursor", "cursor_version": "3"}
    assert reply(ctx, "stop", cursor | {"loop_count": 1}) is None
    assert list(reply(ctx, "stop", cursor | {"loop_count": 0})) == ["followup_message"]


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize("payload", ["", "[]", "{", b"\xff", '{"cwd": 5}', '{"tool_input": {"file_path": "a.py"}}'])
def test_outside_a_project_all_is_silence(ctx, here, hook, payload):
    assert ctx("hook", hook, stdin=payload) == (0, "", "")
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize(
    "payload",
    [
        "not JSON",
        '{"cwd": "\\u0000", "tool_input": 5}',
        '{"session_id": "\\ud800", "prompt": "radio \\ud800", "source": [], "tool_input": {"path": ["a"]}}',
    ],
)
def test_a_bad_payload_is_no_failure(ctx, boat, hook, payload):
    result = ctx("hook", hook, stdin=payload)
    assert result.err == ""
    assert "could not be read" not in result.out


def test_a_payload_with_a_byte_order_mark(ctx, boat):
    assert "Never sail alone" in ctx("hook", "session-start", stdin=b"\xef\xbb\xbf{}").out


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("redirection", [">&-", "<&-", ">/dev/full"])
def test_a_closed_stream(boat, redirection):
    done = subprocess.run(f"ctx hook session-start {redirection}", shell=True, input=b"{}", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_client_that_has_gone(boat):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*CTX, "hook", "session-start"], input=b"{}", stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
