"""Writers that race each other, an editor, or someone who deletes the cache."""

import json
import shutil
import subprocess
from unittest import mock

import pytest

from ctx_knowledge.project import writer
from tests.support import CTX, PARTS, A, B, C, page, plan, read, tree_of, where, write

APPLY = ["disclosure", "apply", "LEARNINGS.md", "--plan", "plan.json"]


def test_forty_adds_racing_folds(ctx, root):
    old = [f"Old {n}" for n in range(300)]
    write(root, page(*(A.replace("Anchor", title) for title in old)))
    commands = [["learning", "add", f"New {n}", *PARTS] for n in range(40)]
    for n in range(3):
        write(f"{n}.json", json.dumps(plan(**{f"theme{n}": old[n::3]})))
        commands.insert(5 + 12 * n, ["disclosure", "apply", root, "--plan", f"{n}.json"])
    processes = [subprocess.Popen([*CTX, *command], stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0] * 43
    expected = [(f"New {n}", "") for n in range(40)] + [(title, f"theme{n % 3}") for n, title in enumerate(old)]
    assert where(root) == sorted(expected)
    ctx("validate")


@pytest.mark.parametrize(
    "command",
    [
        APPLY,
        ["learning", "add", "New", *PARTS],
        ["edit", "Anchor", "--body", "Changed"],
        ["remove", "Anchor", "--reason", "Wrong"],
        ["import", "log.md", "--kind", "learning", "--apply"],
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("upset", ["editor", "cache"])
def test_what_happens_between_the_read_and_the_write_survives(ctx, root, command, upset):
    write(root, page(A, B))
    write("plan.json", json.dumps(plan(deck=["Anchor"])))
    write("log.md", "- one\n- two\n")
    real, pending = writer.write_durably, [upset]

    def write_then_upset(*arguments):
        real(*arguments)
        if pending and pending.pop():
            if upset == "cache":
                shutil.rmtree(root.parent / ".ctx-cache", ignore_errors=True)
            write(root, read(root) + "\n" + C)

    with mock.patch.object(writer, "write_durably", write_then_upset):
        ctx(*command)
    assert {"Bilge", "Compass"} <= {entry.title for entry in tree_of(root).entries}
    assert read(root) != page(A, B, C)
    ctx("validate")
