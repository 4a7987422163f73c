import re
from datetime import datetime
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION
from tests.markdown.test_outline import documents
from tests.support import HEAD, PARTS, A, B, page, plan, read, titles, tree_of, write


def undated(path):
    return re.sub(r"\d{4}-\d\d-\d\d-\d{6}", "NOW", read(path))


def test_a_learning_goes_first_in_the_shape_of_the_go_ctx(ctx, root):
    write(root, page(A))
    said = ctx("learning", "add", "Two", "words", *PARTS).out
    assert said == f"✓ Added to LEARNINGS.md as {tree_of(root).entries[0].id}\n"
    new = "**Context**: A storm\n\n**Lesson**: It drags\n\n**Application**: Let out more\n\n---\n\n"
    assert undated(root).startswith(f"{HEAD}## [NOW] Two words\n\n{new}## [NOW] Anchor")


def test_a_decision_with_its_provenance(ctx, root):
    ctx("decision", "add", "Tea", "-c", "Cold", "-r", "Warm", "--consequence", "Cups", "--branch", "main")
    assert undated(root.parent / "DECISIONS.md").endswith(
        "## [NOW] Tea\n\n**Status**: Accepted\n\n**Context**: Cold\n\n**Decision**: Tea\n\n"
        "**Rationale**: Warm\n\n**Consequence**: Cups\n\n- Branch: main\n"
    )


def test_the_text_comes_from_json_then_a_file_then_words_then_stdin(ctx, root):
    write("t.txt", "From a file\n")
    write("e.json", '{"title": "From JSON", "lesson": "Beats the flag", "provenance": {"commit": "1a2b"}}')
    ctx("learning", "add", *PARTS, stdin="From stdin")
    ctx("learning", "add", "From words", *PARTS, stdin="no")
    ctx("learning", "add", "no", "-f", "t.txt", *PARTS)
    ctx("learning", "add", "no", "-f", "t.txt", "--json-file", "e.json", *PARTS)
    assert titles(root) == ["From JSON", "From a file", "From words", "From stdin"]
    assert "**Lesson**: Beats the flag" in read(root)
    assert tree_of(root).entries[0].values("Commit") == ["1a2b"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Title", "-c", "x"], "needs --lesson, --application"),
        (["Title", *PARTS, "-l", " See Above "], "placeholder"),
        (["Title", *PARTS, "-l", "ask me"], "placeholder"),
        ([*PARTS], "has no text"),
        (["--json-file", "bad.json", *PARTS], 'bad.json:2: unknown key "titel"'),
        (["--file", "gone.txt", *PARTS], "gone.txt: no such file"),
    ],
)
def test_bad_input(ctx, root, arguments, cause):
    write("bad.json", '{\n"titel": "x"}')
    write(".ctxrc", "placeholders: [Ask me]\n")
    assert cause in ctx.refuses("learning", "add", *arguments)


@pytest.mark.parametrize("tail", ["Some prose.\n", "## Notes\n\n- one\n", "## Themes\n", "No newline"])
def test_what_is_under_the_preamble_survives(ctx, root, tail):
    write(root, HEAD + tail)
    ctx("learning", "add", "New", *PARTS)
    entry = tree_of(root).entries[0]
    assert (entry.title, entry.below_themes) == ("New", False)
    assert entry.content.endswith("Let out more")
    assert read(root).replace(entry.text, "").rstrip() == (HEAD + tail).rstrip()


def test_a_new_entry_skips_a_table_of_contents_and_an_old_index(ctx, root):
    index = f"<!-- INDEX:START -->\n{B}<!-- INDEX:END -->\n"
    write(root, page("## Contents\n\n- x\n", index, A))
    ctx("learning", "add", "New", *PARTS)
    assert titles(root) == ["Contents", "Bilge", "New", "Anchor"]
    assert index in read(root)


def test_newest_last_and_the_files_own_line_ending(ctx, root):
    write(root, page(A, "## Themes\n").replace("\n", "\r\n"))
    write(".ctxrc", "newest: last\n")
    ctx("learning", "add", "New", *PARTS)
    assert [entry.title for entry in tree_of(root).page.staging] == ["Anchor", "New"]
    assert "\n" not in read(root).replace("\r\n", "")


@pytest.mark.parametrize("text", ["x\n## Themes", f"x\n{B}", "x\n```", "x\n<!--", "x\n# Top", "x\n- Id: L-forged"])
def test_structure_in_a_value_stays_text(ctx, root, text):
    write(root, page(A))
    ctx("learning", "add", f"Title\n{text}", "-c", text, "-l", text, "-a", text)
    assert titles(root) == ["Title", "Anchor"]
    assert tree_of(root).entries[0].fields == []
    assert ctx.codes() == []


