"""Finding the project to work on, and reading a file that a user names as input."""

from pathlib import Path
from typing import BinaryIO

from ctx_knowledge.knowledge.kinds import kind_called
from ctx_knowledge.project import files, locate
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top, worktrees


def find_project(context: Path | None = None) -> Project:
    """The project of this context folder or of `CTX_DIR`, else the one that the working folder is in."""
    return locate.find_project(context)


def find_project_if_any(context: Path | None = None) -> Project | None:
    """The same, for what can also work on a file that is in no project."""
    if locate.named_context(context):
        return locate.find_project(context)
    return locate.project_above(Path.cwd())


def project_holding(folder: Path) -> Project:
    """The project that a folder is in, whatever the environment says."""
    project = locate.project_above(folder.resolve())
    if project is None:
        raise CtxError("no .context/ or .ctxrc here or above", "run `ctx init`", folder)
    return project


def find_context(context: Path | None = None) -> Path:
    """The context folder alone, for a server that should start even while the project cannot be opened."""
    named = locate.named_context(context)
    if named and (named.is_dir() or locate.is_project_top(named.parent)):
        return named
    top = locate.top_above(Path.cwd())
    if top and not named:
        return top / locate.CONTEXT_NAME
    return locate.find_project(context).context


def project_at(context: Path) -> Project:
    """The project with its settings as they are now, for a program that outlasts a command."""
    return locate.project_at(context)


def project_in_worktree(context: Path, folder: Path) -> Project:
    """The project as a worktree of its own repository has it. Any other folder is refused."""
    own = context.parent.resolve()
    folder = (own / folder).resolve()
    own_top = repository_top(own)
    top = repository_top(folder)
    if top == own_top and (folder.is_relative_to(own) or folder == top):
        return locate.project_at(context)

    if top is None or own_top is None or top not in worktrees(own_top) or not folder.is_dir():
        raise CtxError(f"{folder} is not in a worktree of this repository", "leave out `folder`, or name one that is")

    # In a repository with several projects, the folder may belong to another of them.
    same_place = top / own.relative_to(own_top)
    is_there = (same_place / context.name).is_dir() or locate.is_project_top(same_place)
    if is_there and (folder == top or folder.is_relative_to(same_place)):
        return locate.project_at(same_place / context.name)
    return project_holding(folder)


def read_own_file(project: Project, name: str) -> str:
    """The text of a file such as TASKS.md and of its part of the inbox, without any entry that was removed."""
    from ctx_knowledge.knowledge.inbox import TASK, inbox_of, texts_in
    from ctx_knowledge.knowledge.inbox_files import without_filler
    from ctx_knowledge.knowledge.page import parse_page
    from ctx_knowledge.knowledge.removed import removed_ids
    from ctx_knowledge.knowledge.serving import served_text

    path = project.file(name)
    texts = {path: files.read_if_present(path) or ""}
    kind = kind_called(name)
    if kind:
        texts |= texts_in(inbox_of(project), kind.name)
        removed = removed_ids(project)
        texts = {own: served_text(parse_page(text, kind, own), removed) for own, text in texts.items()}
    elif name == "TASKS.md":
        texts |= texts_in(inbox_of(project), TASK)

    text = texts.pop(path)
    for inbox_file, addition in texts.items():
        text += f"\n\n<!-- From the inbox: {inbox_file.name} -->\n\n{without_filler(addition).strip()}\n"
    return text


def read_input(path: Path) -> str:
    return files.read_text(path)


def read_piped(stream: BinaryIO) -> tuple[str, Path]:
    """The text of stdin, and the name to give it in messages."""
    return files.read_stream(stream), files.STDIN


def kind_name(typed: str) -> str | None:
    """`learning` for `Learnings` and the like. `None` for what is no kind."""
    kind = kind_called(typed)
    if kind is None:
        return None
    return kind.name


def values_in(text: str) -> list[str]:
    """The items of a list that was typed with commas."""
    from ctx_knowledge.markdown.fields import split_values  # Every command imports this module, and few need this.

    return split_values(text)
