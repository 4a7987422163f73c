"""What is under something stays under it, even where texts repeat."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.history.conflicts import mergeable
from ctx_knowledge.history.merge import merge


def checklist(short):
    """`#S` is a section, `##T` a subsection, `A` a task, `.a` a subtask, and a final `!` ticks it."""
    lines = []
    for word in short.split():
        box = f"- [{'x' if word.endswith('!') else ' '}] {word.strip('.!')}"
        heading = f"{'#' * word.count('#')}# {word.lstrip('#')}"
        lines.append(heading if word[0] == "#" else f"  {box}" if word[0] == "." else box)
    return "\n".join(lines) + "\n"


def merged(name, *texts):
    text, conflicts = merge(mergeable(Path(name)).layout, *texts)
    return [line for line in text.splitlines() if line], conflicts


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("A M B", "A .t M B", "A M B .t", "A .t M B .t"),
        ("A .t B .t", "A .t! B .t", "N .t A .t B .t", "N .t A .t! B .t"),
        ("#1 A", "#1 A #2 B2 #3 B3", "#1 A #3 C3 #2 C2", "#1 A #3 B3 C3 #2 B2 C2"),
        ("#Now A B #Later", "#Now X A B #Later", "#Now B #Later A", "#Now X B #Later A"),
        ("G H", "G .t H", "H G", "H G .t"),
        ("#Now A #Next D #Done", "#Now #Next D #Done A!", "#Now A D #Next #Done", "#Now D #Next #Done A!"),
        ("#1 A #2 A", "#1 A #2 A!", "#0 A #1 A #2 A", "#0 A #1 A #2 A!"),
        ("#1 A #2 B", "#1 A", "#1 A #2 B C", "#1 A #2 C"),
        ("#1 ##Bugs A", "#0 ##Bugs N #1 ##Bugs A", "#1 ##Bugs A B", "#0 ##Bugs N #1 ##Bugs A B"),
        ("A A", "A! A", "A A .t", "A! A .t"),
        ("A! A B", "A B", "A! A B!", "A B!"),
    ],
)
def test_tasks(base, ours, theirs, expected):
    assert merged("TASKS.md", *map(checklist, (base, ours, theirs))) == (checklist(expected).splitlines(), 0)


def test_a_subtask_of_what_the_other_side_archived_is_a_conflict():
    lines, conflicts = merged("TASKS.md", *map(checklist, ("A B!", "A B! .t", "A")))
    assert (lines[1:], conflicts) == (["<<<<<<< ours", "- [x] B", "=======", ">>>>>>> theirs", "  - [ ] t"], 1)


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("A! A", "A", "A! .t A"),
        ("A .a A .b", "A .b", "A! .a A .b"),
        ("A .a", "A .n A .a", "A! .a"),
        ("#S A #S B", "#S B", "#S A C #S B"),
    ],
)
def test_a_change_to_one_of_two_namesakes_conflicts_if_their_number_changed(base, ours, theirs):
    for sides in ((ours, theirs), (theirs, ours)):
        lines, conflicts = merged("TASKS.md", *map(checklist, (base, *sides)))
        assert conflicts
        assert set(checklist(f"{ours} {theirs}").splitlines()) <= set(lines)


def test_deep_subtasks():
    base = "".join(f'{"  " * depth}- [ ] it\'s "{depth}"\n' for depth in range(40))
    ours, theirs = (base.replace(f'[ ] it\'s "{depth}"', f'[x] it\'s "{depth}"') for depth in (1, 39))
    lines, conflicts = merged("TASKS.md", base, ours, theirs)
    assert ([depth for depth, line in enumerate(lines) if "[x]" in line], conflicts) == ([1, 39], 0)


def test_the_rest_of_an_entry_that_may_have_been_retitled():
    def record(title, rest):
        return f"# Decisions\n\n## [2026-02-01] {title}\n\nAccepted.\n\n## Rationale\n\n{rest}\n"

    assert merged("DECISIONS.md", record("Tea", "Cheap."), record("Milk", "Cheap."), record("Tea", "Hot."))[1]


@pytest.mark.parametrize("part", ["## Consequences", "## Notes", "# comment"])
def test_the_rest_of_a_record(part):
    def record(number, text):
        return f"## ADR-{number}: Tea\n\nYes.\n\n{part}\n\n- {text}\n\n"

    base = "# Decisions\n\n## ADR-1: Milk\n\nNo.\n\n"
    both = base + record(2, "same") + record(3, "same")
    assert (
        merged("DECISIONS.md", base, base + record(2, "same"), base + record(3, "same"))[0] == both.split("\n\n")[:-1]
    )
    lines, conflicts = merged("DECISIONS.md", record(1, "a"), record(2, "b") + record(1, "a"), record(1, "c"))
    assert (lines, conflicts) == ((record(2, "b") + record(1, "c")).split("\n\n")[:-1], 0)


LINES = ["## S", "### T", "- [ ] A", "- [x] B #id:W-1", "  - [ ] t", "  - After: W-1", "note", "", "## 1. A", "# Top"]
LINES += ["## Themes", "- n — g → [n](learnings/n.md)", "---", "## Status"]
texts = st.lists(st.sampled_from(LINES), max_size=10).map(lambda lines: "".join(f"{line}\n" for line in lines))
names = st.sampled_from(["TASKS.md", "DECISIONS.md", "CONVENTIONS.md"])


@settings(max_examples=200)
@given(names, texts, texts)
def test_a_change_on_one_side_only_is_taken_whole(name, base, changed):
    expected = [line for line in changed.splitlines() if line], 0
    assert merged(name, base, changed, base) == merged(name, base, base, changed) == expected


@settings(max_examples=200)
@given(names, texts, texts, texts)
def test_a_line_that_either_side_added_survives(name, base, ours, theirs):
    added = {*ours.splitlines(), *theirs.splitlines()} - {*base.splitlines(), "", "---"}
    assert added <= set(merged(name, base, ours, theirs)[0])
