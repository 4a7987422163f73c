import re
from datetime import date

import pytest

from tests.checks.test_triage import AGAIN, RETRIES, WEBHOOKS, id_of, queue, types
from tests.support import A, B, commit, page, plan, read, write

FIRST = "Webhooks arrive twice"


def dismiss(ctx, title, code, reason="Looked at"):
    return ctx.json("dismiss", title, code, "--reason", reason)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_dismissal_adds_one_field_and_nothing_else(ctx, root, ending):
    before = page(WEBHOOKS, RETRIES).replace("\n", ending)
    write(root, before)
    other = id_of(ctx, "Dedupe webhooks")
    assert len(dismiss(ctx, FIRST, "overlap", "Cause,\nand cure")["settled"]) == 1
    field = f"{ending}- Dismissed: {date.today()} overlap `{other}` @HASH: Cause, and cure{ending}"
    assert re.sub("@[0-9a-f]{8}", "@HASH", read(root)) == before.replace(f"them.{ending}", f"them.{ending}{field}")
    assert ctx("triage").out == "Nothing needs attention\n"


def test_it_outlasts_a_move_new_fields_and_other_line_endings(ctx, root):
    write(root, page(WEBHOOKS, RETRIES))
    dismiss(ctx, FIRST, "overlap")
    ctx("anchor", FIRST, "--tags", "payments")
    write(root, read(root).replace("\n", "\r\n"))
    ctx.fold(plan(payments=[FIRST]))
    assert types(ctx) == []


def test_it_lapses_when_the_text_changes_and_is_then_replaced(ctx, root):
    write(root, page(WEBHOOKS, RETRIES))
    dismiss(ctx, FIRST, "overlap", "At first")
    write(root, read(root).replace("so dedupe them", "so never dedupe them"))
    assert types(ctx) == ["overlap"]
    dismiss(ctx, FIRST, "overlap", "Later")
    assert re.findall(r"Dismissed: .*: (.*)", read(root)) == ["Later"]


def test_it_does_not_cover_what_comes_later(ctx, root):
    write(root, page(AGAIN, RETRIES))
    dismiss(ctx, "Provider retries", "overlap")
    write(root, read(root) + "\n" + WEBHOOKS)
    assert [ids[1] for _, ids in queue(ctx)] == [id_of(ctx, FIRST)] * 2


def test_a_warning_goes_from_validate_drift_and_status(ctx, root):
    write(root, page(A + "\n[x](gone.md)\n\n- Surface: `gone.py`\n", B + "\n[x](gone.md)\n"))
    dismiss(ctx, "Anchor", "broken-link")
    dismiss(ctx, "Anchor", "stale_anchor")
    for findings in (ctx.findings(), ctx.json("drift")["warnings"], ctx.json("status")["findings"]):
        assert [found["message"] for found in findings] == ['"Bilge" links to gone.md, which is not there']


def test_a_dismissed_change_is_reported_when_the_file_changes_again(ctx, root, repo):
    write(root, page(A))
    write("a.py", "1")
    ctx("revalidate", "Anchor", "--surface", "a.py")
    commit()
    write("a.py", "2")
    dismiss(ctx, "Anchor", "stale-anchor")
    assert types(ctx) == []
    write("a.py", "3")
    assert types(ctx) == ["stale-anchor"]


def test_dismissing_twice_writes_once(ctx, root):
    write(root, page(WEBHOOKS, RETRIES))
    dismiss(ctx, FIRST, "overlap")
    before = read(root)
    assert dismiss(ctx, FIRST, "overlap")["settled"] == []
    assert read(root) == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([FIRST, "overlap"], "a dismissal needs a reason"),
        ([FIRST, "duplicate-entry", "--reason", "R"], "is an error, which cannot be dismissed"),
        ([FIRST, "unchecked", "--reason", "R"], "is nothing that can be dismissed"),
        ([FIRST, "aged", "--reason", "R"], "has no open concern of the type aged; it has overlap"),
        (["Narwhal", "overlap", "--reason", "R"], 'no entry is called "Narwhal"'),
    ],
)
def test_refusals(ctx, root, arguments, said):
    write(root, page(WEBHOOKS, RETRIES))
    assert said in ctx.refuses("dismiss", *arguments)
