import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_knowledge.project.extras import has_extra
from tests.support import PARTS, A, B, C, page, plan, read, write

semantic = pytest.mark.skipif(not has_extra("semantic"), reason="the semantic extra is not installed")


@pytest.fixture
def found(ctx):
    return lambda *arguments: [hit["title"] for hit in ctx.json("search", *arguments)["results"]]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        *(("call `readFileSync` here", query) for query in ("readFileSync", "readfilesync", "file sync")),
        *(("see `src/wire/gate_way.py`", query) for query in ("src/wire/gate_way.py", "gate_way.py", "gate_way")),
        *(("un café crème", query) for query in ("cafe", "CAFÉ", "cafe\u0301")),
        *(("数据库连接池满了", query) for query in ("连接池", "池", "连接池为什么满")),
        ("エラーを再試行する", "再試行"),
        ("Retries were failing", "retry fails"),
        ("Chargebacks", "chargeb"),
        ("pass --force-with-lease", "--force-with-lease"),
        ("this AND that", "AND"),
        ("a * b", "*"),
        ('say "when"', '"when'),
    ],
)
def test_what_is_found(found, root, text, query):
    write(root, page(A, f"## Target\n\n{text}\n", B))
    assert found(query) == ["Target"]


def test_marks_decide_between_equal_words(found, root):
    write(root, page("## One\n\nC# C# C#\n", "## Two\n\nWritten in C++ long ago.\n"))
    assert (found("C++")[0], found("C#")[0]) == ("Two", "One")


@settings(max_examples=60)
@given(st.text("\"*-^:(){}+ aNEARO,.\\'%_茶é\0", min_size=1).filter(str.strip))
def test_any_text_is_a_query(ctx, root, query):
    write(root, page(A))
    assert ctx("search", "--json", "--", query).out.startswith('{"results": [')


def test_folded_entries_with_filters(ctx, found, root):
    write(root, page(A + "\nShip.\n\n- Tags: Steel, rope\n", B + "Ship.\n", C + "Ship.\n"))
    ctx("convention", "add", "Ship it", "-s", "Flow")
    ctx.fold(plan(deck=["Anchor", "Bilge"]))
    [hit] = ctx.json("search", "chain")["results"]
    assert (hit["path"], hit["line"], hit["theme"]) == (".context/learnings/deck.md", 3, "deck")
    assert hit.keys() >= {"id", "kind", "timestamp", "title", "snippet"}
    assert found(hit["id"]) == ["Anchor"]
    assert sorted(found("ship", "--theme", "Deck")) == ["Anchor", "Bilge"]
    assert found("ship", "--kind", "convention") == ["Flow"]
    assert found("ship", "--tag", "steel") == ["Anchor"]
    assert found("ship", "--since", "2026-02-02", "--until", "2026-02-02") == ["Bilge"]
    assert ctx.json("search", "ship", "--limit", "1")["omitted"] == 3
    assert [hit["title"] for hit in ctx.json("list")["results"]] == ["Compass", "Bilge", "Anchor", "Flow"]
    assert "no date: 1" in ctx("list", "--since", "2026").err
    assert "no theme is called" in ctx.refuses("list", "--theme", "mast")
    assert "is not a date" in ctx.refuses("list", "--since", "03/04/2026")


def test_an_edit_is_seen_even_with_the_same_size_and_time(found, root):
    write(root, page(A))
    os.utime(root, (1e9, 1e9))
    assert found("chain") == ["Anchor"]
    write(root, page(A.replace("chain", "cable")))
    os.utime(root, (1e9, 1e9))
    assert (found("chain"), found("cable")) == ([], ["Anchor"])
    root.unlink()
    assert found("cable") == []


@pytest.mark.parametrize("damage", ["deleted", "garbage", "half", "unwritable"])
def test_a_bad_cache_costs_only_time(found, root, here, damage):
    write(root, page(A))
    found("chain")
    index = here / ".ctx-cache/entries.sqlite"
    data = index.read_bytes()
    write(index, b"garbage" * 999 if damage == "garbage" else data[:8192] + b"\xff" * (len(data) - 8192))
    if damage in ("deleted", "unwritable"):
        shutil.rmtree(index.parent)
    if damage == "unwritable":
        write(index.parent, "a file in its place")
    assert found("chain") == ["Anchor"]


def test_an_answer_that_may_be_partial_says_so(ctx, root):
    write(root, page(A + "```\n", B))
    assert "unclosed-block" in ctx("list").err
    write(root, page(A, "## Themes\n\n- Deck — Ropes → [Deck](learnings/deck.md)\n"))
    assert "cannot be read" in ctx.json("search", "chain")["warnings"][0]


