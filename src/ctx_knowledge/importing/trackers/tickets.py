"""What the readers of other trackers find."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ctx_knowledge.project.errors import place
from ctx_knowledge.results.importing import Left

Status = Literal["open", "progress", "blocked", "done", "skipped"]

_MOMENT = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)(?:[ T](?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d))?)?")


@dataclass(frozen=True, kw_only=True, eq=False)
class Ticket:
    """A task as its tracker has it. `id`, `parent` and `after` are the tracker's ids.

    `created` is written as an `#added` label is. `facts` are the values for which a checklist has no place.
    """

    id: str
    title: str
    status: Status
    priority: str = ""
    created: str = ""
    parent: str = ""
    after: Sequence[str] = ()
    description: str = ""
    facts: Sequence[tuple[str, str]] = ()
    path: Path
    line: int = 1

    @property
    def is_closed(self) -> bool:
        return self.status in ("done", "skipped")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a tracker's files held. `left` is what we pass over on purpose, and `unread` what could not be read."""

    tickets: list[Ticket] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    unread: list[Left] = field(default_factory=list)


class Tracker(NamedTuple):
    """`shape` is its name in JSON."""

    shape: str
    name: str


def left_at(path: Path, line: int, reason: str) -> Left:
    return Left(path=place(path), line=line, last_line=line, reason=reason)


def stamp_of(moment: str) -> str:
    """`2026-03-01T09:30:05Z` as `2026-03-01-093005`, with no change of time zone. A date alone stays as it is."""
    found = _MOMENT.match(moment)
    if not found:
        return ""
    if not found["hour"]:
        return found["day"]
    return f"{found['day']}-{found['hour']}{found['minute']}{found['second'] or '00'}"


def text_of(value: object) -> str:
    """Any value of a JSON or YAML field, as text. An empty one gives none."""
    if isinstance(value, str):
        return value
    if value is None or value in ([], {}):
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)


def facts_in(fields: Mapping[str, object], *, besides: Container[str]) -> list[tuple[str, str]]:
    """The name and text of each field that has a value, but for those in `besides`."""
    facts = []
    for name, value in fields.items():
        if name in besides:
            continue
        text = text_of(value)
        if text.strip():
            facts.append((name, text))
    return facts
