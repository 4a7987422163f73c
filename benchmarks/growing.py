"""Invented projects that grow along one axis, for finding work that grows faster than its input.

Each has the same few named things, so that one list of commands runs on all of them.
"""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.corpus import learnings
from benchmarks.projects import GIT, ROOT, write

TASKS = ".context/TASKS.md"
NAMED_ENTRIES = "".join(
    f"## [2026-02-0{day}-080000] {title}\n\nAbout [the {title}](gone.md).\n\n- From: W-done\n- Surface: `src/a.py`\n\n"
    for day, title in enumerate(("Anchor", "Bilge", "Compass", "Davit"), 1)
)
NAMED_ITEMS = """# Tasks

- [ ] Finished goal #id:G-done
- [x] Finished step #id:W-done
  - Goal: G-done
  - Evidence: seen
- [ ] Open goal #id:G-0
- [ ] First step #id:W-0
  - Goal: G-0
  - After: G-0
  - Surface: `src/a.py`
- [ ] Spare step #id:W-spare
  - After: W-0
"""


def entries(folder: Path, size: int) -> None:
    """Half of them staged, and half in themes of twenty."""
    texts = learnings(size)
    folded = texts[size // 2 :]
    themes = {f"t{start}": "".join(folded[start : start + 20]) for start in range(0, len(folded), 20)}
    _project(folder, staged="".join(texts[: size // 2]), themes=themes)


def conventions(folder: Path, size: int) -> None:
    """One section with very many rules, and many sections with one."""
    rules = "".join(f"- Rule number {number} holds\n" for number in range(size))
    sections = "".join(f"## Subject {number}\n\n- Mind subject {number}\n\n" for number in range(size // 4))
    write(folder, ".context/CONVENTIONS.md", f"# Conventions\n\n## Ropes\n\n{rules}\n{sections}")
    _project(folder)


def inbox(folder: Path, size: int) -> None:
    """A third each of learnings, bullets and tasks, every one a file in the inbox."""
    for number, text in enumerate(learnings(size // 3)):
        write(folder, f".context/inbox/learning-{number:06}.md", text)
        write(folder, f".context/inbox/convention-{number:06}.md", f"## Ropes\n\n- Rule number {number} holds\n")
        write(folder, f".context/inbox/task-{number:06}.md", f"- [{'x '[number % 2]}] Step {number} #id:W-i{number}\n")
    write(folder, ".ctxrc", "inbox: true\n")
    _project(folder)


def superseded(folder: Path, size: int) -> None:
    """One long chain of entries, each superseded by the next."""
    texts = [
        f"## [2026-01-01] Version {number}\n\n~~Superseded by L-{_letters(number + 1)}~~\n\n"
        f"Text.\n\n- Id: L-{_letters(number)}\n\n"
        for number in range(size)
    ]
    _project(folder, staged="".join(texts))


def tasks(folder: Path, size: int) -> None:
    """A plain checklist without ids, in sections of ten. Every third task is done."""
    lines = []
    for number in range(size):
        if number % 10 == 0:
            lines.append(f"\n## Phase {number}\n\n")
        lines.append(f"- [{'x  '[number % 3]}] Look at part {number} of src/a.py\n")
    _project(folder, items="".join(lines))


def chain(folder: Path, size: int) -> None:
    """One goal whose every task comes after the one before."""
    _project(folder, items="".join(_step(number, "G-0", f"W-{number - 1}") for number in range(1, size)))


def goals(folder: Path, size: int) -> None:
    """Goals of five tasks, each goal's work coming after that of the goal before."""
    lines = []
    for number in range(1, size):
        goal = f"G-{number // 5}"
        if number % 5 == 0:
            lines.append(f"- [ ] Goal {number} #id:{goal}\n")
            lines.append(_step(number, goal, f"{goal}, W-{number - 1}"))
        else:
            lines.append(_step(number, goal, f"W-{number - 1}"))
    _project(folder, items="".join(lines))


def anchors(folder: Path, size: int) -> None:
    """As many entries, tasks and files, anchored to each other by file, folder, glob and tag."""
    texts, items = [], []
    for number in range(1, size // 2):
        path = f"src/p{number // 10}/m{number}.py"
        write(folder, path, "")
        surface = (path, f"src/p{number // 10}", f"src/p{number // 10}/*.py")[number % 3]
        fields = [f"- Surface: `{surface}`\n", f"- Tags: topic{number // 10}\n"]
        texts.append(f"## [2026-01-01] Note {number}\n\nSee `{path}`.\n\n- From: W-{number}\n{''.join(fields)}\n")
        items.append(_step(number, "G-0", "G-0") + "".join(f"  {field}" for field in fields))
    _project(folder, staged="".join(texts), items="".join(items))


def files(folder: Path, size: int) -> None:
    """One long chain of imports, with a test and a note for every tenth module."""
    for number in range(size // 2):
        before = f"m{number - 1}" if number else "a"
        write(folder, f"src/m{number}.py", f"import {before}\n\n\ndef step_{number}():\n    pass\n")
        if number % 10 == 0:
            write(folder, f"tests/test_m{number}.py", f"import m{number}\n")
            write(folder, f"docs/m{number}.md", f"See [it](../{ROOT}#2026-02-01-080000-anchor).\n")
    _project(folder)


SHAPES: dict[str, Callable[[Path, int], None]] = {
    shape.__name__: shape for shape in (entries, conventions, inbox, superseded, tasks, chain, goals, anchors, files)
}


def _project(folder: Path, staged: str = "", themes: dict[str, str] | None = None, items: str = "") -> None:
    pages = {"deck": "## [2026-01-02] Ensign\n\nText.\n", "hull": "## [2026-01-03] Fender\n\nText.\n", **(themes or {})}
    for name, text in pages.items():
        write(folder, f".context/learnings/{name}.md", text)
    bullets = "".join(f"- {name} — A part → [{name}](learnings/{name}.md)\n" for name in pages)
    root = f"# Learnings\n\n{NAMED_ENTRIES}{staged}"
    write(folder, ROOT, f"{root}## Themes\n\n{bullets}")
    write(folder, TASKS, NAMED_ITEMS + items)
    write(folder, "src/a.py", "def first():\n    pass\n")
    write(folder, "log.md", staged.replace("2026", "2025") or "## One\n\nText.\n")
    write(folder, "plan.json", json.dumps({"assignments": [{"theme": "deck", "entries": ["Anchor"]}]}))
    for version, entry in {
        "base": "",
        "ours": "## [2026-03-01] Ours\n\nA.\n\n",
        "theirs": "## [2026-03-02] Theirs\n\nB.\n\n",
    }.items():
        write(folder, f"{version}.md", root + entry)
        write(folder, f"{version}-tasks.md", f"{NAMED_ITEMS}{items}- [ ] From {version}\n")
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*GIT, *arguments], cwd=folder, check=True)


def _step(number: int, goal: str, after: str) -> str:
    return f"- [ ] Step {number} #id:W-{number}\n  - Goal: {goal}\n  - After: {after}\n"


def _letters(number: int) -> str:
    return "".join("abcdefghjk"[int(digit)] for digit in f"{number:08}")
