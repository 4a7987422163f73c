"""The demo project in the state that the manual's examples assume, and a way to run them."""

import shlex
import shutil
import subprocess
from pathlib import Path

from tests.support import TOP, commit, git, plan, write


def prepare(ctx):
    shutil.copytree(TOP / "fixtures/ferry", Path.cwd(), dirs_exist_ok=True)
    write("README.md", "# Ferry\n\n## Building\n\nRun make.\n\n## Releasing\n\nTag it.\n")
    for name in ("base", "ours", "theirs"):
        write(f"{name}.md", "# Learnings\n")
    ctx.fold(plan(payments=["Payment webhooks arrive twice"], gates=["Scanner clocks drift by minutes"]))
    ctx("discovery", "add", "Tides are in UTC", "--from", "W-06", "--tags", "timetable")
    git("init", "-q")
    commit()
    ctx("graph", "build")
    ctx("graph", "snapshot", "v1")


def run_example(ctx, line):
    """Run one line as a user would, and give what it prints."""
    if line.startswith("ctx ") and "mcp serve" not in line:
        return ctx(*shlex.split(line, comments=True)[1:]).out
    return subprocess.run(line, shell=True, check=True, input="", capture_output=True, text=True).stdout
