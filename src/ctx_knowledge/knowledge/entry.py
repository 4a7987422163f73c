"""An entry: a span of a page, and what can be read from it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ctx_knowledge.knowledge.borrowed.loan import Loan, Origin
from ctx_knowledge.knowledge.identity import date_in, hashed_id, is_keyed, number_in
from ctx_knowledge.knowledge.kinds import DECISION, Kind
from ctx_knowledge.knowledge.records.standing import RETIRED, Standing, standing_at_top
from ctx_knowledge.markdown.fields import Field, split_all, trailing_fields
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import content_end
from ctx_knowledge.project.errors import place

if TYPE_CHECKING:
    from ctx_knowledge.results.entries import PlacedEntry

FIELD_NAMES = frozenset(
    {
        "Id",
        "Replaces",
        "From",
        "Surface",
        "Tags",
        "Stale",
        "Checked",
        "Dismissed",
        "Imported",
        "Session",
        "Branch",
        "Commit",
    }
)
ID_PATTERN = r"(?i)\b[LDC]-[a-z0-9]+"
_STATUS_LABEL = r"(?:[-*+] +)?\*\*Status(?:\*\*:?|:\*\*)|#{3,} Status"
_SUPERSEDED_MARK = r"(?i)(?<![^\r\n])~~Superseded"
_RETIRED_STATUS = rf"(?i)(?<![^\r\n])(?:{_STATUS_LABEL})[\s*_~`]*(?:Superseded|Deprecated)"


# A page may have thousands, and frozen ones are slow to make. So the type checker is what keeps one from changing.
@dataclass(eq=False, slots=True)
class Entry:
    """One learning, decision or section of conventions.

    Its text runs from its heading to `end`. Any `#` sections that follow, up to `tail_end`, are its tail: they may be
    part of it. Two entries with the same `key` are copies of one.

    An entry with a `loan` is borrowed from a source or another project, and is never written. If it is a record, such
    as an ADR, `outline` holds the record reworded as an entry, and not the text of its file.
    """

    kind: Final[Kind]
    path: Final[Path]
    outline: Final[Outline] = field(repr=False)
    heading: Final[Heading]
    end: Final[int]
    tail_end: Final[int]
    timestamp: Final[str]
    title: Final[str]
    key: Final[str]
    below_themes: Final[bool]
    loan: Final[Loan | None] = None
    _fields: list[Field] | None = field(default=None, init=False, repr=False)

    def on_loan(self, loan: Loan) -> "Entry":
        return replace(self, loan=loan)

    @property
    def origin(self) -> Origin | None:
        """The other project that it is from, if any."""
        if self.loan is None:
            return None
        return self.loan.origin

    @property
    def distance(self) -> int:
        """How many projects away it is. The project's own sources are at 0, like its roots."""
        if self.origin is None:
            return 0
        return self.origin.distance

    @property
    def record_file(self) -> str:
        """The file that it is read from as a record, or was imported from. The path is from its own project's top."""
        if self.loan and self.loan.file:
            return self.loan.file
        return self.imported_from

    @property
    def written(self) -> str:
        """Its exact text in its file."""
        if self.loan and self.loan.file:
            return self.loan.written
        return self.text

    @property
    def start(self) -> int:
        return self.heading.start

    @property
    def line(self) -> int:
        if self.loan and self.loan.file:
            return self.loan.line
        return self.outline.line_of(self.start)

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    @property
    def text(self) -> str:
        return self.outline.text[self.start : self.end]

    @property
    def tail(self) -> str:
        return self.outline.text[self.end : self.tail_end]

    @property
    def content(self) -> str:
        """The text without its trailing rule and blank lines, which depend on where it stands."""
        text = self.text
        return text[: content_end(text)]

    @property
    def body(self) -> str:
        """The content without its heading."""
        return self.content[self.heading.end - self.start :].lstrip("\r\n")

    @property
    def prose(self) -> str:
        """The body without its field list."""
        fields = self.fields
        if not fields:
            return self.body
        return self.text[self.heading.end - self.start : fields[0].start].strip()

    @property
    def id(self) -> str:
        if self.loan:
            return self.loan.id
        return self.written_id or hashed_id(self.kind.id_prefix, self.key)

    @property
    def written_id(self) -> str | None:
        """The id in the `Id` field, which an entry gets when it is retitled."""
        if not self.fields:
            return None
        for value in self.values("Id"):
            if re.fullmatch(ID_PATTERN, value):
                return value.capitalize()
        return None

    @property
    def fields(self) -> list[Field]:
        """The closing field list. Its offsets are into `text`."""
        if self._fields is None:  # `cached_property` does not work with slots.
            self._fields = trailing_fields(self.text, FIELD_NAMES)
        return self._fields

    def texts(self, name: str) -> list[str]:
        """What each field with this name says."""
        return [item.value for item in self.fields if item.name == name]

    def values(self, name: str) -> list[str]:
        """The items in every field that has this name."""
        return split_all(self.texts(name))

    @property
    def replaces(self) -> list[str]:
        """The ids of the entries that this one consolidates."""
        if not self.fields:
            return []
        ids = re.findall(ID_PATTERN, " ".join(self.values("Replaces")))
        return [id.capitalize() for id in ids]

    @property
    def keyed(self) -> bool:
        """Whether the heading has a date or a number, which marks it as a real entry's."""
        return bool(self.timestamp) or is_keyed(self.title)

    @property
    def number(self) -> str:
        """The number that opens the title, such as `adr7`. One that `ctx add` stamped has none."""
        if self.timestamp and not self.record_file:
            return ""
        return number_in(self.title)

    @property
    def date(self) -> str:
        """The timestamp, else a date in the title, else nothing. It sorts as text."""
        return self.timestamp or date_in(self.title)

    @property
    def imported_from(self) -> str:
        """The file that `ctx import` took it from, if any."""
        return self._import_mark[0]

    @property
    def imported_as(self) -> str:
        """The fingerprint of its words when it was imported. Older imports recorded none."""
        return self._import_mark[1]

    @property
    def standing(self) -> Standing:
        """Its status, and the words that name its successor. The status of an accepted entry may be empty."""
        in_lower_case = self.text.lower()
        is_marked = "superseded" in in_lower_case or "deprecated" in in_lower_case  # Far quicker than the pattern.
        if is_marked and self._has_line(_SUPERSEDED_MARK):
            return Standing("superseded")

        stated = Standing()
        if self.record_file:
            from ctx_knowledge.knowledge.records.status import standing_in

            stated = standing_in(self.body)
        elif self.kind is DECISION:
            stated = standing_at_top(self.body)
        if is_marked and not stated.status and self._has_line(_RETIRED_STATUS):
            return Standing("superseded")
        return stated

    @property
    def superseded(self) -> bool:
        """Whether it says that it no longer holds: it is superseded, deprecated or rejected."""
        return self.standing.status in RETIRED

    @property
    def is_current(self) -> bool:
        """Whether the entry still holds: it is neither superseded nor marked stale."""
        return not self.superseded and not self.values("Stale")

    def as_json(self) -> "PlacedEntry":
        placed: PlacedEntry = {
            "id": self.id,
            "kind": self.kind.name,
            "timestamp": self.timestamp,
            "title": self.title,
            "path": place(self.path),
            "line": self.line,
        }
        if self.origin:
            placed["origin"] = self.origin.name
        return placed

    @property
    def _import_mark(self) -> tuple[str, str]:
        """The file and the fingerprint in an `Imported: file@fingerprint` field. Either may be empty."""
        values = self.values("Imported")
        if not values:
            return "", ""
        marked = re.fullmatch(r"(.*)@([0-9a-f]{8})", values[0])
        if marked:
            return marked[1], marked[2]
        return values[0], ""

    def _has_line(self, pattern: str) -> bool:
        """Whether the pattern is found outside code and comments."""
        return any(not self.outline.block_at(self.start + mark.start()) for mark in re.finditer(pattern, self.text))
