"""Entries and themes, their addresses, and what needs attention."""

import pytest
from playwright.sync_api import expect

from tests.support import A, B, C, commit, plan, tree_of, write
from tests.support import page as page_of
from tests.view.browsing import PHONE, clipped, go, id_of, keys_in, scrolls_sideways, section


def test_from_the_map_to_an_entry_by_keyboard_and_to_its_address(ctx, ferry, opened):
    ids = [entry.id for entry in tree_of(ferry / "LEARNINGS.md").entries]
    ctx.fold(plan(big=ids[:20], small=ids[20:25]))
    page = opened()
    for _ in range(3):  # The root, its staging, and its largest theme.
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("big")
    page.keyboard.type("/spring shallow\n\n")
    expect(page.locator("article")).to_contain_text("too shallow for two hours")
    expect(opened(page.url.partition("#")[2]).locator("article")).to_contain_text("too shallow for two hours")


def test_every_reference_is_a_link(ctx, root, opened):
    write("src/pump.py", "")
    write(root, page_of(A, B, C))
    ctx.fold(plan(pumps=["Bilge"]))
    ctx("task", "add", "Dry out", "--id", "W-1")
    anchor, bilge = id_of(ctx, "Anchor"), id_of(ctx, "Bilge")
    text = (
        f"See {anchor}, [the other](learnings/pumps.md#2026-02-02-080000-bilge), [all](learnings/pumps.md), W-1,"
        " [code](../src/pump.py), `src/pump.py:3`, https://example.invalid/a and [nothing](gone.md)."
    )
    write(root, root.read_text().replace("Keep the radio away.", text))
    page = opened(f"/entry/{id_of(ctx, 'Compass')}")
    assert [link.get_attribute("href") for link in page.locator("article a").all()] == [
        *(f"#/entry/{anchor}", f"#/entry/{bilge}", "#/knowledge/learnings/pumps", "#/work/W-1"),
        *("#/files/src/pump.py", "#/files/src/pump.py", "https://example.invalid/a"),
    ]
    assert "](" not in page.inner_text("article")


def test_an_address_leads_to_its_thing_or_says_that_there_is_none(ferry, opened):
    page = opened()
    headings = {
        "/work/w-04": "Tell passengers when the money will arrive",
        "/entry/l-7DWPVRDG": "Payment webhooks arrive twice",
        "/work/W-99": "No such item",
        "/entry/L-7dwp": "No such entry",
        "/entry/constructor": "No such entry",
        "/knowledge/learnings/renamed": "No such theme",
        "/files/src/web%E2%8": "No such file",
        "/wor": "No such view",
    }
    for address, heading in headings.items():
        go(page, address)
        assert page.inner_text("h1") == heading


def test_back_returns_to_the_same_place_with_the_same_things_open(ctx, ferry, opened):
    ids = [entry.id for entry in tree_of(ferry / "LEARNINGS.md").entries]
    ctx.fold(plan(**{f"theme{number:02}": [id] for number, id in enumerate(ids)}))
    page = opened("/knowledge")
    page.click("text=32 themes as a list")
    row = page.locator(".as-list a.row").last
    row.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    row.click()
    expect(page.locator("h1")).to_have_text("theme31")
    assert page.evaluate("scrollY") == 0
    page.fill("#search", "tide")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    page.go_back()
    expect(row).to_be_in_viewport()
    assert page.evaluate("scrollY") == top > 0


@pytest.mark.parametrize("width", [1280, PHONE])
def test_no_theme_loses_its_name_at_any_width(ctx, ferry, opened, width):
    ids = [entry.id for entry in tree_of(ferry / "LEARNINGS.md").entries]
    name = "The one entry about Donaudampfschifffahrtsgesellschaftskapitänsmützen"
    ctx.fold(plan(big=ids[1:], **{name: ids[:1]}))
    page = opened(width=700)
    page.set_viewport_size({"width": width, "height": 800})
    expect(page.locator(".tile strong")).to_have_text(["big", name])
    assert clipped(page, ".tile, .tile strong") == []
    assert not scrolls_sideways(page)


def test_staging_shows_its_entries_and_says_what_it_is(ctx, root, opened):
    write(root, page_of(A, B))
    ctx.fold(plan(pumps=["Bilge"]))
    page = opened()
    page.click(".tile.staging")
    expect(page.locator(".lead")).to_contain_text("ctx digest")
    expect(page.locator("a.row .title")).to_have_text(["Anchor"])


def test_an_entry_in_the_inbox_is_staged(ctx, root, opened):
    write(".ctxrc", "inbox: true\n")
    write("src/pump.py", "")
    ctx("learning", "add", "Prime it", "-c", "See [it](../src/pump.py)", "-l", "It is dry", "-a", "Add water")
    page = opened("/staging/learnings")
    page.click("a.row:has-text('in the inbox')")
    expect(page.locator("article a")).to_have_attribute("href", "#/files/src/pump.py")
    go(page, "/knowledge")
    assert page.inner_text("main > div > .note") == "1 entry"


