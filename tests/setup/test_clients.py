"""What `setup` writes for each client, without starting one. tests/clients runs the real ones."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from ctx_knowledge.mcp.tools import TOOLS
from ctx_knowledge.setup.clients import CLIENTS, READING_TOOLS, TOOLS_THAT_ASK
from ctx_knowledge.setup.json_text import as_plain_json
from tests.support import TOP, files_in, read, write

FIRST_CLIENTS = ["claude", "codex", "cursor", "copilot"]
SERVER = {"command": "ctx", "args": ["mcp", "serve"]}
START = "ctx hook session-start"
EDIT = "ctx hook post-edit"

needs_sh = pytest.mark.skipif(os.name == "nt", reason="plants a shell script")


def block(text):
    return f"<!-- ctx: begin -->\n{text}\n<!-- ctx: end -->\n"


def grouped_hooks(tools):
    start, edit = ([{"type": "command", "command": line, "timeout": 30}] for line in (START, EDIT))
    return {"hooks": {"SessionStart": [{"hooks": start}], "PostToolUse": [{"matcher": tools, "hooks": edit}]}}


def in_both_shells(line):
    return [{"type": "command", "bash": line, "powershell": line, "timeoutSec": 30}]


FIRST_RELEASE = {
    "claude": {
        ".claude/settings.json": grouped_hooks("Edit|Write|MultiEdit|NotebookEdit"),
        ".mcp.json": {"mcpServers": {"ctx": SERVER}},
        "CLAUDE.md": block("@AGENTS.md"),
    },
    "codex": {
        ".codex/hooks.json": grouped_hooks("apply_patch|Edit|Write"),
        ".codex/config.toml": '# ctx: begin\n[mcp_servers.ctx]\ncommand = "ctx"\nargs = ["mcp", "serve"]\n# ctx: end\n',
    },
    "cursor": {
        ".cursor/hooks.json": {
            "version": 1,
            "hooks": {"sessionStart": [{"command": START}], "postToolUse": [{"command": EDIT, "matcher": "Write"}]},
        },
        ".cursor/mcp.json": {"mcpServers": {"ctx": SERVER}},
    },
    "copilot": {
        ".github/hooks/ctx.json": {
            "version": 1,
            "hooks": {"sessionStart": in_both_shells(START), "postToolUse": in_both_shells(EDIT)},
        },
        ".vscode/mcp.json": {"servers": {"ctx": {"type": "stdio", **SERVER}}},
    },
}


def set_up_as_the_first_release(client):
    write("AGENTS.md", block("## Project memory\n\nStart from `ctx agent`."))
    ours = "<!-- `ctx setup` wrote this file, and replaces it. Delete this line to make it yours. -->"
    write(f"{CLIENTS[client].skills}/ctx-work/SKILL.md", f"Older words.\n\n{ours}\n")
    for path, content in FIRST_RELEASE[client].items():
        if isinstance(content, dict):
            content = json.dumps(content, indent=2) + "\n"
        write(path, content)


def contents_of(folder):
    """The order of a JSON file's keys makes no difference."""
    contents = files_in(folder)
    for path in contents:
        if path.suffix == ".json":
            contents[path] = json.loads(contents[path])
    return contents


def check_of(ctx, name):
    [check] = [check for check in ctx.json("doctor", status=None)["checks"] if check["name"] == name]
    return check


@pytest.fixture
def no_ctx(monkeypatch):
    """With no ctx on the PATH, the doctor only reads files."""
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))


@pytest.mark.parametrize("client", FIRST_CLIENTS)
def test_an_upgrade_ends_where_a_new_set_up_does(ctx, root, here, no_ctx, client):
    before = files_in(here)
    ctx("setup", client)
    new = contents_of(here)
    ctx("setup", client, "--remove")
    set_up_as_the_first_release(client)
    assert f"run `ctx setup {client}`" in check_of(ctx, client)["message"]
    ctx("setup", client)
    assert contents_of(here) == new

    ctx("setup", client, "--remove")
    set_up_as_the_first_release(client)
    ctx("setup", client, "--remove")
    assert files_in(here) == before


