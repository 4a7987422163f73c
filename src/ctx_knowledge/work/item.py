"""A goal or a task: one checkbox of a checklist."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.markdown.fields import Field, split_values
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.patterns import normal_path
from ctx_knowledge.work.marks import DONE, OPEN, Stage, stage_of_mark

FIELD_NAMES = frozenset(
    ("Goal", "After", "Surface", "Scope", "Tags", "Accept", "Evidence", "Skipped", "Area", "Distilled", "Handover")
)
PRIORITIES = ("high", "medium", "low")

_ID = r"[GW]-[a-z0-9](?:[\w.-]*[a-z0-9])?"
ID_PATTERN = rf"(?i){_ID}"
_ID_IN_TEXT = rf"(?i)\b{_ID}"
# Text in round brackets, which may hold one more pair.
_HINT = re.compile(r"\((?:\\.|[^()\\]|\([^()]*+\))*+\)")


@dataclass(eq=False, slots=True, kw_only=True)
class Section:
    """A heading of a checklist. `text` is the prose between it and the first item or the next heading.

    `stage` is what its title says of the open tasks right under it. A heading further down starts afresh.
    """

    title: str
    level: int
    parent: "Section | None"
    stage: Stage = ""
    text: str = ""


@dataclass(eq=False, slots=True, kw_only=True)
class Item:
    """A goal, task or subtask, and where it lies in `source`, the text of its file.

    It begins at `start`. Its first paragraph runs to `text_end`, its lines before any subtask to `own_end`, and all
    of it to `end`. None of these includes the last line ending.

    `mark` is what stands between the square brackets, at `box`, and `state` is `OPEN`, `DONE` or `SKIPPED`.
    A box `is_standard` if it is `[ ]`, `[x]` or `[-]` and then a space, which every version of ctx can read.

    `id` is written, as an `#id` label, or else derived from the title. A derived id changes when the title does.
    """

    path: Path
    source: str = field(repr=False)
    line: int
    start: int
    box: int
    mark: str
    is_standard: bool
    title_start: int
    text_end: int
    own_end: int
    end: int
    state: str
    indent: int
    heading: Section | None
    parent: "Item | None" = field(repr=False)
    title: str = ""
    id: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    fields: list[Field] = field(default_factory=list)
    subtasks: "list[Item]" = field(default_factory=list, repr=False)

    @property
    def text(self) -> str:
        """The item as it is written, with its subtasks."""
        return self.source[self.start : self.end]

    @property
    def own_text(self) -> str:
        """The item as it is written, up to its first subtask."""
        return self.source[self.start : self.own_end]

    @property
    def section(self) -> str:
        """The title of the nearest heading above it."""
        if self.heading is None:
            return ""
        return self.heading.title

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    @property
    def is_in_inbox(self) -> bool:
        return is_task_file(self.path)

    @property
    def is_goal(self) -> bool:
        return self.id.startswith(("G-", "g-"))

    @property
    def is_open(self) -> bool:
        return self.state == OPEN

    @property
    def is_done(self) -> bool:
        return self.state == DONE

    @property
    def has_written_id(self) -> bool:
        return bool(self.labels.get("id"))

    @property
    def former_ids(self) -> list[str]:
        """The ids that it had before `ctx task set --id`, oldest first, which its `#was` label lists."""
        return split_values(self.labels.get("was", ""))

    @property
    def in_progress(self) -> bool:
        if not self.is_open:
            return False
        return "in-progress" in self.labels or "started" in self.labels or self.stage == "progress"

    @property
    def stage(self) -> Stage:
        """Whether its mark, or else its heading, says that it is in progress or blocked."""
        if self.mark != OPEN and stage_of_mark(self.mark):
            return stage_of_mark(self.mark)
        if self.heading is None:
            return ""
        return self.heading.stage

    @property
    def urgency(self) -> int:
        """Lower is sooner. An item with no known priority counts as medium."""
        priority = self.labels.get("priority", "").lower()
        if priority not in PRIORITIES:
            priority = "medium"
        return PRIORITIES.index(priority)

    @property
    def surfaces(self) -> list[str]:
        return [normal_path(path) for path in self.values("Surface")]

    @property
    def handovers(self) -> list[str]:
        """The notes left on it for whoever works on it next, oldest first."""
        return [unescape(text) for text in self.texts("Handover")]

    @property
    def outermost(self) -> "Item":
        """The item that this one is a subtask of at any depth, or else itself."""
        item = self
        while item.parent:
            item = item.parent
        return item

    def contains(self, other: "Item") -> bool:
        """Whether `other` is this item, or a subtask of it at any depth."""
        return self.start <= other.start < self.end and self.path == other.path

    def with_subtasks(self) -> "list[Item]":
        """This item and its subtasks at any depth, in the order of the file."""
        found = []
        pending = [self]
        while pending:
            item = pending.pop()
            found.append(item)
            pending.extend(reversed(item.subtasks))
        return found

    def texts(self, name: str) -> list[str]:
        """What each line of a field says."""
        return [line.value for line in self.fields if line.name == name and line.value]

    def values(self, name: str) -> list[str]:
        """The values of a field that is a list with commas."""
        values: list[str] = []
        for text in self.texts(name):
            values.extend(_values_in(text))
        return values

    def references(self, name: str) -> list[str]:
        """The ids that a field names."""
        references = []
        for text in self.texts(name):
            references.extend(references_in(text))
        return references


def is_id(text: str) -> bool:
    return re.fullmatch(ID_PATTERN, text) is not None


def references_in(text: str) -> list[str]:
    """The ids in a field, without any remarks in brackets. A part that holds no id is given whole."""
    if text.replace("-", "").isalnum():  # The usual case, one id alone, needs no search.
        return [text]
    references = []
    for part in _HINT.sub(" ", text).split(","):
        words = part.strip(" `*.")
        ids = re.findall(_ID_IN_TEXT, words)
        if ids:
            references.extend(ids)
        elif words:
            references.append(words)
    return references


@lru_cache(maxsize=1024)  # Tasks share their tags, and each is asked again for every task that comes after it.
def _values_in(text: str) -> tuple[str, ...]:
    return tuple(split_values(text))
