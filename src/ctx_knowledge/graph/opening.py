"""Opening the graph. It is a cache: it builds and refreshes itself, and a damaged one costs only time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ctx_knowledge.graph.edits import GRAPH_NAME, has_noted_edits
from ctx_knowledge.graph.observed import file_of, load_observations, save_observations
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.store import SCHEMA, TABLES, load_state
from ctx_knowledge.graph.survey import Survey, take_survey
from ctx_knowledge.project.cache import cache_path
from ctx_knowledge.project.database import connect, transaction, with_cached_database
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top, worktrees
from ctx_knowledge.project.trust import require_trusted

Result = TypeVar("Result")
_BRIEF_WAIT_MILLISECONDS = 1000


def with_graph(project: Project, ask: Callable[[Graph], Result], index_version: str = "") -> Result:
    """Bring the graph up to date, and run `ask` on it in one transaction, so that no build changes it meanwhile."""
    survey = take_survey(project, index_version)

    def use(database: sqlite3.Connection, may_copy: bool) -> Result:
        with transaction(database, "DEFERRED"):
            graph = Graph(database, survey)
            if graph.is_up_to_date:
                return ask(graph)
        if graph.state.built:
            # If another build holds the graph, bringing a copy up to date in memory is quicker than waiting.
            database.execute(f"PRAGMA busy_timeout = {_BRIEF_WAIT_MILLISECONDS}")
        with _updated(database, survey, may_copy=may_copy):
            return ask(Graph(database, survey))

    return _with_database(project, use)


def with_stored_graph(project: Project, ask: Callable[[Graph | None], Result]) -> Result:
    """Run `ask` on the graph as it was last built, or on `None` if it never was.

    Only if a hook has noted an edit is the graph brought up to date first.
    """
    if not (cache_path(project.top) / GRAPH_NAME).exists():
        return ask(None)
    survey = take_survey(project)

    def use(database: sqlite3.Connection, may_copy: bool) -> Result:
        if has_noted_edits(database):
            with _updated(database, survey, may_copy=may_copy):
                return ask(Graph(database, survey))
        with transaction(database, "DEFERRED"):
            graph = Graph(database, survey)
            if not graph.state.built:
                return ask(None)
            return ask(graph)

    return _with_database(project, use)


def with_rebuilt_graph(project: Project, ask: Callable[[Graph, int], Result]) -> Result:
    """Check the stored graph and work out every edge again. `ask` also gets the number of files that were read."""
    survey = take_survey(project)

    def use(database: sqlite3.Connection, may_copy: bool) -> Result:
        _, _, file = database.execute("PRAGMA database_list").fetchone()
        if not file:  # The database is in memory.
            remedy = "make the folder writable, or wait for another build that holds it"
            raise CtxError("cannot write the graph", remedy, cache_path(project.top) / GRAPH_NAME)
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")
        with _updated(database, survey, may_copy=may_copy, thorough=True) as read:
            return ask(Graph(database, survey), read)

    return _with_database(project, use)


def has_graph(project: Project) -> bool:
    """Whether a build has finished here, so that a question has only what changed since to read."""
    path = cache_path(project.top) / GRAPH_NAME
    try:
        if not path.is_file():
            return False
        with closing(connect(path, SCHEMA, wait=0)) as database, transaction(database, "DEFERRED"):
            return bool(load_state(database).built)
    except (sqlite3.Error, OSError):
        return False


def _with_database(project: Project, use: Callable[[sqlite3.Connection, bool], Result]) -> Result:
    """Run `use` on the cached database. If that is damaged, use a new one, and if it cannot be opened, one in memory.

    `use` is told whether it may fill an empty database from a stored one. After damage it may not, since the damage
    may have come from there.
    """
    may_copy = True

    def attempt(database: sqlite3.Connection) -> Result:
        nonlocal may_copy
        try:
            return use(database, may_copy)
        except Exception as error:
            if not _is_busy_or_read_only(error):
                may_copy = False
            raise

    return with_cached_database(project.top, GRAPH_NAME, SCHEMA, attempt)


def _is_busy_or_read_only(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_READONLY"))


@contextmanager
def _updated(database: sqlite3.Connection, survey: Survey, *, may_copy: bool, thorough: bool = False) -> Iterator[int]:
    """Update the graph, give the number of files read, and keep other builds out until the block ends.

    It is one transaction, so that other readers meanwhile see the last whole graph.
    """
    # Most questions find the graph up to date, and should not pay for loading the parsers.
    from ctx_knowledge.graph.build import update_graph

    # Pages that spill to disk would lock questions out until the build ends.
    database.execute("PRAGMA cache_spill = OFF")
    with transaction(database):
        if not load_state(database).built:
            for table in TABLES:  # Without a finished build, any rows are leftovers.
                database.execute(f"DELETE FROM {table}")
            if may_copy:
                _copy_newest_graph(database, survey.project.top)
        yield update_graph(database, survey, thorough=thorough)


def _copy_newest_graph(database: sqlite3.Connection, top: Path) -> None:
    """Copy in the newest graph that any worktree has of this project, so that only what differs has to be read."""
    for folder in _folders_with_a_graph(top):
        try:
            source = connect(cache_path(folder) / GRAPH_NAME, SCHEMA)
        except sqlite3.DatabaseError:  # Another version of ctx wrote it.
            continue
        with closing(source), transaction(source, "DEFERRED"):
            if not load_state(source).built:
                continue
            _copy_tables(source, database)
        _copy_observations(folder, top)
        return


def _copy_tables(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    for table in TABLES:
        rows = source.execute(f"SELECT * FROM {table}")
        placeholders = ", ".join("?" for _ in rows.description)
        target.executemany(f"INSERT INTO {table} VALUES ({placeholders})", rows)


def _folders_with_a_graph(top: Path) -> list[Path]:
    """The project's folder in each worktree where a graph is stored, the most recently built first."""
    repository = repository_top(top.resolve())
    if repository is None:
        return [top]
    inside = top.resolve().relative_to(repository)
    built = {}
    for worktree in worktrees(repository):
        folder = worktree / inside
        with suppress(OSError, CtxError):
            require_trusted(folder)
            built[folder] = (cache_path(folder) / GRAPH_NAME).stat().st_mtime
    return sorted(built, key=built.__getitem__, reverse=True)


def _copy_observations(source: Path, top: Path) -> None:
    observations = load_observations(source)
    if observations and not load_observations(top):
        with suppress(OSError, CtxError):  # A checkout that cannot be written to does without them.
            save_observations(top, observations, whole_files=set(map(file_of, observations)))
