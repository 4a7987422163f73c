"""What people have stated: tasks' surfaces and scopes, entries' anchors, and a test's `CROSSCUTTING_SCOPE`."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import combinations

from ctx_knowledge.graph.store import Edge
from ctx_knowledge.knowledge.anchors import surfaces_of
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import covers, is_glob, normal_path
from ctx_knowledge.work.board import load_board

# A claim on a whole folder is still answered from. It is only not spelt out as every pair of its files.
_LARGEST_FOR_EDGES = 20


def update_claims(database: sqlite3.Connection, project: Project, paths: list[str]) -> list[Edge]:
    """Store which files each task and entry names together, and give the edges between them."""
    stated = [
        (f"declared_{field.lower()}", item.id, item.values(field))
        for item in load_board(project).items
        for field in ("Surface", "Scope")
        if item.fields
    ]
    entries = (entry for entry in entries_in(load_trees(project)) if entry.may_have_fields)
    stated += [("declared_anchor", e.id, surfaces_of(e)) for e in entries if not e.values("Stale") and not e.superseded]
    database.execute("DELETE FROM claims")
    edges: dict[tuple[str, ...], Edge] = {}
    for layer, owner, surfaces in stated:
        if len(files := expanded(surfaces, paths)) > 1:
            database.executemany(
                "INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)", ((layer, owner, p, len(files)) for p in files)
            )
        for pair in combinations(files, 2) if len(files) <= _LARGEST_FOR_EDGES else ():
            old = edges.get((*pair, layer))
            edges[*pair, layer] = old._replace(times=old.times + 1) if old else Edge(*pair, layer, 1, 1.0, owner)
    return list(edges.values())


def crosscutting_edges(database: sqlite3.Connection, paths: list[str], only: str | None = None) -> Iterator[Edge]:
    query = "SELECT path, scope FROM artifacts WHERE scope != '[]' AND class = 'test' AND path = coalesce(?, path)"
    for test, scope in database.execute(query, [only]).fetchall():
        yield from (
            Edge(test, path, "declared_crosscutting", 1, 1.0, "") for path in expanded(json.loads(scope), paths)
        )


def expanded(surfaces: Iterable[str], paths: list[str]) -> list[str]:
    """Those of the sorted `paths` that the surfaces cover."""
    found: set[str] = set()
    for surface in map(normal_path, surfaces):
        prefix = "" if is_glob(surface) or surface == "." else surface
        near = paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]
        found.update(path for path in near if covers(surface, path))
    return sorted(found)
