"""`ctx graph build`: one transaction, so that a query meanwhile sees the last whole graph."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from ctx_knowledge.graph.artifacts import import_edges, list_artifacts, store_artifact, update_artifacts
from ctx_knowledge.graph.classes import folder_of, is_test_module
from ctx_knowledge.graph.declared import crosscutting_edges, update_claims
from ctx_knowledge.graph.history import cochange_edges, update_history
from ctx_knowledge.graph.observed import observed_edges
from ctx_knowledge.graph.reading import surfaces_checksum
from ctx_knowledge.graph.store import GRAPH_NAME, SCHEMA, Edge, get_meta, replace_edges, set_meta
from ctx_knowledge.project.cache import cache_in
from ctx_knowledge.project.database import connect, delete_database, is_busy, transaction
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.stamps import checksum_of, stamp_of
from ctx_knowledge.project.writer import LOCK_SECONDS

# A name such as `index` or `doc`, which many files have, makes none of them a twin.
_MOST_TWINS = 6


def build_graph(project: Project) -> int:
    """Bring the graph up to date, and say how many files had to be read."""
    path = cache_in(project.top) / GRAPH_NAME
    try:
        return _build(project, path)
    except sqlite3.DatabaseError as error:
        if is_busy(error):
            message = f"another build has held the graph for the limit of {LOCK_SECONDS} s"
            raise CtxError(message, "wait for it, then run this again") from None
        delete_database(path)
    try:
        return _build(project, path)
    except sqlite3.DatabaseError as error:
        raise CtxError(f"cannot write the graph: {error}", "mend that, then run this again", path) from None


def finish_refreshes(database: sqlite3.Connection, top: Path) -> None:
    """Read the files that the post-edit hook has noted, unless they have changed again since."""
    with transaction(database):
        paths = [path for (path,) in database.execute("SELECT path FROM artifacts ORDER BY path")]
        for path, reader, noted in database.execute(
            "SELECT path, reader, hash FROM artifacts WHERE pending"
        ).fetchall():
            stamp = stamp_of(top / path)
            if checksum_of(top / path) == noted:
                store_artifact(database, top, path, reader, stamp, noted)
                edges = [
                    *import_edges(database, get_meta(database, "roots"), path),
                    *crosscutting_edges(database, paths, path),
                ]
                replace_edges(
                    database, edges, "source = ? AND layer IN ('inferred_import', 'declared_crosscutting')", path
                )


def _build(project: Project, path: Path) -> int:
    with closing(connect(path, SCHEMA, LOCK_SECONDS)) as database:
        # Pages that spill to disk would lock queries out until the build ends.
        database.execute("PRAGMA cache_spill = OFF")
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
        with transaction(database):
            listing = list_artifacts(project)
            read = update_artifacts(database, project.top, listing)
            update_history(database, project.top, in_git=listing.in_git)
            observed, coverage = observed_edges(project.top, set(listing.paths))
            declared = [*update_claims(database, project, listing.paths), *crosscutting_edges(database, listing.paths)]
            inferred = [*import_edges(database, listing.roots), *_twin_edges(database)]
            replace_edges(database, [*observed, *declared, *cochange_edges(database), *inferred])
            built = datetime.now().astimezone().isoformat(timespec="seconds")
            set_meta(database, built=built, roots=listing.roots, roots_from=listing.roots_from, observed=coverage)
            set_meta(database, tasks=surfaces_checksum(project))
        return read


def _twin_edges(database: sqlite3.Connection) -> Iterator[Edge]:
    """A test and what it is named for. Queries also weigh other files that share a name."""
    by_subject: dict[str, list[tuple[str, str]]] = {}
    for subject, path, kind in database.execute(
        "SELECT subject, path, class FROM artifacts WHERE class IN ('code', 'test')"
    ):
        by_subject.setdefault(subject, []).append((path, kind))
    for files in by_subject.values():
        code = [path for path, kind in files if kind == "code"]
        for test in (path for path, _ in files if is_test_module(path)):
            beside = [path for path in code if folder_of(path) == folder_of(test)]
            targets = beside or (code if len(code) <= _MOST_TWINS else [])
            yield from (Edge(test, path, "inferred_twin", 1, 0.5, "") for path in targets)
