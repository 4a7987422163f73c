import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from ctx_knowledge.graph.classes import class_of
from tests.support import CTX, commit, git, read, write

GRAPH = ".ctx-cache/graph.sqlite"


def dump():
    with closing(sqlite3.connect(GRAPH)) as database:
        return [
            sorted(database.execute(f"SELECT * FROM {table}")) for table in ("edges", "touches", "symbols", "commits")
        ]


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("test", "a_test.go spec/a.rb src/__tests__/a.js a.spec.ts test_a.py src/FooTest.java conftest.py"),
        ("code", "setup.py src/contest.py src/latest.go cmd/main.rs"),
        ("config", "Dockerfile .gitignore main.tf chart/values.yaml requirements.txt go.mod"),
        ("doc", "README LICENSE specs/pages.md"),
        ("data", "a.csv logo.png tests/fixtures/a.json"),
        ("other", "a.xyz bin/run"),
    ],
)
def test_classes(kind, paths):
    assert {class_of(path) for path in paths.split()} == {kind}


@pytest.mark.parametrize("layer", [None, "guess"])
def test_the_schema_refuses_an_edge_without_evidence(ctx, layer):
    ctx("graph", "build")
    with closing(sqlite3.connect(GRAPH)) as database, pytest.raises(sqlite3.IntegrityError):
        database.execute("INSERT INTO edges VALUES ('a', 'b', ?, 1)", [layer])


def test_an_incremental_build_equals_a_fresh_one(ctx, change, here):
    write("src/app.py", "import lib\n\ndef run(): ...\n")
    for _ in range(2):
        change("src/app.py", "src/lib.py", "src/gone.py", "ü b.md")
    ctx("graph", "build")
    git("mv", "src/lib.py", "src/core.py")
    git("rm", "src/gone.py")
    commit()
    change("src/lib.py", "src/app.py")
    assert ctx.json("graph", "build")["read"] == 3
    incremental = dump()
    assert ("src/app.py", "src/core.py", "git_cochange", 2) in incremental[0]
    (here / GRAPH).unlink()
    ctx("graph", "build")
    assert dump() == incremental
    git("reset", "--hard", "HEAD~2")
    assert ctx.json("graph", "build")["commits"] == 2


def test_who_names_the_roots(ctx, here):
    write("backend/a.py", "def one(): ...\n")
    write("scripts/b.py", "def two(): ...\n")
    write("node_modules/x/c.js", "")
    report = ctx.json("graph", "build")
    assert (report["roots_from"], report["roots"], report["artifacts"]) == ("disk", ["backend", "scripts"], 2)
    git("init", "-q")
    assert "source roots, from git: none found" in ctx("graph", "build").out
    git("add", "backend", "scripts")
    write(".ctxrc", "source_roots: [backend]\n")
    report = ctx.json("graph", "build")
    assert (report["roots_from"], report["symbols"], report["history"]) == (".ctxrc", 1, "none: there are no commits")


def test_files_that_cannot_be_read_are_counted(ctx, repo, tmp_path):
    for name, text in (("bad.py", "def ("), ("binary.py", "\0"), ("huge.py", "#" * 2**21), ("a.rb", "def x; end")):
        write(name, text)
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    (repo / "module").mkdir()
    git("add", "*.py", "a.rb")
    report = ctx.json("graph", "build")
    assert [report[key] for key in ("artifacts", "syntax_errors", "binary_or_huge", "no_extractor")] == [5, 1, 2, 1]
    assert "defines" not in ctx("graph", "show", "a.rb").out
    assert ctx.json("graph", "status")["stale"] == []


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "worktree"])
def test_clones_that_lack_history_say_so(ctx, change, repo, tmp_path, monkeypatch, option):
    change("a.txt", "b.txt")
    git("mv", "a.txt", "c.txt")
    change("c.txt", "b.txt")
    change("c.txt", "b.txt")
    git("config", "uploadpack.allowFilter", "true")
    other = tmp_path / "other"
    git(*(["worktree", "add", other] if option == "worktree" else ["clone", option, repo.as_uri(), other]))
    monkeypatch.chdir(other)
    ctx("graph", "build")
    answer = ctx.json("graph", "read", "c.txt")
    assert answer["related"][0]["path"] == "b.txt"
    assert any("history is partial" in note for note in answer["notes"]) == (option != "worktree")


