"""Which project a hook speaks for. An agent may work in a subfolder, a nested project, a submodule or a worktree."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ctx_knowledge.handoff.conversation.snapshots import has_snapshots
from ctx_knowledge.handoff.conversation.told import Message, Told
from ctx_knowledge.project.locate import enclosing_top, top_above
from ctx_knowledge.project.repository import common_folder, git_folder, repository_top, up_to_repository
from ctx_knowledge.project.text import visible


def top_for(folder: Path, home: Path) -> Path | None:
    """The top of the project around `folder`.

    In a submodule that has none, it is the project around the submodule, or else that of `home`, where the session
    began.
    """
    top = top_above(folder) or enclosing_top(folder)
    if top is None and folder.is_relative_to(home):
        return top_above(home)
    return top


def former_top(folder: Path) -> Path | None:
    """The folder at or above this one where hooks have seen a project, whose context folder may since have gone."""
    for candidate in up_to_repository(folder):
        if has_snapshots(candidate):
            return candidate
    return None


def paths_by_top(paths: Sequence[Path], home: Path) -> dict[Path, list[str]]:
    """The files that lie in a project, grouped by that project's top and given relative to it."""
    grouped = defaultdict(list)
    for path in paths:
        top = top_for(path.parent, home)
        if top and not path.is_dir():
            grouped[top].append(path.relative_to(top).as_posix())
    return grouped


def is_at_hand(top: Path, folder: Path) -> bool:
    """Whether a project is in or around a folder, or in some worktree of the same clone."""
    top, folder = top.resolve(), folder.resolve()
    if top.is_relative_to(folder) or folder.is_relative_to(top):
        return True
    theirs, ours = repository_top(top), repository_top(folder)
    if theirs is None or ours is None:
        return False
    return common_folder(theirs).resolve() == common_folder(ours).resolve()


def keeper_of(top: Path, home: Path) -> Path:
    """The project whose cache records what a conversation was told. It stays the same when the agent moves."""
    home_top = top_above(home)
    if home_top and is_at_hand(top, home):
        return home_top
    return top


def worktrees_entered(folder: Path, home: Path) -> list[Path]:
    """The project around `folder`, if it is in a linked worktree of the clone in which the session began."""
    top = top_above(folder)
    if top and _is_in_linked_worktree(top) and is_at_hand(top, home):
        return [top]
    return []


def worktree_news(top: Path, told: Told) -> Message:
    """An MCP server keeps the folder that it started in, so an agent in another worktree must name that one."""
    if not _is_in_linked_worktree(top):
        return Message()
    folder = visible(top.as_posix())
    mark = f"worktree {folder}"
    if mark in told:
        return Message()
    return Message(f"This is the worktree {folder}. ctx's MCP tools work here if given that as `folder`.", [mark])


def _is_in_linked_worktree(top: Path) -> bool:
    repository = repository_top(top)
    return repository is not None and git_folder(repository) != common_folder(repository)
