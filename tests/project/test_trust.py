"""A cloned repository cannot steer ctx outside itself, and what the user set up goes on working."""

import json
import shutil
from pathlib import Path

import pytest

import ctx_knowledge
from ctx_knowledge.project import user
from tests.support import PARTS, A, B, commit, files_in, git, page, read, titles, write

PRIVATE = "Narwhal"
READERS = [
    "status -v",
    "agent",
    "agent --query chain --json",
    "search chain",
    "list",
    "show Anchor",
    "validate",
    "validate --all --against HEAD",
    "drift",
    "triage",
    "diff",
    "digest",
    "theme list",
    "task list --all",
    "next",
    "packet W-1",
    "graph read a.py",
    "doctor",
    "view --out ../page.html",
]
WRITERS = [
    "learning add New -c C -l L -a A",
    "task add New",
    "task complete W-1",
    "task archive",
    "edit Anchor --body Changed",
    "remove Anchor --reason Wrong",
    "digest --apply --yes",
    "disclosure repair --apply",
    "fmt",
    "init",
    "graph snapshot v1",
]


@pytest.fixture(autouse=True)
def configuration(tmp_path, monkeypatch):
    path = tmp_path / "config/ctx/config.yaml"
    if user.user_settings_path() != path:
        pytest.skip("this system does not take its configuration folder from the environment")
    return path


@pytest.fixture
def outside(here):
    """Someone's private memory, beside the repository."""
    folder = here.parent / "private"
    write(folder / "LEARNINGS.md", page(A.replace("Rinse", PRIVATE), B.replace("Bilge", PRIVATE)))
    write(folder / "TASKS.md", f"# Tasks\n\n- [ ] W-1 {PRIVATE}\n- [x] W-2 {PRIVATE}\n")
    write(folder / "CONSTITUTION.md", f"# Constitution\n\n- {PRIVATE}\n")
    write(folder / "rc", f"newest: {PRIVATE}\n")
    return folder


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(target)


def link_each_file():
    for name in ("LEARNINGS.md", "TASKS.md", "CONSTITUTION.md"):
        link(f".context/{name}", f"../../private/{name}")


def link_by_way_of_another():
    link("docs", "../private")
    link(".context", "docs")


def name_each_file(folder="../private"):
    write(
        ".ctxrc",
        "files:\n" + "".join(f"  {n}: {folder}/{n.upper()}.md\n" for n in ("learnings", "tasks", "constitution")),
    )


def name_a_link():
    link("docs", "../private")
    name_each_file("docs")


WAYS_OUT = {
    "folder": lambda: link(".context", "../private"),
    "absolute": lambda: link(".context", Path("../private").resolve()),
    "files": link_each_file,
    "two-links": link_by_way_of_another,
    "settings": name_each_file,
    "absolute-settings": lambda: name_each_file(Path("../private").resolve().as_posix()),
    "settings-and-link": name_a_link,
}
each_way_out = pytest.mark.parametrize("lead_out", WAYS_OUT.values(), ids=WAYS_OUT)


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@each_way_out
def test_nothing_outside_is_read_or_written(ctx, repo, outside, lead_out):
    lead_out()
    write("a.py", "")
    commit()
    before = everything_in(outside)
    for command in READERS + WRITERS:
        done = ctx(*command.split(), status=None)
        assert PRIVATE not in done.out + done.err, command
        assert everything_in(outside) == before, command
        if command in READERS[:-4]:
            assert "`ctx trust`" in done.out + done.err, command
    for hook in ("session-start", "post-edit"):
        reply = ctx("hook", hook, stdin={"tool_input": {"file_path": "a.py"}}).out
        assert PRIVATE not in reply
        assert "`ctx trust`" in reply
    written = [path for path in repo.parent.rglob("*") if path.is_file() and not path.resolve().is_relative_to(outside)]
    assert [path for path in written if PRIVATE.encode() in path.read_bytes()] == []


@each_way_out
def test_trust_opens_the_way_and_can_be_taken_back(ctx, repo, outside, lead_out):
    lead_out()
    commit()
    assert str(outside) in ctx.refuses("learning", "add", "New", *PARTS)
    with pytest.raises(ctx_knowledge.CtxError, match="ctx trust"):
        ctx_knowledge.add("learning", "New", context="C", lesson="L", application="A")
    assert "Would trust" in ctx("trust", "--dry-run").out
    ctx.refuses("learning", "add", "New", *PARTS)
    ctx("trust")
    ctx("learning", "add", "New", *PARTS)
    assert titles(outside / "LEARNINGS.md") == ["New", "Anchor", PRIVATE]
    assert PRIVATE in ctx("task", "list").out
    ctx("trust", "--remove")
    ctx.refuses("learning", "add", "Newer", *PARTS)
    assert PRIVATE not in ctx("search", PRIVATE.lower(), status=None).out


@each_way_out
def test_what_the_user_made_needs_no_trust(ctx, repo, outside, lead_out):
    lead_out()
    ctx("learning", "add", "New", *PARTS)
    assert titles(outside / "LEARNINGS.md") == ["New", "Anchor", PRIVATE]
    assert PRIVATE in ctx("agent").out


def test_a_folder_that_the_user_names_needs_no_trust(ctx, repo, outside, monkeypatch):
    assert PRIVATE in ctx("list", "--dir", outside).out
    assert PRIVATE in ctx("index", outside / "LEARNINGS.md").out
    monkeypatch.setenv("CTX_DIR", str(outside))
    assert PRIVATE in ctx("list").out


