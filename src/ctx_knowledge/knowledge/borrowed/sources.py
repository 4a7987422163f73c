"""A source: a folder of one-file records, or a log, that is read where it is."""

import os
import re
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.borrowed.place import BorrowedPlace
from ctx_knowledge.knowledge.kinds import KINDS, kind_named
from ctx_knowledge.knowledge.records.file_names import MARKDOWN
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import is_present, list_folder, read_if_present
from ctx_knowledge.project.git import left_out
from ctx_knowledge.project.locate import CONTEXT_NAME, Project
from ctx_knowledge.project.repository import git_folder, repository_top
from ctx_knowledge.project.settings import Source
from ctx_knowledge.project.stamps import stamp_of
from ctx_knowledge.project.trust import require_trusted, require_trusted_setting

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.borrowed.pages import BorrowedPage

_NOT_UNICODE = "[\ud800-\udfff]"
_LEFT_OUT = ("a sparse checkout leaves this out", "bring it in with `git sparse-checkout add`")


class SourcePlace(BorrowedPlace):
    """One item of `sources` in the settings. `taken` has the paths that another place reads, which this one skips."""

    def __init__(self, top: Path, source: Source, taken: Container[str]) -> None:
        path = Path(os.path.normpath(top / os.path.expanduser(source.path)))  # noqa: PTH111  (it never raises)
        super().__init__(kind_named(source.kind), path, basis=source)
        self._top = top
        self._taken = taken

    def holds(self, path: Path) -> bool:
        """Whether a file at this path would be read, whether or not one is there."""
        if path == self.path:
            return True
        if not path.is_relative_to(self.path) or not path.name.lower().endswith(MARKDOWN):
            return False
        for step in (path, *path.parents):
            is_skipped = step.name.startswith(".") or str(step) in self._taken
            if is_skipped and self.path in step.parents:
                return False
        return True

    def name_of(self, path: Path | str) -> str:
        """The path from the project's top."""
        try:
            return os.path.relpath(path, self._top).replace(os.sep, "/")
        except ValueError:  # It is on another Windows drive.
            return str(path)

    def _stamps(self) -> dict[str, str]:
        require_trusted_setting(self._top, self.path)
        if self._is_own():
            raise CtxError("this is read as a root or its themes", "take it out of `sources` in .ctxrc", self.path)
        absent = self._left_out()
        for path in absent:
            self._note_trouble(path, CtxError(*_LEFT_OUT))
        if self.path.is_dir():
            return self._stamps_below()
        if is_present(self.path):
            return {str(self.path): stamp_of(self.path)}
        if absent:
            return {}
        raise CtxError("this source is not there", "bring it back, or mend `sources` in .ctxrc", self.path)

    def _is_own(self) -> bool:
        """Whether it is a root, a folder of themes, or the context folder itself."""
        is_in_context = str(self.path.parent) in self._taken and self.path.parent.name == CONTEXT_NAME
        has_a_roots_name = any(self.path.name.lower() in (kind.plural, kind.file_name.lower()) for kind in KINDS)
        return str(self.path) in self._taken or (is_in_context and has_a_roots_name)

    def _stamps_below(self) -> dict[str, str]:
        stamps = {}
        folders = [str(self.path)]
        for folder in folders:  # The list grows as folders are found.
            for item in self._items_in(folder):
                if item.is_dir(follow_symlinks=False):
                    folders.append(item.path)
                elif item.is_symlink() and not self._may_follow(Path(item.path)):
                    continue
                elif item.name.lower().endswith(MARKDOWN):
                    stamps[item.path] = stamp_of(item.path)
        return stamps

    def _items_in(self, folder: str) -> list[os.DirEntry[str]]:
        """What a folder holds, but for what is hidden, is another place's, or has a name that is not text."""
        items = []
        for item in self._listing_of(folder):
            name = item.name
            if name[0] == "." or item.path in self._taken:
                continue
            if name.isascii() or not re.search(_NOT_UNICODE, name):
                items.append(item)
            else:
                self._note_trouble(folder, CtxError("a name in this folder is not UTF-8", "rename that file"))
        return items

    def _listing_of(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(folder))
        except OSError as error:
            self._note_trouble(folder, error)
            return []

    def _may_follow(self, link: Path) -> bool:
        try:
            require_trusted(link)
            if link.is_dir():
                raise CtxError("this is a link to a folder", "list that folder under `sources` by its own name")
            if not is_present(link):
                raise CtxError("this link leads to no file", "mend it or delete it")
        except (CtxError, OSError) as error:
            self._note_trouble(link, error)
            return False
        return True

    def _left_out(self) -> list[Path]:
        """The records that a sparse checkout keeps off the disk, or the source itself if that is all of them."""
        repository = repository_top(self._top)
        if repository is None or not (git_folder(repository) / "info" / "sparse-checkout").exists():
            return []
        absent = [path for path in left_out(self._top) if self.holds(path)]
        if absent and not is_present(self.path):
            return [self.path]
        return absent

    def _text_of(self, path: Path) -> str:
        return read_if_present(path) or ""

    def _parse(self, path: Path, text: str) -> "BorrowedPage":
        from ctx_knowledge.knowledge.borrowed.pages import page_of_records

        return page_of_records(self.kind, path, text, self.name_of(path), is_log=path == self.path)


def sources_of(project: Project) -> list[SourcePlace]:
    """The project's sources. One that lies inside another is read once, as its own kind."""
    sources = {os.path.normpath(source.path): source for source in project.settings.sources}
    if not sources:
        return []
    top = project.top.resolve()
    own = {str(project.context.resolve())}
    for root in _roots_elsewhere(project):
        own.add(str(root.path))
        if is_present(root.path):
            own.add(str(root.folder))
    places = []
    for name, source in sources.items():
        others = {os.path.normpath(top / other) for other in sources if other != name}
        places.append(SourcePlace(top, source, taken=own | others))
    return places


def _roots_elsewhere(project: Project) -> list[Root]:
    """The roots that may lie outside the context folder: by the settings, or by a link."""
    if not project.settings.files and not any(item.is_symlink() for item in list_folder(project.context)):
        return []
    return [root_of(project, kind) for kind in KINDS]
