"""A warm cache lets the checks pass over sound theme files, and changes no answer."""

import os
import shutil
from pathlib import Path

import pytest

from ctx_knowledge.checks import skimming
from ctx_knowledge.knowledge import tree
from tests.support import A, B, C, commit, git, page, plan, read, write

ROOT, DECK, HULL = (Path(".context", name) for name in ("LEARNINGS.md", "learnings/deck.md", "learnings/hull.md"))
TASKS, GLOSSARY = Path(".context/TASKS.md"), Path(".context/GLOSSARY.md")
INBOX = Path(".context/inbox")
RELIANT = A + "\nSee [the log](../../log.md).\n\n- From: W-1\n- Surface: `a.py`\n- Tags: deck\n- Id: L-kedge\n"
NUMBERED = "## ADR-7 Davit\n\nGrease the pin.\n"
LINES = ["validate", "validate --against HEAD", "validate --against HEAD --tracked", "disclosure inspect LEARNINGS.md"]


def age(*paths):
    for path in paths:
        os.utime(path, (1e9, 1e9))


def change(path, old, new):
    assert old in read(path)
    write(path, read(path).replace(old, new))


def stage(text):
    change(ROOT, "## Themes", f"{text}\n## Themes")


@pytest.fixture
def warm(ctx, here, monkeypatch):
    monkeypatch.setattr("ctx_knowledge.checks.memos.stamp_of", lambda path: "one")
    write(ROOT, page(A, B, C))
    ctx.fold(plan(deck=["Anchor"], hull=["Bilge"]))
    change(DECK, A, RELIANT)
    write(HULL, f"{read(HULL)}\n{NUMBERED}")
    write(TASKS, "- [ ] Paint #id:W-1\n")
    write(GLOSSARY, "- **deck**: what we stand on\n")
    write("a.py", "")
    write("log.md", "")
    git("init", "-q")
    commit()
    age(DECK, HULL)
    assert ctx.codes() == []


def pages_read_by(ctx, line, monkeypatch):
    parsed = []
    real = tree.parse_in
    monkeypatch.setattr(tree, "parse_in", lambda root, path, text: parsed.append(path.name) or real(root, path, text))
    ctx(*line.split())
    return set(parsed)


@pytest.mark.parametrize("line", LINES)
def test_sound_pages_are_not_read_again(ctx, warm, monkeypatch, line):
    ctx("learning", "add", "New", "-c", "C", "-l", "L", "-a", "A")
    assert pages_read_by(ctx, line, monkeypatch) == {"LEARNINGS.md"}


def edit_unseen_by_size_and_time():
    change(DECK, "log.md", "lag.md")
    age(DECK)


def delete_in_a_later_commit_and_warm_again(ctx):
    change(HULL, B, "")
    age(HULL)
    ctx("validate")


def add_a_piece(ctx, text):
    """For a section in a theme file that has been passed over before."""
    write(".context/CONVENTIONS.md", "## Themes\n\n- Ropes — Knots → [Ropes](conventions/ropes.md)\n")
    age(write(".context/conventions/ropes.md", "# Ropes\n\n## Knots\n\n- Tie a bowline.\n"))
    assert ctx.codes() == []
    return write(INBOX / "convention-a.md", f"## Knots\n\n{text}")


def lose_a_piece(ctx):
    piece = add_a_piece(ctx, "- Whip each end.\n")
    commit()
    piece.unlink()


def lose_a_source_from_the_inbox(ctx):
    task = write(INBOX / "task-a.md", read(TASKS))
    write(TASKS, "")
    assert ctx.codes() == []
    task.unlink()


