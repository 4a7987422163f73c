import pytest

from tests.support import read, tree_of, write

FRONT = "---\ntitle:   Log\n---\n"
RISKY = "## [2026-01-02] Risky\n\n* matches a*b and [x]\n\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_changes_and_what_is_kept(ctx, root, ending):
    themes = "## Themes\n\n- Deck — Ropes\n  → [Deck](learnings/deck.md)\n"
    write(root.parent / "learnings/deck.md", "# Deck\n")
    typed = f"{FRONT}# Log\n## [2026-01-01] Plain\n* one\n* two\n\n\n***\n{RISKY}{themes}"
    write(root, typed.replace("\n", ending))
    ctx("fmt", "--check", status=1)
    assert "Risky" in ctx("fmt").err
    tidy = f"{FRONT}\n# Log\n\n## [2026-01-01] Plain\n\n- one\n- two\n\n---\n\n{RISKY}{themes}"
    assert read(root) == tidy.replace("Ropes\n ", "Ropes").replace("\n", ending)
    ctx("fmt", "--check")


def test_a_very_long_list_stays_one_list(ctx, root):
    bullets = "".join(f"* Rule {number}\n  holds\n" for number in range(1_200))
    write(root, f"# Log\n\n## Rules\n\n{bullets}")
    ctx("fmt")
    assert read(root) == f"# Log\n\n## Rules\n\n{bullets.replace('* ', '- ')}"


@pytest.mark.parametrize("name", ["unfolded", "folded"])
def test_real_files_keep_their_entries_and_settle(ctx, adopt, name):
    roots = [path for path in adopt(name).glob("*S.md") if path.name != "TASKS.md"]
    before = [[entry.id for entry in tree_of(root).entries] for root in roots]
    assert ctx.json("fmt")["changed"]
    assert [[entry.id for entry in tree_of(root).entries] for root in roots] == before
    ctx("fmt", "--check")


@pytest.mark.parametrize(
    "body",
    ["| a |\n|-|\n| b | spare |", "Results\n=======\n\nyak", "!!! note\n    inside", "1. a\n7. b", "<http://é.com>"],
)
def test_what_only_the_source_shows_is_left_alone(ctx, root, body):
    text = f"# Log\n\n## Risky\n\n{body}\n"
    write(root, text)
    assert "Risky" in ctx("fmt").err
    assert read(root) == text
