import pytest

from tests.support import PARTS, A, B, files_in, git, page, read, titles, write


def test_init_makes_five_valid_files_and_can_be_repeated(ctx, here):
    assert len(ctx.json("init")["created"]) == 5
    before = files_in(here)
    assert ctx.json("init")["created"] == []
    assert files_in(here) == before
    ctx("validate", "--strict")


def test_init_adopts_roots_and_their_order(ctx, here):
    write("docs/Learnings.md", page(A, B))
    write(".ctxrc", "token_budget: 900")
    ctx("init")
    assert not (here / ".context/LEARNINGS.md").exists()
    assert read(".ctxrc") == "token_budget: 900\nnewest: last\nfiles:\n  learnings: docs/Learnings.md\n"
    ctx("learning", "add", "New", *PARTS)
    assert titles(here / "docs/Learnings.md") == ["Anchor", "Bilge", "New"]


def test_finding_the_project(ctx, root, here, monkeypatch):
    (here / "a/b").mkdir(parents=True)
    monkeypatch.chdir("a/b")
    ctx("learning", "add", "From below", *PARTS)
    assert "From below" in ctx("index", "LEARNINGS.md").out
    git("init", "-q")
    assert "run `ctx init`" in ctx.refuses("status")
    ctx("status", "--dir", root.parent)
    ctx("--dir", root.parent, "status")
    monkeypatch.setenv("CTX_DIR", str(root.parent))
    ctx("status")


def test_a_file_outside_any_project(ctx):
    write("learnings.MD", page(A))
    write("notes.md", page(A))
    assert ctx.json("disclosure", "inspect", "learnings.MD")["kind"] == "learning"
    assert "notes.md: not LEARNINGS.md" in ctx.refuses("disclosure", "inspect", "notes.md")
    assert ctx.json("disclosure", "inspect", "notes.md", "--kind", "decision")["kind"] == "decision"


def test_status_and_inspect(ctx, ferry, snapshot):
    assert ctx("status").out == snapshot
    assert ctx("disclosure", "inspect", "DECISIONS.md").out == snapshot
    report = ctx.json("status")
    assert report.keys() >= {"context_dir", "total_files", "total_tokens", "total_size", "files"}
    assert report["files"][0].keys() >= {"name", "tokens", "size", "is_empty", "summary", "mod_time"}


def test_index(ctx, root):
    write(root, page(A, "### Inner\n", "```\n## No\n```\n"))
    assert [item["level"] for item in ctx.json("index", root)] == [2]
    assert ctx.json("index", root, "--depth", "3")[1] == {"level": 3, "text": "Inner"}


@pytest.mark.parametrize("setting", ["token_budget: lots", "newest: middle", "files: x", "task_budget_pct: 3"])
def test_a_bad_setting_names_its_key(ctx, root, setting):
    write(".ctxrc", f"\n{setting}\n")
    assert f".ctxrc:2: bad value for `{setting.partition(':')[0]}`" in ctx.refuses("status")


def test_wrong_usage_exits_2(ctx):
    ctx("digest", "--no-such-flag", status=2)
    ctx("no-such-command", status=2)
