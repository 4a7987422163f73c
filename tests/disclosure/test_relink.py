import pytest

from tests.support import A, B, C, files_in, page, plan, read, write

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
