"""The graph's edges at one time, kept whole outside the cache so that they can be committed."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.slugs import slug_fault
from ctx_knowledge.project.encoding import MAX_BYTES, check_size
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.trust import require_trusted
from ctx_knowledge.results.graph import Completeness

FORMAT = 1
LIVE = "now"
_SUFFIX = ".json.gz"


class Relation(NamedTuple):
    """An edge without its count: one whose count has changed is the same relation."""

    source: str
    target: str
    layer: str


class Snapshot(NamedTuple):
    """`completeness` is as it was saved, which may have been by another version."""

    completeness: Mapping[str, object]
    edges: dict[Relation, int]


def completeness_of(graph: Graph) -> Completeness:
    """How much of the project the graph covers, as a snapshot records it."""
    contents = graph.contents()
    return Completeness(
        artifacts=contents["artifacts"],
        layers=contents["layers"],
        history=contents["history"],
        observed=contents["observed"],
        roots=contents["roots"],
        roots_from=contents["roots_from"],
        no_extractor=contents["no_extractor"],
        unseen=contents["unseen"] + len(graph.state.faults),
        commit=graph.state.head,
        stale=0,
    )


def relations_in(graph: Graph) -> dict[Relation, int]:
    return {Relation(edge.source, edge.target, edge.layer): edge.times for edge in graph.edges()}


def snapshot_path(project: Project, label: str) -> Path:
    """Where the snapshot with this label is, or would be. A label that cannot name a file is refused."""
    fault = slug_fault(label)
    if label == LIVE:
        fault = "means the live graph"
    if fault:
        raise CtxError(f'the label "{label}" {fault}', "use letters, digits, dots and hyphens")
    path = project.context / "snapshots" / f"{label}{_SUFFIX}"
    require_trusted(path)
    refuse_left_out(path)
    return path


def encode_snapshot(snapshot: Snapshot, label: str) -> bytes:
    """The same graph always gives the same bytes, so that saving it again changes nothing in git."""
    edges = [[*relation, times] for relation, times in sorted(snapshot.edges.items())]
    document = {"format": FORMAT, "label": label, "completeness": snapshot.completeness, "edges": edges}
    return gzip.compress(json.dumps(document).encode(), mtime=0)


def load_snapshot(project: Project, label: str) -> Snapshot:
    path = snapshot_path(project, label)
    if not path.is_file():
        raise CtxError("no such snapshot", _snapshots_in(path.parent), path)
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_BYTES + 1)
        check_size(len(data), path)
        return _decode(data, path)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError, RecursionError):
        raise CtxError("this snapshot is damaged", "restore it from git", path) from None


def _decode(data: bytes, path: Path) -> Snapshot:
    document = json.loads(data)
    if document["format"] > FORMAT:
        raise CtxError(f"this snapshot has format {document['format']}", "upgrade ctx to read it", path)
    edges = {}
    for *names, times in document["edges"]:
        if not all(isinstance(name, str) for name in names):
            raise TypeError
        edges[Relation(*names)] = times
    return Snapshot(dict(document["completeness"]), edges)


def _snapshots_in(folder: Path) -> str:
    """What to tell someone who named a snapshot that is not there."""
    labels = [item.name.removesuffix(_SUFFIX) for item in list_folder(folder) if item.name.endswith(_SUFFIX)]
    if labels:
        return f"there are: {', '.join(sorted(labels))}"
    return "`ctx graph snapshot` makes one"


def caveats_between(old: Snapshot, new: Snapshot) -> Iterator[str]:
    """How the two differ in what was indexed. That can change the edges though the code is the same."""
    yield from _layers_on_one_side(old, new)
    yield from _completeness_changes(old, new)


def _layers_on_one_side(old: Snapshot, new: Snapshot) -> Iterator[str]:
    before = Counter(relation.layer for relation in old.edges)
    after = Counter(relation.layer for relation in new.edges)
    for layer in sorted(before.keys() ^ after.keys()):
        side = "later" if layer in before else "earlier"
        edges = counted(before[layer] + after[layer], "edge")
        yield f"layer {layer} is absent from the {side} side ({edges} on the other)"


def _completeness_changes(old: Snapshot, new: Snapshot) -> Iterator[str]:
    # A snapshot from before `unseen` was recorded is taken to have seen every file.
    earlier = {"unseen": 0, **old.completeness}
    later = {"unseen": 0, **new.completeness}
    keys = ["observed", "history", "no_extractor", "unseen", "stale"]
    # Inferred roots change when the code does, so only a change to configured ones is a caveat.
    if ".ctxrc" in (earlier.get("roots_from"), later.get("roots_from")):
        keys.append("roots")
    for key in keys:
        if earlier.get(key) != later.get(key):
            yield f"{key} differs ({earlier.get(key)}, then {later.get(key)})"
