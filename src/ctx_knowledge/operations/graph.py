"""Questions to the artifact graph. Each brings the graph up to date first, so no answer is stale."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.graph.classes import is_prose, is_pytest_module, is_test_module
from ctx_knowledge.graph.declared import memory_gaps
from ctx_knowledge.graph.listing import untracked_sources
from ctx_knowledge.graph.opening import with_graph, with_rebuilt_graph, with_stored_graph
from ctx_knowledge.graph.reading import Graph
from ctx_knowledge.graph.related import tiers_for
from ctx_knowledge.graph.tiers import best_of
from ctx_knowledge.project.errors import CtxError, as_refusal, counted
from ctx_knowledge.project.extras import has_extra, how_to_install
from ctx_knowledge.project.locate import Project, project_or_repository
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import some_of
from ctx_knowledge.recall.index import Index, with_index
from ctx_knowledge.recall.retrieve import Question, retrieve
from ctx_knowledge.results.graph import (
    AboutFile,
    Built,
    Definition,
    FoundSymbol,
    GraphStatus,
    KnownEntry,
    SelectedTests,
)

# An answer about a file is read before every edit, so it stays short.
_MOST_ENTRIES = 5
_MOST_SYMBOLS = 12


@dataclass(frozen=True, kw_only=True)
class ReadFile:
    """With `affects`, the related files are the tests that should go red. A `limit` of 0 gives them all."""

    path: str
    limit: int = 10
    affects: bool = False
    symbols: bool = False


@dataclass(frozen=True, kw_only=True)
class SelectTests:
    ref: str = "HEAD"


@dataclass(frozen=True, kw_only=True)
class FindSymbol:
    name: str
    limit: int = 20


class _Knowledge(NamedTuple):
    """What the memory has about a file, and the version of the index that said so."""

    entries: list[KnownEntry]
    notes: list[str]
    omitted: int = 0
    index_version: str = ""


def graph_project(project: Project | None) -> Project:
    """What to make a graph of. It needs no context folder, so outside a project the repository or folder will do."""
    return project or project_or_repository(Path.cwd())


def build_graph(project: Project) -> Built:
    """Build the graph now, and check the stored one for damage."""

    def report(graph: Graph, read: int) -> Built:
        return Built(read=read, **graph.contents(), notes=graph.state.faults + graph.notes_on_files())

    built = with_rebuilt_graph(project, report)
    built["notes"] += memory_gaps(project)
    return built


def graph_status(project: Project) -> GraphStatus:
    """Say what the stored graph holds and what has changed since, without building it."""

    def report(graph: Graph | None) -> GraphStatus:
        if graph is None:
            return _no_graph()
        notes = _changes_since_build(graph) + graph.notes() + memory_gaps(project)
        return GraphStatus(**graph.contents(), stale=graph.stale(), notes=notes)

    return with_stored_graph(project, report)


def _no_graph() -> GraphStatus:
    return GraphStatus(
        built=None,
        roots=[],
        roots_from="",
        history="",
        observed="",
        commits=0,
        artifacts=0,
        classes={},
        layers={},
        symbols=0,
        no_extractor=0,
        syntax_errors=0,
        binary_or_huge=0,
        unseen=0,
        stale=[],
        notes=["no graph has been built; the first question builds it, and so does `ctx graph build`"],
    )


def _changes_since_build(graph: Graph) -> list[str]:
    then, now = graph.state.versions, graph.survey.versions
    changes = []
    if graph.survey.tip.why_none and then.history != now.history:
        changes.append(f"history cannot be checked: {graph.survey.tip.why_none}")
    elif then.history != now.history:
        changes.append("there are new commits since `ctx graph build`")
    if then.names != now.names:
        changes.append("the list of files or the settings have changed since `ctx graph build`")
    if then.memory != now.memory:
        changes.append("tasks or entries have changed since `ctx graph build`")
    if then.observations != now.observations:
        changes.append("a test run has been observed since `ctx graph build`")
    return changes


def read_file(project: Project, request: ReadFile) -> AboutFile:
    """Say what to read before changing a file, or which tests should go red, and what is known about it."""
    _check_limit(request.limit)
    path = project.relative(request.path)
    try:
        known = with_index(project, lambda index: _knowledge_of(index, path))
    except (CtxError, OSError) as error:
        known = _Knowledge(entries=[], notes=[f"what the memory knows of this file is unknown: {as_refusal(error)}"])
    answer = with_graph(project, lambda graph: _about_file(graph, path, request), known.index_version)
    answer["knowledge"] = known.entries
    answer["knowledge_omitted"] = known.omitted
    answer["notes"] += known.notes
    return answer


def _about_file(graph: Graph, path: str, request: ReadFile) -> AboutFile:
    answer = AboutFile(
        path=path, known=graph.knows(path), related=[], knowledge=[], stale=[], omitted=0, knowledge_omitted=0, notes=[]
    )
    if not answer["known"]:
        answer["notes"].append(_why_unknown(graph, path))
        return answer

    answer["notes"] += graph.notes()
    if request.affects:
        from ctx_knowledge.graph.affected import advice_on_tests, tests_covering

        covering = tests_covering(graph, path)
        related, answer["omitted"] = best_of(covering.tiers, request.limit, last_resort=covering.shared)
        answer["notes"] += advice_on_tests(graph, [path], related)
    else:
        tiers = tiers_for(graph, [path], most=request.limit)
        related, answer["omitted"] = best_of(tiers[path], request.limit)
        answer["notes"] += graph.notes_on_reading(path)
    answer["related"] = [line.as_json() for line in related]
    if request.symbols:
        _add_symbols(answer, graph)
    return answer


def _why_unknown(graph: Graph, path: str) -> str:
    if graph.paths.under(path):
        return "name a file, not a folder"

    from ctx_knowledge.knowledge.decay import Surfaces

    on_disk = Surfaces(graph.project.top)
    now = on_disk.now_at(path)
    if now is None:
        return "there is no such file; once git has it, the next question or `ctx graph build` reads it"
    if now != path:
        return f"it is now {now}"
    if graph.survey.listing.without_git:
        return f"hidden and build folders are not looked at, since {graph.survey.listing.without_git}"
    return "git does not track it; after `git add`, the next question or `ctx graph build` reads it"


def _add_symbols(answer: AboutFile, graph: Graph) -> None:
    symbols = graph.definitions_in(answer["path"])
    if symbols is None:
        if graph.outcome_of(answer["path"]) == "missing" and not graph.notes_on_reading(answer["path"]):
            answer["notes"].append("ctx cannot read symbols in this language")
        return
    shown = symbols[:_MOST_SYMBOLS]
    answer["symbols"] = [Definition(name=found["name"], kind=found["kind"], line=found["line"]) for found in shown]
    answer["symbols_omitted"] = len(symbols) - len(shown)


def _knowledge_of(index: Index, path: str) -> _Knowledge:
    retrieved = retrieve(index, Question(paths=[path]), limit=0)
    # An entry that only resembles the file is noise here, unless it clearly bears on it.
    worth_showing = [found for found in retrieved.found if found.evidence != "inferred" or found.is_clear]
    entries = []
    for found in worth_showing[:_MOST_ENTRIES]:
        entries.append(
            KnownEntry(
                id=found.entry.id,
                title=found.entry.title,
                evidence=found.evidence,
                anchors=found.anchor_reasons,
                reasons=[str(reason) for reason in found.reasons],
                warnings=found.warnings,
            )
        )
    notes = [*retrieved.notes, *index.gaps]
    if retrieved.withheld:
        notes.insert(0, f"entries withheld as stale: {len(retrieved.withheld)}")
    return _Knowledge(entries, notes, omitted=len(worth_showing) - len(entries), index_version=index.version)


def affected_tests(project: Project, request: SelectTests) -> SelectedTests:
    """List the pytest files that the changes since a ref may break, erring towards more."""
    from ctx_knowledge.graph.affected import changed_files, select_tests

    changed = changed_files(project.top, request.ref)

    def select(graph: Graph) -> SelectedTests:
        tests, unexplained = select_tests(graph, changed)
        notes = graph.notes() + _tests_left_out(graph)
        prose = list(filter(is_prose, changed))
        if unexplained:
            notes.append(f"all tests are listed, since none is known to cover {some_of(unexplained)}")
        elif prose:
            notes.append(f"taken to break only tests that declare them: {some_of(prose)}")
        return SelectedTests(tests=tests, changed=changed, unexplained=unexplained, notes=notes)

    return with_graph(project, select)


def _tests_left_out(graph: Graph) -> list[str]:
    tests = graph.column("SELECT path FROM artifacts WHERE class = 'test'")
    others = [path for path in tests if is_test_module(path) and not path.endswith(".py")]
    absent = [path for path in graph.survey.listing.unseen if is_pytest_module(path)]
    notes = []
    if others:
        notes.append(
            f"only pytest files are listed, and not {counted(len(others), 'test file')} in other languages;"
            " `ctx graph read PATH --affects` gives those"
        )
    if absent:
        notes.append(f"tests that cannot be read here may be affected too: {some_of(absent)}")
    return notes


def find_symbol(project: Project, request: FindSymbol) -> FoundSymbol:
    """Find where a name is defined, and what calls something of that name."""
    _check_limit(request.limit)
    most = request.limit or None

    def find(graph: Graph) -> FoundSymbol:
        definitions, callers = graph.symbols_named(request.name)
        notes = _files_not_searched(graph)
        if not definitions:
            notes += _untracked_note(graph)
        return FoundSymbol(
            name=request.name,
            definitions=definitions[:most],
            callers=callers[:most],
            matched_by="name",
            omitted=len(definitions) - len(definitions[:most]) + len(callers) - len(callers[:most]),
            stale=[],
            notes=notes,
        )

    return with_graph(project, find)


def _files_not_searched(graph: Graph) -> list[str]:
    notes = []
    unread = graph.count_not_fully_read()
    if unread:
        notes.append(f"{counted(unread, 'source file')} not fully read")
    if graph.survey.listing.git_is_unavailable:
        notes.append(f"files were listed from the disk, since {graph.survey.listing.without_git}")
    return notes + graph.notes_on_files()


def _untracked_note(graph: Graph) -> list[str]:
    untracked = untracked_sources(graph.survey.listing)
    if untracked:
        return [f"files that git does not track were not read: {some_of(untracked, most=3)}"]
    return []


def how_to_get_extractors() -> str:
    """What would let more languages be read. It is empty if nothing would."""
    if has_extra("symbols"):
        return ""
    return f"for Go, JavaScript, TypeScript, Rust and Java, {how_to_install('symbols')}"


def _check_limit(limit: int) -> None:
    if limit < 0:
        raise CtxError(f"{option('limit')} is negative", "give 0 for all, or the most to show")
