"""What could not be read is said, and never passes for nothing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctx_knowledge.knowledge import tree
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.decay import Drift, Surfaces
from ctx_knowledge.knowledge.places import places_of
from ctx_knowledge.project.locate import find_project
from tests.support import CTX, PARTS, A, B, C, commit, git, page, plan, read, titles, where, write

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


@pytest.fixture
def folded(ctx, root):
    write(root, page(A, B, C))
    ctx.fold(plan(Gear=["Anchor"], Hull=["Bilge"]))
    return root.parent / "learnings"


def test_a_place_lists_its_files_and_names_their_themes(root, folded):
    (place,) = places_of(find_project())
    assert {path: place.theme_of(path) for path in map(Path, place.files())} == {
        root: "",
        folded / "gear.md": "gear",
        folded / "hull.md": "hull",
    }
    corpus = read_corpus(find_project())
    assert [entry.title for entry in corpus.entries] == ["Compass", "Anchor", "Bilge"]
    assert corpus.gaps == []


def test_a_reader_that_a_move_overtakes_reads_again(ctx, root, folded, monkeypatch):
    read_if_present = tree.read_if_present

    def overtaken(path):
        if path.name == "hull.md":
            monkeypatch.setattr(tree, "read_if_present", read_if_present)
            subprocess.run([*CTX, "theme", "move", "Bilge", "--to", "gear"], check=True, capture_output=True)
        return read_if_present(path)

    monkeypatch.setattr(tree, "read_if_present", overtaken)
    assert where(root) == [("Anchor", "gear"), ("Bilge", "gear"), ("Compass", "")]


def delete_theme(folder):
    (folder / "gear.md").unlink()
    return '.context/learnings/gear.md: the file of theme "Gear" cannot be read'


def open_a_fence(folder):
    write(folder / "gear.md", f"# Gear\n\n```\n\n{A}")
    return ".context/learnings/gear.md:3: unclosed-block: this code fence is never closed and hides all that follows"


@pytest.mark.parametrize("hide", [delete_theme, open_a_fence])
def test_a_selector_says_what_it_could_not_read(ctx, folded, hide):
    gap = hide(folded)
    refusal = f'ctx: no entry is called "Anchor" among those that could be read; {gap}\n'
    assert ctx.refuses("show", "Anchor") == refusal
    assert ctx.refuses("edit", "Anchor", "--title", "New") == refusal
    assert ctx.refuses("remove", "Anchor", "--reason", "Wrong") == refusal
    assert ctx("show", "Compass").err == f"warning: {gap}\n"
    assert ctx.json("stale", "Compass")["warnings"] == [gap]


def test_a_root_that_git_tracks_is_missed_and_one_that_it_does_not_is_not(ctx, root, repo):
    write(root, page(A))
    decisions = write(root.parent / "DECISIONS.md", page(B))
    commit()
    assert ctx("show", "Anchor").err == ""
    decisions.unlink()
    gap = ".context/DECISIONS.md: git tracks this file, but it is missing"
    assert ctx("show", "Anchor").err == f"warning: {gap}\n"
    assert ctx.json("fmt")["warnings"] == [gap]
    assert ctx("show", "Anchor", "--kind", "learning").err == ""


def test_a_missing_root_is_said_once(ctx, root, folded, repo):
    root.unlink()
    assert len(read_corpus(find_project()).gaps) == 1
    shutil.rmtree(".git")
    assert read_corpus(find_project()).warnings == [
        ".context/LEARNINGS.md: this file is missing, though it has theme files"
    ]


def test_headings_that_a_fence_hides_are_said(ctx):
    write("notes.md", "## One\n\n```\n\n## Two\n")
    result = ctx("index", "notes.md")
    assert result.out == "One\n"
    assert result.err.startswith("warning: notes.md:3: unclosed-block")


@pytest.mark.parametrize("pattern", ["!/.context/", "!/.context/*.md"])
@pytest.mark.parametrize(
    "command",
    [
        ["learning", "add", "New", *PARTS],
        ["convention", "add", "New"],
        ["learning", "add", "A -- B", "-s", "Themes"],
        ["init"],
    ],
)
def test_a_root_that_a_sparse_checkout_leaves_out_is_never_started_anew(ctx, root, repo, pattern, command):
    write(root, page(A))
    write(root.parent / "CONVENTIONS.md", "## Knots\n")
    write(".ctxrc", "")
    commit()
    git("sparse-checkout", "set", "--no-cone", "/*", pattern)
    assert "a sparse checkout leaves this file out" in ctx.refuses(*command)
    assert "a sparse checkout leaves this file out" in ctx.refuses("show", "Anchor")


def test_surfaces_that_a_sparse_checkout_leaves_out_have_not_drifted(ctx, root, repo):
    write(root, page(A))
    for name in ("src/kept.py", "src/far/left.py"):
        write(name, name)
    commit()
    surfaces = ["src", "src/far", "src/far/left.py", "src/far/*.py"]
    checked = Surfaces(repo).audit_line(surfaces)
    git("sparse-checkout", "set", "--no-cone", "/*", "!/src/far/")
    assert list(Surfaces(repo).drift([*surfaces, "src/never.py"], [checked])) == [Drift("src/never.py", "gone")]
    assert "a sparse checkout leaves out" in ctx.refuses("revalidate", "Anchor", "--surface", "src")


@needs_links
def test_a_surface_that_leads_outside_is_not_looked_at(ctx, root, repo):
    outside = write(repo.parent / "outside.txt", "private")
    write(root, page(A))
    write("src/own.py", "own")
    without_link = Surfaces(repo).fingerprint("src")
    (repo / "src/link.txt").symlink_to(outside)
    commit()
    files = Surfaces(repo)
    surfaces = ["../outside.txt", str(outside), "src/link.txt"]
    assert [files.exists(surface) for surface in surfaces] == [False, False, False]
    assert list(files.drift(surfaces, [f"`{surface}`@00000000" for surface in surfaces])) == []
    assert files.fingerprint("src") == without_link
    assert "ctx trust" in ctx.refuses("revalidate", "Anchor", "--surface", "src/link.txt")


@needs_links
def test_a_link_to_memory_elsewhere_is_followed_only_if_it_is_the_users_own(ctx, root, repo):
    elsewhere = write(repo.parent / "memory/LEARNINGS.md", page(A))
    git("rm", "-q", root)
    commit()
    root.parent.mkdir(exist_ok=True)
    root.symlink_to(elsewhere)
    ctx("learning", "add", "Mine", *PARTS)
    assert titles(elsewhere) == ["Mine", "Anchor"]

    commit()
    before = read(elsewhere)
    for command in (["learning", "add", "New", *PARTS], ["show", "Anchor"], ["fmt", root], ["index", root]):
        assert "ctx trust" in ctx.refuses(*command)
    assert read(elsewhere) == before


@needs_links
def test_links_that_loop_or_lead_nowhere(ctx, root):
    decisions = root.parent / "DECISIONS.md"
    decisions.symlink_to("gone.md")
    assert "DECISIONS.md: this link leads to no file" in ctx.refuses("show", "Anchor")
    decisions.unlink()
    decisions.symlink_to("DECISIONS.md")
    for command in (["show", "Anchor"], ["fmt"], ["disclosure", "inspect", decisions], ["init"]):
        assert "loop of symbolic links" in ctx.refuses(*command)


def test_a_submodule_that_is_not_checked_out_is_neither_empty_nor_written_to(ctx, repo):
    memory = repo.parent / "memory"
    write(memory / "LEARNINGS.md", page(A))
    git("init", "-q", cwd=memory)
    commit(cwd=memory)
    git("-c", "protocol.file.allow=always", "submodule", "add", memory, ".context")
    commit()
    assert ctx("show", "Anchor").err == ""
    git("submodule", "deinit", "--all")
    for command in (["show", "Anchor"], ["learning", "add", "New", *PARTS], ["init"]):
        assert "in a submodule that is not checked out" in ctx.refuses(*command)


def test_without_git_an_add_works_unless_the_root_may_be_left_out(ctx, root, repo, monkeypatch):
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", "")
    ctx("convention", "add", "Knots")
    monkeypatch.setenv("PATH", path)
    commit()
    git("sparse-checkout", "set", "--no-cone", "/*", "!CONVENTIONS.md")
    monkeypatch.setenv("PATH", "")
    ctx("learning", "add", "New", *PARTS)
    assert "may leave this file out, and git is not on PATH" in ctx.refuses("convention", "add", "Sails")


def test_an_add_says_what_it_may_have_started_again(ctx, root, repo):
    write(root.parent / "CONVENTIONS.md", "## Themes\n\n- Deck — Knots → [Deck](conventions/deck.md)\n")
    assert ctx.json("convention", "add", "Tie it twice", "-s", "Knots")["warnings"] == [
        '.context/conventions/deck.md: the file of theme "Deck" cannot be read'
    ]
    root.unlink()
    assert ctx.json("learning", "add", "New", *PARTS)["warnings"] == [
        ".context/LEARNINGS.md: git tracks this file, but it is missing; a new one was started"
    ]


@pytest.mark.parametrize("command", ["fmt", "index LEARNINGS.md", "disclosure inspect .context/LEARNINGS.md"])
def test_a_page_that_is_named_and_left_out_is_not_called_missing(ctx, root, repo, command):
    write(".ctxrc", "")
    commit()
    git("sparse-checkout", "set", "--no-cone", "/*", "!/.context/")
    assert "LEARNINGS.md: a sparse checkout leaves this file out" in ctx.refuses(*command.split())
