"""Invented text and small tools that the tests share."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctx_knowledge.cli.commands import COMMANDS
from ctx_knowledge.knowledge.kinds import LEARNING
from ctx_knowledge.knowledge.page import parse_page
from ctx_knowledge.knowledge.roots import page_at
from ctx_knowledge.knowledge.tree import load_tree

TOP = Path(__file__).parent.parent
CTX = [sys.executable, "-m", "ctx_knowledge"]
HAS_GIT = shutil.which("git") is not None
HEAD = "# Learnings\n\n"
A = "## [2026-02-01-080000] Anchor\n\nRinse the chain.\n"
B = "## [2026-02-02-080000] Bilge\n\nPump it daily.\n"
C = "## [2026-02-03-080000] Compass\n\nKeep the radio away.\n"
PARTS = ("-c", "A storm", "-l", "It drags", "-a", "Let out more")
# The commands that change no file of the user's. `mcp serve` writes through the same operations as the others.
READ_ONLY = {
    *("status", "search", "list", "show", "agent", "index", "disclosure inspect", "theme list", "validate", "diff"),
    *("goal list", "task list", "critical-path", "packet", "triage", "drift", "symbol", "doctor", "mcp serve"),
    *(line for line in COMMANDS if line.startswith(("graph ", "hook ")) and line != "graph snapshot"),
}


def page(*entries):
    return HEAD + "\n".join(entries)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return Path(path).read_bytes().decode()


def failing_git(folder, complaint):
    """A PATH whose `git` only complains and exits 1, as it does on macOS without the developer tools."""
    if os.name != "posix":
        pytest.skip("it needs a shell script")
    write(folder / "bin/git", f"#!/bin/sh\necho '{complaint}' >&2\nexit 1\n").chmod(0o755)
    return str(folder / "bin")


def titles(text, kind=LEARNING):
    text = read(text) if isinstance(text, Path) else text
    return [entry.title for entry in parse_page(text, kind).entries]


def tree_of(root):
    return load_tree(page_at(root)[0])


def where(root):
    """Each title with the slug of the page that holds it. The root's is empty."""
    tree = tree_of(root)
    return sorted((entry.title, tree.slug_of(entry.path)) for entry in tree.entries)


def contents(root):
    return sorted(entry.content for entry in tree_of(root).entries)


def files_in(folder):
    """Everything but git's and the cache's."""
    paths = (path for path in Path(folder).rglob("*") if not {".git", ".ctx-cache"} & set(path.parts))
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def plan(**themes):
    assignments = [
        {"theme": name, "gist": f"About {name}", "entries": list(entries)} for name, entries in themes.items()
    ]
    return {"assignments": assignments}


def git(*arguments, check=True, cwd=None):
    if not HAS_GIT:
        pytest.skip("there is no git")
    done = subprocess.run(["git", *map(str, arguments)], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def commit(message="Change", cwd=None):
    git("add", "-A", cwd=cwd)
    git("commit", "-qm", message, "--allow-empty", cwd=cwd)


def blocks(path, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", read(path))


def at_terminal(arguments, typed):
    """Run the real command with a terminal for stdin."""
    import pty

    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        return subprocess.run([*CTX, *arguments], stdin=terminal, capture_output=True, text=True, timeout=60)
    finally:
        os.close(keyboard)
        os.close(terminal)
