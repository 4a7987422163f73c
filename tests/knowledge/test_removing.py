"""Removed means removed: neither the entry nor its title is served again."""

import pytest

from tests.support import PARTS, A, B, C, commit, files_in, git, page, plan, read, titles, tree_of, write

SECRET = "## [2026-02-04-080000] The key is hunter2xyz\n\nDo not share it.\n"
TITLE = "The key is hunter2xyz"


def remove(ctx, query=TITLE):
    return ctx.json("remove", query, "--reason", "A secret")


def files_with_secret(folder):
    return [path for path, data in files_in(folder).items() if data and b"hunter2xyz" in data]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("title", [TITLE, "Odd ~~marks~~ and *stars* hunter2xyz\\"])
def test_the_title_leaves_every_entry_that_it_superseded(ctx, root, here, ending, title):
    write(root, page(A).replace("\n", ending))
    decisions = write(root.parent / "DECISIONS.md", f"# Decisions\n\n{B}")
    id = ctx.json("learning", "add", title, *PARTS)["id"]
    ctx("supersede", "Anchor", "--by", id)
    ctx("supersede", "Bilge", "--by", id)

    assert remove(ctx, id)["warnings"] == [
        ".context/LEARNINGS.md:15 still marks an entry as superseded by this one",
        ".context/DECISIONS.md:5 still marks an entry as superseded by this one",
    ]
    mark = f"~~Superseded by {id}~~\n\n"
    assert read(root) == page(A.replace("Rinse", mark + "Rinse")).replace("\n", ending)
    assert read(decisions) == "# Decisions\n\n" + B.replace("Pump", mark + "Pump")
    assert ctx.json("show", "Anchor")["superseded"] is True


@pytest.mark.parametrize(
    ("gist", "left"),
    [
        (f"Anchor; {TITLE}; Bilge", " — Anchor; Bilge"),
        (TITLE, ""),
        ("Chain, key is hunter2xyz", " — Chain"),
        ("Hunter2xyz, chain", " — chain"),
        ("The key is hunter2xyz…", ""),
    ],
)
def test_the_title_leaves_a_gist(ctx, root, gist, left):
    write(root, page(f"## Themes\n\n- Gear — {gist} → [Gear](learnings/gear.md)\n  - A note\n"))
    write(root.parent / "learnings/gear.md", f"# Gear\n\n{A}\n{SECRET}")
    assert remove(ctx)["warnings"] == ["the gist at .context/LEARNINGS.md:5 quoted the entry, so it was cut"]
    assert read(root) == page(f"## Themes\n\n- Gear{left} → [Gear](learnings/gear.md)\n  - A note\n")
    assert ctx.codes() == []


def test_a_persons_own_words_are_pointed_out_and_not_changed(ctx, root):
    bullet = "## Themes\n\n- Gear — Where hunter2xyz is kept → [Gear](learnings/gear.md)\n"
    write(root, page(SECRET, bullet))
    write(root.parent / "learnings/gear.md", "# Gear\n")
    write(root.parent / "TASKS.md", f"# Tasks\n\n- [ ] Act on {TITLE}\n")
    assert remove(ctx)["warnings"] == [
        "the theme at .context/LEARNINGS.md:5 may quote the entry; see `ctx theme rename` and `ctx theme gist`",
        ".context/TASKS.md:3 still has the entry's title",
    ]
    assert read(root) == page(bullet)


@pytest.fixture
def merged_back(ctx, root, repo):
    """The id of an entry that one branch removed while the other folded it."""
    write(root, page(A, SECRET, B))
    ctx.fold(plan(Gear=["Anchor"]))
    commit()
    git("checkout", "-qb", "removing")
    id = remove(ctx)["id"]
    commit()
    git("checkout", "-q", "main")
    ctx.fold(plan(Gear=[TITLE]))
    ctx("supersede", "Anchor", "--by", id)
    commit()
    git("merge", "-q", "removing", "-m", "Merge")
    assert titles(root.parent / "learnings/gear.md") == ["Anchor", TITLE]
    return id


