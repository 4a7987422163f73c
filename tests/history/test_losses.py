import re
import shutil
import subprocess

import pytest

from tests.support import PARTS, TOP, A, B, C, blocks, commit, contents, git, page, plan, read, tree_of, where, write

AGAINST = ("--against", "HEAD")
TWIN = B.replace("Bilge", "Sump")


@pytest.fixture
def root(root, repo):
    write(root, page(A, B, C))
    commit()
    return root


def id_of(root, title):
    return next(entry.id for entry in tree_of(root).entries if entry.title == title)


def test_each_vanished_entry_is_named_and_both_remedies_work(ctx, root):
    write(root, page(C, "(older notes as before)\n"))
    first, second = ctx.findings(*AGAINST)
    assert [(f["code"], f["message"].split('"')[1]) for f in (first, second)] == [
        ("lost-entry", "Anchor"),
        ("lost-entry", "Bilge"),
    ]
    ctx(*re.findall("`ctx (.*?)`", first["remedy"])[0].split())
    ctx(*re.findall("`ctx (.*?)`", second["remedy"])[1].split())
    assert A in read(root)
    assert ctx.codes(*AGAINST) == []


def test_restoring_everything_after_the_files_were_deleted(ctx, root):
    ctx.fold(plan(deck=["Anchor"]))
    commit()
    original = contents(root)
    root.unlink()
    shutil.rmtree(root.parent / "learnings")
    assert ctx.codes(*AGAINST) == ["lost-entry"] * 3
    ctx("restore", "--all")
    assert contents(root) == original
    assert "is not lost" in ctx.refuses("restore", "Anchor")


def test_an_entry_is_restored_to_its_theme(ctx, root):
    ctx.fold(plan(deck=["Anchor"]))
    commit()
    ctx("remove", "Anchor", "--reason", "A slip")
    ctx("restore", "Anchor", "--at", "HEAD")
    assert ("Anchor", "deck") in where(root)
    assert not list(root.parent.glob("archive/removed/*"))


def test_deliberate_changes_pass_even_after_a_squash(ctx, root):
    git("switch", "-qc", "work")
    id = id_of(root, "Anchor")
    ctx("edit", id, "--title", "Kedge", "--body", "All new.")
    ctx("learning", "add", "First merger", *PARTS, "--replaces", "Bilge,Compass")
    write(root, read(root).replace(B, "").replace(C, ""))
    commit()
    ctx("learning", "add", "Second merger", *PARTS, "--replaces", "First merger")
    ctx("remove", "First merger", "--reason", "Merged again")
    ctx.fold(plan(deck=["Kedge"]))
    commit()
    git("switch", "-q", "main")
    git("merge", "--squash", "work")
    assert id_of(root, "Kedge") == id
    assert ctx.codes(*AGAINST) == []
    ctx("remove", "Second merger", "--reason", "Obsolete")
    assert ctx.codes(*AGAINST) == []


def test_rewording_or_retitling_by_hand_is_no_loss(ctx, root):
    write(root, page(A.replace("Rinse", "Wash"), B.replace("Bilge", "Sump"), C))
    assert ctx.codes(*AGAINST) == []


def test_an_entry_with_the_same_body_does_not_stand_in(ctx, root):
    write(root, page(A, A.replace("Anchor", "Twin")))
    commit()
    write(root, page(A))
    assert ctx.codes(*AGAINST) == ["lost-entry"]


