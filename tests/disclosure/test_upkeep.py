import sys

import pytest

from benchmarks.corpus import learnings
from tests.support import A, B, C, at_terminal, contents, files_in, page, plan, read, tree_of, where, write

CHANGES = {
    "rename deck Topsides": {"Anchor": "topsides/ropes", "Bilge": "topsides", "Compass": "hull"},
    "merge deck hull": {"Anchor": "hull", "Bilge": "hull", "Compass": "hull"},
    "move Compass --to ropes": {"Anchor": "deck/ropes", "Bilge": "deck", "Compass": "deck/ropes"},
    "unfold Anchor": {"Anchor": "", "Bilge": "deck", "Compass": "hull"},
    "unfold deck": {"Anchor": "", "Bilge": "", "Compass": "hull"},
}


def nest(ctx, root):
    write(root, page(C, B, A))
    ctx.fold(plan(deck=["Anchor", "Bilge"], hull=["Compass"]))
    ctx.fold(plan(ropes=["Anchor"]), root=root.parent / "learnings/deck.md")


@pytest.mark.parametrize("change", CHANGES)
def test_each_change_and_its_dry_run(ctx, root, here, change):
    nest(ctx, root)
    before, original = files_in(here), contents(root)
    assert ctx("theme", *change.split(), "--dry-run").out.startswith("Would")
    assert files_in(here) == before
    ctx("theme", *change.split())
    assert (dict(where(root)), contents(root), ctx.codes()) == (CHANGES[change], original, [])


def test_a_renamed_theme_keeps_its_place_and_its_own_text(ctx, root):
    nest(ctx, root)
    path = root.parent / "learnings/deck.md"
    write(path, read(path).replace("# deck\n", "# deck\n\nRead this first.\n"))
    ctx("theme", "gist", "deck", "All that is above")
    ctx("theme", "rename", "deck", "Top side")
    assert "\n\n- Top side — All that is above → [Top side](learnings/top-side.md)\n- hull" in read(root)
    assert ctx("show", "top-side").out.startswith("# Top side\n\nRead this first.\n")
    assert "holds text of its own" in ctx("theme", "unfold", "top-side").err
    assert "already has that name" in ctx.refuses("theme", "rename", "hull", "top side")


def test_unfolding_real_roots_gives_back_every_entry(ctx, adopt):
    root = adopt("unfolded") / "LEARNINGS.md"
    original = [entry.text for entry in tree_of(root).entries]
    ctx("digest", root, "--apply", "--yes")
    for theme in ctx.json("theme", "list")["themes"]:
        ctx("theme", "unfold", theme["slug"])
    assert [read(root).count(text) for text in original] == [1] * 92
    assert (len(tree_of(root).pages), tree_of(root).page.themes) == (1, None)


@pytest.mark.parametrize(("size", "ceiling"), [(300, 6000), pytest.param(10_000, 65536, marks=pytest.mark.slow)])
def test_a_huge_root_nests_by_itself(ctx, root, size, ceiling):
    write(".ctxrc", f"theme_page_byte_ceiling: {ceiling}\n")
    write(root, page(*learnings(size)))
    original = contents(root)
    ctx("digest", "--apply", "--yes")
    tree = tree_of(root)
    assert root.stat().st_size < 8000
    assert max(len(found.bullets) for found in tree.pages.values()) <= 30
    assert max(theme.depth for theme in tree.themes.values()) > 1
    ctx("validate", "--strict")
    assert contents(root) == original
    deepest = max(tree.entries, key=lambda entry: len(entry.path.parts))
    assert ctx("show", deepest.id).out == deepest.text


def test_digesting_a_theme_makes_it_a_root_of_its_own(ctx, ferry):
    root = ferry / "LEARNINGS.md"
    ctx.fold(plan(all=[entry.id for entry in tree_of(root).entries]))
    ctx("digest", ferry / "learnings/all.md", "--apply", "--yes")
    assert all(slug.startswith("all/") for _, slug in where(root))
    assert ctx.json("search", "chargebacks", "--theme", "all")["results"]


def test_a_group_that_fits_no_theme_gets_its_own(ctx, ferry):
    root = ferry / "LEARNINGS.md"
    ctx("digest", root, "--apply", "--yes")
    for word in ("leaks", "scorches", "rattles", "stalls"):
        parts = ("-c", f"The galley espresso machine {word}", "-l", "Limescale clogs its boiler", "-a", "Descale")
        ctx("learning", "add", f"The espresso machine {word}", *parts)
    ctx("learning", "add", "Refund webhooks lag", "-c", "A card refund", "-l", "Payment webhooks lag", "-a", "Wait")
    drafted = {theme["theme"]: len(theme["entries"]) for theme in ctx.json("digest", root)["assignments"]}
    existing = {theme.name for theme in tree_of(root).themes.values()}
    assert {name: size for name, size in drafted.items() if name not in existing} == {"Espresso machine": 4}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_person_renames_reassigns_and_edits(ctx, root, monkeypatch):
    write(root, page(A, B, C))
    monkeypatch.setenv("VISUAL", "perl -ni -e 'print unless /# Compass/'")
    typed = ["m", "anchor", "Ground", "m", "nothing", "r", "gro", "Tackle", "Chains", "m", "bilge", "tack", "e", "y"]
    assert at_terminal(["digest", "--apply"], "\n".join([*typed, ""])).returncode == 0
    assert where(root) == [("Anchor", "tackle"), ("Bilge", "tackle"), ("Compass", "")]
    assert "- Tackle — Chains →" in read(root)


def test_a_list_says_which_themes_it_could_not_read(ctx, root):
    nest(ctx, root)
    (root.parent / "learnings/hull.md").unlink()
    write(root.parent / "learnings/deck/ropes.md", f"# ropes\n\n```\n{A}")
    write(root.parent / "learnings/stray.md", "# Stray\n")
    listed = ctx.json("theme", "list")
    assert [(theme["slug"], theme["entries"]) for theme in listed["themes"]] == [("deck", 1), ("deck/ropes", 0)]
    assert listed["warnings"] == [
        ".context/learnings/deck/ropes.md:3: unclosed-block: "
        "this code fence is never closed and hides all that follows",
        '.context/learnings/hull.md: the file of theme "hull" cannot be read',
        ".context/learnings/stray.md: no bullet lists this theme file; run `ctx disclosure repair`",
    ]


def test_a_list_hidden_by_a_fence_is_not_an_empty_one(ctx, root):
    nest(ctx, root)
    write(root, read(root).replace("## Themes", "```\n## Themes"))
    listed = ctx("theme", "list")
    assert listed.out == "No theme could be read\n"
    assert "never closed" in listed.err


def test_a_bullet_with_no_link_is_a_gap_in_the_list(ctx, root):
    write(root, page("## Themes\n\n- Deck — Ropes\n"))
    assert ctx.json("theme", "list")["warnings"] == ['.context/LEARNINGS.md:5: "Deck — Ropes" links to no theme file']
