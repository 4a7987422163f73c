"""Invented projects to measure on. Each is a git repository whose files were last written an hour ago."""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.corpus import learnings

CTX = str(Path(sys.executable).with_name("ctx"))
ROOT = ".context/LEARNINGS.md"
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]


def write(folder: Path, name: str, text: str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    os.utime(folder / name, (time.time() - 3600,) * 2)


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


def spread(folder: Path, size: int) -> None:
    """A hundred entries staged, and the rest in themes of fifty, thirty to a page."""
    knowledge(folder, 100)
    entries = learnings(size, seed=2)[100:]
    pages = {
        f"learnings/t{n % 30}/t{n // 30 % 30}/t{n // 900}.md": entries[50 * n : 50 * n + 50]
        for n in range(size // 50 - 2)
    }
    lists: dict[str, dict[str, None]] = {}
    for name, own in pages.items():
        write(folder, f".context/{name}", "".join(own))
        while (parent := name.rpartition("/")[0]) != "":
            link = f"{parent.rpartition('/')[2]}/{name.rpartition('/')[2]}"
            name = f"{parent}.md"
            lists.setdefault(name, {})[f"- {link} — A part → [{link}]({link})\n"] = None
    for name, bullets in lists.items():
        above = (folder / ROOT).read_text(encoding="utf-8") if name == "learnings.md" else ""
        write(folder, ROOT if above else f".context/{name}", f"{above}## Themes\n\n{''.join(bullets)}")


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
