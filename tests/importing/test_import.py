import re
import shutil
import sys

import pytest

from ctx_knowledge.knowledge.kinds import kind_called
from tests.support import A, commit, files_in, git, page, plan, read, titles, tree_of, write

LOGS = {
    "h3": (
        "# Log\n\nIntro.\n\n## Active\n\n### D-1: Tea\n\nHot.  \n\n#### Why\n\nCold days.\n\n### D-2: Milk\n\nCold.\n",
        [("", "D-1: Tea", "Hot.  \n\n#### Why\n\nCold days."), ("", "D-2: Milk", "Cold.")],
    ),
    "dated groups": (
        "## 2026-01-05\n\n### Tea\n\nHot.\n\n### Milk\n\nCold.\n",
        [("2026-01-05", "Tea", "Hot."), ("2026-01-05", "Milk", "Cold.")],
    ),
    "setext": ("Log\n===\n\nTea\n---\nHot.\n\nMilk\n----\nCold.\n", [("", "Tea", "Hot."), ("", "Milk", "Cold.")]),
    "parts": (
        "## Decision\n\n[2026-01-05 10:00:00] - Tea.\n\n## Rationale\n\nHot.\n\n"
        "## Decision\n\nMilk\n\n## Rationale\n\nCold.\n",
        [
            ("2026-01-05-100000", "Tea", "### Decision\n\n[2026-01-05 10:00:00] - Tea.\n\n### Rationale\n\nHot."),
            ("", "Milk", "### Decision\n\nMilk\n\n### Rationale\n\nCold."),
        ],
    ),
    "table": (
        "# Log\n\n| Date | Decision | Why |\n|-|-|-|\n| 2026-01-05 | Tea | a \\| b | extra |\n"
        "| 03/04/2026 | Milk | |\n",
        [
            ("2026-01-05", "Tea", "**Date**: 2026-01-05\n\n**Decision**: Tea\n\n**Why**: a \\| b\n\n**Note**: extra"),
            ("", "Milk", "**Date**: 03/04/2026\n\n**Decision**: Milk"),
        ],
    ),
    "bullets": (
        "# Log\n\n- 2026-01-05: Tea\n  - hot\n- Rum\n- Rum\n  again\n",
        [("2026-01-05", "Tea", "- 2026-01-05: Tea\n  - hot"), ("", "Rum", "- Rum"), ("", "Rum (2)", "- Rum\n  again")],
    ),
    "instructions": (
        "# CLAUDE.md\n\n## Build\n\n### 1. Fetch\n\n### 2. Make\n\n```\n## no\n```\n\n## Themes\n\nDark.\n",
        [("", "Build", "### 1. Fetch\n\n### 2. Make\n\n```\n## no\n```"), ("", "Themes (1)", "Dark.")],
    ),
}


def imported(root):
    return [(entry.timestamp, entry.title, entry.prose.replace("\r", "")) for entry in tree_of(root).entries]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "windows"])
@pytest.mark.parametrize("shape", LOGS)
def test_each_shape(ctx, root, here, shape, saved):
    text, expected = LOGS[shape]
    command = ("import", write("log.md", saved(text)), "--kind", "learning")
    before = files_in(here)
    assert len(ctx.json(*command)["entries"]) == len(expected)
    assert files_in(here) == before
    ctx(*command, "--apply")
    assert imported(root) == expected
    assert read("log.md") == saved(text)
    assert set(ctx.codes()) <= {"nested-entries"}
    ctx("digest", "--apply", "--yes", "--all")
    before = files_in(here)
    assert ctx.json(*command, "--apply")["present"] == len(expected)
    assert files_in(here) == before


def test_a_folder_of_records(ctx, root):
    write("adr/0001-tea.md", "# Use tea\n\nDate: 2026-01-05\n\n## Context\n\nCold.\n")
    write("adr/0002-milk.md", "---\nstatus: accepted\n---\nWhite.\n")
    write("adr/README.md", "# Index\n")
    report = ctx.json("import", "adr", "--kind", "learning", "--apply")
    assert imported(root) == [
        ("2026-01-05", "ADR-0001: Use tea", "Date: 2026-01-05\n\n### Context\n\nCold."),
        ("", "ADR-0002: milk", "```yaml\n---\nstatus: accepted\n---\n```\n\nWhite."),
    ]
    assert [left["path"] for left in report["left"]] == ["adr/README.md"]


