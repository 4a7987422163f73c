"""What a release has, every later one has. `make docs` records what is new in interface.json, and removes nothing."""

import inspect
import json
import os
import shutil

import pytest

import ctx_knowledge
from ctx_knowledge.agents.tools import Tools
from ctx_knowledge.cli.commands import COMMANDS
from docs.generate import command_named, examples_of
from tests.prepared import json_keys, prepare, run_example
from tests.support import TOP, read, write

INTERFACE = TOP / "tests/interface.json"
PROMISED = json.loads(read(INTERFACE))


def check(name, present):
    if os.environ.get("CTX_RECORD"):
        PROMISED[name] = sorted({*PROMISED.get(name, ()), *present})
        write(
            INTERFACE,
            "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(PROMISED.items())) + "\n}\n",
        )
    assert set(PROMISED.get(name, ())) - present == set(), "this was released, and must keep working"
    assert present - set(PROMISED.get(name, ())) == set(), "run `make docs` to record it"


def test_no_command_has_gone():
    check("commands", set(COMMANDS))


@pytest.mark.parametrize("line", COMMANDS)
def test_a_commands_examples_run_and_it_keeps_its_flags_and_keys(ctx, line):
    prepare(ctx)
    flags = {flag for parameter in command_named(line).params for flag in parameter.opts if flag.startswith("-")}
    assert f"ctx {line}" in ctx(*line.split(), "--help").out.partition("Example:")[2]
    keys = set()
    for example in examples_of(line):
        if "--json" in flags and example.startswith(f"ctx {line}"):
            keys |= json_keys(run_example(ctx, f"{example} --json"))
        else:
            run_example(ctx, example)
    check(f"ctx {line}", flags | keys)


@pytest.mark.parametrize(("name", "owner"), [("python", ctx_knowledge), ("mcp", Tools)])
def test_functions_keep_their_arguments(name, owner):
    names = getattr(owner, "__all__", None) or [found for found in vars(owner) if found.startswith("ctx_")]
    present = set(names)
    for found in names:
        value = getattr(owner, found)
        parts = (
            inspect.signature(value).parameters if inspect.isfunction(value) else getattr(value, "__annotations__", ())
        )
        present |= {f"{found}.{part}" for part in parts if part != "self"}
    check(name, present)


def test_format_1_opens_whole(ctx, here):
    shutil.copytree(TOP / "fixtures/format-1", here, dirs_exist_ok=True)
    expected = json.loads(read("expected.json"))
    assert ctx.codes() == []
    listed = ctx.json("list", "--limit", "0")["results"]
    assert {entry["id"]: ctx("show", entry["id"]).out for entry in listed} == expected["entries"]
    for command, report in expected["reports"].items():
        assert within(ctx.json(*command.split()), report), command


def within(found, expected):
    """Later versions may add keys."""
    if isinstance(expected, dict):
        return all(key in found and within(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(within, found, expected))
    return found == expected
