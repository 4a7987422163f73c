"""Roots, their theme files, and which root a file belongs to. Hooks import this module, so it loads no parser."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.gaps import refuse_left_out
from ctx_knowledge.knowledge.inbox import files_in, inbox_of, is_inbox_name
from ctx_knowledge.knowledge.kinds import KINDS, Kind, kind_called, kinds_or_all
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import find_named, is_present, list_folder, list_subfolder
from ctx_knowledge.project.locate import Project, no_project, project_above
from ctx_knowledge.project.options import option
from ctx_knowledge.project.settings import Settings
from ctx_knowledge.project.trust import require_trusted


class Root(NamedTuple):
    """LEARNINGS.md, DECISIONS.md or CONVENTIONS.md, with the `folder` of its theme files.

    `path` is the real file, so that every name for it shares one lock and one theme folder. `inbox` is the project's
    inbox folder, even if the inbox is turned off. A file that belongs to no project has none.
    """

    path: Path
    kind: Kind
    folder: Path
    settings: Settings
    inbox: Path | None = None

    def holds(self, path: Path) -> bool:
        """Whether a real path is the root, in its theme folder, or one of its files in the inbox."""
        return path == self.path or self.has_in_inbox(path) or path.is_relative_to(self.folder)

    def has_pages(self) -> bool:
        """Whether the root or its theme folder is there."""
        return is_present(self.path) or self.folder.is_dir()

    def has_in_inbox(self, path: Path) -> bool:
        if self.inbox is None or not is_inbox_name(path.name, self.kind.name):
            return False
        return path.parts[:-1] == self.inbox.parts  # Far quicker than `parent`, and this is asked of every page.

    def links_start(self, page: Path) -> Path:
        """The page from which the links on `page` lead. In the inbox, they are written as for the root."""
        if self.has_in_inbox(page):
            return self.path
        return page

    def inbox_names(self) -> list[str]:
        if self.inbox is None:
            return []
        return [item.name for item in files_in(self.inbox, self.kind.name)]


def root_at(path: Path, kind: Kind, settings: Settings) -> Root:
    """The root at `path`, whether or not a file is there yet."""
    require_trusted(path)
    real = path.resolve()
    folder_name = kind.plural
    has_own_name = kind_called(real.name) is not kind and not path.is_symlink()
    if has_own_name and find_named(real.parent, kind.file_name):
        folder_name = real.stem  # The usual folder belongs to the root beside this one.
    folder = find_named(real.parent, folder_name) or real.parent / folder_name
    return Root(path=real, kind=kind, folder=folder, settings=settings)


def root_of(project: Project, kind: Kind) -> Root:
    [root] = possible_roots(project, [kind])
    return root


def roots_of(project: Project, kind: Kind | None = None) -> list[Root]:
    """The roots, of one kind or of all, that exist or have a theme folder or files in the inbox."""
    roots = possible_roots(project, kinds_or_all(kind))
    return [root for root in roots if root.has_pages() or root.inbox_names()]


def possible_roots(project: Project, kinds: Sequence[Kind]) -> list[Root]:
    """The root of each of these kinds, whether or not any of its files is there."""
    roots = [root_at(project.file(kind.file_name), kind, project.settings) for kind in kinds]
    require_trusted(inbox_of(project))
    inbox = inbox_of(project).resolve()
    return [root._replace(inbox=inbox) for root in roots]


def theme_files(root: Root) -> tuple[list[Path], frozenset[Path]]:
    """The Markdown files in the theme folder, and the symlinks there that lead out of it. Those are not followed."""
    files, escapes = theme_paths(root)
    return list(map(Path, files)), frozenset(map(Path, escapes))


def theme_paths(root: Root) -> tuple[list[str], list[str]]:
    """What `theme_files` gives, as strings, which are much quicker to make for hundreds of files."""
    if root.folder.is_symlink():
        return [], [str(root.folder)]
    files = []
    escapes = []
    listings = [list_folder(root.folder)]
    for items in listings:  # The list grows as folders are found.
        for item in items:
            if item.name.startswith("."):
                continue
            if item.is_symlink() and not Path(os.path.realpath(item)).is_relative_to(root.folder):
                escapes.append(item.path)
            elif item.is_dir(follow_symlinks=False):
                listings.append(list_subfolder(Path(item)))
            elif item.name.lower().endswith(".md") and item.is_file():
                files.append(item.path)
    return files, escapes


def slug_in(root: Root, path: Path) -> str:
    """`hooks`, or `hooks/timeouts` for a nested theme. It is empty for the root and in the inbox."""
    if path == root.path or root.has_in_inbox(path):
        return ""
    below_folder = "/".join(path.parts[len(root.folder.parts) :])
    return below_folder.removesuffix(path.suffix)


def page_at(path: Path, kind: Kind | None = None, *, present: bool = True) -> tuple[Root, Path]:
    """The root that a file is or belongs to, and the file's path within that root's tree.

    `kind` is for a file whose name does not give its kind. Without `present`, the file need not exist.
    """
    require_trusted(path)
    if present:
        _require_file(path)
    path = Path(os.path.abspath(path))  # noqa: PTH100  (the name that was given decides the kind)
    real = path.resolve()
    in_real_folder = path.parent.resolve() / path.name
    project = project_above(path.parent)
    settings = project.settings if project else Settings()

    # Being a theme is tried first, since a theme may well be called `decisions.md`.
    candidates = roots_of(project) if project else []
    candidates += _roots_above(in_real_folder, settings)
    is_markdown = path.suffix.lower() == ".md"
    for root in candidates:
        if root.path == real:
            return root, root.path
        if root.has_in_inbox(in_real_folder):
            return root, in_real_folder
        if is_markdown and in_real_folder.is_relative_to(root.folder) and root.path.exists():
            return root, in_real_folder

    root = root_at(path, _kind_of_root(path, given=kind), settings)
    return root, root.path


def _kind_of_root(path: Path, given: Kind | None) -> Kind:
    """The kind that a file's name says, or else the one that the user gave."""
    for kind in KINDS:
        if path.name.lower() == kind.file_name.lower():
            return kind
    if given is None:
        message = "not LEARNINGS.md, DECISIONS.md, CONVENTIONS.md or a theme file of theirs"
        raise CtxError(message, f"name one of those, or pass {option('kind')}", path)
    return given


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise CtxError("this is a folder", "name a root or theme file", path)
    if not path.is_file():
        refuse_left_out(path)
        raise CtxError("no such file", "name a root or theme file", path)


