"""An entry: a span of a page, and what can be read from it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ctx_knowledge.knowledge.identity import date_in, hashed_id, is_keyed, number_in
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.markdown.fields import Field, split_values, trailing_fields
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import content_end, last_line_start
from ctx_knowledge.project.errors import place

FIELD_NAMES = frozenset(
    ("Id", "From", "Surface", "Tags", "Stale", "Checked", "Replaces", "Imported", "Session", "Branch", "Commit")
)
ID_PATTERN = r"(?i)\b[LDC]-[a-z0-9]+"
_SUPERSEDED = (
    r"(?im)^(?:~~Superseded|(?:(?:[-*+] +)?\*\*Status(?:\*\*:?|:\*\*)|#{3,} Status)"
    r"[\s*_~`]*(?:Superseded|Deprecated))"
)


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """Runs from its heading to `end`. Up to `tail_end` follow any `#` sections, which may be its rest."""

    kind: Kind
    path: Path
    outline: Outline = field(repr=False)
    heading: Heading
    end: int
    tail_end: int
    timestamp: str
    title: str
    key: str
    below_themes: bool

    @property
    def start(self) -> int:
        return self.heading.start

    @property
    def line(self) -> int:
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
        return self.content[self.heading.end - self.start :].lstrip("\r\n")

    @property
    def prose(self) -> str:
        """The body without its field list."""
        fields = self.fields
        return self.text[self.heading.end - self.start : fields[0].start].strip() if fields else self.body

    @property
    def id(self) -> str:
        return self.written_id or hashed_id(self.kind.id_prefix, self.key)

    @property
    def written_id(self) -> str | None:
        if self.outline.text.find("Id", self.heading.end, self.end) < 0:
            return None
        written = [value for value in self.values("Id") if re.fullmatch(ID_PATTERN, value)]
        return written[0].capitalize() if written else None

    @property
    def may_have_fields(self) -> bool:
        """A quick look, for passes over many entries: the last line of content must be a bullet's."""
        content = self.content
        return content[last_line_start(content, len(content)) :].startswith(("- ", "* ", "+ ", " ", "\t"))

    @property
    def fields(self) -> list[Field]:
        """The closing field list. Its offsets are into `text`."""
        return trailing_fields(self.text, FIELD_NAMES)

    def values(self, name: str) -> list[str]:
        return [value for item in self.fields if item.name == name for value in split_values(item.value)]

    @property
    def replaces(self) -> list[str]:
        if self.outline.text.find("eplaces", self.heading.end, self.end) < 0:
            return []
        return [id.capitalize() for value in self.values("Replaces") for id in re.findall(ID_PATTERN, value)]

    def as_json(self) -> dict[str, object]:
        identity = {"id": self.id, "kind": self.kind.name, "timestamp": self.timestamp, "title": self.title}
        return {**identity, "path": place(self.path), "line": self.line}

    @property
    def keyed(self) -> bool:
        return bool(self.timestamp) or is_keyed(self.title)

    @property
    def number(self) -> str:
        return "" if self.timestamp else number_in(self.title)

    @property
    def date(self) -> str:
        """The timestamp, else a date in the title, else nothing. It sorts as text."""
        return self.timestamp or date_in(self.title)

    @property
    def superseded(self) -> bool:
        found = re.finditer(_SUPERSEDED, self.text)
        return any(not self.outline.block_at(self.start + line.start()) for line in found)