@pytest.mark.parametrize(
    ("ours", "theirs", "settled", "lost"),
    [
        ([A, B, C], [A, B, C, TWIN], [A, B, C], ["Sump"]),
        ([A, B, C], [A, B, C, TWIN], [A, C, TWIN], ["Bilge"]),
        ([A, B, C], [A, TWIN, C], [A, TWIN, C], []),
        ([A, B.replace("Bilge", "Well"), C], [A, TWIN, C], [A, B.replace("Bilge", "Well"), C], []),
    ],
)
def test_in_a_merge_one_entry_does_not_vouch_for_another_with_its_body(ctx, root, ours, theirs, settled, lost):
    git("switch", "-qc", "theirs")
    write(root, page(*theirs))
    commit("Theirs")
    git("switch", "-q", "main")
    write(root, page(*ours))
    commit("Ours")
    git("merge", "--no-commit", "-s", "ours", "theirs")
    write(root, page(*settled))
    assert [finding["message"].split('"')[1] for finding in ctx.findings(*AGAINST)] == lost


def test_the_merge_base_is_what_counts(ctx, root):
    git("branch", "work")
    ctx("learning", "add", "Only on main", *PARTS)
    commit()
    git("switch", "-q", "work")
    assert ctx.codes("--against", "main") == []


def test_a_root_that_has_moved(ctx, root, here):
    write(".ctxrc", "files: {learnings: docs/log.md}\n")
    write("docs/log.md", page(A, B))
    root.unlink()
    assert ctx.codes(*AGAINST) == ["lost-entry"]


@pytest.mark.parametrize(("ref", "cause"), [("nope", "knows no commit"), ("--output=x", "is not a ref")])
def test_a_bad_ref(ctx, root, ref, cause):
    assert cause in ctx.refuses("validate", f"--against={ref}")


