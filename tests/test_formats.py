"""What was stored with a release opens whole in every later one. Never edit a fixture: a new format gets its own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import PARTS, TOP, commit, files_in, git, plan, read, write

FORMAT_1 = "e7fdf9d"


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_stored_project_opens_whole(ctx, here, name):
    shutil.copytree(TOP / "fixtures" / name, here, dirs_exist_ok=True)
    expected = json.loads(read("expected.json"))
    assert ctx.codes() == []
    listed = ctx.json("list", "--limit", "0")["results"]
    assert {entry["id"]: ctx("show", entry["id"]).out for entry in listed} == expected["entries"]
    for command, report in expected["reports"].items():
        assert within(ctx.json(*command.split()), report), command


def test_format_2_keeps_its_dismissal_claims_and_consolidated_entries(ctx, here):
    shutil.copytree(TOP / "fixtures/format-2", here, dirs_exist_ok=True)
    for original in sorted(here.glob(".context/archive/consolidated/*")):
        assert ctx("show", original.stem).out.strip() in read(original)
    assert "bosun" in ctx.refuses("task", "start", "W-02", "--as", "cook")

    assert "overlap" not in ctx("triage").out
    ctx("edit", "Reef before the wind blows", "--lesson", "Reef while it is really easy")
    assert "overlap" in ctx("triage").out


def within(found, expected):
    """Later versions may add keys."""
    if isinstance(expected, dict):
        return all(key in found and within(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(within, found, expected))
    return found == expected


@pytest.fixture
def first_release(tmp_path):
    """The command line of format 1's commit, taken from this repository's history."""
    archive = tmp_path / "first.zip"
    if git("archive", "--output", archive, FORMAT_1, "src", "skills", cwd=TOP, check=False).returncode:
        pytest.skip("this clone does not have the first release")
    shutil.unpack_archive(archive, tmp_path / "first")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "first/src")}

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "ctx_knowledge", *arguments]
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "collect" not in run("--help")
    return run


@pytest.mark.slow
def test_the_first_releases_project_cache_and_client_work_unchanged(ctx, repo, first_release):
    sail = write(repo / "src/sail.py", "def hoist(): ...\n")
    first_release("init")
    first_release("learning", "add", "Reef before it blows", *PARTS, "--surface", "src/sail.py")
    first_release("disclosure", "apply", "LEARNINGS.md", stdin=json.dumps(plan(deck=["Reef before it blows"])))
    first_release("task", "add", "Mend the jib", "--id", "W-01", "--surface", "src/sail.py")
    first_release("setup", "git")
    first_release("setup", "claude")
    commit()
    first_release("graph", "build")
    found = json.loads(first_release("search", "reef", "--json"))
    before = files_in(repo)

    assert within(ctx.json("search", "reef"), found)
    assert ctx.codes("--against", "HEAD") == []
    assert "Reef before it blows" in ctx("graph", "read", "src/sail.py").out
    for event, groups in json.loads(read(".claude/settings.json"))["hooks"].items():
        payload = json.dumps({"session_id": event, "tool_name": "Edit", "tool_input": {"file_path": str(sail)}})
        line = groups[0]["hooks"][0]["command"]
        assert "Reef before it blows" in subprocess.check_output(line, shell=True, input=payload, text=True), event
    assert files_in(repo) == before

    # A teammate who has not upgraded can still read what this version writes.
    ctx("learning", "add", "Reef again at dusk", *PARTS)
    assert len(json.loads(first_release("search", "reef", "--json"))["results"]) == 2
