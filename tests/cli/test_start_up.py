"""Start-up is mostly imports, so it is guarded by what is imported and not by a timer."""

import subprocess
import sys

import pytest

HEAVY = {"numpy", "markdown_it", "mdformat", "yaml", "rich", "jinja2", "mcp", "pydantic", "filelock", "sqlite3"}
SCRIPT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from ctx_knowledge.__main__ import main
main()
"""


def modules_of(command, stdin=""):
    done = subprocess.run([sys.executable, "-c", SCRIPT, *command.split()], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("learning add T -c C -l L -a A", {"sqlite3"}),
        ("disclosure inspect LEARNINGS.md --json", set()),
        ("validate", set()),
        ("search refund", {"sqlite3"}),
        ("agent", {"sqlite3"}),
        ("packet W-02 --cone", {"sqlite3"}),
        ("graph read src/refunds.py", {"sqlite3"}),
    ],
)
def test_a_command_imports_only_what_it_needs(ctx, ferry, command, needed):
    ctx("graph", "build")
    modules = modules_of(command)
    assert modules & HEAVY <= needed
    assert "ctx_knowledge.api" not in modules


def test_the_shell_completes_commands(monkeypatch):
    for name, value in {"_CTX_COMPLETE": "complete_bash", "COMP_WORDS": "ctx task co", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert subprocess.run(["ctx"], capture_output=True, text=True).stdout.split() == ["complete"]
