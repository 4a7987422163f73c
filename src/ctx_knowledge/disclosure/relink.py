"""Working out how to mend the links that moves have broken, and no others. Nothing here writes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.links import link_from, target_of, top_of
from ctx_knowledge.disclosure.moves import Moves
from ctx_knowledge.disclosure.neighbours import Neighbours
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import Gap, gap_for, unread_theme
from ctx_knowledge.knowledge.lint.damage import unclosed_block
from ctx_knowledge.knowledge.lint.duplicates import same_text
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.links import Link, definitions, destination_for, heading_anchor, labels_used, relative_links
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, blank_line, splice
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.options import option
from ctx_knowledge.results.themes import Mend

# What follows the file's name in a destination: a closing slash, a query, a fragment.
_AFTER_FILE = re.compile(r"/?(?:[#?].*)?\Z")


class Rewrite(NamedTuple):
    """A file outside the tree, with its text before and after its links are mended."""

    path: Path
    before: str
    after: str


@dataclass
class Relinking:
    """The new texts of the tree's `pages` and of `other_files`. `notes` say what was not looked at, or was left."""

    pages: dict[Path, str] = field(default_factory=dict)
    other_files: list[Rewrite] = field(default_factory=list)
    mends: list[Mend] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Fix(NamedTuple):
    """The edit that mends one link, and what the link said before."""

    edit: Edit
    old: str


class _Definition(NamedTuple):
    """A line `[label]: href "title"`, and the page that has it."""

    href: str
    title: str
    page: Path


def warn_of_links(moves: Moves) -> Relinking:
    """For a move that mends no links: a warning for each entry whose links may stop working."""
    defined = {path: definitions(moves.tree.pages[path].text) for path in moves.leaving}
    notes = []
    for entry, destination in moves.destinations.items():
        origin = moves.tree.root.links_start(entry.path)
        goes_from_inbox_to_root = origin != entry.path and origin == destination
        if goes_from_inbox_to_root:  # Its links were written for the root.
            continue
        at_risk = ", ".join(_links_at_risk(entry, origin, destination, defined[entry.path]))
        if at_risk and not moves.is_removed(entry):
            notes.append(f'"{entry.title}" moves verbatim, with links that may need {option("relink")}: {at_risk}')
    return Relinking(notes=notes)


def _links_at_risk(entry: Entry, origin: Path, destination: Path, defined: dict[str, dict[str, str]]) -> Iterator[str]:
    """The links that depend on the entry's folder or on its page, which has the definitions `defined`."""
    for link in relative_links(entry.text):
        if destination.parent != origin.parent or not link.path:
            yield link.typed
    if defined:
        for label in sorted(labels_used(entry.text, defined)):
            yield f"[{label.lower()}]"


def plan_relinking(tree: Tree, moves: Moves) -> Relinking:
    """Mend links in and into `tree`, which is as `moves` leave it. With no moves, origins are inferred."""
    neighbours = Neighbours(tree.root)
    linker = _Linker(tree, moves, neighbours)
    relinking = Relinking()
    for path, page in tree.pages.items():
        if path in tree.inbox:  # Its links are written as for the root, and are mended once it has left.
            continue
        fixes = linker.fixes_for_page(page)
        if fixes:
            relinking.pages[path] = splice(page.text, [fix.edit for fix in fixes])
            relinking.mends += _described(fixes, path, page.outline)

    for path, text in neighbours.texts():
        fixes = linker.fixes_for_text(path, text, origins=[path])
        if fixes:
            mended = splice(text, [fix.edit for fix in fixes])
            relinking.other_files.append(Rewrite(path, text, mended))
            relinking.mends += _described(fixes, path, Outline(text))

    relinking.notes += [f"some links were not checked: {gap}" for gap in _unseen(tree)]
    relinking.notes += linker.notes + neighbours.notes
    return relinking


def _unseen(tree: Tree) -> Iterator[Gap]:
    """Where links, or the headings that they lead to, may be out of sight."""
    for path, page in tree.pages.items():
        yield from map(gap_for, unclosed_block(page.outline, path))
    for link in tree.links:
        if link.path not in tree.pages:
            yield unread_theme(link.name, link.path)


def _described(fixes: list[_Fix], path: Path, outline: Outline) -> list[Mend]:
    shown = place(path)
    mends = []
    for edit, old in fixes:
        line = outline.line_of(edit.start)
        mends.append(Mend(path=shown, line=line, old=old, new=edit.text.strip()))
    return mends


