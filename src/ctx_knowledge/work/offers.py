"""Which of the ready tasks to offer to someone, given what others hold."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from ctx_knowledge.project.patterns import is_glob, normal_path
from ctx_knowledge.work.claims import Claims
from ctx_knowledge.work.item import Item


def is_offered(claims: Claims, task: Item, name: str) -> bool:
    """Whether nobody but `name`, in this worktree, has the task."""
    hold = claims.hold_on(task)
    return hold is None or (hold.is_by(name) and not hold.worktree)


def can_be_claimed(claims: Claims, task: Item, name: str) -> bool:
    """Whether nobody is at work on the task, on a part of it, or on one that it is a part of.

    That goes for `name` too, since several agents may share a name. A task that was only assigned to it is free.
    """
    if not is_offered(claims, task, name):
        return False
    if _is_part_of_started_task(claims, task):
        return False

    open_parts = [part for part in task.with_subtasks() if part.is_open]
    for part in open_parts:
        if claims.is_started(part) or not is_offered(claims, part, name):
            return False
    return True


def _is_part_of_started_task(claims: Claims, task: Item) -> bool:
    parent = task.parent
    while parent:
        if parent.is_open and claims.holders_of(parent) and claims.is_started(parent):
            return True
        parent = parent.parent
    return False


class FilesInHand:
    """The paths in the `Surface` and `Scope` of some tasks. A glob stands for the folder in which it starts."""

    def __init__(self, tasks: Iterable[Item]) -> None:
        self._task_at: dict[PurePosixPath, Item] = {}
        self._task_below: dict[PurePosixPath, Item] = {}
        for task in tasks:
            for path in _paths_of(task):
                self._task_at.setdefault(path, task)
                for folder in path.parents:
                    self._task_below.setdefault(folder, task)

    def shared_with(self, task: Item) -> Item | None:
        """One of the tasks that may touch a file that `task` does."""
        for path in _paths_of(task):
            if path in self._task_below:
                return self._task_below[path]
            for enclosing in (path, *path.parents):
                if enclosing in self._task_at:
                    return self._task_at[enclosing]
        return None


def _paths_of(task: Item) -> list[PurePosixPath]:
    paths = []
    for value in task.values("Surface") + task.values("Scope"):
        path = PurePosixPath(normal_path(value))
        while is_glob(str(path)):
            path = path.parent
        paths.append(path)
    return paths
