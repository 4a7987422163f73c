"""The memory learns from the commits and files that cite it."""

import shutil

import pytest

from ctx_knowledge.recall.citations import first_lines, names_in, numbers_of
from tests.support import PARTS, commit, git, read, write

DECISIONS = """# Decisions

## ADR-001: Paper charts

**Status**: Superseded by ADR-002

## ADR-002: Plotter

It is on the bridge.
"""


def head():
    return git("rev-parse", "--short=7", "HEAD").stdout.strip()


@pytest.fixture
def cited(ctx):
    def look(name):
        found = ctx.json("show", name)["cited"]
        return [item["subject"] for item in found["commits"]] + [f"{f['path']}:{f['line']}" for f in found["files"]]

    return look


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ctx: L-7dwpvrdg, D-ntnmik6x", "l-7dwpvrdg d-ntnmik6x"),
        ("see l-7DWPVRDG.", "l-7dwpvrdg"),
        ("XL-7dwpvrdg d-flex non-L-7dwpvrdg", ""),
        ("ADR-12, adr 0013, ADR_014, docs/adr/0015-a-slug.md, ADR #16", "adr12 adr13 adr14 adr15 adr16"),
        ("ADR-12/13; ADRs 14 and 15; ADR-0016, 0017", "adr12 adr13 adr14 adr15 adr16 adr17"),
        ("ADR-12, 30 files", "adr12"),
        ("ADR-12.3", "adr12 adr12.3"),
        ("quadr 12, ADR-12x, RFC 12", ""),
        ("D4 and D-5, but not d6 or a.py#D7", "d4 d5"),
    ],
)
def test_how_a_citation_may_be_written(text, names):
    assert names_in(text, ["adr", "d"]) == set(names.split())


def test_the_line_of_a_citation():
    assert first_lines("İİİİİİİİ\r\nADR-1\r\n\r\nADR-2 ADR-1", ["adr"]) == {"adr1": 2, "adr2": 4}


@pytest.mark.parametrize(
    ("in_title", "origin", "names"),
    [
        ("adr7", "", "adr7"),
        ("7", "", "adr7 decision7"),
        ("", "docs/decisions/0007-charts.md", "adr7 decision7"),
        ("", "rfcs/0007-charts.md", "adr7 decision7 rfc7"),
        ("adr7", "rfcs/0007-charts.md", "adr7 decision7 rfc7"),
        ("adr7", "rfcs/0017-charts.md", "adr7"),
        ("", "docs/AgDR-0007-charts.md", "agdr7"),
        ("", "docs/2026-01-07-charts.md", ""),
        ("", "docs/oauth2-flows.md", ""),
    ],
)
def test_the_numbers_of_a_decision(in_title, origin, names):
    assert numbers_of("decision", in_title, origin) == set(names.split())


def test_a_trailer_ties_an_entry_to_the_files_and_words_of_its_commit(memory, repo, boat):
    commit()
    write("src/k.py", "")
    commit(f"Check the locker inventory on departure\n\nCtx: {memory.id('Flares')}")
    assert memory.reasons(paths=["src/k.py"]) == [("Flares expire", f"cited by {head()}, which changed src/k.py")]
    assert memory.clear(paths=["src/k.py"]) == ["Flares expire"]
    assert memory.reasons("Print the locker inventory") == [("Flares expire", f"cited by the similar commit {head()}")]
    assert memory.titles("Print the locker") == []


def test_a_citation_in_a_file_counts_before_it_is_committed_and_for_its_folder_after(memory, repo, boat):
    write("src/k.py", f"# Because of {memory.id('Flares')}.\n")
    expected = [("Flares expire", "cited in src/k.py")]
    assert memory.reasons(paths=["src/k.py"]) == expected
    git("add", "src")
    git("commit", "-m", "One")
    assert (memory.reasons(paths=["src"]), memory.reasons(paths=["src/m.py"])) == (expected, [])


def test_a_record_that_is_cited_everywhere_is_not_clear_for_one_file(memory, repo, boat):
    write(".context/DECISIONS.md", DECISIONS)
    commit()
    write("k0.py", "# ADR-2\n")
    assert memory.clear(paths=["k0.py"]) == ["ADR-002: Plotter"]
    for number in range(12):
        write(f"k{number}.py", "# ADR-2\n")
    commit()
    assert (memory.titles(paths=["k0.py"]), memory.clear(paths=["k0.py"])) == (["ADR-002: Plotter"], [])


