import pytest

from ctx_knowledge.knowledge.identity import date_in, number_in
from ctx_knowledge.knowledge.kinds import CONVENTION, LEARNING
from ctx_knowledge.knowledge.page import parse_page
from tests.support import HEAD, PARTS, A, B, C, page, plan, read, titles, tree_of, where, write

BULLET = "- Deck — Ropes and chains → [Deck](learnings/deck.md)\n"


def ids(text):
    return [(entry.id, entry.timestamp, entry.title) for entry in parse_page(text, LEARNING).entries]


@pytest.mark.parametrize("heading", ["## [2026-03-03-100000] Inner", "## Themes"])
@pytest.mark.parametrize(
    "shape",
    [
        *("```\n{}\n```", "~~~\n{}\n~~~", "````\n```\n{}\n```\n````", "    {}", "<!--\n{}\n-->", "> {}"),
        *("Said {} here", "- item\n\n  {}", "`<!--` opens nothing\n\n    {}"),
    ],
)
def test_a_quoted_heading_is_body_text_and_moves_with_its_entry(ctx, root, shape, heading):
    entry = f"{A}\n{shape.format(heading)}\n\nThe end.\n"
    write(root, page(entry, B))
    ctx.fold(plan(deck=["Anchor"]))
    assert where(root) == [("Anchor", "deck"), ("Bilge", "")]
    assert entry in read(root.parent / "learnings/deck.md")


@pytest.mark.parametrize("block", ["<!--\n{}\n-->\n", "```\n{}\n```\n"])
def test_a_sample_in_the_preamble_is_no_entry(ctx, root, block):
    preamble = HEAD + block.format("## [YYYY-MM-DD] Title")
    write(root, preamble)
    ctx("learning", "add", "New", *PARTS)
    assert read(root).startswith(preamble)
    assert titles(root) == ["New"]


def test_entries_inside_a_comment_are_named(ctx, root):
    write(root, f"{HEAD}<!--\n{A}\n{B}-->\n")
    assert titles(root) == []
    found = [(finding["code"], finding["message"].split('"')[1]) for finding in ctx.findings()]
    assert found == [("hidden-entry", "Anchor"), ("hidden-entry", "Bilge")]


@pytest.mark.parametrize("opener", ["```", "<!--", "<pre>"])
def test_an_unclosed_block(ctx, root, opener):
    write(root, page(A, opener + "\n"))
    assert [(finding["code"], finding["line"]) for finding in ctx.findings()] == [("unclosed-block", 7)]
    assert "LEARNINGS.md:7: unclosed-block" in ctx.refuses("disclosure", "apply", root, stdin=plan(a=["Anchor"]))
    ctx("learning", "add", "Visible", *PARTS)
    assert titles(root) == ["Visible", "Anchor"]
    write(root, HEAD + opener + "\n")
    assert "unclosed-block" in ctx.refuses("learning", "add", "Hidden", *PARTS)


def test_a_fence_that_ends_with_its_list_item_is_closed(ctx, root):
    write(root, page(A + "\n- item\n  ```\n  code\n", B))
    assert ctx.codes() == []


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + A + "\n" + B,
        page(A, B).replace("\n", "\r\n"),
        page(A.replace("\n", "\r\n"), B),
        page(A, B).replace("\n", "\r"),
        page(A + "form\x0c## feed, nul \0 and \u2028## separator\n", B),
        page(A, B).rstrip(),
    ],
)
def test_any_way_of_saving_gives_the_same_entries_and_keeps_its_bytes(ctx, root, saved):
    assert ids(saved) == ids(page(A, B))
    write(root, saved)
    originals = [entry.text for entry in tree_of(root).entries]
    ctx.fold(plan(deck=["Bilge", "Anchor"]))
    assert all(text in read(root.parent / "learnings/deck.md") for text in originals)
    assert read(root).startswith("\ufeff") == saved.startswith("\ufeff")
    assert ctx.codes() == []


