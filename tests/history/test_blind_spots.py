"""Where git cannot show the past, or the disk the present, no command gives an all-clear."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import A, B, C, commit, failing_git, git, page, plan, read, titles, write

AGAINST = ("--against", "HEAD")
COMPARING = [("validate", *AGAINST), ("diff",), ("restore", "--all"), ("restore", "Anchor")]


@pytest.fixture
def root(root):
    write(root.with_name("TASKS.md"), "# Tasks\n\n- [ ] Scrub\n")
    return write(root, page(A, B, C))


def gaps(ctx, *arguments):
    return [f["message"] for f in ctx.findings(*(arguments or AGAINST)) if f["code"] == "unchecked"]


def says_it_could_not_look(ctx, reason):
    assert any(reason in message for message in gaps(ctx))
    assert ctx("diff").out.splitlines()[0].endswith("; NOT ALL COMPARED")
    assert reason in ctx("diff", "--format", "md").out
    assert reason in ctx.refuses("restore", "--all")
    assert not [code for code in ctx.codes(*AGAINST) if code.startswith("lost-")]


def clone(monkeypatch, here, *options):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", *options, here.as_uri(), here.parent / "clone")
    monkeypatch.chdir(here.parent / "clone")


def as_own_repository(folder):
    git("init", "-q", cwd=folder)
    commit(cwd=folder)


def test_an_ignored_context(ctx, root):
    write(".gitignore", ".context/\n")
    git("init", "-q")
    commit()
    write(root, page(A))
    says_it_could_not_look(ctx, "git ignores LEARNINGS.md, TASKS.md")


def test_a_context_that_was_never_committed_has_lost_nothing(ctx, repo, root):
    git("rm", "-rq", "--cached", "--ignore-unmatch", ".context")
    git("commit", "-qm", "Without", "--allow-empty")
    assert ctx.codes(*AGAINST) == []


class TestASubmodule:
    @pytest.fixture(autouse=True)
    def submodule(self, root, here):
        memory = shutil.move(root.parent, here.parent / "memory")
        as_own_repository(memory)
        git("init", "-q")
        git("-c", "protocol.file.allow=always", "submodule", "-q", "add", memory, ".context")
        commit()

    def test_is_compared_at_the_recorded_commit(self, ctx, root):
        write(root, page(A, C))
        write(root.with_name("TASKS.md"), "# Tasks\n")
        commit(cwd=root.parent)
        assert ctx.codes(*AGAINST) == ctx.codes(*AGAINST, "--tracked", "--all") == ["lost-entry", "lost-task"]
        assert [entry["title"] for entry in ctx.json("diff")["lost"]] == ["Bilge"]
        ctx("restore", "--all")
        assert (read(root), ctx.codes(*AGAINST)) == (page(A, B, C), [])

    def test_a_removal_in_it_counts(self, ctx, root):
        ctx("remove", "Bilge", "--reason", "Wrong")
        git("add", "-A", cwd=root.parent)
        assert ctx.codes(*AGAINST, "--tracked") == []

    def test_that_is_not_checked_out(self, ctx, monkeypatch, here):
        clone(monkeypatch, here)
        says_it_could_not_look(ctx, "this submodule is not checked out")

    def test_that_lacks_the_recorded_commit(self, ctx):
        git("update-index", "--cacheinfo", f"160000,{'1' * 40},.context")
        git("commit", "-qm", "Elsewhere")
        says_it_could_not_look(ctx, "this submodule lacks the commit 111111111111")

    def test_its_conflicts_are_resolved(self, ctx, root):
        git("switch", "-qc", "theirs", cwd=root.parent)
        write(root, page(A, B, C, A.replace("Anchor", "Davit")))
        commit(cwd=root.parent)
        git("switch", "-q", "main", cwd=root.parent)
        write(root, page(A, B, C, A.replace("Anchor", "Ensign")))
        commit(cwd=root.parent)
        git("merge", "theirs", cwd=root.parent, check=False)
        ctx("resolve")
        assert titles(root) == ["Anchor", "Bilge", "Compass", "Ensign", "Davit"]


class TestALinkedContext:
    @pytest.fixture
    def memory(self, root, here):
        memory = Path(shutil.move(root.parent, here.parent / "memory"))
        git("init", "-q")
        commit()
        root.parent.symlink_to(memory)
        return memory

    def test_in_no_repository(self, ctx, memory):
        says_it_could_not_look(ctx, "no git repository holds LEARNINGS.md, TASKS.md")

    def test_in_a_repository_of_its_own(self, ctx, root, memory):
        as_own_repository(memory)
        write(root, page(A, C))
        assert ctx.codes(*AGAINST) == ["lost-entry"]
        git("commit", "-qm", "Later", "--allow-empty")
        assert gaps(ctx, "--against", "HEAD~1") == [
            "this is a repository of its own, so it was compared only with its own HEAD"
        ]
        commit(cwd=memory)
        ctx("restore", "Bilge", "--at", git("rev-parse", "HEAD~1", cwd=memory).stdout.strip())
        assert read(root) == page(A, B, C)

    def test_within_the_repository(self, ctx, root, here):
        shutil.move(root.parent, here / "notes")
        root.parent.symlink_to("notes")
        as_own_repository(here)
        write(root, page(A, C))
        write(root.with_name("TASKS.md"), "# Tasks\n")
        assert ctx.codes(*AGAINST) == ["lost-entry", "lost-task"]


class TestASparseCheckout:
    @pytest.fixture(autouse=True)
    def folded(self, ctx, root, repo):
        ctx.fold(plan(deck=["Anchor"]))
        write(".ctxrc", "")
        commit()

    def test_what_is_left_out_is_not_lost(self, ctx, root):
        git("sparse-checkout", "set", "elsewhere")
        assert not root.exists()
        assert "lost-" not in ctx("validate", *AGAINST, status=None).out
        diff = ctx.json("diff")
        assert (diff["unchanged"], diff["lost"], diff["tasks"]) == (3, [], [])
        assert diff["warnings"] == ["a sparse checkout leaves out 3 files, for which git's index was read instead"]
        assert "sparse checkout" in ctx.refuses("restore", "Anchor")

    def test_a_real_loss_is_still_found(self, ctx, root):
        git("sparse-checkout", "set", "--no-cone", "/*", "!/.context/learnings/")
        write(root, read(root).replace(B, ""))
        lost = [f["message"] for f in ctx.findings(*AGAINST) if f["code"] == "lost-entry"]
        assert lost == ['"Bilge" was here at HEAD, and is gone']

    def test_a_file_that_is_left_out_is_never_started_anew(self, ctx, root):
        write(root, read(root).replace(B, ""))
        commit()
        git("sparse-checkout", "set", "--no-cone", "/*", "!/.context/LEARNINGS.md")
        assert "sparse checkout leaves this file out" in ctx.refuses("restore", "Bilge", "--at", "HEAD~1")
        assert "sparse checkout leaves this file out" in ctx.refuses("disclosure", "repair", "--apply")

    def test_of_a_partial_clone(self, ctx, monkeypatch, here):
        clone(monkeypatch, here, "--sparse", "--filter=blob:none")
        says_it_could_not_look(ctx, "sparse checkout")


def test_a_partial_clone_names_the_object_to_fetch(ctx, root, repo, monkeypatch, here):
    commit()
    write(root, page(A))
    commit()
    clone(monkeypatch, here, "--filter=blob:none")
    complaint = ctx.refuses("validate", "--against", "HEAD~1")
    assert "this clone lacks a version of the file" in complaint
    git(*complaint.split("`")[1].split()[1:])
    assert ctx.codes("--against", "HEAD~1") == ["lost-entry"] * 2


def test_a_shallow_clone(ctx, root, repo, monkeypatch, here):
    commit()
    git("branch", "old")
    write(root, page(B))
    commit()
    commit()
    clone(monkeypatch, here, "--depth=1", "--no-single-branch")
    for ref in ("origin/old", "HEAD~2"):
        for command in (("validate", "--against"), ("diff",), ("restore", "--all", "--at")):
            assert "git fetch --unshallow" in ctx.refuses(*command, ref)
    assert "git fetch --unshallow" in ctx.refuses("restore", "Anchor")
    ctx("restore", "Anchor", "--at", "origin/old")


@pytest.mark.parametrize("command", [*COMPARING, ("resolve",)])
@pytest.mark.parametrize("obstacle", ["git is not on PATH", "another owner", "no developer tools"])
def test_a_repository_that_git_cannot_be_asked_about(ctx, root, repo, monkeypatch, tmp_path, command, obstacle):
    commit()
    write(root, page(B))
    if obstacle == "another owner":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    elif obstacle == "no developer tools":
        monkeypatch.setenv("PATH", failing_git(tmp_path, obstacle))
    else:
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    result = ctx(*command, status=1)
    assert obstacle in result.out + result.err


def test_a_git_that_only_complains_leaves_a_check_undone(ctx, root, repo, monkeypatch, tmp_path):
    ctx.fold(plan(deck=["Anchor"]))
    monkeypatch.setenv("PATH", failing_git(tmp_path, "no developer tools"))
    unchecked = "could not check whether git ignores a theme file: git cannot open this repository: no developer tools"
    assert unchecked in ctx("validate").out


def test_repair_needs_no_git(ctx, root, repo, monkeypatch):
    ctx.fold(plan(deck=["Anchor"]))
    write(root, read(root).replace(B, f"{B}\n{B}"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    ctx("disclosure", "repair", "--apply")
    assert titles(root) == ["Bilge", "Compass"]


@pytest.mark.parametrize("name", ["LEARNINGS.md", "TASKS.md", "archive/tasks-2026-01-01.md"])
@pytest.mark.parametrize("command", [*COMPARING, ("resolve",), ("disclosure", "repair")])
def test_a_page_that_cannot_be_read(ctx, root, repo, command, name):
    commit()
    write(root.parent / name, b"# \xff\n")
    result = ctx(*command, status=1)
    assert "not UTF-8" in result.out + result.err


def test_an_old_version_that_cannot_be_read_does_not_block_its_mending(ctx, root, repo):
    write(root, b"# \xff\n")
    commit()
    write(root, page(A))
    says_it_could_not_look(ctx, "the version in git is not UTF-8")


def test_an_open_fence_in_the_old_version(ctx, root, repo):
    write(root, page(A, "```\n", B))
    commit()
    write(root, page(A))
    says_it_could_not_look(ctx, "is never closed")


def test_what_an_open_fence_hides_is_not_to_be_removed(ctx, root, repo):
    commit()
    write(root, page(A, "```\n", B, C))
    remedies = [f["remedy"] for f in ctx.findings(*AGAINST) if f["code"] == "lost-entry"]
    assert remedies == ["close the open fence or comment in this file, which may be hiding it"] * 2
    assert "NOT ALL COMPARED" in ctx("diff").out
    assert "unclosed-block" in ctx.refuses("restore", "--all")


def test_resolve_points_out_markers_that_were_committed(ctx, root, repo):
    write(root, page(f"<<<<<<< ours\n{A}=======\n{B}>>>>>>> theirs\n"))
    commit()
    assert "run `ctx resolve .context/LEARNINGS.md`" in ctx.refuses("resolve")


@pytest.mark.parametrize("gone", ["an entry", "a theme file", "the root", "a task"])
def test_restoring_under_autocrlf(ctx, root, repo, monkeypatch, here, gone):
    ctx.fold(plan(deck=["Anchor"]))
    commit()
    clone(monkeypatch, here, "-c", "core.autocrlf=true")
    if gone == "an entry":
        ctx("remove", "Bilge", "--reason", "A slip")
        ctx("restore", "Bilge")
    elif gone == "a task":
        write(".context/TASKS.md", "# Tasks\r\n")
    else:
        os.unlink(".context/LEARNINGS.md" if gone == "the root" else ".context/learnings/deck.md")  # noqa: PTH108
    ctx("restore", "--all")
    assert {line.split()[1] for line in git("ls-files", "--eol", ".context").stdout.splitlines()} == {"w/crlf"}
    assert ctx.json("diff")["unchanged"] == 3


def test_a_file_that_was_marked_skip_worktree_by_hand(ctx, root, repo):
    commit()
    git("update-index", "--skip-worktree", root)
    root.unlink()
    assert "lost-entry" not in ctx.codes(*AGAINST)


def test_a_named_root_that_git_ignores(ctx, root, repo):
    write(".gitignore", "notes/\n")
    commit()
    other = write("notes/DECISIONS.md", page(A))
    assert gaps(ctx, root, *AGAINST) == []
    assert gaps(ctx, other, *AGAINST) == ["git ignores DECISIONS.md, so there is no earlier version to compare with"]


def test_a_theme_folder_that_became_a_link_is_not_to_be_removed(ctx, root, repo, here):
    ctx.fold(plan(deck=["Anchor"]))
    commit()
    folder = root.with_name("learnings")
    folder.symlink_to(shutil.move(folder, here / "notes"))
    [remedy] = [f["remedy"] for f in ctx.findings(*AGAINST) if f["code"] == "lost-entry"]
    assert remedy.endswith("so put the file itself here")


@pytest.mark.parametrize("text", [None, "# Tasks\n\n```\n- [ ] Scrub\n"])
def test_repair_says_that_it_could_not_read_the_tasks(ctx, root, repo, text):
    commit()
    tasks = root.with_name("TASKS.md")
    tasks.unlink()
    if text:
        write(tasks, text)
    result = ctx("disclosure", "repair")
    assert result.out == "Nothing to repair in what could be read\n"
    assert result.err.startswith("warning: .context/TASKS.md")


@pytest.mark.parametrize("command", [("resolve",), ("disclosure", "repair", "--keep"), ("disclosure", "repair")])
@pytest.mark.parametrize("name", ["absent/TASKS.md", "loop/TASKS.md", ".context"])
def test_naming_what_is_no_file(ctx, root, here, command, name):
    (here / "loop").symlink_to("loop")
    complaint = ctx.refuses(*command, name)
    assert name.split("/")[0] in complaint
    assert "ctx itself failed" not in complaint