UPSETS = {
    "broken-link": lambda ctx: Path("log.md").unlink(),
    "broken-link, same size and time": lambda ctx: edit_unseen_by_size_and_time(),
    "stale-anchor": lambda ctx: Path("a.py").unlink(),
    "unknown-reference": lambda ctx: change(TASKS, "W-1", "W-2"),
    "unknown-tag": lambda ctx: change(GLOSSARY, "deck", "mast"),
    "duplicate-entry": lambda ctx: stage(B),
    "duplicate-entry, in a copied file": lambda ctx: shutil.copy2(HULL, HULL.with_name("copy.md")),
    "duplicate-id": lambda ctx: stage("## [2026-03-01] Other\n\nText.\n\n- Id: L-kedge\n"),
    "duplicate-number": lambda ctx: stage("## ADR-007 Other\n\nText.\n"),
    "heavy-page": lambda ctx: write(".ctxrc", "theme_page_byte_ceiling: 50\n"),
    "ignored-by-git": lambda ctx: (git("rm", "-q", "--cached", HULL), write(".gitignore", "hull.md\n")),
    "orphan-theme-file": lambda ctx: change(ROOT, "(learnings/hull.md)", "(learnings/deck.md)"),
    "missing-theme-file": lambda ctx: HULL.unlink(),
    "removed-entry": lambda ctx: (ctx("remove", "Bilge", "--reason", "Wrong"), git("restore", HULL), age(HULL)),
    "doubtful-cut": lambda ctx: change(ROOT, C, "## Template\n\nText.\n"),
    "lost-entry": lambda ctx: change(ROOT, C, ""),
    "lost-entry, from a page that is sound again": delete_in_a_later_commit_and_warm_again,
    "duplicate-entry, in the inbox": lambda ctx: write(INBOX / "learning-a.md", B),
    "duplicate-entry, changed in the inbox": lambda ctx: write(INBOX / "learning-a.md", B.replace("daily", "dry")),
    "duplicate-id, in the inbox": lambda ctx: write(INBOX / "learning-a.md", "## Other\n\nText.\n\n- Id: L-kedge\n"),
    "duplicate-number, in the inbox": lambda ctx: write(INBOX / "learning-a.md", "## ADR-007 Other\n\nText.\n"),
    "stale-anchor, of a piece": lambda ctx: add_a_piece(ctx, "- Surface: `gone.py`\n"),
    "unknown-tag, of a piece": lambda ctx: add_a_piece(ctx, "- Tags: mast\n"),
    "lost-rule, with its piece": lose_a_piece,
    "unknown-reference, to a task of the inbox": lose_a_source_from_the_inbox,
    "secret": lambda ctx: (change(HULL, "daily", "ghp_" + "k9Zq3" * 7 + "x"), age(HULL)),
}


@pytest.mark.parametrize("upset", UPSETS)
def test_a_warm_cache_and_a_cold_one_find_the_same(ctx, warm, here, upset):
    UPSETS[upset](ctx)
    # Twice, since the first run of each may learn something. `inspect` goes first, and checks least.
    answers = [[ctx.json(*line.split(), status=None) for line in reversed(LINES)] for _ in range(2)]
    cold = []
    for line in reversed(LINES):
        shutil.rmtree(here / ".ctx-cache", ignore_errors=True)
        cold.append(ctx.json(*line.split(), status=None))
    assert answers == [cold, cold]
    assert upset.partition(",")[0] in [finding["code"] for finding in cold[2]["findings"]]


def test_an_entry_that_a_sound_page_replaces_is_no_loss(ctx, warm):
    id = ctx.json("disclosure", "inspect", ROOT)["staging"][0]["id"]
    change(DECK, "- From", f"- Replaces: {id}\n- From")
    commit()
    age(DECK)
    ctx("validate")
    change(ROOT, C, "")
    assert ctx.codes("--against", "HEAD") == []


def test_a_move_that_overtakes_the_reader_hides_nothing(ctx, warm, monkeypatch):
    moves = [lambda: write(HULL, f"{read(HULL)}\n{A.replace('Anchor', 'Late')}")]
    real = skimming.load_tree

    def load_then_move(*arguments):
        loaded = real(*arguments)
        if moves:
            moves.pop()()
        return loaded

    monkeypatch.setattr(skimming, "load_tree", load_then_move)
    assert ctx.json("validate")["total_entries"] == 5
