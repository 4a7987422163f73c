"""Drafting a plan. Offline and deterministic; the result is for a person or an agent to improve."""

import math
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.disclosure.excerpts import excerpt_of
from ctx_knowledge.disclosure.fold import unfinished_folds
from ctx_knowledge.disclosure.grouping import Known, group, misfits, overlaps, rank_other_groups, rank_themes
from ctx_knowledge.disclosure.moves import Listing, Moves
from ctx_knowledge.disclosure.naming import Namer
from ctx_knowledge.disclosure.plan import Assignment, Pick, Plan, pick_of, placeholder, slug_path
from ctx_knowledge.disclosure.rows import TreeRows
from ctx_knowledge.disclosure.themes import ThemeNames, adopt
from ctx_knowledge.disclosure.vectors import Vectors, spaces_for
from ctx_knowledge.knowledge.bullets import GIST_CEILING
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.tree import MAX_DEPTH, Tree
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import project_around
from ctx_knowledge.project.progress import reporter
from ctx_knowledge.project.text import clipped

MOST_THEMES = 30
# Leaves room for later themes, and keeps a root of full-length bullets under 8 KB.
_MOST_AT_FIRST = 24
_ALTERNATIVES = 2
_SUGGESTION_BYTES = 60
# An allowance, in bytes, for the marks around a new page's title.
_TITLE_PADDING = 8


class Proposal(NamedTuple):
    """`held` says why each entry that the plan leaves staged was left."""

    plan: Plan
    held: list[Finding]


def propose(tree: Tree, page: Path, removed: Set[str] = frozenset(), *, everything: bool = False) -> Proposal:
    """A plan for the entries of `page`, and for any theme below it that has outgrown the size ceiling.

    A heading that may be only a section of the entry before it is held back, unless `everything` is set.
    """
    if page in tree.themes and tree.themes[page].depth == MAX_DEPTH:
        message = f"this theme is at the limit of {MAX_DEPTH} levels"
        raise CtxError(message, "move entries to one higher up with `ctx theme move`", page)

    moves = Moves(tree, removed)
    drafter = _Drafter(moves)
    held = _removed_on(moves, page)
    rows = []
    for row in drafter.rows.on(page):
        doubts = drafter.rows.runs[row].doubts
        if doubts and not everything:
            held += doubts
        else:
            rows.append(row)

    assignments = list(drafter.assignments(page, rows, parent=""))
    plan = Plan(tuple(drafter.with_overlaps(assignments)))
    return Proposal(plan, held)


def _removed_on(moves: Moves, page: Path) -> list[Finding]:
    """A finding for each removed entry that is back on `page`. It gives the id, and never the title."""
    findings = []
    remedy = "`ctx validate` says what to do"
    for staging_page in moves.tree.staging_pages(page):
        for entry in staging_page.staging:
            if moves.is_removed(entry):
                message = f"{entry.id} was removed, and is back"
                findings.append(Finding("removed-entry", staging_page.path, entry.line, message, remedy))
    return findings


class _Choice(NamedTuple):
    """The slugs of the other themes that a row might go to, and whether its own is in doubt."""

    alternatives: tuple[str, ...] = ()
    uncertain: bool = False


# The rows that each theme is to get.
_Shares = dict[Path, dict[int, _Choice]]


