"""Fitting an answer to a budget. Briefings, packets and hooks' replies all go through here.

The caller offers pieces, the most needed first. The fitter measures the real output after each offer, so no
heading, escape or note about what is missing can take the answer over its budget.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from ctx_knowledge.project.encoding import size_of, tokens_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.options import option

BYTES_A_TOKEN = 4
# Most offers are shorter than this, and so are measured once.
_FIRST_BATCH = 16

Key = TypeVar("Key", bound=Hashable)
Piece = TypeVar("Piece")


class Fitter(Generic[Key, Piece]):
    """`chosen` holds the pieces taken so far. A piece replaces an earlier one with its key, and keeps its place.

    Each take makes a new `chosen`, so offers may be drawn from the old one while they are taken.
    """

    def __init__(self, render: Callable[[Mapping[Key, Piece]], str], budget: int) -> None:
        self.chosen: dict[Key, Piece] = {}
        self._render = render
        self._most = budget * BYTES_A_TOKEN
        self._size = size_of(render(self.chosen))
        if self._size > self._most:
            # A larger budget may take more digits to print.
            least = tokens_in(self._size) + 2
            raise CtxError(
                f"even the shortest answer is over {budget} tokens", f"give {option('budget')} {least} or more"
            )

    @property
    def room(self) -> int:
        """The bytes that are still free."""
        return self._most - self._size

    def take(self, offers: Iterable[tuple[Key, Piece]], share: float = 1) -> None:
        """Take pieces in order until one does not fit. Together they add at most `share` of the whole budget."""
        limit = min(self._most, self._size + int(share * self._most))
        remaining = iter(offers)
        batch = list(islice(remaining, _FIRST_BATCH))
        while batch and self._take_all(batch, limit):
            batch = list(islice(remaining, 2 * len(batch)))
        # What is left of the batch is too much, so halve it until the piece that does not fit is found.
        while len(batch) > 1:
            middle = len(batch) // 2
            if self._take_all(batch[:middle], limit):
                batch = batch[middle:]
            else:
                batch = batch[:middle]

    def _take_all(self, batch: list[tuple[Key, Piece]], limit: int) -> bool:
        trial = self.chosen | dict(batch)
        size = size_of(self._render(trial))
        if size > limit:
            return False
        self.chosen = trial
        self._size = size
        return True
