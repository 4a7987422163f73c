import os
import shutil
import subprocess

import pytest

from tests.support import HEAD, A, B, C, commit, git, page, plan, read, titles, tree_of, where, write

D = A.replace("Anchor", "Davit").replace("02-01", "02-04")
E = A.replace("Anchor", "Ensign").replace("02-01", "02-05")


@pytest.fixture
def root(root, repo, ctx):
    write(root, page(C, B, A))
    ctx("setup", "git")
    commit()
    return root


@pytest.fixture(params=["merge", "rebase", "resolve"])
def join(request, ctx, root):
    """Make a change on each of two branches, bring them together, and say whether that was clean."""

    def run(ours, theirs):
        git("switch", "-qc", "theirs")
        theirs()
        commit("Theirs")
        git("switch", "-q", "main")
        ours()
        commit("Ours")
        if request.param != "resolve":
            return git(request.param, "theirs", check=False).returncode == 0
        git("config", "--remove-section", "merge.ctx")
        git("merge", "theirs", check=False)
        return ctx("resolve", status=None).status == 0

    return run


def change(path, old, new):
    return lambda: write(path, read(path).replace(old, new))


def test_two_adds_with_one_body(join, root):
    assert join(change(root, HEAD, HEAD + D + "\n"), change(root, HEAD, HEAD + E + "\n"))
    assert read(root) == page(E, D, C, B, A)


def test_a_fold_and_an_add(ctx, join, root):
    assert join(lambda: ctx.fold(plan(deck=["Anchor", "Bilge", "Compass"])), change(root, HEAD, HEAD + D + "\n"))
    assert where(root) == [("Anchor", "deck"), ("Bilge", "deck"), ("Compass", "deck"), ("Davit", "")]
    assert ctx.codes() == []


@pytest.mark.parametrize("other", ["deck", "hull"])
def test_two_folds_of_different_entries(ctx, join, root, other):
    theirs = {"assignments": [{"theme": other, "gist": "Pumps", "entries": ["Bilge"]}]}
    assert join(lambda: ctx.fold(plan(deck=["Anchor"])), lambda: ctx.fold(theirs))
    assert where(root) == [("Anchor", "deck"), ("Bilge", other), ("Compass", "")]
    assert sorted(", ".join(theme.gist for theme in tree_of(root).themes.values()).split(", ")) == [
        "About deck",
        "Pumps",
    ]
    assert ctx.codes() == []


def test_a_fold_and_an_edit_conflict_around_that_entry_only(ctx, join, root):
    assert not join(lambda: ctx.fold(plan(deck=["Bilge", "Anchor"])), change(root, "daily", "hourly"))
    before, _, rest = read(root).partition("<<<<<<< ours\n")
    inside, _, after = rest.partition(">>>>>>> theirs\n")
    assert inside.replace("=======\n", "") == B.replace("daily", "hourly")
    assert (before, titles(after)) == (page(C, ""), [])


def test_two_folds_of_one_entry_are_repaired(ctx, join, root):
    assert join(lambda: ctx.fold(plan(deck=["Anchor"])), lambda: ctx.fold(plan(hull=["Anchor"])))
    [finding] = ctx.findings()
    assert (finding["code"], finding["remedy"]) == ("duplicate-entry", "run `ctx disclosure repair`")
    ctx("disclosure", "repair", "--keep", ".context/learnings/hull.md", "--apply")
    assert where(root) == [("Anchor", "hull"), ("Bilge", ""), ("Compass", "")]


def test_one_number_on_two_branches(ctx, join, root):
    assert join(*(change(root, HEAD, f"{HEAD}## ADR-008: {drink}\n\nYes.\n\n") for drink in ("Tea", "Milk")))
    assert ctx.codes() == ["duplicate-number"]


def test_a_retitle_that_keeps_the_id_and_a_rewording(ctx, join, root):
    change(root, "daily.", "daily.\n\nLog it.")()
    commit()
    assert join(lambda: ctx("edit", "Bilge", "--title", "Sump"), change(root, "daily", "hourly"))
    assert titles(root) == ["Compass", "Sump", "Anchor"]
    assert tree_of(root).entries[1].prose == "Pump it hourly.\n\nLog it."


def test_an_edit_never_lands_on_a_newcomer_with_the_same_second_and_body(ctx, join, root):
    """In the root alone, this is what a retitle by hand looks like."""
    twin = B.replace("Bilge", "Sump")

    def fold_and_add():
        ctx.fold(plan(deck=["Bilge"]))
        change(root, HEAD, HEAD + twin + "\n")()

    assert not join(fold_and_add, change(root, "daily", "hourly"))
    assert twin in read(root)
    assert B.replace("daily", "hourly") in read(root)


def test_two_rewordings_conflict(join, root):
    assert not join(change(root, "daily", "weekly"), change(root, "daily", "hourly"))
    assert all(word in read(root) for word in ("weekly", "hourly", "<<<<<<<"))


@pytest.mark.parametrize("section", ["Knots", "New"])
def test_two_bullets_for_one_convention(ctx, join, root, section):
    ctx("convention", "add", "Old", "-s", "Knots")
    commit()
    assert join(*(lambda rule=rule: ctx("convention", "add", rule, "-s", section) for rule in ("One", "Two")))
    body = tree_of(root.with_name("CONVENTIONS.md")).entries[-1].body
    assert sorted(body.split("\n")) == sorted(["- One", "- Two"] + ["- Old"] * (section == "Knots"))


