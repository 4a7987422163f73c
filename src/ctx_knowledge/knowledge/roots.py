"""Roots, and which root a file belongs to."""

import os
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.kinds import KINDS, Kind, kind_called
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import find_named
from ctx_knowledge.project.locate import Project, project_above
from ctx_knowledge.project.settings import Settings


class Root(NamedTuple):
    """`path` is the real file, so that every name for it shares one lock and one theme folder."""

    path: Path
    kind: Kind
    folder: Path
    settings: Settings


def root_at(path: Path, kind: Kind, settings: Settings) -> Root:
    real = path.resolve()
    name = kind.plural
    if kind_called(real.name) is not kind and find_named(real.parent, kind.file_name) and not path.is_symlink():
        name = real.stem  # The usual folder belongs to the root beside this one.
    return Root(real, kind, find_named(real.parent, name) or real.parent / name, settings)


def root_of(project: Project, kind: Kind) -> Root:
    return root_at(project.file(kind.file_name), kind, project.settings)


def roots_of(project: Project) -> list[Root]:
    """The roots that exist, or have left a theme folder behind."""
    roots = (root_of(project, kind) for kind in KINDS)
    return [root for root in roots if root.path.exists() or root.folder.is_dir()]


def page_at(path: Path, kind: Kind | None = None, *, present: bool = True) -> tuple[Root, Path]:
    """The root that a file is or belongs to, and the file's path within that root's tree."""
    if present and not path.is_file():
        raise CtxError("this is a folder" if path.is_dir() else "no such file", "name a root or theme file", path)
    path = Path(os.path.abspath(path))  # noqa: PTH100  (the name that was given decides the kind)
    project = project_above(path.parent)
    settings = project.settings if project else Settings()
    located = path.parent.resolve() / path.name
    # A theme comes first, since one may well be called `decisions.md`.
    candidates = roots_of(project) if project else []
    for folder in reversed(located.parents):
        if (folder_kind := kind_called(folder.name)) and (found := find_named(folder.parent, folder_kind.file_name)):
            candidates.append(root_at(found, folder_kind, settings))
    for root in candidates:
        if root.path == path.resolve():
            return root, root.path
        if located.is_relative_to(root.folder) and root.path.exists() and path.suffix.lower() == ".md":
            return root, located
    kind = next((known for known in KINDS if path.name.lower() == known.file_name.lower()), kind)
    if kind is None:
        message = "not LEARNINGS.md, DECISIONS.md, CONVENTIONS.md or a theme file of theirs"
        raise CtxError(message, "name one of those, or pass --kind", path)
    root = root_at(path, kind, settings)
    return root, root.path
