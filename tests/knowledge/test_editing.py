import sys

import pytest

from tests.support import PARTS, A, B, at_terminal, page, read, titles, tree_of, write


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_what_is_named_changes(ctx, root, ending):
    write(root, page(A).replace("\n", ending))
    id = ctx.json("learning", "add", "First", *PARTS, "--branch", "main")["id"]
    before = read(root)
    ctx("edit", id[:6], "--lesson", "It holds")
    assert read(root) == before.replace("It drags", "It holds")
    assert ctx.json("edit", "First", "--title", "Second")["id"] == id
    expected = before.replace("It drags", "It holds").replace("First", "Second")
    assert read(root) == expected.replace("- Branch: main", f"- Branch: main{ending}- Id: {id}")


def test_text_on_stdin_is_a_body_or_a_whole_entry(ctx, root):
    write(root, page(A, B))
    id = tree_of(root).entries[0].id
    ctx("edit", id, stdin="New body\n## Themes\n")
    assert tree_of(root).entries[0].body == "New body\n\\## Themes"
    ctx("edit", id, stdin="## Whole\n\nNew.\n")
    assert read(root) == page(f"## Whole\n\nNew.\n\n- Id: {id}\n", B)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(B, "already at"), (A + "\n## Two\n", "exactly one entry"), (A + "```", "unclosed"), ("", "no new text")],
)
def test_a_bad_edit(ctx, root, text, cause):
    write(root, page(A, B))
    assert cause in ctx.refuses("edit", "Anchor", stdin=text)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_editor(root, monkeypatch):
    write(root, page(A, B))
    monkeypatch.setenv("VISUAL", "perl -pi -e s/Anchor/Kedge/")
    assert at_terminal(["edit", "Anchor"], "").returncode == 0
    assert titles(root) == ["Kedge", "Bilge"]


@pytest.mark.parametrize("marker", ["", "- "])
@pytest.mark.parametrize("after", ["\nSee the report.\n", "```\ncode\n```\n", "~~Superseded~~\n", "- **Why**: x\n"])
def test_a_part_is_one_paragraph(ctx, root, marker, after):
    write(root, page(f"{A}\n{marker}**Lesson**: Old\n  and wrapped\n{after}"))
    ctx("edit", "Anchor", "-l", "New")
    assert read(root) == page(f"{A}\n{marker}**Lesson**: New\n{after}")
