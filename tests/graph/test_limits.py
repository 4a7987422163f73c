"""What the graph cannot or may not look at, it says so of."""

from pathlib import Path

import pytest

from tests.support import commit, git, write

QUESTIONS = ["graph build", "graph status", "graph read app/a.py", "symbol one", "graph snapshot v1", "graph diff v1"]


def answers(ctx, questions):
    return {question: "".join(ctx(*question.split())[1:]) for question in questions}


def silent_on(cause, ctx, questions=QUESTIONS):
    return [question for question, answer in answers(ctx, questions).items() if cause not in answer]


@pytest.fixture
def project(repo):
    write("app/a.py", "def one(): ...\n")
    write("far/test_b.py", "import a\n")
    commit()


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("PATH", "", "git is not on PATH"), ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "another owner")],
)
def test_where_git_cannot_be_asked(ctx, project, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    assert silent_on(cause, ctx) == []
    assert cause in ctx.refuses("graph", "tests")
    assert ctx.json("symbol", "one")["definitions"][0]["path"] == "app/a.py"


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_gone(ctx, project, related):
    ctx("graph", "snapshot", "whole")
    commit()
    git("sparse-checkout", "set", "app", ".context")
    assert related("app/a.py")["far/test_b.py"]["reason"] == "changed together in 1 of 1 commit"
    cause = "1 source file left out by the sparse checkout: far/test_b.py"
    assert silent_on(cause, ctx, [*QUESTIONS, "graph tests"]) == []
    assert "unseen differs (0, then 1)" in ctx.json("graph", "diff", "whole")["completeness"]
    git("sparse-checkout", "set", "app", "far")
    assert related("app/a.py")["far/test_b.py"]["reason"].endswith("imports this")
    assert "sparse checkout" in ctx.refuses("graph", "snapshot", "whole")


def test_a_file_that_cannot_be_read(ctx, project):
    Path("far/test_b.py").unlink()
    Path("far/test_b.py").symlink_to("nowhere.py")
    assert silent_on("1 source file could not be read: far/test_b.py", ctx) == []


def test_a_committed_link_to_outside_is_read_only_once_trusted(ctx, project, tmp_path):
    Path("app/link.py").symlink_to(write(tmp_path / "private.py", "def secret(): ...\n"))
    commit()
    assert ctx.json("symbol", "secret")["definitions"] == []
    assert silent_on("leads outside the repository", ctx) == []
    ctx("trust", "app/link.py")
    assert [found["path"] for found in ctx.json("symbol", "secret")["definitions"]] == ["app/link.py"]


def test_a_source_root_outside_is_not_read(ctx, project, tmp_path):
    write(tmp_path / "home/private.py", "def secret(): ...\n")
    write(".ctxrc", "source_roots: [app, ../home]\n")
    commit()
    found = ctx.json("symbol", "secret")
    assert (found["definitions"], found["notes"]) == ([], ["source roots outside the project are not read: ../home"])


@pytest.mark.parametrize("link", [".context/snapshots", "page.html", ".ctx-cache"])
def test_nothing_is_written_through_a_committed_link(ctx, project, root, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    Path(link).symlink_to(outside / "page.html" if link == "page.html" else outside)
    commit()
    ctx("graph", "snapshot", "v1", status=int(link == ".context/snapshots"))
    ctx("view", "--out", "page.html", status=int(link == "page.html"))
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("name", ["TASKS.md", "LEARNINGS.md"])
@pytest.mark.parametrize("text", [b"\xff\xfe", b"# Title\n\n```\n## Hidden\n- [ ] Hidden\n"], ids=["bytes", "fence"])
def test_a_gap_in_the_memory_is_named(ctx, project, name, text):
    write(f".context/{name}", text)
    assert silent_on(name, ctx, ["graph build", "graph status"]) == []
    assert ctx.json("graph", "read", "app/a.py")["related"][0]["path"] == "far/test_b.py"
    assert name in ctx("view", status=None).err


def test_a_name_may_be_in_a_file_that_git_does_not_track_yet(ctx, project):
    write("app/new.py", "def two(): ...\n")
    assert ctx("symbol", "two").out == (
        "No definition of two\nnote: files that git does not track were not read: app/new.py\n"
    )


@pytest.mark.parametrize(
    ("path", "text", "note"),
    [("a.py", "def (", "has syntax errors"), ("a.py", "\0", "is binary"), ("a.rb", "", "cannot read symbols")],
)
def test_a_file_whose_symbols_are_unknown_says_why(ctx, repo, path, text, note):
    write(path, text)
    commit()
    [said] = ctx.json("graph", "show", path)["notes"]
    assert note in said


def test_without_git_a_hidden_file_is_not_called_stale(ctx, project, monkeypatch):
    git("add", write(".github/ci.yml", ""))
    ctx("graph", "build")
    Path("app/a.py").unlink()
    monkeypatch.setenv("PATH", "")
    status = ctx.json("graph", "status")
    assert (status["stale"], status["notes"][0]) == (["app/a.py"], "history cannot be checked: git is not on PATH")
