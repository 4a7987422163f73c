"""`ctx disclosure repair`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Apply, Json, KindName, PageFiles, project_if_any
from ctx_knowledge.cli.output import say_all, say_json, warn_of
from ctx_knowledge.operations import repairing
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.render.history import repair_lines


def repair(
    files: PageFiles = None,
    apply: Apply = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="PATH[:LINE]", help="Of copies of one entry or task, keep this one.")
    ] = None,
    as_json: Json = False,
    kind: KindName = None,
) -> None:
    """Mend doubled entries and tasks, unlisted theme files and entries below the theme list.

    Where copies differ, it shows them and waits for --keep. The other copy is saved in the archive. It also takes
    out a removed entry that a merge brought back.

    Example:
      ctx disclosure repair --apply
    """
    request = repairing.RepairFiles(files=files or (), kind=kind, keep=keep or (), apply=apply)
    result = repairing.repair(project_if_any(), request)
    warn_of(result["warnings"])
    if as_json:
        say_json(result)
    else:
        say_all(repair_lines(result))
    if result["undecided"] or result["undecided_tasks"]:
        raise CtxError("nothing was changed", "name each copy to keep with --keep, and add --apply")
