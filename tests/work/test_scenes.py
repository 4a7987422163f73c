"""A bakery's plan, from its first goal to the archive."""

import re

import pytest

from tests.support import commit, git, plan, read, write


@pytest.fixture(autouse=True)
def bakery(ctx, repo):
    ctx("init")
    for name in ("oven", "orders", "vans"):
        write(f"src/{name}.py", f"# The {name}\n")
    ctx("goal", "add", "Bread ordered by night, baked by dawn", "--id", "G-01", "--area", "Shop")
    titles = ["Order form", "Oven schedule", "Flour forecast", "Shelf labels", "Supplier orders", "Waste report"]
    for number, (title, after) in enumerate(
        zip(titles, ["G-01", "W-01", "W-02", "W-02", "W-03", "W-03"], strict=True), 1
    ):
        ctx("task", "add", title, "--id", f"W-0{number}", "--goal", "G-01", "--after", after)
    commit()


@pytest.fixture
def seen(ctx, snapshot):
    def check(command, status=0):
        result = ctx(*command.split(), status=status)
        assert re.sub(r"L-[a-z2-7]{8}|\d{4}-\d\d-\d\d", "…", result.out + result.err) == snapshot(
            name=f"{next(count)} {command}"
        )

    count = iter(range(99))
    return check


@pytest.fixture
def discovery(ctx):
    anchors = ("--from", "W-01", "--surface", "src/oven.py,src/orders.py", "--tags", "batching")
    id = ctx.json("discovery", "add", "An order joins exactly one batch", *anchors)["id"]
    ctx("goal", "add", "Deliveries", "--id", "G-20")
    ctx(
        "task",
        "add",
        "Van loading",
        "--id",
        "W-20",
        "--goal",
        "G-20",
        "--surface",
        "src/orders.py",
        "--tags",
        "batching",
    )
    return id


def finish(ctx, last=7):
    for number in range(1, last):
        ctx("task", "complete", f"W-0{number}", "--evidence", "Seen to work")


def test_brittle_then_redundant_then_truncated(ctx, seen):
    seen("packet W-02 --cone")
    ctx("task", "add", "Telephone orders", "--id", "W-07")
    ctx("link", "W-07", "blocks", "W-02")
    ctx("link", "G-01", "blocks", "W-07")
    seen("packet W-02 --cone")
    seen("packet W-02 --cone --cone-depth 1")
    seen("packet W-02 --format mermaid")
    report = ctx.json("packet", "W-02", "--cone-depth", "1")
    assert report["fragility"] == [{"goal": "G-01", "paths": 2, "cut": ["W-01", "W-07"], "single_points": []}]
    assert (report["truncated"], report["withheld"], report["item"]["ready"]) == (True, 0, False)


def test_a_discovery_arrives_in_an_unrelated_goal(ctx, seen, discovery):
    seen("packet W-20 --cone")
    staged = ctx.json("packet", "W-20")["discoveries"]
    ctx.fold(plan(baking=[discovery]))
    assert ctx.json("packet", "W-20")["discoveries"] == staged
    assert ctx.json("packet", "W-03")["discoveries"][0]["anchors"] == ["from: W-01"]


def test_stale_then_revalidated_then_changed(ctx, seen, discovery):
    ctx("stale", discovery, "--reason", "Batches were split")
    seen("packet W-20")
    assert "does not exist: src/new.py" in ctx.refuses("revalidate", discovery, "--surface", "src/new.py")
    ctx("revalidate", discovery, "--surface", "src/vans.py")
    seen("packet W-20")
    blob = git("hash-object", "src/vans.py").stdout[:8]
    assert re.search(
        rf"- Surface: `src/vans.py`\n- Tags: batching\n- Checked: [\d-]+ `src/vans.py`@{blob}\n",
        ctx("show", discovery).out,
    )
    assert ctx.json("drift")["status"] == "ok"
    write("src/vans.py", "# Bicycles\n")
    seen("packet W-20")
    assert [(found["path"], found["fate"]) for found in ctx.json("drift")["warnings"]] == [("src/vans.py", "changed")]
    assert ctx.codes() == []


def test_renamed_then_gone(ctx, seen, discovery):
    ctx("task", "set", "W-20", "--tags", "", "--surface", "app")
    git("mv", "src", "lib")
    commit()
    git("mv", "lib", "app")
    seen("packet W-20")
    seen("drift")
    commit()
    git("rm", "-r", "app")
    assert (ctx.json("packet", "W-02")["withheld"], ctx.codes()) == (1, ["stale-anchor"] * 2)


