"""The file itself: what it holds, and what it must never do."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.corpus import learnings
from ctx_knowledge.operations.view import page_data
from ctx_knowledge.project.locate import find_project
from tests.support import A, B, commit, plan, read, tree_of, write
from tests.support import page as page_of
from tests.view.browsing import PHONE, VIEWS, go, id_of, scrolls_sideways

HOSTILE = (
    "</script><script>document.title='run'</script> <img src=x onerror=\"document.title='run'\"> "
    "[a](javascript:document.title='run') ![b](https://example.invalid/b.png) <!--"
)


def test_users_text_stays_text(ctx, repo, root, opened):
    write(root, page_of(f"## {HOSTILE}\n\nSee {HOSTILE}\n", "## Twice\n\nx\n"))
    ctx.fold({"assignments": [{"theme": "<b>x", "slug": "x", "gist": HOSTILE, "entries": ["Twice"]}]})
    ctx("task", "add", f"{HOSTILE}\n{HOSTILE}", "--id", "W-1", "--surface", "src", "--accept", HOSTILE)
    entry = tree_of(root).page.entries[0].id
    write("src/a&b'.py", f"# {entry}\n")
    commit(f"{HOSTILE} {entry}")
    write("plan.json", '{"assignments": []}')
    page = opened("", "--plan", "plan.json")
    for view in ("knowledge", f"entry/{entry}", "work", "work/W-1", "files/src/a&b'.py", "search/script", "review"):
        go(page, f"/{view}")
        expect(page.locator("main")).to_contain_text("</script><script>")
        assert page.locator("main img, main script, main b, a[href^=javascript]").count() == 0
    assert page.title() != "run"


def test_a_secret_is_nowhere_in_the_page(ctx, root):
    secret = "k7Qm2Zx9Lp4Vb8Nc3Rt6Wy1Hs5Df0Gj2Ka7E"
    token = "ghp" + f"_{secret}"
    write(root, page_of(f"Ask for {token}\n", f"## Use {token}\n\nIt is {token}.\n", A))
    write(root.with_name("TASKS.md"), f"- [ ] Revoke {token}\n  - It was {token}\n")
    write("plan.json", '{"assignments": []}')
    html = read(ctx.json("view", "--plan", "plan.json")["path"]).lower()
    assert "rinse the chain" in html
    assert [part for part in (secret.lower(), "qm2 zx9", '"zx9"') if part in html] == []


def test_a_removed_entry_that_came_back_is_not_on_the_page(ctx, root):
    write(root, page_of(A, B))
    ctx("remove", "Bilge", "--reason", "Wrong")
    write(root, page_of(A, B))
    write("plan.json", '{"assignments": []}')
    html = read(ctx.json("view", "--plan", "plan.json")["path"])
    assert ("Rinse the chain" in html, "Pump it daily" in html, "Bilge" in html) == (True, False, False)


def test_a_wide_surface_lists_a_bounded_number_of_entries(root):
    write("src/a.py", "")
    write(root, page_of(*(f"## Entry {number}\n\nText.\n\n- Surface: `src`\n" for number in range(60))))
    [known] = [file["known"] for file in page_data(find_project())["files"]["files"] if file["path"] == "src/a.py"]
    assert len(known["found"]) + known["omitted"] == 60
    assert known["omitted"] > 0


def test_an_aged_entry_has_its_place_in_the_queue(ctx, repo, root):
    write(root, page_of(f"{A}\n- Surface: `src/winch.py`\n", f"{B}\n- Stale: no pump now\n"))
    for version in range(2):
        write("src/winch.py", f"version {version}\n" * 30)
        commit()
    shown = page_data(find_project())["attention"]["concerns"]
    assert [concern.pop("group") for concern in shown] == ["misleading", "unfinished"]
    assert shown == ctx.json("triage")["concerns"]
    assert shown[0]["type"] == "aged"


def test_what_could_not_be_read_is_said(ctx, root, opened):
    write(root, page_of(A, B))
    ctx.fold(plan(pumps=["Bilge"]))
    (root.parent / "learnings" / "pumps.md").unlink()
    page = opened()
    page.click("text=This page is partial")
    expect(page.locator(".partial")).to_contain_text("pumps")


def test_every_view_fits_a_phone(ctx, ferry, opened):
    ctx.fold(plan(early=[entry.id for entry in tree_of(ferry / "LEARNINGS.md").entries[:5]]))
    ctx("digest", "--out", "plan.yaml")
    page = opened("", "--plan", "plan.yaml", width=PHONE)
    for view in VIEWS:
        go(page, f"/{view}")
        assert not page.inner_text("h1").startswith("No "), view
        assert not scrolls_sideways(page), view
    assert len({tab.bounding_box()["y"] for tab in page.locator("header nav a").all()}) == 1


def test_the_choice_of_light_or_dark_outlasts_a_reload(ferry, opened):
    page = opened()
    colours = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    page.click("#scheme")
    page.reload()
    assert colours[1] != colours[0] == page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_code_is_large_enough_to_read(ctx, ferry, opened):
    page = opened(f"/entry/{id_of(ctx, 'Payment webhooks arrive twice')}")
    sizes = page.locator("code").evaluate_all("(all) => all.map((node) => parseFloat(getComputedStyle(node).fontSize))")
    assert min(sizes) >= 13


def test_the_page_carries_the_licences_of_its_libraries(ctx, root):
    html = read(ctx.json("view")["path"])
    assert {"markdown-it", "entities", "linkify-it"} <= set(re.findall("=== (.*) ===", html))
    assert "dagre" in html
    assert "sourceMappingURL" not in html


@pytest.mark.slow
def test_a_long_list_comes_a_part_at_a_time(root, opened):
    write(root, page_of(*learnings(2_000), "## Needle\n\nIn a haystack.\n"))
    page = opened("/knowledge/learnings")
    expect(page.locator("a.row")).to_have_count(50)
    page.click("text=Show more (1,951 left)")
    expect(page.locator("a.row")).to_have_count(100)
    page.fill("#search", "haystack")
    expect(page.locator("a.row")).to_have_count(1)
