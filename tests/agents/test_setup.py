import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from ctx_knowledge.agents.clients import CLIENTS
from tests.support import files_in, read, write

MINE = {
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {
        "PostToolUse": [{"hooks": [{"command": "make fmt"}]}],
        "SessionStart": [{"hooks": [{"command": "date && ctx hook session-start"}]}],
    },
}


@pytest.mark.parametrize("client", CLIENTS)
def test_it_can_be_previewed_repeated_and_taken_back(ctx, root, here, client):
    before = files_in(here)
    assert "would be created" in ctx("setup", client, "--dry-run").out
    assert files_in(here) == before
    ctx("setup", client)
    written = b"".join(filter(None, files_in(here).values())).decode()
    assert all(text in written for text in ("ctx hook post-edit", '"serve"', "name: ctx-work", "## Project memory"))
    assert str(here) not in written
    assert ctx.json("setup", client)["files"] == []
    ctx("doctor")
    ctx("setup", client, "--remove")
    assert files_in(here) == before


def test_one_command_starts_a_project(ctx, repo):
    ctx("setup", "claude")
    assert "@AGENTS.md" in read("CLAUDE.md")
    ctx("validate", "--strict")


def test_the_users_own_settings_are_kept(ctx, root, here):
    write(".claude/settings.json", "\ufeff" + json.dumps(MINE, indent=4).replace("\n", "\r\n") + "\r\n")
    write(".codex/config.toml", 'model = "x"  # mine\n')
    write("CLAUDE.md", "# Mine\n")
    write(".claude/skills/ctx-work/SKILL.md", "My own.\n")
    before = files_in(here)
    for client in ("claude", "codex"):
        ctx("setup", client)
    settings = json.loads(Path(".claude/settings.json").read_bytes())
    assert settings["permissions"] == MINE["permissions"]
    assert len(settings["hooks"]["PostToolUse"]) == 2
    assert tomllib.loads(read(".codex/config.toml"))["mcp_servers"]["ctx"]["args"] == ["mcp", "serve"]
    assert read("CLAUDE.md").startswith("# Mine\n\n<!-- ctx: begin -->")
    for client in ("claude", "codex"):
        ctx("setup", client, "--remove")
    assert files_in(here) == before


def test_what_another_client_shares_stays(ctx, root):
    ctx("setup", "codex")
    ctx("setup", "cursor")
    ctx("setup", "codex", "--remove")
    assert ctx.json("setup", "cursor")["files"] == []


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("claude", ".claude/settings.json", "{ // mine\n}"),
        ("claude", ".mcp.json", "[]"),
        ("cursor", ".cursor/hooks.json", '{"hooks": []}'),
        ("codex", ".codex/config.toml", "model ="),
        ("copilot", "AGENTS.md", "<!-- ctx: begin -->\nMine.\n"),
    ],
)
def test_a_file_that_cannot_be_parsed(ctx, root, client, path, text):
    write(path, text)
    assert path in ctx.refuses("setup", client)


@pytest.mark.skipif(os.name == "nt", reason="plants a shell script")
def test_the_doctor(ctx, root, repo, tmp_path, monkeypatch):
    write(".gitattributes", "*.md merge=ctx\n")
    ctx("setup", "claude")
    shutil.rmtree(".claude/skills")
    write(tmp_path / "bin/ctx", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    checks = ctx.json("doctor", status=1)["checks"]
    assert [check["name"] for check in checks if check["state"] == "problem"] == ["PATH", "merge driver", "claude"]


def test_a_missing_extra_says_how_to_install_it(ctx, root, monkeypatch):
    monkeypatch.setattr("ctx_knowledge.project.extras.find_spec", lambda _: None)
    assert 'pip install ".[mcp]"' in ctx.refuses("mcp", "serve")
