from tests.support import A, B, C, files_in, page, plan, read, where, write

REPAIR = ("disclosure", "repair")
DECK = "- Deck — Ropes → [Deck](learnings/deck.md)\n"


def test_everything_that_needs_no_choice(ctx, root, here):
    hull = "- Hull — Planks → [Hull](learnings/hull.md)\n"
    write(root, page(A, A, f"## Themes\n\n{DECK}", B, f"## Themes\n\nA note.\n\n{DECK}{hull}"))
    for name, text in (("deck", A), ("hull", ""), ("mast", C)):
        write(root.parent / f"learnings/{name}.md", f"# {name}\n\n{text}")
    before = files_in(here)
    assert len(ctx.json(*REPAIR)["steps"]) == 5
    assert files_in(here) == before
    ctx(*REPAIR, "--apply")
    assert where(root) == [("Anchor", "deck"), ("Bilge", ""), ("Compass", "mast")]
    assert "A note." in read(root)
    assert ctx.codes() == []
    assert ctx(*REPAIR).out == "Nothing to repair\n"


def test_copies_that_differ_are_shown_and_the_loser_is_kept_aside(ctx, root):
    write(root, page(A))
    ctx.fold(plan(deck=["Anchor"]))
    write(root, read(root).replace("## Themes", A.replace("Rinse", "Oil") + "\n## Themes"))
    shown = ctx(*REPAIR, status=1).out
    assert all(text in shown for text in ("Rinse", "Oil", "--keep .context/LEARNINGS.md:3"))
    assert "--keep" in ctx.refuses(*REPAIR, "--apply")
    assert "no doubled entry" in ctx.refuses(*REPAIR, "--apply", "--keep", ".context/LEARNINGS.md:4")
    ctx(*REPAIR, "--apply", "--keep", ".context/LEARNINGS.md:3")
    assert where(root) == [("Anchor", "")]
    assert "Oil" in read(root)
    assert [read(path).strip() for path in root.parent.glob("archive/set-aside/*")] == [A.strip()]