def test_show_is_verbatim(ctx, root):
    write(root, page(A, B).replace("\n", "\r\n"))
    ctx.fold(plan(deck=["Bilge"]))
    assert ctx("show", "2026-02-02-080000").out == B.replace("\n", "\r\n")
    assert ctx("show", "deck").out == read(root.parent / "learnings/deck.md")
    assert "no entry is called" in ctx.refuses("show", "mast")


def test_a_superseded_entry_is_marked_and_leaves_the_briefing(ctx, root):
    write(root, page(A, B))
    ctx("supersede", "Anchor", "--by", "Bilge")
    assert "superseded" in ctx("search", "chain").out
    assert "Anchor" not in ctx("agent").out


def test_what_a_person_reads(ctx, ferry, snapshot):
    assert ctx("search", "refund", "--limit", "2").out == snapshot
    assert ctx("list", "--limit", "3").out == snapshot


@semantic
@pytest.mark.slow
def test_the_real_model_finds_by_meaning(ctx, found, ferry):
    query = "reimbursing shoppers"
    assert found(query) == []
    write(".ctxrc", "semantic: true\n")
    assert "efund" in found(query)[0]
    ctx("digest", "--apply", "--yes")
    ctx("learning", "add", "Visa reimbursements", *PARTS[:1], "Money", "-l", "Banks repay slowly", "-a", "Say so")
    [theme] = ctx.json("digest", "LEARNINGS.md")["assignments"]
    assert "Card refunds fail" in ctx("show", f"learnings/{theme['slug']}").out


@semantic
def test_a_model_folder_that_lacks_its_files(ctx, ferry, here):
    (here / "model").mkdir()
    write(".ctxrc", "semantic: true\nsemantic_model: model\n")
    assert "tokenizer.json: no such file" in ctx.refuses("search", "refund")


def test_a_snippet_keeps_a_long_path_whole(ctx, root):
    path = "deep/" * 15 + "rope.py"
    write(root, page(f"{A}\nSee {path} here.\n"))
    assert path in ctx.json("search", "chain")["results"][0]["snippet"]


@pytest.mark.parametrize("command", [["search"], ["agent", "--query"], ["agent", "--path"]])
@pytest.mark.parametrize("query", ["caf\udce9", "caf\udce9 é\udce9", "chain \udce9"])
def test_a_query_that_is_not_unicode(ctx, root, command, query):
    assert "not valid Unicode" in ctx.refuses(*command, query)


def test_a_path_is_searched_as_a_path_and_as_words(ctx, root):
    entries = {
        "Words": "The winch is part of the gear.",
        "Folder": "Oil everything in `deck/gear/`.",
        "Quoted": "See deck/gear/winch.py.",
        "Anchored": "Ask first.\n\n- Surface: `deck/`",
        "Other": "Nothing.",
    }
    write(root, page(*(f"## {title}\n\n{body}\n" for title, body in entries.items())))
    write("deck/gear/winch.py", "")
    hits = [(hit["title"], hit["match"]) for hit in ctx.json("search", "deck/gear/winch.py")["results"]]
    assert hits == [("Anchored", "path"), ("Quoted", "all"), ("Folder", "path"), ("Words", "some")]


def test_tasks_are_found_beside_entries_in_every_archive(ctx, root):
    write(root, page(A))
    write(".context/TASKS.md", "# Tasks\n\n- [x] Paint the chains #id:W-1\n- [ ] Oil the chain #id:W-2\n- [ ] Sleep\n")
    write(".context/archive/tasks-2026-01-01.md", "- [x] Buy\n  a chain #id:W-0\n")
    assert ctx("search", "chain").out.splitlines()[2:] == [
        "W-2 Oil the chain (task, proposed, .context/TASKS.md:4)",
        "W-1 Paint the chains (task, done, .context/TASKS.md:3)",
        "W-0 Buy a chain (task, done, .context/archive/tasks-2026-01-01.md:1)",
    ]
    alone = ctx.json("search", "chain", "--kind", "task", "--limit", "1")
    assert (alone["results"], [task["id"] for task in alone["tasks"]], alone["tasks_omitted"]) == ([], ["W-2"], 2)
    assert ctx.json("search", "chain", "--kind", "learning")["tasks"] == []
    assert ctx.json("search", "oil", "paint")["tasks"] == []
    assert "--theme does not apply to tasks" in ctx.refuses("search", "chain", "--kind", "task", "--theme", "deck")
    ctx("search", "chain", "--kind", "rope", status=2)