def test_a_citation_follows_supersession_and_replacement(ctx, memory, cited, repo, boat, root):
    write("k.py", f"# {memory.id('Flares')}\n")
    commit()
    ctx("supersede", "Flares expire", "--by", "Bilge pump clogs")
    assert memory.reasons(paths=["k.py"]) == [("Bilge pump clogs", "cited in k.py")]
    pump = memory.id("Bilge")
    without_pump = read(root).replace(
        "Bilge pump clogs\n\nHair", f"Merged\n\nBoth.\n\n- Replaces: {pump}\n\n## Rest\n\nHair"
    )
    write(root, without_pump)
    assert memory.reasons(paths=["k.py"]) == [("Merged", "cited in k.py")]
    assert cited("Merged") == ["k.py:1"]


@pytest.mark.parametrize(
    ("last_mark", "of_the_first"), [("", ["Early", "k.py:3"]), ("ADR-1", ["Early", "Late", "k.py:1"])]
)
def test_each_of_a_chain_or_loop_has_the_citations_of_those_before_it(cited, repo, last_mark, of_the_first):
    marks = {1: "ADR-2", 2: "ADR-3", 3: last_mark}
    statuses = {number: f"Superseded by {mark}" if mark else "Accepted" for number, mark in marks.items()}
    records = [f"## ADR-{number}: Rig {number}\n\n**Status**: {status}\n\n" for number, status in statuses.items()]
    write(".context/DECISIONS.md", "".join(["# Decisions\n\n", *records]))
    write("k.py", "# ADR-3\n# ADR-2\n# ADR-1\n")
    commit("Early\n\nCtx: ADR-1, ADR-2")
    write("m.py", "")
    commit("Late\n\nCtx: ADR-3")
    assert sorted(cited("ADR-1")) == of_the_first
    assert sorted(cited("ADR-3")) == ["Early", "Late", "k.py:1"]


def test_a_number_in_the_question_leads_to_the_live_record(memory, boat):
    write(".context/DECISIONS.md", DECISIONS)
    assert memory.reasons("Does adr 1 still hold for winch grease?")[0][:2] == (
        "ADR-002: Plotter",
        "named in the question",
    )


def test_records_that_supersede_each_other_lead_nowhere(memory, boat):
    write(".context/DECISIONS.md", DECISIONS + "\n**Status**: Superseded by ADR-001\n")
    assert memory.titles("ADR-1") == []


def test_an_imported_record_has_the_number_and_history_of_its_file(ctx, memory, cited, repo, boat):
    commit()
    write("docs/adr/0007-charts.md", "# Paper charts\n\nThis is ADR 7. Keep them dry.\n")
    write("k.py", "")
    commit()
    first = head()
    write("m.py", "\n# See ADR-0007.\n")
    commit()
    ctx("import", "docs/adr", "--kind", "decision", "--apply")
    assert memory.reasons(paths=["k.py"]) == [("ADR-0007: Paper charts", f"committed with k.py in {first}")]
    assert cited("ADR-7") == ["m.py:2"]


def test_show_says_where_an_entry_was_cited_beside_its_exact_text(ctx, memory, repo, boat, monkeypatch):
    id = memory.id("Flares")
    text = ctx("show", id).out
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-04T12:00:00Z")
    write("k.py", f"\n# {id}\n")
    write("m.py", "")
    commit(f"Stock \x1b[31mflares\n\nCtx: {id}")
    write("m.py", f"# {id}, not yet committed\n")
    write("untracked.py", f"# {id}\n")
    shown = ctx("show", id)
    assert shown.out == text
    assert shown.err == f"{id} is cited in:\n  commit {head()} 2026-03-04 Stock \\u001b[31mflares\n  k.py:2\n  m.py:1\n"


def test_rewritten_history_and_other_branches_are_noticed(memory, cited, repo, boat):
    commit()
    write("k.py", f"# {memory.id('Flares')}\n")
    commit(f"One {memory.id('Flares')}")
    both = [f"One {memory.id('Flares')}", "k.py:1"]
    assert cited("Flares expire") == both
    git("switch", "-qc", "other", "HEAD~")
    assert cited("Flares expire") == []
    git("switch", "-q", "main")
    assert cited("Flares expire") == both
    git("commit", "--amend", "-m", "Reworded")
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "-q", "--prune=now")
    assert cited("Flares expire") == ["k.py:1"]


