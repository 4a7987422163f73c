"""Does the right entry arrive?  python -m benchmarks.relevance NAME=GIT_FOLDER ... [--work FOLDER] [--semantic]

Each NAME is a row of relevance.tsv. The project is rebuilt at each cut-off with nothing later in reach, its
decision records are imported, and it is asked about the commits that follow. It fails if a goal is missed.
With --in-place the same folder is a source, and nothing is imported.
"""

import argparse
import json
import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from posixpath import dirname
from statistics import mean
from typing import NamedTuple

from benchmarks.relevance_queries import Query, Source, Window, git, number_of, source_named, windows_of
from ctx_knowledge.hooks.payloads import call_from
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.operations.briefing import Brief, brief
from ctx_knowledge.operations.hooks import answer_hook
from ctx_knowledge.operations.importing import ImportLog, import_log
from ctx_knowledge.operations.search import Search, search
from ctx_knowledge.project.locate import Project, project_at

_FIRST = 5
_SMALL_BUDGET = 2000
# Shorter than this, an excerpt is hardly more than a title.
_LEAST_TEXT = 300
_EDITS_A_COMMIT = 3
_NAMED_BY_A_HOOK = 3
_ID = r"[LDC]-[a-z2-7]{8}"

_SPEAKS, _RIGHT = "edit hook: speaks", "edit hook: is then right"
_TEXT = "briefing: text in 2,000 tokens"
_GOALS = {"ctx: title and paths": 0.63, "ctx: paths": 0.55, "ctx: message": 0.72, _TEXT: 0.60, _RIGHT: 0.35}
_MOST_LOST_TO_PATHS = 0.02
_HOOK_RATES = (0.15, 0.25)

# For each figure, one mark from 0 to 1 for each time that it was tried.
Marks = dict[str, list[float]]


class Rebuilt(NamedTuple):
    """A project at a cut-off. `numbers` has each record's number by the id of its entry."""

    project: Project
    entries: list[Entry]
    numbers: dict[str, int]
    queries: list[Query]


class Baseline:
    """One FTS5 table with the Porter stemmer, asked for any of the words and ranked by BM25."""

    def __init__(self, entries: list[Entry]) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute("CREATE VIRTUAL TABLE entries USING fts5 (id UNINDEXED, text, tokenize = 'porter')")
        self._database.executemany("INSERT INTO entries VALUES (?, ?)", [(entry.id, entry.text) for entry in entries])

    def ids_for(self, text: str, paths: list[str]) -> list[str]:
        words = dict.fromkeys(re.findall(r"[^\W_]+", " ".join([text, *paths]).lower()))
        expression = " OR ".join(f'"{word}"' for word in words)
        query = "SELECT id FROM entries WHERE entries MATCH ? ORDER BY rank"
        return [id for (id,) in self._database.execute(query, [expression])]


def replay(source: Source, work: Path, *, semantic: bool = False, in_place: bool = False) -> Iterator[Rebuilt]:
    """One working tree moves from cut-off to cut-off, as a user's does."""
    top = work / source.name
    if not top.exists():
        top.mkdir(parents=True)
        git(top, "init", "-q")
        objects = source.git("rev-parse", "--path-format=absolute", "--git-path", "objects")
        (top / ".git/objects/info/alternates").write_text(objects)
    for cutoff, queries in _saved_windows(source, work):
        git(top, "update-ref", "HEAD", cutoff)
        git(top, "read-tree", "-u", "--reset", cutoff)
        git(top, "read-tree", cutoff)  # In case the mirror lacks a file, which fails the line above.
        shutil.rmtree(top / ".context", ignore_errors=True)
        (top / ".context").mkdir()
        settings = f"semantic: {str(semantic).lower()}\n"
        if in_place:
            settings += f"sources: [{{path: {dirname(source.records)}, kind: decision}}]\n"
        (top / ".ctxrc").write_text(settings)
        project = project_at(top / ".context")
        with chdir(top):
            if not in_place:
                import_log(project, ImportLog(file=top / dirname(source.records), kind="decision", apply=True))
            entries = read_corpus(project).entries
            origins = {entry.id: entry.record_file for entry in entries}
            numbers = {id: number_of(path) for id, path in origins.items() if source.is_record(path)}
            yield Rebuilt(project=project, entries=entries, numbers=numbers, queries=queries)


def _saved_windows(source: Source, work: Path) -> list[Window]:
    path = work / f"{source.name}-{source.marks[-1]}.json"
    if not path.exists():
        path.write_text(json.dumps(windows_of(source)))
    return [Window(cutoff, list(map(Query._make, queries))) for cutoff, queries in json.loads(path.read_text())]


