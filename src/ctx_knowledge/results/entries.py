"""Entries, and the pages that hold them."""

from typing import Literal, NotRequired, TypedDict, final

from ctx_knowledge.results.findings import Finding
from ctx_knowledge.results.kinds import KindName as KindName


class Entry(TypedDict):
    id: str
    kind: KindName
    timestamp: str
    title: str
    line: int
    path: NotRequired[str]
    text: NotRequired[str]


class PlacedEntry(TypedDict):
    """An entry in a file. `path` is relative to the working folder. Another project's has that as its `origin`."""

    id: str
    kind: KindName
    timestamp: str
    title: str
    path: str
    line: int
    origin: NotRequired[str]


class ChangedEntry(PlacedEntry):
    warnings: list[str]


class EntryContent(TypedDict):
    """An entry's text as it is stored, without any closing rule."""

    id: str
    content: str
    warnings: list[str]


class EditedEntry(ChangedEntry):
    """`consolidated` has the ids of the entries that went to the archive in its favour."""

    consolidated: list[str]


class SimilarEntry(TypedDict):
    """`excerpt` is the start of what it concludes.

    `borrowed_from` is the place of a record, or of another project's entry. No command changes those from here.
    """

    id: str
    title: str
    excerpt: str
    borrowed_from: NotRequired[str]


@final
class AddedEntry(Entry):
    """`page` is the path from the root's folder. With `existing`, the entry or rule was there already.

    `superseded` and `consolidated` are ids. `notes` say if the page is worth digesting, or `similar` is partial.
    """

    warnings: list[str]
    page: str
    existing: bool
    similar: list[SimilarEntry]
    superseded: list[str]
    consolidated: list[str]
    notes: list[str]


@final
class DeclaredTheme(TypedDict):
    """What adding to the section `Themes` gives. `themes` has the new theme's slug."""

    kind: KindName
    path: str
    themes: list[str]
    page: str
    warnings: list[str]
    notes: list[str]


class RemovedEntry(TypedDict):
    """`path` is the record of the removal. `notes` say that git may still have the entry."""

    id: str
    date: str
    reason: str
    path: str
    warnings: list[str]
    notes: list[str]


class ShownEntry(PlacedEntry):
    """`replaced_by` is the id of the entry that took the place of one in the archive."""

    replaced_by: str | None
    theme: str | None
    superseded: bool
    text: str


class ShownTheme(TypedDict):
    kind: KindName
    theme: str
    path: str
    text: str


class ShownTask(TypedDict):
    """A task or goal. `text` includes its subtasks."""

    id: str
    kind: Literal["task"]
    status: str
    title: str
    path: str
    line: int
    archived: bool
    text: str


class Shown(TypedDict):
    results: list[ShownEntry | ShownTheme | ShownTask]
    warnings: list[str]


class Theme(TypedDict):
    name: str
    gist: str
    link: str


class Page(TypedDict):
    """`staging` has the entries above `## Themes`, and `below_themes` any that have strayed."""

    kind: KindName
    preamble: str
    staging: list[Entry]
    below_themes: list[Entry]
    themes: list[Theme]


class StagedEntry(TypedDict):
    timestamp: str
    title: str
    id: str
    line: int
    path: str


class InspectedPage(TypedDict):
    kind: KindName
    staging: list[StagedEntry]
    themes: list[Theme]
    findings: list[Finding]
    path: str
    warnings: list[str]


class Heading(TypedDict):
    level: int
    text: str


class Headings(TypedDict):
    headings: list[Heading]
    warnings: list[str]


class FormattedPages(TypedDict):
    """`notes` say what was left alone, and why."""

    changed: list[str]
    notes: list[str]
    warnings: list[str]


class AdoptedSource(TypedDict):
    path: str
    kind: str
    records: int


class StartedProject(TypedDict):
    """The files that `init` made, found elsewhere in the project, and found in place."""

    context_dir: str
    created: list[str]
    adopted: list[str]
    kept: list[str]
    sources: list[AdoptedSource]
    notes: list[str]
    warnings: list[str]
