import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctx_knowledge.checks import search_worker, timed_search
from tests.support import commit, git, write

ENDLESS = r"(\w+\s*)+;"
PROSE = "this is an ordinary line with a good many words in it\n"


def document(*pairs):
    write(".ctxrc", json.dumps({"documented": [{"doc": "README.md", **pair} for pair in pairs]}))


def said(ctx):
    return [(found["code"], found["severity"], found["message"]) for found in ctx.findings()]


def unchecked(why, severity="error", doc="README.md"):
    return ("unchecked", severity, f"could not check the names that {doc} must mention: {why}")


def undocumented(name, origin):
    return ("undocumented", "error", f'"{name}", from {origin}, is not mentioned')


@pytest.fixture(autouse=True)
def sources(root):
    write("README.md", "Run `tool  moor`, tool\nsail-by or (tool rig).\n")
    write("src/moor.py", "def cmd_moor(): ...\r\ndef cmd_sail(): ...\r\n")
    write("src/deep/rig.py", "def cmd_rig(): ...\ndef cmd_übung(): ...\n")


def test_names_come_from_a_pattern_the_files_or_a_list(ctx):
    document(
        {"source": "src/**/*.py", "pattern": r"^def cmd_(\w+).*\.$", "mention": "tool {name}"},
        {"source": "./src/*/*.py"},
        {"names": ["(tool rig)", "ool", "`"]},
    )
    assert said(ctx) == [
        undocumented("tool übung", "src/deep/rig.py"),
        undocumented("tool sail", "src/moor.py"),
        undocumented("ool", ".ctxrc"),
        undocumented("`", ".ctxrc"),
    ]


@pytest.mark.parametrize(
    ("glob", "why"),
    [
        ("src/**.py", "has `**` inside a name"),
        (".", "is a folder"),
        ("./", "is a folder"),
        ("C:/src/*.py", "is an absolute path"),
        ("src/*/../*.py", "has `..` after a wildcard"),
    ],
)
def test_a_bad_glob_fails_the_gate_and_says_why(ctx, glob, why):
    document({"source": glob})
    assert said(ctx) == [unchecked(f"`{glob}` {why}")]


def test_a_pattern_that_never_ends_is_stopped_in_any_thread(ctx, monkeypatch):
    monkeypatch.setattr(timed_search, "SECONDS", 2)
    write("src/moor.py", PROSE)
    document(*({"source": "src/*.py", "pattern": pattern} for pattern in ("ordinary", ENDLESS, "words")))
    with ThreadPoolExecutor() as pool:
        assert pool.submit(said, ctx).result() == [
            undocumented("ordinary", "src/moor.py"),
            unchecked("its pattern was still running after 2 seconds"),
            unchecked("its pattern was not tried, since an earlier one did not finish"),
        ]


def test_the_worker_ends_itself_if_nobody_does():
    request = json.dumps([[ENDLESS, [PROSE]]]).encode()
    command = [sys.executable, "-I", search_worker.__file__, "0.1"]
    done = subprocess.run(command, input=request, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, b"")


def test_a_pattern_too_large_to_compile():
    [answer] = timed_search.run_searches([timed_search.Search("a{99999999999}", ["a"])])
    assert answer.message == "its pattern is no regular expression: the repetition number is too large"


def test_no_process_is_started_without_a_pattern(ctx, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    document({"source": "src/*.py"})
    assert said(ctx) == []


def test_the_worker_imports_nothing_from_the_project(ctx, monkeypatch, here):
    write("json.py", "raise SystemExit(3)\n")
    monkeypatch.setenv("PYTHONPATH", str(here))
    document({"source": "src/*.py", "pattern": "moor"})
    assert said(ctx) == []


def test_a_loop_of_links(ctx):
    Path("src/loop.py").symlink_to("loop.py")
    Path("src/deep/up").symlink_to("..")
    document({"source": "src/**/*.py"}, {"source": "src/**/rig.py"})
    assert said(ctx) == [unchecked("this is a loop of symbolic links")]


@pytest.mark.parametrize(
    "pair",
    [
        {"source": "../private/*"},
        {"source": "linked/*"},
        {"source": "link*/*"},
        {"source": "src/*.txt", "pattern": r"\w+"},
        {"doc": "../private/diary.txt", "names": ["moor"]},
        {"doc": "src/note.txt", "names": ["moor"]},
    ],
)
def test_a_clone_cannot_have_outside_files_read(ctx, repo, pair):
    write("../private/diary.txt", "Confidential\n")
    Path("linked").symlink_to("../private")
    Path("src/note.txt").symlink_to("../../private/diary.txt")
    document(pair)
    commit()
    [finding] = ctx.findings()
    assert (finding["code"], finding["severity"]) == ("unchecked", "error")
    assert "leads out of the repository" in finding["message"]
    assert "`ctx trust`" in finding["remedy"]


def test_the_users_own_settings_may_name_outside_files(ctx, repo):
    write("../private/diary.txt", "")
    document({"source": "../private/*"})
    assert said(ctx) == [undocumented("diary", "../private/diary.txt")]


def test_a_source_that_a_sparse_checkout_leaves_out_is_no_error(ctx, repo):
    document({"source": "src/*.py"})
    commit()
    git("sparse-checkout", "set", ".context")
    assert said(ctx) == [unchecked("a sparse checkout leaves files out", "warning")]
