"""`ctx import`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import AllowSecret, Apply, Json, project
from ctx_knowledge.cli.outcomes import show_warnings
from ctx_knowledge.cli.output import say_all, say_json
from ctx_knowledge.operations.importing import ImportLog, Shape, import_log, kind_in_name
from ctx_knowledge.operations.projects import kind_name
from ctx_knowledge.project.errors import counted
from ctx_knowledge.results.importing import Imported, Left


def _kind_or_task(typed: str | None) -> str | None:
    if not typed:
        return None
    if typed.strip().lower() in ("task", "tasks"):
        return "task"
    name = kind_name(typed)
    if name is None:
        raise typer.BadParameter("use learning, decision, convention or task")
    return name


KindOrTask = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        callback=_kind_or_task,
        help="learning, decision, convention or task, for a file whose name does not say.",
    ),
]


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A log, or a folder of ADRs.", show_default=False)],
    kind: KindOrTask = None,
    shape: Annotated[Shape | None, typer.Option(help="What marks an entry. By default, it is worked out.")] = None,
    apply: Apply = False,
    allow_secret: AllowSecret = False,
    as_json: Json = False,
) -> None:
    """Bring in a log that is not made of `##` entries.

    Reads headings of any level or style, repeated Decision/Rationale sections, a table, a list, or a
    folder with one record a file. The source is left alone, and a second run adds nothing.

    With --kind task, it reads a beads issues.jsonl or a Backlog.md folder into TASKS.md.

    Example:
      ctx import README.md --kind convention
    """
    if kind == "task":
        _import_tasks(file, shape, apply=apply, allow_secret=allow_secret, as_json=as_json)
        return
    if not kind and not kind_in_name(file):
        raise typer.BadParameter("the file's name does not say; give --kind learning, decision, convention or task")
    result = import_log(project(), ImportLog(file=file, kind=kind, shape=shape, apply=apply, allow_secret=allow_secret))
    show_warnings(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(_import_lines(result))


def _import_tasks(file: Path, shape: Shape | None, *, apply: bool, allow_secret: bool, as_json: bool) -> None:
    from ctx_knowledge.operations.task_import import ImportTasks, import_tasks
    from ctx_knowledge.render.task_import import task_import_lines

    if shape:
        raise typer.BadParameter("--shape is for entries, and tasks have none")
    result = import_tasks(project(), ImportTasks(file=file, apply=apply, allow_secret=allow_secret))
    show_warnings(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(task_import_lines(result))


def _import_lines(result: Imported) -> Iterator[str]:
    verb = "Imported" if result["applied"] else "Would import"
    amount = counted(len(result["entries"]), result["kind"])
    summary = f"{verb} {amount} into {result['path']} (shape: {result['shape']})"
    if result["present"]:
        summary += f"; {result['present']:,} imported before"
    yield summary
    for entry in result["entries"]:
        parts = [entry["id"], entry["timestamp"], entry["title"]]
        yield "  " + " ".join(part for part in parts if part)

    if result["left"]:
        yield ""
        yield "Not taken:"
        yield from map(_left_line, result["left"])
    if result["entries"] and not result["applied"]:
        yield ""
        yield "Nothing has changed. Add --apply to import, or --shape to read it another way."


def _left_line(left: Left) -> str:
    lines = str(left["line"])
    if left["last_line"] > left["line"]:
        lines += f"-{left['last_line']}"
    return f"  {left['path']}:{lines}: {left['reason']}"
