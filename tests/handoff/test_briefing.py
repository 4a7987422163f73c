import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.corpus import learnings
from tests.support import A, B, page, plan, write

texts = st.text('ab "\\\n\x1b茶😀`#', max_size=300)


@settings(max_examples=80)
@given(
    budget=st.integers(1, 1200),
    form=st.sampled_from(["md", "json"]),
    bodies=st.lists(texts, max_size=12),
    lines=st.lists(texts, max_size=12),
)
def test_the_budget_is_never_exceeded(ctx, root, budget, form, bodies, lines):
    write(root, page(*(f"## N{n} {body[:20]}\n\n{body}\n" for n, body in enumerate(bodies))))
    for name in ("TASKS.md", "CONSTITUTION.md", "CONVENTIONS.md"):
        write(root.with_name(name), "## Rules\n\n" + "".join(f"- [ ] {line}\n" for line in lines))
    status, out, err = ctx("agent", "--budget", budget, "--format", form, status=None)
    assert len(out.encode()) <= 4 * budget
    if status:
        assert budget < 160
        ctx("agent", "--budget", err.split("--budget ")[1].split()[0], "--format", form)
    elif form == "json":
        assert json.loads(out)["tokens_used"] == -(-len(out.encode()) // 4)


@pytest.fixture
def big(ctx, root):
    old = "## [2019-03-01-080000] Winch grease freezes\n\nBelow zero, use the `gear/winch.py` heater.\n"
    write(root, page(*learnings(300), old))
    write("gear/winch.py", "")
    ctx.fold(plan(deck=["Winch grease freezes"]))


@pytest.mark.parametrize("budget", [500, 8000])
def test_the_room_is_used_and_the_rest_is_counted(ctx, big, budget):
    report = ctx.json("agent", "--budget", budget)
    assert 0.95 * budget < report["tokens_used"] <= budget
    assert report["omitted"] == 301 - len(report["learnings"])
    assert ctx("agent", "--budget", budget).out.splitlines()[-1].startswith("Left out: the text of")


def test_an_old_folded_entry_arrives_when_it_is_needed(ctx, big, root):
    assert "Below zero" not in ctx("agent").out
    assert "Below zero" in ctx("agent", "--query", "freezing").out
    assert "Below zero" in ctx("agent", "--path", "gear/winch.py").out
    write(root.with_name("TASKS.md"), "- [x] Paint the hull\n- [ ] Grease the winch for winter\n")
    assert "Below zero" in ctx("agent", "--budget", "600").out


def test_templates_stay_out(ctx, here):
    ctx("init")
    assert ctx("agent").out == "# Project briefing\n\nNothing was left out.\n"
    write(".context/LEARNINGS.md", page(A + "\n<!-- fill this in -->\n", B))
    assert "fill this in" not in ctx("agent").out


def test_the_cooldown(ctx, root):
    assert [bool(ctx("agent", "--session", name).out) for name in ("../a", "../a", "b")] == [True, False, True]
    assert ctx("agent", "--session", "b", "--cooldown", "0").out


def test_what_an_agent_reads(ctx, ferry, snapshot):
    assert ctx("agent", "--budget", "700").out == snapshot
    keys = "generated budget tokens_used read_order constitution tasks conventions decisions learnings summaries"
    assert ctx.json("agent").keys() == {*keys.split(), "instruction", "themes", "omitted"}