def test_a_shallow_clone_says_so_until_it_is_deepened(memory, cited, repo, boat, monkeypatch):
    commit(f"Old {memory.id('Flares')}")
    commit("New")
    git("clone", "-q", "--depth=1", repo.as_uri(), repo.parent / "clone")
    monkeypatch.chdir(repo.parent / "clone")
    assert cited("Flares expire") == []
    assert memory.retrieved("flares").notes == [
        "this is a shallow clone, so citations in older commits were not looked at"
    ]
    git("fetch", "-q", "--unshallow")
    assert (cited("Flares expire"), memory.retrieved("flares").notes) == ([f"Old {memory.id('Flares')}"], [])


def test_the_users_git_settings_and_odd_names_change_nothing(memory, cited, repo, boat):
    settings = {"log.showSignature": "true", "color.ui": "always", "diff.noprefix": "true", "format.pretty": "email"}
    for name, value in (settings | {"i18n.logOutputEncoding": "UTF-16", "diff.external": "false"}).items():
        git("config", name, value)
    write("a b/é 茶.py", f"# {memory.id('Flares')}\n")
    commit(f"commit 茶\n\n:100644 {memory.id('Flares')}")
    assert cited("Flares expire") == ["commit 茶", "a b/é 茶.py:1"]


def test_a_project_inside_a_repository_keeps_to_its_own_numbers(memory, cited, repo, monkeypatch):
    write("deck/.context/DECISIONS.md", DECISIONS)
    write("deck/k.py", "# ADR-2\n")
    commit("Ours, ADR-2")
    write("galley/k.py", "# ADR-2\n")
    commit("Theirs, ADR-2")
    monkeypatch.chdir("deck")
    assert cited("ADR-2") == ["Ours, ADR-2", "k.py:1"]


def test_without_git_on_the_path_the_words_remain(memory, repo, boat, monkeypatch):
    commit()
    monkeypatch.setenv("PATH", "")
    retrieved = memory.retrieved("winch grease")
    assert [hit.entry.title for hit in retrieved.found] == ["Winch grease freezes"]
    [note] = retrieved.notes
    assert note.startswith("citations and history may be missing: git is not on PATH")


def test_a_repository_with_no_commit(memory, boat, here):
    git("init", "-q")
    assert (memory.titles("winch grease"), memory.retrieved("winch").notes) == (["Winch grease freezes"], [])


@pytest.mark.parametrize("damage", ["deleted", "garbage", "half"])
def test_a_bad_index_of_citations_costs_only_time(memory, cited, repo, boat, damage):
    commit(f"One {memory.id('Flares')}")
    before = cited("Flares expire")
    index = repo / ".ctx-cache/citations.sqlite"
    data = index.read_bytes()
    write(index, data[:8192] + b"\xff" * (len(data) - 8192))
    if damage == "garbage":
        write(index, b"garbage" * 999)
    if damage == "deleted":
        shutil.rmtree(index.parent)
    assert cited("Flares expire") == before == [f"One {memory.id('Flares')}"]


def test_the_words_beside_a_citation_order_entries_and_follow_the_file(memory, repo, boat):
    boat("## Port pump\n\nIt leaks.\n", "## Spare pump\n\nIt leaks.\n")
    port, spare = memory.id("Port pump"), memory.id("Spare pump")
    for galley, engine, first in ((port, spare, "Port pump"), (spare, port, "Spare pump")):
        write("k.py", f"# {galley}\ndef drain_galley(): ...\n\n\n# {engine}\ndef cool_engine(): ...\n")
        commit()
        assert memory.titles("galley pump leaks")[0] == first
    assert memory.titles("galley") == []


def test_the_first_commit_of_a_repository_is_noticed(ctx, root):
    git("init", "-q")
    id = ctx.json("learning", "add", "Reef early", *PARTS)["id"]
    assert ctx.json("show", id)["cited"] == {"commits": [], "files": [], "omitted": 0, "notes": []}
    commit(f"Shorten sail\n\nCtx: {id}")
    assert [cited["subject"] for cited in ctx.json("show", id)["cited"]["commits"]] == ["Shorten sail"]
