"""What all borrowed places share: a file that cannot be read is a gap, and hides no other."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.gaps import Gap
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.places import Reading
from ctx_knowledge.project.errors import CtxError, as_refusal

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.borrowed.loan import Origin
    from ctx_knowledge.knowledge.borrowed.pages import BorrowedPage
    from ctx_knowledge.knowledge.page import Page


class BorrowedPlace:
    """A `Place` whose entries are read and never written.

    A path that cannot be read is still listed. The error's message stands in for its stamp and its text, and becomes
    its one gap. `basis` is whatever decides, besides a file's text, how the place reads that file.
    """

    def __init__(self, kind: Kind, path: Path, basis: object, origin: "Origin | None" = None) -> None:
        self.kind = kind
        self.path = path
        self.basis = basis
        self.origin = origin
        self._troubles: dict[str, CtxError] = {}

    @abstractmethod
    def _stamps(self) -> dict[str, str]: ...

    @abstractmethod
    def _text_of(self, path: Path) -> str: ...

    @abstractmethod
    def _parse(self, path: Path, text: str) -> "BorrowedPage": ...

    def files(self) -> list[str]:
        return list(self.stamps())

    def stamps(self) -> dict[str, str]:
        self._troubles.clear()
        stamps = {}
        try:
            stamps = self._stamps()
        except (CtxError, OSError) as error:
            self._note_trouble(self.path, error)
        for path, trouble in self._troubles.items():
            stamps[path] = trouble.message
        return stamps

    def stamps_of_targets(self) -> dict[str, str]:
        """No command moves an entry into a source."""
        return {}

    def text_of(self, path: Path) -> str:
        if str(path) not in self._troubles:
            try:
                return self._text_of(path)
            except (CtxError, OSError) as error:
                self._note_trouble(path, error)
        return self._troubles[str(path)].message

    def parse(self, path: Path, text: str) -> "BorrowedPage":
        from ctx_knowledge.knowledge.borrowed.pages import unread_page

        trouble = self._troubles.get(str(path))
        if trouble:
            return unread_page(self.kind, path, trouble)
        return self._parse(path, text)

    def page_at(self, path: Path) -> "BorrowedPage":
        return self.parse(path, self.text_of(path))

    def gaps(self, page: "Page") -> list[Gap]:
        from ctx_knowledge.knowledge.borrowed.pages import BorrowedPage

        assert isinstance(page, BorrowedPage)
        return page.gaps

    def theme_of(self, path: Path) -> str:
        return ""

    def read(self) -> Reading:
        reading = Reading(pages=[], theme_names={}, gaps=[])
        for path in self.files():
            page = self.page_at(Path(path))
            reading.pages.append(page)
            reading.gaps.extend(page.gaps)
        return reading

    def _note_trouble(self, path: Path | str, error: Exception) -> None:
        self._troubles[str(path)] = as_refusal(error)
