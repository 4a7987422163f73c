import sys

import pytest

from tests.support import (
    PARTS,
    A,
    B,
    at_terminal,
    commit,
    contents,
    files_in,
    page,
    read,
    titles,
    tree_of,
    where,
    write,
)

ROOTS = ("LEARNINGS.md", "DECISIONS.md", "CONVENTIONS.md")


def test_what_a_person_reads(ctx, ferry, here, snapshot):
    before = files_in(here)
    assert ctx("digest", "LEARNINGS.md").out == snapshot
    assert files_in(here) == before
    ctx("digest", "DECISIONS.md", "--out", "plan.yaml")
    assert read("plan.yaml") == snapshot


def test_a_draft_in_either_format_is_a_plan_that_apply_accepts(ctx, ferry):
    draft = ctx.json("digest", "LEARNINGS.md")
    assert draft["assignments"][0]["entries"][0].keys() >= {"timestamp", "title", "id", "alternatives"}
    ctx("digest", "--out", "plan.yaml")
    ctx.fold(draft)
    for name in ROOTS:
        ctx("disclosure", "apply", name, "--plan", "plan.yaml")
        assert tree_of(ferry / name).page.staging == []
    assert (ferry / "LEARNINGS.md").stat().st_size == draft["sizes"]["after"]


def test_titles_that_yaml_would_misread(ctx, root):
    write(root, page(*(f"## {title}\n\nText.\n" for title in ("no", "1.10", "0123456"))))
    ctx.fold("assignments:\n- theme: 2026-01-01\n  gist: off\n  entries: [no, 1.10, 0123456]\n")
    assert {slug for _, slug in where(root)} == {"2026-01-01"}


