"""`ctx graph snapshot` and `ctx graph diff`."""

from typing import Annotated

import typer

from ctx_knowledge.cli.arguments import Json, Limit
from ctx_knowledge.cli.graph import graph_project
from ctx_knowledge.cli.output import say, say_json
from ctx_knowledge.graph.snapshots import difference, load_snapshot, save_snapshot
from ctx_knowledge.project.errors import counted, place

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
    path, saved = save_snapshot(graph_project(), label, replace=force)
    if as_json:
        say_json({"path": place(path), "edges": len(saved.edges), "completeness": saved.completeness})
    else:
        stale = saved.completeness["stale"]
        say(f"✓ Saved {counted(len(saved.edges), 'edge')} to {place(path)}")
        say(*[f"note: {counted(stale, 'file')} had changed since `ctx graph build`"] * bool(stale))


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
    here = graph_project()
    caveats, *changes = difference(load_snapshot(here, label), load_snapshot(here, later))
    added, removed = (edges[: limit or None] for edges in changes)
    omitted = sum(map(len, changes)) - len(added) - len(removed)
    if as_json:
        lists = {"added": added, "removed": removed}
        keyed = {
            key: [dict(zip(("source", "target", "layer"), e, strict=True)) for e in edges]
            for key, edges in lists.items()
        }
        say_json({"completeness": caveats, **keyed, "omitted": omitted})
        return
    if caveats:
        say(f"! completeness differs, so some of this may be what was indexed and not the code: {'; '.join(caveats)}")
    say(f"{len(changes[0]):,} appeared, {len(changes[1]):,} vanished")
    say(*(f"{sign} {layer} {a} {b}" for sign, edges in (("-", removed), ("+", added)) for a, b, layer in edges))
    if omitted:
        say(f"{omitted:,} more; raise --limit")
