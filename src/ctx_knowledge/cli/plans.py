"""A digest, as a person reads it."""

from collections.abc import Iterator

from ctx_knowledge.disclosure.digest import Digest
from ctx_knowledge.disclosure.plan import Assignment
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.files import size_of
from ctx_knowledge.project.text import clipped

_ENTRIES_LISTED = 300


def plan_lines(item: Digest, list_entries: bool) -> Iterator[str]:
    outcome, sizes = item.outcome, item.sizes
    if outcome.changed:
        amount = f"{counted(outcome.moved, 'entry')} into {counted(len(outcome.themes), 'theme')}"
        yield f"{place(item.page)}: {amount}, {sizes['before']:,} → {sizes['after']:,} bytes\n"
    else:
        yield f"{place(item.page)}: nothing to fold"
    listed = list_entries and outcome.moved <= _ENTRIES_LISTED
    for assignment in item.plan.assignments:
        yield from _assignment_lines(item, assignment, listed)
    if list_entries and not listed:
        yield "  The entries are too many to list here; --out writes them all.\n"
    if item.held:
        yield "  Left staged:"
        yield from (f"    {finding}" for finding in item.held)
        yield ""


def _assignment_lines(item: Digest, assignment: Assignment, listed: bool) -> Iterator[str]:
    before, after = item.outcome.before, item.outcome.after
    path = before.folder_of(item.page) / f"{assignment.slug_path}.md"
    indent = "  " * (1 + assignment.slug_path.count("/"))
    state = "" if path in before.themes else "new, "
    amount = f"+{counted(len(assignment.entries), 'entry')}, {size_of(after.text_of(path) or ''):,} bytes"
    yield f"{indent}{assignment.theme} ({state}{amount}) → {path.relative_to(item.page.parent).as_posix()}"
    yield f"{indent}  gist: {assignment.gist}"
    if assignment.suggestion:
        yield f"{indent}  kept as written; it could also mention: {assignment.suggestion}"
    for pick in assignment.entries if listed else ():
        others = f" (or {', '.join(pick.alternatives)})" if pick.alternatives else ""
        yield f"{indent}  {'?' if pick.uncertain else '-'} {pick.id} {clipped(pick.title or '', 90)}{others}"
    if listed:
        yield ""
