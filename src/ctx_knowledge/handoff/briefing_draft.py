"""A briefing while it is being filled. briefing.py decides what is offered to it, and in which order."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from ctx_knowledge.handoff.briefing_text import Facts, Key, Piece, Section, as_text
from ctx_knowledge.handoff.entry_texts import excerpt_text, whole_text
from ctx_knowledge.handoff.fitting import Fitter
from ctx_knowledge.handoff.quoting import CITING, Detail, Pick, title_line
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.recall.index import Index, IndexedTheme
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item

_MOST_WARNINGS = 5
# The most of the budget that warnings may take.
_WARNINGS_SHARE = 0.15
# Once a whole text has not fitted, this many more are tried one by one.
_MOST_TRIED = 20

# Lengths, in bytes.
_LONGEST_TASK = 160
_LONGEST_OWNER = 40
_LONGEST_WARNING = 240
# What an excerpt adds to its text. An entry that is longer by less than this is cheaper whole.
_EXCERPT_FRAME = 150


class Draft:
    """Each `take_` method adds things of one sort, in order, until one does not fit.

    A `share` is the most of the whole budget that the call may use.
    """

    def __init__(self, index: Index, facts: Facts, known: Collection[str] = ()) -> None:
        self.fitter: Fitter[Key, Piece] = Fitter(lambda chosen: as_text(facts, chosen), facts.budget)
        self._index = index
        self._facts = facts
        self._known = known
        if facts.entries:
            self._take_lines("closing", [CITING])

    def count(self, section: Section) -> int:
        """How many pieces a section has so far."""
        return sum(key.section == section for key in self.fitter.chosen)

    def take_rules(self, share: float = 1) -> None:
        self._take_lines("constitution", [rule.text for rule in self._facts.rules], share)

    def take_warnings(self) -> None:
        warnings = [*self._facts.gaps, *self._facts.notes]
        lines = [shortened(warning, _LONGEST_WARNING) for warning in warnings[:_MOST_WARNINGS]]
        self._take_lines("warnings", lines, share=_WARNINGS_SHARE)

    def take_ranking(self, hits: Sequence[Pick]) -> None:
        self._take_lines("ranked", [hit.entry.id for hit in hits])

    def take_tasks(self, board: Board, tasks: Sequence[Item], share: float = 1) -> None:
        self._take_lines("tasks", [_task_line(board, task) for task in tasks], share)

    def take_themes(self, line_of: Callable[[IndexedTheme], str], share: float = 1) -> None:
        """A line for each theme, the outer ones first. It replaces the line that the theme had."""
        themes = sorted(self._index.themes, key=lambda theme: theme.slug.count("/"))
        pieces = (Piece(line_of(theme), group=theme.kind.plural) for theme in themes)
        self.fitter.take(((Key("themes", number), piece) for number, piece in enumerate(pieces)), share)

    def take_titles(self, section: Section, picks: Sequence[Pick], share: float = 1) -> None:
        """A title line for each entry that the section does not show yet."""
        new = [pick for pick in picks if Key(section, pick.entry.id) not in self.fitter.chosen]
        offers = (_offer(section, pick, title_line(pick), Detail.TITLE) for pick in new)
        self.fitter.take(offers, share)

    def take_texts(self, section: Section, picks: Sequence[Pick], most: int, share: float = 1) -> None:
        """Each entry whole, or as an excerpt if it is longer than `most` bytes."""
        self.fitter.take(self._texts(section, picks, most), share)

    def make_whole(self, besides: Collection[str] = ()) -> None:
        """Give the whole text of the entries that are only named or excerpted. One that is too long is passed over."""
        self.fitter.take(self._whole_texts(besides))
        for offer in islice(self._whole_texts(besides), _MOST_TRIED):
            self.fitter.take([offer])

    def _take_lines(self, section: Section, lines: Sequence[str], share: float = 1) -> None:
        """Add the lines after those that the section has already."""
        start = self.count(section)
        offers = ((Key(section, number), Piece(lines[number])) for number in range(start, len(lines)))
        self.fitter.take(offers, share)

    def _whole_texts(self, besides: Collection[str]) -> Iterator[tuple[Key, Piece]]:
        for key, piece in self.fitter.chosen.items():
            pick = piece.pick
            if pick is None or piece.detail is Detail.WHOLE:
                continue
            if pick.entry.id in self._known or pick.entry.id in besides:
                continue
            # The whole text replaces the piece, and so may use its room too.
            if pick.entry.size < self.fitter.room + len(piece.text):
                yield _offer(key.section, pick, whole_text(self._index, pick), Detail.WHOLE)

    def _texts(self, section: Section, picks: Sequence[Pick], most: int) -> Iterator[tuple[Key, Piece]]:
        for pick in picks:
            if pick.entry.id in self._known:
                continue
            shown = self.fitter.chosen.get(Key(section, pick.entry.id))
            if shown and shown.most >= most:
                continue
            if pick.entry.size <= most + _EXCERPT_FRAME:
                yield _offer(section, pick, whole_text(self._index, pick), Detail.WHOLE, most)
            else:
                yield _offer(section, pick, excerpt_text(self._index, pick, most), Detail.EXCERPT, most)


def _offer(section: Section, pick: Pick, text: str, detail: Detail, most: int = 0) -> tuple[Key, Piece]:
    key = Key(section, pick.entry.id)
    return key, Piece(text, pick=pick, detail=detail, most=most)


def _task_line(board: Board, task: Item) -> str:
    line = f"{task.id} {shortened(task.title, _LONGEST_TASK)}"
    owner = task.labels.get("owner")
    if task.in_progress and owner:
        return f"{line} (in progress, claimed by {shortened(owner, _LONGEST_OWNER)})"
    if task.in_progress:
        return f"{line} (in progress)"
    if not task.is_goal and not board.is_ready(task):
        return f"{line} (blocked)"
    return line
