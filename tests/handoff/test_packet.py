import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import commit, page, write

TASKS = """# Tasks

## Before winter

The yard closes in
November.

- [ ] Overhaul the deck gear, starting with winch.py #id:W-1 #priority:high
  The drum stuck
  last January.

  It must turn by hand.
  - Accept: It turns at ten below
  - [x] Order the grease #id:W-2
  - [ ] Strip it down #id:W-3
  - Photograph each step.
- [ ] Sweep #id:W-4
"""
WINCH = "## [2026-02-01-080000] The winch drum sticks in January\n\n**Lesson**: Below zero the grease turns solid.\n"
RADIO = "## [2026-02-02-080000] The radio deflects the compass\n\n**Lesson**: Mount it a metre away.\n"
CITING = "Cite the entries that you rely on in a commit trailer, `Ctx: ID, ID`."


@pytest.fixture
def yard(root, repo):
    write(root, page(RADIO, WINCH))
    write(root.with_name("TASKS.md"), TASKS)
    for path in ("boat/gear/winch.py", "boat/main.py", "tools/main.py", "boat/deck/hatch/lid.py"):
        write(path, "")
    commit()
    return root.with_name("TASKS.md")


def test_a_plain_item_has_its_text_section_subtasks_files_and_related_entries(ctx, yard):
    packet = ctx.json("packet", "W-1")
    item = packet["item"]
    assert item["text"] == (
        "Overhaul the deck gear, starting with winch.py The drum stuck last January.\n"
        "It must turn by hand.\n"
        "- Photograph each step."
    )
    assert (item["section"], item["section_text"]) == ("Before winter", "The yard closes in November.")
    assert [(subtask["id"], subtask["status"]) for subtask in item["subtasks"]] == [
        ("W-2", "done"),
        ("W-3", "proposed"),
    ]
    assert (item["parent"], packet["inferred_surface"], packet["discoveries"]) == (None, ["boat/gear/winch.py"], [])
    [related] = packet["related"]
    assert related["excerpt"] == "**Lesson**: Below zero the grease turns solid."
    assert related["reasons"]


def test_a_subtask_is_told_its_parent_and_takes_its_files(ctx, yard):
    packet = ctx.json("packet", "W-3")
    assert packet["item"]["parent"]["id"] == "W-1"
    assert packet["inferred_surface"] == ["boat/gear/winch.py"]
    assert "\n## Part of\n- Parent: W-1 proposed Overhaul the deck gear" in ctx("packet", "W-3").out


def test_empty_sections_are_left_out(ctx, yard):
    text = ctx("packet", "W-4", "--cone").out
    assert [line for line in text.splitlines() if line.startswith("#")] == ["# W-4 Sweep", "## Part of"]
    assert text.endswith(f"\n{CITING}\n")


def test_an_anchored_entry_is_a_discovery_and_not_also_related(ctx, yard):
    ctx("anchor", "The winch drum sticks in January", "--surface", "boat/gear/winch.py")
    assert ctx.json("packet", "W-1")["discoveries"] == []
    ctx("task", "set", "W-1", "--surface", "boat/gear/winch.py")
    packet = ctx.json("packet", "W-1")
    assert [found["excerpt"] for found in packet["discoveries"]] == ["**Lesson**: Below zero the grease turns solid."]
    assert (packet["related"], packet["inferred_surface"]) == ([], [])


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See `boat/main.py:12`, then ./tools/main.py.", ["boat/main.py", "tools/main.py"]),
        (r"Split gear\winch.py and deck/hatch/", ["boat/gear/winch.py", "boat/deck/hatch"]),
        ("Either main.py, and/or inch.py, e.g. https://example.invalid/boat/main.py", []),
        ("Read ../project/boat/main.py and .git/config", []),
    ],
)
def test_the_files_that_a_text_names(ctx, yard, text, paths):
    write(yard, f"- [ ] {text} #id:W-1\n")
    assert ctx.json("packet", "W-1")["inferred_surface"] == paths


@settings(max_examples=25)
@given(budget=st.integers(1, 500), form=st.sampled_from(["md", "json"]))
def test_a_budget_bounds_a_long_item_and_says_what_it_cut(ctx, yard, budget, form):
    write(yard, TASKS.replace("  - Accept", "  - A note about the 茶 drum.\n" * 90 + "  - Accept"))
    status, out, err = ctx("packet", "W-1", "--budget", budget, "--format", form, status=None)
    if status:
        budget = int(err.split("--budget ")[1].split()[0])
        out = ctx("packet", "W-1", "--budget", budget, "--format", form).out
    assert len(out.encode()) <= 4 * budget
    if form == "md":
        assert f"text passages {90 - out.count('A note about') + 1 + ('by hand' not in out)}" in out
    else:
        assert json.loads(out)["left_out"]["text passages"] > 0


def test_files_that_only_shared_one_large_commit_are_not_to_be_read(ctx, yard):
    for name in ("tide.md", *(f"other{n}/note{n}.txt" for n in range(6))):
        write(name, "")
    commit()
    write("tide.md", "High at noon.\n")
    write("charts/harbour.txt", "")
    commit()
    write(yard, "- [ ] Correct tide.md #id:W-1\n")
    packet = ctx.json("packet", "W-1")
    assert [file["path"] for file in packet["files"]] == ["charts/harbour.txt"]
    assert not any("test" in note for note in packet["notes"])


def test_a_guessed_surface_shows_fewer_tests_and_a_reason_that_its_files_share_once(ctx, yard):
    for name in ("drum.go", "pawl.go", *(f"case{n}_test.go" for n in range(8))):
        write(f"deck/{name}", "package deck\n")
    commit()
    write(yard, "- [ ] Oil deck/drum.go and deck/pawl.go #id:W-1\n")
    text = ctx("packet", "W-1").out
    assert text.count("_test.go (in the same package)\n") == 5
    assert "left out: tests 3 (" in text
    assert "pytest" not in text
    assert ctx("packet", "W-1", "--limit", 0).out.count("_test.go (in the same package)\n") == 8


def test_a_packet_says_when_its_entries_may_only_share_words(ctx, yard):
    assert "clear match" not in ctx("packet", "W-1").out
    write(yard, "- [ ] Buy a radio #id:W-1\n")
    assert "\n> no related entry is a clear match" in ctx("packet", "W-1").out
