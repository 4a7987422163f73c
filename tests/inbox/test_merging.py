"""Two branches with the inbox on, merged as GitHub's button does it: with no driver."""

from functools import partial
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import pytest

from tests.inbox.crew import add_one_of_each, decide, entry_texts, inbox, learn, rule, work
from tests.support import commit, git, plan, read, write

# Each takes a word, which is another on each branch and must be there after the merge.
ADDS = {
    "learning": learn,
    "decision": decide,
    "discovery": lambda ctx, word: ctx("discovery", "add", word, "--from", "Scrub the deck", "--surface", "hull.py"),
    "bullet": lambda ctx, word: rule(ctx, word, "Knots", "--tags", word),
    "folded bullet": lambda ctx, word: rule(ctx, word, "Stove"),
    "inbox bullet": lambda ctx, word: rule(ctx, word, "Flags"),
    "section": lambda ctx, word: rule(ctx, word, "Watches"),
    "task": lambda ctx, word: ctx("task", "add", word, "-s", "Deck", "--after", "Scrub the deck,W-tar"),
    "goal": lambda ctx, word: ctx("goal", "add", word),
}
OTHERS = {
    "digest": ("digest", "--apply", "--yes"),
    "digest with links": ("digest", "--apply", "--yes", "--relink"),
    "collect": ("collect",),
    "archive": ("task", "archive"),
    "edit": ("edit", "Fog hides the buoy", "--lesson", "Sound the horn"),
    "edit a section": ("edit", "Knots", "--title", "Bends"),
    "complete the first": ("task", "complete", "Scrub the deck", "--evidence", "Clean"),
    "complete the third": ("task", "complete", "Coil the lines", "--evidence", "Neat"),
    "complete in the inbox": ("task", "complete", "W-caulk", "--evidence", "Dry"),
    "complete another there": ("task", "complete", "W-tar"),
}
COMPLETIONS = [name for name in OTHERS if name.startswith("complete")]


@pytest.fixture
def shared(ctx, context):
    add_one_of_each(ctx)
    commit()
    return context


def on_branch(name, action):
    name = name.replace(" ", "-")
    git("switch", "-qc", name, "main")
    action()
    commit()
    return name


def merge(ours, theirs):
    git("switch", "-q", "--detach", ours)
    return git("merge", "--no-edit", theirs, check=False).returncode


def everything(context):
    return "".join(read(path) for path in context.rglob("*.md"))


def check_sound(ctx, *branches):
    for branch in branches:
        assert ctx.codes("--against", branch) == [], branches


def branches_that_add(ctx, word):
    return [on_branch(f"{word}/{name}", partial(ADDS[name], ctx, word)) for name in ADDS]


def branches_that_run(ctx, names):
    return [on_branch(name, partial(ctx, *OTHERS[name])) for name in names]


@pytest.mark.slow
def test_any_add_merges_cleanly_with_any_other(ctx, shared):
    port, starboard = branches_that_add(ctx, "Port"), branches_that_add(ctx, "Starboard")
    for first, second in combinations_with_replacement(range(len(ADDS)), 2):
        assert merge(port[first], starboard[second]) == 0
        check_sound(ctx, port[first], starboard[second])


@pytest.mark.slow
@pytest.mark.parametrize("other", OTHERS)
def test_any_add_merges_cleanly_with_a_move_or_a_change(ctx, shared, other):
    [theirs] = branches_that_run(ctx, [other])
    for ours in branches_that_add(ctx, "Port"):
        assert merge(ours, theirs) == 0, ours
        check_sound(ctx, ours, theirs)