def test_records_and_inherited_entries_are_shown_with_where_they_are_from(ctx, repo, root, opened, monkeypatch):
    write(root, page_of(A))
    write("shop/.context/TASKS.md", "")
    write("shop/.ctxrc", "sources: [{path: docs/adr, kind: decision}]\n")
    write("shop/docs/adr/0001-use-rope.md", "---\nstatus: proposed\n---\n\n# Use rope\n\nSee [2](0002-use-chain.md).\n")
    write("shop/docs/adr/0002-use-chain.md", "# Use chain\n\nIt lasts.\n")
    monkeypatch.chdir("shop")
    page = opened()
    page.click(".tile:has-text('docs/adr')")
    page.click("a.row:has-text('Use rope')")
    expect(page.locator("h1 + .note")).to_contain_text("proposed · docs/adr/0001-use-rope.md")
    assert "Use rope" not in page.inner_text("article")
    page.click("article a")
    expect(page.locator("article")).to_have_text("It lasts.")
    go(page, f"/entry/{id_of(ctx, 'Anchor')}")
    expect(page.locator("h1 + .note")).to_contain_text("from ..")


def test_a_wide_table_scrolls_and_breaks_no_word(ctx, root, opened):
    row = "| 65536 | Unbreakable | Considerations | 1048576 | Miscellaneous | Throughput |\n"
    write(root, page_of(f"## Sizes\n\n{row}{'|---' * 6}|\n{row}"))
    page = opened(f"/entry/{id_of(ctx, 'Sizes')}", width=PHONE)
    assert page.locator("td").first.bounding_box()["height"] < 40
    assert len(clipped(page, "article .scrolls")) == 1
    assert not scrolls_sideways(page)


def test_plain_rules_and_introductions_are_shown_and_found(ctx, root, opened):
    write(root, page_of(A))
    ctx.fold(plan(chains=["Anchor"]))
    theme = root.parent / "learnings" / "chains.md"
    write(theme, theme.read_text().replace("## [", "All about the windlass.\n\n## [", 1))
    write(root.with_name("CONVENTIONS.md"), "# Conventions\n\n<!-- For writers. -->\n\n- Coil ropes clockwise.\n")
    page = opened()
    expect(page.locator(".convention .prose")).to_have_text("Coil ropes clockwise.")
    for word, key in (("clockwise", "conventions"), ("windlass", "learnings/chains")):
        go(page, f"/search/{word}")
        assert keys_in(page, "knowledge") == [key]
    page.click("a.row")
    expect(page.locator(".prose")).to_contain_text("All about the windlass.")


def test_titles_are_rendered(root, opened):
    write(root, page_of("## Call `stop()` first\n\nx\n", "## ![A diagram](a.png)\n\nx\n", "## مرحبا API عالم\n\nx\n"))
    titles = opened("/staging/learnings").locator("a.row .title")
    expect(titles).to_have_text(["Call stop() first", "A diagram", "مرحبا API عالم"])
    expect(titles.locator("code")).to_have_text("stop()")
    expect(titles.last.locator("bdi")).to_have_css("direction", "rtl")


def test_an_entry_shows_its_history_of_use(ctx, repo, root, opened):
    write(root, page_of(A, B, C))
    anchor, bilge, compass = (id_of(ctx, title) for title in ("Anchor", "Bilge", "Compass"))
    write("src/pump.py", f"\n# See {bilge}.\n")
    commit(f"Pump more\n\nCtx: {bilge}")
    ctx("supersede", anchor, "--by", bilge)
    ctx("learning", "add", "Steer", "-c", "Fog", "-l", "It lies", "-a", "Check it", "--replaces", compass)
    page = opened(f"/entry/{anchor}")
    section(page, "Superseded by").locator("a").click()
    expect(section(page, "Cited in").locator(".row")).to_contain_text(["src/pump.pyline 2", "Pump more"])
    assert keys_in(section(page, "Supersedes"), "entry") == [anchor]
    go(page, f"/entry/{id_of(ctx, 'Steer')}")
    expect(section(page, "Replaces")).to_contain_text(compass)


def test_stale_and_superseded_entries_are_counted_and_listed(ctx, root, opened):
    write(root, page_of(A, B, C))
    ctx("stale", "Anchor", "--reason", "New chain")
    ctx("supersede", "Bilge", "--by", "Compass")
    page = opened("/attention")
    expect(page.locator("h1 + .note")).to_contain_text("1 stale · 1 superseded")
    assert set(keys_in(page, "entry")) == {id_of(ctx, "Anchor"), id_of(ctx, "Bilge")}


def test_the_queue_is_that_of_triage_and_each_concern_leads_somewhere(ctx, root, opened):
    text = "The bilge pump clogs with seaweed after a storm, so clear the strainer before every crossing.\n"
    write(root, page_of(f"## Clear the pump\n\n{text}", f"## Clear the strainer\n\n{text}Twice.\n", A, B, C))
    ctx.fold(plan(lost=["Bilge"]))
    (root.parent / "learnings" / "lost.md").unlink()
    write(root.with_name("TASKS.md"), "- [ ] Wait #id:W-1\n  - After: W-9\n")
    types = [concern["type"] for concern in ctx.json("triage", "--limit", "0", status=None)["concerns"]]
    page = opened("/attention")
    assert page.locator(".type > summary .tag").all_inner_texts() == list(dict.fromkeys(types))
    assert page.locator(".concern").count() == page.locator(".concern:has(a)").count() == len(types)
    assert "W-1" in keys_in(page, "work")
    assert "learnings" in keys_in(page, "knowledge")
    left, right = (side.bounding_box() for side in page.locator(".overlap article:has-text('seaweed')").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]
