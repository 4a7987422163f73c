"""Whether the clients that are set up will get what they need. No client is started: that could reach the network."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError, as_refusal, place
from ctx_knowledge.project.extras import has_extra
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.writer import Writer
from ctx_knowledge.results.setup import Check
from ctx_knowledge.setup import codex, instructions
from ctx_knowledge.setup.changeset import apply_changes, read_json, read_settings
from ctx_knowledge.setup.checkup import off, ok, problem
from ctx_knowledge.setup.client_setup import changes_to_install, has_hooks
from ctx_knowledge.setup.clients import CLIENTS
from ctx_knowledge.setup.json_settings import path_of, value_at

# Codex reads no further into AGENTS.md than this.
_MOST_INSTRUCTION_BYTES = 32 * 1024
_TIMEOUT_SECONDS = 60
_IN_PLACE = "its hooks, skills, MCP server and instructions are in place"


class _Switch(NamedTuple):
    """A setting that turns part of ctx off when it has this value, or lists it."""

    keys: list[str]
    value: object


_CLAUDE_SWITCHES = [_Switch(["disableAllHooks"], True), _Switch(["disabledMcpjsonServers"], "ctx")]
_SWITCHES = {
    "claude": {".claude/settings.json": _CLAUDE_SWITCHES, ".claude/settings.local.json": _CLAUDE_SWITCHES},
    "gemini": {
        ".gemini/settings.json": [_Switch(["hooksConfig", "enabled"], False), _Switch(["mcp", "excluded"], "ctx")]
    },
    "opencode": {"opencode.json": [_Switch(["mcp", "ctx", "enabled"], False)]},
}


def check_clients(writer: Writer, top: Path) -> list[Check]:
    """A line for each client that is set up. `writer` is of a dry run."""
    checks = []
    for name, client in CLIENTS.items():
        try:
            if has_hooks(top, client):
                checks.append(_client(writer, top, name))
        except (CtxError, OSError) as error:
            checks.append(problem(name, str(as_refusal(error))))
    return checks


def what_is_not_checked(names: list[str]) -> Check:
    """The line that says what only starting these clients would show."""
    approvals = [CLIENTS[name].approval for name in names if CLIENTS[name].approval]
    return off("not checked", ". ".join(["no client was started, and one may have another PATH", *approvals]))


def try_programs(project: Project) -> list[Check]:
    """Run each hook and the server once, from the PATH. The commands in the project's settings are never run."""
    checks = [_hooks(project)]
    if has_extra("mcp"):
        checks.append(_server(project.top))
    return checks


def _client(writer: Writer, top: Path, name: str) -> Check:
    behind = apply_changes(writer, changes_to_install(top, name))
    if behind:
        return problem(name, f"missing or out of date: {', '.join(map(place, behind))}; run `ctx setup {name}`")
    if name == "codex":
        return _codex(top)
    return _switches(top, name)


def _switches(top: Path, name: str) -> Check:
    """Look in a client's settings for anything that turns ctx off."""
    for file, switches in _SWITCHES.get(name, {}).items():
        path = path_of(top, file)
        settings = read_json(path)
        for switch in switches:
            if _is_set(switch, value_at(settings, switch.keys)):
                return problem(name, f"`{'.'.join(switch.keys)}` in {place(path)} turns ctx off; take it out")
    return ok(name, _IN_PLACE)


def _is_set(switch: _Switch, value: object) -> bool:
    if isinstance(value, list):
        return switch.value in value
    return value == switch.value


def _codex(top: Path) -> Check:
    text = read_settings(top / instructions.SHARED_FILE) or ""
    if text.encode().find(instructions.END_MARK.encode()) > _MOST_INSTRUCTION_BYTES:
        return problem("codex", "Codex stops reading AGENTS.md before ctx's block; move the block up")
    if not codex.user_config_path().exists():
        return off("codex", "Codex has no settings here, so it runs nothing yet; trust the project, and then `/hooks`")
    withheld = codex.what_is_withheld(top)
    if withheld:
        return problem("codex", withheld)
    return ok("codex", f"{_IN_PLACE}, and you have trusted them; `/hooks` shows any that changed since")


def _hooks(project: Project) -> Check:
    # With no session in it, the hooks keep nothing about the conversation.
    payload = {"cwd": str(project.top), "prompt": "Check the installation", "tool_input": {"file_path": "README.md"}}
    names = [hook.name for hook in CLIENTS["claude"].hooks]
    switched_off = [name for name in names if not project.settings.hooks.get(name, True)]

    for name in names:
        try:
            reply = _run_ctx(["hook", name], json.dumps(payload), project.top)
        except CtxError as error:
            return problem("hooks", str(error))
        should_brief = name == "session-start" and name not in switched_off
        if should_brief and not reply:
            return problem("hooks", "`ctx hook session-start` gives no briefing here; hooks look only for .context/")

    if switched_off:
        return ok("hooks", f"each ran once; .ctxrc switches off {', '.join(switched_off)}")
    return ok("hooks", "each ran once")


def _server(top: Path) -> Check:
    try:
        _run_ctx(["mcp", "serve"], "", top)
    except CtxError as error:
        return problem("server", str(error))
    return ok("server", "it starts")


def _run_ctx(arguments: list[str], sent: str, top: Path) -> str:
    """What the `ctx` on the PATH prints. A failure is raised with the last line that it wrote."""
    line = " ".join(["ctx", *arguments])
    remedy = "mend that, or put this ctx first on the PATH"
    try:
        done = subprocess.run(
            [shutil.which("ctx") or "ctx", *arguments],
            input=sent.encode(),
            capture_output=True,
            cwd=top,
            env={**os.environ, "CTX_DEBUG": "1"},  # Otherwise a hook exits 0 whatever happens.
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CtxError(f"`{line}` did not run: {error}", remedy) from None
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CtxError(f"`{line}` fails with status {done.returncode}: {last_line}", remedy)
    return done.stdout.decode(errors="replace")
