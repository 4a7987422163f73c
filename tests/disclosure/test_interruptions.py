"""A kill at any step of a move that mends links: the same command ends where an undisturbed one does."""

import json
import shlex
import shutil
import sys
from itertools import count

import pytest

from tests.project.faulty import KILLED, NOT_REACHED, run_with_fault
from tests.support import A, B, C, files_in, page, plan, read, write

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

ROOT = ".context/LEARNINGS.md"
# `notes.md` is there at every depth, so that a link which is mended twice, or not at all, leads to the wrong one.
LINKS = "\n[n](../notes.md) [b](#2026-02-02-080000-bilge) [d](learnings/deck.md) [r](learnings/deck/ropes.md)\n"
DAVIT = "## [2026-02-04-080000] Davit\n\nGrease the [pin][ref].\n"


def linked_project(ctx):
    for name in ("../notes.md", "notes.md", ".context/notes.md"):
        write(name, "")
    write(ROOT, page("[ref]: ../notes.md\n", DAVIT + LINKS, C + LINKS, B + LINKS, A + LINKS))
    nested = plan(deck=["Bilge"], hull=["Compass"], ropes=["Anchor"])
    nested["assignments"][0] |= {"theme": "The deck", "slug": "deck"}
    nested["assignments"][2]["parent"] = "deck"
    ctx.fold(nested, "--relink")
    write("README.md", f"[d](.context/learnings/deck.md) [v]({ROOT}#2026-02-04-080000-davit)\n")
    write(".context/DECISIONS.md", "# Decisions\n\n[a](learnings/deck/ropes.md#2026-02-01-080000-anchor)\n")
    write("plan.json", json.dumps(plan(hull=["Davit"])))


def texts_in(folder):
    return {path: data for path, data in files_in(folder).items() if data is not None}


@pytest.mark.parametrize(
    "line",
    [
        f"disclosure apply {ROOT} --plan plan.json",
        "digest --apply --yes",
        "theme rename 'The deck' Topsides",
        "theme rename 'The deck' 'The deck' --slug top",
        "theme merge deck hull",
        "theme move Compass Davit --to ropes",
        "theme move Anchor --to hull",
        "theme unfold Anchor",
        "theme unfold 'The deck'",
    ],
)
def test_the_same_command_finishes_the_move_and_the_links(ctx, here, tmp_path, line):
    command = [*shlex.split(line), "--relink"]
    linked_project(ctx)
    original = shutil.copytree(here, tmp_path / "original")
    assert ctx.json(*command)["plans" if "digest" in line else "relinked"]
    assert ctx.codes() == []
    finished = texts_in(here)
    for step in count(1, 2):  # Of the three steps of a write, the first two leave the same files.
        shutil.rmtree(".context")
        shutil.copytree(original, here, dirs_exist_ok=True)
        status, _ = run_with_fault("kill", step, command)
        if status == NOT_REACHED:
            break
        assert status == KILLED
        if texts_in(here) != finished:
            ctx(*command)
        assert texts_in(here) == finished, step
    assert step > 8


def test_copies_whose_links_lead_to_different_files_are_not_taken_for_one(ctx, root):
    write(root, page(A + "\n[n](../one.md)\n", "## Themes\n\n- Deck — Ropes → [Deck](learnings/deck.md)\n"))
    theme = write(root.parent / "learnings/deck.md", f"# Deck\n\n{A}\n[n](../../two.md)\n")
    assert "with other text" in ctx.refuses("digest", "--apply", "--yes", "--relink")
    write(theme, read(theme).replace("two.md", "one.md"))
    ctx("digest", "--apply", "--yes")
    assert "Anchor" not in read(root)
