"""Bringing the graph up to date. Each part is built again only if what it comes from has changed."""

import sqlite3
from datetime import datetime

from ctx_knowledge.graph.artifacts import crosscutting_edges, import_edges, twin_edges, update_artifacts
from ctx_knowledge.graph.declared import update_claims
from ctx_knowledge.graph.edits import has_noted_edits
from ctx_knowledge.graph.history import cochange_edges, update_history
from ctx_knowledge.graph.listing import source_roots
from ctx_knowledge.graph.observed import observed_edges
from ctx_knowledge.graph.store import load_state, replace_edges, save_state
from ctx_knowledge.graph.surfaces import Paths
from ctx_knowledge.graph.survey import Survey


def update_graph(database: sqlite3.Connection, survey: Survey, *, thorough: bool = False) -> int:
    """Make the graph agree with a survey, inside the caller's transaction, and say how many files were read.

    If `thorough`, every edge is worked out again, whether or not anything seems to have changed.
    """
    project = survey.project
    last = load_state(database)
    then = last.versions
    now = survey.versions
    built = datetime.now().astimezone().isoformat(timespec="seconds")
    state = last._replace(built=built, versions=now)
    paths = Paths(survey.listing.stamps)
    # Any edge may depend on which files there are.
    redo_all = thorough or now.names != then.names

    read = []
    if redo_all:
        roots, roots_from = source_roots(project, survey.listing)
        state = state._replace(roots=roots, roots_from=roots_from)
        read = update_artifacts(database, survey.listing, roots)
        _update_links(database, roots, paths, sources=None)
        replace_edges(database, "inferred_twin", twin_edges(database))
    elif now.contents != then.contents or has_noted_edits(database):
        read = update_artifacts(database, survey.listing, state.roots)
        _update_links(database, state.roots, paths, sources=set(read))

    has_new_history = thorough or now.history != then.history
    if has_new_history:
        completeness = update_history(database, project.top, survey.tip, last)
        state = state._replace(head=survey.tip.head, history=completeness)
    if redo_all or has_new_history:
        replace_edges(database, "git_cochange", cochange_edges(database))

    if redo_all or last.faults or now.memory != then.memory:
        state = state._replace(faults=update_claims(database, project, paths))

    if redo_all or now.observations != then.observations:
        edges, completeness = observed_edges(project.top, survey.listing.stamps)
        replace_edges(database, "observed_coverage", edges)
        state = state._replace(observed=completeness)

    save_state(database, state)
    return len(read)


def _update_links(database: sqlite3.Connection, roots: list[str], paths: Paths, sources: set[str] | None) -> None:
    """Work out the edges that the text of `sources` gives, or with `None` the text of every file."""
    replace_edges(database, "inferred_import", import_edges(database, roots, sources), sources)
    replace_edges(database, "declared_crosscutting", crosscutting_edges(database, paths, sources), sources)
