"""Awkward input at one size and at four times that. Linear work takes four times as long, and quadratic sixteen.

Exits 1 if any ratio is over 8.
"""

import io
import os
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from ctx_knowledge.cli.app import run

ENTRY = "## [2026-01-01] Entry\n\n"
PAGES = {
    "one line": lambda n: ENTRY + "word " * 20 * n,
    "one word": lambda n: ENTRY + "a" * 100 * n,
    "one title": lambda n: "## " + "a_ 1 `" * 5 * n + "\n\nx\n",
    "spaces": lambda n: ENTRY + "x" + " " * 100 * n + "x\n" + "\n" * 10 * n,
    "fences": lambda n: ENTRY + "".join(f"{'`' * 3}x\n## no\n" for _ in range(n)) + "```\n",
    "indented fences": lambda n: ENTRY + " ```\n## no\n ```\n### yes\n" * n,
    "comments": lambda n: ENTRY + "<!--\n## no\n" * n + "-->\n",
    "html": lambda n: ENTRY + "<div>\n## no\n\n### yes\n" * n,
    "brackets": lambda n: ENTRY + "[" * 5 * n + "](gone.md)",
    "open links": lambda n: ENTRY + "[a](b" * n + " [c](gone.md)",
    "backticks": lambda n: ENTRY + "".join("`" * (k % 50 + 1) + "a" for k in range(n)) + " [c](gone.md)",
    "definitions": lambda n: ENTRY + "".join(f"[l{k}]: u{k}\n" for k in range(n)),
    "deep quotes": lambda n: ENTRY + "> " * 5 * n + "x\n <b>\n",
    "deep lists": lambda n: ENTRY + "- " * 5 * n + "x\n <b>\n",
    "rules": lambda n: ENTRY + "x\n" + "\n---\n" * n,
    "underlines": lambda n: ENTRY + "x\n---\n" * n,
    "fields": lambda n: ENTRY + "x\n\n" + "- Tags: a\n" * n,
    "undated": lambda n: ENTRY + "".join(f"## [2026-01-01] N{k}\n\nx\n\n# Aside\n" for k in range(n // 10)),
    "wrapped bullet": lambda n: "## Themes\n\n- a — " + "word\n  " * n,
    "table": lambda n: "| a | b |\n|-|-|\n" + "| same | x |\n" * (n // 10),
}
COMMANDS = ("validate", "learning add T -c C -l L -a A", "digest --all", "import log.md --kind decision")


def seconds(page: str, command: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path(".context").mkdir()
        for name in (".context/LEARNINGS.md", "log.md"):
            Path(name).write_text(page, encoding="utf-8")
        start = time.process_time()
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            run(command.split())
        os.chdir(Path(__file__).parent)
        return time.process_time() - start


def main() -> int:
    worst = 0.0
    for command in COMMANDS:
        seconds(PAGES["html"](9), command)
    for name, page in PAGES.items():
        ratios = []
        for command in COMMANDS:
            small, large = (seconds(page(size), command) for size in (4000, 16000))
            ratios.append(large / max(small, 0.01))  # Below this, the clock's noise would decide.
        print(f"{name:16}", *(f"{c.split()[0]} {r:4.1f}" for c, r in zip(COMMANDS, ratios, strict=True)), flush=True)
        worst = max(worst, *ratios)
    return int(worst > 8)


if __name__ == "__main__":
    sys.exit(main())
