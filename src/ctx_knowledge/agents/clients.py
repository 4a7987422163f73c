"""What each agent's client reads, and what ctx puts there. Nothing names a path, so it all works for a teammate."""

from collections.abc import Mapping
from typing import Any, NamedTuple

SERVER = {"command": "ctx", "args": ["mcp", "serve"]}
_START, _EDIT = "ctx hook session-start", "ctx hook post-edit"


class Client(NamedTuple):
    """`hooks` maps each event to the entry that is added to its list. `hooks_version` is written if it is set."""

    skills: str
    servers_file: str
    servers_key: str
    server: Mapping[str, Any]
    hooks_file: str
    hooks: Mapping[str, Mapping[str, Any]]
    hooks_version: int | None = None


def _grouped(edit_tools: str) -> dict[str, dict[str, Any]]:
    start, edit = ({"type": "command", "command": command, "timeout": 30} for command in (_START, _EDIT))
    return {"SessionStart": {"hooks": [start]}, "PostToolUse": {"matcher": edit_tools, "hooks": [edit]}}


def _in_both_shells(command: str) -> dict[str, Any]:
    return {"type": "command", "bash": command, "powershell": command, "timeoutSec": 30}


CLIENTS = {
    "claude": Client(
        ".claude/skills",
        ".mcp.json",
        "mcpServers",
        SERVER,
        ".claude/settings.json",
        _grouped("Edit|Write|MultiEdit|NotebookEdit"),
    ),
    "codex": Client(
        ".agents/skills",
        ".codex/config.toml",
        "mcp_servers",
        SERVER,
        ".codex/hooks.json",
        _grouped("apply_patch|Edit|Write"),
    ),
    "cursor": Client(
        ".agents/skills",
        ".cursor/mcp.json",
        "mcpServers",
        SERVER,
        ".cursor/hooks.json",
        {"sessionStart": {"command": _START}, "postToolUse": {"command": _EDIT, "matcher": "Write"}},
        hooks_version=1,
    ),
    "copilot": Client(
        ".agents/skills",
        ".vscode/mcp.json",
        "servers",
        {"type": "stdio", **SERVER},
        ".github/hooks/ctx.json",
        {"sessionStart": _in_both_shells(_START), "postToolUse": _in_both_shells(_EDIT)},
        hooks_version=1,
    ),
}
INSTRUCTIONS = """\
## Project memory

This project's memory is Markdown, kept with the `ctx` command.

- Start from `ctx agent`, unless you were already briefed. `ctx search WORDS` and `ctx show ID` reach the rest.
- Before a task, run `ctx packet ID`. Before editing a file, run `ctx graph read PATH`.
- Record what you learn or decide with `ctx learning add` and `ctx decision add`.
- Never delete, shorten or move an entry by hand. When ctx says a digest is due, suggest one, and wait for a yes."""
