"""The board, a task and its cone, and the files."""

import random
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support import commit, git, write
from tests.support import page as page_of
from tests.view.browsing import PHONE, clipped, go, keys_in, section

# The arrows that have a point inside a box.
BEHIND_A_BOX = """() => {
    const origin = document.querySelector(".cone").getBoundingClientRect();
    const boxes = [...document.querySelectorAll(".node")].map((node) => node.getBoundingClientRect());
    const isInside = ({ x, y }) => boxes.some((box) =>
        origin.x + x > box.left + 2 && origin.x + x < box.right - 2 &&
        origin.y + y > box.top + 2 && origin.y + y < box.bottom - 2);
    const points = (path) => Array.from({ length: path.getTotalLength() / 5 }, (_, n) => path.getPointAtLength(5 * n));
    const arrows = [...document.querySelectorAll("path[data-edge]")];
    return arrows.filter((path) => points(path).some(isInside)).map((path) => path.dataset.edge);
}"""


@pytest.fixture
def tasks(root):
    return lambda *blocks: write(root.with_name("TASKS.md"), "# Tasks\n\n" + "\n".join(blocks))


def task(number, *after, title="Step", more=""):
    text = f"- [ ] {title} {number} #id:W-{number}\n{more}"
    if after:
        text += f"  - After: {', '.join(f'W-{earlier}' for earlier in after)}\n"
    return text


def chain(length):
    return [task(1), *(task(number, number - 1) for number in range(2, length + 1))]


def column(page, title):
    return page.locator(f".column:has(h3:has-text('{title}'))")


def node(page, text):
    return page.locator(".node", has_text=text)


def arrows(page):
    return {path.get_attribute("data-edge") for path in page.locator("path[marker-end]").all()}


def test_the_tab_opens_on_a_board(ctx, repo, ferry, opened):
    ctx("next", "--claim", "--as", "anna")
    page = opened("/work")
    assert keys_in(column(page, "Ready"), "work") == [ready["id"] for ready in ctx.json("next")["ready"]]
    assert keys_in(column(page, "Blocked"), "work") == ["W-03", "W-04", "W-05"]
    assert keys_in(column(page, "Done"), "work") == ["W-01", "W-06"]
    expect(column(page, "In progress").locator(".task")).to_contain_text("W-02 · held by anna")
    expect(column(page, "Blocked").locator(".task").last).to_contain_text("Waits for W-03")
    expect(page.locator(".lane-head").first).to_contain_text("1 of 5 done")
    assert "proposed" not in page.inner_text("main")
    page.click("text=By section")
    expect(page.locator(".lane h2")).to_have_text(["Refunds", "Timetable"])


def test_a_claim_and_a_note_from_another_worktree_are_shown(ctx, repo, ferry, opened, monkeypatch):
    commit()
    git("worktree", "add", "-q", "../second")
    monkeypatch.chdir("../second")
    ctx("next", "--claim", "--as", "anna")
    ctx("task", "note", "W-02", "The button is done")
    monkeypatch.chdir(repo)
    page = opened("/work")
    column(page, "In progress").locator(".task", has_text="held by anna in the worktree second").click()
    expect(section(page, "Notes for whoever takes it next")).to_contain_text("The button is done")


def test_a_task_is_shown_whole(tasks, opened):
    tasks(
        "## Hull\n",
        "- [ ] Paint the **keel** #id:W-1 #priority:high\n\n  Use the *red* tin.\n\n  Two coats.\n\n"
        "  - [ ] Sand it #id:W-2\n  - Accept: no bare wood\n",
    )
    page = opened("/work/W-1")
    text = page.inner_text("main")
    for part in ("Hull", "high priority", "TASKS.md:5", "Use the red tin.", "Two coats.", "no bare wood", "Sand it"):
        assert text.count(part) == 1, part
    assert (text.count("Paint the keel"), "*" in text) == (1, False)
    section(page, "Subtasks").locator("a").click()
    expect(section(page, "Part of")).to_contain_text("Paint the keel")


def test_the_cone_has_its_axes_and_the_facts_of_the_packet(ctx, ferry, opened):
    page = opened("/work/W-02")
    box = {text: node(page, text).bounding_box() for text in ("W-01", "W-02", "W-03", "W-05", "G-01", "webhooks.py")}
    assert box["W-01"]["x"] < box["W-02"]["x"] < box["W-03"]["x"] < box["W-05"]["x"]
    area = page.locator(".node.area").bounding_box()
    assert area["y"] < box["G-01"]["y"] < box["W-02"]["y"] < box["webhooks.py"]["y"]
    expect(page.locator("path.critical")).to_have_count(2)
    assert node(page, "W-01").inner_text().split("\n") == ["W-01 · done", "Store each webhook's event id"]

    packet = ctx.json("packet", "W-02", "--cone")
    assert keys_in(section(page, "What is known"), "entry") == [entry["id"] for entry in packet["discoveries"]]
    assert set(keys_in(section(page, "Needs"), "work")) == {"G-01", "W-01"}
    assert keys_in(section(page, "Blocks"), "work") == ["W-03", "W-04", "W-05"]


