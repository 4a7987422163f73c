"""Digests, plans and themes."""

from typing import NotRequired, TypedDict

from ctx_knowledge.results.entries import KindName
from ctx_knowledge.results.findings import Finding


class Pick(TypedDict, total=False):
    """One entry of a plan, named by `id`, or by `timestamp` and `title`.

    With `tail`, the `#` sections that follow it go along. The other keys are a draft's advice, and move nothing.
    """

    id: str
    timestamp: str
    title: str
    tail: bool
    excerpt: str
    alternatives: list[str]
    uncertain: bool
    overlaps: list[str]


class Assignment(TypedDict):
    """The entries that go to one theme. `parent` is the slug path of the theme that lists this one.

    The keys from `suggestion` on are a draft's advice. `file` is the theme's, from the folder of the page that is
    digested, and `size` the bytes that it would have.
    """

    theme: str
    entries: list[Pick]
    slug: NotRequired[str | None]
    gist: NotRequired[str | None]
    parent: NotRequired[str]
    suggestion: NotRequired[str]
    needs_name: NotRequired[bool]
    new: NotRequired[bool]
    file: NotRequired[str]
    size: NotRequired[int]


class Plan(TypedDict):
    """`held` says why each entry that a draft leaves staged was left."""

    assignments: list[Assignment]
    kind: NotRequired[KindName]
    held: NotRequired[list[Finding]]


class Mend(TypedDict):
    """A link's destination, before and after."""

    path: str
    line: int
    old: str
    new: str


class Relinked(TypedDict):
    """`notes` is the released name of `warnings`."""

    relinked: list[Mend]
    notes: list[str]
    warnings: list[str]


class Applied(TypedDict):
    """`themes` are the slugs of those that got entries or were made."""

    moved: int
    themes: list[str]
    notes: list[str]


class Moved(Applied):
    """What a move did, or in a dry run would do. `notes` is the released name of `warnings`."""

    relinked: list[Mend]
    warnings: list[str]
    changed: list[str]
    deleted: list[str]


class MovedByPlan(Moved):
    """`left_staged` has the ids of the page's entries that the plan does not move."""

    left_staged: list[str]


class Sizes(TypedDict):
    before: int
    after: int


class Preview(TypedDict):
    moved: int
    themes: list[str]
    changed: list[str]


class Digest(Plan, Relinked):
    """A plan for the page at `path`, and what it would do. `unread` points at text that may hide entries from it."""

    path: str
    sizes: Sizes
    preview: Preview
    unread: list[Finding]


class AppliedDigest(Digest):
    """A digest that was carried out, with the keys of `Moved`."""

    applied: bool
    moved: int
    themes: list[str]
    changed: list[str]
    deleted: list[str]


class Digests(TypedDict):
    plans: list[Digest]
    warnings: list[str]


class AppliedDigests(TypedDict):
    plans: list[AppliedDigest]
    warnings: list[str]


class SavedPlans(TypedDict):
    path: str
    warnings: list[str]


class ListedTheme(TypedDict):
    kind: KindName
    slug: str
    name: str
    gist: str
    path: str
    entries: int
    size: int


class Themes(TypedDict):
    """`warnings` name the faults that may keep a theme off the list, or an entry out of its count."""

    themes: list[ListedTheme]
    warnings: list[str]
