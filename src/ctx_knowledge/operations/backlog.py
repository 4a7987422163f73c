"""Listing tasks, and narrowing the list."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.operations import items
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.query import parse_query
from ctx_knowledge.results.work import ItemDetails, TaskList
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.claims import Claims
from ctx_knowledge.work.item import PRIORITIES, Item
from ctx_knowledge.work.labels import owners_of
from ctx_knowledge.work.worktrees import owner_name

# The statuses that each word of `--status` stands for. `ready` is no status, and is tested by itself.
_STATUSES = {
    "proposed": ("proposed",),
    "progress": ("progress",),
    "in-progress": ("progress",),
    "blocked": ("blocked",),
    "done": ("done",),
    "skipped": ("skipped",),
    "open": ("proposed", "progress", "blocked"),
    "ready": (),
}


@dataclass(frozen=True, kw_only=True)
class ListTasks:
    """A task must pass every filter that is given. It needs all of the `tags`, and any one of the `statuses`.

    `closed` adds the done and skipped tasks, and `with_goals` lists the goals among them. A `limit` of 0 is all.
    """

    text: str = ""
    goal: str = ""
    section: str = ""
    tags: Sequence[str] = ()
    priority: str = ""
    statuses: Sequence[str] = ()
    owner: str = ""
    closed: bool = False
    with_goals: bool = False
    limit: int = 0

    @property
    def is_narrowed(self) -> bool:
        return any((self.text, self.section, self.tags, self.priority, self.statuses, self.owner))


def list_tasks(project: Project, request: ListTasks) -> TaskList:
    """List the open tasks, in the order of the file."""
    board = load_board(project)
    tasks = _with_status(board, _candidates(board, request), request)
    if request.section:
        tasks = _in_section(tasks, request.section)
    if request.tags:
        tasks = _with_tags(tasks, request.tags)
    if request.priority:
        tasks = _with_priority(tasks, request.priority)
    if request.text.strip():
        tasks = _with_words(tasks, request.text)
    claims = Claims(project, board)
    if request.owner:
        tasks = _owned_by(claims, tasks, owner_name(project, request.owner))

    shown = items.first_of(tasks, request.limit)
    bounds = items.listing(board, omitted=len(tasks) - len(shown))
    bounds["warnings"] += claims.warnings
    return TaskList(tasks=[_details(board, claims, task) for task in shown], **bounds)


def _details(board: Board, claims: Claims, task: Item) -> ItemDetails:
    """A task that another worktree has claimed has no label here, and is given that owner."""
    details = board.details(task)
    if claims.has_other_worktrees and task.is_open and not details["owner"]:
        holders = claims.holders_of(task)
        if holders:
            details["owner"] = holders[0].owner
    return details


def _candidates(board: Board, request: ListTasks) -> list[Item]:
    if request.goal:
        return board.work[board.find_goal(request.goal)]
    if request.with_goals:
        return board.live
    return [item for item in board.live if not item.is_goal]


def _with_status(board: Board, tasks: list[Item], request: ListTasks) -> list[Item]:
    words = [word.lower() for word in split_all(request.statuses)]
    if words:
        return _with_any_status(board, tasks, words)
    if request.closed:
        return tasks
    return [task for task in tasks if task.is_open]


def _with_any_status(board: Board, tasks: list[Item], words: list[str]) -> list[Item]:
    wanted: set[str] = set()
    for word in words:
        if word not in _STATUSES:
            raise CtxError(f'"{word}" is not a status', f"use {', '.join(_STATUSES)}")
        wanted.update(_STATUSES[word])

    def passes(task: Item) -> bool:
        if board.status(task) in wanted:
            return True
        return "ready" in words and board.is_ready(task)

    return [task for task in tasks if passes(task)]


def _in_section(tasks: list[Item], section: str) -> list[Item]:
    """Under a heading that has these words, at any depth. A heading that is just these words is preferred."""
    wanted = items.section_from(section).casefold()
    titles = {task: _headings_above(task) for task in tasks}
    exact = [task for task in tasks if wanted in titles[task]]
    if exact:
        return exact
    return [task for task in tasks if wanted in "\n".join(titles[task])]


def _headings_above(task: Item) -> list[str]:
    titles = []
    heading = task.heading
    while heading:
        titles.append(heading.title.casefold())
        heading = heading.parent
    return titles


def _with_tags(tasks: list[Item], tags: Sequence[str]) -> list[Item]:
    wanted = {tag.lstrip("#").casefold() for tag in split_all(tags)}
    return [task for task in tasks if wanted <= _tags_of(task)]


def _tags_of(task: Item) -> set[str]:
    """Those of its `Tags` field, and any `#word` in its title."""
    hashtags = [word[1:].rstrip(".,;:") for word in task.title.split() if word.startswith("#")]
    return {tag.casefold() for tag in task.values("Tags") + hashtags}


def _with_priority(tasks: list[Item], priority: str) -> list[Item]:
    """As in `ctx next`, a task with none counts as medium."""
    wanted = items.priority_label(priority).get("priority", "").lower()
    return [task for task in tasks if PRIORITIES[task.urgency] == wanted]


def _with_words(tasks: list[Item], text: str) -> list[Item]:
    """Those that `ctx search` would find, and those whose title has the text as it was typed."""
    query = parse_query(text)
    typed = " ".join(text.casefold().split())
    found = []
    for task in tasks:
        if typed in task.title.casefold() or query.is_all_in(f"{task.id} {task.own_text}"):
            found.append(task)
    return found


def _owned_by(claims: Claims, tasks: list[Item], owner: str) -> list[Item]:
    """The tasks that have this owner in any worktree."""
    owned = []
    for task in tasks:
        names = owners_of(task) + [hold.owner for hold in claims.holders_of(task)]
        if owner.casefold() in map(str.casefold, names):
            owned.append(task)
    return owned
