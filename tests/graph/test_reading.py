import gzip
import subprocess
import sys

import pytest

from tests.support import PARTS, TOP, commit, git, read, write


def test_history_follows_renames_and_weighs_down_noise(ctx, change, related):
    for number in range(8):
        change("LOG", f"other/{number}.txt")
    for _ in range(2):
        change("LOG", "old/a.txt", "far/partner.txt")
    for _ in range(3):
        change("old/a.txt", "LOG", *(f"bulk/{number}.txt" for number in range(30)))
    git("mv", "old", "new")
    commit()
    ctx("graph", "build")
    first = next(iter(related("new/a.txt").values()))
    assert first == {"path": "far/partner.txt", "layer": "git_cochange", "reason": "changed together in 2 of 6 commits"}
    assert ctx.json("graph", "read", "new/a.txt", "--limit", "3")["omitted"] == 29


@pytest.mark.parametrize("limit", [1, 2, 3, 4, 6, 20])
def test_a_limit_cuts_the_whole_ranking_and_changes_no_line_of_it(ctx, change, limit):
    change("a/main.txt", *(f"bulk/{number}.txt" for number in range(200)))
    change("bulk/0.txt")
    for partner in ("b/one.txt", "c/two.txt", "d/three.txt"):
        change("a/main.txt", partner)
    whole = ctx.json("graph", "read", "a/main.txt", "--limit", "0")["related"]
    cut = ctx.json("graph", "read", "a/main.txt", "--limit", str(limit))
    assert [line["path"] for line in whole[:4]] == ["d/three.txt", "c/two.txt", "b/one.txt", "bulk/1.txt"]
    assert (cut["related"], cut["omitted"]) == (whole[:limit], 203 - limit)


def test_a_wide_layer_buries_no_other(ctx, change, related):
    ctx("init")
    change(*(f"wide/{number}.txt" for number in range(40)))
    change("src/a.py", "partner.txt")
    write("checks/test_all.py", "CROSSCUTTING_SCOPE = ('src/',)\n")
    ctx("task", "add", "Work", "--id", "W-1", "--surface", "src/a.py", "--scope", "wide,src/*.py")
    ctx("learning", "add", "Mind the gap", *PARTS, "--surface", "src/a.py")
    commit()
    ctx("graph", "build")
    assert ctx.json("graph", "build")["read"] == 0
    lines = related("src/a.py", "--limit", "4")
    assert [line["layer"] for line in lines.values()] == [
        "declared_crosscutting",
        "declared_scope",
        "declared_scope",
        "git_cochange",
    ]
    assert ctx.json("graph", "read", "src/a.py")["knowledge"][0]["title"] == "Mind the gap"
    assert len(ctx("graph", "read", "src/a.py").out) < 1024
    report = ctx.json("packet", "W-1")
    assert [line["path"] for line in report["tests"]] == ["checks/test_all.py"]
    assert "partner.txt" in [line["path"] for line in report["files"]]


def test_unknown_is_not_unrelated(ctx, ferry):
    out = ctx("graph", "read", "nowhere.py").out
    assert "unknown, not unrelated" in out
    assert "ctx graph build" in out


@pytest.fixture
def suite(repo):
    write("app/direct.py", "def value():\n    return 1\n")
    write("app/deep.py", "def value():\n    return 2\n")
    write("app/tool.py", "from deep import value\n\nprint(value())\n")
    write("app/lonely.py", "")
    write("tests/test_in.py", "def test_it():\n    assert __import__('app.direct').direct.value() == 1\n")
    write(
        "tests/test_out.py",
        "import subprocess, sys\n\ndef test_it():\n"
        "    assert subprocess.check_output([sys.executable, 'app/tool.py']).strip() == b'2'\n",
    )
    write("tests/test_named.py", "import app.lonely\n\ndef test_it():\n    assert app.lonely\n")
    write(".gitignore", "__pycache__\n")
    commit()
    return lambda *options: subprocess.run([sys.executable, "-m", "pytest", "-q", *options], check=True)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_observing_sees_subprocesses(ctx, suite, related, workers):
    suite("--ctx-observe", "-n", workers)
    assert ctx.json("graph", "build")["observed"] == "whole"
    for module, test in (("deep", "out"), ("direct", "in")):
        [line] = related(f"app/{module}.py", "--affects").values()
        assert (line["path"], line["layer"]) == (f"tests/test_{test}.py", "observed_coverage")


