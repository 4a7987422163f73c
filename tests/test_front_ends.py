"""The command line, MCP and the API are three ways to the same operations, so they cannot disagree."""

import json
import re
import shlex
import shutil
from typing import NamedTuple

import pytest

import ctx_knowledge as api
from ctx_knowledge.mcp.tools import call_tool
from tests.support import TOP, commit, files_in, git, plan, write

ROOT = ".context/LEARNINGS.md"
TWICE = "Payment webhooks arrive twice"
PARTS = {"context": "C", "lesson": "L", "application": "A"}
FLAGS = "-c C -l L -a A"
PLAN = plan(payments=[TWICE])
BAD_PLAN = plan(payments=["No such entry"])


class Request(NamedTuple):
    """One request in each front end's words, and how it must end. The API has only some operations."""

    line: str
    tool: str
    arguments: dict
    call: object = None
    refusal: str = ""
    warning: str = ""


def adding(flags, arguments, keywords, kind="learning", text="New", **outcome):
    return Request(
        f"{kind} add '{text}' {flags}",
        "ctx_add",
        {"type": kind, "content": text, **arguments},
        None if keywords is None else lambda: api.add(kind, text, **keywords),
        **outcome,
    )


def learning(flags, arguments, keywords, **outcome):
    return adding(f"{FLAGS} {flags}", PARTS | arguments, PARTS | keywords, **outcome)


def editing(line, action, id=TWICE, refusal="", **arguments):
    return Request(line, "ctx_edit", {"action": action, "id": id, **arguments}, refusal=refusal)


def working(line, action, refusal="", warning="", **arguments):
    return Request(line, "ctx_work", {"action": action, **arguments}, refusal=refusal, warning=warning)


REQUESTS = [
    learning("", {}, {}),
    learning(
        "--from W-01 --tags payments", {"work": "W-01", "tags": "payments"}, {"sources": ["W-01"], "tags": "payments"}
    ),
    learning(
        "--surface src/refunds.py,tests", {"surface": "src/refunds.py,tests"}, {"surfaces": ["src/refunds.py", "tests"]}
    ),
    learning(f"--replaces '{TWICE}'", {"replaces": TWICE}, {"replaces": [TWICE]}),
    learning("--tags paymnts", {"tags": "paymnts"}, {"tags": ["paymnts"]}, warning="unknown-tag"),
    learning("--surface gone.py", {"surface": "gone.py"}, {"surfaces": ["gone.py"]}, warning="does not exist"),
    learning("-s Deck", {"section": "Deck"}, {"section": "Deck"}, warning="no place for OPTION"),
    learning("--from W-99", {"work": "W-99"}, {"sources": ["W-99"]}, refusal="W-99"),
    learning("--replaces Nothing", {"replaces": "Nothing"}, {"replaces": ["Nothing"]}, refusal="Nothing"),
    learning("", {}, {}, text=" ", refusal="text"),
    adding("-c C", {"context": "C"}, {"context": "C"}, refusal="OPTION"),
    adding("-c tbd -l L -a A", PARTS | {"context": "tbd"}, PARTS | {"context": "tbd"}, refusal="tbd"),
    adding("-s Money", {"section": "Money"}, {"section": "Money"}, kind="convention"),
    adding("--from W-01", {"work": "W-01"}, None, kind="discovery", refusal="needs an anchor"),
    adding(
        "--goal G-01 --after W-02 --accept Works",
        {"work": "G-01", "after": "W-02", "accept": "Works"},
        None,
        kind="task",
    ),
    adding("--tags paymnts", {"tags": "paymnts"}, None, kind="task", warning="unknown-tag"),
    adding("--priority bogus", {"priority": "bogus"}, None, kind="task", refusal="bogus"),
    adding("--accept Sold", {"accept": "Sold"}, None, kind="goal"),
    editing(f"edit '{TWICE}' --title Thrice --lesson More", "edit", title="Thrice", lesson="More"),
    editing(f"edit '{TWICE}' --title Thrice --lesson tbd", "edit", title="Thrice", lesson="tbd", refusal="tbd"),
    editing(
        f"supersede '{TWICE}' --by 'Card refunds fail after 120 days'",
        "supersede",
        by="Card refunds fail after 120 days",
    ),
    editing(f"supersede '{TWICE}' --by '{TWICE}'", "supersede", by=TWICE, refusal="itself"),
    editing(f"stale '{TWICE}' --reason Old", "stale", reason="Old"),
    editing(f"revalidate '{TWICE}' --surface src/refunds.py", "revalidate", surface="src/refunds.py"),
    editing(f"revalidate '{TWICE}' --surface gone.py", "revalidate", surface="gone.py", refusal="gone.py"),
    editing(f"anchor '{TWICE}' --from W-02", "anchor", work="W-02"),
    editing("anchor Nothing --from Warn", "anchor", id="Nothing", work="Warn", refusal="Nothing"),
    Request(f"remove '{TWICE}' --reason Wrong", "ctx_remove", {"id": TWICE, "reason": "Wrong"}),
    working("task set W-02 --title New --priority low", "set", id="W-02", title="New", priority="low"),
    working(
        "task set W-02 --title New --priority bogus", "set", id="W-02", title="New", priority="bogus", refusal="bogus"
    ),
    working("task set W-02 --title New --goal G-99", "set", id="W-02", title="New", work="G-99", refusal="G-99"),
    working("task start W-02", "start", id="W-02"),
    working("task start W-03", "start", id="W-03", refusal="add OPTION"),
    working("task skip W-03 --reason Later", "skip", id="W-03", other="Later"),
    working("task reopen W-01", "reopen", id="W-01"),
    working("link W-04 blocks W-05", "link", id="W-04", other="W-05"),
    working("link W-03 blocks W-02", "link", id="W-03", other="W-02", refusal="cycle"),
    working("goal archive G-01", "archive", id="G-01", refusal="open work"),
    Request("task complete W-02 --evidence Seen", "ctx_complete", {"query": "W-02", "evidence": "Seen"}),
    Request("task complete W-02", "ctx_complete", {"query": "W-02"}, refusal="with OPTION"),
    Request(
        f"disclosure apply {ROOT} --plan ../good/plan",
        "ctx_digest_apply",
        {"plan": PLAN},
        lambda: api.apply(ROOT, PLAN),
    ),
    Request(
        f"disclosure apply {ROOT} --plan ../bad/plan",
        "ctx_digest_apply",
        {"plan": BAD_PLAN},
        lambda: api.apply(ROOT, BAD_PLAN),
        refusal="No such entry",
    ),
    Request("search refund", "ctx_search", {"query": "refund"}, lambda: api.search("refund")),
    Request("packet W-99", "ctx_packet", {"id": "W-99"}, lambda: api.packet("W-99"), refusal="W-99"),
]


