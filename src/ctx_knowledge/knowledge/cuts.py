"""Doubtful cuts: headings that may not be where one entry ends and the next begins."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.identity import is_keyed, read_heading
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree

# What the parts of one record are called, in logs that put them at the level of entries.
PART_NAMES = frozenset(
    ("alternatives", "application", "consequence", "consequences", "context", "decision", "rationale", "status")
)
IMPORT_REMEDY = "rename the file and bring its entries in with `ctx import`"
_TOGETHER = "or fold them together with `ctx digest --all`"


class Run(NamedTuple):
    """Entries that must not be parted, and the doubts that bind them. Most runs are one entry."""

    entries: list[Entry]
    doubts: list[Finding]


def mostly_keyed(tree: Tree) -> bool:
    """Counted over the whole tree, so that folding some entries does not change the answer for the rest."""
    entries = tree.entries
    return 2 * sum(entry.keyed for entry in entries) >= len(entries)


def runs_in(page: Page, keyed_tree: bool) -> list[Run]:
    runs: list[Run] = []
    for entry in page.staging:
        above = runs[-1].entries[0] if runs and runs[-1].entries[0].keyed else None
        in_doubt = not entry.keyed and (keyed_tree or (above and entry.title.lower() in PART_NAMES))
        if not in_doubt or entry.values("Imported"):
            runs.append(Run([entry], []))
        elif above:
            message = f'has no date or number, so it may be the rest of "{above.title}"'
            runs[-1].entries.append(entry)
            runs[-1].doubts.append(at_entry("doubtful-cut", entry, message, f"date it, make it `###`, {_TOGETHER}"))
        else:
            message = "has no date or number, so it may be a template or a table of contents"
            remedy = "date it, make it `###`, or fold it too with `ctx digest --all`"
            runs.append(Run([entry], [at_entry("doubtful-cut", entry, message, remedy)]))
        runs[-1].doubts.extend(_doubts_within(entry))
    return runs


def _doubts_within(entry: Entry) -> Iterator[Finding]:
    outline = entry.outline
    if entry.tail_end > entry.end:
        aside = outline.headings_in(entry.end, entry.tail_end)[0]
        message = f'"# {aside.text}" may be the rest of "{entry.title}"'
        remedy = f"fence it if it is code, make it `###`, {_TOGETHER}"
        yield Finding("doubtful-cut", entry.path, outline.line_of(aside.start), message, remedy)
    if outline.text.find("#", entry.heading.end, entry.end) >= 0:
        inner = [heading for heading in outline.headings_in(entry.heading.end, entry.end) if heading.level == 3]
        keyed = sum(bool(stamp) or is_keyed(title) for stamp, title in (read_heading(h.text) for h in inner))
        if keyed > 1:
            message = f"holds {keyed} dated or numbered `###` sections, which look like entries"
            yield at_entry("nested-entries", entry, message, f"{IMPORT_REMEDY}, {_TOGETHER}")
