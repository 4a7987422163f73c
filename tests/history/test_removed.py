"""A removed entry stays removed, whatever a merge brings back, and no report repeats it."""

import pytest

from tests.support import A, B, C, commit, files_in, git, page, plan, read, where, write

SECRET = "## [2026-02-04-080000] Token hunter2 leaked\n\nIt is swordfish.\n"


@pytest.fixture
def root(ctx, root, repo):
    write(root, page(SECRET, C, B, A))
    ctx("setup", "git")
    commit()
    return root


def remove(ctx):
    return ctx.json("remove", "Token hunter2 leaked", "--reason", "A secret")["id"]


def everything_printed(ctx, ref):
    commands = [("diff", ref), ("diff", ref, "--json"), ("diff", ref, "--format", "md"), ("disclosure", "repair")]
    commands += [("restore", "--all", "--at", ref), ("restore", "L-", "--at", ref)]
    results = [ctx(*command, status=None) for command in commands]
    return "".join(result.out + result.err for result in results)


def is_secret_in(text):
    return "hunter2" in text or "swordfish" in text


@pytest.mark.parametrize("themes", [["deck"], ["deck", "hull"]])
def test_one_branch_removes_what_another_folds(ctx, root, here, themes):
    git("tag", "start")
    for theme in themes:
        git("switch", "-qc", theme, "start")
        ctx.fold(plan(**{theme: ["Token hunter2 leaked"]}))
        commit()
    git("switch", "-q", "main")
    id = remove(ctx)
    commit()
    for theme in themes:
        git("merge", "-q", theme)

    assert "removed-entry" in ctx.codes("--against", "start")
    assert [removal["id"] for removal in ctx.json("diff", "start")["returned"]] == [id]
    assert not is_secret_in(everything_printed(ctx, "start") + everything_printed(ctx, "HEAD"))
    steps = ctx.json("disclosure", "repair", "--apply")["steps"]
    assert [step.split()[0] for step in steps] == [id] * len(themes)
    assert where(root) == [("Anchor", ""), ("Bilge", ""), ("Compass", "")]
    assert ctx.codes("--against", "HEAD") == []
    assert not any(is_secret_in(data.decode()) for data in files_in(here).values() if data)


def test_the_driver_says_when_it_brings_one_back(ctx, root):
    write(root, page(C, B, A))
    commit()
    git("switch", "-qc", "work")
    write(root, page(SECRET, C, B, A))
    commit()
    git("switch", "-q", "main")
    git("merge", "--squash", "work")
    commit("Squashed")
    id = remove(ctx)
    write(root, read(root).replace("daily", "hourly"))
    commit()
    assert f"this merge brings back {id}, which was removed" in git("merge", "work").stderr


def test_naming_one_that_is_back_keeps_it(ctx, root):
    id = remove(ctx)
    write(root, page(SECRET, C, B, A))
    ctx("restore", id)
    assert git("status", "--porcelain").stdout == ""


def test_a_diff_does_not_quote_it_from_a_mark_a_gist_or_other_text(ctx, root):
    ctx("supersede", "Anchor", "--by", "Token hunter2 leaked")
    ctx.fold({"assignments": [{"theme": "deck", "gist": "Pumps, hunter2", "entries": ["Bilge"]}]})
    write(root, read(root).replace("# Learnings\n", "# Learnings\n\nSee Token *hunter2* leaked.\n"))
    commit()
    id = remove(ctx)
    write(root, read(root).replace("See Token *hunter2* leaked.\n", ""))
    printed = everything_printed(ctx, "HEAD")
    assert not is_secret_in(printed)
    assert f"-See (removed {id})." in printed


def test_a_newcomer_with_its_body_is_not_shown_as_its_edit(ctx, root):
    remove(ctx)
    write(root, page(SECRET.replace("Token hunter2 leaked", "Other"), C, B, A))
    diff = ctx.json("diff")
    assert [len(diff[key]) for key in ("removed", "added", "edited")] == [1, 1, 0]


def test_repair_takes_its_title_out_of_a_mark_that_a_merge_brought_back(ctx, root):
    ctx("supersede", "Anchor", "--by", "Token hunter2 leaked")
    marked = read(root).replace(SECRET + "\n", "")
    remove(ctx)
    cleared = read(root)
    write(root, marked)
    [step] = ctx.json("disclosure", "repair", "--apply")["steps"]
    assert step.startswith("take a removed entry's title out of .context/LEARNINGS.md:")
    assert read(root) == cleared
