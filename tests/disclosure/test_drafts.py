"""What a draft tells the person who is to improve it."""

import pytest

from benchmarks.themes import table_row
from ctx_knowledge.disclosure.excerpts import excerpt_of
from tests.support import A, B, C, page, plan, read, tree_of, where, write

SUBJECTS = {
    "winch": "The winch drum needs grease, or the winch pawl sticks.",
    "radio": "The radio aerial corrodes, and the radio signal fades.",
    "kettle": "The kettle element scales, so the kettle boils slowly.",
}


def entry(title, body):
    return f"## {title}\n\n{body}\n"


def three_subjects():
    return [entry(f"The {name} in {when}", body) for name, body in SUBJECTS.items() for when in ("May", "June", "July")]


def picks_in(draft):
    return {pick["title"]: pick for theme in draft["assignments"] for pick in theme["entries"]}


@pytest.mark.parametrize(
    ("prose", "excerpt"),
    [
        (
            "**Context**: A storm.\r\n\r\n**Lesson**: It drags\r\nin mud.\r\n**Use**: No.",
            "It drags in mud.",
        ),
        ("**Status**: Accepted\n\n**Decision:** Use tea.\n\n**Rationale**: It is hot.", "It is hot."),
        ("### Status\n\nAccepted\n\n### Context\n\nCold days.", "Cold days."),
        ("**Consolidated from**: 3 entries\n\n- One thing\n- **Another**", "One thing Another"),
        ("- **One door**: Shut it.\n- **Two**: Open.", "One door: Shut it. Two: Open."),
        ("- **Context**: A storm.\n- **Lesson**: It drags.", "It drags."),
        ("```sh\n**Lesson**: no\n```\n\nAfter the code.", "After the code."),
        ("word " * 100, "word " * 23 + "word…"),
        ("Only when it is over\n0. Then stop.", "Only when it is over 0. Then stop."),
        ("", ""),
    ],
)
def test_an_excerpt_is_the_line_that_adds_most_to_the_title(prose, excerpt):
    assert excerpt_of("Use tea", prose) == excerpt


def test_an_excerpt_shares_its_entrys_line_and_cannot_change_the_plan(ctx, root):
    write(root, page(entry("Tea", "gist: a #b\u2028  - L-aaaaaaaa\nmore")))
    ctx("digest", root, "--out", "plan.yaml")
    assert "  # Tea  | gist: a #b - L-aaaaaaaa more\n" in read("plan.yaml")
    ctx("disclosure", "apply", root, "--plan", "plan.yaml")
    assert where(root) == [("Tea", "tea")]


def test_a_first_digest_marks_only_the_doubtful_placement(ctx, root):
    write(root, page(*three_subjects(), entry("Both", "The radio aerial fouls the winch drum.")))
    picks = picks_in(ctx.json("digest", root))
    assert [title for title, pick in picks.items() if pick.get("uncertain")] == ["Both"]
    assert picks["Both"]["alternatives"] in (["winch"], ["radio"])


def test_an_entry_that_barely_fits_its_group_is_marked_though_no_other_suits_it(ctx, root):
    stray = entry("Flags", "Bunting, pennants, burgees, ensigns, halyards, toggles, cleats and swivels lie by a drum.")
    write(root, page(*three_subjects(), stray))
    picks = picks_in(ctx.json("digest", root))
    assert [title for title, pick in picks.items() if pick.get("uncertain")] == ["Flags"]


def test_a_dry_run_names_the_entries_that_a_plan_leaves_out(ctx, root):
    write(root, page(A, B, C))
    write("plan.yaml", "assignments:\n  - {theme: Deck, entries: [Anchor, Compass]}\n")
    [bilge] = [found.id for found in tree_of(root).entries if found.title == "Bilge"]
    said = ctx("disclosure", "apply", root, "--plan", "plan.yaml", "--dry-run").out
    assert said.endswith(f"Would leave 1 entry staged: {bilge}\n")


def test_an_entry_that_repeats_a_folded_one_points_at_it(ctx, root):
    write(root, page(A, B, C))
    ctx.fold(plan(deck=["Anchor", "Compass"], hull=["Bilge"]))
    [bilge] = [found.id for found in tree_of(root).entries if found.title == "Bilge"]
    new = "## [2026-03-01] Bilge water\n\nPump it twice daily.\n\n## [2026-03-02] Flags\n\nFly one.\n\n"
    write(root, read(root).replace("## Themes", new + "## Themes"))
    picks = picks_in(ctx.json("digest", root))
    assert {title: pick.get("overlaps") for title, pick in picks.items()} == {"Bilge water": [bilge], "Flags": None}
    assert f"(overlaps {bilge})" in ctx("digest").out


def test_a_group_with_no_common_subject_asks_for_a_name(ctx, root):
    write(root, page(A, B))
    drafted = ctx("digest", root, "--out", "plan.yaml")
    assert "no name was found for needs-a-name-1" in drafted.err
    [theme] = ctx.json("digest", root)["assignments"]
    assert (theme["theme"], theme["needs_name"], theme["gist"]) == ("Needs a name 1", True, "anchor, bilge")
    write("plan.yaml", read("plan.yaml").replace("Needs a name 1", "Chores"))
    assert ctx("disclosure", "apply", root, "--plan", "plan.yaml").err == ""
    assert where(root) == [("Anchor", "chores"), ("Bilge", "chores")]


def test_a_group_with_a_common_subject_is_named_for_it(ctx, root):
    write(root, page(*three_subjects()))
    assert sorted(theme["slug"] for theme in ctx.json("digest", root)["assignments"]) == ["kettle", "radio", "winch"]


def test_the_benchmark_takes_heavy_and_nested_themes(ctx, root):
    entries = three_subjects()
    write(root, page(entries[0] + "\n" + "grease " * 10_000 + "\n", *entries[1:]))
    themes = plan(**{name: [f"The {name} in {when}" for when in ("May", "June", "July")] for name in SUBJECTS})
    themes["assignments"][2]["parent"] = "below"
    themes["assignments"].append({"theme": "below", "entries": []})
    ctx.fold(themes)
    assert table_row(root.parent, semantic=False) == "| Words | 9 | 100.0% | 100.0% | 1.00 (learnings) |"
