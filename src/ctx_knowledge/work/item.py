"""A goal or a task: one checkbox of a checklist."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ctx_knowledge.markdown.fields import Field, split_values
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.patterns import normal_path

FIELD_NAMES = frozenset(
    ("Goal", "After", "Surface", "Scope", "Tags", "Accept", "Evidence", "Skipped", "Area", "Distilled")
)
ID_PATTERN = r"(?i)[GW]-[a-z0-9](?:[\w.-]*[a-z0-9])?"
_HINT = re.compile(r"\((?:\\.|[^()\\]|\([^()]*+\))*+\)")


@dataclass(eq=False, slots=True)
class Item:
    """Offsets are into its file. Its first paragraph runs to `text_end`, its own lines to `own_end`, and
    its subtasks to `end`. None of them includes the last line ending."""

    path: Path
    line: int
    start: int
    box: int
    text_end: int
    own_end: int
    end: int
    state: str
    indent: int
    section: str
    parent: "Item | None"
    title: str = ""
    id: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    fields: list[Field] = field(default_factory=list)

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    @property
    def is_goal(self) -> bool:
        return self.id[:2] in ("G-", "g-")

    @property
    def is_open(self) -> bool:
        return self.state == " "

    @property
    def has_written_id(self) -> bool:
        return bool(self.labels.get("id"))

    @property
    def in_progress(self) -> bool:
        return self.is_open and ("in-progress" in self.labels or "started" in self.labels)

    @property
    def urgency(self) -> int:
        """Lower is sooner."""
        return {"high": 0, "low": 2}.get(self.labels.get("priority", "").lower(), 1)

    @property
    def surfaces(self) -> list[str]:
        return [normal_path(path) for path in self.values("Surface")]

    def texts(self, name: str) -> list[str]:
        return [item.value for item in self.fields if item.name == name and item.value]

    def values(self, name: str) -> list[str]:
        return [value for text in self.texts(name) for value in split_values(text)]

    def references(self, name: str) -> list[str]:
        return [reference for text in self.texts(name) for reference in references_in(text)]


def references_in(text: str) -> list[str]:
    """The ids in a field, without their hints. A part that holds no id is given whole."""
    if text.replace("-", "").isalnum():
        return [text]
    parts = (part.strip(" `*.") for part in _HINT.sub(" ", text).split(","))
    return [id for part in parts if part for id in re.findall(rf"(?i)\b{ID_PATTERN[4:]}", part) or [part]]