def test_many_branches_merge_one_after_another_and_are_collected(ctx, shared):
    words = [f"Word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[: len(ADDS)]]
    branches = [on_branch(word, partial(ADDS[name], ctx, word)) for name, word in zip(ADDS, words, strict=True)]
    for branch in [*branches_that_run(ctx, ["digest"]), *branches]:
        assert merge("main", branch) == 0
        git("branch", "-f", "main")
    before = entry_texts(ctx), work(ctx)
    assert [word for word in words if word not in str(before)] == []
    ctx("collect")
    assert (entry_texts(ctx), work(ctx), inbox()) == (*before, [])
    check_sound(ctx, "HEAD")


def test_completing_tasks_that_are_not_neighbours_merges_cleanly(ctx, shared):
    for ours, theirs in combinations(branches_that_run(ctx, COMPLETIONS), 2):
        assert merge(ours, theirs) == 0
        check_sound(ctx, ours, theirs)
        done = [title for _, status, title in work(ctx) if status == "done"]
        assert len(done) == 3  # One was done before.


def test_an_add_survives_a_branch_that_empties_the_inbox_into_one_folder(ctx, root, repo):
    """Git could take the inbox for renamed to the theme folder, and send the new file after it."""
    write(".ctxrc", "inbox: true\n")
    learn(ctx, "Fog")
    commit()
    ours = on_branch("ours", lambda: ctx("task", "add", "Caulk"))
    theirs = on_branch("theirs", lambda: ctx.fold(plan(weather=["Fog"])))
    assert merge(ours, theirs) == 0
    assert len(inbox()) == 1


def test_an_edit_does_not_land_on_a_lookalike(ctx, context):
    """To git, collecting one file and adding another much like it is a rename."""
    learn(ctx, "Fog")
    commit()
    ours = on_branch("ours", lambda: ctx("edit", "Fog", "--application", "Slow down"))
    theirs = on_branch("theirs", lambda: (ctx("collect"), learn(ctx, "Ice")))
    assert merge(ours, theirs) == 1
    ctx("resolve")
    assert "Slow down" in ctx("show", "Fog").out
    assert "Slow down" not in ctx("show", "Ice").out


COLLECT = [OTHERS["collect"]]
CONFLICTS = {
    "complete, collect": ([OTHERS["complete in the inbox"]], COLLECT, "- [x] Caulk the seams"),
    "retitle, collect": ([("task", "set", "W-tar", "--title", "Buy pitch")], COLLECT, "Buy pitch"),
    "edit, collect": ([OTHERS["edit"]], COLLECT, "Sound the horn"),
    "retitle an entry, collect": ([("edit", "Sell the dinghy", "--title", "Keep it")], COLLECT, "] Keep it"),
    "edit a new section, collect": ([("edit", "Flags", "--title", "Ensigns")], COLLECT, "## Ensigns"),
    "supersede, collect": ([("supersede", "Fog hides the buoy", "--by", "Anchor")], COLLECT, "Superseded by"),
    "set, collect and complete": (
        [("task", "set", "W-tar", "--priority", "high")],
        [*COLLECT, OTHERS["complete another there"]],
        "#priority:high",
    ),
    "set, archive": (
        [("task", "set", "W-tar", "--priority", "high")],
        [OTHERS["complete another there"], OTHERS["archive"]],
        "#priority:high",
    ),
    "set, complete": ([("task", "set", "W-tar", "--priority", "high")], [OTHERS["complete another there"]], "high"),
    "both collect": (
        [("task", "add", "Row", "-s", "Deck"), *COLLECT],
        [("task", "add", "Scull", "-s", "Deck"), *COLLECT],
        "Scull",
    ),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_resolve_settles_what_still_conflicts(ctx, shared, case):
    one, other, wanted = CONFLICTS[case]
    branches = [on_branch("one", lambda: [ctx(*line) for line in one])]
    branches.append(on_branch("other", lambda: [ctx(*line) for line in other]))
    for ours, theirs in (branches, reversed(branches)):
        assert merge(ours, theirs) == 1
        ctx("resolve")
        commit()
        check_sound(ctx, ours, theirs)
        assert everything(shared).count(wanted) == 1


def test_resolve_settles_neighbouring_tasks(ctx, context):
    write(context / "TASKS.md", "- [ ] Row #id:W-1\n- [ ] Scull #id:W-2\n")
    commit()
    branches = [on_branch(id, lambda id=id: ctx("task", "complete", id)) for id in ("W-1", "W-2")]
    assert merge(*branches) == 1
    ctx("resolve")
    assert [status for _, status, _ in work(ctx)] == ["done", "done"]


def test_a_change_follows_an_entry_into_its_theme(ctx, shared):
    ours = on_branch("ours", lambda: ctx(*OTHERS["edit"]))
    theirs = on_branch("theirs", lambda: ctx.fold(plan(deck=["Anchor", "Bilge", "Fog hides the buoy"])))
    if merge(ours, theirs):
        ctx("resolve")
    assert "Sound the horn" in read(shared / "learnings/deck.md")
    check_sound(ctx, ours)


@pytest.mark.parametrize(
    ("change", "other", "reason"),
    [
        (OTHERS["edit"], ("edit", "Fog hides the buoy", "--lesson", "Ring the bell"), "in different ways"),
        (OTHERS["edit"], ("remove", "Fog hides the buoy", "--reason", "Wrong"), "the other deleted it"),
        (("task", "set", "W-tar", "--title", "Buy oil"), ("task", "set", "W-tar", "--title", "Buy wax"), "different"),
    ],
)
def test_resolve_keeps_both_where_the_branches_disagree(ctx, shared, change, other, reason):
    ours = on_branch("ours", lambda: ctx(*change))
    theirs = on_branch("theirs", lambda: (ctx("collect"), ctx(*other)))
    assert merge(ours, theirs) == 1
    assert reason in ctx.refuses("resolve")
    assert change[-1] in everything(Path(".context"))
