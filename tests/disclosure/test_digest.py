import sys

import pytest

from tests.support import PARTS, A, B, at_terminal, contents, files_in, page, read, titles, tree_of, where, write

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