def test_front_matter_stays_first(ctx, root):
    front = "---\ntitle: Log\n## not: a heading\n---\n"
    write(root, front + A)
    ctx("learning", "add", "New", *PARTS)
    assert read(root).startswith(front)
    assert titles(root) == ["New", "Anchor"]


def test_text_above_dashes_is_no_entry(ctx, root):
    write(root, page(A + "---\n"))
    assert titles(root) == ["Anchor"]
    assert ctx.codes() == ["accidental-heading"]


@pytest.mark.parametrize("heading", ["## themes", "##  Themes", "## Themes ##", " ## THEMES "])
def test_the_themes_heading_in_any_spelling(heading):
    parsed = parse_page(page(A, f"{heading}\n\n{BULLET}"), LEARNING)
    assert [bullet.name for bullet in parsed.bullets] == ["Deck"]
    assert len(parsed.entries) == 1


@pytest.mark.parametrize(
    "typed",
    [
        BULLET,
        "* Deck - Ropes and chains -> [Deck](learnings/deck.md)\n",
        "- Deck -- Ropes and\n  chains →\n  [Deck](./learnings/deck.md)\n",
    ],
)
def test_a_bullet_as_people_type_it(typed):
    [bullet] = parse_page(f"## Themes\n\nSome words.\n\n{typed}", LEARNING).bullets
    assert (bullet.name, bullet.gist, bullet.link) == ("Deck", "Ropes and chains", "learnings/deck.md")


def test_a_section_below_the_themes_is_kept_and_is_no_theme(ctx, root):
    notes = "\n## Notes\n\n- a note\n"
    write(root, page(A, f"## Themes\n\n{BULLET}{notes}"))
    write(root.parent / "learnings/deck.md", "# Deck\n")
    assert ctx.codes() == ["section-below-themes"]
    ctx.fold(plan(hull=["Anchor"]))
    assert read(root).endswith(f"{BULLET}- hull — About hull → [hull](learnings/hull.md)\n{notes}")


def test_entries_may_share_a_second(ctx, root):
    write(root, page(*(A.replace("Anchor", name) for name in "XYZ")))
    assert len({entry["id"] for entry in ctx.json("disclosure", "inspect", root)["staging"]}) == 3
    assert ctx.codes() == []


def test_an_entry_twice(ctx, root):
    write(root, page(A, B, A))
    [finding] = ctx.findings()
    assert (finding["code"], finding["line"]) == ("duplicate-entry", 11)
    assert "LEARNINGS.md:3" in finding["message"]
    assert "duplicate-entry" in ctx.refuses("disclosure", "apply", root, stdin=plan(deck=["Bilge"]))


def test_a_formatter_changes_no_identity():
    typed = page(A.replace("Anchor", "A *big* [hook] & co") + "\n---\n", f"## Themes\n\n{BULLET}")
    formatted = typed.replace("## [2026-02-01-080000]", "## \\[2026-02-01-080000\\]").replace("*big*", "_big_")
    formatted = formatted.replace("[hook] &", "\\[hook\\] &amp;").replace("---", "_" * 70)
    assert ids(formatted)[0][:2] == ids(typed)[0][:2]
    assert parse_page(formatted, LEARNING).bullets[0][-3:] == parse_page(typed, LEARNING).bullets[0][-3:]


@pytest.mark.parametrize("tail", ["## Contents", "## Template", "## Consequences", "# comment"])
def test_a_doubtful_cut_is_never_parted(ctx, root, tail):
    write(root, page(A, f"{tail}\n\nThe rest.\n", B, C))
    assert ctx.codes() == ["doubtful-cut"]
    assert "doubtful-cut" in ctx("digest", "--apply", "--yes").out
    together = f"{A}\n{tail}\n\nThe rest.\n"
    assert together in read(root)
    assert "Bilge" not in titles(root)
    ctx("digest", "--apply", "--yes", "--all")
    assert titles(root) == []
    assert any(together in read(path) for path in root.parent.glob("learnings/*.md"))


def test_many_records_under_one_heading(ctx, root):
    write(root, page("## Decisions\n", *(f"### ADR-{n}: Tea\n\nYes.\n" for n in range(20))))
    assert ctx.codes() == ["nested-entries"]


