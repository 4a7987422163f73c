"""The tasks as each worktree of a clone has them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project, project_at
from ctx_knowledge.project.repository import common_folder, git_folder, repository_top, worktrees
from ctx_knowledge.project.secrets import secrets_in
from ctx_knowledge.work.board import Board, load_board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.ledger import key_of


class Worktree(NamedTuple):
    """One checkout of the clone, and its tasks, including the archived ones.

    `tasks` has them by `key_of`, and `stamped` by their title and the time when they were added.
    """

    name: str
    top: Path
    tasks: dict[str, Item]
    stamped: dict[tuple[str, str], Item]

    def copy_of(self, task: Item, here: "Worktree") -> Item | None:
        """This worktree's copy of a task that is `here`, even if one of the two has given it a new id."""
        if key_of(task) in self.tasks:
            return self.tasks[key_of(task)]
        copy = self.stamped.get((task.title, task.labels.get("added", "")))
        if copy is None or key_of(copy) in here.tasks:
            return None
        return copy


def own_worktree(project: Project, board: Board) -> Worktree:
    return _worktree_at(_top_of(project), board.items)


def other_worktrees(project: Project) -> tuple[list[Worktree], list[str]]:
    """The clone's other worktrees, and a warning for each whose tasks could not be read."""
    top = _top_of(project)
    if repository_top(top) is None:
        return [], []
    context = project.top.resolve().relative_to(top) / project.context.name
    found = []
    warnings = []
    for other in worktrees(top):
        if other == top:
            continue
        try:
            items = load_board(project_at(other / context)).items
        except (CtxError, OSError) as error:
            items = []
            warnings.append(f"tasks that are held or finished in {place(other)} could not be seen: {error}")
        found.append(_worktree_at(other, items))
    return found, warnings


def owner_name(project: Project, given: str = "") -> str:
    """Who is at work: the name given, else `CTX_AGENT`, else the worktree's."""
    chosen = given.strip() or os.environ.get("CTX_AGENT", "").strip()
    if not chosen:
        return _name_of(_top_of(project))
    if secrets_in(chosen):
        raise CtxError("secret: the owner's name holds what looks like a token", "choose another")
    name = _as_label(chosen)
    if not name:
        raise CtxError(f'"{chosen}" cannot be the name of an owner', "use letters or digits")
    return name


def _top_of(project: Project) -> Path:
    folder = project.top.resolve()
    return repository_top(folder) or folder


def _name_of(top: Path) -> str:
    """The name that git gave a worktree, which no other has and which outlasts a move. Else the folder's."""
    own = git_folder(top)
    common = common_folder(top)
    if own == common:
        return _as_label(top.name) or "main"
    name = _as_label(own.name)
    if name == _as_label(common.parent.name):
        return f"{name}-worktree"
    return name or "worktree"


def _as_label(name: str) -> str:
    """One word, with nothing that Markdown or a label would read as its own."""
    return re.sub(r"[^\w.@/+:-]+", "-", name).strip("-")


def _worktree_at(top: Path, items: list[Item]) -> Worktree:
    tasks = {key_of(item): item for item in items if not item.is_goal}
    stamped = {}
    for task in tasks.values():
        added = task.labels.get("added")
        if added:
            stamped[task.title, added] = task
    return Worktree(name=_name_of(top), top=top, tasks=tasks, stamped=stamped)
