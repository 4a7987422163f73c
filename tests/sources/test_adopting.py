"""What `ctx init` finds."""

import pytest

from tests.support import PARTS, commit, files_in, read, write

RECORD = "# Wood\n\nCheap.\n"


def adopted(ctx):
    return {source["path"]: source["kind"] for source in ctx.json("init")["sources"]}


def test_the_usual_names_anywhere_and_in_any_case(ctx, repo):
    expected = {
        "Docs/ADRs": "decision",
        "services/kiln, old/architecture-decision-records": "decision",
        ".tool/Decisions": "decision",
        "why": "decision",
        "web/.cursor/rules": "convention",
        ".github/instructions": "convention",
        ".claude/memory": "learning",
    }
    for folder in expected:
        write(f"{folder}/0001-wood.md", RECORD)
    write(".adr-dir", "why\r\n")
    write(".claude/memory/MEMORY.md", "- [Wood](0001-wood.md)\n")
    commit()
    assert adopted(ctx) == expected
    assert len(ctx.json("list")["results"]) == len(expected)
    before = files_in(repo)
    assert adopted(ctx) == {}
    assert files_in(repo) == before


def test_what_is_not_the_projects_own_memory_is_passed_over(ctx, repo):
    write(".gitignore", "build/\n")
    write("child/.ctxrc", "")
    for folder in ("build/adr", "node_modules/x/adr", "tests/fixtures/adr", "child/adr", "src/rules", "docs/memory"):
        write(f"{folder}/0001-wood.md", RECORD)
    write("src/decisions/README.md", RECORD)
    write("docs/LEARNINGS.md", "# Learnings\n\n## Themes\n\n- Fuel — Of fuel → [fuel](learnings/fuel.md)\n")
    write("docs/learnings/fuel.md", "# Fuel\n\n## Wood\n\nCheap.\n")
    commit()
    assert adopted(ctx) == {}


def test_an_index_beside_a_folder_of_records_is_no_root(ctx, repo):
    write("docs/DECISIONS.md", "# Decisions\n\n- [Wood](decisions/0001-wood.md)\n")
    write("docs/decisions/0001-wood.md", RECORD)
    assert adopted(ctx) == {"docs/decisions": "decision"}
    assert ctx.codes() == []


def test_it_says_what_it_found_and_what_to_try_even_without_git(ctx):
    write("doc/adr/0001-wood.md", RECORD)
    write("CLAUDE.md", "A rule.\n" * 300)
    write("AGENTS.md", "A rule.\n")
    said = ctx("init").out
    assert "doc/adr (1 decision, read in place)" in said
    assert "ctx agent --query" in said
    assert "CLAUDE.md has 300 lines" in said
    assert "AGENTS.md" not in said


@pytest.mark.parametrize(
    "settings",
    ["\ufefftoken_budget: 900", "sources: # ours\r\n# first\r\n- path: notes\r\n  kind: learning\r\ninherit: no\r\n"],
)
def test_the_settings_only_gain_a_line(ctx, repo, settings):
    write(".ctxrc", settings)
    write("adr/0001-wood.md", RECORD)
    assert adopted(ctx) == {"adr": "decision"}
    assert set(settings.splitlines()) < set(read(".ctxrc").splitlines())
    assert len(ctx.json("list")["results"]) == 1


def test_an_empty_list_declines(ctx, repo):
    write(".ctxrc", "sources: []\n")
    write("adr/0001-wood.md", RECORD)
    assert "{path: adr, kind: decision}" in ctx.json("init")["warnings"][0]
    assert read(".ctxrc") == "sources: []\n"


def test_with_no_memory_the_briefing_says_how_to_start_one(ctx, repo):
    ctx("init")
    assert "ctx learning add" in ctx("agent").out
    ctx("learning", "add", "Dry a week", *PARTS)
    assert "ctx learning add" not in ctx("agent").out
