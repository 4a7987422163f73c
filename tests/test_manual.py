import re
import subprocess
import sys

import pytest

from ctx_knowledge.project.settings import Settings, parse_settings
from docs import generate
from tests.prepared import prepare, run_example
from tests.support import TOP, blocks, read

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), *sorted(TOP.glob("specs/*.md"))]


def test_the_command_reference_is_current():
    assert read(generate.PATH) == generate.reference(), "run `make docs`"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_a_pages_commands_run(ctx, page):
    prepare(ctx)
    assert all(run_example(ctx, line) for line in "".join(blocks(page, "sh")).splitlines() if line)


def test_the_api_example_runs(ctx, capsys):
    prepare(ctx)
    exec(blocks(TOP / "docs/api.md", "python")[0])
    assert 'no task or goal is called "W-99"' in capsys.readouterr().out


def test_the_readmes_root_is_the_demos(ctx, ferry):
    before, after = blocks(TOP / "README.md", "markdown")
    assert all(line in read(ferry / "LEARNINGS.md") for line in before.splitlines() if line != "...")
    ctx("digest", "--apply", "--yes")
    assert all(piece in read(ferry / "LEARNINGS.md") for piece in re.split(" … |\n", after))


def test_the_demo_shows_a_fold_and_what_an_agent_is_told():
    shown = subprocess.check_output([sys.executable, "-X", "utf8", TOP / "fixtures/demo.py"], encoding="utf-8")
    after_fold, for_prompt, for_file, for_small_talk = shown.split("\n===== ")[2:]
    assert "[Operations](learnings/operations.md)" in after_fold
    assert "Payment webhooks arrive twice" in for_prompt
    assert "Refund retries need idempotency keys" in for_file
    assert "(ctx says nothing)" in for_small_talk


def test_the_settings_example_is_understood():
    [example] = blocks(TOP / "docs/settings.md", "yaml")
    assert sum(a != b for a, b in zip(parse_settings(example, TOP), Settings(), strict=True)) == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", read(page))
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / link).exists()] == []
