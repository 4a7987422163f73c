"""A root with all its theme files, and its files in the inbox."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.inbox import texts_in
from ctx_knowledge.knowledge.page import Page, Skimmed, parse_page
from ctx_knowledge.knowledge.pieces import as_read, contents_once_joined, pieces_among
from ctx_knowledge.knowledge.roots import Root, slug_in, theme_files
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present, read_together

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
    """All the pages of one root, as they were read at one moment.

    `pages` holds the root first, then every file in its theme folder, linked or not, and then those of the `inbox`.
    `links` has every theme bullet that the root leads to, and `themes` the first for each file that is there.
    `escapes` are the symlinks that lead out of the theme folder. They are never followed.
    """

    def __init__(self, root: Root, pages: Mapping[Path, Page], escapes: frozenset[Path] = frozenset()) -> None:
        self.root = root
        self.exists = root.path in pages
        self.page = pages.get(root.path) or parse_page("", root.kind, root.path)
        self.pages = {root.path: self.page, **pages}
        self.inbox = {path: page for path, page in pages.items() if root.has_in_inbox(path)}
        self.escapes = escapes
        self.links = list(self._follow_links())
        self.themes: dict[Path, Theme] = {}
        for link in self.links:
            if link.path in pages and link.path != root.path:
                self.themes.setdefault(link.path, link)

    @property
    def entries(self) -> list[Entry]:
        """The entries as they are stored, for changing or moving. The `pieces` are not among them."""
        entries = []
        for page in self.pages.values():
            entries.extend(self.entries_on(page))
        return entries

    @property
    def skimmed(self) -> dict[Path, Skimmed]:
        """What is known of the pages that were not read."""
        return {path: page.skimmed for path, page in self.pages.items() if page.skimmed}

    @property
    def entry_count(self) -> int:
        return len(self.entries) + sum(known.entries for known in self.skimmed.values())

    @property
    def whole_entries(self) -> list[Entry]:
        """The entries as a reader is to see them: each with what the inbox adds to it."""
        entries = []
        for page in self.whole_pages.values():
            entries.extend(page.entries)
        return entries

    @cached_property
    def whole_pages(self) -> dict[Path, Page]:
        """The pages as a reader is to see them, with each piece in its home. They are not for editing."""
        pages = dict(self.pages)
        for path, contents in contents_once_joined(self.pieces).items():
            pages[path] = as_read(pages[path], contents)
        return pages

    @cached_property
    def pieces(self) -> dict[Entry, list[Entry]]:
        """For an entry, those in the inbox that add to it or only repeat it."""
        if not self.inbox:
            return {}
        others = [page for path, page in self.pages.items() if path not in self.inbox]
        return pieces_among(list(self.inbox.values()), others, orphans=self.orphans)

    def is_piece(self, entry: Entry | None) -> bool:
        return entry in self._all_pieces

    def entries_on(self, page: Page) -> list[Entry]:
        if self._all_pieces and page.path in self.inbox:
            return [entry for entry in page.entries if entry not in self._all_pieces]
        return page.entries

    def staging_pages(self, path: Path) -> list[Page]:
        """The pages whose entries count as staged at `path`. For the root, that is the inbox too."""
        pages = [self.page_at(path)]
        if path == self.root.path:
            pages += self.inbox.values()
        return pages

    @property
    def staged_count(self) -> int:
        return self.page.staged_count + len(self.inbox_entries)

    @property
    def inbox_entries(self) -> list[Entry]:
        entries = []
        for page in self.inbox.values():
            entries.extend(self.entries_on(page))
        return entries

    @cached_property
    def _all_pieces(self) -> set[Entry]:
        return set[Entry]().union(*self.pieces.values())

    @property
    def orphans(self) -> list[Page]:
        """The theme files that no bullet leads to."""
        return [page for path, page in self.pages.items() if path not in self.themes and self._is_theme_file(path)]

    @property
    def theme_names(self) -> dict[Path, str]:
        """The name of each theme file: its bullet's, or for an orphan its own title."""
        names = {}
        for path, page in self.pages.items():
            if path in self.themes:
                names[path] = self.themes[path].name
            elif self._is_theme_file(path):
                names[path] = page.title
        return names

    def page_at(self, path: Path) -> Page:
        if path not in self.pages:
            raise CtxError("this is not a page of its root", "keep the file itself in the theme folder", path)
        return self.pages[path]

    def children(self, path: Path) -> list[Theme]:
        """The themes that the page at `path` lists."""
        return list(self._themes_by_parent.get(path, ()))

    def folder_of(self, path: Path) -> Path:
        """Where the themes of the page at `path` live."""
        if path == self.root.path:
            return self.root.folder
        return path.with_suffix("")

    def parent_of(self, path: Path) -> Path:
        """The page that lists this theme file, or that would."""
        if path in self.themes:
            return self.themes[path].parent.path
        if self.root.folder in path.parent.parents:
            return Path(f"{path.parent}.md")
        return self.root.path

    def is_under(self, path: Path, ancestor: Path) -> bool:
        """Whether the page at `path` is `ancestor` or one of its themes, at any depth.

        The inbox counts as part of the root, so every theme is under each of its files.
        """
        if ancestor in self.inbox and self._is_theme_file(path):
            return True
        return ancestor in self.pages_above(path)

    def pages_above(self, path: Path) -> Iterator[Path]:
        """The page itself, the page that lists it, and so on up to the root."""
        yield path
        while path != self.root.path:
            path = self.parent_of(path)
            yield path

    def slug_of(self, path: Path) -> str:
        return slug_in(self.root, path)

    def text_of(self, path: Path) -> str | None:
        """The text of a page, or `None` if there is no such file."""
        if path not in self.pages:
            return None
        if path == self.root.path and not self.exists:
            return None
        return self.pages[path].text

    def with_texts(self, texts: Mapping[Path, str | None]) -> "Tree":
        """The tree that these writes would give. `None` deletes."""
        pages = dict(self.pages)
        if not self.exists:
            del pages[self.root.path]
        for path, text in texts.items():
            if text is None:
                pages.pop(path, None)
            else:
                pages[path] = parse_in(self.root, path, text)
        return Tree(self.root, pages, self.escapes)

    def _is_theme_file(self, path: Path) -> bool:
        return path != self.root.path and path not in self.inbox

    @cached_property
    def _themes_by_parent(self) -> dict[Path, list[Theme]]:
        by_parent: dict[Path, list[Theme]] = {}
        for theme in self.themes.values():
            by_parent.setdefault(theme.parent.path, []).append(theme)
        return by_parent

    def _follow_links(self) -> Iterator[Theme]:
        """The theme bullets, level by level from the root. Each page is entered once, so links may form a loop."""
        # macOS may hand back a file name in another Unicode form than the link that names it.
        by_name = {_composed(path): path for path in self.pages}
        seen = {self.root.path}
        queue = [(self.page, 1)]
        for page, depth in queue:  # The queue grows as pages are found.
            for bullet in page.bullets:
                if not bullet.link:
                    continue
                path = Path(os.path.normpath(page.path.parent / bullet.link))
                theme = Theme(bullet=bullet, parent=page, path=by_name.get(_composed(path), path), depth=depth)
                if depth > MAX_DEPTH:
                    message = f"themes are nested past the limit of {MAX_DEPTH} levels"
                    raise CtxError(message, "link this theme from a page higher up", page.path, theme.line)
                if theme.path in self.pages and theme.path not in seen:
                    seen.add(theme.path)
                    queue.append((self.pages[theme.path], depth + 1))
                yield theme


def load_tree(root: Root, stand_in: Callable[[Path], Page | None] = lambda path: None) -> Tree:
    """Read a root and its other pages as they were at one moment, even while another process moves an entry.

    A theme file that `stand_in` gives a page for is not read.
    """

    def read() -> tuple[dict[Path, Page | str | None], frozenset[Path]]:
        themes, escapes = theme_files(root)
        found: dict[Path, Page | str | None] = {root.path: read_if_present(root.path)}
        for path in themes:
            found[path] = stand_in(path) or read_if_present(path)
        if root.inbox:
            found.update(texts_in(root.inbox, root.kind.name))
        return found, escapes

    found, escapes = read_together(read)
    pages = {}
    for path, text_or_page in found.items():
        if isinstance(text_or_page, str):
            pages[path] = parse_in(root, path, text_or_page)
        elif text_or_page:
            pages[path] = text_or_page
    return Tree(root, pages, escapes)


def parse_in(root: Root, path: Path, text: str) -> Page:
    """Parse the text of a root or of one of its other pages."""
    is_theme = path != root.path and not root.has_in_inbox(path)
    return parse_page(text, root.kind, path, is_theme=is_theme)


def _composed(path: Path) -> str:
    return unicodedata.normalize("NFC", str(path))
