"""Locks, renames, line ends, paths and hooks, through the installed command. `make test-windows` runs these too."""

import json
import os
import shutil
import subprocess
import threading

from tests.support import PARTS, A, B, C, page, plan, read, titles, where, write


def installed(*arguments):
    return [shutil.which("ctx"), *arguments]


def test_adds_and_a_fold_at_once_take_turns(root):
    write(root, page(A, B))
    write("plan.json", json.dumps(plan(deck=["Anchor"])))
    commands = [installed("learning", "add", f"New {number}", *PARTS) for number in range(6)]
    commands.insert(3, installed("disclosure", "apply", "LEARNINGS.md", "--plan", "plan.json"))
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    for process in [subprocess.Popen(command, **quiet) for command in commands]:
        _, err = process.communicate()
        assert process.returncode == 0, err
    assert where(root) == [("Anchor", "deck"), ("Bilge", ""), *((f"New {number}", "") for number in range(6))]


def test_a_write_outwaits_a_reader_that_has_the_file_open(ctx, root):
    """On Windows no rename can replace a file while it is open."""
    reader = root.open("rb")
    threading.Timer(0.2, reader.close).start()
    ctx("learning", "add", "New", *PARTS)
    assert titles(root) == ["New"]
    reader.close()


def test_a_removal_goes_through_while_the_cache_is_open(ctx, root, here):
    write(root, page(A, B))
    ctx("search", "chain")
    with (here / ".ctx-cache/entries.sqlite").open("rb"):
        ctx("remove", "Anchor", "--reason", "Wrong")
        assert [entry["title"] for entry in ctx.json("list")["results"]] == ["Bilge"]


def test_a_file_from_notepad_keeps_its_line_ends_and_its_mark(ctx, root):
    write(root, "\ufeff" + page(A, B, C).replace("\n", "\r\n"))
    ctx("learning", "add", "Naïve 帆", *PARTS)
    ctx.fold(plan(deck=["Anchor"]))
    theme = root.parent / "learnings/deck.md"
    assert read(root).startswith("\ufeff# Learnings\r\n")
    assert "\n" not in (read(root) + read(theme)).replace("\r\n", "")
    assert A.replace("\n", "\r\n") in read(theme)
    assert "Naïve 帆".encode() in subprocess.run(installed("list"), input=b"", capture_output=True).stdout


def test_a_path_is_stored_and_shown_with_slashes_however_it_is_typed(ctx, root, here):
    write("gear/deck winch.py", "")
    typed = ["gear\\deck winch.py", str(here / "gear" / "deck winch.py")]
    for number, path in enumerate(typed):
        added = ctx.json("learning", "add", f"Grease {number}", *PARTS, "--surface", path)
        assert added["path"] == ".context/LEARNINGS.md"
    assert read(root).count("- Surface: `gear/deck winch.py`") == 2
    assert all(len(ctx.json("agent", "--path", path)["ranked"]) == 2 for path in typed)


def test_the_hooks_that_setup_writes_run_in_the_systems_shell(ctx, root, here):
    winch = write(here / "gear/winch.py", "")
    ctx("learning", "add", "Winch grease freezes", *PARTS, "--surface", "gear/winch.py")
    ctx("search", "grease")  # A hook gives a cold index only a second.
    ctx("setup", "claude")
    hooks = json.loads(read(".claude/settings.json"))["hooks"]

    def said(event, session, **fields):
        payload = json.dumps({"session_id": session, "cwd": str(here), **fields})
        line = hooks[event][0]["hooks"][0]["command"]
        environment = {**os.environ, "CTX_DEBUG": "1"}
        done = subprocess.run(line, shell=True, input=payload, capture_output=True, text=True, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "Winch grease freezes" in said("UserPromptSubmit", "a", prompt="Why does the winch grease freeze?")
    assert "It drags" in said("PostToolUse", "b", tool_name="Edit", tool_input={"file_path": str(winch)})
    assert said("Stop", "b") == ""
    write(root, page())
    assert "is gone" in said("Stop", "b")
