"""Invented projects to measure on. Each is a git repository whose files were last written an hour ago."""

import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.corpus import learnings

CTX = str(Path(sys.executable).with_name("ctx"))
ROOT = ".context/LEARNINGS.md"
STAGED = 20
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]


def write(folder: Path, name: str, text: str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    _backdate(folder / name)


def age(folder: Path) -> None:
    """Make a new clone look like one that has been there a while."""
    for path in folder.rglob("*"):
        if path.is_file() and ".git" not in path.parts:
            _backdate(path)


def _backdate(path: Path) -> None:
    an_hour_ago = time.time() - 3600
    os.utime(path, (an_hour_ago, an_hour_ago))


def knowledge(folder: Path, size: int) -> None:
    """Every entry staged, thirty open tasks, and a plan that moves the entries into ten themes."""
    entries = learnings(size)
    for number in range(0, size, 20):
        entries[number] = entries[number].replace("---\n", f"- Surface: `src/m{number % 200}.py`\n\n---\n")
        write(folder, f"src/m{number % 200}.py", "")
    write(folder, ROOT, "# Learnings\n\n" + "".join(entries))
    headings = [entry.partition("\n")[0].removeprefix("## [").partition("] ") for entry in entries]
    write(folder, ".context/TASKS.md", "".join(f"- [ ] {title}\n" for *_, title in headings[:30]))
    picks = [{"timestamp": timestamp, "title": title} for timestamp, _, title in headings]
    themes = [{"theme": f"Theme {n}", "gist": "A tenth", "entries": picks[n::10]} for n in range(10)]
    write(folder, "plan.json", json.dumps({"assignments": themes}))
    subprocess.run([*GIT, "init", "-q"], cwd=folder, check=True)
    subprocess.run([*GIT, "add", "src"], cwd=folder, check=True)
    subprocess.run([CTX, "graph", "build"], cwd=folder, check=True, capture_output=True)


def folded(folder: Path, size: int) -> None:
    """A project in use: settings, a constitution, tasks and a history that cites entries.

    Twenty entries are staged, and the rest are in themes of fifty, thirty to a page. One in ten has a link, and one in
    twenty an anchor.
    """
    entries = learnings(size, seed=2)
    for number in range(200):
        write(folder, f"src/m{number}.py", f"# {title_of(entries[number % size])}\nimport m{number // 2}\n")
    for number in range(0, size, 10):
        up = "../" if number < STAGED else "../../../"
        closing = f"See [the code]({up}src/m{number % 200}.py).\n\n"
        if number % 20 == 0:
            closing += f"- Surface: `src/m{number % 200}.py`\n- Tags: topic{number % 7}\n\n"
        entries[number] = entries[number].replace("---\n", f"{closing}---\n")

    themes = [entries[start : start + 50] for start in range(STAGED, size, 50)]
    groups = [themes[start : start + 30] for start in range(0, len(themes), 30)]
    for number, group in enumerate(groups):
        for part, own in enumerate(group):
            write(folder, f".context/learnings/g{number}/t{part}.md", "".join(own))
        write(folder, f".context/learnings/g{number}.md", _theme_list(f"g{number}/t", len(group)))
    write(folder, ROOT, "# Learnings\n\n" + "".join(entries[:STAGED]) + _theme_list("learnings/g", len(groups)))

    tasks = [f"- [ ] {title_of(entry)} #id:W-{n}\n  - Surface: `src/m{n}.py`\n" for n, entry in enumerate(entries[:30])]
    write(folder, ".context/TASKS.md", "".join(tasks))
    write(folder, ".context/CONSTITUTION.md", "# Constitution\n\n- Keep the tests green.\n")
    write(folder, ".ctxrc", "token_budget: 8000\nsource_roots: [src]\n")
    subprocess.run([*GIT, "init", "-qb", "main"], cwd=folder, check=True)
    subprocess.run([*GIT, "add", "-A"], cwd=folder, check=True)
    subprocess.run([*GIT, "commit", "-qm", "Start"], cwd=folder, check=True)
    _cite(folder, [title_of(entry) for entry in entries[:100]], commits=100)


def cited(folder: Path, size: int) -> None:
    """A thousand entries, and `size` commits of which one in five cites one."""
    folded(folder, 1000)
    _cite(folder, [title_of(entry) for entry in learnings(1000, seed=2)], commits=size)


def inboxed(folder: Path, size: int) -> None:
    """A project in use whose inbox has `size` files: six in ten are learnings, three tasks, and one a convention."""
    folded(folder, 200)
    sections = [f"## Subject {number}\n\n" for number in range(20)]
    write(folder, ".context/CONVENTIONS.md", "".join(f"{heading}- Mind it.\n\n" for heading in sections))
    for number, entry in enumerate(reversed(learnings(size, seed=3))):
        sort, text = "learning", entry.removesuffix("\n---\n\n")
        if number % 10 == 0:
            sort, text = "convention", f"{sections[number // 10 % 20]}- {title_of(entry)}\n"
        elif number % 10 <= 3:
            labels = f"#id:W-i{number} #added:2026-01-01-080000"
            sort, text = "task", f"- [ ] {title_of(entry)} {labels}\n  - Surface: `src/m{number % 200}.py`\n"
        write(folder, f".context/inbox/{sort}-20260101-080000-{number:06}-{number:08x}.md", text)
    subprocess.run([CTX, "setup", "git", "--inbox"], cwd=folder, check=True, capture_output=True)
    subprocess.run([*GIT, "add", "-A"], cwd=folder, check=True)
    subprocess.run([*GIT, "commit", "-qm", "Fill the inbox"], cwd=folder, check=True)


def sourced(folder: Path, size: int) -> None:
    """A project in use that also reads `size` decision records and twenty rule files where they are."""
    folded(folder, 200)
    for number, entry in enumerate(learnings(size, seed=4), start=1):
        status = "Accepted"
        if number % 20 == 0:
            status = f"Superseded by ADR-{number - 1:04}"
        header = f"# {number}. {title_of(entry)}\n\nDate: {entry[4:14]}\n\n## Status\n\n{status}\n"
        sections = re.sub(r"\*\*(\w+)\*\*: ", r"## \1\n\n", entry.partition("\n")[2])
        write(folder, f"docs/adr/{number:04}-record.md", header + sections)
    for number, entry in enumerate(learnings(20, seed=5)):
        write(folder, f".cursor/rules/r{number}.mdc", f"---\nglobs: src/m{number}*.py\n---\n{entry}")
    subprocess.run([CTX, "init"], cwd=folder, check=True, capture_output=True)
    age(folder)
    subprocess.run([*GIT, "add", "-A"], cwd=folder, check=True)
    subprocess.run([*GIT, "commit", "-qm", "Adopt the records"], cwd=folder, check=True)


def title_of(entry: str) -> str:
    return entry.partition("\n")[0].partition("] ")[2]


def _theme_list(stem: str, count: int) -> str:
    bullets = [f"- {stem[-1]}{n} — A part → [{stem[-1]}{n}]({stem}{n}.md)\n" for n in range(count)]
    return "## Themes\n\n" + "".join(bullets)


def _cite(folder: Path, titles: list[str], commits: int) -> None:
    """Add commits that each change one note. Their subjects are entries' titles."""
    listed = subprocess.check_output([CTX, "list", "--limit", "0", "--json"], cwd=folder)
    ids = {entry["title"]: entry["id"] for entry in json.loads(listed)["results"]}
    stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for number in range(commits):
        message = titles[number % len(titles)]
        if number % 5 == 0:
            message += f"\n\nCtx: {ids[message]}"
        stream.append(f"commit refs/heads/main\ncommitter B <b@example.invalid> {number} +0000\n")
        stream.append(f"data {len(message)}\n{message}\nM 644 inline notes/n{number % 50}.txt\n")
        stream.append(f"data {len(str(number))}\n{number}\n")
    subprocess.run([*GIT, "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run([*GIT, "checkout", "-q", "HEAD", "--", "notes"], cwd=folder, check=True)


def work(folder: Path, size: int) -> None:
    """One goal, and items that each come after two of the twenty before."""
    knowledge(folder, 100)
    rng, lines = random.Random(1), ["- [ ] The goal #id:G-0\n"]
    for n in range(1, size + 1):
        after = ", ".join(f"{'W' if k else 'G'}-{k}" for k in rng.sample(range(max(0, n - 20), n), min(n, 2)))
        lines.append(
            f"- [ ] Step {n} #id:W-{n}\n  - Goal: G-0\n  - After: {after}\n  - Surface: `src/m{n % 10 * 20}.py`\n"
        )
    write(folder, ".context/TASKS.md", "\n".join(lines))


def repository(folder: Path, size: int) -> None:
    """Python files of about 1 KB that import each other, and 1,300 commits of which one in fifty is huge."""
    rng, paths = random.Random(1), [f"src/p{n % 80}/m{n}.py" for n in range(size)]
    body = "".join(
        f"\n\ndef step_{k}(value):\n    total = len(str(value)) + {k}\n    return max(total, {k})\n" for k in range(12)
    )
    texts = {p: "".join(f"import {o[4:-3].replace('/', '.')}\n" for o in rng.sample(paths, 4)) + body for p in paths}
    stream = []
    for number in range(1300):
        near = paths[rng.randrange(80) :: 80]
        changed = rng.sample(paths, 300) if number % 50 == 49 else {*rng.sample(near, rng.randint(1, 12)), paths[0]}
        stream.append(f"commit refs/heads/main\ncommitter B <b@example.invalid> {number} +0000\ndata 0\n")
        for path in changed if number else paths:
            texts[path] += f"# {number}\n"
            stream.append(f"M 644 inline {path}\ndata {len(texts[path])}\n{texts[path]}\n")
    write(folder, ROOT, "# Learnings\n\n" + "".join(learnings(100)))
    subprocess.run([*GIT, "init", "-qb", "main"], cwd=folder, check=True)
    subprocess.run([*GIT, "fast-import", "--quiet"], cwd=folder, input="".join(stream).encode(), check=True)
    subprocess.run([*GIT, "reset", "-q"], cwd=folder, check=True)
    for path, text in texts.items():
        write(folder, path, text)