class _Linker:
    """Finds what each broken link should say. An origin is a page on which a link may have been written."""

    def __init__(self, tree: Tree, moves: Moves, neighbours: Neighbours) -> None:
        self._tree = tree
        self._top = top_of(tree.root)
        self._neighbours = neighbours
        self._successors = moves.deleted
        self._moved = {entry.key: entry for entry in moves.destinations}
        self.notes: list[str] = []

    def fixes_for_page(self, page: Page) -> list[_Fix]:
        entries = {entry.start: entry for entry in page.entries}
        guesses = self._possible_origins(page.path)
        fixes = []
        for span in page.spans:
            if span.role == "themes":
                continue
            text = page.text[span.start : span.end]
            if span.start in entries:
                fixes += self._fixes_for_entry(entries[span.start], guesses)
            elif span.heading:
                fixes += self.fixes_for_text(page.path, text, guesses, offset=span.start)
            else:
                fixes += self.fixes_for_text(page.path, text, [page.path], offset=span.start)
        return [*fixes, *self._missing_definitions(page)]

    def fixes_for_text(self, path: Path, text: str, origins: Sequence[Path], offset: int = 0) -> list[_Fix]:
        """The fixes for some text that starts at `offset` in the file at `path`."""
        destinations: dict[str, str] = {}

        def needs_mending(link: Link) -> bool:
            if link.typed not in destinations:
                destinations[link.typed] = self._destination(link, path, origins)
            return destinations[link.typed] != link.typed

        fixes = []
        for link in relative_links(text, needs_mending):
            edit = Edit(offset + link.start, offset + link.end, destinations[link.typed])
            fixes.append(_Fix(edit, link.typed))
        return fixes

    def _fixes_for_entry(self, entry: Entry, guesses: list[Path]) -> list[_Fix]:
        original = self._moved.get(entry.key)
        if original is None:
            origins = guesses
        elif same_text(original, entry):
            origins = [self._tree.root.links_start(original.path)]
        else:  # An interrupted run has mended this copy already.
            origins = [entry.path]

        fixes = []
        for fix in self.fixes_for_text(entry.path, entry.text, origins, offset=entry.start):
            if fix.edit.start < entry.heading.end:
                self.notes.append(f"{entry.place}: {fix.old} is left broken: a new heading would change the id")
            else:
                fixes.append(fix)
        return fixes

    def _possible_origins(self, page: Path) -> list[Path]:
        """The pages that an entry may have come from, since that is not recorded: those above this one, or a theme."""
        folder = self._tree.root.folder
        # Only the folder matters to a relative link, so these two stand for every theme at their depth.
        any_theme = folder / "theme.md"
        any_nested_theme = folder / "theme" / "nested.md"
        return [*self._tree.pages_above(page), any_theme, any_nested_theme]

    def _destination(self, link: Link, page: Path, origins: Sequence[Path]) -> str:
        """What `link` on `page` should say. It stays as typed if it works, or if what it meant is not clear."""
        target = self._meant_by(link, origins)
        if self._tree.root.holds(target):
            target = self._present_place(target, link.fragment)
        if target == target_of(link, page, self._top) or not self._exists(target):
            return link.typed

        if link.is_rooted:
            path = "/" + Path(os.path.relpath(target, self._top)).as_posix()
        elif target == page and link.fragment:
            path = ""
        else:
            path = link_from(page, target)
        rest: str = _AFTER_FILE.findall(link.typed)[0]
        return destination_for(path) + rest

    def _meant_by(self, link: Link, origins: Sequence[Path]) -> Path:
        """The link's target from the first origin at which it leads to a file."""
        targets = [target_of(link, origin, self._top) for origin in origins]
        for target in targets:
            if self._exists(target):
                return target
        return targets[0]

    def _present_place(self, page: Path, fragment: str) -> Path:
        """The page that now holds the heading `fragment`, or what `page` held."""
        holders = self._pages_by_anchor.get(fragment.lower(), [])
        if len(holders) == 1 and holders[0] != page:
            return holders[0]
        return self._successors.get(page, page)

    def _exists(self, path: Path) -> bool:
        if path in self._tree.pages:
            return True
        return path not in self._successors and self._neighbours.has(path)

    def _missing_definitions(self, page: Page) -> Iterator[_Fix]:
        """Add the definitions that the page's reference links lack. They go above the entries, which stay the same."""
        if not self._definitions:
            return
        labels: set[str] = set()
        for entry in page.entries:
            labels |= labels_used(entry.text, self._references)
        if not labels:
            return
        labels -= definitions(page.text).keys()

        end = page.spans[0].end
        padding = blank_line(page.preamble, page.ending)
        for label in sorted(labels):
            line = self._definition_line(label, page.path)
            edit = Edit(end, end, padding + line + page.ending * 2)
            yield _Fix(edit, old=f"[{label.lower()}]")
            padding = ""

    def _definition_line(self, label: str, page: Path) -> str:
        href, title, origin = self._definitions[label]
        is_relative = bool(relative_links(f"[a]({href})"))
        if is_relative:
            href = self._destination(Link(0, 0, href), page, [origin])
        line = f"[{label.lower()}]: {href or '<>'}"
        if title:
            escaped = re.sub(r'(["\\])', r"\\\1", title)
            line += f' "{escaped}"'
        return line

    @cached_property
    def _pages_by_anchor(self) -> Mapping[str, list[Path]]:
        holders = defaultdict(list)
        for path, page in self._tree.pages.items():
            for anchor in {heading_anchor(heading.text) for heading in page.outline.headings}:
                holders[anchor].append(path)
        return holders

    @cached_property
    def _definitions(self) -> dict[str, _Definition]:
        """Each label that a page defines. The root's definition wins over a theme's."""
        found: dict[str, _Definition] = {}
        for path, page in self._tree.pages.items():
            for label, defined in definitions(page.text).items():
                found.setdefault(label, _Definition(defined["href"], defined["title"], path))
        return found

    @cached_property
    def _references(self) -> dict[str, dict[str, str]]:
        """The definitions, in the form that the Markdown parser takes."""
        return {label: {"href": href, "title": title} for label, (href, title, _) in self._definitions.items()}