@pytest.mark.parametrize(
    "command", ["show gear", "show Anchor", "index .context/learnings/gear.md", "disclosure inspect learnings/gear.md"]
)
def test_an_entry_that_a_merge_brought_back_is_not_shown(ctx, merged_back, command):
    result = ctx(*command.split())
    assert "Anchor" in result.out
    assert "hunter2xyz" not in result.out + result.err


@pytest.mark.parametrize("command", [["show"], ["stale"], ["edit", "--title", "New"], ["supersede", "Bilge", "--by"]])
def test_naming_it_says_that_it_was_removed(ctx, merged_back, command):
    record = f"{merged_back} was removed, as .context/archive/removed/{merged_back}.md records"
    for name in (merged_back, TITLE):
        assert ctx.refuses(*command, name) == f'ctx: no entry is called "{name}"; {record}\n'


def test_removing_it_again_clears_it_away(ctx, merged_back, here):
    assert ctx.codes() == ["removed-entry"]
    remove(ctx, merged_back)
    assert files_with_secret(here) == []
    assert ctx.codes() == []


def test_a_title_that_came_back_alone_goes_the_same_way(ctx, root, here):
    write(root, page(A, SECRET))
    id = remove(ctx)["id"]
    write(root, page(A.replace("Rinse", f"~~Superseded by {id}: {TITLE}~~\n\nRinse")))
    remove(ctx, id)
    assert files_with_secret(here) == []


def test_a_new_entry_never_takes_a_removed_id(ctx, root):
    add = ("convention", "add", "Tie it twice", "-s", "Knots")
    old = ctx.json(*add)["id"]
    remove(ctx, "Knots")
    new = ctx.json(*add)["id"]
    assert new != old
    assert ctx("show", "Knots").out == f"## Knots\n\n- Tie it twice\n\n- Id: {new}\n"

    old = ctx.json("learning", "add", "Twice", *PARTS)["id"]
    remove(ctx, old)
    assert ctx.json("learning", "add", "Twice", *PARTS)["id"] != old
    assert ctx.codes() == []


def test_no_rule_is_added_to_a_section_that_would_not_be_shown(ctx, root):
    conventions = write(root.parent / "CONVENTIONS.md", "## Knots\n\n- Tie it twice\n")
    remove(ctx, "Knots")
    write(conventions, "## Knots\n\n- Tie it twice\n")
    assert "was removed, and is back" in ctx.refuses("convention", "add", "Use a bowline", "-s", "Knots")


def test_a_damaged_page_with_the_title_stops_the_whole_removal(ctx, root):
    write(root, page(SECRET, C))
    decisions = write(root.parent / "DECISIONS.md", f"# Decisions\n\n{B}")
    ctx("supersede", "Bilge", "--by", TITLE)
    write(decisions, read(decisions) + "\n```\n")
    assert "DECISIONS.md:9: unclosed-block" in ctx.refuses("remove", TITLE, "--reason", "A secret")
    assert [entry.title for entry in tree_of(root).entries] == [TITLE, "Compass"]


def test_an_entry_that_is_only_hidden_is_not_called_removed(ctx, root, repo):
    write(root, page(A, SECRET))
    commit()
    write(root, page(A, "```\n", SECRET))
    assert "LEARNINGS.md:7: unclosed-block" in ctx.refuses("remove", TITLE, "--reason", "A secret")
    write(root, page(A))
    assert remove(ctx)["warnings"] == []


def test_a_task_is_removed_by_its_id(ctx, root):
    tasks = write(root.parent / "TASKS.md", "# Tasks\n\n- [ ] Scrape #id:W-1\n- [ ] Paint #id:W-2\n")
    assert remove(ctx, "W-1")["path"] == ".context/archive/removed/W-1.md"
    assert read(tasks) == "# Tasks\n\n- [ ] Paint #id:W-2\n"


def test_a_cache_that_will_not_go_is_a_warning_and_the_rest_goes(ctx, root, here):
    write(root, page(A, SECRET))
    ctx("search", "key")
    write(".ctx-cache/view.html/in-the-way", "")
    [warning] = remove(ctx)["warnings"]
    assert warning == ".ctx-cache/view.html may still hold the text, and could not be deleted; delete it"
    assert titles(root) == ["Anchor"]
    assert not (here / ".ctx-cache/entries.sqlite").exists()
