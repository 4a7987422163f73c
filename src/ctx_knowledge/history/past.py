"""A project's trees as they were at a commit."""

import os
from pathlib import Path

from ctx_knowledge.knowledge.kinds import KINDS, Kind
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.tree import Tree, parse_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import blobs_at, read_blobs, renamed_since, repository_of
from ctx_knowledge.project.settings import SETTINGS_NAME, parse_settings


def trees_at(project: Project, commit: str | None, roots: list[Root] | None = None) -> list[Tree]:
    """The trees of `roots`, or of all three kinds, wherever each was then."""
    top = repository_of(project.top)
    blobs = blobs_at(top, commit) if commit else {}
    by_name = {str(path).casefold(): path for path in blobs}
    trees = []
    for root in roots or [root_of(project, kind) for kind in KINDS]:
        places = [root.path]
        if root.path == root_of(project, root.kind).path:
            places += _earlier_places(project, root.kind, top, blobs)
        found = next(filter(None, (by_name.get(str(place).casefold()) for place in places)), None)
        if not found and commit and root.path.exists():  # The whole project may have moved.
            found = renamed_since(top, commit).get(root.path)
        path = found or root.path
        folder = f"{path.parent / root.folder.name}{os.sep}".casefold()
        themes = [
            theme
            for name, theme in by_name.items()
            if name.startswith(folder) and name.endswith(".md") and f"{os.sep}." not in name[len(folder) - 1 :]
        ]
        paths = [page for page in (path, *themes) if page in blobs]
        then = root._replace(path=path, folder=path.parent / _folder_name(root, path, themes))
        texts = read_blobs(top, ((page, blobs[page]) for page in paths))
        trees.append(Tree(then, {page: parse_in(then, page, text) for page, text in zip(paths, texts, strict=True)}))
    return trees


def _folder_name(root: Root, path: Path, themes: list[Path]) -> str:
    return themes[0].relative_to(path.parent).parts[0] if themes else root.folder.name


def _earlier_places(project: Project, kind: Kind, top: Path, blobs: dict[Path, str]) -> list[Path]:
    """Where the settings of that time put the root, and where it is by default."""
    places = [project.context.resolve() / kind.file_name]
    path = project.top.resolve() / SETTINGS_NAME
    if path in blobs:
        try:
            placed = parse_settings(read_blobs(top, [(path, blobs[path])])[0], path).files.get(kind.name)
        except CtxError:  # The commit that mends the settings must be able to pass.
            return places
        if placed:
            return [Path(os.path.normpath(path.parent / placed)), *places]
    return places
