"""A plan: which entries go to which themes. People and agents edit it before the mover obeys it."""

from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.project.documents import line_with
from ctx_knowledge.project.errors import CtxError


class Pick(NamedTuple):
    """One entry of a plan. With `tail`, the `#` sections that follow it go along."""

    id: str = ""
    timestamp: str | None = None
    title: str | None = None
    tail: bool = False
    alternatives: tuple[str, ...] = ()
    uncertain: bool = False

    def as_json(self) -> dict[str, object]:
        flags = {name: True for name in ("tail", "uncertain") if getattr(self, name)}
        identity = {"timestamp": self.timestamp, "title": self.title, "id": self.id}
        return {**identity, "alternatives": list(self.alternatives), **flags}


class Assignment(NamedTuple):
    """A `gist` of `None` keeps the one there is. `parent` is the slug path of the theme that lists this one."""

    theme: str
    slug: str | None
    gist: str | None
    entries: tuple[Pick, ...]
    parent: str = ""
    suggestion: str = ""

    @property
    def slug_path(self) -> str:
        return f"{self.parent}/{self.slug}" if self.parent else self.slug or ""

    def as_json(self) -> dict[str, object]:
        extras = {name: value for name in ("parent", "suggestion") if (value := getattr(self, name))}
        entries = [pick.as_json() for pick in self.entries]
        return {"theme": self.theme, "slug": self.slug, "gist": self.gist, **extras, "entries": entries}


class Plan(NamedTuple):
    """`path` and `source` are where a plan was read from, so that a refusal can point at a line."""

    kind: Kind | None
    assignments: tuple[Assignment, ...]
    path: Path | None = None
    source: str = ""

    def as_json(self) -> dict[str, object]:
        assignments = [assignment.as_json() for assignment in self.assignments]
        return {"kind": self.kind.name if self.kind else None, "assignments": assignments}

    def refusal(self, about: str, message: str, remedy: str) -> CtxError:
        return CtxError(message, remedy, self.path, line_with(about, self.source) or 1)


def pick_of(entry: Entry) -> Pick:
    return Pick(entry.id, entry.timestamp, entry.title)
