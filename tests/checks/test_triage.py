from pathlib import Path

import pytest

from tests.support import A, B, C, commit, git, page, read, write

ROOT = Path(".context/LEARNINGS.md")
DECISIONS = Path(".context/DECISIONS.md")
TASKS = Path(".context/TASKS.md")
WEBHOOKS = "## [2026-01-05-080000] Webhooks arrive twice\n\nThe provider retries payment webhooks, so dedupe them.\n"
RETRIES = "## [2026-01-09-080000] Dedupe webhooks\n\nPayment webhooks arrive twice when the provider retries.\n"
AGAIN = "## [2026-01-12-080000] Provider retries\n\nDedupe payment webhooks, which arrive twice.\n"


def queue(ctx, *arguments):
    return [(concern["type"], concern.get("ids")) for concern in ctx.json("triage", *arguments)["concerns"]]


def types(ctx, *arguments):
    return [type for type, _ in queue(ctx, *arguments)]


def id_of(ctx, title):
    [found] = [entry["id"] for entry in ctx.json("list")["results"] if entry["title"] == title]
    return found


def rewrite(path, version, lines=30):
    write(path, "".join(f"line {number} of version {version}\n" for number in range(lines)))
    commit()


def test_overlaps_are_found_across_kinds(ctx, root):
    write(root, page(A, WEBHOOKS, B))
    write(DECISIONS, RETRIES + "\n" + C)
    assert queue(ctx) == [("overlap", [id_of(ctx, "Dedupe webhooks"), id_of(ctx, "Webhooks arrive twice")])]


@pytest.mark.parametrize("way", [0, 1])
def test_each_command_that_is_offered_settles_an_overlap(ctx, root, way):
    write(root, page(WEBHOOKS, RETRIES))
    [concern] = ctx.json("triage")["concerns"]
    ctx(*concern["action"].split("`")[1::2][way].split()[1:])
    assert queue(ctx) == []


def test_an_unread_task_is_no_caveat_to_a_question_about_entries(ctx, root):
    write(root, page(A))
    write(TASKS, "- [ ] Paint\n\n[ ] Scrape\n")
    assert types(ctx, "--type", "overlap") == []
    assert types(ctx, "--type", "stuck") == ["unread-tasks"]


@pytest.mark.parametrize(
    ("citing", "leans"),
    [("As ADR 1 says.", True), ("As {id} says.", True), ("Replaces ADR-1.", False), ("ADR-1, then ADR-2.", False)],
)
def test_leaning_on_a_superseded_entry(ctx, root, citing, leans):
    old = "## ADR-001: Oars\n\n**Status**: Superseded by ADR-002\n"
    write(DECISIONS, f"{old}\n- Id: D-oars\n\n## ADR-002: Sails\n\nQuicker than ADR-001.\n")
    write(root, page(A + "\n" + citing.format(id="D-oars") + "\n"))
    assert types(ctx) == (["leans-on-superseded"] if leans else [])


@pytest.mark.parametrize(
    "anchor", ["- Surface: `src/winch.py`", "- Surface: `src`", "- Surface: `*.py`", "`src/winch.py`"]
)
def test_an_entry_ages_as_its_files_change_until_it_is_checked(ctx, root, repo, anchor):
    write(root, page(f"{A}\n{anchor}\n"))
    rewrite("src/winch.py", 1)
    write("src/winch.py", read("src/winch.py") + "one more line\n")
    commit()
    assert types(ctx) == []
    rewrite("src/winch.py", 2)
    [concern] = ctx.json("triage")["concerns"]
    assert concern["type"] == "aged"
    assert concern["message"].endswith("has changed much since it was written: 32 lines in 2 commits")
    ctx("revalidate", "Anchor", "--surface", "src/winch.py")
    assert types(ctx) == []
    commit()
    rewrite("src/winch.py", 3)
    assert types(ctx) == ["stale-anchor", "aged"]


def test_changes_before_an_entry_do_not_age_it(ctx, root, repo):
    rewrite("src/winch.py", 1)
    rewrite("src/winch.py", 2)
    ctx("learning", "add", "Grease it", "-c", "C", "-l", "L", "-a", "A", "--surface", "src/winch.py")
    assert types(ctx) == []
    commit()
    assert types(ctx) == []
    git("checkout", "-qb", "side")
    rewrite("src/winch.py", 3)
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-ff", "side")
    assert types(ctx) == ["aged"]


def test_the_queue_is_ranked_by_harm_and_says_a_common_thing_once(ctx, root):
    write(root, page(WEBHOOKS, RETRIES, A + "\n- Surface: `gone.py`\n", B + "\n- Stale: 2026-02-02\n", C, C))
    write(TASKS, "".join(f"- [ ] Chore {number}\n" for number in range(251)))
    expected = ["duplicate-entry", "stale-anchor", "overlap", "stale", "missing-surface"]
    report = ctx.json("triage")
    assert (types(ctx), report["omitted"], report["totals"]["missing-surface"]) == (expected, 250, 251)
    assert "\nmissing-surface: and 250 more; see `ctx triage --type missing-surface --limit 0`\n" in ctx("triage").out
    assert types(ctx, "--type", "missing-surface", "--limit", 0) == ["missing-surface"] * 251
    assert types(ctx, "--limit", 2) == expected[:2]
    assert ctx("triage", "--type", "aged").out == "Nothing of that type needs attention\n"
    assert "is no type of concern" in ctx.refuses("triage", "--type", "old")


def test_a_goal_with_no_chain_is_not_fragile(ctx, root):
    ctx("goal", "add", "Refit", "--id", "G-1")
    for number in (1, 2):
        ctx("task", "add", f"Job {number}", "--id", f"W-{number}", "--goal", "G-1", "--surface", ".context")
    assert types(ctx) == []
    ctx("link", "G-1", "blocks", "W-1")
    assert types(ctx) == ["brittle", "disconnected"]


def test_a_removed_entry_that_is_back_is_never_quoted(ctx, root):
    write(root, page(WEBHOOKS, RETRIES))
    ctx("remove", "Dedupe webhooks", "--reason", "Wrong")
    write(root, page(WEBHOOKS, RETRIES + "\n[A link](gone.md)\n\n- Surface: `gone.py`\n"))
    assert types(ctx) == ["removed-entry"]
    for command in (["validate"], ["drift"], ["triage"], ["status", "-v"]):
        assert "Dedupe" not in ctx(*command).out
