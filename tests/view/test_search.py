"""The page searches in the browser, so these hold it to the answers of `ctx search`."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from benchmarks.corpus import learnings
from ctx_knowledge.recall.terms import search_text
from tests.support import TOP, plan, read, write
from tests.support import page as page_of
from tests.view.browsing import go, keys_in, section

ODD_ENTRIES = (
    "## Designing the C++ bridge\n\nCall `readFile` before `HTTPServer.start`, on port 8080.\n",
    "## Signing in C#\n\nThe CI hook signs each build. A dirty working tree fails with 429.\n",
    "## Café naïveté\n\nStraße und Größe. ΟΔΟΣ. The tree is working -> well.\n",
    "## 渡船时刻表\n\n潮汐改变时刻表。\n",
)
QUERIES = (
    *("signing", "ci", "hooks", '"working tree"', "working tree", "refund", "refun", "database migra", "the", "->"),
    *("C++", "C#", "readFile", "read file", "http server", "cafe", "STRASSE", "οδος", "时刻表", "潮", "constructor"),
    *("L-7dwpvrdg", "7dwpvrdg", "429", "why was a refund paid twice?", "tide scanner", "card refunds after 120 days"),
    *("what happens to tickets at the gate when the network is down", "node.js deck", "NOT OR AND (", "zzz"),
)
COMPARED = 50


def listed_for(page, query):
    """The ids of the entries and of the tasks that the page lists for a query, with every list opened once more."""
    page.fill("#search", query)
    page.evaluate("document.querySelectorAll('button.more').forEach((button) => button.click())")
    return keys_in(page, "entry")[:COMPARED], keys_in(page, "work")[:COMPARED]


def assert_same_order(ctx, page, queries):
    for query in queries:
        entries = search(ctx, query)["results"]
        tasks = search(ctx, query, "--kind", "task")["tasks"]
        assert listed_for(page, query) == ([hit["id"] for hit in entries], [hit["id"] for hit in tasks]), query


def search(ctx, query, *options):
    return json.loads(ctx("search", "--json", "--limit", COMPARED, *options, "--", query).out)


def phrases_from(text, count):
    """Runs of one to six words."""
    rng = random.Random(1)
    words = re.findall(r"[A-Za-z]+", text)
    starts = rng.sample(range(len(words) - 6), count)
    return [" ".join(words[start : start + rng.randint(1, 6)]) for start in starts]


def test_the_order_is_that_of_the_command(ctx, ferry, opened):
    root = ferry / "LEARNINGS.md"
    write(root, read(root) + "\n" + "\n".join(ODD_ENTRIES))
    ctx("task", "add", "Mend the ramp\nIt is needed for a refund.", "--section", "Refunds")
    ctx("task", "add", "Count each refund", "--section", "Timetable")
    ctx("supersede", "Partial refunds need whole cents", "--by", "Card refunds fail after 120 days")
    assert_same_order(ctx, opened(), [*QUERIES, *phrases_from(read(root), 20)])


@pytest.mark.slow
def test_the_order_holds_among_many_entries(ctx, root, opened):
    write(root, page_of(*learnings(1_500)))
    assert_same_order(ctx, opened(), phrases_from(read(root), 15))


@pytest.mark.slow
def test_the_order_holds_on_a_real_memory(ctx, adopt, opened):
    text = read(adopt("folded") / "TASKS.md")
    assert_same_order(ctx, opened(), ["keychain", *QUERIES[:5], *phrases_from(text, 20)])


def test_words_are_split_and_stemmed_as_in_the_index(root, opened):
    text = " ".join([*map(read, TOP.glob("docs/*.md")), *ODD_ENTRIES, "skies dying agreed pasted evening biologist"])
    words = sorted(set(text.split()))
    found = opened().evaluate("(text) => text.split(' ').map((word) => tokensIn(word).join(' '))", " ".join(words))
    assert dict(zip(words, found, strict=True)) == {word: search_text(word) for word in words}


def test_each_key_of_a_word_finds_the_entries_with_a_word_that_begins_so(root, opened):
    words = ["bank", "backlog", "backflowtrap", "backflowtrim", "aback"]
    write(root, page_of(*(f"## Note\n\nSee {word}\n" for word in words)))
    page = opened("/search/")
    for length in range(1, len("backflowtrap") + 1):
        typed = "backflowtrap"[:length]
        page.fill("#search", typed)
        marked = page.locator(".excerpt mark").all_text_contents()
        assert len(keys_in(page, "entry")) == len(marked), typed
        assert sorted(marked) == sorted(word for word in words if word.startswith(typed)), typed

    page.fill("#search", "q" * 50_000)
    expect(page.locator("h1")).to_contain_text("No matches")


def test_a_result_has_an_excerpt_with_the_word_marked(root, opened):
    write(root, page_of(f"## Signing\n\n{'Some other words. ' * 40}It asks the **keychains** first.\n"))
    page = opened("/search/keychain")
    expect(page.locator("#search")).to_have_value("keychain")
    expect(page.locator(".excerpt mark")).to_have_text(["keychains"])
    expect(page.locator(".excerpt")).to_contain_text("It asks the keychains first.")


def test_themes_tasks_and_files_are_found_too(ctx, ferry, opened):
    ctx.fold(plan(Plumbing=["Payment webhooks arrive twice"]))
    page = opened("/search/plumbing")
    assert keys_in(page, "knowledge") == ["learnings/plumbing"]
    go(page, "/search/bank transfer")
    assert keys_in(page, "work") == ["W-05"]
    go(page, "/search/src/webhooks.py")
    assert keys_in(page, "files") == ["src/webhooks.py"]
    assert keys_in(section(page, "Entries about that file"), "entry")[0] == "L-7dwpvrdg"
    go(page, "/search/zeppelin")
    expect(page.locator("h1")).to_have_text("No matches for “zeppelin”")


@pytest.mark.parametrize(
    ("view", "typed", "found"), [("work", "old bank", "W-05"), ("files", "hooks test", "tests/test_webhooks.py")]
)
def test_a_filter_takes_words_in_any_order_and_says_when_nothing_matches(ferry, opened, view, typed, found):
    page = opened(f"/{view}")
    page.fill(".filter", "zeppelin")
    expect(page.locator("main")).to_contain_text("No matches.")
    page.fill(".filter", typed)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**#/{view}/{found}")