def test_what_is_not_taken_is_listed(ctx, root):
    assert "log.md:1-5: outside any entry" in ctx("import", write("log.md", LOGS["h3"][0]), "--kind", "learning").out


def test_a_second_run_respects_edits_removals_and_entries_of_the_same_name(ctx, root):
    write(root, page(A, "## Tea\n\nOurs.\n"))
    command = ("import", write("log.md", "- Tea\n- Milk\n- Rum\n"), "--kind", "learning", "--apply")
    ctx(*command)
    ctx("edit", "Milk", "--title", "Cream", "--body", "Thick.")
    ctx("remove", "Rum", "--reason", "Dry ship")
    assert "one has changed" in ctx(*command).out
    assert titles(root) == ["Anchor", "Tea", "Tea (2)", "Cream"]


def test_a_root_is_not_imported_into_itself(ctx, root):
    write(root, LOGS["table"][0])
    assert "ctx import" in ctx.findings()[0]["remedy"]
    assert "rename it" in ctx.refuses("import", root, "--apply")


def test_real_logs_fold_in_place_or_are_explained_and_imported(ctx, real, here, monkeypatch):
    logs = [path for path in sorted(real.glob("others/*/*.md")) if path.name != "TASKS.md"]
    assert len(logs) >= 10
    for number, log in enumerate(logs):
        kind = kind_called(log.name) or kind_called("decision")
        root = write(here / str(number) / ".context" / kind.file_name, log.read_bytes())
        monkeypatch.chdir(root.parent.parent)
        if any("ctx import" in finding["remedy"] for finding in ctx.findings()):
            shutil.move(root, "old.md")
            report = ctx.json("import", "old.md", "--kind", kind.name, "--apply")
            skipped = {n for left in report["left"] for n in range(left["line"], left["last_line"] + 1)}
            lines = [line for n, line in enumerate(read(log).split("\n"), 1) if n not in skipped]
            pieces = [piece.strip("# \r") for line in lines for piece in line.split("|") if re.search(r"\w", piece)]
            assert len(pieces) > len(skipped) / 2, log
        else:
            pieces = [entry.text for entry in tree_of(root).entries]
        ctx("digest", "--all", "--apply", "--yes")
        folded = "".join(read(path) for path in root.parent.glob("*/**/*.md"))
        assert [piece for piece in pieces if piece not in folded] == [], log
        assert tree_of(root).page.staging == []
        ctx("validate")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_links_in_a_folder_that_are_not_followed_are_named(ctx, root, repo, tmp_path):
    outside = write(tmp_path / "outside/0009-diary.md", "# Diary\n\nPrivate.\n")
    write("adr/0001-tea.md", "# Use tea\n\nHot.\n")
    write("more/0003-rum.md", "# Use rum\n\nNeat.\n")
    for name, target in {
        "0002-file.md": outside,
        "folder": outside.parent,
        "gone.md": "no.md",
        "more": "../more",
    }.items():
        (repo / "adr" / name).symlink_to(target)
    commit()
    (repo / "adr/mine.md").symlink_to(write(tmp_path / "mine.md", "# Mine\n\nChosen.\n"))
    report = ctx.json("import", "adr", "--kind", "learning", "--apply")
    assert titles(root) == ["ADR-0001: Use tea", "Mine"]
    reasons = {left["path"]: left["reason"] for left in report["left"]}
    assert list(reasons) == ["adr/0002-file.md", "adr/folder", "adr/gone.md", "adr/more"]
    assert "ctx trust" in reasons["adr/0002-file.md"]
    assert len(report["warnings"]) == 4
    assert "ctx trust" in ctx.refuses("import", "adr/folder", "--kind", "learning", "--apply")


def test_files_outside_a_sparse_checkout_are_named(ctx, root, repo):
    write("adr/new/0002-milk.md", "# Use milk\n\nCold.\n")
    write("adr/old/0001-tea.md", "# Use tea\n\nHot.\n")
    commit()
    git("sparse-checkout", "set", ".context", "adr/new")
    report = ctx.json("import", "adr", "--kind", "learning")
    assert report["warnings"] == ["adr/old/0001-tea.md was not read: a sparse checkout leaves this file out"]
    for path in ("adr/old", "adr/old/0001-tea.md"):
        assert "sparse checkout" in ctx.refuses("import", path, "--kind", "learning")


