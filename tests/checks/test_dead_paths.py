import shutil
from pathlib import Path

import pytest

from tests.support import commit, git, page, read, write

ROOT = Path(".context/LEARNINGS.md")
RULES = Path(".context/CONVENTIONS.md")


def entry(body, title="Tides", stamp="2025-03-10-120000"):
    return f"## [{stamp}] {title}\n\n{body}\n"


@pytest.fixture
def on(monkeypatch):
    """Commit on a day of March 2025."""

    def commit_on(day, time="12:00:00"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-03-{day:02}T{time}+0200")
        commit()

    return commit_on


@pytest.fixture(autouse=True)
def project(root, on):
    git("init", "-q")
    write("src/tides.py", "HIGH = 6\n")
    write("src/moon.py", "FULL = 29\n")
    on(1)


def remove(path="src/tides.py"):
    git("rm", "-rq", path)


def dead(ctx):
    return [found["path"] for found in ctx.json("drift")["warnings"] if found["type"] == "dead_path"]


@pytest.mark.parametrize("stamp", ["2025-03-10-120000", "2020-01-01", "2030-01-01-000000"])
@pytest.mark.parametrize("committed", [True, False])
def test_a_file_deleted_after_the_entry_is_dead_whatever_the_entrys_date(ctx, on, stamp, committed):
    write(ROOT, page(entry("Not `src/tides.pyc`.\nThe table is in `src/tides.py:12`.", stamp=stamp)))
    on(10)
    remove()
    if committed:
        on(10)
    [found] = ctx.json("drift")["warnings"]
    assert (found["type"], found["path"], found["fate"], found["line"]) == ("dead_path", "src/tides.py", "gone", 6)


def test_a_renamed_folder(ctx, on):
    write(ROOT, page(entry("All is in `src/`.")))
    on(10)
    git("mv", "src", "lib")
    on(11)
    [found] = ctx.json("drift")["warnings"]
    assert (found["path"], found["fate"], found["new_path"]) == ("src", "renamed", "lib")


def test_only_the_entry_that_saw_the_file(ctx, on):
    early = entry("See `src/tides.py`.", "Early")
    write(ROOT, page(early))
    on(10)
    remove()
    on(10)
    write(ROOT, page(entry("We had `src/tides.py` once.", "Late"), early))
    on(10)
    assert [found["message"].split('"')[1] for found in ctx.json("drift")["warnings"]] == ["Early"]


def test_a_file_that_came_and_went_after_the_entry(ctx, on):
    write(ROOT, page(entry("Call it something like `src/waves.py`.")))
    on(10)
    write("src/waves.py", "")
    on(12)
    remove("src/waves.py")
    on(13)
    assert dead(ctx) == []


def test_an_entry_committed_late_counts_from_its_date(ctx, on):
    remove()
    on(15)
    write(ROOT, page(entry("See `src/tides.py`.")))
    on(20)
    assert dead(ctx) == ["src/tides.py"]


def test_an_entry_committed_with_the_removal_is_its_record(ctx, on):
    remove()
    write(ROOT, page(entry("`src/tides.py` ist weg.")))
    on(10)
    assert dead(ctx) == []


def test_a_mention_carried_into_a_consolidated_entry(ctx, on):
    write(ROOT, page(entry("See `src/tides.py`.")))
    on(10)
    remove()
    on(11)
    write(ROOT, page(entry("Tables are in `src/tides.py`.", "The sea", "2025-03-20-120000")))
    on(20)
    assert dead(ctx) == ["src/tides.py"]


def test_a_rule_has_no_date_so_git_gives_it_one(ctx, on):
    write(RULES, "# Conventions\n\n## Layout\n\n- Tables go in `src/tides.py`\n")
    on(2)
    remove("src")
    on(3)
    write(RULES, read(RULES) + "- No names like `src/moon.py`\n")
    on(4)
    assert dead(ctx) == ["src/tides.py"]


@pytest.mark.parametrize(
    "text",
    [
        entry("Never had: `src/other.py`, `and/or`, `src/tides.High`, `example.org/a.py`."),
        entry("```\nSee `src/tides.py`\n```"),
        entry("We will delete the unused `src/tides.py` on Friday."),
        entry("Removed `src/moon.py` and\n`src/tides.py`."),
        entry("`src/tides.py` has been retired."),
        entry("The table moves from `./src/tides.py` to a database."),
        entry("Nothing calls `src/tides.py`.", "Drop the tide table"),
        entry("~~Superseded by L-abc~~\n\nSee `src/tides.py`."),
        entry("See `src/tides.py`.\n\n- Stale: 2025-03-10"),
    ],
)
def test_what_is_no_dead_path(ctx, on, text):
    write(ROOT, page(text))
    on(10)
    remove()
    on(11)
    assert ctx.json("drift")["warnings"] == []


@pytest.mark.parametrize(
    "text",
    [
        entry("Run `src/tides.py` to remove old rows."),
        entry("We moved the table to `src/tides.py`."),
        entry("We removed a constant from `src/tides.py`."),
        entry("Never delete `src/tides.py`."),
        entry("The path was removed. See `src/tides.py`."),
        entry("See `src/tides.py`.", "Remove locks before reading tides"),
    ],
)
def test_talk_of_removing_something_else(ctx, on, text):
    write(ROOT, page(text))
    on(10)
    remove()
    on(11)
    assert dead(ctx) == ["src/tides.py"]


@pytest.mark.parametrize(("rule", "path"), [("tides.py", "src/tides.py"), ("src/", "src")])
def test_a_path_that_is_now_ignored(ctx, on, rule, path):
    write(ROOT, page(entry(f"See `{path}/`." if path == "src" else f"See `{path}`.")))
    on(10)
    remove(path)
    write(".gitignore", rule)
    on(11)
    assert dead(ctx) == []


def test_a_project_in_a_subfolder(ctx, on, monkeypatch):
    write("app/.context/LEARNINGS.md", page(entry("See `lib/sun.py`.", stamp="2020-01-01")))
    write("app/lib/sun.py", "")
    on(10)
    remove("app/lib")
    on(11)
    monkeypatch.chdir("app")
    assert dead(ctx) == ["lib/sun.py"]


def test_a_memory_that_git_ignores_goes_by_dates(ctx, on):
    git("rm", "-rq", "--cached", ".context")
    write(".gitignore", ".context\n")
    write(ROOT, page(entry("See `src/tides.py`.")))
    write(RULES, "## Layout\n\n- Tables go in `src/tides.py`\n")
    remove()
    on(10, "12:00:01")
    assert [found["type"] for found in ctx.json("drift")["warnings"]] == ["unchecked", "dead_path"]


@pytest.mark.parametrize("why", ["this is a shallow clone", "this is not in a git repository"])
def test_without_history_an_absent_path_is_unchecked(ctx, on, here, monkeypatch, why):
    write(ROOT, page(entry("See `src/tides.py`, `and/or` not.")))
    on(10)
    remove()
    on(11)
    git("clone", "-q", "--depth=1", here.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    if "shallow" not in why:
        shutil.rmtree(".git")
    [found] = ctx.json("drift")["warnings"]
    assert found["message"] == f"could not check what became of 1 mentioned path: {why}"


def test_many_warnings_of_one_sort_are_counted(ctx):
    write(ROOT, page(*(entry("", f"Note {number}") for number in range(12))))
    lines = ctx("drift").out.splitlines()
    assert lines[3:] == ["empty-entry: and 9 more, 12 in all; see `ctx drift --verbose`", "✓ 0 errors, 12 warnings"]
    assert len(ctx("drift", "--verbose").out.splitlines()) == 13
    assert len(ctx.json("drift")["warnings"]) == 12
