"""A digest that is edited in the browser, saved, and applied with the command that the page shows."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support import PARTS, A, B, C, at_terminal, contents, files_in, plan, read, tree_of, where, write
from tests.support import page as page_of
from tests.view.browsing import id_of

D = "## [2026-02-04-080000] Dinghy \\[spare\\]\n\nKeep it  pumped.\t\n\n```sh\n## not a heading\n```\n"
E = '## [2026-02-05-080000] Echo "sounder" — 深度\n\nIt reads 2 m low.\n'


@pytest.fixture
def review(root, opened):
    write(root, page_of(A, B, C, D, E))
    write("plan.json", json.dumps(plan(deck=["Anchor", "Dinghy [spare]"], below=["Bilge"], helm=["Compass"])))
    return opened("", "--plan", "plan.json")


def card(page, title):
    return page.locator(".pick summary", has_text=title)


def theme(page, key):
    return page.locator(f".theme[data-key='{key}']")


def choose(page, typed):
    page.fill("dialog .filter", typed)
    page.keyboard.press("Enter")


def save_and_apply(page, home):
    """Save the plan where a browser would, and give the shell the commands that the page then shows."""
    with page.expect_download() as saving:
        page.click("text=Save the plan")
    saving.value.save_as(home / "Downloads" / saving.value.suggested_filename)
    commands = page.inner_text(".command")
    environment = {**os.environ, "HOME": str(home)}
    return subprocess.run(["sh", "-ec", commands], env=environment, capture_output=True, text=True)


def test_an_edited_plan_is_applied_with_every_entry_unchanged(ctx, root, review, here, tmp_path):
    entries, files = contents(root), files_in(here)
    card(review, "Anchor").click()
    expect(theme(review, "deck")).to_contain_text("Rinse the chain.")
    card(review, "Anchor").drag_to(theme(review, "below").locator(".about"))
    card(review, "Compass").press("s")

    review.click("text=Add a theme")
    review.keyboard.type("Depth: #1\n")
    card(review, "Echo").press("m")
    choose(review, "depth")
    theme(review, "below").get_by_label("Name").fill("Wet places")
    theme(review, "below").get_by_label("Gist").fill('Chains, "pumps" & leaks')
    theme(review, "deck").get_by_text("Merge…").click()
    choose(review, "wet")
    expect(review.locator(".preview .staged")).to_have_text(["Compass"])
    expect(review.locator(".preview .listed")).to_contain_text(['Wet places — Chains, "pumps" & leaks', "Depth: #1"])
    assert files_in(here) == files

    done = save_and_apply(review, tmp_path)
    assert done.returncode == 0, done.stderr
    assert contents(root) == entries
    assert all(text in read(root.parent / "learnings" / "wet-places.md") for text in (A, B, D))
    assert [slug for _, slug in where(root)] == ["wet-places", "wet-places", "", "wet-places", "depth-1"]
    assert 'Chains, "pumps" & leaks' in read(root)
    ctx("validate", "--strict")


def test_edits_outlast_a_reload_and_can_be_undone(review):
    card(review, "Bilge").press("Shift+ArrowRight")
    expect(card(theme(review, "helm"), "Bilge")).to_be_focused()
    review.reload()
    expect(card(theme(review, "helm"), "Bilge")).to_be_visible()
    review.keyboard.press("Control+z")
    expect(card(theme(review, "below"), "Bilge")).to_be_visible()
    review.click("text=Redo")
    expect(card(theme(review, "helm"), "Bilge")).to_be_visible()


def test_a_name_that_is_taken_is_refused(review):
    name = theme(review, "below").get_by_label("Name")
    name.fill("Deck")
    name.press("Enter")
    expect(review.locator(".status")).to_contain_text("use Merge")
    expect(name).to_have_value("below")


def test_a_plan_that_has_gone_out_of_date_is_refused(ctx, review, here, tmp_path):
    ctx("remove", "Bilge", "--reason", "Wrong")
    files = files_in(here)
    done = save_and_apply(review, tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert files_in(here) == files
    assert "Bilge" in ctx.refuses("view", "--plan", "plan.json")


def test_a_draft_of_every_root_has_its_doubts_marked_and_is_applied_as_drafted(ctx, ferry, opened, tmp_path):
    write(".ctxrc", "inbox: true\n")
    ctx("learning", "add", "Card refunds need the payment provider", *PARTS)
    roots = [ferry / name for name in ("LEARNINGS.md", "DECISIONS.md", "CONVENTIONS.md")]
    entries = list(map(contents, roots))
    drafts = ctx.json("digest", "--out", "plan.yaml")["plans"]
    doubtful = [pick["id"] for own in drafts[0]["assignments"] for pick in own["entries"] if pick.get("uncertain")]

    page = opened("", "--plan", "plan.yaml")
    expect(card(page, "need the payment provider")).to_be_visible()
    page.check("text=Only the unsure")
    assert sorted(pick.get_attribute("data-id") for pick in page.locator(".pick").all()) == sorted(doubtful) != []
    done = save_and_apply(page, tmp_path)
    assert done.returncode == 0, done.stderr
    assert list(map(contents, roots)) == entries
    for root, draft in zip(roots, drafts, strict=True):
        homes = {pick["id"]: own["slug"] for own in draft["assignments"] for pick in own["entries"]}
        tree = tree_of(root)
        assert {entry.id: tree.slug_of(entry.path) for entry in tree.entries} == homes


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_draft_keeps_its_advice_with_other_line_endings(ctx, ferry, ending):
    def page_for(text):
        write("plan.yaml", text)
        return read(ctx.json("view", "--plan", "plan.yaml")["path"])

    ctx("digest", "--out", "plan.yaml")
    draft = read("plan.yaml")
    expected = page_for(draft)
    assert '"uncertain":true' in expected
    is_same = page_for("\ufeff" + draft.replace("\n", ending)) == expected
    assert is_same  # To show the difference between two pages would take minutes.


@pytest.mark.slow
def test_a_real_memory_is_edited_and_applied_with_every_entry_unchanged(ctx, adopt, opened, tmp_path):
    root = adopt("unfolded") / "LEARNINGS.md"
    entries = contents(root)
    ctx("digest", root, "--out", "plan.yaml")
    page = opened("", "--plan", "plan.yaml")
    movable = page.locator(".theme:not(.staging) summary[draggable]")
    for number, key in enumerate(["s", "Shift+ArrowRight", "Shift+ArrowLeft"] * 3):
        movable.nth(7 * number).press(key)
    staged = [pick.get_attribute("data-id") for pick in theme(page, "").locator(".pick").all()]
    done = save_and_apply(page, tmp_path)
    assert done.returncode == 0, done.stderr
    assert contents(root) == entries
    assert sorted(entry.id for entry in tree_of(root).page.entries) == sorted(staged)
    assert len(staged) >= 3


def test_entries_go_into_themes_that_exist_at_any_depth(ctx, root, opened, tmp_path):
    write(root, page_of(A, B, C, E))
    ctx.fold(plan(boat=["Anchor", "Bilge"]))
    ctx.fold(plan(pumps=["Bilge"]), root=".context/learnings/boat.md")
    write("plan.json", json.dumps(plan(helm=["Compass"])))
    page = opened("", "--plan", "plan.json")
    card(page, "Echo").press("m")
    choose(page, "pumps")
    theme(page, "helm").get_by_text("Merge…").click()
    choose(page, "boat")
    done = save_and_apply(page, tmp_path)
    assert done.returncode == 0, done.stderr
    assert [slug for _, slug in where(root)] == ["boat", "boat/pumps", "boat", "boat/pumps"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_the_prompt_of_digest_opens_the_page_and_takes_the_saved_plan(ctx, root, here, monkeypatch):
    write(root, page_of(A, B, C))
    browser = write("browser", '#!/bin/sh\necho "$1" > opened\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(here / "browser"))
    write("saved plan.json", json.dumps(plan(pumps=["Bilge"])))
    done = at_terminal(["digest", str(root), "--apply"], "v\n'saved plan.json'\ny\n")
    assert done.returncode == 0, done.stderr
    assert read("opened") == f"{(here / '.ctx-cache' / 'review.html').as_uri()}\n"
    assert id_of(ctx, "Compass") in read(".ctx-cache/review.html")
    assert where(root) == [("Anchor", ""), ("Bilge", "pumps"), ("Compass", "")]