def _roots_above(path: Path, settings: Settings) -> list[Root]:
    """The roots whose theme folders hold `path`, going by the folders' names. The outermost comes first."""
    roots = []
    for folder in reversed(path.parents):
        kind = kind_called(folder.name)
        if kind is None:
            continue
        file = find_named(folder.parent, kind.file_name)
        if file:
            roots.append(root_at(file, kind, settings))
    return roots


def find_file(project: Project | None, path: Path) -> Path:
    """The file at `path`, or else the project's file of that name: `LEARNINGS.md` works from anywhere."""
    if project is None or path.is_file():
        return path
    name = str(path)
    kind = kind_called(name)
    if kind:
        name = kind.file_name
    for candidate in (project.file(name), project.top / path):
        if candidate.is_file():
            return candidate
    refuse_left_out(project.file(name))
    return path


def find_page(project: Project | None, path: Path, kind_name: str | None = None) -> tuple[Root, Path]:
    """The page that a user named, with its root. `kind_name` is for a file whose name does not give its kind."""
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        remedy = f"to apply a plan, run `ctx disclosure apply ROOT --plan {place(path)}`"
        raise CtxError("this is no page", remedy, path)
    root, page = page_at(find_file(project, path), kind_called(kind_name or ""))
    if project and root.inbox is None:  # A context folder with a name of its own is not found from the file.
        for own in roots_of(project, root.kind):
            if own.path == root.path:
                return own, page
    return root, page


def find_roots(project: Project | None, files: Sequence[Path], kind_name: str | None = None) -> list[Root]:
    """The roots of the pages that a user named, or all the project's if none is named."""
    if files:
        roots = [find_page(project, file, kind_name)[0] for file in files]
        return list({root.path: root for root in roots}.values())
    if project is None:
        raise no_project()
    roots = roots_of(project)
    if not roots:
        for kind in KINDS:
            refuse_left_out(project.file(kind.file_name))
        raise CtxError("there is no LEARNINGS.md, DECISIONS.md or CONVENTIONS.md", "run `ctx init`", project.context)
    return roots
