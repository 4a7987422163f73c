import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.corpus import learnings
from tests.support import A, B, commit, git, page, plan, write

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
    title, how_to_start, closing = ctx("agent").out.split("\n\n")
    assert (title, closing) == ("# Project briefing", "Nothing was left out.\n")
    assert how_to_start.startswith("> This project has no memory yet.")
    write(".context/LEARNINGS.md", page(A + "\n<!-- fill this in -->\n", B))
    assert "fill this in" not in ctx("agent").out


def test_the_cooldown(ctx, root):
    assert [bool(ctx("agent", "--session", name).out) for name in ("../a", "../a", "b")] == [True, False, True]
    assert ctx("agent", "--session", "b", "--cooldown", "0").out


def test_what_an_agent_reads(ctx, ferry, snapshot):
    assert ctx("agent", "--budget", "700").out == snapshot
    keys = "generated budget tokens_used read_order constitution tasks conventions decisions learnings summaries"
    added = "instruction themes omitted headings excerpts ranked warnings"
    assert ctx.json("agent").keys() == {*keys.split(), *added.split()}


CONSTITUTION = """# Constitution

<!-- How to edit this. -->

## Safety

- [ ] Wear a
  harness.
  - Even in port.

Do not excuse a skipped check with:

- "It was fine yesterday"
- "We are late"

---

## Never sail alone

## Never sail drunk
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_constitution_keeps_its_structure(ctx, root, ending):
    write(root.with_name("CONSTITUTION.md"), "\ufeff" + CONSTITUTION.replace("\n", ending))
    assert ctx("agent").out == (
        "# Project briefing\n\n## Constitution\n\n### Safety\n\n- Wear a harness.\n  - Even in port.\n\n"
        'Do not excuse a skipped check with:\n- "It was fine yesterday"\n- "We are late"\n\n'
        "### Never sail alone\n\n### Never sail drunk\n\nNothing was left out.\n"
    )
    report = ctx.json("agent")
    assert report["constitution"] == [
        "Wear a harness. - Even in port.",
        'Do not excuse a skipped check with: "It was fine yesterday"',
        'Do not excuse a skipped check with: "We are late"',
        "Never sail alone",
        "Never sail drunk",
    ]
    assert report["headings"] == [{"text": "Safety", "first_rule": 0}]


@pytest.mark.parametrize("opener", ["```sh", "<!-- draft"])
def test_a_block_that_is_never_closed_hides_no_rule(ctx, root, opener):
    write(root.with_name("CONSTITUTION.md"), f"- Wear a harness.\n\n{opener}\n\n- Never sail alone.\n")
    assert ctx("agent").out.endswith("- Never sail alone.\n```\n\nNothing was left out.\n")


def test_the_constitution_comes_before_all_else_and_says_first_if_it_is_cut(ctx, big, root):
    write(root.with_name("CONSTITUTION.md"), "".join(f"- Rule {n} of the harbour stands.\n" for n in range(100)))
    assert len(ctx.json("agent", "--budget", 1100)["constitution"]) == 100
    text = ctx("agent", "--budget", 400).out
    missing = 100 - text.count("of the harbour stands")
    assert (
        text.splitlines()[2] == f"> The constitution does not fit: read .context/CONSTITUTION.md for {missing} rules."
    )


@pytest.mark.parametrize("name", ["CONSTITUTION.md", "TASKS.md", "LEARNINGS.md", "learnings/deck.md"])
def test_a_missing_file_is_never_nothing(ctx, root, repo, name):
    write(root, page(A))
    ctx.fold(plan(deck=["Anchor"]))
    write(root.with_name("CONSTITUTION.md"), "- Never sail alone.\n")
    write(root.with_name("TASKS.md"), "- [ ] Paint\n")
    commit()
    assert "Nothing was left out." in ctx("agent").out
    (root.parent / name).unlink()
    text = ctx("agent").out
    assert "Nothing was left out" not in text
    assert f"## Warnings\n\n- .context/{name}" in text


@pytest.mark.parametrize("form", ["--index-version=2", "--index-version=4", "--split-index"])
def test_a_missing_file_is_known_from_every_form_of_gits_index(ctx, root, repo, form):
    constitution = write(root.with_name("Constitution.md"), "- Never sail alone.\n")
    write(root.with_name("Charts.md"), "")
    commit()
    git("update-index", form)
    constitution.unlink()
    assert ctx.json("agent")["warnings"] == [".context/CONSTITUTION.md: git tracks this file, but it is missing"]


def test_tasks_behind_a_fence_are_never_nothing(ctx, root):
    write(root.with_name("TASKS.md"), "```sh\nmake\n\n- [ ] Paint\n")
    assert ctx("agent").out.endswith("Left out: whatever 1 fault in the files may hide (`ctx validate`).\n")


def test_gists_are_shortened_before_any_theme_is_dropped(ctx, root):
    gist = "All that we know about this part of the boat and how to keep it from rotting, rusting or falling off"
    write(root, page("## Themes\n\n" + "".join(f"- part{n} — {gist} → [p](learnings/p{n}.md)\n" for n in range(30))))
    for n in range(30):
        write(root.parent / f"learnings/p{n}.md", f"# part{n}\n")
    assert ctx.json("agent")["themes"][0] == f"part0 — {gist} → .context/learnings/p0.md"
    for budget in (250, 600):
        themes = ctx.json("agent", "--budget", budget)["themes"]
        assert [theme.split()[0] for theme in themes] == [f"part{n}" for n in range(30)]
        assert gist not in themes[-1]


def test_the_map_gives_work_in_progress_and_the_next_few_tasks(ctx, big, root):
    tasks = [f"- [ ] Job {n} #id:W-{n}\n" for n in range(20)]
    write(
        root.with_name("TASKS.md"),
        "".join(tasks) + "- [ ] Begun #id:W-b #in-progress\n- [ ] Soon #id:W-s #priority:high\n",
    )
    shown = ctx.json("agent", "--budget", 2000)["tasks"]
    assert shown[:3] == ["W-b Begun (in progress)", "W-s Soon", "W-0 Job 0"]
    assert 6 <= len(shown) < 12
    write(".ctxrc", "task_budget_pct: 0\n")
    assert ctx.json("agent", "--budget", 100_000)["tasks"] == []


def test_the_map_says_who_has_claimed_a_task(ctx, root):
    write(root.with_name("TASKS.md"), "- [ ] Paint #id:W-1\n")
    ctx("next", "--claim", "--as", "bosun")
    assert ctx.json("agent")["tasks"] == ["W-1 Paint (in progress, claimed by bosun)"]


def test_one_shared_word_brings_no_entry(ctx, big, root):
    write(root.with_name("TASKS.md"), "- [ ] Buy a cabin heater, new cushions and a kettle for the galley\n")
    assert "Winch grease" not in ctx("agent", "--budget", 2000).out


def test_a_question_that_nothing_answers_says_so(ctx, big):
    write("flag.txt", "")
    for question in (["--query", "xylophone"], ["--path", "flag.txt"]):
        report = ctx.json("agent", *question)
        assert report["ranked"] + report["learnings"] + report["excerpts"] + report["summaries"] == []
        assert ctx("agent", *question).out.splitlines()[2] == "> No entry bears on this: nothing matches."


def test_the_best_five_long_records_all_fit_as_excerpts(ctx, root):
    record = "## [2026-02-0{0}-080000] Mooring {0}\n\n**Context**: {1}\n\n**Lesson**: Double line {0}. {1}\n"
    write(root, page(*(record.format(n, "The mooring dragged again. " * 300) for n in range(1, 9)), A))
    write(root.with_name("CONSTITUTION.md"), "- A long rule of the harbour.\n" * 400)
    report = ctx.json("agent", "--budget", 2000, "--query", "mooring")
    assert (len(report["ranked"]), report["learnings"]) == (8, [])
    for id, excerpt in zip(report["ranked"][:5], report["excerpts"][:5], strict=True):
        assert re.match(rf"Mooring (\d) \({id}, 2026-02-0\1, .*\)\n\n", excerpt)
        assert "**Lesson**: Double line" in excerpt
        assert excerpt.endswith(f"(excerpt, cut from `ctx show {id}`)")
    assert len("".join(report["excerpts"] + report["summaries"])) > len("".join(report["constitution"]))
    assert report["instruction"].endswith("`Ctx: ID, ID`.")


def test_room_is_no_reason_to_print_a_doubtful_hit_whole(ctx, root):
    record = "## [2026-02-{0}-080000] Note {0}\n\n**Lesson**: Check the mooring. {1}\n"
    write(root, page(*(record.format(day, "Then rest. " * 200) for day in range(10, 25))))
    report = ctx.json("agent", "--budget", 100_000, "--query", "mooring")
    assert [len(report[key]) for key in ("ranked", "learnings", "excerpts", "summaries")] == [15, 5, 5, 5]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_records_sections_are_below_its_title(ctx, repo, ending):
    record = "# Use oak\n\n## Context\n\nPine rots.\n\n### Cost\n\n```sh\n## a comment\n```\n\n###### Aside\n"
    write("docs/adr/0001-oak.md", record.replace("\n", ending))
    ctx("init")
    headings = re.findall(r"(?m)^#+ \S+", ctx("agent", "--query", "oak or pine").out)
    assert headings[2:] == ["### ADR-0001:", "#### Context", "##### Cost", "## a", "###### Aside"]


def test_dismissals_are_left_out(ctx, root):
    fields = "- Dismissed: 2026-03-01 aged @9f2c41aa: Fine\n- Tags: deck\n- Dismissed: 2026-03-02 overlap @9f2c41aa: No"
    write(root, page(f"## [2026-01-01-120000] Winch\n\nThe crew dismissed the winch.\n\n{fields}\n"))
    briefing = ctx("agent", "--query", "winch").out
    assert "The crew dismissed the winch.\n\n- Tags: deck\n" in briefing
    assert "Dismissed" not in briefing


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("keys", "is_shown"),
    [
        ('description: "Rules for sails."\nglobs: ["sails/**"]', False),
        ("description: Rules for sails\nglobs: sails/**, !sails/old/**", True),
        ("description: Rules for sails\nglobs: sails/**\nowner: The bosun", True),
    ],
)
def test_a_rules_front_matter_is_given_only_if_it_says_more(ctx, repo, keys, is_shown, ending):
    write(".cursor/rules/sails.mdc", f"---\n{keys}\nalwaysApply: false\n---\n\nReef early.\n".replace("\n", ending))
    write("sails/main.py", "")
    ctx("init")
    ctx("task", "add", "Mend it", "--surface", "sails/main.py")
    for answer in (ctx("agent", "--path", "sails/main.py").out, ctx("packet", "mend").out):
        assert "Reef early." in answer
        assert ("alwaysApply" in answer) == is_shown