def measure(source: Source, work: Path, *, semantic: bool, in_place: bool = False) -> Marks:
    marks: Marks = defaultdict(list)
    for rebuilt in replay(source, work, semantic=semantic, in_place=in_place):
        baseline = Baseline(rebuilt.entries)
        for query in rebuilt.queries:
            for figure, ids in _answers(rebuilt, baseline, query):
                marks[figure].append(_share_found(rebuilt, query, ids))
            for path in query.paths[:_EDITS_A_COMMIT]:
                named = _named_after_edit(rebuilt.project, path)
                marks[_SPEAKS].append(bool(named))
                if named:
                    marks[_RIGHT].append(_share_found(rebuilt, query, named) > 0)
    return marks


def _answers(rebuilt: Rebuilt, baseline: Baseline, query: Query) -> Iterator[tuple[str, list[str]]]:
    """The ids that each way of asking gives."""
    project = rebuilt.project
    forms = {
        "title": (query.title, []),
        "message": (query.message, []),
        "paths": ("", query.paths),
        "title and paths": (query.title, query.paths),
        "message and paths": (query.message, query.paths),
    }
    for form, (text, paths) in forms.items():
        ranked = brief(project, Brief(query=text, paths=paths, form="json"))["briefing"]["ranked"]
        yield f"ctx: {form}", ranked[:_FIRST]
        yield f"BM25: {form}", baseline.ids_for(text, paths)[:_FIRST]
        if not paths:
            hits = search(project, Search(query=text, kind="decision", limit=_FIRST))["results"]
            yield f"search: {form}", [hit["id"] for hit in hits]
    newest = sorted(rebuilt.entries, key=lambda entry: (entry.date, rebuilt.numbers.get(entry.id, 0)), reverse=True)
    yield "newest five", [entry.id for entry in newest[:_FIRST]]
    small = brief(project, Brief(query=query.title, paths=query.paths, budget=_SMALL_BUDGET, form="json"))["briefing"]
    texts = small["decisions"] + small["excerpts"]
    yield _TEXT, [re.findall(_ID, text)[0] for text in texts if len(text) >= _LEAST_TEXT]


def _named_after_edit(project: Project, path: str) -> list[str]:
    payload = {"cwd": str(project.top), "tool_input": {"file_path": path}}
    reply = answer_hook("post-edit", call_from("post-edit", payload))
    return list(dict.fromkeys(re.findall(_ID, reply)))[:_NAMED_BY_A_HOOK]


def _share_found(rebuilt: Rebuilt, query: Query, ids: list[str]) -> float:
    found = {rebuilt.numbers.get(id) for id in ids}
    return len(found.intersection(query.answers)) / len(query.answers)


def missed_goals(figures: dict[str, float]) -> list[str]:
    missed = [f"{name} is under {goal}" for name, goal in _GOALS.items() if figures.get(name, 0) < goal]
    if figures["ctx: message and paths"] < figures["ctx: message"] - _MOST_LOST_TO_PATHS:
        missed.append(f"adding paths to a message costs more than {_MOST_LOST_TO_PATHS}")
    least, most = _HOOK_RATES
    if not least <= figures[_SPEAKS] <= most:
        missed.append(f"the edit hook does not speak on {least:.0%} to {most:.0%} of edits")
    for form in ("title", "message"):
        if figures[f"search: {form}"] < figures[f"BM25: {form}"]:
            missed.append(f"search does worse than BM25 on a {form}")
    return missed


def _print_table(columns: dict[str, Marks]) -> None:
    print(" " * 32, *(f"{name:>9}" for name in columns))
    print(f"{'questions':32}", *(f"{len(marks['newest five']):9}" for marks in columns.values()))
    for figure in sorted(columns["all"], key=str.casefold):
        print(f"{figure:32}", *(f"{mean(marks[figure] or [0]):9.3f}" for marks in columns.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="NAME=GIT_FOLDER")
    parser.add_argument("--table", type=Path, default=Path(__file__).with_suffix(".tsv"))
    parser.add_argument("--work", type=Path, help="keep the questions, checkouts and caches here for the next run")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--in-place", action="store_true", help="read the records where they are")
    given = parser.parse_args()
    columns: dict[str, Marks] = {}
    together: Marks = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(given.work or scratch).resolve()
        for repository in given.repositories:
            name, _, folder = repository.partition("=")
            source = source_named(given.table, name, Path(folder).resolve())
            columns[name] = measure(source, work, semantic=given.semantic, in_place=given.in_place)
            for figure, marks in columns[name].items():
                together[figure].extend(marks)
    _print_table({**columns, "all": together})
    missed = missed_goals({figure: mean(marks) for figure, marks in together.items()})
    if missed:
        raise SystemExit("Missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
