"""Enclosing projects, submodules, and the folders under `also`."""

import pytest

from ctx_knowledge.knowledge.borrowed.loan import Origin
from tests.support import PARTS, commit, files_in, git, page, read, write

KILN = "## [2026-0{month}-01-080000] Kiln\n\nCool it overnight.\n\n- Surface: `{surface}`\n"


@pytest.fixture
def shop(ctx, pottery, monkeypatch):
    """The working folder is a project inside the pottery's."""
    write("apps/shop/till/pay.py", "")
    write("apps/shop/kiln/heat.py", "")
    ctx("learning", "add", "Round to pennies", *PARTS, "--surface", "apps/shop/till/pay.py")
    write("apps/shop/.context/LEARNINGS.md", page())
    commit()
    monkeypatch.chdir("apps/shop")
    return pottery / "apps/shop"


@pytest.fixture
def personal(tmp_path):
    write(tmp_path / "config/ctx/config.yaml", "also:\n  - ../../mine\n")
    text = "## [2026-01-01-080000] Hermit crabs squabble\n\nCrabs squabble over shells.\n\n- Surface: `**/*.py`\n"
    return write(tmp_path / "mine/LEARNINGS.md", page(text))


def test_a_project_reads_the_one_around_it_and_says_so(ctx, shop, found):
    [hit] = found("pennies")
    assert (hit["origin"], hit["path"]) == ("../../.context", "../../.context/LEARNINGS.md")
    assert ctx.json("show", hit["id"])["origin"] == found("larch")[0]["origin"] == "../../.context"
    assert "from ../../.context" in ctx("agent").out
    write(".ctxrc", "inherit: false\n")
    assert found() == []


def test_a_briefing_has_the_constitution_from_around_it(ctx, shop, pottery, hook):
    write(".context/CONSTITUTION.md", "- Count the change.\n")
    assert "gloves" not in hook("session-start", shop)
    write(pottery / ".context/CONSTITUTION.md", "# Constitution\n\n- Wear gloves.\n")
    assert ctx.json("agent")["constitution"] == ["Count the change.", "Wear gloves."]
    assert "### From ../../.context/CONSTITUTION.md\n\n- Wear gloves." in ctx("agent").out
    assert "gloves" in hook("session-start", shop, session="two")


def test_its_anchors_are_placed(ctx, shop, found, hook):
    assert ctx.json("agent", "--path", "till/pay.py")["ranked"] == [found("pennies")[0]["id"]]
    assert "pennies" in hook("read", shop, tool_name="view", tool_input={"file_path": "till/pay.py"})
    assert "kelvin" not in hook("read", shop, tool_name="view", tool_input={"file_path": "kiln/heat.py"})
    assert ctx.codes() == []


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("apps/shop/till", "till"),
        ("apps/shop", "."),
        ("apps", "."),
        (".", "."),
        ("apps/**", "."),
        ("apps/*/till/*.py", "till/*.py"),
        ("apps/**/*.py", "**/*.py"),
        ("*/shop/till", "till"),
        ("*.py", "*.py"),
        ("apps/shopping", "../../apps/shopping"),
        ("kiln/*.py", "../../kiln/*.py"),
    ],
)
def test_placing(theirs, ours):
    origin = Origin(name="", distance=1, way_there="../..", way_here="apps/shop", is_personal=False)
    assert origin.placed(theirs) == ours


def test_the_nearer_wins_a_tie(ctx, shop, pottery, found):
    write(".context/LEARNINGS.md", page(KILN.format(month=1, surface="kiln")))
    write(pottery / ".context/LEARNINGS.md", page(KILN.format(month=1, surface="apps/shop/kiln").replace("08", "09")))
    hits = found("overnight")
    assert [hit.get("origin") for hit in hits] == [None, "../../.context"]
    for question in (("--path", "kiln/heat.py"), ("--query", "cool overnight")):
        assert ctx.json("agent", *question)["ranked"][:2] == [hit["id"] for hit in hits]
    assert "origin" not in ctx.json("show", "Kiln")


def test_one_heading_in_two_projects(ctx, shop, pottery, found):
    write(".context/CONVENTIONS.md", "## Tests\n\n- Tests are quick.\n")
    write(pottery / ".context/CONVENTIONS.md", "## Tests\n\n- Tests are quick.\n")
    assert len(found("tests")) == 1
    write(pottery / ".context/CONVENTIONS.md", "## Tests\n\n- Tests are thorough.\n")
    assert [ctx("show", hit["id"]).out.split()[-1] for hit in found("tests")] == ["quick.", "thorough."]