def test_a_tracked_link_may_go_through_the_users_own_but_no_further(ctx, repo, outside):
    link(".context/LEARNINGS.md", "../mine/LEARNINGS.md")
    link(".context/CONSTITUTION.md", "../mine/../gitconfig")
    commit()
    link("mine", outside)
    assert PRIVATE in ctx("list").out
    assert "`ctx trust`" in ctx.refuses("index", ".context/CONSTITUTION.md")


def test_a_tracked_folder_that_the_user_moved_out_and_linked(ctx, root, repo, outside):
    shutil.rmtree(root.parent)
    link(".context", outside)
    assert PRIVATE in ctx("list").out


def test_a_tracked_link_that_stays_inside(ctx, repo):
    write("docs/LEARNINGS.md", page(A))
    link(".context/LEARNINGS.md", "../docs/LEARNINGS.md")
    commit()
    ctx("learning", "add", "New", *PARTS)
    assert titles(repo / "docs/LEARNINGS.md") == ["New", "Anchor"]


@pytest.mark.parametrize("target", [".git/config", ".git/hooks/pre-commit", "sub/../.git/config"])
def test_gits_own_folder_is_outside(ctx, repo, target):
    write(".ctxrc", f"files:\n  tasks: {target}\n")
    commit()
    before = everything_in(repo / ".git")
    assert "`ctx trust`" in ctx.refuses("task", "add", "New")
    assert everything_in(repo / ".git") == before


def test_linked_settings_are_not_read(ctx, repo, outside):
    link(".ctxrc", "../private/rc")
    commit()
    assert "`ctx trust`" in ctx.refuses("status")


def test_the_archive_cannot_lead_out(ctx, root, repo, outside):
    write(root, page(A))
    write(root.parent / "TASKS.md", "# Tasks\n\n- [x] Done\n")
    link(".context/archive", outside)
    commit()
    before = everything_in(outside)
    assert "`ctx trust`" in ctx.refuses("task", "archive")
    assert "`ctx trust`" in ctx.refuses("remove", "Anchor", "--reason", "Wrong")
    assert everything_in(outside) == before


def test_trust_is_for_one_repository_and_for_the_paths_it_had(ctx, repo, outside, monkeypatch):
    link(".context/LEARNINGS.md", outside / "LEARNINGS.md")
    commit()
    assert ctx.json("trust")["changed"] == [{"path": str(outside / "LEARNINGS.md"), "through": ".context/LEARNINGS.md"}]
    git("worktree", "add", "-q", "../worktree")
    git("clone", "-q", ".", "../clone")
    link(".context/TASKS.md", outside / "TASKS.md")
    commit()
    assert "`ctx trust`" in ctx.refuses("task", "add", "New")
    monkeypatch.chdir("../worktree")
    assert PRIVATE in ctx("list").out
    monkeypatch.chdir("../clone")
    assert "`ctx trust`" in ctx.refuses("learning", "add", "New", *PARTS)


def test_without_git_a_link_is_taken_to_be_tracked(ctx, repo, outside, monkeypatch):
    link(".context", outside)
    commit()
    monkeypatch.setenv("PATH", "")
    assert "`ctx trust`" in ctx.refuses("list")
    ctx("trust")
    assert PRIVATE in ctx("list").out


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_rest_of_the_configuration_stays_as_typed(ctx, repo, outside, configuration, ending):
    typed = "# Mine\ntrusted:\n- {repository: /a, path: /b}\n\n# More\ncolour: red\n".replace("\n", ending)
    write(configuration, typed)
    link(".context", outside)
    commit()
    ctx("trust")
    lines = ["# Mine", "trusted:", '  - repository: "/a"', '    path: "/b"', f"  - repository: {json.dumps(str(repo))}"]
    lines += [f"    path: {json.dumps(str(outside))}", "", "# More", "colour: red", ""]
    assert read(configuration) == ending.join(lines)


@pytest.mark.parametrize(
    "name", [".ctx-cache", ".ctx-cache/entries.sqlite", ".ctx-cache/.gitignore", ".context/.ctx-cache"]
)
def test_a_cache_is_never_reached_through_a_link(ctx, root, repo, outside, name):
    write(root, page(A, B))
    write(outside / "entries.sqlite", "mine")
    link(name, outside if name.endswith("cache") else outside / "entries.sqlite")
    commit()
    before = everything_in(outside)
    for command in ("search chain", "graph build", "agent --session one", "view", "remove Anchor --reason Wrong"):
        ctx(*command.split())
    assert everything_in(outside) == before
    assert titles(root) == ["Bilge"]


def test_only_our_own_files_are_deleted_from_the_cache(ctx, root, here):
    write(root, page(A))
    mine = write(here / ".ctx-cache/notes.txt", "mine")
    ctx("remove", "Anchor", "--reason", "Wrong")
    assert read(mine) == "mine"


@pytest.mark.parametrize("name", [".context", ".ctxrc", ".context/LEARNINGS.md", ".context/TASKS.md"])
def test_a_loop_of_links_is_named(ctx, here, name):
    link(name, Path(name).name)
    before = files_in(here)
    for command in ("status", "validate", "agent"):
        done = ctx(command, status=None)
        assert "loop of symbolic links" in done.out + done.err, command
    assert files_in(here) == before
