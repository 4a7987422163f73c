"""`ctx graph snapshot` and `ctx graph diff`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, Limit, project_if_any
from ctx_knowledge.cli.output import say, say_all, say_json, warn
from ctx_knowledge.operations.graph import graph_project
from ctx_knowledge.operations.snapshots import CompareSnapshots, SaveSnapshot, compare_snapshots, save_snapshot
from ctx_knowledge.project.errors import counted
from ctx_knowledge.render.graph import difference_lines, note_lines

Label = Annotated[str, typer.Argument(metavar="LABEL", help="Such as v1.2.", show_default=False)]


def snapshot(
    label: Label,
    force: Annotated[bool, typer.Option("--force", help="Replace a snapshot with this label.")] = False,
    as_json: Json = False,
) -> None:
    """Save the graph's edges in a file that can be committed.

    Example:
      ctx graph snapshot v2
    """
    saved = save_snapshot(graph_project(project_if_any()), SaveSnapshot(label=label, force=force))
    if as_json:
        say_json(saved)
    else:
        say(f"✓ Saved {counted(saved['edges'], 'edge')} to {saved['path']}")
        say_all(note_lines(saved["notes"]))


def diff(
    label: Label,
    later: Annotated[str, typer.Argument(metavar="[LATER]", help="Another label, or `now`.")] = "now",
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """Say which relations have appeared and vanished since a snapshot.

    Example:
      ctx graph diff v1 now
    """
    request = CompareSnapshots(label=label, later=later, limit=limit)
    difference = compare_snapshots(graph_project(project_if_any()), request)
    if as_json:
        say_json(difference)
        return
    say_all(difference_lines(difference))
    for line in note_lines(difference["notes"]):
        warn(line)
