"""Claims: the files that one task names in its `Surface` or `Scope`, or that one entry is anchored to."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple
from zlib import crc32

from ctx_knowledge.graph.store import Edge, replace_edges
from ctx_knowledge.graph.surfaces import Paths
from ctx_knowledge.knowledge.gaps import gap_for
from ctx_knowledge.knowledge.inbox import INBOX_NAME, TASK, files_in, inbox_of
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import is_glob, normal_path
from ctx_knowledge.project.stamps import checksum_of, stamp_of
from ctx_knowledge.recall.index import with_index

_LAYERS = ("declared_surface", "declared_scope", "declared_anchor")
# A claim on more files than this is stored and used in answers, but gives no edge for each pair of its files.
_LARGEST_FOR_EDGES = 20


class Claim(NamedTuple):
    """`owner` is the id of the task or entry."""

    layer: str
    owner: str
    surfaces: list[str]


def memory_version(project: Project, stamps: Mapping[str, str], index_version: str = "") -> str:
    """A value that changes when a task or an entry does. It is empty if they cannot be read.

    `stamps` are those of the tracked files, and a caller that has just used the index may give its version.
    Both spare a second look at thousands of files.
    """
    try:
        tasks = read_if_present(project.file("TASKS.md")) or ""
        inbox = f"{project.context.name}/{INBOX_NAME}/"
        for file in files_in(inbox_of(project), TASK):
            tasks += stamps.get(inbox + file.name) or stamp_of(file.path) or checksum_of(file.path)
        entries = index_version or with_index(project, lambda index: index.version)
    except (CtxError, OSError):
        return ""
    return f"{crc32(tasks.encode())} {entries}"


def memory_gaps(project: Project) -> list[str]:
    """The parts of pages and checklists that were not read. A file that cannot be read at all is a fault instead."""
    from ctx_knowledge.work.board import load_board
    from ctx_knowledge.work.invariants import gaps_in

    gaps = []
    with suppress(CtxError, OSError):
        gaps += with_index(project, lambda index: index.gaps)
    with suppress(CtxError, OSError):
        gaps += [str(gap_for(finding)) for finding in gaps_in(load_board(project))]
    return gaps


def update_claims(database: sqlite3.Connection, project: Project, paths: Paths) -> list[str]:
    """Store the claims and the edges that they give. Return the reasons why any could not be read."""
    claims, faults = _read_claims(project)
    database.execute("DELETE FROM claims")

    pairs: dict[str, Counter[tuple[str, str]]] = {layer: Counter() for layer in _LAYERS}
    for claim in claims:
        surfaces = {normal_path(surface) for surface in claim.surfaces}
        size = _size_of(surfaces, paths)
        if size <= _LARGEST_FOR_EDGES:
            pairs[claim.layer].update(combinations(paths.under_any(surfaces), 2))
        if size > 1:
            _store_claim(database, claim, surfaces, size)

    for layer, counts in pairs.items():
        edges = [Edge(first, second, layer, times) for (first, second), times in counts.items()]
        replace_edges(database, layer, edges)
    return faults


def _store_claim(database: sqlite3.Connection, claim: Claim, surfaces: set[str], size: int) -> None:
    rows = [(claim.layer, claim.owner, surface, is_glob(surface), size) for surface in surfaces]
    database.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?)", rows)


def _size_of(surfaces: set[str], paths: Paths) -> int:
    """How many files a claim covers. A wide claim needs only a rough count, so there overlaps are counted twice."""
    sizes = [len(paths.under(surface)) for surface in surfaces]
    if max(sizes, default=0) > _LARGEST_FOR_EDGES:
        return sum(sizes)
    return len(paths.under_any(surfaces))


def _read_claims(project: Project) -> tuple[list[Claim], list[str]]:
    claims = []
    faults = []
    for owners, read in (("tasks", _claims_of_tasks), ("entries", _claims_of_entries)):
        try:
            claims += read(project)
        except (CtxError, OSError) as error:
            faults.append(f"the files that {owners} name are unknown: {as_refusal(error)}")
    return claims, faults


def _claims_of_tasks(project: Project) -> list[Claim]:
    from ctx_knowledge.work.board import load_board  # A graph that is up to date needs no parser.

    claims = []
    for item in load_board(project).items:
        if item.fields:
            claims.append(Claim("declared_surface", item.id, item.values("Surface")))
            claims.append(Claim("declared_scope", item.id, item.values("Scope")))
    return claims


def _claims_of_entries(project: Project) -> list[Claim]:
    surfaces = defaultdict(list)
    for surface, entry in with_index(project, lambda index: index.anchored("surface")):
        if entry.is_personal or surface.startswith("../") or _is_a_type_of_file(surface):
            continue
        surfaces[entry.id].append(surface)
    return [Claim("declared_anchor", id, own) for id, own in surfaces.items()]


def _is_a_type_of_file(surface: str) -> bool:
    """A rule for `*.md` or `**/*_test.go` holds for each such file, and says nothing of which go together."""
    name = surface.removeprefix("**/")
    return name.startswith("*") and "/" not in name
