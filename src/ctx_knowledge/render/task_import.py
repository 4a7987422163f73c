"""An import of tasks, as lines of text."""

from collections import defaultdict
from collections.abc import Iterator

from ctx_knowledge.project.errors import counted
from ctx_knowledge.project.text import clipped, some_of
from ctx_knowledge.results.importing import ImportedTasks, Left

_MOST_LISTED = 50
_LONGEST_TITLE = 100
_PLACES_NAMED = 3


def task_import_lines(result: ImportedTasks) -> Iterator[str]:
    """Only open tasks are listed, since a tracker may have thousands of closed ones."""
    tasks = result["tasks"]
    pending = [task for task in tasks if task["status"] not in ("done", "skipped")]
    closed = len(tasks) - len(pending)
    yield _summary(result, pending=len(pending), closed=closed)

    for task in pending[:_MOST_LISTED]:
        yield f"  {task['id']} {task['status']} {clipped(task['title'], _LONGEST_TITLE)}"
    if len(pending) > _MOST_LISTED:
        yield f"  and {len(pending) - _MOST_LISTED:,} more that are open; --json lists every task"

    if result["left"]:
        yield "\nNot taken:"
        yield from _left_lines(result["left"])

    if tasks and not result["applied"]:
        yield "\nNothing has changed. Add --apply to import."
    elif closed:
        yield "\n`ctx task archive` moves the closed tasks out of the way."


def _summary(result: ImportedTasks, *, pending: int, closed: int) -> str:
    verb = "Imported" if result["applied"] else "Would import"
    tasks = counted(pending + closed, "task")
    summary = f"{verb} {tasks} into {result['path']} ({pending:,} open, {closed:,} closed)"
    if result["present"]:
        summary += f"; {result['present']:,} imported before"
    return summary


def _left_lines(left: list[Left]) -> Iterator[str]:
    """A line for each reason why something was not taken, with a few of the places."""
    places = defaultdict(list)
    for one in left:
        places[one["reason"]].append(f"{one['path']}:{one['line']}")
    for reason, own in places.items():
        yield f"  {reason}: {some_of(own, _PLACES_NAMED)}"