def test_the_selection_errs_towards_more(ctx, suite):
    suite("--ctx-observe", "tests/test_out.py")
    ctx("graph", "build")
    write("README.md", "Prose.")
    assert ctx("graph", "tests", "--changed").out == ""
    write("app/deep.py", "")
    write("app/lonely.py", "x = 1\n")
    commit()
    assert ctx("graph", "tests", "--changed", "HEAD~1").out == "tests/test_named.py\ntests/test_out.py\n"
    write("app/direct.py", "")
    selection = ctx("graph", "tests", "--changed")
    assert (selection.out.count("\n"), "none is known to cover app/direct.py" in selection.err) == (3, True)


def test_the_plugin_does_nothing_when_off(suite, here):
    write("tests/test_off.py", "import sys\n\ndef test_it():\n    assert 'coverage' not in sys.modules\n")
    suite("tests/test_off.py")
    assert not (here / ".ctx-cache").exists()


def test_snapshots(ctx, suite, change, here):
    for _ in range(2):
        change("a.txt", "b.txt")
    ctx("graph", "build")
    ctx("graph", "snapshot", "v1")
    assert "exists" in ctx.refuses("graph", "snapshot", "v1")
    assert "plain file name" in ctx.refuses("graph", "snapshot", "../v1")
    change("a.txt", "b.txt")
    ctx("graph", "build")
    assert ctx("graph", "diff", "v1", "now").out == "0 appeared, 0 vanished\n"

    suite("--ctx-observe", "-k", "test_in")
    write("app/tool.py", "")
    ctx("graph", "build")
    first, *rest = ctx("graph", "diff", "v1", "now").out.splitlines()
    assert all(text in first for text in ("observed_coverage is absent", "partial: 1 of 3"))
    assert "- inferred_import app/tool.py app/deep.py" in rest
    write(".context/snapshots/v2.json.gz", gzip.compress(b'{"format": 2}'))
    assert "upgrade" in ctx.refuses("graph", "diff", "v1", "v2")


def test_the_documentation_gate(ctx, root):
    write(
        ".ctxrc", "documented:\n- {doc: CLI.md, source: 'src/*.py', pattern: 'def cmd_(\\w+)', mention: 'run {name}'}\n"
    )
    write("src/a.py", "def cmd_go(): ...\ndef cmd_stop(): ...\n")
    write("CLI.md", "You run\ngo, or run stopwatch.\n")
    ctx("task", "add", "Ship")
    assert [finding["message"] for finding in ctx.findings()] == ['"run stop", from src/a.py, is not mentioned']
    assert "undocumented" in ctx.refuses("task", "complete", "Ship")
    write("CLI.md", "`run go`, `run stop`\n")
    ctx("task", "complete", "Ship")
    write("src/a.py", "")
    assert "finds no name" in ctx.findings()[0]["message"]


@pytest.mark.parametrize("name", ["tests/expected.md", "expected.txt"])
def test_a_document_that_a_test_may_read_selects_everything(ctx, suite, name):
    ctx("graph", "build")
    write(name, "Input.")
    assert ctx("graph", "tests", "--changed").out.count("\n") == 3


def test_a_change_outside_the_project_selects_everything(ctx, suite, monkeypatch):
    monkeypatch.chdir(write("tests/.ctxrc", "").parent)
    commit()
    ctx("graph", "build")
    write("../app/deep.py", "")
    assert ctx.json("graph", "tests")["unexplained"] == ["../app/deep.py"]


@pytest.mark.parametrize("edges", ['[["a", 1, "git_cochange", 2]]', '[["a", "b", 2]]', "7"])
def test_a_snapshot_that_is_wrong_inside(ctx, repo, edges):
    document = f'{{"format": 1, "completeness": {{}}, "edges": {edges}}}'
    write(".context/snapshots/v1.json.gz", gzip.compress(document.encode()))
    assert "damaged" in ctx.refuses("graph", "diff", "v1")


def test_the_start_file_observes_as_the_import_line_does(here, monkeypatch):
    """Python 3.15 and later resolve this name and call it. `-S` keeps the import line from running here."""
    startup = TOP / "src" / "startup"
    entry_point = read(startup / "_ctx_observe.start").strip()
    script = f"import pkgutil; pkgutil.resolve_name({entry_point!r})(); import loaded"
    write("loaded.py", "")
    monkeypatch.setenv("PYTHONPATH", str(startup))
    monkeypatch.delenv("CTX_OBSERVED_RECORD", raising=False)
    subprocess.run([sys.executable, "-S", "-c", script], check=True)
    monkeypatch.setenv("CTX_OBSERVED_RECORD", str(here / "record"))
    monkeypatch.setenv("CTX_OBSERVED_TOP", str(here))
    subprocess.run([sys.executable, "-S", "-c", script], check=True)
    assert str(here / "loaded.py") in read("record").splitlines()
