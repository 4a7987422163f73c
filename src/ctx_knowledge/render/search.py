"""The results of a search or a list, as lines."""

from collections.abc import Iterator
from typing import TypeGuard

from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import clipped
from ctx_knowledge.results.entries import ShownTask, ShownTheme
from ctx_knowledge.results.search import CitedEntry, Hit, Results, Shown

_PARTIAL_MATCHES = {"some": "some of the words", "path": "by its path", "meaning": "by meaning"}
_LONGEST_TITLE = 120
_SHORT_SHA = 7


def result_lines(results: Results) -> Iterator[str]:
    """The entries found. Tasks are listed too, unless the entries have used up the limit."""
    for hit in results["results"]:
        yield _heading(hit)
        if hit["match"] and hit["snippet"]:
            yield f"  {hit['snippet']}"

    if results["omitted"]:
        yield from _omitted_lines(results)
    elif results.get("tasks"):
        yield from _task_lines(results)
    elif not results["results"]:
        yield "No entry matches"


def _omitted_lines(results: Results) -> Iterator[str]:
    filters = f"{option('kind')}, {option('theme')}, {option('tag')} or {option('since')}"
    yield f"{results['omitted']:,} more; raise {option('limit')}, or narrow it with {filters}"
    if results.get("tasks"):
        count = len(results["tasks"]) + results["tasks_omitted"]
        yield f"{counted(count, 'task')} too; give {option('kind')} task"


def _task_lines(results: Results) -> Iterator[str]:
    for task in results["tasks"]:
        title = clipped(task["title"], _LONGEST_TITLE)
        yield f"{task['id']} {title} (task, {task['status']}, {task['path']}:{task['line']})"
    if results.get("tasks_omitted"):
        more = counted(results["tasks_omitted"], "more task")
        yield f"{more}; give {option('kind')} task, with a higher {option('limit')}"


def citation_lines(shown: Shown) -> Iterator[str]:
    """Where each entry was cited, and where that could not be looked for."""
    for entry in filter(_is_entry, shown["results"]):
        yield from _citations_of(entry)


def _is_entry(text: CitedEntry | ShownTheme | ShownTask) -> TypeGuard[CitedEntry]:
    return "cited" in text


def _citations_of(entry: CitedEntry) -> Iterator[str]:
    cited = entry["cited"]
    if cited["commits"] or cited["files"]:
        yield f"{entry['id']} is cited in:"
    for commit in cited["commits"]:
        sha = commit["commit"][:_SHORT_SHA]
        subject = clipped(commit["subject"], _LONGEST_TITLE)
        yield f"  commit {sha} {commit['date']} {subject}"
    for file in cited["files"]:
        yield f"  {file['path']}:{file['line']}"
    if cited["omitted"]:
        yield f"  and {cited['omitted']:,} more"
    for note in cited["notes"]:
        yield f"note: {note}"


def _heading(hit: Hit) -> str:
    marks = [hit["date"]]
    marks.append(hit.get("status", ""))
    if hit["stale"]:
        marks.append("stale")
    if "origin" in hit:
        marks.append(f"from {hit['origin']}")
    if hit["match"]:
        marks.append(_PARTIAL_MATCHES.get(hit["match"], ""))
        marks.append(f"{hit['path']}:{hit['line']}")
    elif hit["theme"]:
        marks.append(hit["theme"])
    about = ", ".join(mark for mark in marks if mark)
    if not about:
        return f"{hit['id']} {hit['title']}"
    return f"{hit['id']} {hit['title']} ({about})"
