import json
import os

import pytest

from tests.support import page, write

WINCH = """## [2026-02-01-080000] Winch grease freezes

**Context**: The drum stuck in January.

**Lesson**: Below zero the grease turns solid.

- Surface: `gear/winch.py`
"""
RADIO = """## [2026-02-02-080000] The radio deflects the compass

**Lesson**: Mount the radio a metre from the compass, or every bearing is wrong.
"""
PUMP = "## [2026-02-03-080000] Bilge pump clogs\n\n**Lesson**: Clear the strainer of gear/pump.py weekly.\n"


def settle(folder):
    """Make a folder's files old, since ctx does not go by the times of those that were written a moment ago."""
    for path in folder.rglob("*"):
        os.utime(path, (1e9, 1e9))


class Agent:
    """One conversation of a client that speaks Claude Code's dialect. Each call gives what the hook said."""

    def __init__(self, ctx, folder, **identity):
        self._ctx = ctx
        self._folder = folder
        self._payload = {"session_id": "s1", "cwd": str(folder)} | identity

    def other(self, **identity):
        return Agent(self._ctx, self._folder, **identity)

    def __call__(self, hook, **fields):
        result = self._ctx("hook", hook, stdin=self._payload | fields)
        # These calls go through the command line's front end, which shows progress once indexing is slow.
        assert [line for line in result.err.splitlines() if not line.startswith("Indexing")] == []
        reply = json.loads(result.out or "{}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext") or reply.get("reason", "")

    def starts(self, source="startup"):
        return self("session-start", source=source)

    def asks(self, prompt):
        return self("prompt", prompt=prompt)

    def reads(self, path):
        return self("read", tool_name="Read", tool_input={"file_path": path})

    def edits(self, path):
        return self("post-edit", tool_name="Edit", tool_input={"file_path": path})

    def stops(self):
        return self("stop", stop_hook_active=False)


@pytest.fixture
def agent(ctx, here, monkeypatch):
    # On a busy machine the usual second could run out, and the answer would then depend on timing.
    monkeypatch.setattr("ctx_knowledge.operations.hooks._SECONDS", 60)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return Agent(ctx, here)


@pytest.fixture
def boat(root):
    write(root, page(PUMP, RADIO, WINCH))
    write(root.with_name("CONSTITUTION.md"), "# Constitution\n\n- Never sail alone.\n")
    for name in ("winch", "pump", "flag"):
        write(f"gear/{name}.py", "")
    return root