@pytest.mark.parametrize("exit", ["discovery", "attestation"])
def test_archive_refused_then_allowed(ctx, seen, here, exit):
    assert "needs evidence" in ctx.refuses("task", "complete", "W-01")
    assert "open work" in ctx.refuses("distill", "G-01", "--null")
    finish(ctx, 6)
    seen("task complete W-06 --evidence Seen")
    seen("goal archive G-01", status=1)
    seen("task archive")
    seen("distill G-01")
    if exit == "discovery":
        id = ctx.json("learning", "add", "Ovens lag", "-c", "a", "-l", "b", "-a", "c")["id"]
        ctx("link", "W-02", "produces", id)
        ctx.refuses("goal", "archive", "G-01")
        ctx("anchor", id, "--surface", "src/oven.py")
    else:
        ctx("distill", "G-01", "--null")
    seen("goal archive G-01")
    assert "- [" not in read(".context/TASKS.md")
    ctx("task", "add", "Later work", "--after", "W-06")
    assert [item["ready"] for item in ctx.json("next")["ready"]] == [True]
    assert ctx.codes() == []


def test_what_to_do_next(ctx, seen):
    ctx("task", "add", "Sweep the floor", "--id", "W-08", "--priority", "high", "--goal", "G-01", "--surface", "src")
    seen("next")
    seen("critical-path")
    seen("triage")
    assert "waits for W-01" in ctx.refuses("task", "start", "W-02")
    ctx("task", "skip", "W-01", "--reason", "Bought one")
    ctx("task", "start", "W-02")
    seen("packet W-02")


def test_a_discovery_needs_provenance_and_an_anchor(ctx):
    assert "needs --from" in ctx.refuses("discovery", "add", "Claim", "--tags", "x")
    assert "needs an anchor" in ctx.refuses("discovery", "add", "Claim", "--from", "W-01")
    assert "no task or goal" in ctx.refuses("discovery", "add", "Claim", "--from", "W-99", "--tags", "x")


def test_tags_are_checked_against_the_glossary(ctx):
    write(".context/GLOSSARY.md", "# Glossary\n\n| Term | Means |\n|-|-|\n| Batching | x |\n\n- **Sour dough**: y\n")
    assert ctx("convention", "add", "Rule", "-s", "Dough", "--tags", "batching,sour-dough").err == ""
    assert 'use "batching"' in ctx("task", "set", "W-01", "--tags", "baching").err
    assert ctx.codes() == ["unknown-tag"]


@pytest.mark.parametrize("form", ["md", "json", "mermaid"])
def test_a_budget_cuts_and_says_so(ctx, discovery, form):
    whole = ctx("packet", "W-02", "--cone", "--format", form).out
    budget = len(whole.encode()) // 4 - 5
    out = ctx("packet", "W-02", "--cone", "--format", form, "--budget", budget).out
    assert len(out.encode()) <= 4 * budget
    assert re.search(r'left out: |"left_out": \{"|cut by the budget', out)
    assert "give --budget" in ctx.refuses("packet", "W-02", "--budget", "5")


@pytest.mark.parametrize(("entry", "item"), [("*/oven.py", "src"), ("src/*.py", "src/o*"), ("src", "src/**/*.py")])
def test_globs_meet_in_a_file(ctx, entry, item):
    ctx("discovery", "add", "Claim", "--from", "W-06", "--surface", entry)
    ctx("task", "set", "W-01", "--surface", item)
    assert ctx.json("packet", "W-01")["discoveries"][0]["anchors"] == [f"surface: {entry}"]


def test_the_remedy_for_a_renamed_surface_keeps_the_others(ctx):
    ctx("task", "set", "W-01", "--surface", "src/oven.py,src/vans.py")
    git("mv", "src/oven.py", "src/kiln.py")
    ctx("graph", "build")
    assert "src/oven.py is now src/kiln.py" in ctx("packet", "W-01").out
    [found] = ctx.json("drift")["warnings"]
    assert ctx.json(*found["remedy"].split("`")[1].split()[1:])["surface"] == ["src/kiln.py", "src/vans.py"]


def test_an_archived_goal_takes_no_more_work(ctx):
    finish(ctx)
    ctx("distill", "G-01", "--null")
    ctx("goal", "archive", "G-01")
    assert "is archived" in ctx.refuses("task", "add", "More", "--goal", "G-01")
