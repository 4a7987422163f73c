import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.corpus import learnings
from tests.support import page as page_of
from tests.support import plan, tree_of, write

HOSTILE = (
    "</script><script>document.title='run'</script> <img src=x onerror=\"document.title='run'\"> "
    "[a](javascript:document.title='run') ![b](https://example.invalid/b.png) <!--"
)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def opened(ctx, browser, here):
    """Open the page. It must raise no error, and ask for nothing but itself."""
    page, events = browser.new_page(viewport={"width": 1440, "height": 800}), []
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))

    def open_at(fragment=""):
        page.goto(f"{(here / ctx.json('view')['path']).as_uri()}#{fragment}")
        return page

    yield open_at
    assert events == []
    page.close()


def test_from_the_map_to_an_entry_by_keyboard(ctx, ferry, opened):
    root = ferry / "LEARNINGS.md"
    ids = [entry.id for entry in tree_of(root).entries]
    ctx.fold(plan(big=ids[:20], small=ids[20:25]))
    page = opened()
    big, small = (page.locator(".tile", has_text=f"About {name}").bounding_box() for name in ("big", "small"))
    assert 3 < big["width"] * big["height"] / (small["width"] * small["height"]) < 5
    while "About big" not in page.evaluate("document.activeElement.title"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".entry")).to_have_count(20)
    page.keyboard.type("/spring shallow\n")
    page.keyboard.press("Enter")
    expect(page.locator(".entry[open] .body")).to_contain_text("too shallow for two hours")


def test_the_cone_has_its_axes(ctx, ferry, opened):
    ctx("graph", "build")
    page = opened("/work/W-02")
    box = {
        text: page.locator(".node", has_text=text).bounding_box()
        for text in ("W-01", "W-02", "W-03", "W-05", "G-01", "webhooks.py")
    }
    assert box["W-01"]["x"] < box["W-02"]["x"] < box["W-03"]["x"] < box["W-05"]["x"]
    assert (
        page.locator(".node.area").bounding_box()["y"] < box["G-01"]["y"] < box["W-02"]["y"] < box["webhooks.py"]["y"]
    )
    expect(page.locator("path.lit")).to_have_count(2)
    expect(page.locator("aside .entry").first).to_contain_text("from: W-01")
    page.locator(".node", has_text="webhooks.py").click()
    expect(page.locator("h2:has-text('Inferred from imports') + .card")).to_contain_text(
        "src/refunds.py · imports this"
    )


def test_light_and_dark(ferry, opened):
    page = opened()
    colours = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    page.click("#scheme")
    assert colours[1] != colours[0] == page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_users_text_stays_text(ctx, root, opened):
    write(root, page_of(f"## {HOSTILE}\n\nSee {HOSTILE}\n", "## Twice\n\nx\n"))
    ctx.fold({"assignments": [{"theme": "<b>x", "gist": HOSTILE, "entries": ["Twice"]}]})
    ctx("task", "add", HOSTILE)
    page = opened("/knowledge/learnings")
    page.click("summary")
    expect(page.locator(".body")).to_contain_text("</script><script>")
    assert page.locator("main img, main script, main b, a[href^=javascript]").count() == 0
    for view in ("Work", "Files", "Findings", "Knowledge"):
        page.click(f"header nav >> text={view}")
    assert page.title() != "run"


@pytest.mark.slow
def test_ten_thousand_entries(root, opened):
    write(root, page_of(*learnings(10_000), "## Needle\n\nIn a haystack.\n"))
    page = opened("/knowledge/learnings")
    expect(page.locator(".entry")).to_have_count(100)
    page.click("text=Show more (9,901 left)")
    expect(page.locator(".entry")).to_have_count(200)
    page.fill("#search", "haystack")
    expect(page.locator(".entry")).to_have_count(1)
