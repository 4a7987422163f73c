"""`ctx graph …` and `ctx symbol`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, Limit, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, warn
from ctx_knowledge.operations import graph as operations
from ctx_knowledge.operations.graph import FindSymbol, ReadFile, SelectTests
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.render.graph import contents_lines, file_lines, note_lines, status_lines, symbol_lines

FilePath = Annotated[str, typer.Argument(metavar="PATH", help="A file of the project.", show_default=False)]


def build(as_json: Json = False) -> None:
    """Build the graph now, and say what it holds.

    Any question builds or refreshes it too, so this only saves the first one the wait.

    Example:
      ctx graph build
    """
    built = operations.build_graph(_project())
    if as_json:
        say_json(built)
        return
    say(f"✓ Read {counted(built['read'], 'new or changed file')}")
    say_all(contents_lines(built, operations.how_to_get_extractors()))
    say_all(note_lines(built["notes"]))


def status(as_json: Json = False) -> None:
    """Say what the graph holds, and what has changed since it was built.

    Example:
      ctx graph status
    """
    report = operations.graph_status(_project())
    if as_json:
        say_json(report)
    else:
        say_all(status_lines(report, operations.how_to_get_extractors()))


def read(
    path: FilePath,
    affects: Annotated[bool, typer.Option("--affects", help="Give the tests that should go red instead.")] = False,
    limit: Limit = 10,
    as_json: Json = False,
) -> None:
    """Say what to read before changing a file, and what is known about it.

    Example:
      ctx graph read src/webhooks.py
      ctx graph read src/webhooks.py --affects
    """
    _read_file(ReadFile(path=path, limit=limit, affects=affects), as_json)


def show(path: FilePath, limit: Limit = 30, as_json: Json = False) -> None:
    """Show what a file defines, and more of what relates to it.

    Example:
      ctx graph show src/webhooks.py
    """
    _read_file(ReadFile(path=path, limit=limit, symbols=True), as_json)


def tests(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="Compare with the merge base with REF.")] = "HEAD",
    # Tests are always selected by what has changed. The flag is accepted for the scripts that pass it.
    changed: Annotated[bool, typer.Option("--changed", hidden=True)] = True,
    as_json: Json = False,
) -> None:
    """List the pytest files that a change may break, erring towards more.

    If a changed file is covered by no known test, it lists them all.

    Example:
      ctx graph tests
    """
    project = _project()
    selected = operations.affected_tests(project, SelectTests(ref=ref))
    if as_json:
        say_json(selected)
        return
    say_all(place(project.top / path) for path in selected["tests"])
    for line in note_lines(selected["notes"]):
        warn(line)
    if not selected["tests"] and not selected["unexplained"]:
        warn("note: no test is affected")


def symbol(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as `refund` or `Booking.refund`.")],
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """Find where a name is defined, and what calls something of that name.

    Example:
      ctx symbol is_new
    """
    found = operations.find_symbol(_project(), FindSymbol(name=name, limit=limit))
    if as_json:
        say_json(found)
    else:
        say_all(symbol_lines(found))


def _project() -> Project:
    return operations.graph_project(project_if_any())


def _read_file(request: ReadFile, as_json: bool) -> None:
    answer = operations.read_file(_project(), request)
    if as_json:
        say_json(answer)
    else:
        say_all(file_lines(answer))
