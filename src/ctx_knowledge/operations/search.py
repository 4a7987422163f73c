"""Searching, listing and showing entries."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeGuard, cast

from ctx_knowledge.knowledge.identity import number_in
from ctx_knowledge.knowledge.kinds import kind_called, kind_named
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.operations.task_search import find_tasks
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.recall.filters import Filters, count_passing, count_undated, entries_passing, rows_passing
from ctx_knowledge.recall.index import Index, Indexed, with_index
from ctx_knowledge.recall.query import Query, parse_query
from ctx_knowledge.recall.search import find_matches
from ctx_knowledge.recall.snippets import snippet_of
from ctx_knowledge.results.entries import ShownEntry, ShownTask, ShownTheme
from ctx_knowledge.results.search import Citations, CitedEntry, CitingCommit, CitingFile, Hit, Results, Shown

if TYPE_CHECKING:
    from ctx_knowledge.recall.cited import Cited

_TASK = ("task", "tasks")
# Beside entries, a search shows only so many tasks.
_TASKS_BESIDE_ENTRIES = 5
MOST_CITATIONS = 10


@dataclass(frozen=True, kw_only=True)
class ListEntries:
    """Dates are inclusive, and may stop at the year or the month. A `limit` of 0 gives every entry."""

    kind: str | None = None
    theme: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None
    until: str | None = None
    limit: int = 100


@dataclass(frozen=True, kw_only=True)
class Search(ListEntries):
    """`kind` may also be `task`."""

    query: str
    limit: int = 10


@dataclass(frozen=True, kw_only=True)
class Show:
    """`names` are ids, numbers or titles of entries, names or slugs of themes, and ids or titles of tasks."""

    names: Sequence[str]
    kind: str | None = None


def search(project: Project, request: Search) -> Results:
    """Find the entries that have some words, best first. Without a filter, also find the tasks that have them all."""
    if not request.query.strip():
        raise CtxError("there is nothing to search for", "give some words, or run `ctx list`")
    query = parse_query(request.query)
    limit = max(0, request.limit)
    if (request.kind or "").lower() in _TASK:
        _refuse_filters(request)
        return _with_tasks(project, query, limit, Results(results=[], omitted=0, warnings=[]))
    filters = _filters_of(request)
    results = with_index(project, lambda index: _search_entries(index, query, filters, limit))
    results["tasks"] = []
    if any(filters):
        return results
    try:
        return _with_tasks(project, query, min(limit, _TASKS_BESIDE_ENTRIES), results)
    except (CtxError, OSError) as error:
        results["warnings"].append(f"tasks were not searched: {error}")
        return results


def is_searchable(kind: str) -> bool:
    return kind.lower() in _TASK or kind_called(kind) is not None


def list_entries(project: Project, request: ListEntries) -> Results:
    """List entries, newest first."""
    filters = _filters_of(request)

    def read(index: Index) -> Results:
        entries = entries_passing(index, filters, max(0, request.limit))
        hits = [_hit(index, entry, tokens=set(), match="") for entry in entries]
        omitted = count_passing(index, filters) - len(hits)
        return Results(results=hits, omitted=omitted, warnings=_warnings(index, filters))

    return with_index(project, read)


def show(project: Project, request: Show) -> Shown:
    """Give the exact text of entries, themes and tasks, and where each entry was cited."""
    from ctx_knowledge.operations.showing import ShowTexts, show_texts

    texts = show_texts(project, ShowTexts(names=[_id_for(project, name) for name in request.names], kind=request.kind))
    shown = Shown(results=[], warnings=texts["warnings"])
    for text in texts["results"]:
        if _is_entry(text):
            entry = CitedEntry(**text, cited=_citations_of(project, text["id"]), superseded_by=[])
            if entry["superseded"]:
                _add_successors(project, entry, shown["warnings"])
            shown["results"].append(entry)
        else:
            shown["results"].append(cast(ShownTheme | ShownTask, text))
    return shown


def _is_entry(text: ShownEntry | ShownTheme | ShownTask) -> TypeGuard[ShownEntry]:
    return "superseded" in text


def _search_entries(index: Index, query: Query, filters: Filters, limit: int) -> Results:
    matches, notes = find_matches(index, query, among=rows_passing(index, filters))
    entries = index.at_rows(list(matches)[: limit or None])
    hits = [_hit(index, entry, query.tokens, matches[entry.row]) for entry in entries]
    return Results(results=hits, omitted=len(matches) - len(hits), warnings=_warnings(index, filters) + notes)


def _with_tasks(project: Project, query: Query, limit: int, results: Results) -> Results:
    tasks, warnings = find_tasks(project, query)
    shown = tasks[: limit or None]
    results["tasks"] = shown
    results["tasks_omitted"] = len(tasks) - len(shown)
    results["warnings"].extend(warnings)
    return results


def _hit(index: Index, entry: Indexed, tokens: set[str], match: str) -> Hit:
    snippet = snippet_of(index.content(entry), tokens)
    return Hit(**entry.as_json(), snippet=snippet, date=entry.date[:10], match=match)


def _warnings(index: Index, filters: Filters) -> list[str]:
    warnings = list(index.gaps)
    undated = count_undated(index, filters)
    if undated:
        warnings.append(f"left out for having no date: {undated:,}")
    return warnings


def _filters_of(request: ListEntries) -> Filters:
    kind = None
    if request.kind:
        kind = kind_named(request.kind).name
    tags = split_all(request.tags)
    return Filters(kind=kind, theme=request.theme, tags=tags, since=request.since, until=request.until)


def _refuse_filters(request: Search) -> None:
    given = {"theme": request.theme, "tags": request.tags, "since": request.since, "until": request.until}
    for name, value in given.items():
        if value:
            raise CtxError(f"{option(name)} does not apply to tasks", "leave it out")


def _id_for(project: Project, name: str) -> str:
    """The id for a number such as `ADR-12`, where the index is sure of it. That spares reading every record."""
    number = number_in(name)
    if not project.settings.sources or not re.fullmatch(r"(?i)adr[- ]?\d+", name):
        return name

    def read(index: Index) -> list[Indexed]:
        return index.at_rows(row for _, row in index.anchors_among("name", [number]))

    with suppress(CtxError, OSError):
        holders = with_index(project, read)
        if len(holders) == 1:
            return holders[0].id
    return name


def _add_successors(project: Project, entry: CitedEntry, warnings: list[str]) -> None:
    from ctx_knowledge.recall.lineage import successors_of

    def read(index: Index) -> list[Indexed]:
        old = index.with_id(entry["id"])
        if old is None:
            return []
        return index.at_rows(sorted(successors_of(index, old.row)))

    with suppress(CtxError, OSError):  # The notes on its citations say why.
        for successor in with_index(project, read):
            entry["superseded_by"].append(successor.id)
            warnings.append(f'{entry["id"]} no longer holds; {successor.id} "{successor.title}" has taken its place')


def _citations_of(project: Project, id: str) -> Citations:
    from ctx_knowledge.recall.cited import where_cited

    def read(index: Index) -> Citations:
        entry = index.with_id(id)
        if entry is None:
            return _unknown_citations("the entry changed meanwhile")
        return citations_from(project, where_cited(index, entry, MOST_CITATIONS))

    try:
        return with_index(project, read)
    except (CtxError, OSError) as error:  # A page of another kind cannot be read, which need not hide this entry.
        return _unknown_citations(str(error))


def citations_from(project: Project, cited: "Cited") -> Citations:
    commits = []
    for sha, time, subject in cited.commits:
        day = datetime.fromtimestamp(time, UTC).date().isoformat()
        commits.append(CitingCommit(commit=sha, date=day, subject=subject))
    files = [CitingFile(path=place(project.top / path), line=line) for path, line in cited.files.items()]
    return Citations(commits=commits, files=files, omitted=cited.omitted, notes=cited.notes)


def _unknown_citations(why: str) -> Citations:
    return Citations(commits=[], files=[], omitted=0, notes=[f"citations were not looked at: {why}"])
