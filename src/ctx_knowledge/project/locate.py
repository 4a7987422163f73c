"""Finding the project that a command or a file belongs to."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import find_named
from ctx_knowledge.project.settings import SETTINGS_NAME, Settings, load_settings

CONTEXT_NAME = ".context"


class Project(NamedTuple):
    context: Path
    settings: Settings

    @property
    def top(self) -> Path:
        return self.context.parent

    @property
    def archive(self) -> Path:
        return self.context / "archive"

    def relative(self, typed: str) -> str:
        """A path from the top. One typed in a subfolder is taken from there, unless only the top has it."""
        path = Path(typed.replace("\\", "/"))
        dotted = typed.replace("\\", "/").startswith(("./", "../"))
        only_at_top = not (dotted or path.exists()) and bool(path.parts) and (self.top / path.parts[0]).exists()
        if only_at_top or not Path.cwd().is_relative_to(self.top.resolve()):
            path = self.top / path
        path = Path(os.path.normpath(path.absolute()))
        for top, inside in ((self.top, path), (self.top.resolve(), path.parent.resolve() / path.name)):
            if inside.is_relative_to(top):
                return inside.relative_to(top).as_posix()
        raise CtxError(f"{typed} is outside the project", "give a path inside it")

    def file(self, name: str) -> Path:
        """Where a file such as `TASKS.md` is, or would be."""
        if placed := self.settings.files.get(name.lower().removesuffix(".md").removesuffix("s")):
            return Path(os.path.normpath(self.top / placed))
        return find_named(self.context, name) or self.context / name


def project_at(context: Path) -> Project:
    return Project(context, load_settings(context.parent))


def named_context(folder: Path | None) -> Path | None:
    """The context folder given by `--dir` or `CTX_DIR`. Naming the project's top is taken to mean its own."""
    named = folder or os.environ.get("CTX_DIR")
    if not named:
        return None
    context = Path(os.path.abspath(named))  # noqa: PTH100  (a symlinked context folder stays in its project)
    return context / CONTEXT_NAME if is_project_top(context) else context


def find_project(folder: Path | None = None) -> Project:
    if context := named_context(folder):
        if not context.is_dir() and not is_project_top(context.parent):
            raise CtxError("no such context folder", "check --dir and CTX_DIR, or run `ctx init`", context)
        return project_at(context)
    if project := project_above(Path.cwd()):
        return project
    raise CtxError(f"no {CONTEXT_NAME}/ or {SETTINGS_NAME} here or above", "run `ctx init`, or pass --dir")


def project_above(folder: Path) -> Project | None:
    top = next(filter(is_project_top, _up_to_repository(folder)), None)
    return project_at(top / CONTEXT_NAME) if top else None


def project_or_repository(folder: Path) -> Project:
    """For what needs no context folder: the project, else the repository, else the folder itself."""
    return project_above(folder) or project_at((repository_top(folder) or folder) / CONTEXT_NAME)


def project_around(file: Path, settings: Settings) -> Project:
    """The project that holds a file, or for a file that is in none, one made of its own folder."""
    project = project_above(file.parent)
    return Project(project.context if project else file.parent / CONTEXT_NAME, settings)


def is_project_top(folder: Path) -> bool:
    return (folder / CONTEXT_NAME).is_dir() or (folder / SETTINGS_NAME).is_file()


def repository_top(folder: Path) -> Path | None:
    *_, last = _up_to_repository(folder)
    return last if (last / ".git").exists() else None


def _up_to_repository(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return
