"""The page of a large project against its three budgets: writing it, opening it, and answering a key.

The project has 10,000 entries, 5,000 tasks and 4,000 files. The page is opened in Chromium, and a time runs until the
frame that shows the result has been drawn. Exits 1 if a budget is missed.
"""

import argparse
import compileall
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

import ctx_knowledge
from benchmarks import projects
from benchmarks.corpus import learnings
from benchmarks.projects import CTX, GIT, ROOT, title_of, write
from benchmarks.timing import Timing, measure, summary_of, unit_seconds

ENTRIES = 10_000
TASKS = 5_000
FILES = 4_000
ENTRIES_IN_A_THEME = 50
TASKS_OF_A_GOAL = 50
STAGED = 200

MOST_T_TO_WRITE = 60
MOST_MS_TO_OPEN = 2_000
MOST_MS_FOR_A_KEY = 100
# Writing takes seconds, and one run of the unit is too short to say how quick the machine is meanwhile.
UNIT_RUNS = 7

# The browser is to reach no other machine, not even for its own updates.
OFFLINE = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
A_FILE = "src/p0/m80.py"
OPENED = ("knowledge", "work", f"work/W-{TASKS // 2}", f"files/{A_FILE}", "attention", "review")

# A timer that is set during one frame fires once that frame is drawn.
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
TIME_KEYS = f"addEventListener('keydown', (key) => window.took = {DRAWN}.then((now) => now - key.timeStamp), true)"


def large_project(folder: Path) -> None:
    """Themes of fifty, anchors on one entry in five, and goals whose tasks each come after two others."""
    projects.repository(folder, FILES)
    rng = random.Random(1)
    paths = [path.relative_to(folder).as_posix() for path in sorted(folder.glob("src/*/*.py"))]
    entries = learnings(ENTRIES, seed=2)
    for number in range(0, ENTRIES, 5):
        anchors = f"- Surface: `{rng.choice(paths)}`\n- Tags: topic{number % 49}\n\n"
        entries[number] = entries[number].replace("---\n", f"{anchors}---\n")

    bullets = []
    for start in range(STAGED, ENTRIES, ENTRIES_IN_A_THEME):
        write(folder, f".context/learnings/t{start}.md", "".join(entries[start : start + ENTRIES_IN_A_THEME]))
        bullets.append(f"- t{start} — {title_of(entries[start])} → [t{start}](learnings/t{start}.md)\n")
    write(folder, ROOT, "".join(["# Learnings\n\n", *entries[:STAGED], "## Themes\n\n", *bullets]))
    write(folder, ".context/TASKS.md", _checklist(rng, [title_of(entry) for entry in entries], paths))

    picks = [{"title": title_of(entry)} for entry in entries[:STAGED]]
    themes = [{"theme": f"Theme {n}", "gist": "A tenth", "entries": picks[n::10]} for n in range(10)]
    write(folder, "plan.json", json.dumps({"assignments": themes}))
    subprocess.run([*GIT, "add", ".context"], cwd=folder, check=True)
    subprocess.run([*GIT, "commit", "-qm", "Remember"], cwd=folder, check=True)


def _checklist(rng: random.Random, titles: list[str], paths: list[str]) -> str:
    lines = []
    for number in range(TASKS):
        goal, place = divmod(number, TASKS_OF_A_GOAL)
        if place == 0:
            lines.append(f"\n## Part {goal}\n\n- [ ] {titles[-goal]} #id:G-{goal}")
        lines.append(f"- [ ] {titles[number]} #id:W-{number}")
        lines.append(f"  - Goal: G-{goal}\n  - Surface: `{rng.choice(paths)}`\n  - Tags: topic{goal % 49}")
        if place > 1:
            first, second = rng.sample(range(number - place, number), 2)
            lines.append(f"  - After: W-{first}, W-{second}")
    return "\n".join(lines) + "\n"


def time_writing(folder: Path, runs: int) -> float:
    """The median time of `ctx view` in T. The first run only warms the caches."""
    timings = []
    for _ in range(runs + 1):
        unit = median(unit_seconds("T", folder) for _ in range(UNIT_RUNS))
        timings.append(Timing(unit, *measure([CTX, "view"], folder)))
    return summary_of(timings[1:]).ratio


def time_browsing(browser: Browser, file: Path, runs: int) -> tuple[dict[str, float], dict[str, float]]:
    """Median milliseconds to open each view, and of the slowest key in each thing that is typed."""
    openings = defaultdict(list)
    keys = defaultdict(list)
    for _ in range(runs):
        for view in OPENED:
            with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
                page.goto(f"{file.as_uri()}#/{view}", wait_until="domcontentloaded")
                openings[view].append(page.evaluate(DRAWN))
                for name, times in _type_in(page, view).items():
                    keys[name].append(times)
    slowest = {name: max(map(median, zip(*times, strict=True))) for name, times in keys.items()}
    return {view: median(times) for view, times in openings.items()}, slowest


def _type_in(page: Page, view: str) -> dict[str, list[float]]:
    page.evaluate(TIME_KEYS)
    if view == "knowledge":
        title = title_of(learnings(1, seed=2)[0])
        return {"a search": _time_keys(page, "h1", ["/", *title, "Enter", "Enter"])}
    if view == "work":
        return {"the board's filter": _time_keys(page, ".filter", [*"w-2500", "Enter"])}
    if view.startswith("files"):
        return {"finding a file": _time_keys(page, ".filter", [*"p1/m161", "Enter"])}
    if view == "review":
        return {"moving an entry": _time_keys(page, ".pick summary", ["Shift+ArrowRight", "s", "Control+z"])}
    return {}


def _time_keys(page: Page, selector: str, keys: list[str]) -> list[float]:
    page.locator(selector).first.focus()
    times = []
    for key in keys:
        page.keyboard.press(key)
        times.append(page.evaluate("took"))
    return times


def report(what: str, figure: float, budget: float, unit: str) -> bool:
    """Print a row, and say whether it is within its budget."""
    verdict = f"{budget:,} {unit}"
    if figure > budget:
        verdict += " MISSED"
    print(f"| {what} | {figure:,.0f} {unit} | {verdict} |", flush=True)
    return figure <= budget


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    chromium = shutil.which("chromium")
    if not chromium:
        sys.exit("Chromium is not installed")
    compileall.compile_dir(Path(ctx_knowledge.__file__).parent, quiet=1)

    print("| The page | Time | Budget |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        large_project(folder)
        held = [report("Writing it", time_writing(folder, options.runs), MOST_T_TO_WRITE, "T")]
        measure([CTX, "view", "--plan", "plan.json", "--out", "page.html"], folder)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
            openings, keys = time_browsing(browser, folder / "page.html", options.runs)
    for view, took in openings.items():
        held.append(report(f"Opening `#/{view}`", took, MOST_MS_TO_OPEN, "ms"))
    for name, took in keys.items():
        held.append(report(f"The slowest key of {name}", took, MOST_MS_FOR_A_KEY, "ms"))
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
