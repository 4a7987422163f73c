"""A plan: which entries go to which themes. People and agents edit it before the mover obeys it."""

import re
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.project.documents import Document
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.results import themes as results

_UNNAMED = "Needs a name"
_UNNAMED_NAME_OR_SLUG = re.compile(r"needs[ -]a[ -]name[ -]\d+", re.IGNORECASE)


class Pick(NamedTuple):
    """One entry of a plan, named by its id or by its timestamp and title.

    With `tail`, the `#` sections that follow the entry move with it. The other fields are a draft's advice to whoever
    edits the plan, and move nothing.
    """

    id: str = ""
    timestamp: str | None = None
    title: str | None = None
    tail: bool = False
    excerpt: str = ""
    alternatives: tuple[str, ...] = ()
    uncertain: bool = False
    overlaps: tuple[str, ...] = ()

    def as_json(self) -> results.Pick:
        pick = results.Pick(
            timestamp=self.timestamp or "",
            title=masked(self.title or ""),
            id=self.id,
            excerpt=self.excerpt,
            alternatives=list(self.alternatives),
        )
        if self.tail:
            pick["tail"] = True
        if self.uncertain:
            pick["uncertain"] = True
        if self.overlaps:
            pick["overlaps"] = list(self.overlaps)
        return pick


class Assignment(NamedTuple):
    """A theme, and the entries that go to it.

    A `gist` of `None` keeps the one there is. `parent` is the slug path of the theme that lists this one.
    `suggestion` holds words that a kept gist could also mention.
    """

    theme: str
    slug: str | None
    gist: str | None
    entries: tuple[Pick, ...]
    parent: str = ""
    suggestion: str = ""

    def as_json(self) -> results.Assignment:
        picks = [pick.as_json() for pick in self.entries]
        assignment = results.Assignment(theme=self.theme, slug=self.slug, gist=self.gist, entries=picks)
        if self.parent:
            assignment["parent"] = self.parent
        if self.suggestion:
            assignment["suggestion"] = self.suggestion
        if is_placeholder(self.theme):
            assignment["needs_name"] = True
        return assignment


class Plan(NamedTuple):
    """`source` is the text that a plan was read from, so that a refusal can point at a line."""

    assignments: tuple[Assignment, ...]
    source: Document = Document("", Path("plan"))

    def refusal(self, about: str, message: str, remedy: str) -> CtxError:
        """An error that points at the line of the plan which holds the text `about`."""
        return self.source.refusal(about, message, remedy)


def pick_of(entry: Entry) -> Pick:
    return Pick(id=entry.id, timestamp=entry.timestamp, title=entry.title)


def slug_path(parent: str, slug: str | None) -> str:
    """`hooks`, or `hooks/timeouts` for a nested theme."""
    if parent:
        return f"{parent}/{slug}"
    return slug or ""


def placeholder(number: int) -> str:
    """What a draft calls a group whose entries share no subject."""
    return f"{_UNNAMED} {number}"


def is_placeholder(name_or_slug: str) -> bool:
    return _UNNAMED_NAME_OR_SLUG.fullmatch(name_or_slug) is not None