def test_removing_leaves_no_trace_of_a_secret(ctx, root, here):
    ctx("learning", "add", "Token hunter2", *PARTS)
    write(here / ".ctx-cache/entries.sqlite", "hunter2")
    id = ctx.json("remove", "Token hunter2", "--reason", "A pasted secret")["id"]
    assert not [path for path in here.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    assert re.fullmatch(
        rf"{id} was removed on [\d-]+: A pasted secret\n", read(root.parent / f"archive/removed/{id}.md")
    )


def test_a_removed_entry_that_comes_back_is_pointed_out(ctx, root):
    ctx("remove", "Anchor", "--reason", "Wrong")
    write(root, page(A))
    assert ctx.codes() == ["removed-entry"]


def test_a_project_deleted_from_a_monorepo(ctx, root, here):
    write("apps/web/.context/DECISIONS.md", page(A))
    write("apps/api/.context/LEARNINGS.md", page(A))
    commit()
    shutil.rmtree("apps/web")
    write("apps/api/.context/LEARNINGS.md", page(A, A))
    assert ctx.codes(*AGAINST) == []
    assert ctx.codes("--all", *AGAINST) == ["duplicate-entry", "lost-entry"]


class TestAsAGitHook:
    @pytest.fixture(autouse=True)
    def hooks(self, here):
        git("init", "-q")
        entry = re.search("entry: (.*)", read(TOP / ".pre-commit-hooks.yaml"))[1]
        for name in ("pre-commit", "pre-merge-commit"):
            write(here / ".git/hooks" / name, f"#!/bin/sh\n{entry}\n").chmod(0o755)

    def test_before_the_first_commit(self):
        write(".context/LEARNINGS.md", page(A))
        commit()
        assert "Change" in git("log").stdout

    @pytest.fixture
    def root(self):
        root = write(".context/LEARNINGS.md", page(A, B))
        commit()
        return root

    def test_a_digest_whose_theme_files_were_not_added(self, ctx, root):
        ctx.fold(plan(deck=["Anchor"]))
        assert "deck.md is not in the commit" in git("commit", "-am", "Fold", check=False).stderr
        commit()

    def test_a_merge_that_drops_what_the_other_side_added(self, root):
        git("switch", "-qc", "work")
        write(root, page(C, A, B))
        commit()
        git("switch", "-q", "main")
        commit()
        assert '"Compass" was here' in git("merge", "-s", "ours", "work", check=False).stderr
        assert '"Compass" was here' in git("commit", "-m", "Merge", check=False).stderr


def test_diff(ctx, root, snapshot):
    ctx.fold(plan(deck=["Anchor", "Bilge"]))
    ctx("edit", "Bilge", "--title", "Bilge <b>@all</b>", "--body", "```\nPump it.\n```")
    write(root, read(root).replace(C, "").replace("# Learnings", "# Lessons"))
    assert ctx("diff").out == snapshot
    assert ctx("diff", "HEAD", "--format", "md").out == snapshot
    report = ctx.json("diff", "HEAD")
    assert [len(report[key]) for key in ("moved", "edited", "lost", "added", "themes", "other")] == [1, 1, 1, 0, 1, 1]


def test_diff_of_a_real_digest(ctx, adopt, repo):
    adopt("unfolded")
    commit()
    ctx("digest", "LEARNINGS.md", "--apply", "--yes")
    assert ctx("diff", "HEAD").out.startswith("92 moved byte-identical, 0 edited, 0 removed\n")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_documented_workflow(ctx, root):
    [workflow] = blocks(TOP / "docs/guarantees.md", "yaml")[1:]
    assert subprocess.run(["actionlint", write("ctx.yml", workflow)]).returncode == 0
    for command in re.findall(r"run: ctx (.*?)(?: >>.*)?\n", workflow):
        ctx(*command.replace('"$BASE"', "main").split())


@pytest.mark.parametrize("folded", [False, True])
def test_restoring_puts_things_back_as_they_were(ctx, root, folded):
    if folded:
        ctx.fold(plan(deck=["Anchor", "Bilge", "Compass"]))
        commit()
        (root.parent / "learnings/deck.md").unlink()
    else:
        write(root, page(A, C))
    ctx("restore", "--all")
    assert git("status", "--porcelain").stdout == ""


@pytest.mark.parametrize("flag", ["--at", "--from"])
@pytest.mark.parametrize("command", [("restore", "Bilge"), ("remove", "Bilge", "--reason", "Wrong")])
def test_either_spelling_names_the_commit(ctx, root, command, flag):
    write(root, page(A, C))
    commit()
    assert "add --at" in ctx.refuses(*command)
    ctx(*command, flag, "HEAD~1")
    assert ctx.codes("--against", "HEAD~1") == []
    assert "--from" not in ctx(command[0], "--help").out


@pytest.mark.parametrize("command", [("restore", "Bilge"), ("remove", "Bilge", "--reason", "Wrong")])
def test_two_commits_are_one_too_many(ctx, root, command):
    write(root, page(A, C))
    commit()
    assert "give only one" in ctx(*command, "--at", "HEAD~1", "--from", "HEAD", status=2).err
    assert git("status", "--porcelain").stdout == ""


def test_a_loss_that_was_committed_is_traced(ctx, root):
    write(root, page(A))
    commit()
    ctx("restore", "Bilge", "--at", ctx.refuses("restore", "Bilge").split()[-1])
    assert B in read(root)


def test_a_project_that_has_moved(ctx, root, here):
    (here / "sub").mkdir()
    git("mv", ".context", "sub")
    write("sub/.context/LEARNINGS.md", page(A, B))
    assert ctx.codes("--dir", "sub", *AGAINST) == ctx.codes("--all", *AGAINST) == ["lost-entry"]


def test_removing_warns_of_a_gist_that_quotes_the_entry(ctx, root):
    ctx.fold(plan(anchor=["Anchor", "Bilge"]))
    assert "may quote the entry" in ctx("remove", "Anchor", "--reason", "Secret").err


def test_restoring_brings_back_the_recent_heading(ctx, root):
    conventions = write(root.with_name("CONVENTIONS.md"), "# C\n\n## Themes\n\n## Recent\n\n### Knots\n\n- Tie\n")
    commit()
    write(conventions, "# C\n\n## Themes\n")
    ctx("restore", "--all")
    assert git("status", "--porcelain").stdout == ""