@settings(max_examples=120)
@given(text=documents, kind=st.sampled_from(["learning", "convention"]))
def test_any_text_stays_inside_one_entry_or_is_refused(ctx, root, text, kind):
    path = write(root.parent / f"{kind.upper()}S.md", page(A, B))
    extra = [*PARTS, "-l", f"x\n{text}"] if kind == "learning" else ["-s", "Ropes"]
    if ctx(kind, "add", *extra, "--", f"x {text}", status=None).status:
        assert read(path) == page(A, B)
    else:
        tree = tree_of(path)
        assert len(tree.entries) == 3
        assert {A.strip(), B.strip()} < {entry.content for entry in tree.entries}
        assert not tree.page.themes
        assert not tree.page.outline.unclosed


def test_one_title_in_one_second_never_gives_one_identity(ctx, root):
    with mock.patch("ctx_knowledge.knowledge.add.datetime", wraps=datetime) as clock:
        clock.now.return_value = datetime(2026, 5, 5, 9, 0, 0)
        ctx("learning", "add", "Same", *PARTS)
        ctx.fold(plan(deck=["Same"]))
        ctx("learning", "add", "Same\nAgain.", *PARTS)
        ctx("learning", "add", "Same\nAnd again.", *PARTS)
    assert len({entry.key for entry in tree_of(root).entries}) == 3


def test_a_convention_goes_to_its_section_wherever_that_lives(ctx, here):
    root = write(here / ".context/CONVENTIONS.md", "# Conventions\n\n## Knots\n\n* Old rule\n")
    ctx.fold(plan(deck=["Knots"]), root=root)
    assert ctx("convention", "add", "New rule", "-s", "knots").out == "✓ Added to conventions/deck.md as C-ppjjbxmc\n"
    assert "## Knots\n\n* New rule\n* Old rule\n" in read(root.parent / "conventions/deck.md")
    ctx("convention", "add", "Another", "-s", "Kno")
    ctx("convention", "add", "Flags\nFly one.")
    assert titles(root, CONVENTION) == ["Kno", "Flags"]
    assert "## Flags\n\nFly one.\n\n## Themes" in read(root)


def test_declaring_a_theme(ctx, root):
    ctx("learning", "add", "Deck — Ropes and chains", "-s", "Themes")
    assert read(root).endswith("## Themes\n\n- Deck — Ropes and chains → [Deck](learnings/deck.md)\n")
    assert read(root.parent / "learnings/deck.md") == "# Deck\n"
    assert "already a theme" in ctx.refuses("learning", "add", "deck — Again", "-s", "Themes")


def test_add_says_when_a_digest_is_due(ctx, root):
    write(".ctxrc", "entry_count_learnings: 1\n")
    assert ctx("learning", "add", "One", *PARTS).err == ""
    assert "worth digesting: 2 entries staged, over 1" in ctx("learning", "add", "Two", *PARTS).err


def test_a_root_placed_elsewhere(ctx, here):
    write(".ctxrc", "files:\n  decisions: docs/log.md\n")
    ctx("decision", "add", "Tea", "-c", "Cold", "-r", "Warm", "--consequence", "Cups")
    assert titles(here / "docs/log.md", DECISION) == ["Tea"]


@pytest.mark.parametrize(("kind", "options"), [("task", []), ("convention", []), ("convention", ["-s", "Ropes"])])
def test_a_part_is_kept_on_any_kind(ctx, root, kind, options):
    ctx(kind, "add", "Coil it", "-r", "It kinks", *options)
    assert "It kinks" in read(root.with_name(f"{kind.upper()}S.md"))


def test_what_has_no_place_is_named_in_the_warnings(ctx, root):
    added = ctx.json("learning", "add", "Title", *PARTS, "-s", "Deck", "-p", "high", "--surface", "gone.py")
    assert added["warnings"] == [
        "a learning has no place for --priority, --section, so that was not stored",
        "gone.py does not exist, so it routes nothing yet",
    ]
    declared = ctx.json("learning", "add", "Deck -- Ropes", "-s", "Themes", "-l", "Coil them", "--tags", "deck")
    assert declared["warnings"] == ["a theme has no place for --lesson, --tags, so that was not stored"]
    edited = ctx.json("edit", "Title", "--file", write("body.txt", "From the file"), "--body", "From the flag")
    assert edited["warnings"] == ["--file gave the body, so --body was not stored"]


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("[]", "this JSON is not a set of"),
        ('{"title": "T",\n"lesson": ["a"]}', "in.json:2: `lesson` is not text"),
        ('{"title": "T", "provenance": {\n"who": "me"}}', 'in.json:2: unknown key "who"'),
    ],
)
def test_a_bad_json_file(ctx, root, text, refusal):
    assert refusal in ctx.refuses("learning", "add", "--json-file", write("in.json", text))


def test_a_slip_in_a_surface_is_answered_with_the_file_beside_it(ctx, root):
    write("src/store.py", "")
    added = ctx.json("learning", "add", "Mind", *PARTS, "--surface", "src/stor.py,src/shop.py,lib/stor.py")
    assert [warning.partition("; ")[2] for warning in added["warnings"]] == ["did you mean src/store.py?", "", ""]
