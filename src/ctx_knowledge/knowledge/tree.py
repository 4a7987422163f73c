"""A root with all its theme files."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import Page, parse_page
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present

MAX_DEPTH = 8


class Theme(NamedTuple):
    """A bullet on the page `parent` that links to `path`, whether or not a file is there."""

    bullet: Bullet
    parent: Page
    path: Path
    depth: int

    @property
    def name(self) -> str:
        return self.bullet.name

    @property
    def gist(self) -> str:
        return self.bullet.gist

    @property
    def line(self) -> int:
        return self.parent.outline.line_of(self.bullet.start)


class Tree:
    """`pages` holds the root first, then every file in its theme folder, linked or not.

    `escapes` are the symlinks that lead out of that folder. They are never followed.
    """

    def __init__(self, root: Root, pages: Mapping[Path, Page], escapes: frozenset[Path] = frozenset()) -> None:
        self.root = root
        self.page = pages.get(root.path) or parse_page("", root.kind, root.path)
        self.pages = {root.path: self.page, **pages}
        self.exists = root.path in pages
        self.escapes = escapes
        self.links = list(self._follow_links())
        self.themes: dict[Path, Theme] = {}
        for link in self.links:
            if link.path in pages and link.path != root.path:
                self.themes.setdefault(link.path, link)

    @property
    def entries(self) -> list[Entry]:
        return [entry for page in self.pages.values() for entry in page.entries]

    @property
    def orphans(self) -> list[Page]:
        return [page for path, page in self.pages.items() if path not in self.themes and page is not self.page]

    def page_at(self, path: Path) -> Page:
        if path not in self.pages:
            raise CtxError("this is not a page of its root", "keep the file itself in the theme folder", path)
        return self.pages[path]

    def children(self, path: Path) -> list[Theme]:
        return [theme for theme in self.themes.values() if theme.parent.path == path]

    def folder_of(self, path: Path) -> Path:
        """Where the themes of the page at `path` live."""
        return self.root.folder if path == self.root.path else path.with_suffix("")

    def parent_of(self, path: Path) -> Path:
        """The page that lists this theme file, or that would."""
        if path in self.themes:
            return self.themes[path].parent.path
        return self.root.path if path.parent == self.root.folder else Path(f"{path.parent}.md")

    def is_under(self, path: Path, ancestor: Path) -> bool:
        """Whether the page at `path` is `ancestor` or one of its themes, at any depth."""
        return ancestor in self.pages_above(path)

    def pages_above(self, path: Path) -> Iterator[Path]:
        """The page itself, the page that lists it, and so on up to the root."""
        yield path
        while path != self.root.path:
            yield (path := self.parent_of(path))

    def slug_of(self, path: Path) -> str:
        return slug_in(self.root, path)

    def text_of(self, path: Path) -> str | None:
        present = self.exists if path == self.root.path else path in self.pages
        return self.pages[path].text if present else None

    def with_texts(self, texts: Mapping[Path, str | None]) -> "Tree":
        """The tree that these writes would give. `None` deletes."""
        pages = {path: page for path, page in self.pages.items() if self.text_of(path) is not None}
        for path, text in texts.items():
            if text is None:
                pages.pop(path, None)
            else:
                pages[path] = parse_in(self.root, path, text)
        return Tree(self.root, pages, self.escapes)

    def _follow_links(self) -> Iterator[Theme]:
        # macOS may hand back a file name in another Unicode form than the link that names it.
        by_name = {_composed(path): path for path in self.pages}
        seen = {self.root.path}
        queue = [(self.page, 1)]
        for page, depth in queue:
            for bullet in page.bullets:
                if not bullet.link:
                    continue
                path = Path(os.path.normpath(page.path.parent / bullet.link))
                theme = Theme(bullet, page, by_name.get(_composed(path), path), depth)
                if depth > MAX_DEPTH:
                    message = f"themes are nested past the limit of {MAX_DEPTH} levels"
                    raise CtxError(message, "link this theme from a page higher up", page.path, theme.line)
                if theme.path in self.pages and theme.path not in seen:
                    seen.add(theme.path)
                    queue.append((self.pages[theme.path], depth + 1))
                yield theme


def load_tree(root: Root) -> Tree:
    # The root is read first: an entry that a mover has just taken from it is in its theme by then.
    root_text = read_if_present(root.path)
    files, escapes = theme_files(root)
    texts = {root.path: root_text} | {path: read_if_present(path) for path in files}
    pages = {path: parse_in(root, path, text) for path, text in texts.items() if text is not None}
    return Tree(root, pages, escapes)


def parse_in(root: Root, path: Path, text: str) -> Page:
    return parse_page(text, root.kind, path, is_theme=path != root.path)


def slug_in(root: Root, path: Path) -> str:
    """`hooks`, or `hooks/timeouts` for a nested theme. The root's is empty."""
    return "" if path == root.path else path.relative_to(root.folder).with_suffix("").as_posix()


def theme_files(root: Root) -> tuple[list[Path], frozenset[Path]]:
    """The Markdown files in the theme folder, and the symlinks there that lead out of it."""
    if root.folder.is_symlink():
        return [], frozenset([root.folder])
    files, escapes = [], set()
    folders = [root.folder] if root.folder.is_dir() else []
    for folder in folders:
        for item in sorted(os.scandir(folder), key=lambda item: item.name):
            path = folder / item.name
            if item.name.startswith("."):
                continue
            if item.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root.folder):
                escapes.add(path)
            elif item.is_dir(follow_symlinks=False):
                folders.append(path)
            elif item.name.lower().endswith(".md") and item.is_file():
                files.append(path)
    return files, frozenset(escapes)


def _composed(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path))