def test_one_side_converts_the_line_endings(join, root):
    assert join(change(root, "\n", "\r\n"), change(root, HEAD, HEAD + D + "\n"))
    assert read(root).replace("\r\n", "\n") == page(D, C, B, A)


@pytest.fixture
def diverged(root):
    git("switch", "-qc", "theirs")
    write(root, page(D, C, B, A))
    commit()
    git("switch", "-q", "main")
    write(root, page(E, C, B, A))
    commit()


def test_without_ctx_on_the_path_it_is_an_ordinary_conflict(ctx, root, diverged, monkeypatch):
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not shutil.which("ctx", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    assert git("merge", "theirs", check=False).returncode == 1
    conflicted = read(root)
    assert all(text in conflicted for text in ("<<<<<<<", "Davit", "Ensign"))

    write(root, conflicted + "Typed since.\n")
    assert "worked on since the merge" in ctx.refuses("resolve")
    write(root, conflicted)
    commit("The markers too")
    ctx("resolve", root)
    assert read(root) == page(E, D, C, B, A)


def test_setup_keeps_the_users_lines_and_can_be_undone(ctx, repo):
    write("my [app]/.context/LEARNINGS.md", HEAD)
    write(".gitattributes", "*.png binary\r\n")
    setup = ("setup", "git", "--dir", "my [app]")
    assert len(ctx.json(*setup, "--dry-run")["files"]) == len(ctx.json(*setup)["files"]) == 2
    assert ctx.json(*setup)["files"] == []
    assert git("check-attr", "merge", "my [app]/.context/learnings/a/b.md").stdout.endswith(": ctx\n")
    ctx(*setup, "--remove")
    assert read(".gitattributes") == "*.png binary\r\n"
    assert "ctx" not in read(".git/config")


RELEASED_DRIVER = (
    "ctx merge-driver -- %O %A %B %L %P; case $? in 0) exit 0;; 10) exit 1;; esac; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
@pytest.mark.parametrize("driver", [None, RELEASED_DRIVER])
def test_a_merge_that_cannot_be_written_whole_is_not_committed(root, here, driver):
    if driver:
        git("config", "merge.ctx.driver", driver)
    git("switch", "-qc", "theirs")
    change(root, "chain", "chain " + "a" * 3000)()
    commit()
    git("switch", "-q", "main")
    change(root, "radio", "radio " + "b" * 3000)()
    commit()
    ours = read(root)

    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert subprocess.run(["git", "merge", "theirs"], preexec_fn=limit, capture_output=True).returncode
    assert git("show", "HEAD:.context/LEARNINGS.md").stdout == ours
    if not driver:
        assert read(root) == ours
    assert not list(here.glob(".merge_file*"))


def test_the_released_driver_line_still_merges(root, diverged):
    git("config", "merge.ctx.driver", RELEASED_DRIVER)
    git("merge", "theirs")
    assert read(root) == page(E, D, C, B, A)


def test_the_fallback_never_sees_what_a_failed_driver_wrote(root, diverged, tmp_path, monkeypatch):
    write(tmp_path / "bin/ctx", '#!/bin/sh\necho "# Learnings" > "$4"\nexit 1\n').chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert git("merge", "theirs", check=False).returncode == 1
    assert sorted(titles(root)) == ["Anchor", "Bilge", "Compass", "Davit", "Ensign"]


def test_two_branches_that_archive_one_task_on_different_days(ctx, join, root):
    tasks = write(root.with_name("TASKS.md"), "# Tasks\n\n- [x] Paint #id:W-1\n- [ ] Scrub #id:W-2\n")
    commit()

    def archive(day):
        ctx("task", "archive")
        [path] = tasks.parent.glob("archive/tasks-*.md")
        path.rename(path.with_name(f"tasks-2026-01-0{day}.md"))

    assert join(lambda: archive(1), lambda: archive(2))
    assert ctx.codes() == ["duplicate-id"]
    assert len(ctx.json("disclosure", "repair", "TASKS.md", "--apply")["steps"]) == 1
    assert ctx.codes("--against", "HEAD") == []
    assert "".join(read(path) for path in tasks.parent.rglob("*.md")).count("Paint") == 1


@pytest.mark.parametrize("archived", [False, True])
def test_a_merge_after_a_squash_does_not_reopen_a_task(ctx, root, archived):
    ctx("task", "add", "Scrub", "--id", "W-2")
    commit()
    git("switch", "-qc", "work")
    ctx("task", "add", "Paint", "--id", "W-1")
    commit()
    git("switch", "-q", "main")
    git("merge", "--squash", "work")
    commit("Squashed")
    ctx("task", "complete", "W-1")
    if archived:
        ctx("task", "archive")
    commit()
    git("merge", "work")
    assert "Paint" not in ctx("next").out
    ctx("disclosure", "repair", "--apply")
    assert "[ ] Paint" not in read(root.with_name("TASKS.md"))
    assert ctx.codes("--against", "HEAD") == []
