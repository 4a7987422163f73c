"""What a release has, every later one has. `make docs` records what is new in interface.json, and removes nothing."""

import inspect
import json
import os

import pytest

import ctx_knowledge
from ctx_knowledge.cli.commands import COMMANDS
from ctx_knowledge.mcp.tools import TOOLS
from docs.generate import command_named, examples_of
from tests.interface import api_types, flag_types, json_keys, json_types, tool_types
from tests.prepared import prepare, run_example
from tests.support import READ_ONLY, TOP, files_in, read, write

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
def test_a_commands_examples_run_and_it_keeps_its_flags_and_keys(ctx, here, line):
    prepare(ctx)
    flags = {flag for parameter in command_named(line).params for flag in parameter.opts if flag.startswith("-")}
    assert f"ctx {line}" in ctx(*line.split(), "--help").out.partition("Example:")[2]
    before, keys, types = files_in(here), set(), flag_types(command_named(line))
    for example in examples_of(line):
        if "--json" in flags and example.startswith(f"ctx {line}"):
            printed = json.loads(run_example(ctx, f"{example} --json"))
            keys |= json_keys(printed)
            types |= json_types(printed)
        else:
            run_example(ctx, example)
    check(f"ctx {line}", flags | keys)
    check(f"types of ctx {line}", types)
    assert line not in READ_ONLY or files_in(here) == before


def test_the_api_keeps_its_arguments_and_types():
    present = set(ctx_knowledge.__all__)
    for name in ctx_knowledge.__all__:
        value = getattr(ctx_knowledge, name)
        parts = (
            inspect.signature(value).parameters if inspect.isfunction(value) else getattr(value, "__annotations__", ())
        )
        present |= {f"{name}.{part}" for part in parts}
    check("python", present)
    check("types of python", api_types(ctx_knowledge))


def test_the_tools_keep_their_arguments_and_types():
    schemas = {name: tool.schema for name, tool in TOOLS.items()}
    check("mcp", {*schemas, *(f"{name}.{part}" for name, schema in schemas.items() for part in schema["properties"])})
    check("types of mcp", tool_types(schemas))
