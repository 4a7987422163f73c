import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from ctx_knowledge.knowledge.templates import FILE_NAMES, template_for
from ctx_knowledge.setup.clients import CLIENTS
from ctx_knowledge.setup.git_setup import DRIVER, EARLIER_DRIVER
from tests.support import commit, files_in, git, read, write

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
    assert all(text in written for text in ("post-edit", '"serve"', "name: ctx-work", "## Project memory"))
    assert str(here) not in written
    assert ctx.json("setup", client)["files"] == []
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
    assert settings["permissions"]["allow"][0] == "Bash(ls)"
    assert len(settings["hooks"]["PostToolUse"]) == 3
    assert settings["hooks"]["SessionStart"] == MINE["hooks"]["SessionStart"]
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
        ("claude", ".mcp.json", '{"a": NaN}'),
        ("gemini", ".gemini/settings.json", "{ /* never closed }"),
        ("opencode", "opencode.jsonc", '{"mcp": []}'),
        ("claude", ".mcp.json", '{"a": 1, "a": 2}'),
        pytest.param("claude", ".mcp.json", "[" * 100_000, id="deep"),
        ("codex", ".codex/config.toml", "mcp_servers = 5"),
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


@pytest.mark.parametrize(
    ("target", "link"),
    [
        *(("claude", name) for name in (".claude", "AGENTS.md", "CLAUDE.md", ".mcp.json", ".claude/skills")),
        ("gemini", ".gemini/settings.json"),
        ("opencode", "opencode.jsonc"),
        ("opencode", ".opencode/plugins/ctx.js"),
        ("codex", ".codex/config.toml"),
        ("copilot", ".github"),
        ("git", ".gitattributes"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--dry-run",), ("--remove",)], ids=" ".join)
def test_a_committed_link_to_outside_is_refused(ctx, root, repo, tmp_path, target, link, flags):
    outside = tmp_path / "outside"
    outside.mkdir()
    Path(link).parent.mkdir(parents=True, exist_ok=True)
    is_folder = link in (".claude", ".claude/skills", ".github")
    Path(link).symlink_to(outside if is_folder else write(outside / "file", ""))
    commit()
    before = files_in(outside)
    assert "ctx trust" in ctx.refuses("setup", target, *flags)
    assert files_in(outside) == before


def test_a_link_inside_and_the_users_own_link_are_followed(ctx, root, repo, tmp_path):
    write("AGENTS.md", "Mine.\n")
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    commit()
    Path(".mcp.json").symlink_to(write(tmp_path / "mine.json", "{}"))
    ctx("setup", "claude")
    assert read("CLAUDE.md").count("## Project memory") == 1
    assert list(json.loads(read(tmp_path / "mine.json"))["mcpServers"]) == ["ctx"]


def test_a_refusal_starts_no_project(ctx, repo):
    write(".mcp.json", "[]")
    ctx.refuses("setup", "claude")


@pytest.mark.parametrize("written", [0, 2])
def test_a_project_that_was_half_started_is_finished(ctx, repo, here, written):
    Path(".context").mkdir()
    for name in FILE_NAMES[:written]:
        write(f".context/{name}", template_for(name))
    ctx("setup", "claude")
    assert {path.name for path in Path(".context").glob("*.md")} == set(FILE_NAMES)


def test_settings_that_a_sparse_checkout_leaves_out_are_not_replaced(ctx, root, repo):
    ctx("setup", "claude")
    commit()
    git("sparse-checkout", "set", ".context")
    assert "sparse checkout" in ctx.refuses("setup", "claude")
    assert "sparse checkout" in checks_of(ctx)["claude"]["message"]


def checks_of(ctx):
    return {check["name"]: check for check in ctx.json("doctor", status=None)["checks"]}


def test_the_earlier_driver_is_accepted_and_upgraded(ctx, root, repo):
    ctx("setup", "git")
    git("config", "merge.ctx.driver", EARLIER_DRIVER)
    assert checks_of(ctx)["merge driver"]["state"] == "ok"
    assert ctx.json("setup", "git")["files"] == [{"path": ".git/config", "change": "updated"}]
    assert git("config", "merge.ctx.driver").stdout.strip() == DRIVER


def test_the_attributes_are_undone_if_git_cannot_write_its_config(ctx, root, repo):
    write(".git/config.lock", "")
    assert "git config" in ctx.refuses("setup", "git")


def test_a_context_folder_with_its_own_repository_gets_the_driver_there(ctx, root, repo):
    git("init", "-q", ".context")
    ctx("setup", "git")
    assert git("check-attr", "merge", "LEARNINGS.md", cwd=".context").stdout == "LEARNINGS.md: merge: ctx\n"
    assert git("config", "merge.ctx.driver", cwd=".context").stdout.strip() == DRIVER
    assert checks_of(ctx)["merge driver"]["state"] == "ok"


def test_without_git_the_driver_is_not_called_absent(ctx, root, repo, monkeypatch):
    ctx("setup", "git")
    monkeypatch.setenv("PATH", "")
    check = checks_of(ctx)["merge driver"]
    assert (check["state"], "git is not on PATH" in check["message"]) == ("problem", True)
    assert "git is not on PATH" in ctx.refuses("setup", "git")
    ctx("setup", "claude")


def test_the_doctor_names_what_a_clone_hides(ctx, root, repo, tmp_path, monkeypatch):
    commit()
    git("clone", "--depth=1", "--sparse", repo.as_uri(), tmp_path / "other")
    write(".gitignore", ".context/\n")
    git("rm", "-r", "--cached", ".context")
    assert "git ignores .context" in checks_of(ctx)["sharing"]["message"]
    monkeypatch.chdir(write(tmp_path / "other/.ctxrc", "").parent)
    checks = checks_of(ctx)
    assert (checks["history"]["state"], checks["memory"]["state"]) == ("off", "problem")


def test_the_doctor_is_content_with_every_client_at_once(ctx, root):
    for client in CLIENTS:
        ctx("setup", client)
    checks = checks_of(ctx)
    assert [check for check in checks.values() if check["state"] == "problem"] == []
    assert [checks[name]["state"] for name in ("claude", "opencode", "hooks", "server")] == ["ok"] * 4
