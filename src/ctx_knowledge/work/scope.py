"""The files that have changed while a task was worked on."""

from pathlib import Path

from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.project.git import git, run_git, split_paths
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.patterns import covers, normal_path
from ctx_knowledge.project.repository import current_branch, repository_top
from ctx_knowledge.work.item import Item

# `git status --porcelain` puts two letters and a space before each path.
_STATUS_WIDTH = 3


def uncommitted_files(project: Project) -> list[str]:
    """The project's files that differ from the last commit, or are new, but for its memory."""
    top = repository_top(project.top.resolve())
    if top is None:
        return []
    records = split_paths(git(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
    return _own_files(project, [top / record[_STATUS_WIDTH:] for record in records])


def outside_scope(project: Project, task: Item, since: str) -> list[str]:
    """The changed files that are in neither its `Scope` nor its `Surface`. Commits count if they came after `since`."""
    if not task.values("Scope"):
        return []
    allowed = [normal_path(path) for path in task.values("Scope")] + task.surfaces
    changed = {*uncommitted_files(project), *_committed_files(project, since)}
    return sorted(path for path in changed if not any(covers(pattern, path) for pattern in allowed))


def _committed_files(project: Project, since: str) -> list[str]:
    """The files in this branch's own commits after `since`. A commit that another branch has too was merged in."""
    top = repository_top(project.top.resolve())
    if top is None or not since.isalnum():
        return []
    branch = current_branch(top).removeprefix("refs/heads/")
    other_branches = [f"--exclude={branch}", "--branches", f"--exclude=*/{branch}", "--remotes"]
    only_here = [f"{since}..HEAD", "--not", *other_branches]
    reply = run_git(top, "log", "--format=", "--name-only", "-z", "--no-renames", "--no-merges", *only_here)
    return _own_files(project, [top / name for name in split_paths(reply.output)])


def _own_files(project: Project, paths: list[Path]) -> list[str]:
    """Those of the paths that are in the project, from its top. Its memory is left out: any task may change that."""
    top = project.top.resolve()
    memory = {project.context.resolve(), project.file("TASKS.md").resolve()}
    memory.update(root.path.resolve() for root in roots_of(project))
    own = []
    for path in paths:
        if path.is_relative_to(top) and memory.isdisjoint([path, *path.parents]):
            own.append(path.relative_to(top).as_posix())
    return own
