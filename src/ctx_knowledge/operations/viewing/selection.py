"""Which entries are on the page, and which of them are anchored to a task or a file."""

from collections.abc import Iterable

from ctx_knowledge.handoff.packet import Bounds
from ctx_knowledge.recall.evidence import Found, Question
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.router import Router
from ctx_knowledge.results.view import Known


class Selection:
    """A page is for passing on, so it has the user's `personal` entries only if they were asked for.

    `numbers` has the place in `entries` of each row.
    """

    def __init__(self, index: Index, *, personal: bool = False) -> None:
        self.index = index
        self.entries = index.entries()
        self.gaps = index.gaps
        if not personal:
            self.entries = [entry for entry in self.entries if not entry.is_personal]
            self.gaps = [gap for gap in self.gaps if gap not in index.personal_gaps]
        self.numbers = {entry.row: number for number, entry in enumerate(self.entries)}
        self._router = Router(index, self.entries, Bounds().limit)

    def known(self, question: Question) -> Known:
        routed = self._router.route(question)
        found = [(self.numbers[row], reasons) for row, reasons in routed.found]
        return Known(found=found, omitted=routed.omitted, withheld=routed.withheld)

    def numbered(self, hits: Iterable[Found]) -> list[tuple[int, list[str]]]:
        """Each of these entries that is on the page, with its reasons."""
        shown = [hit for hit in hits if hit.entry.row in self.numbers]
        return [(self.numbers[hit.entry.row], list(map(str, hit.reasons))) for hit in shown]
