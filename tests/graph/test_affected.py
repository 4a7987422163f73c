"""Which tests a file has, in what order, and what is advised."""

import pytest

from ctx_knowledge.graph.surfaces import Paths
from ctx_knowledge.project.patterns import covers
from tests.support import commit, write


def reasons(related, *arguments):
    return [(path, line["reason"]) for path, line in related(*arguments, "--affects").items()]


def test_direct_tests_come_before_those_tied_by_a_fixture(ctx, repo, related):
    write("app/core.py", "")
    write("app/other.py", "")
    write("app/near.py", "import core\n")
    write("app/far.py", "import near\n")
    write("tests/conftest.py", "import core, other\n")
    write("tests/test_a.py", "")
    write("tests/test_b.py", "")
    write("tests/test_y.py", "import far\n")
    write("tests/test_z.py", "import core\n")
    write(".context/TASKS.md", "# Tasks\n\n- [ ] Refit #id:W-1\n  - Surface: `app/other.py`, `app/core.py`\n")
    commit()
    assert reasons(related, "app/core.py", "--limit", "3") == [
        ("tests/test_z.py", "imports this"),
        ("tests/test_y.py", "imports this through app/far.py"),
        ("tests/test_a.py", "tied to this only through tests/conftest.py"),
    ]
    packet = ctx.json("packet", "W-1", "--limit", "2")
    assert [line["path"] for line in packet["tests"]] == ["tests/test_z.py", "tests/test_y.py"]


def test_go_is_spoken_of_in_its_own_terms(ctx, repo, related):
    write("pkg/util/util.go", "package util\n")
    write("pkg/util/more_test.go", "package util\n")
    write("pkg/api/api_test.go", 'package api\nimport "ex.test/m/pkg/util"\n')
    write("pkg/util/main_test.go", "package util\nfunc TestMain() {}\n")
    write("pkg/api/api.go", "package api\n")
    write("pkg/api/other_test.go", "package api\n")
    write("cmd/main_test.go", 'package main\nimport "ex.test/m/pkg/api"\n')
    commit()
    assert reasons(related, "pkg/util/util.go") == [
        ("pkg/util/more_test.go", "in the same package"),
        ("pkg/api/api_test.go", "imports this package"),
        ("pkg/util/main_test.go", "in the same package"),
        ("pkg/api/other_test.go", "tied to this only through pkg/api/api_test.go"),
    ]
    assert ctx.json("graph", "read", "pkg/util/util.go", "--affects")["notes"] == []
    assert "not 5 test files in other languages" in ctx("graph", "tests").err


@pytest.mark.parametrize(
    ("path", "advice"),
    [("a.py", "pytest --ctx-observe"), ("a.rs", "cargo test"), ("a.rb", "imports of .rb files are not read")],
)
def test_advice_suits_the_language(ctx, change, path, advice):
    change(path)
    _, note = ctx.json("graph", "read", path, "--affects")["notes"]
    assert advice in note


def test_the_old_flag_changes_nothing(ctx, change):
    change("a.py", "test_a.py", "test_b.py")
    write("a.py", "")
    assert ctx("graph", "tests").out == ctx("graph", "tests", "--changed").out == "test_a.py\n"


def test_a_surface_finds_exactly_the_files_that_it_covers():
    files = ["a", "a.py", "a/b.py", "a/b/c.py", "a/b/c.md", "ab/c.py", "b/[id].ts", "c.py", "a*/x", "z/a/c.py"]
    globs = ["*", "*.py", "**/c.py", "a/**/*.py", "a/**/b.py", "a/*", "?.py", "b/[id].*", "**/a/**", "a**/b.py"]
    for surface in [*files, *globs, ".", "a/b", "none"]:
        assert Paths(files).under(surface) == sorted(file for file in files if covers(surface, file)), surface


def test_a_packet_leaves_out_files_that_only_shared_a_huge_commit(ctx, change):
    change("src/a.py", *(f"bulk/{number}.txt" for number in range(50)))
    change("src/a.py", "far/partner.txt")
    write(".context/TASKS.md", "# Tasks\n\n- [ ] Refit #id:W-1\n  - Surface: `src/a.py`\n")
    assert [line["path"] for line in ctx.json("packet", "W-1")["files"]] == ["far/partner.txt"]
