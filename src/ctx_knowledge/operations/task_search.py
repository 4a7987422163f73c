"""Finding tasks and goals, archived ones too, for `search` and `show`."""

import re
from typing import TYPE_CHECKING, NamedTuple

from ctx_knowledge.knowledge.inbox import TASK, files_in, inbox_of, text_or_nothing
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import list_folder, read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import some_of
from ctx_knowledge.recall.query import Query
from ctx_knowledge.results.entries import ShownTask
from ctx_knowledge.results.search import TaskHit

if TYPE_CHECKING:
    from ctx_knowledge.work.board import Board
    from ctx_knowledge.work.item import Item

_BEFORE_A_BOX = r"\n[ \t]*(?:[-*+]|\d+[.)]) \[.\]"
_WORK_ID = r"(?i)\b[GW]-\w"


class FoundTasks(NamedTuple):
    tasks: list[TaskHit]
    warnings: list[str]


def find_tasks(project: Project, query: Query) -> FoundTasks:
    """The tasks and goals that have every word: open, then closed, then archived, and in each by title first."""
    if not _may_have_a_match(project, query):
        return FoundTasks(tasks=[], warnings=[])

    from ctx_knowledge.work.board import load_whole_board
    from ctx_knowledge.work.invariants import gaps_in

    board = load_whole_board(project)

    def rank(item: "Item") -> tuple[bool, bool, bool]:
        return board.is_archived(item), not item.is_open, not query.is_all_in(f"{item.id} {item.title}")

    found = [item for item in _latest_first(board) if query.is_all_in(f"{item.id} {item.own_text}")]
    tasks = [_hit(board, item) for item in sorted(found, key=rank)]
    return FoundTasks(tasks=tasks, warnings=list(map(str, gaps_in(board))))


class NamedTask(NamedTuple):
    task: ShownTask
    warnings: list[str]


def task_called(project: Project, name: str) -> NamedTask | None:
    """The task or goal with this id or this whole title. Of one that has recurred, the latest."""
    from ctx_knowledge.work.board import load_whole_board
    from ctx_knowledge.work.invariants import gaps_in

    board = load_whole_board(project)
    found = _items_called(board, name)
    if not found:
        return None

    item, *others = found
    if any(other.title != item.title for other in others):
        raise CtxError(f'"{name}" fits {some_of([each.place for each in found])}', "give the title")

    warnings = [str(gap) for gap in gaps_in(board)]
    if board.is_archived(item):
        warnings.append(f"{item.id} is in the archive, at {item.place}")
    if others:
        warnings.append(f"a task with the same title is at {some_of([other.place for other in others])}")
    return NamedTask(ShownTask(**_hit(board, item), kind="task", text=item.text + "\n"), warnings)


def _items_called(board: "Board", name: str) -> list["Item"]:
    """The items with this id or whole title, the latest first."""
    from ctx_knowledge.work.item import is_id

    wanted = " ".join(name.casefold().split())
    found = [item for item in _latest_first(board) if wanted in (item.id.casefold(), item.title.casefold())]
    if not found and is_id(wanted):
        # This finds it by the start of its id, or else refuses and says what could not be read.
        return [board.find(name)]
    return found


def _latest_first(board: "Board") -> list["Item"]:
    """The items that are not archived, and then the archives from the newest back."""
    return board.live + sorted(board.archived, key=lambda item: item.path, reverse=True)


def _hit(board: "Board", item: "Item") -> TaskHit:
    return TaskHit(**board.describe(item), path=place(item.path), line=item.line, archived=board.is_archived(item))


def _may_have_a_match(project: Project, query: Query) -> bool:
    """A quick look at the raw text, since parsing the checklists takes longer than the rest of a search."""
    live = read_if_present(project.file("TASKS.md"))
    # Only the parser knows why a file is missing, and the ids that are not written down.
    if live is None or re.search(_WORK_ID, query.text):
        return True
    texts = [live]
    texts += [text_or_nothing(item.path) for item in files_in(inbox_of(project), TASK)]
    for item in list_folder(project.archive):
        if item.name.startswith("tasks-") and item.is_file():
            texts.append(read_if_present(project.archive / item.name) or "")
    return any(map(query.is_all_in, re.split(_BEFORE_A_BOX, "\n".join(texts))))