class _Drafter:
    """Shares entries out among themes, and makes new themes where none suits them.

    `among` is always the rows that a new name or gist should tell its own entries apart from.
    """

    def __init__(self, moves: Moves) -> None:
        tree = moves.tree
        self._tree = tree
        self._moves = moves
        self._planned: dict[Path, list[int]] = {}
        """The rows that end up in each theme."""
        self._placed = 0

        # An entry that an interrupted fold left behind goes on to the theme that has its copy.
        unfinished = unfinished_folds(tree)
        self._resumed: dict[Path, list[Pick]] = {}
        for staged, folded in unfinished.items():
            adopt(moves, folded.path)
            if not moves.is_removed(staged):
                self._resumed.setdefault(folded.path, []).append(pick_of(staged))
        self._names = ThemeNames(moves)

        self.rows = TreeRows(moves, resumed=unfinished)

    def assignments(self, page: Path, rows: list[int], parent: str) -> Iterator[Assignment]:
        """Share `rows` among the themes of `page`, and go on into each theme that cannot hold its share."""
        among = rows + self.rows.below(page)
        for path, share in self._shares(page, rows, among).items():
            arriving = list(share)
            handed_down = self._handed_down(path, arriving)

            picks = []
            if share and not handed_down:
                self._planned[path] = arriving
                picks = self._picks(share)
            picks += self._resumed.get(path, [])

            below = list(self.assignments(path, handed_down, parent=slug_path(parent, path.stem)))
            if not picks and not below:
                continue
            yield Assignment(
                theme=self.rows.listing(path).name,
                slug=path.stem,
                gist=self._gist(path, arriving, among),
                entries=tuple(picks),
                parent=parent,
                suggestion=self._suggestion(path, arriving, among),
            )
            yield from below

    def with_overlaps(self, assignments: list[Assignment]) -> Iterator[Assignment]:
        """The assignments, with each entry pointing at any others in the tree that say much the same."""
        alike = self._overlapping_ids()
        for assignment in assignments:
            picks = [pick._replace(overlaps=alike.get(pick.id, ())) for pick in assignment.entries]
            yield assignment._replace(entries=tuple(picks))

    def _overlapping_ids(self) -> dict[str, tuple[str, ...]]:
        if not self._planned:
            return {}
        planned = set[int]().union(*self._planned.values())

        # Only rows near each other are compared, so list them theme by theme, as they will be after the move.
        rows = []
        for path in dict.fromkeys([*self._planned, *self.rows.by_page]):
            rows += self._planned.get(path, [])
            rows += [row for row in self.rows.on(path) if row not in planned]

        alike = {}
        for row, others in overlaps(self._spaces[0], rows, wanted=planned).items():
            alike[self.rows.id(row)] = tuple(map(self.rows.id, others))
        return alike

    def _shares(self, page: Path, rows: list[int], among: list[int]) -> _Shares:
        """The rows that each theme of `page` is to get, existing themes first."""
        existing = self.rows.themes_of(page)
        shares: _Shares = {path: {} for path in existing}
        # A theme file holds entries of one heading level only, so each level is shared out alone.
        for level, unplaced in self._by_level(rows):
            themes = [path for path in existing if self._takes(path, shares[path], level)]
            if not themes:
                shares |= self._first_themes(page, unplaced, among)
                continue
            for misfit in self._share_among(themes, unplaced, shares):
                path = self._new_theme(page, list(misfit), among)
                shares[path] = misfit
        return shares

    def _by_level(self, rows: list[int]) -> list[tuple[int, list[int]]]:
        """Each heading level, from the highest, with its rows."""
        by_level: dict[int, list[int]] = {}
        for row in rows:
            by_level.setdefault(self.rows.level(row), []).append(row)
        return sorted(by_level.items())

    def _share_among(self, themes: list[Path], rows: list[int], shares: _Shares) -> list[dict[int, _Choice]]:
        """Add each row to the share of its best theme. The groups that fit no theme are returned instead."""
        known = [Known(self.rows.on_or_below(path), self.rows.label_of[path]) for path in themes]
        room = MOST_THEMES - len(shares)
        groups = []
        if room > 0:
            wanted = min(_usual_count(rows), _MOST_AT_FIRST)
            groups = misfits(self._spaces, rows, known, wanted)[:room]
        apart = set[int]().union(*groups)
        choices = {}
        for row, ranking in zip(rows, rank_themes(self._spaces, rows, known), strict=True):
            best = [themes[index] for index in ranking.best]
            slugs = tuple(path.stem for path in best)
            if row in apart:
                choices[row] = _Choice(alternatives=slugs[:_ALTERNATIVES])
            else:
                shares[best[0]][row] = _Choice(alternatives=slugs[1:], uncertain=ranking.uncertain)

        new_shares = []
        for members in groups:
            new_shares.append({row: choices[row] for row in members})
        return new_shares

    def _first_themes(self, page: Path, rows: list[int], among: list[int]) -> _Shares:
        """New themes for a page that has none."""
        groups = group(self._spaces, rows, count=self._count_of_first_themes(page, rows))
        paths = [self._new_theme(page, members, among) for members in groups]
        rankings = rank_other_groups(self._spaces, groups)

        shares: _Shares = {path: {} for path in paths}
        for path, members in zip(paths, groups, strict=True):
            for row in members:
                others, uncertain = rankings[row]
                if uncertain:
                    slugs = tuple(paths[index].stem for index in others)
                    shares[path][row] = _Choice(alternatives=slugs, uncertain=True)
                else:  # Other choices would only be more to read.
                    shares[path][row] = _Choice()
        return shares

    def _count_of_first_themes(self, page: Path, rows: list[int]) -> int:
        wanted = _usual_count(rows)
        if page != self._tree.root.path:
            # Enough groups to leave each half empty, or the next digest would nest them again.
            ceiling = self._tree.root.settings.theme_page_byte_ceiling or math.inf
            half_empty = math.ceil(2 * self.rows.size(rows) / ceiling)
            wanted = max(wanted, 2, half_empty)
        return min(wanted, len(rows), _MOST_AT_FIRST)

    def _new_theme(self, page: Path, members: list[int], among: list[int]) -> Path:
        """Give a group a name and a file."""
        taken = {*self._names.under(page).by_name, self.rows.listing(page).name.casefold()}
        candidates = chain(self._namer.names(members, among), map(placeholder, count(1)))
        name = next(name for name in candidates if name.casefold() not in taken)

        path = self._names.unused_path(page, name)
        self._moves.listings[path] = Listing(name, gist="")
        self._names.add(path, name)
        return path

    def _handed_down(self, path: Path, arriving: list[int]) -> list[int]:
        """The rows that a theme passes on to themes of its own, because it would be too large or has some already."""
        own = self.rows.on(path)
        depth = self._tree.slug_of(path).count("/") + 1
        can_split = len(own) + len(arriving) > 1 and depth < MAX_DEPTH
        if can_split and self._would_be_too_large(path, arriving):
            return own + arriving
        if self.rows.themes_of(path):
            return arriving
        return []

    def _would_be_too_large(self, path: Path, arriving: list[int]) -> bool:
        ceiling = self._tree.root.settings.theme_page_byte_ceiling
        text = self._tree.text_of(path)
        if text is None:
            text = self.rows.listing(path).name
        return 0 < ceiling < size_of(text) + _TITLE_PADDING + self.rows.size(arriving)

    def _gist(self, path: Path, arriving: list[int], among: list[int]) -> str:
        """The gist that a theme has already, or else one drafted from its entries."""
        name, gist = self.rows.listing(path)
        if gist and path in self._tree.themes:
            return gist
        rows = self.rows.on_or_below(path) + arriving
        if not rows:
            return name
        first_title = clipped(self.rows.documents[rows[0]].title, GIST_CEILING)
        return self._namer.gist(rows, among) or first_title or name

    def _suggestion(self, path: Path, arriving: list[int], among: list[int]) -> str:
        """What might be added to a gist that is kept."""
        name, gist = self.rows.listing(path)
        if not arriving or not gist or path not in self._tree.themes:
            return ""
        return self._namer.gist(arriving, among, said=f"{name} {gist}", most=_SUGGESTION_BYTES)

    def _picks(self, share: dict[int, _Choice]) -> list[Pick]:
        """A line of the plan for each entry of a share. This also reports the draft's progress."""
        picks = []
        for row, (alternatives, uncertain) in share.items():
            for entry in self.rows.runs[row].entries:
                pick = pick_of(entry)._replace(
                    tail=bool(entry.tail),
                    excerpt=excerpt_of(entry.title, self.rows.without_removed_titles(entry.prose)),
                    alternatives=alternatives,
                    uncertain=uncertain,
                )
                picks.append(pick)
        self._placed += len(picks)
        total = max(self._placed, len(self.rows.on(self._tree.root.path)))
        reporter.get()("Grouping", self._placed, total)
        return picks

    @cached_property
    def _spaces(self) -> list[Vectors]:
        root = self._tree.root
        return spaces_for(project_around(root.path, root.settings), self.rows.documents)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self.rows.documents[: len(self.rows.runs)])

    def _takes(self, theme: Path, share: dict[int, _Choice], level: int) -> bool:
        """Whether a theme is empty so far, or holds entries of this heading level."""
        rows = [*self.rows.on_or_below(theme), *share]
        return not rows or self.rows.level(rows[0]) == level


def _usual_count(rows: list[int]) -> int:
    """How many groups to make of some rows: about as many as each group then has members."""
    return round(math.sqrt(len(rows)))
