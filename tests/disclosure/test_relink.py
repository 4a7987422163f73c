import sys
from unittest import mock

import pytest

from tests.support import A, B, C, commit, files_in, git, page, plan, read, tree_of, write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
ANCHOR = ".context/LEARNINGS.md#2026-02-01-080000-anchor"
TO_ANCHOR = f"[a]({ANCHOR})"
BODY = """
[a](../docs/a%20b.md#top) ![b](<../docs/a b.md> "t") [c](#2026-02-02-080000-bilge) [d][ref]
`[e](../docs/a%20b.md)` [f](gone.md) [g](https://example.invalid/x.md) [h](#2026-02-01-080000-anchor)
"""
MENDED = BODY.replace("(../docs/a%20b.md#", "(../../docs/a%20b.md#").replace("<../docs/a b", "<../../docs/a%20b")
MENDED = MENDED.replace("[c](#", "[c](../LEARNINGS.md#")


@pytest.mark.parametrize("when", ["with the move", "afterwards"])
def test_only_what_keeps_links_working_changes(ctx, root, repo, when):
    write("docs/a b.md", "[see](../.context/LEARNINGS.md#2026-02-01-080000-anchor) [all](../.context/LEARNINGS.md)\n")
    write(root, page(A + BODY, B + "\n[up](#2026-02-01-080000-anchor)\n\n[ref]: ../docs/a%20b.md\n"))
    if when == "afterwards":
        assert "--relink" in ctx.fold(plan(deck=["Anchor"])).err
    command = ["relink"] if when == "afterwards" else ["disclosure", "apply", root, "--relink"]
    before = files_in(repo)
    assert len(ctx.json(*command, "--dry-run", stdin=plan(deck=["Anchor"]))["relinked"]) == 6
    assert files_in(repo) == before
    ctx(*command, stdin=plan(deck=["Anchor"]))
    assert read(root.parent / "learnings/deck.md") == f"# deck\n\n[ref]: ../../docs/a%20b.md\n\n{A}{MENDED}\n"
    assert "[up](learnings/deck.md#2026-02-01-080000-anchor)" in read(root)
    assert read("docs/a b.md").startswith(
        "[see](../.context/learnings/deck.md#2026-02-01-080000-anchor) [all](../.context/L"
    )
    assert ctx.json("relink")["relinked"] == []


def test_links_follow_a_rename_and_come_back_with_an_unfold(ctx, root):
    write("README.md", "")
    entry = C + "\n[r](../README.md)\n"
    write(root, page(entry))
    ctx.fold(plan(deck=["Compass"]), "--relink")
    write("README.md", "[t](.context/learnings/deck.md)")
    ctx("theme", "rename", "deck", "hull", "--relink")
    assert read("README.md") == "[t](.context/learnings/hull.md)"
    ctx("theme", "unfold", "hull", "--relink")
    assert entry in read(root)


def test_a_link_from_the_repositorys_top(ctx, root, repo):
    write(root, page(A))
    write("docs/a.md", "[a](/.context/LEARNINGS.md#2026-02-01-080000-anchor)")
    ctx.fold(plan(deck=["Anchor"]), "--relink")
    assert read("docs/a.md") == "[a](/.context/learnings/deck.md#2026-02-01-080000-anchor)"


@pytest.mark.parametrize(
    ("title", "anchor"),
    [
        ("Use _dry_ **rope**", "use-dry-rope"),
        ("Press <kbd>Tab</kbd>", "press-tab"),
        ("Salt &amp; rust", "salt--rust"),
        ("नाव की रस्सी", "नाव-की-रस्सी"),
        ("Keep `snake_case`", "keep-snake_case"),
    ],
)
def test_a_heading_is_found_by_the_anchor_that_github_gives_it(ctx, root, title, anchor):
    write(root, page(f"## {title}\n\nText.\n"))
    write("README.md", f"[a](.context/LEARNINGS.md#{anchor})")
    ctx.fold(plan(deck=[tree_of(root).entries[0].id]), "--relink")
    assert read("README.md") == f"[a](.context/learnings/deck.md#{anchor})"


def test_a_link_in_a_heading_is_left_so_that_the_id_stays(ctx, root):
    write("a.md", "")
    write(root, page("## Read [this](../a.md)\n\nAnd [this](../a.md).\n"))
    id = tree_of(root).entries[0].id
    moved = ctx.fold(plan(deck=[id]), "--relink")
    assert ctx("show", id).out == "## Read [this](../a.md)\n\nAnd [this](../../a.md).\n"
    assert "deck.md:3: ../a.md is left broken" in moved.err


