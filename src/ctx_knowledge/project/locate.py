"""Finding the project that a command or a file belongs to."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import find_named
from ctx_knowledge.project.repository import is_submodule, repository_top, up_to_repository
from ctx_knowledge.project.settings import Settings, file_key, load_settings
from ctx_knowledge.project.trust import SETTINGS_NAME, require_trusted, require_trusted_setting

CONTEXT_NAME = ".context"


class Project(NamedTuple):
    """A context folder with its settings. `top` is the folder that holds it, from which paths are given."""

    context: Path
    settings: Settings

    @property
    def top(self) -> Path:
        return self.context.parent

    @property
    def archive(self) -> Path:
        return self.context / "archive"

    def file(self, name: str) -> Path:
        """Where a file such as `TASKS.md` is, or would be. One that is not trusted is refused."""
        placed = self.settings.files.get(file_key(name))
        if placed:
            path = Path(os.path.normpath(self.top / placed))
            require_trusted_setting(self.top, path)
        else:
            path = find_named(self.context, name) or self.context / name
            if path.is_symlink():  # Finding it has shown that its folder is trusted.
                require_trusted(path)
        # A root's lock and themes are beside it, which for the top of a repository would be outside.
        if (path / ".git").exists():
            raise CtxError("this is a folder", "a file is needed here", path)
        return path

    def relative(self, typed: str) -> str:
        """A path from the top. One typed in a subfolder is taken from there, unless only the top has it."""
        path = Path(os.path.normpath(self._meant_by(typed.replace("\\", "/"))))
        if path.is_relative_to(self.top):
            return path.relative_to(self.top).as_posix()
        real = Path(os.path.realpath(path.parent), path.name)
        if real.is_relative_to(self.top.resolve()):
            return real.relative_to(self.top.resolve()).as_posix()
        raise CtxError(f"{typed} is outside the project", "give a path inside it")

    def relative_paths(self, values: Iterable[str]) -> list[str]:
        """Several paths from the top. A value is split at its commas, unless it is itself the name of a file."""
        from ctx_knowledge.markdown.fields import split_values  # Hooks import this module, and never need this.

        paths = []
        for value in values:
            if os.path.lexists(value) or (value and os.path.lexists(self.top / value)):
                paths.append(value)
            else:
                paths.extend(split_values(value))
        return [self.relative(path) for path in paths]

    def _meant_by(self, typed: str) -> Path:
        """The absolute path that someone means by what they typed."""
        path = Path(typed)
        if not Path.cwd().is_relative_to(self.top.resolve()):
            return self.top / path
        if typed.startswith(("./", "../")) or not path.parts or os.path.lexists(path):
            return path.absolute()
        if os.path.lexists(self.top / path.parts[0]):
            return self.top / path
        return path.absolute()


def project_at(context: Path, settings: Settings | None = None) -> Project:
    """The project of a context folder. A caller that has just loaded its `settings` may pass them."""
    require_trusted(context)
    return Project(context, settings or load_settings(context.parent))


def named_context(folder: Path | None) -> Path | None:
    """The context folder given by `--dir` or `CTX_DIR`. Naming the project's top is taken to mean its own."""
    named = folder or os.environ.get("CTX_DIR")
    if not named:
        return None
    context = Path(os.path.abspath(named))  # noqa: PTH100  (a symlinked context folder stays in its project)
    if is_project_top(context):
        return context / CONTEXT_NAME
    return context


def find_project(folder: Path | None = None) -> Project:
    """The project that `--dir` or `CTX_DIR` names, else the one that the working folder is in."""
    context = named_context(folder)
    if context:
        if not context.is_dir() and not is_project_top(context.parent):
            raise CtxError("no such context folder", "check --dir and CTX_DIR, or run `ctx init`", context)
        return project_at(context)
    top = top_above(Path.cwd()) or enclosing_top(Path.cwd())
    if top is None:
        raise no_project()
    return project_at(top / CONTEXT_NAME)


def no_project() -> CtxError:
    """Why the working folder is in no project."""
    from ctx_knowledge.project.git import left_out

    absent = left_out(Path.cwd())
    for folder in up_to_repository(Path.cwd()):
        context = folder / CONTEXT_NAME
        if any(path.is_relative_to(context) for path in absent):
            return CtxError("a sparse checkout leaves this out", "bring it in with `git sparse-checkout add`", context)
    return CtxError(f"no {CONTEXT_NAME}/ or {SETTINGS_NAME} here or above", "run `ctx init`, or pass --dir")


def top_above(folder: Path) -> Path | None:
    """The top of the nearest project at or above `folder`, within its repository."""
    for candidate in up_to_repository(folder):
        if is_project_top(candidate):
            return candidate
    return None


def enclosing_top(top: Path) -> Path | None:
    """The top of the nearest project around the folder `top`: in its repository, or in one that has it as a submodule.

    A clone or a worktree that merely lies inside another repository is no part of that.
    """
    folder = top
    while folder != folder.parent:
        if repository_top(folder) == folder and not is_submodule(folder):
            return None
        folder = folder.parent
        if is_project_top(folder):
            return folder
    return None


def project_above(folder: Path) -> Project | None:
    top = top_above(folder)
    if top is None:
        return None
    return project_at(top / CONTEXT_NAME)


def project_or_repository(folder: Path) -> Project:
    """For what needs no context folder: the project, else the repository, else the folder itself."""
    top = top_above(folder) or repository_top(folder) or folder
    return project_at(top / CONTEXT_NAME)


def project_around(file: Path, settings: Settings) -> Project:
    """The project that holds a file, or for a file that is in none, one made of its own folder."""
    top = top_above(file.parent) or file.parent
    return Project(top / CONTEXT_NAME, settings)


def is_project_top(folder: Path) -> bool:
    """Whether the folder has a `.context` or a `.ctxrc`.

    A link counts even where it leads nowhere, so that the project above is not taken for this one.
    """
    context = folder / CONTEXT_NAME
    settings = folder / SETTINGS_NAME
    return context.is_dir() or settings.is_file() or context.is_symlink() or settings.is_symlink()
