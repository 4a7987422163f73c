import re
import shutil

import pytest

from ctx_knowledge.knowledge.kinds import kind_called
from tests.support import A, files_in, page, read, titles, tree_of, write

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
