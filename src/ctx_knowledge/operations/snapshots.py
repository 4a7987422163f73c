"""Saving the graph's edges under a label, and comparing two such snapshots."""

from dataclasses import dataclass

from ctx_knowledge.graph import snapshots
from ctx_knowledge.graph.opening import with_graph
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.snapshots import Relation, Snapshot
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.results.graph import ChangedRelation, GraphDifference, SavedSnapshot


@dataclass(frozen=True, kw_only=True)
class SaveSnapshot:
    label: str
    force: bool = False


@dataclass(frozen=True, kw_only=True)
class CompareSnapshots:
    """Either label may be `now`, which is the live graph. A `limit` of 0 lists every change."""

    label: str
    later: str = snapshots.LIVE
    limit: int = 50


def save_snapshot(project: Project, request: SaveSnapshot) -> SavedSnapshot:
    """Save the graph's edges in a file that can be committed."""
    path = snapshots.snapshot_path(project, request.label)
    if is_present(path) and not request.force:
        raise CtxError("this snapshot exists", f"choose another label, or add {option('force')}", path)

    def save(graph: Graph) -> tuple[bytes, SavedSnapshot]:
        completeness = snapshots.completeness_of(graph)
        snapshot = Snapshot(completeness, snapshots.relations_in(graph))
        saved = SavedSnapshot(
            path=place(path),
            edges=len(snapshot.edges),
            completeness=completeness,
            notes=graph.notes(),
        )
        return snapshots.encode_snapshot(snapshot, request.label), saved

    data, saved = with_graph(project, save)
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, data)
    return saved


def compare_snapshots(project: Project, request: CompareSnapshots) -> GraphDifference:
    """Say which relations have appeared and vanished between two snapshots."""
    old, old_notes = _side(project, request.label)
    new, new_notes = _side(project, request.later)
    appeared = sorted(new.edges.keys() - old.edges)
    vanished = sorted(old.edges.keys() - new.edges)
    added = _listed(appeared, request.limit)
    removed = _listed(vanished, request.limit)
    return GraphDifference(
        completeness=list(snapshots.caveats_between(old, new)),
        added=added,
        removed=removed,
        omitted=len(appeared) - len(added) + len(vanished) - len(removed),
        appeared=len(appeared),
        vanished=len(vanished),
        notes=new_notes or old_notes,
    )


def _side(project: Project, label: str) -> tuple[Snapshot, list[str]]:
    """A saved snapshot, or the live graph with notes on what it could not look at."""
    if label != snapshots.LIVE:
        return snapshots.load_snapshot(project, label), []

    def live(graph: Graph) -> tuple[Snapshot, list[str]]:
        return Snapshot(snapshots.completeness_of(graph), snapshots.relations_in(graph)), graph.notes()

    return with_graph(project, live)


def _listed(relations: list[Relation], limit: int) -> list[ChangedRelation]:
    shown = relations[: limit or None]
    return [ChangedRelation(source=source, target=target, layer=layer) for source, target, layer in shown]
