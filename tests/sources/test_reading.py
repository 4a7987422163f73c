"""Titles, numbers, dates, statuses, tags and globs, in each way that records write them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_knowledge.knowledge.borrowed.pages import page_of_records
from ctx_knowledge.knowledge.kinds import CONVENTION, DECISION
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.records.file_names import is_index_or_template
from ctx_knowledge.knowledge.records.header import Header
from ctx_knowledge.knowledge.records.reading import Shape, read_records
from ctx_knowledge.knowledge.records.rules import surfaces_for
from ctx_knowledge.knowledge.records.status import standing_in

SAVED = {
    "clean": str,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}
HEADERS = {
    "front matter": "---\nstatus: {status}\ndate: 2025-03-01\n---\n# Wood\n",
    "quoted": "---\n# Optional.\nStatus: \"{status}\" # or not\ndate: '2025-03-01T10:00:00Z'\n---\n# Wood\n",
    "lines": "# Wood\n\nDate: 2025-03-01\nStatus: {status}\n",
    "bold": "# Wood\n\n**Status:** {status}\n**Date**: 1 March 2025\n",
    "one line": "# Wood\n\n> **Date**: 2025-03-01 · **Status**: {status}\n",
    "bullets": "# Wood\n\n* Status: {status} <!-- optional -->\n* Deciders: all\n* Date: 2025-03-01\n",
    "rows": "# Wood\n\n| | |\n|-|-|\n| **Date** | 01-March-2025 |\n| **Status** | {status} |\n",
    "columns": "# Wood\n\n| Status | Date | By |\n|:-|:-|:-|\n| {status} | 2025-03-01 | all |\n",
    "section": "# Wood\n\nDate: 2025-03-01\n\n## Status\n\n{status}\n",
    "sections": "# Wood\n\n## Context\n\nCold.\n\n## 2. Status\n\n**{status}**\n\n## Date\n\n2025-03-01\n",
    "underlined": "Wood\n====\n\nCreated: 2025/03/01\n\nStatus\n------\n\n✅ {status}\n",
    "small title": "## Wood\n\n**Status:** {status}\n**Date:** 2025-03-01\n",
    "metadata": "# Wood\n\n## Metadata\n\n- **Status**: {status}\n- **Decided**: March 1, 2025\n",
}
STATUSES = {
    "Accepted": "accepted",
    "PROPOSED": "proposed",
    "draft": "proposed",
    "Rejected": "rejected",
    "deprecated": "deprecated",
    "superseded by [ADR-0002](0002-gas.md)": "superseded",
    "Superceded by [2. Gas](0002-gas.md)": "superseded",
    "~~Accepted~~ Superseded": "superseded",
    "Accepted, then superseded by ADR-2": "superseded",
    "Accepted; superseded by ADR-2 for the small kiln": "accepted",
    "Superseded in part by ADR-2": "accepted",
    "Partly superseded": "accepted",
    "Reserved": "",
}


def record(text, name="0001-wood.md", kind=DECISION):
    [found] = read_records(text, Path("adr", name), kind, Shape.FILES).records
    return found


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", HEADERS)
def test_each_way_of_stating_a_status_and_a_date(form, saved):
    for written, status in STATUSES.items():
        found = record(SAVED[saved](HEADERS[form].format(status=written) + "\n## Decision\n\nBurn it.\n"))
        assert (found.title, found.timestamp) == ("ADR-0001: Wood", "2025-03-01")
        assert standing_in(found.body).status == status, written


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("## Status\n\nProposed 2025-01-01\n\nAccepted 2025-02-01\n", "accepted"),
        ("## Status\n\nAccepted\n\nSuperseded by [2. Gas](0002-gas.md)\n", "superseded"),
        ("## Status\n\nAccepted\n\nSupersedes [2. Gas](0002-gas.md)\n", "accepted"),
        ("Status: accepted\nSuperseded-By: ADR-2\n", "superseded"),
        ("Status: accepted\nSuperseded by: N/A\n", "accepted"),
        ("Status: accepted\nSuperseded-By: ADR-2, in §3 only\n", "accepted"),
        ("Status: accepted\n\n**Superseded in part by [ADR-2](0002-gas.md)**\n", "accepted"),
        ("> ⚠️ **Superseded by ADR-2.** Gas is cheaper now.\n", "superseded"),
        ("Deprecated: the old damper.\n", ""),
        ("- Gas, at first.\n  Superseded by the 2026-03-02 rebuild.\n- [Superseded] Coal.\n", ""),
        ("Superseded kilns are sold.\n", ""),
        ("## Options\n\n### Gas\n\n**Status**: rejected\n", ""),
        ("```\nStatus: rejected\n```\n\n<!--\nStatus: rejected\n-->\n", ""),
    ],
)
def test_only_what_is_said_of_the_whole_record_counts(body, status):
    assert standing_in(record(f"# Wood\n\n{body}").body).status == status


@pytest.mark.parametrize(
    ("name", "text", "date"),
    [
        ("0001-wood.md", "# Wood\n\n## Status\n\nAccepted (2026-07-27)\n", "2026-07-27"),
        ("0001-wood.md", "# Wood\n\nStatus: Superseded on 2026-07-27\n", ""),
        ("0001-wood.md", "# Wood\n\nDate: 03/04/2025\n", ""),
        ("0001-wood.md", "# Wood\n\n## Context\n\nDate: 2025-03-01 was cold.\n", ""),
        ("20250301-wood.md", "# Wood\n\nLast updated: 2026-01-01\n", "2025-03-01"),
        ("2025-03-01-wood.md", "# Wood\n\nDate: YYYY-MM-DD\n", "2025-03-01"),
    ],
)
def test_dates(name, text, date):
    assert record(text, name).timestamp == date


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("0007-wood.md", "# 7. Wood\n\nDry.\n", "7. Wood"),
        ("0007-wood.md", "# 0007 Wood\n\nDry.\n", "ADR-0007: Wood"),
        ("0007-wood.md", "# Wood from 2025-03-01\n\nDry.\n", "ADR-0007: Wood from 2025-03-01"),
        ("0007-wood.md", "## Wood\n\n### Context\n\nDry.\n", "ADR-0007: Wood"),
        ("0007-wood/README.md", "# Wood\n\nDry.\n", "ADR-0007: Wood"),
        ("ADR-007-dry-wood.md", "# Status\nAccepted\n\n# Decision\nDry.\n", "ADR-007: dry wood"),
        ("AgDR-007-wood.md", "# AgDR-007 — Wood\n\nDry.\n", "AgDR-007 — Wood"),
        ("KILN-ADR-007-wood.md", "# Wood\n\nDry.\n", "ADR-007: Wood"),
        ("wood.md", "---\nid: ADR-007\ntitle: Wood: dry\n---\nDry.\n", "ADR-007: Wood: dry"),
        ("20250301-dry-wood.md", "Dry.\n", "dry wood"),
        ("feedback_a.md", "---\nname: Cool slowly\ndescription: Pots crack\n---\nWait.\n", "Cool slowly"),
        ("feedback_a.md", "---\nname: cool-slowly\ndescription: >\n  Pots\n  crack\n---\nWait.\n", "Pots crack"),
    ],
)
def test_titles_and_numbers(name, text, title):
    assert record(text, name).title == title


@pytest.mark.parametrize(
    "header",
    [
        "---\ntags: [kiln, fuel]\n---\n",
        "---\ntags:\n  - kiln\n  - 'fuel'\n---\n",
        "- Tags: kiln fuel <!-- optional -->\n",
        "**Tags**: `kiln`, `fuel`\n",
    ],
)
def test_tags(header):
    assert Header(record(header + "\nDry.\n").body).tags == ["kiln", "fuel"]


@pytest.mark.parametrize(
    "line",
    [
        "globs: **/*.go, kiln/*.{c,h}",
        'globs: ["**/*.go", "kiln/*.{c,h}", "!vendor/**"]',
        'applyTo: "**/*.go,kiln/*.c,kiln/*.h"',
        "paths:\n  - \"**/*.go\" # all\n  - './kiln/*.{c, h}'",
    ],
)
def test_a_rules_globs(line):
    rule = record(f"---\n{line}\n---\nUse kelvin.\n", "010-kiln.instructions.md", CONVENTION)
    assert rule.title == "kiln"
    assert rule.globs == ("**/*.go", "kiln/*.c", "kiln/*.h")


def test_globs_start_at_the_folder_that_holds_the_rules():
    assert surfaces_for(["src/*.go"], "web/.cursor/rules/a.mdc") == ["web/src/*.go"]
    assert surfaces_for([], "web/.cursor/rules/a.mdc") == ["web"]
    assert surfaces_for(["**"], ".github/instructions/a.instructions.md") == []


def test_templates_and_indexes():
    for name in ("README", "index", "TEMPLATE", "_adr-template", "ADR-000-template", "adr-template-bare", "AGENTS"):
        assert is_index_or_template(f"adr/{name}.md"), name
    for name in ("0003-use-a-template", "templates-are-jinja", "0007-wood/README"):
        assert not is_index_or_template(f"adr/{name}.md"), name
    index = "# Memory\n\n- [Cooling](a.md) - slowly\n- [Clay](b.md) - monthly\n"
    assert read_records(index, Path("MEMORY.md"), DECISION, Shape.FILES).records == []


@pytest.mark.parametrize(
    ("body", "is_retired"),
    [
        ("- Status: rejected\n\nToo dear.", True),
        ("**Status**: Accepted\n\n- [Superseded] Coal came first.", False),
        ("Superseded by the rebuild, the old flue is gone.", False),
        ("Wood. " * 60 + "\n\nStatus: rejected, as the supplier's page says.", False),
    ],
)
def test_one_of_our_own_decisions_goes_by_the_status_at_its_top(body, is_retired):
    [entry] = parse_page(f"## [2026-02-01-080000] Fuel\n\n{body}\n", DECISION).entries
    assert entry.superseded == is_retired


PIECES = ["---\n", "# ", "## Status\n", "status: ", "Superseded by ", "|", "```", "<!--", "globs: {", "}", "'", "\r\n"]


@given(st.lists(st.sampled_from([*PIECES, "\n", "a", "2025-13-01", "- ", "[", "\0"])).map("".join))
def test_any_text_can_be_read(text):
    for is_log in (True, False):
        entries = page_of_records(DECISION, Path("0001.md"), text, "0001.md", is_log=is_log).entries
        assert len({entry.id for entry in entries}) == len({entry.line for entry in entries}) == len(entries)
        for entry in entries:
            assert entry.written in text
            assert entry.standing.status in STATUSES.values()