@pytest.mark.parametrize(
    "body", ["### One\n\nText.\n", "One\n---\n\nText.\n", "| a | b |\n|---|---|\n| 1 | 2 |\n", "- one\n- two\n"]
)
def test_content_without_entries(ctx, root, body):
    write(root, page(body))
    assert "no-entries" in ctx.codes()


def test_bytes_that_are_not_utf8(ctx, root):
    write(root, HEAD.encode() + b"## Caf\xe9\n")
    for command in (["validate"], ["digest"], ["learning", "add", "New", *PARTS]):
        assert "LEARNINGS.md:3: not UTF-8: byte 0xe9 at offset 19" in ctx.refuses(*command)


def test_every_writer_refuses_conflict_markers(ctx, root):
    write(root, page(f"<<<<<<< ours\n{A}=======\n{B}>>>>>>> theirs\n"))
    assert "conflict-marker" in ctx.codes()
    assert "conflict-marker" in ctx.refuses("learning", "add", "New", *PARTS)
    assert "conflict-marker" in ctx.refuses("learning", "add", "Deck — Ropes", "-s", "Themes")
    assert "conflict-marker" in ctx.refuses("digest", "--apply", "--yes")


def test_the_recent_layout(ctx, here):
    root = write(here / ".context/CONVENTIONS.md", "# Conventions\n\n## Themes\n\n## Recent\n\n### Knots\n\n- Tie\n")
    ctx("convention", "add", "Coil clockwise", "-s", "Ropes")
    assert read(root).endswith("### Ropes\n\n- Coil clockwise\n")
    assert titles(root, CONVENTION) == ["Knots", "Ropes"]
    ctx.fold(plan(deck=["Knots"]), root=root)
    assert where(root) == [("Knots", "deck"), ("Ropes", "")]
    write(root, read(root).replace("## Themes", "## Flags\n\n- Fly one\n\n## Themes"))
    assert "holds `###` entries" in ctx.refuses("disclosure", "apply", root, stdin=plan(deck=["Flags"]))


@pytest.mark.parametrize(
    ("title", "number", "date"),
    [
        ("ADR-007: Tea", "adr7", ""),
        ("12. Tea", "12", ""),
        ("2026-03-04: Tea", "", "2026-03-04"),
        ("Tea (March 4, 2026)", "", "2026-03-04"),
        ("Tea 25/03/2026", "", "2026-03-25"),
        ("Tea 03/04/2026", "", ""),
        ("3 kinds of tea", "", ""),
    ],
)
def test_what_a_title_says(title, number, date):
    assert (number_in(title), date_in(title)) == (number, date)


def test_an_id_is_fixed_by_the_format():
    import base64
    import hashlib

    digest = hashlib.sha256(b"2026-02-01-080000\nAnchor").digest()
    assert ids(A)[0][0] == "L-" + base64.b32encode(digest[:5]).decode().lower()
    assert ids(A + "\n- Id: L-keptkept\n\n---\n")[0][0] == "L-keptkept"


@pytest.mark.parametrize("spell", [str.capitalize, str.lower, str.upper])
@pytest.mark.parametrize("bullet", ["- ", "* ", "+\t"])
@pytest.mark.parametrize("end", ["", "\n", "\n\n---\n", "\n\n* * *\n\n", "\n  and more_\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_closing_fields_as_people_type_them(spell, bullet, end, ending):
    fields = {"id": "L-abcd2345", "replaces": "L-wxyz7654", "imported": "notes.md", "tags": "rope"}
    lines = "\n".join(f"{bullet}{spell(name)}: {value}" for name, value in fields.items())
    text = f"{HEAD}## [2026-03-03-100000] Knots\n\nThey slip.\n\n{lines}{end}".replace("\n", ending)
    [entry] = parse_page(text, LEARNING).entries
    assert (entry.id, entry.replaces, entry.imported_from) == ("L-abcd2345", ["L-wxyz7654"], "notes.md")