def test_nothing_comes_twice_because_a_theme_cannot_be_read(ctx, root):
    command = ("import", write("log.md", "- Tea\n- Milk\n"), "--kind", "learning", "--apply")
    ctx(*command)
    ctx.fold(plan(galley=["Tea"]))
    theme = root.parent / "learnings/galley.md"
    write(theme, "```\n" + read(theme))
    assert "never closed" in ctx.refuses(*command)
    theme.unlink()
    assert "may hold these entries already" in ctx.refuses(*command)


def test_links_work_from_the_root_and_from_a_theme(ctx, root):
    write("adr/a plan.svg", "<svg/>")
    write("adr/0001-tea.md", "# Tea\n\nSee [milk](0002-milk.md#why), ![plan](a%20plan.svg) and `[no](0002-milk.md)`.\n")
    write("adr/0002-milk.md", "# Milk\n\n## Why\n\nCold.\n")
    command = ("import", "adr", "--kind", "learning", "--apply")
    ctx(*command)
    assert "[milk](../adr/0002-milk.md#why), ![plan](../adr/a%20plan.svg) and `[no](0002-milk.md)`" in read(root)
    ctx("digest", "--apply", "--yes", "--all")
    ctx("relink")
    assert ctx.codes() == []
    assert ctx.json(*command)["present"] == 2


def test_a_record_that_was_imported_with_another_heading_does_not_come_twice(ctx, root):
    write("adr/0001-tea.md", "# Tea\n\n## Status\n\nAccepted (2026-01-05)\n")
    write("adr/0002-milk.md", "# Cream\n\nThick.\n")
    tea = "## ADR-0001: Tea\n\n### Status\n\nAccepted (2026-01-05)\n\n- Imported: `adr/0001-tea.md`\n"
    write(root, page(tea, "## ADR-0002: Milk\n\nCold.\n\n- Imported: `adr/0002-milk.md`\n"))
    report = ctx.json("import", "adr", "--kind", "learning", "--apply")
    assert (report["entries"], report["present"]) == ([], 1)
    assert "one has changed" in report["left"][0]["reason"]


def test_statuses_numbers_and_successors_hold_after_an_import(ctx, root, repo):
    write("adr/0001-gas.md", "# 1. Gas\n\nDate: 2025-01-01\n\n## Status\n\nSuperceded by [2. Wood](0002-wood.md)\n")
    write("adr/0002-wood.md", "# 2. Wood\n\nDate: 2025-02-01\n\n## Status\n\nAccepted\n")
    write("adr/0002-coal.md", "---\nstatus: rejected\ndate: 2025-03-01\n---\n# 2. Coal\n\nDirty.\n")
    write("kiln.py", "# ADR-1\n")
    commit()
    ctx("import", "adr", "--apply")
    assert "Gas" in ctx("show", "ADR-0001").out
    briefing = ctx("agent", "--path", "kiln.py").out
    assert "2. Wood" in briefing
    assert "Gas" not in briefing
    assert "Coal" not in ctx("agent").out
    assert "duplicate-number" in ctx.codes()


def test_each_section_of_a_rule_keeps_its_globs_and_our_own_block_is_left(ctx, root):
    block = "<!-- ctx: begin -->\n## Project memory\n\nUse ctx.\n<!-- ctx: end -->\n"
    write("kiln.mdc", f"---\nglobs: kiln/*.go\n---\n\n## Heat\n\nKelvin.\n\n{block}\n## Time\n\nSeconds.\n")
    ctx("import", "kiln.mdc", "--apply")
    entries = tree_of(root.with_name("CONVENTIONS.md")).entries
    assert [(entry.prose, entry.values("Surface")) for entry in entries] == [
        ("Kelvin.", ["kiln/*.go"]),
        ("Seconds.", ["kiln/*.go"]),
    ]


def test_a_record_whose_written_id_is_taken_is_left_and_named(ctx, root):
    with_id = "## [2026-02-01] {}\n\n{}\n\n- Id: L-{}\n\n"
    write(root, "# Learnings\n\n" + with_id.format("Anchor", "Rinse it.", "aaaaaaaa"))
    records = [
        ("Bilge", "Pump it.", "aaaaaaaa"),
        ("Compass", "Swing it.", "cccccccc"),
        ("Davit", "Oil it.", "cccccccc"),
    ]
    write("log.md", "".join(with_id.format(*record) for record in records))
    done = ctx("import", "log.md", "--kind", "learning", "--apply", status=None)
    assert sorted(titles(root)) == ["Anchor", "Compass"]
    assert re.findall(r"another entry has its id, (L-\w+)", done.out + done.err) == ["L-aaaaaaaa", "L-cccccccc"]
