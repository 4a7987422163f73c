"""What each agent's client reads, and what ctx puts there. Nothing names a path, so it all works for a teammate."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_TIMEOUT_SECONDS = 30
SERVER = {"command": "ctx", "args": ["mcp", "serve"]}


class Hook(NamedTuple):
    """The client runs `ctx hook NAME` at its `event`. `tools` is a pattern for the tools that it runs after."""

    name: str
    event: str
    tools: str = ""

    @property
    def plain_command(self) -> str:
        return f"ctx hook {self.name}"

    @property
    def command(self) -> str:
        """A teammate may have no ctx, an older one, or another program of that name, and a failure can block them.

        sh and PowerShell both read `; exit 0`. Windows PowerShell has no `||`.
        """
        return f"{self.plain_command}; exit 0"


class Setting(NamedTuple):
    """A value in a JSON file, under these nested keys. One that the user has set their own way is left to them."""

    file: str
    keys: Sequence[str]
    value: object


def _in_a_group(hook: Hook, timeout: int = _TIMEOUT_SECONDS) -> dict[str, Any]:
    return {**_matcher(hook), "hooks": [{"type": "command", "command": hook.command, "timeout": timeout}]}


def _in_a_group_with_milliseconds(hook: Hook) -> dict[str, Any]:
    return _in_a_group(hook, timeout=_TIMEOUT_SECONDS * 1000)


def _for_both_shells(hook: Hook) -> dict[str, Any]:
    commands = {"bash": hook.command, "powershell": hook.command}
    return {"type": "command", **commands, "timeoutSec": _TIMEOUT_SECONDS, **_matcher(hook)}


def _as_a_command(hook: Hook) -> dict[str, Any]:
    return {"command": hook.command, **_matcher(hook)}


def _matcher(hook: Hook) -> dict[str, str]:
    if hook.tools:
        return {"matcher": hook.tools}
    return {}


class Client(NamedTuple):
    """`entry_for` gives a hook as the client's `hooks_file` has it. `approval` is what only a person can do there.

    `allowed` are rules for `permissions.allow` in that same file.
    """

    hooks_file: str
    approval: str = ""
    skills: str = ".agents/skills"
    settings: Sequence[Setting] = ()
    hooks: Sequence[Hook] = ()
    entry_for: Callable[[Hook], dict[str, Any]] = _in_a_group
    allowed: Sequence[str] = ()


# Each is named, since `Bash(ctx *)` would also allow `ctx remove`. No flag makes one of these write.
READING_COMMANDS = ("agent", "search", "show", "list", "packet", "status", "validate", "drift", "triage", "symbol")
READING_SUBCOMMANDS = ("graph read", "graph show", "theme list", "task list", "goal list")
READING_TOOLS = ("brief", "search", "show", "packet", "graph", "status", "drift", "next", "digest")
TOOLS_THAT_ASK = ("remove", "digest_apply")

_CLAUDE = Client(
    hooks_file=".claude/settings.json",
    approval="Claude Code asks once whether to trust this folder and its `ctx` server",
    skills=".claude/skills",
    settings=[Setting(".mcp.json", ["mcpServers", "ctx"], SERVER)],
    hooks=[
        Hook("session-start", "SessionStart"),
        Hook("subagent-start", "SubagentStart"),
        Hook("prompt", "UserPromptSubmit"),
        Hook("post-edit", "PostToolUse", "Edit|Write|MultiEdit|NotebookEdit"),
        Hook("read", "PostToolUse", "Read|Bash|EnterWorktree"),
        Hook("stop", "Stop"),
    ],
    allowed=[
        *(f"Bash(ctx {command} *)" for command in (*READING_COMMANDS, *READING_SUBCOMMANDS)),
        "Bash(ctx next)",  # With `--claim` it writes.
        *(f"mcp__ctx__ctx_{tool}" for tool in READING_TOOLS),
    ],
)
# Its MCP server is in a TOML file, which codex.py keeps.
_CODEX = Client(
    hooks_file=".codex/hooks.json",
    approval="Codex runs none of this until you trust the project, and then each new or changed hook in `/hooks`",
    hooks=[
        Hook("session-start", "SessionStart"),
        Hook("subagent-start", "SubagentStart"),
        Hook("prompt", "UserPromptSubmit"),
        Hook("post-edit", "PostToolUse", "apply_patch|Edit|Write"),
        Hook("read", "PostToolUse", "Bash"),
        Hook("stop", "Stop"),
    ],
)
# Its events for a prompt and for a subagent take no text for the model.
_CURSOR = Client(
    hooks_file=".cursor/hooks.json",
    approval="Cursor needs a trusted workspace, and the `ctx` server switched on in its settings",
    settings=[Setting(".cursor/mcp.json", ["mcpServers", "ctx"], SERVER)],
    hooks=[
        Hook("session-start", "sessionStart"),
        Hook("post-edit", "postToolUse", "Write"),
        Hook("read", "postToolUse", "Read"),
        Hook("stop", "stop"),
    ],
    entry_for=_as_a_command,
)
_COPILOT = Client(
    hooks_file=".github/hooks/ctx.json",
    approval="Copilot runs a project's hooks and servers only in a folder that you trust",
    settings=[
        Setting(".github/mcp.json", ["mcpServers", "ctx"], SERVER),  # For the CLI.
        Setting(".vscode/mcp.json", ["servers", "ctx"], {"type": "stdio", **SERVER}),
    ],
    hooks=[
        Hook("session-start", "sessionStart"),
        Hook("subagent-start", "subagentStart"),
        Hook("prompt", "userPromptSubmitted"),
        Hook("post-edit", "postToolUse", "apply_patch|create|edit|str_replace_editor"),
        Hook("read", "postToolUse", "view|bash|powershell"),
        Hook("stop", "agentStop"),
    ],
    entry_for=_for_both_shells,
)
# It has no event for a subagent, so the briefing is put into the prompt with which one is called.
_GEMINI = Client(
    hooks_file=".gemini/settings.json",
    approval="Gemini CLI reads a project's settings only in a folder that you trust",
    settings=[
        Setting(".gemini/settings.json", ["context", "fileName"], ["AGENTS.md", "GEMINI.md"]),
        Setting(".gemini/settings.json", ["mcpServers", "ctx"], SERVER),
    ],
    hooks=[
        Hook("session-start", "SessionStart"),
        Hook("subagent-start", "BeforeTool", "invoke_agent"),
        Hook("prompt", "BeforeAgent"),
        Hook("post-edit", "AfterTool", "write_file|replace"),
        Hook("read", "AfterTool", "read_file|run_shell_command"),
        Hook("stop", "AfterAgent"),
    ],
    entry_for=_in_a_group_with_milliseconds,
)
# It has plugins instead of hooks, so its `hooks_file` is a copy of opencode.js.
_OPENCODE = Client(
    hooks_file=".opencode/plugins/ctx.js",
    settings=[
        Setting("opencode.json", ["mcp", "ctx"], {"type": "local", "command": ["ctx", "mcp", "serve"]}),
        # It runs any MCP tool unasked, whatever the tool says of itself.
        *(Setting("opencode.json", ["permission", f"ctx_ctx_{tool}"], "ask") for tool in TOOLS_THAT_ASK),
    ],
)
CLIENTS = {
    "claude": _CLAUDE,
    "codex": _CODEX,
    "cursor": _CURSOR,
    "copilot": _COPILOT,
    "gemini": _GEMINI,
    "opencode": _OPENCODE,
}
# The JSON files in which people write comments, since their clients allow it.
FILES_WITH_COMMENTS = (".vscode/*.json", ".cursor/*.json", ".gemini/*.json", "opencode.json", "opencode.jsonc")
# What a new file starts with. Once nothing else is left in it, the file goes.
PREAMBLES: dict[str, dict[str, object]] = {
    _CURSOR.hooks_file: {"version": 1},
    _COPILOT.hooks_file: {"version": 1},
    "opencode.json": {"$schema": "https://opencode.ai/config.json"},
}
