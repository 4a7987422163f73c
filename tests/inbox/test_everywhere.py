"""Every reader and writer treats what is in the inbox as it treats what is staged."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import ctx_knowledge
from ctx_knowledge.mcp.tools import call_tool, read_resource
from tests.hooks.conftest import agent  # noqa: F401
from tests.hooks.test_damage import mend
from tests.inbox.crew import add_one_of_each, entry_texts, inbox, learn, rule, work
from tests.support import PARTS, commit, files_in, git, read, write

FOG, DINGHY, TAR, GOAL = "Fog hides the buoy", "Sell the dinghy", "Buy tar", "Cross the sound"
BULLETS = ["Whip each end", "Prime it first", "Hoist at eight", "Lower at dusk"]
ALL = [FOG, DINGHY, TAR, GOAL, *BULLETS]


@pytest.fixture
def full(ctx, context):
    add_one_of_each(ctx)
    commit()
    return context


READERS = {
    "disclosure inspect LEARNINGS.md": [FOG],
    "disclosure inspect DECISIONS.md": [DINGHY],
    "disclosure inspect CONVENTIONS.md": ["Flags"],
    "list": [FOG, DINGHY, "Flags"],
    "search fog dinghy whip prime dusk tar": [FOG, DINGHY, "Knots", "Stove", "Flags"],
    "search tar": [TAR],
    "show Knots Stove Flags": BULLETS,
    "agent": ALL,
    "agent --path hull.py --budget 300": [FOG],
    "task list": [TAR],
    "goal list": [GOAL],
    "next": [TAR],
    "packet W-caulk": ["Caulk the seams", GOAL],
    "diff HEAD~": [FOG, DINGHY, TAR, GOAL, "Whip each end", "Prime it first", "Flags"],
    "status": ["3 staged (1 file in the inbox)", "6 open"],
    "triage --limit 0": [TAR],
    "digest": [FOG, DINGHY, "Flags"],
    "graph read hull.py": [FOG],
}


@pytest.mark.parametrize("line", READERS)
def test_a_reader_sees_it(ctx, full, line):
    if line.startswith("graph"):
        ctx("graph", "build")
    said = ctx(*shlex.split(line)).out
    assert [words for words in READERS[line] if words not in said] == []


def test_a_roots_headings_come_with_a_word_about_the_inbox(ctx, full):
    assert "the inbox has 1 more file" in ctx("index", ".context/LEARNINGS.md").err


def test_the_page_has_it(ctx, full):
    ctx("view", "--out", "page.html")
    assert [words for words in ALL if words not in read("page.html")] == []


def test_the_server_and_the_api_see_it_and_add_to_it(full):
    resources = "".join(read_resource(full, name) for name in ("learnings", "decisions", "conventions", "tasks"))
    assert [
        words for words in (FOG, DINGHY, TAR, GOAL, "Whip each end", "Lower at dusk") if words not in resources
    ] == []
    assert FOG in call_tool(full, "ctx_search", {"query": "fog"})
    assert ctx_knowledge.search("fog")["results"][0]["title"] == FOG
    count = len(inbox())
    call_tool(full, "ctx_add", {"type": "task", "content": "Row"})
    ctx_knowledge.add("convention", "Feather the oars.", section="Knots")
    assert len(inbox()) == count + 2
    assert git("diff", "--name-only").stdout == ""


def test_the_hooks_see_it(ctx, full, agent):  # noqa: F811
    assert TAR in agent.starts()
    assert FOG in agent.other(session_id="two").reads("hull.py")
    assert DINGHY in agent.other(session_id="three").asks("Should we sell the dinghy?")


def test_a_warm_index_follows_the_inbox(ctx, full):
    def found(word):
        return [result["title"] for result in ctx.json("search", word)["results"]]

    assert found("splice") == []
    added = rule(ctx, "Splice the eye.", "Stove")
    assert found("splice") == ["Stove"]
    Path(added["path"]).unlink()
    assert found("splice") == []
    ctx("collect")
    assert found("whip") == ["Knots"]


WRITERS = [
    f"edit '{FOG}' --title Haze",
    f"edit '{DINGHY}' --rationale 'It leaks'",
    "edit Knots --title Bends",
    "edit Flags --body '- Fly none.'",
    f"supersede '{FOG}' --by Anchor",
    f"supersede Anchor --by '{FOG}'",
    "supersede Flags --by Knots",
    f"remove '{FOG}' --reason Wrong",
    "remove Flags --reason Wrong",
    "remove Knots --reason Wrong",
    "anchor Stove --surface hull.py",
    f"stale '{FOG}' --reason Old",
    f"edit Anchor --body Both. --consolidates '{FOG}'",
    "edit Knots --body '- All of it.' --consolidates Flags,Stove",
    "convention add 'Dip it.' -s Flags --supersedes Knots --surface hull.py",
    "convention add 'Dip it.' -s Stove --consolidates Flags",
    "theme move Flags Knots --to galley",
    "theme unfold galley",
    "theme rename galley Kitchen --slug kitchen",
    "task complete W-tar",
    "task skip W-tar --reason Later",
    "task start W-caulk",
    "task note W-caulk Halfway",
    "task set W-caulk --title 'Pay the seams' --priority high",
    "link W-tar blocks W-caulk",
    "link 'Scrub the deck' blocks W-tar",
    f"link W-tar produces '{FOG}'",
    "distill G-cross --null --reason Routine",
    "fmt",
]


@pytest.mark.parametrize("line", WRITERS)
def test_a_writer_does_what_it_does_once_the_inbox_is_collected(ctx, full, line):
    def outcome():
        status = ctx(*shlex.split(line), status=None).status
        codes = ctx.codes("--against", "HEAD")
        return status, codes, entry_texts(ctx), work(ctx)

    in_inbox = outcome()
    git("reset", "-q", "--hard")
    git("clean", "-qfd")
    ctx("collect")
    write(".ctxrc", "")
    assert in_inbox == outcome()


def test_a_removed_entry_leaves_no_words_in_the_inbox(ctx, full):
    ctx("remove", FOG, "--reason", "Wrong")
    ctx("remove", "Flags", "--reason", "Wrong")
    left = "".join(map(read, inbox()))
    assert [words for words in (FOG, "Hoist", "Lower") if words in left] == []


def test_finished_work_is_archived_from_the_inbox(ctx, full):
    ctx("task", "complete", "W-tar")
    ctx("task", "archive")
    [archive] = (full / "archive").glob("tasks-*.md")
    assert TAR in read(archive)
    assert TAR not in "".join(map(read, [*inbox(), full / "TASKS.md"]))
    assert ctx.codes("--against", "HEAD") == []


def test_removing_an_entry_names_a_task_that_quotes_it(ctx, full):
    path = ctx.json("task", "add", f"Check that {FOG}")["path"]
    assert path in ctx("remove", FOG, "--reason", "Wrong").err


def test_the_graph_follows_a_task_in_the_inbox(ctx, full):
    write("below/keel.py", "")
    write("mast.py", "")
    git("add", "-A")
    ctx("graph", "build")
    assert "keel.py" not in ctx("graph", "read", "mast.py").out
    ctx("task", "set", "W-tar", "--surface", "below/keel.py,mast.py")
    ctx("graph", "build")
    assert "keel.py" in ctx("graph", "read", "mast.py").out


def test_each_file_can_be_named_to_validate(ctx, full):
    assert ctx.json("validate", *inbox())["ok"]
    path = write(full / "inbox/task-a.md", "- [ ] Row\n  - After: W-none\n")
    assert ctx.codes(path) == ["unknown-reference"]


def test_fmt_formats_a_file_in_the_inbox(ctx, context):
    path = write(context / "inbox/learning-fog.md", "## [2026-03-01] Fog\n\n* Slow down.\n")
    ctx("fmt")
    assert read(path) == "## [2026-03-01] Fog\n\n- Slow down.\n"


def delete_the_inbox():
    shutil.rmtree(".context/inbox")


def test_a_deleted_file_is_a_loss_and_can_be_restored(ctx, full):
    before = work(ctx), entry_texts(ctx).keys()
    delete_the_inbox()
    codes = ctx.codes("--against", "HEAD")
    assert [codes.count(code) for code in ("lost-entry", "lost-task", "lost-rule")] == [3, 3, 2]
    ctx("restore", "--all")
    assert (work(ctx), entry_texts(ctx).keys()) == before
    assert [words for words in BULLETS if words not in str(entry_texts(ctx))] == []
    assert ctx.codes("--against", "HEAD") == []


@pytest.mark.parametrize("bullet", ["Tie a bowline.", "Whip each end.", "Hoist at eight.", "Lower at dusk."])
def test_a_bullet_is_restored_to_a_section_that_has_other_pieces(ctx, full, bullet):
    rule(ctx, "Splice it.", "Knots")
    rule(ctx, "Dip it.", "Flags")
    commit()
    [path] = [path for path in full.rglob("*.md") if bullet in read(path)]
    if path.parent.name == "inbox":
        path.unlink()
    else:
        write(path, read(path).replace(bullet, "Other words."))
    assert ctx.codes("--against", "HEAD") == ["lost-rule"]
    ctx("restore", "--all", "--dry-run")
    ctx("restore", bullet)
    assert ctx.codes("--against", "HEAD") == []
    assert str(entry_texts(ctx)).count(bullet) == 1


def test_an_earlier_commit_that_had_it_only_in_the_inbox_is_named(ctx, full):
    for number in range(2):
        path = learn(ctx, f"Ice {number}")["path"]
        commit()
        Path(path).unlink()
        commit()
    assert "it is in an earlier commit" in ctx.refuses("restore", "Ice 0")


def test_the_stop_hook_sees_a_loss_and_no_move(ctx, full, agent):  # noqa: F811
    agent.starts()
    path = learn(ctx, "Ice")["path"]
    agent.reads("hull.py")
    ctx("task", "add", "Row ashore")
    agent.reads("hull.py")
    for lost in [Path(path), *full.glob("inbox/task-*")]:
        lost.unlink()
    text = agent.stops()
    assert '"Ice" is gone' in text
    assert TAR in text
    assert "Row ashore" in text
    mend(ctx, text)
    ctx("collect")
    assert agent.stops() == ""
    assert TAR in read(full / "TASKS.md")


def test_the_edit_hook_checks_a_file_in_the_inbox(full, agent):  # noqa: F811
    agent.starts()
    path = write(full / "inbox/learning-ice.md", "## [2026-03-01] Ice\n\n```\nnever closed\n")
    assert "unclosed-block" in agent.edits(str(path))


def test_a_commit_that_would_leave_a_file_of_the_inbox_behind(ctx, full):
    """The entry or task is then in no commit, which the check before a commit must see."""
    for path in inbox():
        path.rename(path.with_stem(f"{path.stem}-renamed"))
    git("add", "-u")
    assert ctx.codes("--against", "HEAD") == []
    assert {"lost-entry", "lost-task"} <= set(ctx.codes("--against", "HEAD", "--tracked"))


@pytest.mark.parametrize("command", [["collect"], ["disclosure", "repair", "--apply"]])
def test_files_that_a_squashed_branch_brings_back_are_read_once_and_dropped(ctx, full, command):
    ctx("collect")
    before = entry_texts(ctx), work(ctx)
    git("checkout", "HEAD", "--", ".context/inbox")
    assert (entry_texts(ctx), work(ctx)) == before
    assert {"duplicate-entry", "duplicate-id"} == set(ctx.codes())
    ctx(*command)
    assert (entry_texts(ctx), work(ctx), ctx.codes()) == (*before, [])


def test_a_copy_that_differs_is_for_repair_to_ask_about(ctx, full):
    ctx("collect")
    ctx("edit", FOG, "--lesson", "Sound the horn")
    [path] = git("ls-files", ".context/inbox/learning-*").stdout.split()
    git("checkout", "HEAD", "--", path)
    assert "duplicate-entry" in ctx.refuses("collect")
    [copies] = ctx.json("disclosure", "repair", status=1)["undecided"]
    ctx("disclosure", "repair", "--apply", "--keep", "{path}:{line}".format(**copies[0]))
    assert (inbox(), ctx.codes()) == ([], [])


def test_a_secret_is_refused_and_one_written_by_hand_is_found(ctx, context):
    token = "ghp_" + "k9Zq3" * 7 + "x"
    before = files_in(context)
    ctx("learning", "add", token, *PARTS, status=1)
    assert files_in(context) == before
    write(context / "inbox/task-a.md", f"- [ ] Use {token}\n")
    write(context / "inbox/convention-a.md", f"## Knots\n\n- Use {token}\n")
    findings = ctx.findings("--against", "HEAD")
    assert sorted((Path(found["path"]).name, found["code"], found["severity"]) for found in findings) == [
        ("convention-a.md", "secret", "error"),
        ("task-a.md", "secret", "error"),
    ]
    assert token not in json.dumps(findings) + ctx("agent").out
