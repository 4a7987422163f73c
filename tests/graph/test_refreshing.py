"""The graph builds and refreshes itself, and is always what a build from nothing would give."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ctx_knowledge.graph.reach import reach_of
from ctx_knowledge.project.locate import find_project
from tests.support import PARTS, commit, git, write

GRAPH = Path(".ctx-cache/graph.sqlite")
OBSERVED = Path(".ctx-cache/observed.json")


def stored():
    with closing(sqlite3.connect(GRAPH)) as database:
        tables = ("edges", "touches", "symbols", "commits", "claims")
        return {table: sorted(database.execute(f"SELECT * FROM {table}")) for table in tables}


@pytest.fixture
def small(ctx, repo):
    write("lib/core.py", "def run(): ...\n")
    write("lib/user.py", "import core\n\ncore.run()\n")
    write("tests/test_core.py", "import core\n")
    write(".context/TASKS.md", "# Tasks\n\n- [ ] Refit #id:W-1\n  - Surface: `lib/core.py`, `lib/user.py`\n")
    commit()


@pytest.mark.parametrize(
    "question",
    ["graph read lib/core.py", "graph tests", "symbol run", "graph snapshot v1", "packet W-1", "view"],
)
def test_any_question_builds_it(ctx, small, question):
    assert ctx.json("graph", "status")["built"] is None
    ctx(*question.split())
    assert ctx.json("graph", "status")["layers"] == {"declared_surface": 1, "inferred_import": 2, "inferred_twin": 1}


def test_a_caller_in_a_hurry_does_not_start_the_first_build(ctx, small):
    reach = reach_of(find_project(), ["lib/core.py"], 10, build=False)
    assert (reach.tests, GRAPH.exists()) == ([], False)
    assert "until the graph is built" in reach.notes[0]
    ctx("graph", "build")
    assert [line.path for line in reach_of(find_project(), ["lib/core.py"], 10, build=False).tests] == [
        "tests/test_core.py"
    ]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_it_equals_a_fresh_build(ctx, small, seed):
    choose = random.Random(seed)
    names = ["lib/core.py", "lib/user.py", "lib/extra.py", "tests/test_core.py", "tests/test_extra.py", "a.md"]
    lines = ["import core", "import extra", "from user import x", "def one(): two()", "CROSSCUTTING_SCOPE = ['lib']"]

    def edit():
        write(choose.choice(names), "\n".join(choose.sample(lines, 2)))

    def delete():
        Path(choose.choice(names)).unlink(missing_ok=True)

    def claim():
        ctx("task", "set", "W-1", "--scope", ",".join(choose.sample([*names, "lib/*.py"], 2)))

    def observe():
        write(OBSERVED, json.dumps({"tests/test_core.py::test_it": choose.sample(names, 2)}))

    for _ in range(15):
        choose.choice([edit, edit, delete, claim, observe, commit, lambda: git("add", "-A")])()
        ctx("symbol", "run")
        refreshed = stored()
        GRAPH.rename("../kept")
        ctx("graph", "build")
        assert refreshed == stored()
        Path("../kept").replace(GRAPH)


def test_an_entry_relates_its_files_only_while_it_is_current(ctx, small, related):
    id = ctx.json("learning", "add", "Mind", *PARTS, "--surface", "lib/core.py,tests/test_core.py")["id"]
    assert related("lib/core.py")["tests/test_core.py"]["layer"] == "declared_anchor"
    ctx("stale", id, "--reason", "Old")
    assert related("lib/core.py")["tests/test_core.py"]["layer"] == "git_cochange"


@pytest.mark.parametrize("surface", ["*.py", "**/*.py", "**/*core.py"])
def test_a_rule_for_a_type_of_file_relates_none_of_them(ctx, small, related, surface):
    ctx("learning", "add", "Mind", *PARTS, "--surface", surface)
    assert related("lib/core.py")["tests/test_core.py"]["layer"] == "git_cochange"


def test_a_new_worktree_reads_only_what_differs(ctx, small, tmp_path, monkeypatch):
    write(OBSERVED, json.dumps({"tests/test_core.py::test_it": ["lib/user.py"]}))
    ctx("graph", "build")
    git("worktree", "add", tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    write("lib/core.py", "def walk(): ...\n")
    built = ctx.json("graph", "build")
    assert (built["read"], built["observed"]) == (1, "whole")
    from_sibling = stored()
    GRAPH.unlink()
    (tmp_path / "project" / GRAPH).unlink()
    assert ctx.json("graph", "build")["read"] == 4
    assert stored() == from_sibling


def test_unshallowing_is_noticed_though_head_stays(ctx, change, repo, related, tmp_path, monkeypatch):
    change("a.txt", "far/b.txt")
    git("mv", "a.txt", "c.txt")
    commit()
    change("c.txt")
    git("clone", "--depth=1", repo.as_uri(), tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    assert ctx.json("graph", "read", "c.txt")["notes"][0] == "history is partial: this clone is shallow"
    git("fetch", "--unshallow")
    assert ctx.json("graph", "read", "c.txt")["notes"] == []
    assert related("c.txt")["far/b.txt"]["reason"] == "changed together in 1 of 3 commits"


def test_signatures_in_the_log_are_not_taken_for_paths(ctx, change, related, tmp_path):
    change("a.txt", "far/b.txt")
    header, _, message = git("cat-file", "commit", "HEAD").stdout.partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----"
    signed = write(tmp_path / "commit", f"{header}\n{signature}\n\n{message}")
    git("reset", "--hard", git("hash-object", "-t", "commit", "-w", signed).stdout.strip())
    checker = write(tmp_path / "gpg", "#!/bin/sh\necho 'Rubbish signature' >&2\n")
    checker.chmod(0o755)
    git("config", "gpg.program", checker)
    git("config", "log.showSignature", "true")
    assert related("a.txt")["far/b.txt"]["reason"] == "changed together in 1 of 1 commit"


def run_sql(statement):
    with closing(sqlite3.connect(GRAPH, isolation_level=None)) as database:
        database.execute(statement)


DAMAGES = {
    "garbage": lambda: write(GRAPH, b"\xff" * 9000),
    "truncated": lambda: write(GRAPH, GRAPH.read_bytes()[:9000]),
    "empty": lambda: write(GRAPH, b""),
    "another version": lambda: run_sql("PRAGMA user_version = 7"),
    "no table": lambda: run_sql("DROP TABLE edges"),
    "no state": lambda: run_sql("DELETE FROM state"),
    "wrong state": lambda: run_sql("UPDATE state SET json = '[1]'"),
    "wrong size": lambda: run_sql("UPDATE commits SET size = 0"),
    "wrong line": lambda: run_sql("UPDATE symbols SET line = 'x'"),
    "wrong imports": lambda: run_sql("UPDATE artifacts SET imports = '{'"),
    "no artifacts": lambda: run_sql("DELETE FROM artifacts"),
    "no edges": lambda: run_sql("DELETE FROM edges"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_graph_changes_no_answer(ctx, small, damage):
    questions = ["graph show lib/core.py", "graph read lib/core.py --affects", "symbol run", "packet W-1"]
    expected = [ctx(*question.split()).out for question in questions]
    for question, answer in zip(questions, expected, strict=True):
        DAMAGES[damage]()
        assert ctx(*question.split()).out == answer
        GRAPH.unlink()
        ctx("graph", "build")
    for command in ("graph status", "graph build", "view"):
        DAMAGES[damage]()
        ctx(*command.split())
        GRAPH.unlink()
        ctx("graph", "build")


@pytest.mark.parametrize("damage", ["truncated", "no table", "wrong state", "wrong imports"])
def test_a_siblings_damage_is_not_inherited(ctx, small, tmp_path, monkeypatch, damage):
    expected = ctx("graph", "show", "lib/core.py").out
    DAMAGES[damage]()
    git("worktree", "add", tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    git("add", write("far/new.md", ""))
    assert ctx("graph", "show", "lib/core.py").out == expected


@pytest.mark.parametrize("text", ["\xff", '{"a', "[]", '{"a::b": 1}', '{"a::b": [["c"]]}', "[" * 100_000], ids=len)
def test_a_damaged_record_of_test_runs_is_named(ctx, small, text):
    write(OBSERVED, text)
    [note] = ctx.json("graph", "read", "lib/core.py")["notes"]
    assert note.startswith("observed coverage is none: the record of test runs is damaged")


def test_a_cache_that_cannot_be_written_stops_only_a_build(ctx, small):
    expected = ctx("graph", "show", "lib/core.py").out
    shutil.rmtree(".ctx-cache")
    GRAPH.mkdir(parents=True)
    assert ctx("graph", "show", "lib/core.py").out == expected
    assert "cannot write the graph" in ctx.refuses("graph", "build")
