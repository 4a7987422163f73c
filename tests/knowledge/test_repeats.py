"""An add writes nothing twice, shows what is like it, and can take the place of other entries."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path
from unittest import mock

import pytest

import ctx_knowledge
from ctx_knowledge.mcp.tools import call_tool
from tests.support import PARTS, A, B, C, commit, files_in, git, page, plan, read, titles, write

KILN = "## [2026-01-05-080000] Damp pots burst in the kiln\n\n**Lesson**: Dry each pot for a week before firing.\n"
AGAIN = ("Firing a damp pot bursts it", "-c", "Two burst", "-l", "Dry pots for three days", "-a", "Wait")


def add(ctx, *arguments):
    return ctx.json("learning", "add", *arguments)


def id_of(ctx, title):
    return ctx.json("show", title)["id"]


def clock_at(*moment):
    return mock.patch("ctx_knowledge.knowledge.add.datetime", wraps=datetime, now=lambda: datetime(*moment))


@pytest.mark.parametrize("title", ["Anchor drags", "Use `a_b` & *c* #", "窑温每天漂移"])
@pytest.mark.parametrize("folded", [False, True])
def test_the_very_same_entry_again_writes_nothing(ctx, root, here, title, folded):
    first = add(ctx, title, *PARTS, "--tags", "deck,chain")
    if folded:
        ctx.fold(plan(deck=[first["id"]]))
    before = files_in(here)
    again = add(ctx, title, *PARTS, "--lesson", "It\ndrags", "--tags", "deck", "--branch", "other")
    assert (first["existing"], again["existing"], again["id"], again["similar"]) == (False, True, first["id"], [])
    assert ctx("learning", "add", title, *PARTS).out == f"✓ Already in {again['page']} as {first['id']}\n"
    assert files_in(here) == before


@pytest.mark.parametrize("difference", [("--lesson", "It holds"), ("--tags", "deck"), ("--rationale", "Why")])
def test_an_entry_that_says_anything_more_is_added(ctx, root, difference):
    first = add(ctx, "Anchor", *PARTS)
    second = add(ctx, "Anchor", *PARTS, *difference)
    assert titles(root) == ["Anchor", "Anchor"]
    assert [entry["id"] for entry in second["similar"]] == [first["id"]]


@pytest.mark.parametrize("command", [("stale",), ("remove", "--reason", "Wrong"), ("supersede", "--by", "Bilge")])
def test_what_no_longer_holds_can_be_said_again(ctx, root, command):
    write(root, page(B))
    first = add(ctx, "Anchor", *PARTS)
    ctx(*command, first["id"])
    second = add(ctx, "Anchor", *PARTS)
    assert (second["existing"], second["similar"]) == (False, [])
    assert second["id"] != first["id"]


def test_the_same_add_from_many_threads_is_written_once(root):
    def add_it(_):
        return ctx_knowledge.add("learning", "Anchor", context="C", lesson="L", application="A")["existing"]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add_it, range(8))) == [False] + [True] * 7
    assert titles(root) == ["Anchor"]


def test_the_very_same_rule_again_writes_nothing(ctx, here):
    rules = "* Label each\r\n  glaze\r\n  - Branch: main\r\n\r\n```\r\n- Sieve it\r\n```\r\n"
    root = write(here / ".context/CONVENTIONS.md", f"# Conventions\r\n\r\n## Glazes\r\n\r\n{rules}")
    before = read(root)
    assert ctx.json("convention", "add", "Label each glaze", "-s", "glazes")["existing"]
    assert read(root) == before
    for text in ("Label each", "Sieve it", "Stir it\nwell"):
        answers = [ctx.json("convention", "add", text, "-s", "Glazes")["existing"] for _ in range(2)]
        assert answers == [False, True]
    for text in ("Wedge clay twice", "Shelves\nWash them."):
        assert [ctx.json("convention", "add", text)["existing"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize(("typed", "is_near"), [("Testng", True), ("test", True), ("Tempering", False)])
def test_a_section_that_is_nearly_another_is_pointed_out(ctx, here, typed, is_near):
    write(here / ".context/CONVENTIONS.md", "# Conventions\n\n## Testing\n\n- Seed it\n")
    warnings = ctx.json("convention", "add", "Name it", "-s", typed)["warnings"]
    pointer = f'"{typed}" is a new section; did you mean "Testing" at .context/CONVENTIONS.md:3?'
    assert warnings == ([pointer] if is_near else [])


def test_a_similar_entry_is_shown_with_commands_that_work(ctx, root):
    write(root, page(KILN, A, B))
    ctx.fold(plan(kiln=["Damp pots burst in the kiln"]))
    old = id_of(ctx, "Damp pots burst in the kiln")
    said = ctx("learning", "add", *AGAIN)
    new = id_of(ctx, AGAIN[0])
    assert said.err == ""
    assert said.out.splitlines() == [
        f"✓ Added to LEARNINGS.md as {new}",
        "Similar in wording. If one says the same, or no longer holds:",
        f'  {old} "Damp pots burst in the kiln"',
        "    Dry each pot for a week before firing.",
        f"    edit it: ctx edit {old}",
        f"    replace it: ctx edit {new} --consolidates {old}",
        f"    supersede it: ctx supersede {old} --by {new}",
    ]
    for line in reversed(said.out.splitlines()[-2:]):
        ctx(*line.split(": ctx ")[1].split())
    assert ctx.json("show", old)["replaced_by"] == new


def test_at_most_three_of_any_kind_are_similar_and_one_shared_word_is_not_enough(ctx, root):
    write(root, page(*(KILN.replace("01-05", f"01-0{day}") for day in range(1, 6)), A, B, C))
    decided = ctx.json(
        "decision", "add", "Dry pots before firing", "-c", "Burst", "-r", "Damp", "--consequence", "Slow"
    )
    assert [entry["title"] for entry in decided["similar"]] == ["Damp pots burst in the kiln"] * 3
    assert add(ctx, "Compass", "-c", "Fog", "-l", "Swing it", "-a", "Yearly")["similar"] == []


def test_mcp_and_the_api_answer_alike(ctx, root):
    write(root, page(KILN, A))
    old = id_of(ctx, "Damp pots burst in the kiln")
    parts = {"context": "Two burst", "lesson": "Dry pots for three days", "application": "Wait"}
    arguments = {"type": "learning", "content": AGAIN[0], **parts}
    reply = call_tool(root.parent, "ctx_add", arguments)
    new = id_of(ctx, AGAIN[0])
    assert f"ctx_edit action=supersede id={old} by={new}" in reply
    reply = call_tool(root.parent, "ctx_add", {**arguments, "supersedes": old})
    assert reply.splitlines() == [f"Already there as {new} in {root}", f"Superseded {old}"]
    added = ctx_knowledge.add("learning", AGAIN[0], consolidates="Anchor", **parts)
    assert (added["existing"], added["consolidated"]) == (True, [id_of(ctx, "Anchor")])
    call_tool(root.parent, "ctx_edit", {"id": new, "consolidates": old})
    assert titles(root) == [AGAIN[0]]


def test_an_add_does_not_index_a_large_project_and_says_so(ctx, root):
    write(root, page(KILN, A + "Rinse it. " * 110_000 + "\n"))
    cold = add(ctx, *AGAIN)
    assert cold["similar"] == []
    assert "not every entry was looked at" in cold["notes"][-1]
    ctx("search", "kiln")
    ctx("learning", "add", "Other", *PARTS)
    behind = add(ctx, *AGAIN)
    assert [entry["title"] for entry in behind["similar"]] == ["Damp pots burst in the kiln"]
    assert "not every entry was looked at" in behind["notes"][-1]


@pytest.mark.parametrize(("lock", "found"), [("IMMEDIATE", 1), ("EXCLUSIVE", 0)])
def test_an_add_goes_on_while_another_process_writes_the_index(ctx, root, here, lock, found):
    write(root, page(KILN))
    ctx("search", "kiln")
    write(root, page(KILN, A))
    with closing(sqlite3.connect(next(here.rglob("entries.sqlite")), isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        added = add(ctx, *AGAIN)
    assert len(added["similar"]) == found
    assert "not every entry was looked at" in added["notes"][-1]


def test_a_damaged_index_is_built_again(ctx, root, here):
    write(root, page(KILN))
    ctx("search", "kiln")
    write(next(here.rglob("entries.sqlite")), "rubbish" * 1000)
    added = add(ctx, *AGAIN)
    assert (len(added["similar"]), added["notes"]) == (1, [])


def test_superseding_in_the_add_is_all_or_nothing(ctx, root):
    write(root, page(KILN, A))
    decision = ("decision", "add", "Anchor", "-c", "C", "-r", "R", "--consequence", "Q", "--supersedes")
    ctx.refuses(*decision, "Anchor,Nothing")
    old = id_of(ctx, "Anchor")
    added = ctx.json(*decision, "Anchor")
    assert (added["superseded"], added["similar"]) == ([old], [])
    assert f"~~Superseded by {added['id']}: Anchor~~" in ctx("show", old).out
    assert "itself" in ctx.refuses(*decision, added["id"])


def test_a_setting_lowers_the_parts_that_an_add_needs(ctx, root):
    write(".ctxrc", "required_parts:\n  learnings: lesson\n  decision: []\n")
    assert "a learning needs --lesson;" in ctx.refuses("learning", "add", "Anchor")
    assert "placeholder" in ctx.refuses("learning", "add", "Anchor", "-l", "It drags", "-c", "tbd")
    ctx("learning", "add", "Anchor", "-l", "It drags")
    ctx("decision", "add", "Tea")
    assert read(root).endswith("] Anchor\n\n**Lesson**: It drags\n")
    assert read(".context/DECISIONS.md").endswith("] Tea\n\n**Status**: Accepted\n\n**Decision**: Tea\n")


@pytest.mark.parametrize("value", ["{learning: [rationale]}", "{task: []}", "[lesson]"])
def test_the_setting_takes_only_a_kind_s_own_parts(ctx, root, value):
    write(".ctxrc", f"required_parts: {value}\n")
    assert "bad value for `required_parts`" in ctx.refuses("learning", "add", "Anchor", *PARTS)


@pytest.mark.parametrize("folded", [False, True])
def test_the_newest_stays_first_when_a_writer_s_clock_is_behind_another_s(ctx, root, folded):
    write(
        root, page("## [2026-01-01-256161] No such time\n\nA slip.\n", "## [2062-01-01-080000] Far ahead\n\nOne too.\n")
    )
    with clock_at(2026, 1, 1, 8, 59, 59):
        ctx("learning", "add", "Tokyo", *PARTS)
    if folded:
        ctx.fold(plan(deck=["Tokyo"]))
    with clock_at(2025, 12, 31, 16, 5):
        second = add(ctx, "Seattle", *PARTS)
        third = ctx.json("decision", "add", "Seattle too", "-c", "C", "-r", "R", "--consequence", "Q")
    with clock_at(2026, 1, 1, 10, 0):
        fourth = add(ctx, "Next day", *PARTS)
    stamps = [added["timestamp"] for added in (second, third, fourth)]
    assert stamps == ["2026-01-01-090000", "2026-01-01-090001", "2026-01-01-100000"]


@pytest.fixture
def merged(ctx, repo, root):
    """A folded entry with anchors and a staged one with CRLF, consolidated after a commit."""
    write("chain.py", "")
    write(
        root, page(f"{A}\n- Surface: `chain.py`\n- Tags: deck\n", f"{B}\n- Tags: deck, hull\n", C).replace("\n", "\r\n")
    )
    ctx.fold(plan(deck=["Anchor"]))
    originals = {shown["id"]: shown["text"] for shown in (ctx.json("show", title) for title in ("Anchor", "Bilge"))}
    commit()
    return add(ctx, "Daily rounds", *PARTS, "--consolidates", "Anchor,Bilge"), originals


def test_consolidating_keeps_the_originals_whole_and_their_ids_resolving(ctx, root, merged):
    added, originals = merged
    assert added["consolidated"] == list(originals)
    assert [entry["title"] for entry in ctx.json("list")["results"]] == ["Daily rounds", "Compass"]
    for id, text in originals.items():
        assert read(f".context/archive/consolidated/{id}.md") == text
        shown = ctx("show", id)
        assert shown.out == text
        assert f'{added["id"]} "Daily rounds" has taken its place' in shown.err
        assert f'{added["id"]} "Daily rounds" has taken its place' in ctx.refuses("stale", id)
    fields = ctx("show", added["id"]).out.split("Let out more")[1].split("---")[0].split()
    assert " ".join(fields) == f"- Replaces: {', '.join(originals)} - Surface: `chain.py` - Tags: deck, hull"
    assert ctx.codes("--against", "HEAD") == []
    assert len(ctx.json("diff")["replaced"]) == 2


def test_consolidating_again_changes_nothing(ctx, here, merged):
    before = files_in(here)
    again = add(ctx, "Daily rounds", *PARTS, "--consolidates", "Anchor,Bilge")
    assert (again["existing"], again["id"]) == (True, merged[0]["id"])
    assert files_in(here) == before


def test_ids_resolve_through_a_second_consolidation_and_citations_follow(ctx, merged):
    added, originals = merged
    first = next(iter(originals))
    write("winch.py", "")
    git("add", "winch.py")
    git("commit", "-qm", f"Oil it\n\nCtx: {first}")
    last = add(ctx, "All rounds", *PARTS, "--consolidates", added["id"])["id"]
    assert ctx.json("show", first)["replaced_by"] == last
    assert ctx.json("agent", "--path", "winch.py")["ranked"] == [last]
    assert ctx.codes("--against", "HEAD") == []


def test_an_original_can_be_removed_from_the_archive_alone_or_with_its_successor(ctx, merged):
    added, (first, second) = merged
    ctx("remove", first, "--reason", "Private")
    assert [path.stem for path in Path(".context/archive/consolidated").iterdir()] == [second]
    assert "was removed" in ctx.refuses("show", first)
    assert second in ctx("remove", added["id"], "--reason", "Wrong").err
    assert list(Path(".context/archive/consolidated").iterdir()) == []
    assert ctx.codes("--against", "HEAD") == []


def test_conventions_are_consolidated_without_losing_a_rule(ctx, repo, here):
    write(".context/CONVENTIONS.md", "# Conventions\n\n## Knots\n\n- Tie twice\n\n## Ropes\n\n- Coil them\n")
    commit()
    ctx("convention", "add", "Lines\n- Coil and tie them", "--consolidates", "Knots,Ropes")
    assert [entry["title"] for entry in ctx.json("list")["results"]] == ["Lines"]
    assert ctx.codes("--against", "HEAD") == []


def test_a_consolidation_that_cannot_be_whole_is_refused(ctx, root):
    write(root, page(A, B, "# Notes\n\nMore on the bilge.\n", C))
    assert "may be part of it" in ctx.refuses("learning", "add", "New", *PARTS, "--consolidates", "Anchor,Bilge")
    assert "no entry is called" in ctx.refuses("learning", "add", "New", *PARTS, "--consolidates", "Anchor,Nothing")
    assert "its own place" in ctx.refuses("edit", "Anchor", "--body", "New", "--consolidates", "Compass,Anchor")
