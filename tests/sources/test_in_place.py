"""Sources: records that are read where they are."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from tests.sources.conftest import RECORDS
from tests.support import PARTS, commit, git, read, write

WOOD = "docs/adr/0002-wood.md"
LOG = "# Log\n\n## Now\n\n### D-1: Tea\n\n**Date**: 2025-03-09\n\nHot.\n\n### D-2: Milk\n\nStatus: rejected\n\nCold.\n"


def test_records_are_listed_searched_and_shown_from_their_own_files(ctx, pottery, found):
    assert [(hit["title"], hit["date"], hit.get("status")) for hit in found()] == [
        ("ADR-0003: Heat with mirrors", "2025-03-01", "proposed"),
        ("ADR-0002: Fire with wood", "2025-02-01", None),
        ("1. Fire with gas", "2025-01-01", "superseded"),
        ("Temperatures", "", None),
    ]
    [hit] = found("larch")
    assert (hit["path"], hit["line"]) == (WOOD, 1)
    assert "origin" not in hit
    assert [each["id"] for each in ctx.json("list", "--tag", "fuel")["results"]] == [hit["id"]]
    for name in (hit["id"], "ADR-2", "adr 0002", "2"):
        assert ctx("show", name).out == RECORDS[WOOD]
    assert ctx.codes() == []
    assert "and 4 records in sources" in ctx("validate").out
    assert ctx.json("status")["also_read"] == [".claude/rules", "docs/adr"]
    assert git("status", "--porcelain").stdout == ""


def test_a_superseded_record_is_withheld_and_leads_to_its_successor(ctx, pottery, found):
    briefing = ctx("agent").out
    assert "with gas" not in briefing
    assert "2025-03-01, proposed)" in briefing
    wood = found("larch")[0]["id"]
    assert wood in ctx.json("agent", "--path", "kiln/heat.py")["ranked"]
    assert ctx.json("show", "ADR-1")["superseded_by"] == [wood]


@pytest.mark.parametrize("named", ["[wood](20250201-wood.md)", "20250201-wood"])
def test_a_successor_with_no_number_is_found_by_its_file(ctx, repo, found, named):
    write("adr/20250101-gas.md", f"# Gas\n\n- Status: superseded by {named}\n")
    write("adr/20250201-wood.md", "# Wood\n\nLarch.\n")
    ctx("init")
    assert ctx.json("show", "Gas")["superseded_by"] == [found("larch")[0]["id"]]


def test_an_edit_is_seen_at_once_and_keeps_the_id(ctx, pottery, found, hook):
    [before] = found("larch")
    assert "Larch" in hook("session-start", pottery)
    write(WOOD, "# Fire with offcuts\n\nDate: 2025-06-01\n\nBirch is free.\n")
    assert found("larch") == []
    assert found("birch")[0]["id"] == before["id"]
    assert "Birch" in hook("session-start", pottery, session="two")


def test_a_record_is_cited_by_its_id_and_its_number(ctx, pottery, found):
    [wood] = found("larch")
    commit("Stack it, as ADR 2 says")
    commit(f"Split it\n\nCtx: {wood['id']}")
    subjects = {each["subject"] for each in ctx.json("show", wood["id"])["cited"]["commits"]}
    assert subjects == {"Stack it, as ADR 2 says", "Split it"}


@pytest.mark.parametrize(
    "command",
    [
        ("edit", "ADR-2", "--title", "New"),
        ("anchor", "ADR-2", "--tags", "x"),
        ("stale", "ADR-2"),
        ("revalidate", "ADR-2", "--surface", "kiln"),
        ("remove", "ADR-2", "--reason", "Old"),
        ("supersede", "ADR-2", "--by", "ADR-3"),
        ("dismiss", "ADR-2", "aged", "--reason", "Fine"),
        ("theme", "move", "ADR-2", "--to", "Fuel"),
        ("learning", "add", "Coal", *PARTS, "--supersedes", "ADR-2"),
        ("learning", "add", "Coal", *PARTS, "--consolidates", "ADR-2"),
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_a_command_that_would_change_a_record_names_its_file(ctx, pottery, command):
    assert f"{WOOD}:1: " in ctx.refuses(*command)


def test_a_log_is_read_in_place(ctx, repo, found):
    write("DECISIONS.md", LOG)
    assert ctx.json("init")["sources"] == [{"path": "DECISIONS.md", "kind": "decision", "records": 2}]
    assert [(hit["title"], hit["line"], hit["date"], hit.get("status")) for hit in found()] == [
        ("D-1: Tea", 5, "2025-03-09", None),
        ("D-2: Milk", 11, "", "rejected"),
    ]
    assert ctx("show", "D-2").out == LOG[LOG.index("### D-2") :]
    commit()
    write("DECISIONS.md", LOG[: LOG.index("### D-2")].replace("Tea", "Green tea"))
    [lost] = ctx.findings("--against", "HEAD")
    assert (lost["code"], lost["line"]) == ("lost-entry", 11)


def test_a_rule_is_given_on_its_files_but_not_to_the_client_that_loads_it(ctx, pottery, hook):
    write(".cursor/rules/kelvin.mdc", "---\nglobs: kiln/*.py\n---\n# Temperatures\n\nAlways store kelvin.\n")
    write(".cursor/rules/seconds.mdc", "---\nglobs: kiln/*.py\n---\n# Timers\n\nAlways store seconds.\n")
    ctx("init")
    event = {"tool_name": "Read", "tool_input": {"file_path": "kiln/heat.py"}}
    claude = {"transcript_path": "/home/u/.claude/projects/p/one.jsonl"}
    to_claude = hook("read", pottery, **event, **claude)
    assert "seconds" in to_claude
    assert "kelvin" not in to_claude
    assert "Temperatures" not in hook("session-start", pottery, session="two", **claude)
    assert "Always store" not in hook("read", pottery, session="three", **event, cursor_version="2")
    assert "kelvin" in hook("read", pottery, session="four", **event, turn_id="1")
    assert "kelvin" in hook("session-start", pottery, session="five")
    assert "kelvin" not in hook("read", pottery, session="six", turn_id="1", tool_input={"file_path": "glaze/mix.py"})
    assert "is gone" not in ctx("agent", "--path", "kiln/heat.py").out


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"# Caf\xe9\n", "bad-source"),
        ("# Wide\n".encode("utf-16-le"), "bad-source"),
        (b"# Open\n\n```\ncode\n", "bad-source"),
        (b"# Torn\n\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "conflict-marker"),
    ],
)
def test_a_bad_file_is_a_finding_and_hides_no_other(ctx, pottery, content, code):
    write("docs/adr/0000-bad.md", content)
    for _ in range(2):  # With the caches cold, and warm.
        result = ctx.json("search", "larch")
        assert len(result["results"]) == 1
        assert "0000-bad.md" in result["warnings"][0]
        assert [(each["code"], each["path"]) for each in ctx.findings()] == [(code, "docs/adr/0000-bad.md")]
        time.sleep(0.11)
    assert ctx("show", "ADR-2").out == RECORDS[WOOD]
    write("docs/adr/0000-bad.md", "# Mended\n\nFine.\n")
    assert ctx.json("search", "mended")["warnings"] == ctx.findings() == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pipe, and a name that is not UTF-8")
def test_odd_files_hide_no_other(ctx, pottery):
    write(os.fsdecode(b"docs/adr/caf\xe9.md"), "# Coffee\n")
    os.mkfifo("docs/adr/pipe.md")
    result = ctx.json("search", "larch")
    assert (len(result["results"]), len(result["warnings"])) == (1, 2)
    assert ctx.codes("--against", "HEAD") == ["bad-source", "bad-source"]


def test_a_source_that_is_missing_or_not_checked_out_is_said(ctx, pottery):
    git("sparse-checkout", "set", ".context", ".claude")
    assert "docs/adr:1: a sparse checkout" in ctx.json("search", "larch")["warnings"][0]
    assert ctx.codes("--against", "HEAD") == ["bad-source"]
    git("sparse-checkout", "disable")
    shutil.rmtree("docs")
    assert "this source is not there" in ctx("agent").out


def test_two_records_with_one_number_are_a_warning(ctx, pottery):
    write("docs/adr/0002-coal.md", "# 2. Fire with coal\n\nDirty.\n")
    write("docs/adr/shop/0002-till.md", "# Use a till\n\nIt adds up.\n")
    assert ctx.codes() == ["duplicate-number"]
    assert "give the whole id" in ctx.refuses("show", "ADR-2")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_clone_cannot_have_files_outside_it_read(ctx, pottery, tmp_path, found):
    diary = write(tmp_path / "outside/diary.md", "# Diary\n\nPrivate.\n")
    Path("docs/adr/0009-link.md").symlink_to(diary)
    write(".ctxrc", read(".ctxrc") + "  - {path: ../outside, kind: learning}\n")
    commit()
    result = ctx.json("search", "private")
    assert result["results"] == []
    assert ["ctx trust" in warning for warning in result["warnings"]] == [True, True]
    assert found("larch")
    ctx("trust")
    assert found("private")


def test_a_source_around_the_roots_reads_nothing_twice(ctx, pottery, found):
    ctx("learning", "add", "Dry a week", *PARTS)
    write(".ctxrc", read(".ctxrc") + "  - {path: ., kind: learning}\n  - {path: docs/adr/, kind: decision}\n")
    assert len(found()) == 5


class TestLoss:
    @pytest.mark.parametrize("lose", [Path.unlink, lambda path: write(path, "")])
    def test_a_deleted_or_emptied_record_is_lost_until_that_is_owned(self, ctx, pottery, found, lose):
        [wood] = found("larch")
        lose(Path(WOOD))
        [finding] = ctx.json("validate", "--against", "HEAD", status=1)["findings"]
        assert (finding["code"], finding["path"]) == ("lost-entry", WOOD)
        assert "git restore" in finding["remedy"]
        ctx("remove", wood["id"], "--reason", "Never built")
        assert ctx.codes("--against", "HEAD") == []

    def test_a_record_may_be_moved_renamed_and_reworded(self, ctx, pottery):
        write("docs/adr/old/0001-gas.md", "# Gas, long ago\n\nNo more.\n")
        Path("docs/adr/0001-gas.md").unlink()
        Path(WOOD).rename("docs/adr/0004-larch.md")
        write("docs/adr/0003-solar.md", "# Lenses\n\nBetter.\n")
        Path("docs/adr/README.md").unlink()
        assert ctx.codes("--against", "HEAD") == []

    def test_a_merge_may_not_drop_the_other_sides_record(self, ctx, pottery):
        git("switch", "-qc", "side")
        write("docs/adr/0004-salt.md", "# Salt\n\nGlaze.\n")
        commit()
        git("switch", "-q", "main")
        commit()
        git("merge", "--no-commit", "-s", "ours", "side")
        assert ctx.codes("--against", "HEAD") == ["lost-entry"]

    @pytest.mark.parametrize("after", [str, commit])
    def test_the_stop_hook_tells(self, pottery, hook, after):
        hook("session-start", pottery)
        assert hook("stop", pottery) == ""
        Path(WOOD).unlink()
        after()
        assert "Fire with wood" in hook("stop", pottery)


class TestImportedToo:
    @pytest.fixture
    def copy(self, ctx, pottery, found):
        ctx("import", "docs/adr", "--apply")
        [hit] = found("larch")
        return hit["id"]

    def test_it_counts_once_and_the_copy_can_be_worked_on(self, ctx, copy, found):
        assert len(found()) == 4
        ctx("edit", "ADR-2", "--body", "Birch, really.")
        assert [hit["id"] for hit in found("wood", "birch")] == [copy]
        assert len(found()) == 4
        assert ctx.codes() == []

    def test_a_changed_record_takes_the_place_of_an_untouched_copy(self, ctx, copy, found):
        write(WOOD, RECORDS[WOOD].replace("Larch", "Birch"))
        assert [(hit["id"], hit["path"]) for hit in found("birch")] == [(copy, WOOD)]
        assert found("larch") == []
        assert "Birch" in ctx("show", copy).out
        write(WOOD, RECORDS[WOOD])
        assert [(hit["id"], hit["path"]) for hit in found("larch")] == [(copy, ".context/DECISIONS.md")]

    def test_where_both_have_changed_validate_says_so_even_from_its_cache(self, ctx, copy, found):
        ctx("edit", copy, "--body", "Oak.")
        ctx("digest", "DECISIONS.md", "--all", "--apply", "--yes")
        ctx("relink")
        time.sleep(0.11)
        assert ctx.codes() == ctx.codes() == []
        write(WOOD, RECORDS[WOOD].replace("Larch", "Birch"))
        assert ctx.codes() == ["changed-record"]
        assert [hit["id"] for hit in found("oak")] == [copy]
        write(WOOD, RECORDS[WOOD].replace("accepted", "rejected"))
        assert "Oak" not in ctx("agent").out

    def test_either_may_be_deleted(self, ctx, copy):
        commit()
        Path(WOOD).unlink()
        assert "lost-entry" not in ctx.codes("--against", "HEAD")
        git("restore", ".")
        write(".context/DECISIONS.md", "# Decisions\n")
        assert ctx.codes("--against", "HEAD") == []

    def test_a_log(self, ctx, repo, found):
        write("docs/decision-log.md", LOG)
        ctx("init")
        ctx("import", "docs/decision-log.md", "--apply")
        write("docs/decision-log.md", LOG + "\n### D-3: Rum\n\nNeat.\n")
        assert sorted(hit["title"] for hit in found()) == ["D-1: Tea", "D-2: Milk", "D-3: Rum"]


def test_an_add_offers_no_command_that_a_similar_record_would_refuse(ctx, pottery):
    said = ctx("learning", "add", "Larch ash makes a glaze", "-c", "Wood", "-l", "Larch is cheap", "-a", "Fire it").out
    assert said.endswith("    edit its file: docs/adr/0002-wood.md:1\n")
    assert "ctx " not in said
