"""Doubtful cuts: headings that may not be where one entry ends and the next begins."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.identity import is_keyed, read_heading
from ctx_knowledge.knowledge.lint.damage import IMPORT_REMEDY
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.tree import Tree

# What the parts of one record are called, in logs that put them at the level of entries.
PART_NAMES = frozenset(
    ("alternatives", "application", "consequence", "consequences", "context", "decision", "rationale", "status")
)
_FOLD_TOGETHER_REMEDY = "or fold them together with `ctx digest --all`"


class Run(NamedTuple):
    """Entries that must not be parted, and the doubts that bind them. Most runs are one entry."""

    entries: list[Entry]
    doubts: list[Finding]


def mostly_keyed(tree: Tree) -> bool:
    """Whether at least half of the entries have a date or a number.

    They are counted over the whole tree, so that folding some does not change the answer for the rest.
    """
    keyed = len([entry for entry in tree.entries if entry.keyed])
    keyed += sum(known.keyed for known in tree.skimmed.values())
    return 2 * keyed >= tree.entry_count


def runs_in(page: Page, keyed_tree: bool) -> list[Run]:
    """The staged entries of a page, grouped so that no doubtful cut falls between two groups."""
    runs: list[Run] = []
    keyed_above: Entry | None = None
    for entry in page.staging:
        if not _is_in_doubt(entry, keyed_above, keyed_tree):
            runs.append(Run([entry], []))
            keyed_above = entry if entry.keyed else None
        elif keyed_above:
            runs[-1].entries.append(entry)
            runs[-1].doubts.append(_may_be_rest_of(keyed_above, entry))
        else:
            runs.append(Run([entry], [_may_be_no_entry(entry)]))
        if entry.tail_end > entry.end:
            runs[-1].doubts.append(_section_after(entry))
        if _may_have_headings(entry):
            runs[-1].doubts.extend(_nested_entries(entry))
    return runs


def _is_in_doubt(entry: Entry, keyed_above: Entry | None, keyed_tree: bool) -> bool:
    """Whether an entry lacks the date or number that its neighbours lead one to expect."""
    if entry.keyed:
        return False
    is_part_of_record = keyed_above is not None and entry.title.lower() in PART_NAMES
    if keyed_tree or is_part_of_record:
        return not entry.values("Imported")
    return False


def _may_be_rest_of(above: Entry, entry: Entry) -> Finding:
    message = f'has no date or number, so it may be the rest of "{above.title}"'
    return at_entry("doubtful-cut", entry, message, f"date it, make it `###`, {_FOLD_TOGETHER_REMEDY}")


def _may_be_no_entry(entry: Entry) -> Finding:
    message = "has no date or number, so it may be a template or a table of contents"
    return at_entry("doubtful-cut", entry, message, "date it, make it `###`, or fold it too with `ctx digest --all`")


def _section_after(entry: Entry) -> Finding:
    """A `#` heading ends an entry, though it may be a comment in code that was never fenced."""
    heading = entry.outline.headings_in(entry.end, entry.tail_end)[0]
    message = f'"# {heading.text}" may be the rest of "{entry.title}"'
    remedy = f"fence it if it is code, make it `###`, {_FOLD_TOGETHER_REMEDY}"
    return Finding("doubtful-cut", entry.path, entry.outline.line_of(heading.start), message, remedy, entry=entry)


def _may_have_headings(entry: Entry) -> bool:
    """Most bodies have no `#` at all, and looking for one is far quicker than looking for headings."""
    return entry.outline.text.find("#", entry.heading.end, entry.end) >= 0


def _nested_entries(entry: Entry) -> Iterator[Finding]:
    keyed = 0
    for heading in entry.outline.headings_in(entry.heading.end, entry.end):
        if heading.level == 3 and _has_key(heading.text):
            keyed += 1
    if keyed > 1:
        message = f"holds {keyed} dated or numbered `###` sections, which look like entries"
        yield at_entry("nested-entries", entry, message, f"{IMPORT_REMEDY}, {_FOLD_TOGETHER_REMEDY}")


def _has_key(heading: str) -> bool:
    timestamp, title = read_heading(heading)
    return bool(timestamp) or is_keyed(title)