def test_a_question_is_answered_in_full_while_a_build_holds_the_graph(ctx, change, related):
    change("a.txt", "b.txt")
    ctx("graph", "build")
    change("a.txt", "c.txt")
    with closing(sqlite3.connect(GRAPH, isolation_level=None)) as other_build:
        other_build.execute("BEGIN IMMEDIATE")
        assert list(related("a.txt")) == ["c.txt", "b.txt"]
    assert ctx.json("graph", "status")["commits"] == 1


def edited(path):
    payload = json.dumps({"tool_input": {"file_path": os.path.abspath(path)}})  # noqa: PTH100
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *CTX[1:], "hook", "post-edit"],
        input=payload,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "typer" not in done.stderr


def test_status_names_stale_files_until_a_hook_or_a_question_has_seen_them(ctx, change, related):
    change("a.py", "lib/b.py")
    ctx("graph", "build")
    os.utime("a.py", (1, 1))
    assert ctx.json("graph", "status")["stale"] == []
    write("a.py", "import lib.b\n\ndef fresh(): ...\n")
    assert ctx.json("graph", "status")["stale"] == ["a.py"]
    edited("a.py")
    status = ctx.json("graph", "status")
    assert (status["stale"], status["symbols"]) == ([], 1)

    write("a.py", read("a.py").replace("fresh", "newer"))
    assert ctx.json("graph", "status")["stale"] == ["a.py"]
    assert ctx.json("graph", "show", "a.py")["symbols"][0]["name"] == "newer"
    assert "imports this" in related("lib/b.py")["a.py"]["reason"]
    assert ctx.json("graph", "status")["stale"] == []
    edited(write("new.py", ""))
    assert not ctx.json("graph", "read", "new.py")["known"]


SOURCES = {
    "go": (
        {"cmd/main.go": 'package main\nimport ("fmt"; "ex.test/m/pkg/util")\nconst Max = 1\ntype Id = int\n'
         "type T struct{}\nfunc (t T) Run() { util.Help() }\n", "pkg/util/util.go": "package util\nfunc Help() {}\n"},
        "Max Id T Run",
    ),
    "ts": (
        {"web/a.ts": "import {Help} from './lib/b.js'\nexport const max = 1\ntype Id = number\nenum E {A}\n"
         "interface I {}\nclass T { run() { Help() } }\n", "web/lib/b.tsx": "export function Help() { return <p/> }\n"},
        "max Id E I T run",
    ),
    "js": (
        {"a.js": "const b = require('./b')\nfunction run() { b.Help() }\n", "b/index.js": "function Help() {}\n"},
        "b run",
    ),
    "rust": (
        {"src/lib.rs": "mod util;\nconst MAX: u8 = 1;\nstruct T;\nimpl T { fn run() { util::Help() } }\n",
         "src/util.rs": "pub fn Help() {}\n"},
        "MAX T run",
    ),
    "java": (
        {"src/a/T.java": "import b.Util;\nrecord R() {}\n"
         "class T { static final int MAX = 1;\nvoid run() { Util.Help(); } }",
         "src/b/Util.java": "class Util { static void Help() {} }"},
        "R MAX T run",
    ),
    "python": (
        {"src/p/a.py": "from . import b\nMAX = 1\nclass T:\n    def run(self): b.Help()\n",
         "src/p/b.py": "def Help(): ...\n"},
        "MAX T T.run",
    ),
}  # fmt: skip


@pytest.mark.parametrize("language", SOURCES)
def test_symbols_imports_and_callers(ctx, related, language):
    files, names = SOURCES[language]
    user, used = (write(path, text).as_posix() for path, text in files.items())
    ctx("graph", "build")
    assert sorted(symbol["name"] for symbol in ctx.json("graph", "show", user)["symbols"]) == sorted(names.split())
    assert "imported here" in related(user)[used]["reason"]
    found = ctx.json("symbol", "Help")
    assert ([s["path"] for s in found["definitions"]], [s["path"] for s in found["callers"]]) == ([used], [user])
    assert "matched by name" in ctx("symbol", "Help").out


def test_twelve_symbols_are_listed(ctx):
    write("a.py", "".join(f"def f{n}(): ...\n" for n in range(15)))
    ctx("graph", "build")
    assert "f11:12 and 3 more" in ctx("graph", "show", "a.py").out
