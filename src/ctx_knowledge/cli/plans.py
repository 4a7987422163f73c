"""A digest, as a person reads it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.text import clipped
from ctx_knowledge.render.findings import finding_line
from ctx_knowledge.results.themes import Assignment, Digest, Pick

_ENTRIES_LISTED = 300
_TITLE_LENGTH = 90


def plan_lines(digest: Digest, *, list_entries: bool) -> Iterator[str]:
    yield _headline(digest)
    too_many = digest["preview"]["moved"] > _ENTRIES_LISTED
    for assignment in digest["assignments"]:
        yield from _assignment_lines(assignment, list_entries=list_entries and not too_many)
    if list_entries and too_many:
        yield "  The entries are too many to list here; --out writes them all.\n"
    if digest["held"]:
        yield "  Left staged:"
        for finding in digest["held"]:
            yield f"    {finding_line(finding)}"
        yield ""


def next_steps(digests: Sequence[Digest], out: Path | None) -> Iterator[str]:
    """What to do with drafts that were only shown, or were saved to `out`."""
    due = [digest for digest in digests if digest["preview"]["changed"]]
    if not due:
        return
    if out:
        yield f"\nWrote {place(out)}. Edit it, or review it with `ctx view --plan {place(out)} --open`. Then run:"
        for digest in due:
            yield f"  ctx disclosure apply {digest['path']} --plan {place(out)}"
        return
    if any(map(_has_uncertain_entry, due)):
        yield "A ? marks an entry whose theme is uncertain."
    yield "Nothing has moved. Add --apply to fold, or --out plan.yaml to edit the plan first."


def _headline(digest: Digest) -> str:
    preview, sizes = digest["preview"], digest["sizes"]
    if preview["changed"]:
        amount = f"{counted(preview['moved'], 'entry')} into {counted(len(preview['themes']), 'theme')}"
        return f"{digest['path']}: {amount}, {sizes['before']:,} → {sizes['after']:,} bytes\n"
    if digest["unread"]:
        first = digest["unread"][0]
        return f"{digest['path']}: no entry was found to fold, but line {first['line']} may hide some"
    return f"{digest['path']}: nothing to fold"


def _assignment_lines(assignment: Assignment, *, list_entries: bool) -> Iterator[str]:
    indent = "  "
    if assignment.get("parent"):
        indent *= 1 + len(assignment["parent"].split("/"))
    details = f"+{counted(len(assignment['entries']), 'entry')}, {assignment['size']:,} bytes"
    if assignment["new"]:
        details = f"new, {details}"
    yield f"{indent}{assignment['theme']} ({details}) → {assignment['file']}"
    yield f"{indent}  gist: {assignment['gist']}"
    if assignment.get("suggestion"):
        yield f"{indent}  kept as written; it could also mention: {assignment['suggestion']}"
    if list_entries:
        for pick in assignment["entries"]:
            yield f"{indent}  {_pick_line(pick)}"
        yield ""


def _pick_line(pick: Pick) -> str:
    mark = "?" if pick.get("uncertain") else "-"
    line = f"{mark} {pick['id']} {clipped(pick['title'], _TITLE_LENGTH)}"
    if pick["alternatives"]:
        line += f" (or {', '.join(pick['alternatives'])})"
    if pick.get("overlaps"):
        line += f" (overlaps {', '.join(pick['overlaps'])})"
    return line


def _has_uncertain_entry(digest: Digest) -> bool:
    picks = chain.from_iterable(assignment["entries"] for assignment in digest["assignments"])
    return any(pick.get("uncertain") for pick in picks)