@posix
def test_a_file_that_cannot_be_mended_undoes_the_whole_move(ctx, root):
    write(root, page(A))
    write("a.md", TO_ANCHOR)
    write("b.md", TO_ANCHOR).chmod(0o444)
    with mock.patch("os.access", lambda path, mode: not str(path).endswith("b.md")):  # Root may write anything.
        assert "read-only" in ctx.refuses("digest", "--apply", "--yes", "--relink")


@posix
@pytest.mark.parametrize("link", ["docs/a.md", "docs"])
def test_a_committed_link_that_leads_outside_is_not_followed(ctx, root, repo, tmp_path, link):
    outside = write(tmp_path / "outside/a.md", f"[a](/{ANCHOR})")
    (repo / link).parent.mkdir(exist_ok=True)
    (repo / link).symlink_to(outside if link.endswith(".md") else outside.parent)
    write(root, page(A))
    commit()
    moved = ctx.json("disclosure", "apply", root, "--relink", stdin=plan(deck=["Anchor"]))
    assert (moved["relinked"], read(outside)) == ([], f"[a](/{ANCHOR})")
    assert moved["warnings"] == [f"its links were not checked: {link} is a link that leads outside"]


def test_a_file_that_is_not_utf8_is_named(ctx, root, repo):
    write("old.md", b"caf\xe9")
    assert ctx("relink").out.startswith("its links were not checked: old.md:1: not UTF-8")


def test_a_name_too_long_for_the_disk_is_no_file(ctx, root):
    write(root, page(f"{A}\n[a]({'x' * 5000}.md)\n"))
    assert ctx.json("disclosure", "apply", root, "--relink", stdin=plan(deck=["Anchor"]))["relinked"] == []


def test_without_git_the_files_on_disk_are_mended(ctx, root, repo, monkeypatch):
    write(root, page(A))
    write("a.md", TO_ANCHOR)
    monkeypatch.setenv("PATH", "")
    moved = ctx.fold(plan(deck=["Anchor"]), "--relink")
    assert read("a.md") == TO_ANCHOR.replace("LEARNINGS", "learnings/deck")
    assert "links were checked in the files on disk" in moved.err


def test_a_sparse_checkout(ctx, root, repo):
    write(root, page(A + "\n[g](../docs/guide.md) [d](../docs)\n"))
    write("docs/guide.md", f"[a](../{ANCHOR})")
    commit()
    git("sparse-checkout", "set", ".context")
    moved = ctx.json("disclosure", "apply", root, "--relink", stdin=plan(deck=["Anchor"]))
    assert [mend["new"] for mend in moved["relinked"]] == ["../../docs/guide.md", "../../docs"]
    assert moved["warnings"] == ["links were not checked in 1 file outside the sparse checkout: docs/guide.md"]


def test_links_under_an_open_fence_are_not_passed_over_in_silence(ctx, root):
    write(root, page("```\n", A))
    assert "some links were not checked: .context/LEARNINGS.md:3" in ctx("relink").out


@pytest.mark.parametrize("context", ["ignored", "a repository of its own"])
def test_a_context_folder_that_git_does_not_list(ctx, root, repo, context):
    write(root, page(A))
    write("README.md", TO_ANCHOR)
    write(".context/DECISIONS.md", TO_ANCHOR.replace(".context/", ""))
    git("rm", "-qrf", "--cached", ".context")
    if context == "ignored":
        write(".gitignore", ".context\n")
    else:
        git("init", "-q", cwd=root.parent)
    moved = ctx.json("disclosure", "apply", root, "--relink", stdin=plan(deck=["Anchor"]))
    assert [mend["path"] for mend in moved["relinked"]] == [".context/DECISIONS.md", "README.md"]


@posix
def test_a_memory_kept_elsewhere_says_that_the_projects_links_were_not_checked(ctx, repo, tmp_path):
    write(tmp_path / "elsewhere/LEARNINGS.md", page(A))
    (repo / ".context").symlink_to(tmp_path / "elsewhere")
    note = "links in this project's other files were not checked, because LEARNINGS.md is kept outside it"
    assert ctx.json("disclosure", "apply", "LEARNINGS.md", "--relink", stdin=plan(deck=["Anchor"]))["notes"] == [note]
    assert ctx.json("theme", "unfold", "deck", "--relink")["warnings"] == [note]
    assert ctx.json("relink")["warnings"] == [note]
