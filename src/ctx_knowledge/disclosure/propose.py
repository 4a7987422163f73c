"""Drafting a plan. Offline and deterministic; the result is for a person or an agent to improve."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ctx_knowledge.disclosure.grouping import Known, cohesion, group, likeness, theme_scores
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.naming import Namer
from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan, pick_of
from ctx_knowledge.disclosure.themes import adopt, siblings, unused_path
from ctx_knowledge.disclosure.vectors import Vectors, spaces_for
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.copies import half_done_moves
from ctx_knowledge.knowledge.cuts import Run, mostly_keyed, runs_in
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.tree import MAX_DEPTH, Tree
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import size_of
from ctx_knowledge.project.locate import project_around
from ctx_knowledge.project.progress import reporter
from ctx_knowledge.project.text import clipped

MOST_THEMES = 30
# Leaves room for later themes, and keeps a root of full-length bullets under 8 KB.
_MOST_AT_FIRST = 24
_SMALLEST_NEW_THEME = 3
# A lead over the runner-up, in standard deviations, below which an assignment is marked as uncertain.
_CLEAR_LEAD = 1.0
_CLOSER_THAN_ANY_THEME = 2.5


class Proposal(NamedTuple):
    """`held` says why each entry that the plan leaves staged was left."""

    plan: Plan
    held: list[Finding]


def propose(tree: Tree, page: Path, *, everything: bool = False) -> Proposal:
    """A plan for the staging of `page`, and for any theme below it that has outgrown the ceiling."""
    if page in tree.themes and tree.themes[page].depth == MAX_DEPTH:
        message = f"this theme is at the limit of {MAX_DEPTH} levels"
        raise CtxError(message, "move entries to one higher up with `ctx theme move`", page)
    drafter = _Drafter(tree)
    staged = drafter.rows_on(page)
    held = [] if everything else [doubt for row in staged for doubt in drafter.runs[row].doubts]
    rows = [row for row in staged if everything or not drafter.runs[row].doubts]
    assignments = drafter.assignments(page, rows, parent="")
    return Proposal(Plan(tree.root.kind, tuple(assignments)), held)


class _Share(NamedTuple):
    """The rows that one theme is to get, each with its other choices and whether it is in doubt."""

    path: Path
    rows: dict[int, tuple[tuple[str, ...], bool]]


class _Drafter:
    """Works on rows: one for each run of entries in the tree, then one for each theme's name and gist."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._placed = tree, 0
        self._moves = Moves(tree)
        self._half_done = half_done_moves(tree)
        for copy in self._half_done.values():
            adopt(self._moves, copy.path)
        keyed = mostly_keyed(tree)
        self.runs = [run for page in tree.pages.values() for run in runs_in(page, keyed)]
        self._rows_by_page: dict[Path, list[int]] = {}
        for row, run in enumerate(self.runs):
            if run.entries[0] not in self._half_done:
                self._rows_by_page.setdefault(run.entries[0].path, []).append(row)
        listings = {path: self._listing(path) for path in (*tree.themes, *self._moves.listings)}
        self._label_rows = {path: len(self.runs) + index for index, path in enumerate(listings)}
        self._themes_by_page: dict[Path, list[Path]] = {}
        for path in listings:
            self._themes_by_page.setdefault(tree.parent_of(path), []).append(path)
        self._documents = [*map(_document, self.runs), *listings.values()]

    @cached_property
    def _spaces(self) -> list[Vectors]:
        root = self._tree.root
        return spaces_for(project_around(root.path, root.settings), self._documents)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self._documents[: len(self.runs)])

    def rows_on(self, page: Path) -> list[int]:
        return self._rows_by_page.get(page, [])

    def assignments(self, page: Path, rows: list[int], parent: str) -> Iterator[Assignment]:
        """Share `rows` among the themes of `page`, and go on into each theme that cannot hold its share."""
        among = [*rows, *(row for child in self._children(page) for row in self._rows_under(child))]
        for path, placed in self._shares(page, rows, among):
            handed_down = self._handed_down(path, list(placed))
            picks = [] if handed_down else [pick for row in placed for pick in self._picks(row, *placed[row])]
            self._placed += len(picks)
            reporter.get()("Grouping", self._placed, max(self._placed, len(self.rows_on(self._tree.root.path))))
            picks += [pick_of(entry) for entry, copy in self._half_done.items() if copy.path == path]
            slug_path = f"{parent}/{path.stem}" if parent else path.stem
            below = list(self.assignments(path, handed_down, slug_path)) if self._children(path) or handed_down else []
            if picks or below:
                gist, suggestion = self._gist(path, list(placed), among)
                yield Assignment(self._listing(path).name, path.stem, gist, tuple(picks), parent, suggestion)
                yield from below

    def _shares(self, page: Path, rows: list[int], among: list[int]) -> list[_Share]:
        """Existing themes come first. A theme file holds entries of one heading level."""
        shares = {path: _Share(path, {}) for path in self._children(page)}
        for level in sorted({self._level(row) for row in rows}):
            unplaced = [row for row in rows if self._level(row) == level]
            fitting = [path for path, share in shares.items() if self._takes(share, level)]
            room = MOST_THEMES - len(shares)
            groups = self._misfits(unplaced, fitting, room) if fitting else self._first_groups(page, unplaced)
            apart = {row for members in groups for row in members}
            for row, (ranking, uncertain) in self._rank(unplaced, fitting).items():
                others = [path.stem for path in ranking]
                if row not in apart:
                    shares[ranking[0]].rows[row] = (tuple(others[1:3]), uncertain)
            for members in groups:
                taken = {name.casefold() for name in siblings(self._moves, page).values()}
                name = self._namer.name(members, among, taken | {self._listing(page).name.casefold()})
                path = unused_path(self._moves, page, name)
                self._moves.listings[path] = Listing(name, "")
                nearest = self._rank(members, fitting)
                choices = {row: tuple(other.stem for other in nearest[row][0][:2]) for row in nearest}
                shares[path] = _Share(path, {row: (choices.get(row, ()), False) for row in members})
        return list(shares.values())

    def _rank(self, rows: list[int], themes: list[Path]) -> dict[int, tuple[list[Path], bool]]:
        """For each row its three best themes, and whether the first is in doubt."""
        if not themes:
            return {}
        known = [self._known(path) for path in themes]
        scores = np.round(theme_scores(self._spaces, rows, known), 4)
        unrelated = likeness(self._spaces[0], rows, known).max(axis=1) == 0
        ranked = {}
        for row, fit, no_word_shared in zip(rows, scores, unrelated, strict=True):
            best = np.argsort(-fit, kind="stable")[:3]
            close = len(best) > 1 and fit[best[0]] - fit[best[1]] < _CLEAR_LEAD
            ranked[row] = ([themes[index] for index in best], bool(close or no_word_shared))
        return ranked

    def _first_groups(self, page: Path, rows: list[int]) -> list[list[int]]:
        count = round(math.sqrt(len(rows)))
        if page != self._tree.root.path:
            # Enough groups to leave each room to grow, or the next digest would nest them again.
            ceiling = self._tree.root.settings.theme_page_byte_ceiling or math.inf
            count = max(count, 2, math.ceil(2 * sum(map(self._size, rows)) / ceiling))
        return group(self._spaces, rows, min(count, len(rows), _MOST_AT_FIRST))

    def _misfits(self, rows: list[int], themes: list[Path], room: int) -> list[list[int]]:
        """The groups that are far more like each other than like any theme, and unlike every theme."""
        if len(rows) < _SMALLEST_NEW_THEME or room < 1:
            return []
        words, known = self._spaces[0], [self._known(path) for path in themes]
        usual = [cohesion(words, theme.members) for theme in known if len(theme.members) > 1]
        bar = 0.6 * float(np.median(usual)) if usual else math.inf
        misfits = []
        for members in group(self._spaces, rows, min(round(math.sqrt(len(rows))), _MOST_AT_FIRST)):
            fit = float(likeness(words, members, known).mean(axis=0).max())
            if (
                len(members) >= _SMALLEST_NEW_THEME
                and fit < bar
                and cohesion(words, members) >= _CLOSER_THAN_ANY_THEME * fit
            ):
                misfits.append(members)
        return misfits[:room]

    def _handed_down(self, path: Path, arriving: list[int]) -> list[int]:
        """The rows that a theme passes on to themes of its own, because it has some or is too heavy."""
        own = self.rows_on(path)
        page = self._tree.pages.get(path)
        size = size_of(page.text if page else self._listing(path).name) + sum(map(self._size, arriving)) + 8
        heavy = 0 < self._tree.root.settings.theme_page_byte_ceiling < size
        if heavy and len(own) + len(arriving) > 1 and self._tree.slug_of(path).count("/") + 1 < MAX_DEPTH:
            return [*own, *arriving]
        return arriving if self._children(path) else []

    def _gist(self, path: Path, arriving: list[int], among: list[int]) -> tuple[str, str]:
        """The gist, and for one that someone wrote, what might be added to it."""
        name, gist = self._listing(path)
        if gist and path in self._tree.themes:
            return gist, self._namer.gist(arriving, among, f"{name} {gist}", 60) if arriving else ""
        rows = [*self._rows_under(path), *arriving]
        fallback = clipped(self._documents[rows[0]][0], GIST_CEILING) if rows else ""
        return (rows and self._namer.gist(rows, among)) or fallback or name, ""

    def _picks(self, row: int, alternatives: tuple[str, ...], uncertain: bool) -> Iterator[Pick]:
        for entry in self.runs[row].entries:
            yield pick_of(entry)._replace(tail=bool(entry.tail), alternatives=alternatives, uncertain=uncertain)

    def _children(self, page: Path) -> list[Path]:
        return self._themes_by_page.get(page, [])

    def _rows_under(self, page: Path) -> list[int]:
        return [*self.rows_on(page), *(row for child in self._children(page) for row in self._rows_under(child))]

    def _known(self, path: Path) -> Known:
        return Known(self._rows_under(path), self._label_rows[path])

    def _listing(self, path: Path) -> Listing:
        return self._moves.listing_of(path) or Listing("", "")

    def _takes(self, share: _Share, level: int) -> bool:
        rows = [*self._rows_under(share.path), *share.rows]
        return share.path in self._label_rows and (not rows or self._level(rows[0]) == level)

    def _level(self, row: int) -> int:
        return self.runs[row].entries[0].heading.level

    def _size(self, row: int) -> int:
        return sum(size_of(entry.text + entry.tail) + 4 for entry in self.runs[row].entries)


def _document(run: Run) -> tuple[str, str]:
    first, *rest = run.entries
    return first.title, first.body + "".join(entry.text for entry in rest)
