"""A small project for the tests of the inbox, and the commands that they share."""

from pathlib import Path

from tests.support import PARTS, A, B, page, write

DECISION_PARTS = ("-c", "Two boats", "-r", "It is cheaper", "--consequence", "One crew")
CONVENTIONS = """\
# Conventions

## Knots

* Tie a bowline.

## Themes

- Galley — Cooking → [Galley](conventions/galley.md)
"""
GALLEY = "# Galley\n\n## Stove\n\nIt burns spirit.\n\n- Tags: fire\n"
TASKS = """\
# Tasks

## Deck

- [ ] Scrub the deck

- [ ] Oil the rail #id:W-rail

- [ ] Coil the lines

## Harbour

- [x] Pay the dues
"""


def start(top):
    write(top / "hull.py", "")
    write(top / ".context/LEARNINGS.md", page(B, A))
    write(top / ".context/DECISIONS.md", "# Decisions\n")
    write(top / ".context/CONVENTIONS.md", CONVENTIONS)
    write(top / ".context/conventions/galley.md", GALLEY)
    write(top / ".context/TASKS.md", TASKS)


def inbox():
    return sorted(Path(".context/inbox").glob("*.md"))


def learn(ctx, title, *options):
    return ctx.json("learning", "add", title, *PARTS, *options)


def decide(ctx, title):
    return ctx.json("decision", "add", title, *DECISION_PARTS)


def rule(ctx, text, section, *options):
    return ctx.json("convention", "add", text, "-s", section, *options)


def add_one_of_each(ctx):
    """Returns what each add said."""
    return [
        learn(ctx, "Fog hides the buoy", "--surface", "hull.py"),
        decide(ctx, "Sell the dinghy"),
        rule(ctx, "Whip each end.", "Knots"),
        rule(ctx, "Prime it first.", "Stove"),
        rule(ctx, "Hoist at eight.", "Flags"),
        rule(ctx, "Lower at dusk.", "Flags"),
        ctx.json("goal", "add", "Cross the sound", "--id", "G-cross"),
        ctx.json("task", "add", "Caulk the seams", "--id", "W-caulk", "-s", "Deck", "--goal", "G-cross"),
        ctx.json("task", "add", "Buy tar", "--id", "W-tar", "-s", "Stores"),
    ]


def entry_texts(ctx):
    """The text of each entry, by its id, without what depends on where it stands."""
    ids = [entry["id"] for entry in listed(ctx)]
    assert len(ids) == len(set(ids))
    shown = ctx.json("show", *ids)["results"]
    return {entry["id"]: entry["text"].strip().removesuffix("---").strip() for entry in shown}


def listed(ctx):
    return ctx.json("list", "--limit", "0")["results"]


def work(ctx):
    """The id, status and title of each task and goal."""
    items = ctx.json("task", "list", "--all", "--limit", "0")["tasks"] + ctx.json("goal", "list")["goals"]
    return sorted((item["id"], item["status"], item["title"]) for item in items)