@pytest.mark.parametrize("width", [1280, PHONE])
def test_the_chosen_task_is_in_the_frame(tasks, opened, width):
    blockers = range(21, 33)
    tasks(*chain(10), *map(task, blockers), task(40, *blockers))
    page = opened(width=width)
    for id, needs in (("W-5", 4), ("W-40", 12)):
        go(page, f"/work/{id}")
        expect(page.locator(".node.chosen")).to_be_in_viewport(ratio=0.99)
        expect(section(page, "Needs").locator("a.row")).to_have_count(needs)


def test_long_names_lose_their_middles_and_are_whole_on_focus(tasks, opened):
    paths = [f"src/booking/step_by_step/handlers/number_{number}.py" for number in (1, 2)]
    title = "Move every booking of a cancelled sailing to the next one that has room, and tell passenger"
    tasks(task(1, title=title), task(2, 1, title=title, more=f"  - Surface: `{paths[0]}`, `{paths[1]}`\n"))
    page = opened("/work/W-2")
    assert len(set(page.locator(".node > span").all_inner_texts())) == 4
    assert clipped(page, ".node") == []
    page.locator(".node.file").last.focus()
    expect(page.locator("figcaption")).to_have_text(paths[1])


def test_arrows_have_heads_and_go_round_boxes(tasks, opened):
    tasks(*chain(3), task(4, 3, 1), task(5, 4, 2, 1), "- [ ] Launch #id:G-1\n  - After: W-2\n")
    page = opened("/work/W-2")
    in_a_row = {f"W-{earlier} W-{later}" for earlier, later in pairwise(range(1, 6))}
    assert arrows(page) == {*in_a_row, "W-1 W-4", "W-1 W-5", "W-2 W-5", "W-2 G-1"}
    assert page.evaluate(BEHIND_A_BOX) == []


def test_a_cycle_is_warned_of(tasks, opened):
    tasks(task(1, 3), task(2, 1), task(3, 2))
    page = opened("/work")
    expect(page.locator("main .notice")).to_contain_text("A cycle holds up 3 tasks")
    go(page, "/work/W-2")
    expect(page.locator("main .notice").first).to_contain_text("This is in a cycle")
    assert arrows(page) == {"W-1 W-2", "W-2 W-3", "W-3 W-1"}


def test_nothing_is_claimed_of_a_project_without_links(tasks, opened):
    tasks("- [ ] Launch #id:G-1\n", task(1, more="  - Goal: G-1\n"), task(2))
    text = opened("/work/W-1").inner_text("main")
    assert "Launch" in text
    assert [word for word in ("critical", "blocks-path", "chain") if word in text] == []


def test_a_cut_cone_says_how_many_are_left_out_on_each_side(tasks, opened):
    tasks(*chain(14))
    page = opened("/work/W-7")
    expect(page.locator(".cone text")).to_have_text(["Needs", "Blocks"])
    expect(section(page, "Needs")).to_contain_text("And 2 more that it needs")
    expect(section(page, "Blocks")).to_contain_text("And 3 more that it blocks")


def test_related_files_are_those_of_graph_read(ctx, repo, tasks, opened):
    rng = random.Random(1)
    paths = [f"src/{folder}/m{number}.py" for folder in "ab" for number in range(8)] + ["tests/test_m1.py"]
    for path in paths:
        write(path, f"import a.m{rng.randrange(8)}\n")
    tasks(task(1, more="  - Surface: `src/a/m1.py`, `src/b/m[23].py`\n"), task(2, more="  - Scope: `src/b`\n"))
    commit()
    for number in range(15):
        for path in rng.sample(paths, rng.randint(2, 5)):
            write(path, f"{(repo / path).read_text()}# {number}\n")
        commit()
    page = opened()
    for path in paths:
        go(page, f"/files/{path}")
        related = ctx.json("graph", "read", path)["related"]
        assert keys_in(page.locator(".related"), "files") == [file["path"] for file in related], path
        expect(page.locator(".related small")).to_contain_text([file["reason"] for file in related])


def test_a_folder_or_a_glob_leads_to_its_files_and_back(root, tasks, opened):
    write("src/a/one.py", "")
    write(root, page_of("## Twice\n\nSee `src/a/one.py`.\n\n- Surface: `src/a`, `src/a/one.py`\n"))
    tasks(task(1, more="  - Surface: `src/a`\n"), task(2, more="  - Surface: `src/**/*.py`\n"))
    page = opened("/work/W-2")
    page.click(".node.file")
    page.click("a.row:has-text('src/a/one.py') >> nth=0")
    expect(page.locator("h1")).to_have_text("one.py")
    assert keys_in(section(page, "Work on it"), "work") == ["W-1", "W-2"]
    assert len(keys_in(page, "entry")) == 1


def test_a_neighbour_is_a_few_keys_away(ferry, opened):
    page = opened("/files")
    page.fill(".filter", "refunds")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("refunds.py")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("webhooks.py")