def test_a_number_means_the_nearest_record(ctx, shop, found):
    write("adr/0002-cards.md", "# Take cards\n\nFaster.\n")
    write("till/pay.py", "# ADR-2\n")
    ctx("init")
    commit()
    assert "Take cards" in ctx("show", "ADR-2").out
    assert found("larch")[0]["id"] not in ctx.json("agent", "--path", "till/pay.py")["ranked"]
    assert ctx.json("show", "ADR-1")["superseded_by"] == [found("larch")[0]["id"]]


def test_writes_stay_in_the_project_unless_dir_says_otherwise(ctx, shop, pottery, found):
    before = files_in(pottery / ".context")
    ctx("learning", "add", "Bag it", *PARTS)
    assert "--dir ../../.context" in ctx.refuses("edit", "Round to pennies", "--title", "Round up")
    assert files_in(pottery / ".context") == before
    ctx("--dir", "../../.context", "remove", "Round to pennies", "--reason", "No coins")
    write(pottery / ".context/LEARNINGS.md", before[pottery / ".context/LEARNINGS.md"])
    assert found("pennies") == []


@pytest.mark.parametrize(("path", "content"), [(".ctxrc", b"sources: 3\n"), (".context/LEARNINGS.md", b"\xff")])
def test_a_fault_out_there_is_said_and_hides_nothing_here(ctx, shop, pottery, path, content):
    ctx("learning", "add", "Bag it", *PARTS)
    write(pottery / path, content)
    result = ctx.json("search", "bag")
    assert len(result["results"]) == 1
    assert result["warnings"][0].startswith(f"../../{path}:")


def test_a_submodule_inherits_and_a_clone_or_worktree_inside_does_not(ctx, pottery, tmp_path, monkeypatch, found, hook):
    git("init", "-q", tmp_path / "lib")
    commit(cwd=tmp_path / "lib")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "lib", "lib")
    git("clone", "-q", tmp_path / "lib", "clone")
    git("worktree", "add", "-q", "trees/one")
    monkeypatch.chdir(pottery / "lib")
    assert found("larch")
    assert "Larch" in hook("session-start", pottery / "lib")
    ctx("init")
    assert found("larch")[0]["origin"] == "../.context"
    monkeypatch.chdir(pottery / "clone")
    ctx("init")
    assert found("larch") == []
    monkeypatch.chdir(pottery / "trees/one")
    assert [hit["path"] for hit in found("larch")] == ["docs/adr/0002-wood.md"]


def test_a_personal_folder_is_read_in_every_project(ctx, pottery, personal, found, hook):
    before = files_in(personal.parent.parent / "mine")
    [hit] = found("hermit")
    assert hit["origin"] == personal.parent.as_posix()
    assert "Hermit" in hook("read", pottery, tool_name="view", tool_input={"file_path": "glaze/mix.py"})
    assert files_in(personal.parent) == before
    personal.parent.rename(personal.parent.with_name("moved"))
    assert "mend `also`" in ctx.json("search", "hermit")["warnings"][0]


def test_a_personal_entry_reaches_no_file_of_the_project(ctx, pottery, personal, found):
    [hit] = found("hermit")
    added = ctx.json("learning", "add", "Crabs squabble over shells", *PARTS)
    assert added["similar"] == []
    for command in (
        ("supersede", added["id"], "--by", hit["id"]),
        ("edit", added["id"], "--replaces", hit["id"]),
        ("learning", "add", "Other", *PARTS, "--replaces", hit["id"]),
        ("learning", "add", "Other", *PARTS, "--consolidates", hit["id"]),
        ("remove", hit["id"], "--reason", "Mine"),
    ):
        assert "LEARNINGS.md" in ctx.refuses(*command)
    ctx("digest", "--all", "--apply", "--yes")
    ctx("graph", "snapshot", "first")
    ctx("view", "--out", "memory.html")
    for path, content in files_in(pottery).items():
        assert b"hermit" not in (content or b"").lower(), path
        assert hit["id"].encode() not in (content or b""), path
    assert "Larch" in read("memory.html")
    ctx("view", "--out", "memory.html", "--also")
    assert "Hermit" in read("memory.html")
    write(personal.with_name("DECISIONS.md"), b"\xff")
    assert ctx.json("view")["warnings"] == []