def test_applying_needs_approval(ctx, ferry):
    assert "--yes" in ctx.refuses("digest", "--apply", stdin="y\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked(root):
    write(root, page(A, B))
    assert at_terminal(["digest", "--apply"], "n\n").returncode == 1
    assert titles(root) == ["Anchor", "Bilge"]
    assert at_terminal(["digest", "--apply"], "y\n").returncode == 0
    assert titles(root) == []


def test_a_written_gist_is_kept(ctx, root):
    ctx("learning", "add", "Deck — My own words", "-s", "Themes")
    ctx("learning", "add", "The deck winch jams", *PARTS)
    assert "could also mention" in ctx("digest", "--apply", "--yes").out
    assert [theme.gist for theme in tree_of(root).themes.values()] == ["My own words"]


def test_a_plan_is_never_written_over_a_page(ctx, ferry):
    assert "not Markdown" in ctx.refuses("digest", "--out", ferry / "LEARNINGS.md")


def test_real_roots_fold_whole(ctx, adopt, here):
    roots = [adopt("unfolded") / ROOTS[0], *(here / ".context" / name for name in ROOTS[1:])]
    originals = [entry.text for root in roots for entry in tree_of(root).entries]
    before, entries = files_in(here), [contents(root) for root in roots]
    ctx("digest")
    assert files_in(here) == before
    ctx("digest", "--apply", "--yes")
    after = files_in(here)
    assert all(root.stat().st_size < 5000 for root in roots)
    assert [contents(root) for root in roots] == entries
    everything = b"\0".join(filter(None, after.values()))
    assert [everything.count(text.encode()) for text in originals] == [1] * 174
    ctx("validate")
    ctx("digest", "--apply", "--yes")
    assert files_in(here) == after


def test_a_real_folded_root_takes_a_new_learning(ctx, adopt):
    root = adopt("folded") / "LEARNINGS.md"
    ctx("validate")
    ctx("learning", "add", "A hook that exits 2 blocks the tool call", *PARTS)
    assert read(root).index("A hook that exits 2") < read(root).index("\n## Themes")
    assignments = ctx.json("digest", root)["assignments"]
    [(assignment, entry)] = [
        (theme, entry) for theme in assignments for entry in theme["entries"] if "exits 2" in entry["title"]
    ]
    assert assignment["slug"] in {path.stem for path in tree_of(root).themes}
    assert "hook" in assignment["slug"]
    assert len(entry["alternatives"]) == 2


def test_only_an_untouched_draft_is_replaced(ctx, ferry):
    for _ in range(2):
        ctx("digest", "LEARNINGS.md", "--out", "plan.yaml")
    write("plan.yaml", read("plan.yaml").replace("gist: ", "gist: see issue #42, ", 1))
    for path in ("plan.yaml", "src/refunds.py"):
        assert "--force" in ctx.refuses("digest", "--out", path)
    assert "in quotes" in ctx.refuses("disclosure", "apply", "LEARNINGS.md", "--plan", "plan.yaml")
    ctx("digest", "--out", "plan.yaml", "--force")


@pytest.mark.parametrize(
    ("text", "line"),
    [(f"```sh\nmake\n\n{A}\n```sh\nmake\n```\n", 3), (f"<!--\n{A}-->\n", 4), ("### Tea\n\n### Milk\n", 3)],
    ids=["fence closed by the next", "comment", "small headings"],
)
def test_entries_that_cannot_be_read_are_not_nothing_to_fold(ctx, root, text, line):
    write(root, page(text))
    for command in (["digest"], ["digest", "--apply", "--yes"]):
        done = ctx(*command)
        assert done.out == f".context/LEARNINGS.md: no entry was found to fold, but line {line} may hide some\n"
        assert done.err.startswith(f"warning: .context/LEARNINGS.md:{line}: ")


def test_an_open_fence_is_refused(ctx, root):
    write(root, page("```\n", A))
    assert "never closed" in ctx.refuses("digest")


def test_a_removed_entry_that_is_back_is_neither_folded_nor_named(ctx, root):
    secret = "## [2026-02-09-080000] Hunter2 opens the locker\n\nSee [it](../a.md).\n"
    write(root, page(secret, A, B))
    stale = ctx.json("digest", root)
    id = ctx.json("remove", "Hunter2 opens the locker", "--reason", "A password")["id"]
    write(root, page(secret, "## Its rest\n\nText.\n", A + f"\n~~Superseded by {id}: Hunter2 opens the locker~~\n", B))
    assert f"{id} was removed" in ctx.refuses("disclosure", "apply", root, stdin=stale)
    ctx("learning", "add", "Deck — Ropes", "-s", "Themes")
    ctx.refuses("theme", "move", id, "--to", "deck")
    shown = [ctx("digest"), ctx("digest", "--all", "--json"), ctx("digest", "--all", "--out", "plan.yaml")]
    shown.append(ctx("digest", "--all", "--apply", "--yes"))
    assert "hunter2" not in f"{shown} {read('plan.yaml')} {tree_of(root).page.bullets}".lower()
    assert f"removed-entry: {id} was removed" in shown[0].out
    assert titles(root) == ["Hunter2 opens the locker", "Its rest"]


def test_a_refused_digest_writes_no_plan(ctx, ferry):
    assert "--yes" in ctx.refuses("digest", "--apply", "--out", "plan.yaml")


def test_a_gist_keeps_chinese_words_whole(ctx, root):
    subjects = ["kiln XML config 结构", "窑炉温度记录每天都会向上漂移两度"]
    write(root, page(*(f"## {subject}\n\n{subject}。\n" for subject in subjects)))
    [theme] = ctx.json("digest", root)["assignments"]
    assert sorted(theme["gist"].split(", ")) == ["XML config 结构", subjects[1]]


def test_a_root_that_git_tracks_and_is_missing_is_named(ctx, root, repo):
    write(".context/DECISIONS.md", "# Decisions\n")
    commit()
    root.unlink()
    gap = ".context/LEARNINGS.md: git tracks this file, but it is missing"
    assert ctx("digest").err == f"warning: {gap}\n"
    assert ctx.json("relink")["warnings"] == [f"some links were not checked: {gap}"]
