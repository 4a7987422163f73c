"""`ctx graph …` and `ctx symbol`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ctx_knowledge.cli.arguments import Json, Limit, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, warn
from ctx_knowledge.graph.affected import select_tests
from ctx_knowledge.graph.classes import is_prose
from ctx_knowledge.graph.reading import Graph, NoGraph, with_graph
from ctx_knowledge.handoff.files import Answer, about_file
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.extras import has_extra, how_to_install
from ctx_knowledge.project.locate import Project, project_or_repository
from ctx_knowledge.project.text import some_of

FilePath = Annotated[str, typer.Argument(metavar="PATH", help="A file of the project.", show_default=False)]


def graph_project() -> Project:
    """The graph needs no context folder."""
    return project_if_any() or project_or_repository(Path.cwd())


def build(as_json: Json = False) -> None:
    """Build the graph, or bring it up to date.

    Example:
      ctx graph build
    """
    from ctx_knowledge.graph.build import build_graph

    here = graph_project()
    report = {"read": build_graph(here), **with_graph(here, Graph.status)}
    if as_json:
        say_json(report)
    else:
        say(f"✓ Read {counted(report['read'], 'new or changed file')}", *_status_lines(report))


def status(as_json: Json = False) -> None:
    """Say what the graph holds, and what has changed since it was built.

    Example:
      ctx graph status
    """
    try:
        report = with_graph(graph_project(), Graph.report)
    except NoGraph as error:
        report = {"built": None, "artifacts": 0, "stale": [], "notes": [str(error)]}
    if as_json:
        say_json(report)
    else:
        say(*(_status_lines(report) if report["built"] else ()), *_caveats(report["stale"], report["notes"]))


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
    here = graph_project()
    _report(about_file(here, here.relative(path), limit, affects=affects), as_json)


def show(path: FilePath, limit: Limit = 30, as_json: Json = False) -> None:
    """Show what a file defines, and more of what relates to it.

    Example:
      ctx graph show src/webhooks.py
    """
    here = graph_project()
    _report(about_file(here, here.relative(path), limit, symbols=True), as_json)


def tests(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="Compare with the merge base with REF.")] = "HEAD",
    changed: Annotated[bool, typer.Option("--changed", help="Select by what has changed. It is the default.")] = True,
    as_json: Json = False,
) -> None:
    """List the pytest files that a change may break, erring towards more.

    If a changed file is covered by no known test, it lists them all.

    Example:
      ctx graph tests --changed
    """
    here = graph_project()
    selection, notes = with_graph(here, lambda graph: (select_tests(graph, ref), graph.notes()))
    if selection.unexplained:
        notes.append(f"all tests are listed, since none is known to cover {some_of(selection.unexplained)}")
    elif prose := list(filter(is_prose, selection.changed)):
        notes.append(f"taken to break only tests that declare them: {some_of(prose)}")
    if as_json:
        say_json(selection._asdict() | {"notes": notes})
        return
    say_all(place(here.top / path) for path in selection.tests)
    for note in notes + ["no test is affected"] * (not selection.tests and not selection.unexplained):
        warn(f"note: {note}")


def symbol(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as `refund` or `Booking.refund`.")],
    limit: Limit = 20,
    as_json: Json = False,
) -> None:
    """Find where a name is defined, and what calls something of that name.

    Example:
      ctx symbol is_new
    """

    def ask(graph: Graph) -> dict[str, Any]:
        defined, callers = graph.symbols_named(name)
        lists = {"definitions": defined, "callers": callers}
        found = {key: [symbol._asdict() for symbol in symbols[: limit or None]] for key, symbols in lists.items()}
        omitted = len(defined) + len(callers) - sum(map(len, found.values()))
        notes = [f"{counted(n, 'source file')} not fully read" for n in [sum(graph.unread().values())] if n]
        notes += graph.notes(about_layers=False)
        return {"name": name, **found, "matched_by": "name", "omitted": omitted, "stale": graph.stale(), "notes": notes}

    report = with_graph(graph_project(), ask)
    if as_json:
        say_json(report)
        return
    say_all(
        ["{path}:{line} {kind} {name}".format(**found) for found in report["definitions"]]
        or [f"No definition of {name}"]
    )
    if report["callers"]:
        say("callers, matched by name:", *("  {path}:{line}".format(**found) for found in report["callers"]))
    if report["omitted"]:
        say(f"{report['omitted']:,} more; raise --limit")
    say(*_caveats(report["stale"], report["notes"]))


def _report(answer: Answer, as_json: bool) -> None:
    if as_json:
        say_json(answer.as_json())
    else:
        say_all(answer.lines())


def _status_lines(report: dict[str, Any]) -> Iterator[str]:
    def counts(key: str) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in report[key].items()) or "none"

    yield f"artifacts: {report['artifacts']:,} ({counts('classes')})"
    yield f"source roots, from {report['roots_from']}: {', '.join(report['roots']) or 'none found'}"
    yield f"history: {counted(report['commits'], 'commit')}, {report['history']}"
    yield f"observed: {report['observed']}"
    yield f"edges: {counts('layers')}"
    yield f"symbols: {report['symbols']:,}"
    if report["no_extractor"]:
        hint = (
            ""
            if has_extra("symbols")
            else f"; for Go, JavaScript, TypeScript, Rust and Java, {how_to_install('symbols')}"
        )
        yield f"  {counted(report['no_extractor'], 'source file')} with no extractor{hint}"
    for key, what in (("syntax_errors", "with syntax errors"), ("binary_or_huge", "binary or over 1 MiB")):
        if report[key]:
            yield f"  {counted(report[key], 'source file')} {what}"


def _caveats(stale: list[str], notes: list[str]) -> list[str]:
    return [f"stale, changed since `ctx graph build`: {some_of(stale)}"] * bool(stale) + [
        f"note: {note}" for note in notes
    ]
