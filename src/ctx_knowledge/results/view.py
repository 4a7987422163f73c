"""What the HTML page shows. Entries, items and files refer to each other by their place in their lists.

Paths are from the project's top. A `words` key has text as `recall.terms.search_text` gives it, for searching.
"""

from typing import NotRequired, TypedDict

from ctx_knowledge.results.entries import KindName
from ctx_knowledge.results.health import Concern
from ctx_knowledge.results.search import Citations
from ctx_knowledge.results.work import ItemDetails


class ShownPage(TypedDict):
    """A root, a theme, or a folder of entries that are read where they are. `text` is what it has besides entries."""

    key: str
    parent: str | None
    kind: KindName
    name: str
    gist: str
    path: str
    size: int
    text: str
    words: str


class ShownEntry(TypedDict):
    """`words` has the title's, the body's and the joined forms. A key that would be empty is left out."""

    id: str
    title: str
    date: str
    page: str
    path: str
    line: int
    text: str
    words: list[str]
    # How many words those are.
    length: int
    # What `postings` calls it.
    row: int
    # How many projects away it is recorded.
    distance: int
    in_inbox: NotRequired[bool]
    # Such as `proposed`, `rejected` or `from ../.context`.
    labels: NotRequired[list[str]]
    # `superseded` or `stale`.
    mark: NotRequired[str]
    # The numbers by which it is cited, such as `adr12`.
    numbers: NotRequired[list[str]]
    replaces: NotRequired[list[str]]
    superseded_by: NotRequired[list[str]]
    cited: NotRequired[Citations]
    # What has become of its surfaces.
    warnings: NotRequired[list[str]]


class ShownKnowledge(TypedDict):
    """`citation_notes` say where citations could not be looked for. `by_meaning` is the `semantic` setting."""

    pages: list[ShownPage]
    entries: list[ShownEntry]
    citation_notes: list[str]
    # For each term, the rows that have it, and its weight in each. Both are numbers with commas between.
    postings: dict[str, list[str]]
    stop_words: list[str]
    path_words: list[str]
    by_meaning: bool


class Known(TypedDict):
    """The entries that are anchored to a task or a file, each with the reasons, and how many are not listed."""

    found: list[tuple[int, list[str]]]
    omitted: int
    withheld: int


class ShownItem(ItemDetails):
    """`needs` and `blocks` are the two halves of its cone. `related` is looked up only for the next tasks."""

    is_goal: bool
    open: bool
    archived: bool
    area: str
    text: str
    words: str
    title_words: str
    # Who has it and where, in words. It is empty if nobody has.
    held: str
    parent_item: int | None
    blockers: list[int]
    needs: list[int]
    blocks: list[int]
    # Each goal that it serves and that blocks anything, with the paths from there: 0, 1, or 2 for two or more.
    paths: list[tuple[int, int]]
    known: Known
    related: list[tuple[int, list[str]]] | None


class ShownWork(TypedDict):
    """`ready` is in the order of `ctx next`. `stuck` is open work that waits, through a cycle, for itself."""

    items: list[ShownItem]
    ready: list[int]
    critical: list[int]
    stuck: list[int]
    # `items` has only the archived ones that have a written id and bear on current work.
    has_archive: bool


class ShownFile(TypedDict):
    """`subject` is the name that twins share. `rarity` and `heat` are its factors in a ranking."""

    path: str
    sort: str
    subject: str
    is_test: bool
    rarity: float
    heat: float
    known: NotRequired[Known]
    notes: NotRequired[list[str]]


class ShownCommit(TypedDict):
    """`weight` is what it adds to each of its files, and `part` what it adds to their total."""

    weight: float
    part: float
    files: list[int]


class ShownClaim(TypedDict):
    """Files that a task or an entry names together. `size` is how many that covers."""

    layer: str
    owner: str
    size: int
    surfaces: list[str]


class ShownFiles(TypedDict):
    """What `ctx graph read` ranks from. To rank for every file would take too long, so the page ranks for one."""

    files: list[ShownFile]
    commits: list[ShownCommit]
    # For each layer, its edges as source, target and count.
    edges: dict[str, list[tuple[int, int, int]]]
    claims: list[ShownClaim]
    # The files that each surface covers, for the surfaces and scopes of claims and tasks.
    under: dict[str, list[int]]
    worth: dict[str, float]
    most_reasons: int
    memory_folder: str
    notes: list[str]


class ShownConcern(Concern):
    """`group` is `error`, `unseen`, `misleading`, `unfinished` or `untidy`."""

    group: str


class ShownAttention(TypedDict):
    """`notes` say what was not looked for."""

    concerns: list[ShownConcern]
    notes: list[str]


class ReviewedTheme(TypedDict):
    """`key` is its slug path from the page that is digested. `count` is how many entries it has already."""

    key: str
    parent: str
    name: str
    gist: str
    suggestion: str
    new: bool
    needs_name: bool
    # Its gist before the plan. It is empty for a new theme.
    old_gist: str
    count: int


class ReviewedEntry(TypedDict):
    """`home` is the key of the theme that it is in now, and `theme` of the one that it goes to. Staging's is empty.

    `run` names the entries that must not be parted, for the reasons in `doubts`.
    """

    id: str
    title: str
    date: str
    text: str
    size: int
    home: str
    theme: str
    tail: bool
    uncertain: bool
    alternatives: list[str]
    overlaps: list[str]
    run: list[str]
    doubts: list[str]


class ReviewedPlan(TypedDict):
    """A plan for one page. `drafted_for` is its path from the working folder. `arguments` name it in a command."""

    kind: KindName
    path: str
    drafted_for: str
    arguments: str
    title: str
    size: int
    size_after: int
    themes: list[ReviewedTheme]
    entries: list[ReviewedEntry]
    warnings: list[str]


class ShownReview(TypedDict):
    """`key` differs between drafts, and is what the browser keeps edits under."""

    key: str
    longest_gist: int
    plans: list[ReviewedPlan]


class PageData(TypedDict):
    """`warnings` say what the page lacks because it could not be read."""

    name: str
    date: str
    knowledge: ShownKnowledge
    work: ShownWork
    files: ShownFiles
    attention: ShownAttention
    review: ShownReview | None
    warnings: list[str]


class WrittenPage(TypedDict):
    """`warnings` say what the page lacks because it could not be read."""

    path: str
    size: int
    warnings: list[str]