class Outcome(NamedTuple):
    files: dict
    warnings: list
    refusal: str


def neutral(text):
    """Without each front end's name for an option, and without what differs between two runs."""
    text = re.sub(r"(?<![\w-])--[a-z-]+|`[a-z_]+`", "OPTION", text)
    text = re.sub(r"\d{4}-\d\d-\d\d-\d{6}|\b[A-Z]-[a-z0-9]{4,8}\b", "NEW", text)
    return re.sub(r"\S*plan(:\d+)?: ", "", text)


def warnings_in(text):
    return [line.removeprefix("warning: ") for line in text.splitlines() if line.startswith("warning: ")]


def through_the_command(ctx, request, here):
    done = ctx(*shlex.split(request.line), status=None)
    if done.status:
        raise api.CtxError(*done.err.removeprefix("ctx: ").strip().rsplit("; ", 1))
    return warnings_in(done.err)


def through_mcp(ctx, request, here):
    return warnings_in(call_tool(here / ".context", request.tool, request.arguments))


def through_the_api(ctx, request, here):
    return request.call()["warnings"]


@pytest.fixture
def outcome_of(ctx, here, tmp_path):
    write(tmp_path / "good/plan", json.dumps(PLAN))
    write(tmp_path / "bad/plan", json.dumps(BAD_PLAN))
    git("init", "-q")

    def outcome(front_end, request):
        shutil.rmtree(here / ".context", ignore_errors=True)
        shutil.copytree(TOP / "fixtures/ferry", here, dirs_exist_ok=True)
        write(".context/GLOSSARY.md", "# Glossary\n\n- **payments**: money coming in\n")
        commit()
        before, warnings, refusal = files_in(here), [], ""
        try:
            warnings = front_end(ctx, request, here)
        except api.CtxError as error:
            refusal = str(error)
        changed = {path: neutral(data.decode()) for path, data in files_in(here).items() if data != before.get(path)}
        return Outcome(changed, [neutral(warning) for warning in warnings], neutral(refusal))

    return outcome


@pytest.mark.parametrize("asked", REQUESTS, ids=lambda request: request.line)
def test_the_same_request_gives_the_same_files_warnings_and_refusal(outcome_of, asked):
    expected = outcome_of(through_the_command, asked)
    assert outcome_of(through_mcp, asked) == expected
    if asked.call:
        assert outcome_of(through_the_api, asked) == expected
    assert (bool(expected.refusal), bool(expected.warnings)) == (bool(asked.refusal), bool(asked.warning)), expected
    assert asked.refusal in expected.refusal
    assert asked.warning in "".join(expected.warnings)
    assert bool(expected.files) == (not asked.refusal and asked.tool != "ctx_search")


def test_a_refusal_names_a_field_in_the_words_of_the_front_end(ctx, ferry):
    assert "--lesson" in ctx.refuses("learning", "add", "New", "-c", "C")
    with pytest.raises(api.CtxError, match="`lesson`"):
        api.add("learning", "New", context="C")
    with pytest.raises(api.CtxError, match="a discovery needs `work`"):
        call_tool(ferry, "ctx_add", {"type": "discovery", "content": "New"})


@pytest.mark.parametrize(
    ("tool", "arguments", "refusal"),
    [
        ("ctx_add", {"type": "learning", "content": "New", **PARTS, "after": "W-01"}, "learning does not take `after`"),
        ("ctx_add", {"type": "task", "content": "New", "replaces": "L-1"}, "task does not take `replaces`"),
        ("ctx_add", {"type": "task", "content": "New", "surfaces": "src"}, "take `surfaces`; use `surface`"),
        ("ctx_add", {"type": "task", "content": "New", "tags": ["a"]}, "`tags`.*commas"),
        ("ctx_add", {"type": "note", "content": "New"}, '"note" is no `type`'),
        ("ctx_edit", {"action": "stale", "id": TWICE, "title": "New"}, "stale does not take `title`"),
        ("ctx_edit", {"action": "supersede", "id": TWICE}, "needs `by`"),
        ("ctx_status", {"verbose": True}, "does not take `verbose`"),
    ],
)
def test_mcp_refuses_by_name_what_it_would_have_dropped(ferry, here, tool, arguments, refusal):
    before = files_in(here)
    with pytest.raises(api.CtxError, match=refusal):
        call_tool(ferry, tool, arguments)
    assert files_in(here) == before


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("validate", api.validate),
        ("search refund", lambda: api.search("refund")),
        ("packet W-02", lambda: api.packet("W-02")),
    ],
)
def test_the_api_returns_the_commands_json(ctx, ferry, line, call):
    assert call() == ctx.json(*line.split())
