import subprocess
import sys

import pytest
from filelock import FileLock

from tests.support import CTX, PARTS, A, page, write

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


def refusal_under_a_cap(*arguments):
    """With 200 MB of memory and five seconds of processor time, past which the system kills it."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    done = subprocess.run([*CTX, *arguments], preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory limit")
class TestUnderACap:
    def test_a_huge_page_or_plan(self, root):
        with write("plan.yaml", "").open("wb") as file:
            file.truncate(2 << 30)
        assert "64 MiB" in refusal_under_a_cap("disclosure", "apply", root, "--plan", "plan.yaml")
        with root.open("wb") as file:
            file.truncate(2 << 30)
        assert "64 MiB" in refusal_under_a_cap("validate")

    @pytest.mark.parametrize(
        ("text", "limit"),
        [(BOMB, "aliases"), ("[" * 100_000, "32 levels"), ('{"a":' * 100_000, "32 levels")],
        ids=["aliases", "yaml", "json"],
    )
    def test_a_plan_that_would_explode(self, root, text, limit):
        assert limit in refusal_under_a_cap("disclosure", "apply", root, "--plan", write("plan", text))

    def test_themes_nested_too_deep(self, root):
        write(root, "## Themes\n\n- t — g → [t](learnings/t.md)\n")
        for depth in range(9):
            write(root.parent / "learnings" / ("t/" * depth + "t.md"), "## Themes\n\n- t — g → [t](t/t.md)\n")
        assert "limit of 8" in refusal_under_a_cap("validate")


def test_a_lock_that_is_never_released(ctx, root, monkeypatch):
    monkeypatch.setattr("ctx_knowledge.project.writer.LOCK_SECONDS", 0.05)
    with FileLock(write(root.parent / ".ctx-cache/learnings.md.lock", "")):
        assert "held the lock for the limit of 0.05 s" in ctx.refuses("learning", "add", "New", *PARTS)


@pytest.mark.parametrize(
    "command",
    ["status -v", "validate", "digest", "diff", "index LEARNINGS.md", "disclosure inspect LEARNINGS.md --json"],
)
def test_control_characters_never_reach_the_terminal(ctx, root, repo, command):
    write(root, page(A.replace("Anchor", "Red\x1b[31m\x9b\u202e") + "\n[x](gone.md)\n"))
    out = ctx(*command.split()).out
    assert "Red\\u001b[31m\\u009b\\u202e" in out
    assert not set(out) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", "  \n\n"),
        lambda text: (
            text.replace("assignments", "Assignments").replace("title", "TITLE").replace("newest: last", "Newest: Last")
        ),
    ],
    ids=["bom", "crlf", "spaces", "case"],
)
def test_typed_files_as_people_save_them(ctx, root, saved):
    write(root, page(A))
    write(".ctxrc", saved("newest: last\n"))
    ctx("learning", "add", "--json-file", write("e.json", saved('{\n"title": "New"\n}\n')), *PARTS)
    assert [entry["title"] for entry in ctx.json("disclosure", "inspect", root)["staging"]] == ["Anchor", "New"]
    typed = saved("assignments:\n  - theme: Deck\n    entries:\n      - title: New\n")
    assert ctx.fold(typed).out == "Moved 1 entry into 1 theme: deck\n"


@pytest.mark.parametrize("gap", ["\u00a0", "\u3000", ""])
def test_a_heading_without_a_plain_space_is_named(ctx, root, gap):
    write(root, page(A, f"##{gap}[2026-01-01] Typed\n\nText.\n"))
    assert ctx.codes() == ["hidden-entry"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\nkind: learning\n```\n", "fence"),
        ("kind:\xa0learning\nassignments: []\n", "no-break"),
        ("a:\n\t- b\n", "tabs"),
    ],
)
def test_a_slip_in_a_plan_is_named(ctx, root, text, cause):
    assert cause in ctx.refuses("disclosure", "apply", root, stdin=text)
