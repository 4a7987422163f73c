"""No all-clear is given over something that could not be looked at."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import A, B, commit, git, page, plan, read, write

ROOT = Path(".context/LEARNINGS.md")
THEME = Path(".context/learnings/hull.md")
TASKS = Path(".context/TASKS.md")


@pytest.fixture(autouse=True)
def project(ctx, here):
    write(ROOT, page(A + "\nSee [the notes](../docs/chain.md).\n\n- Surface: `src/chain.py`, `lib/*.py`\n", B))
    write(TASKS, "# Tasks\n")
    for name in ("docs/chain.md", "src/chain.py", "lib/winch.py"):
        write(name, f"# {name}\n")
    ctx.fold(plan(hull=["Bilge"]))
    git("init", "-q")
    commit()


def messages(ctx, *arguments):
    return [(found["code"], found["message"]) for found in ctx.findings(*arguments)]


def assert_no_all_clear(ctx, code):
    for command in ("validate", "drift", "status", "triage"):
        text = ctx(command, status=None).out
        assert f"{code}: " in text, command
        assert "✓" not in text and "Nothing needs attention" not in text, command
        assert ctx.json(command, status=None)["complete"] is False, command
    assert ctx.json("drift", status=None)["passed"] == []


def clone(monkeypatch, here, *options):
    git("clone", "-q", *options, here.as_uri(), "../clone")
    monkeypatch.chdir("../clone")


def test_a_whole_project_gets_its_all_clear(ctx):
    assert ctx("validate").out == "✓ 2 entries in 2 files: 0 errors, 0 warnings\n"
    assert ctx("drift").out == "✓ 0 errors, 0 warnings\n"
    assert ctx("triage").out == "Nothing needs attention\n"


@pytest.mark.parametrize(
    ("path", "code"), [(ROOT, "missing-file"), (TASKS, "missing-file"), (THEME, "missing-theme-file")]
)
def test_a_missing_file(ctx, path, code):
    path.unlink()
    assert_no_all_clear(ctx, code)
    assert ctx.codes().count(code) == 1


@pytest.mark.parametrize("path", [ROOT, THEME, TASKS])
def test_an_open_fence(ctx, path):
    write(path, read(path) + "\n```\n")
    assert_no_all_clear(ctx, "unclosed-block")


def test_an_interrupted_move_is_in_the_queue(ctx):
    write(ROOT, read(ROOT).replace("## Themes", f"{B}\n## Themes"))
    assert [concern["type"] for concern in ctx.json("triage")["concerns"]] == ["duplicate-entry"]


def test_a_root_that_the_settings_name_and_a_link_to_nothing(ctx):
    write(".ctxrc", "files: {decisions: docs/DECISONS.md}\n")
    Path(".context/CONVENTIONS.md").symlink_to("gone.md")
    assert messages(ctx) == [
        ("missing-file", ".ctxrc names this file, but it is not there"),
        ("missing-file", "this link leads to no file"),
    ]
    assert messages(ctx, "--against", "HEAD") == messages(ctx)
    assert ctx("validate").out.endswith(
        "? 2 entries in 2 files: 0 errors, 2 warnings; not everything could be checked\n"
    )


def test_code_that_a_sparse_checkout_leaves_out_is_not_gone(ctx):
    git("sparse-checkout", "set", ".context")
    assert ctx("drift").out == "✓ 0 errors, 0 warnings\n"
    assert ctx.codes() == []


def test_whether_code_that_is_left_out_has_changed_is_unchecked(ctx):
    ctx("revalidate", "Anchor", "--surface", "src/chain.py")
    commit()
    git("sparse-checkout", "set", ".context")
    assert [concern["message"] for concern in ctx.json("triage")["concerns"]] == [
        "could not check whether every checked surface is as it was: a sparse checkout leaves files out",
        "could not check how much the files of entries have changed: a sparse checkout leaves files out",
    ]


@pytest.mark.parametrize("path", [ROOT, THEME, TASKS])
def test_a_page_that_a_sparse_checkout_leaves_out_is_unchecked(ctx, path):
    git("sparse-checkout", "set", "--no-cone", "/*", f"!/{path.as_posix()}")
    assert [(found["severity"], found["path"]) for found in ctx.findings()] == [("warning", path.as_posix())]
    assert_no_all_clear(ctx, "missing-file" if path == TASKS else "unchecked")


@pytest.mark.parametrize(("name", "value"), [("PATH", ""), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")])
def test_where_git_cannot_be_asked(ctx, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert set(ctx.codes()) == {"unchecked"}
    assert_no_all_clear(ctx, "unchecked")


def test_a_rename_is_found_once_a_shallow_clone_is_whole(ctx, monkeypatch, here):
    git("mv", "src/chain.py", "src/cable.py")
    commit()
    commit()
    clone(monkeypatch, here, "--depth=1")
    assert messages(ctx) == [
        ("stale-anchor", '"Anchor" has drifted: src/chain.py is gone'),
        ("unchecked", "could not check whether a surface that is gone was renamed: this is a shallow clone"),
    ]
    git("fetch", "-q", "--unshallow")
    assert messages(ctx) == [("stale-anchor", '"Anchor" has drifted: src/chain.py is now src/cable.py')]


@pytest.mark.parametrize("cached", [None, "[]", '{"head": "--all", "fates": {}}', '{"head": "abc123", "fates": {}}'])
def test_renames_are_followed_from_any_cache(ctx, cached):
    git("mv", "src/chain.py", "src/cable.py")
    commit()
    ctx("validate")
    git("mv", "src/cable.py", "src/rode.py")
    commit()
    if cached:
        write(".ctx-cache/renames.json", cached)
    assert messages(ctx) == [("stale-anchor", '"Anchor" has drifted: src/chain.py is now src/rode.py')]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_signatures_in_the_log_hide_no_rename(ctx, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"gpg.format": "ssh", "user.signingKey": tmp_path / "key", "commit.gpgSign": 1, "log.showSignature": 1}
    for name, value in settings.items():
        git("config", name, value)
    git("mv", "src/chain.py", "src/cable.py")
    commit()
    assert messages(ctx) == [("stale-anchor", '"Anchor" has drifted: src/chain.py is now src/cable.py')]


def test_a_memory_that_git_ignores_is_checked_all_the_same(ctx):
    git("rm", "-rq", "--cached", ".context")
    write(".gitignore", ".context/\n")
    commit()
    assert ctx.codes() == []
    write(THEME, read(THEME) + "\n```\n")
    assert ctx.codes("--all") == ["unclosed-block"]


def test_a_memory_in_a_submodule(ctx, monkeypatch, here, tmp_path):
    memory = Path(shutil.copytree(".context", tmp_path / "memory"))
    git("init", "-q", cwd=memory)
    commit(cwd=memory)
    git("rm", "-rq", ".context")
    shutil.rmtree(".context", ignore_errors=True)
    git("-c", "protocol.file.allow=always", "submodule", "add", memory, ".context")
    commit()
    assert ctx("triage").out == "Nothing needs attention\n"
    clone(monkeypatch, here)
    why = "it is a submodule that is not checked out; run `git submodule update --init`"
    assert why in ctx.refuses("validate")
    for command in ("status", "drift", "triage"):
        assert why in ctx(command).out
        assert ctx.json(command)["complete"] is False


@pytest.mark.parametrize("surface", ["../private.txt", "{outside}", "linked.txt", "loop.txt"])
def test_a_surface_outside_the_repository_is_not_looked_at(ctx, tmp_path, surface):
    outside = write(tmp_path / "private.txt", "Confidential\n")
    Path("linked.txt").symlink_to(outside)
    Path("loop.txt").symlink_to("loop.txt")
    surface = surface.format(outside=outside)
    write(THEME, f"# Hull\n\n{B}\n- Surface: `{surface}`\n- Checked: 2026-02-02 `{surface}`@00000000\n")
    commit()
    [found] = ctx.json("drift")["warnings"]
    assert found["message"].startswith(f'"Bilge" has the surface {surface}, which was not looked at: ')
    assert_no_all_clear(ctx, "unchecked")


def test_files_in_a_closed_folder_are_not_gone(ctx, monkeypatch):
    write(THEME, read(THEME) + "\nSee `src/chain.py`.\n")
    commit()
    git("rm", "-q", "src/chain.py")  # This is how git sees a file that it may not look at.
    real = os.stat

    def closed(path, **options):
        if str(path).endswith("chain.py"):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, **options)

    monkeypatch.setattr(os, "stat", closed)
    assert [found["message"] for found in ctx.json("drift")["warnings"]] == [
        '"Anchor" has the surface src/chain.py, which was not looked at: Permission denied',
        "could not check what became of 1 mentioned path: Permission denied",
    ]
