"""A tree as numbered documents, which is the form in which a draft compares its entries and themes."""

from collections.abc import Container
from pathlib import Path

from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.vectors import Document
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.lint.cuts import Run, mostly_keyed, runs_in
from ctx_knowledge.knowledge.serving import title_cuts
from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.secrets import masked

# An allowance, in bytes, for the blank lines around an entry.
_ENTRY_PADDING = 4


class TreeRows:
    """A row is a position in `documents`.

    First comes a row for each of the `runs`. A run is an entry, together with any that follow it and may really be
    its sections. Then comes a row for each theme's name and gist. The entries in `resumed` are counted on no page.
    """

    def __init__(self, moves: Moves, resumed: Container[Entry]) -> None:
        tree = moves.tree
        self._moves = moves
        self.runs = _runs_without_removed(moves)
        self.documents = [self._document(run) for run in self.runs]

        self.by_page: dict[Path, list[int]] = {}
        for row, run in enumerate(self.runs):
            first = run.entries[0]
            if first not in resumed:
                page = tree.root.links_start(first.path)  # The inbox counts as the root.
                self.by_page.setdefault(page, []).append(row)

        self.label_of: dict[Path, int] = {}
        """The row of each theme's name and gist."""
        self._themes_by_page: dict[Path, list[Path]] = {}
        for path in [*tree.themes, *moves.listings]:
            name, gist = self.listing(path)
            self.label_of[path] = len(self.documents)
            self.documents.append(Document(title=masked(name), body=masked(gist)))
            self._themes_by_page.setdefault(tree.parent_of(path), []).append(path)

    def on(self, page: Path) -> list[int]:
        """The rows of a page's own entries."""
        return self.by_page.get(page, [])

    def below(self, page: Path) -> list[int]:
        """The rows of the entries in a page's themes, at any depth."""
        rows = []
        for theme in self.themes_of(page):
            rows += self.on_or_below(theme)
        return rows

    def on_or_below(self, page: Path) -> list[int]:
        return self.on(page) + self.below(page)

    def themes_of(self, page: Path) -> list[Path]:
        """The themes that a page had before the draft began."""
        return self._themes_by_page.get(page, [])

    def listing(self, path: Path) -> Listing:
        """A theme's name and gist, which are empty for the root."""
        return self._moves.listing_of(path) or Listing(name="", gist="")

    def id(self, row: int) -> str:
        return self.runs[row].entries[0].id

    def level(self, row: int) -> int:
        """The level of the row's heading."""
        return self.runs[row].entries[0].heading.level

    def size(self, rows: list[int]) -> int:
        """About how many bytes these rows would take on a page."""
        size = 0
        for row in rows:
            for entry in self.runs[row].entries:
                size += size_of(entry.text + entry.tail) + _ENTRY_PADDING
        return size

    def without_removed_titles(self, text: str) -> str:
        """The text without the titles of removed entries, which a plan may not quote."""
        return splice(text, title_cuts(text, self._moves.removed))

    def _document(self, run: Run) -> Document:
        first, *rest = run.entries
        body = first.body + "".join(entry.text for entry in rest)
        return Document(title=masked(first.title), body=masked(self.without_removed_titles(body)))


def _runs_without_removed(moves: Moves) -> list[Run]:
    """The runs that may move. One that holds a removed entry stays where it is, whole."""
    keyed = mostly_keyed(moves.tree)
    runs = []
    for page in moves.tree.pages.values():
        for run in runs_in(page, keyed):
            if not any(map(moves.is_removed, run.entries)):
                runs.append(run)
    return runs