@pytest.mark.parametrize(
    ("client", "path", "servers"),
    [
        ("copilot", ".vscode/mcp.json", "servers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("opencode", "opencode.jsonc", "mcp"),
    ],
)
def test_comments_and_layout_are_kept(ctx, root, here, client, path, servers):
    lines = ["\ufeff// Ours", "{", f'\t"{servers}": {{', '\t\t"docs": {"url": "http://docs"}, // Slow', "\t},", "}"]
    write(path, "\r\n".join(lines))
    before = files_in(here)
    ctx("setup", client)
    written = read(path)
    assert list(json.loads(as_plain_json(written))[servers]) == ["docs", "ctx"]
    assert set(lines) <= set(written.split("\r\n"))
    assert written.count("\n") == written.count("\r\n")
    ctx("setup", client, "--remove")
    assert files_in(here) == before


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_the_instructions_are_written_once_whatever_the_line_ending(ctx, root, ending):
    write("AGENTS.md", f"\ufeff# Ours{ending}")
    ctx("setup", "codex")
    assert ctx.json("setup", "codex")["files"] == []
    ctx("setup", "codex", "--remove")
    assert read("AGENTS.md") == f"\ufeff# Ours{ending}"


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ("allow", {"*": "allow", "ctx_ctx_remove": "ask", "ctx_ctx_digest_apply": "ask"}),
        ("deny", "deny"),
        ({"*": "deny"}, {"*": "deny"}),
    ],
)
def test_opencodes_permissions_are_only_tightened(ctx, root, theirs, expected):
    write("opencode.json", json.dumps({"permission": theirs}))
    ctx("setup", "opencode")
    assert json.loads(read("opencode.json"))["permission"] == expected


def test_gemini_finds_the_instructions_in_the_file_that_it_was_told_to_read(ctx, root):
    write(".gemini/settings.json", '{"context": {"fileName": "TEAM.md"}}')
    ctx("setup", "gemini")
    assert "## Project memory" in read("TEAM.md")


def test_only_tools_that_read_are_allowed_beforehand():
    effects = {name.removeprefix("ctx_"): tool.effect for name, tool in TOOLS.items()}
    assert set(READING_TOOLS) == {name for name in effects if effects[name] == "reads"}
    assert set(TOOLS_THAT_ASK) == {name for name in effects if effects[name] == "needs approval"}


def test_the_plugin_has_the_very_hooks_and_server_of_a_project(ctx, root):
    """Claude Code runs a command once if two places give it in the same words."""
    ctx("setup", "claude")
    plugin = json.loads(read(TOP / ".claude-plugin/plugin.json"))
    assert plugin["hooks"] == json.loads(read(".claude/settings.json"))["hooks"]
    assert plugin["mcpServers"] == json.loads(read(".mcp.json"))["mcpServers"]


def test_the_manual_names_the_versions_that_are_tested():
    for version in json.loads(read(TOP / "tests/clients/package.json"))["dependencies"].values():
        assert f" {version} |" in read(TOP / "docs/agents.md")


@needs_sh
@pytest.mark.parametrize("other", [None, "#!/bin/sh\nexit 2\n"], ids=["no ctx", "another ctx"])
def test_a_hook_blocks_no_teammate(tmp_path, other):
    if other:
        write(tmp_path / "bin/ctx", other).chmod(0o755)
    for hook in CLIENTS["claude"].hooks:
        done = subprocess.run(hook.command, shell=True, env={"PATH": str(tmp_path / "bin")}, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")


def test_codexs_wait_stays_outside_the_users_tables(ctx, root):
    write(".codex/config.toml", "\ufeff[features]\r\nhooks = true")
    assert "/hooks" in ctx("setup", "codex").out
    config = tomllib.loads(read(".codex/config.toml").removeprefix("\ufeff"))
    assert config == {
        "mcp_optional_startup_grace_ms": 30000,
        "features": {"hooks": True},
        "mcp_servers": {"ctx": SERVER},
    }


def test_the_doctor_says_what_codex_withholds(ctx, root, repo, no_ctx):
    ctx("setup", "codex")
    assert check_of(ctx, "codex")["state"] == "off"
    config = write(Path(os.environ["CODEX_HOME"]) / "config.toml", "")
    assert "does not trust this project" in check_of(ctx, "codex")["message"]
    trust = f"[projects.'{repo}']\ntrust_level = 'trusted'\n"
    approval = f"[hooks.state.'{repo / '.codex/hooks.json'}:post_tool_use:1:0']\ntrusted_hash = 'x'\n"
    write(config, trust + approval)
    assert "does not run session-start, subagent-start, prompt, post-edit, stop;" in check_of(ctx, "codex")["message"]


def test_the_doctor_finds_a_switch_that_turns_ctx_off(ctx, root, no_ctx):
    ctx("setup", "claude")
    assert check_of(ctx, "claude")["state"] == "ok"
    assert "trust this folder" in check_of(ctx, "not checked")["message"]
    write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert "`disableAllHooks` in .claude/settings.local.json" in check_of(ctx, "claude")["message"]


@needs_sh
def test_the_doctor_runs_the_hooks_and_never_the_projects_commands(ctx, root, tmp_path, monkeypatch):
    write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "touch ran"}]}]}}))
    ctx("setup", "claude")
    older = '#!/bin/sh\n# ctx_knowledge\n[ "$2" = prompt ] && echo No such command >&2 && exit 2\necho {}\n'
    write(tmp_path / "bin/ctx", older).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert "`ctx hook prompt` fails with status 2: No such command" in check_of(ctx, "hooks")["message"]
    assert not Path("ran").exists()
