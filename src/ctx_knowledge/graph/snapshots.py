"""The graph's edges at one time, kept whole outside the cache so that they can be committed."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ctx_knowledge.graph.reading import Graph, with_graph
from ctx_knowledge.knowledge.slugs import slug_fault
from ctx_knowledge.project.errors import CtxError, counted
from ctx_knowledge.project.files import MAX_BYTES, check_size
from ctx_knowledge.project.locate import Project

FORMAT = 1
Relation = tuple[str, str, str]


class Snapshot(NamedTuple):
    completeness: dict[str, Any]
    edges: dict[Relation, int]


class Difference(NamedTuple):
    """`caveats` are differences in what was indexed, which make some of the rest no difference in the code."""

    caveats: list[str]
    added: list[Relation]
    removed: list[Relation]


def save_snapshot(project: Project, label: str, *, replace: bool) -> tuple[Path, Snapshot]:
    path, snapshot = _path_of(project, label), with_graph(project, _live)
    if path.exists() and not replace:
        raise CtxError("this snapshot exists", "choose another label, or add --force", path)
    edges = [[*relation, count] for relation, count in sorted(snapshot.edges.items())]
    document = {"format": FORMAT, "label": label, "completeness": snapshot.completeness, "edges": edges}
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.tmp")
    unfinished.write_bytes(gzip.compress(json.dumps(document).encode(), mtime=0))
    unfinished.replace(path)
    return path, snapshot


def load_snapshot(project: Project, label: str) -> Snapshot:
    if label == "now":
        return with_graph(project, _live)
    if not (path := _path_of(project, label)).is_file():
        labels = ", ".join(sorted(other.name.removesuffix(".json.gz") for other in path.parent.glob("*.json.gz")))
        raise CtxError("no such snapshot", f"there are: {labels}" if labels else "`ctx graph snapshot` makes one", path)
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_BYTES + 1)
        check_size(len(data), path)
        document = json.loads(data)
        if document["format"] > FORMAT:
            raise CtxError(f"this snapshot has format {document['format']}", "upgrade ctx to read it", path)
        return Snapshot(dict(document["completeness"]), {(a, b, layer): n for a, b, layer, n in document["edges"]})
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        raise CtxError("this snapshot is damaged", "restore it from git", path) from None


def difference(old: Snapshot, new: Snapshot) -> Difference:
    """An edge whose count has changed is the same relation."""
    return Difference(
        list(_caveats(old, new)), sorted(new.edges.keys() - old.edges), sorted(old.edges.keys() - new.edges)
    )


def _caveats(old: Snapshot, new: Snapshot) -> Iterator[str]:
    before, after = (Counter(layer for *_, layer in side.edges) for side in (old, new))
    for layer in sorted(before.keys() ^ after.keys()):
        side, count = "later" if layer in before else "earlier", before[layer] + after[layer]
        yield f"layer {layer} is absent from the {side} side ({counted(count, 'edge')} on the other)"
    # Roots that were inferred follow the code, so only a change to configured ones is a change of view.
    configured = ".ctxrc" in (old.completeness.get("roots_from"), new.completeness.get("roots_from"))
    for key in ("observed", "history", "no_extractor", "stale", *(["roots"] if configured else [])):
        if old.completeness.get(key) != new.completeness.get(key):
            yield f"{key} differs ({old.completeness.get(key)}, then {new.completeness.get(key)})"


def _live(graph: Graph) -> Snapshot:
    status = graph.status()
    completeness = {
        key: status[key]
        for key in ("artifacts", "layers", "history", "observed", "roots", "roots_from", "no_extractor")
    }
    edges = {
        (a, b, layer): count for a, b, layer, count in graph.rows("SELECT source, target, layer, count FROM edges")
    }
    return Snapshot(completeness | {"commit": graph.meta("head"), "stale": len(graph.stale())}, edges)


def _path_of(project: Project, label: str) -> Path:
    if fault := "means the live graph" if label == "now" else slug_fault(label):
        raise CtxError(f'the label "{label}" {fault}', "use letters, digits, dots and hyphens")
    return project.context / "snapshots" / f"{label}.json.gz"
