"""A diff and a repair as lines of text."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import literal
from ctx_knowledge.markdown.fences import fenced
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.errors import counted
from ctx_knowledge.render.findings import finding_line
from ctx_knowledge.results.entries import PlacedEntry
from ctx_knowledge.results.history import (
    Diff,
    EntryCopy,
    Located,
    MovedEntry,
    Removal,
    Repair,
    ReplacedEntry,
    TaskChange,
    TaskCopy,
    ThemeChange,
)


class _Row(NamedTuple):
    """A line of the report, and the changed lines that go under it."""

    line: str
    diff: str = ""


def diff_lines(diff: Diff) -> list[str]:
    lines = [diff["summary"]]
    for title, rows in _sections(diff).items():
        lines += ["", title]
        for row in rows:
            lines.append(f"  {row.line}")
            if row.diff:
                lines += [f"    {changed}" for changed in row.diff.split("\n")]
    return lines


def diff_markdown(diff: Diff) -> list[str]:
    lines = [f"**{diff['summary']}**"]
    for title, rows in _sections(diff).items():
        lines += ["", f"### {title}", ""]
        for row in rows:
            lines.append(f"- {literal(row.line)}")
            if row.diff:
                lines += ["", fenced(row.diff, "diff"), ""]
    return lines


def repair_lines(repair: Repair) -> list[str]:
    """The steps that were or would be taken, and the copies between which the user must choose."""
    undecided: list[Sequence[EntryCopy | TaskCopy]] = [*repair["undecided"], *repair["undecided_tasks"]]
    if not repair["steps"] and not undecided:
        if repair["warnings"]:
            return ["Nothing to repair in what could be read"]
        return ["Nothing to repair"]

    mark = "✓" if repair["applied"] else "-"
    lines = [f"{mark} {step}" for step in repair["steps"]]
    for copies in undecided:
        lines += _choice_lines(copies)
    if not repair["applied"] and not undecided:
        lines.append("Nothing has changed. Add --apply to do this.")
    return lines


def named_at(thing: PlacedEntry | Located) -> str:
    """`ID "title" at path:line`."""
    return f"{_named(thing)} at {_place(thing)}"


def _choice_lines(copies: Sequence[EntryCopy | TaskCopy]) -> list[str]:
    title = copies[0]["title"]
    lines = ["", f'"{title}" has copies that differ:']
    for copy in copies:
        lines += ["", f"  --keep {_place(copy)}"]
        lines += [f"    | {line}" for line in split_lines(copy["text"])]
    return lines


def _sections(diff: Diff) -> dict[str, list[_Row]]:
    """The sections that have anything in them, the most pressing first."""
    sections = _loss_sections(diff) | _entry_sections(diff) | _other_sections(diff)
    return {title: rows for title, rows in sections.items() if rows}


def _loss_sections(diff: Diff) -> dict[str, list[_Row]]:
    """What may have gone wrong."""
    lost_tasks = [task for task in diff["tasks"] if "lost" in task["events"]]
    lost: list[PlacedEntry | Located] = [*diff["lost"], *lost_tasks]
    return {
        "Not compared": [_Row(finding_line(gap)) for gap in diff["unchecked"]],
        "Lost": [_lost_row(thing) for thing in lost],
        "Back after removal": [_removal_row(removal) for removal in diff["returned"]],
        "Bullets gone": [_lost_row(rule) for rule in diff["lost_rules"]],
    }


def _entry_sections(diff: Diff) -> dict[str, list[_Row]]:
    return {
        "Edited": [_Row(named_at(entry), entry["diff"]) for entry in diff["edited"]],
        "Removed": [_removal_row(removal) for removal in diff["removed"]],
        "Replaced": [_replacement_row(entry) for entry in diff["replaced"]],
        "Added": [_Row(named_at(entry)) for entry in diff["added"]],
        "Moved": _route_rows(diff["moved"]),
    }


def _other_sections(diff: Diff) -> dict[str, list[_Row]]:
    return {
        "Themes": [_theme_row(change) for change in diff["themes"]],
        "Other text": [_Row(change["path"], change["diff"]) for change in diff["other"]],
        "Tasks": [_task_row(task) for task in diff["tasks"] if "lost" not in task["events"]],
    }


def _lost_row(thing: PlacedEntry | Located) -> _Row:
    return _Row(f"{_named(thing)} was at {_place(thing)}")


def _removal_row(removal: Removal) -> _Row:
    return _Row(f"{removal['id']} on {removal['date']}: {removal['reason']}")


def _replacement_row(entry: ReplacedEntry) -> _Row:
    return _Row(f'{_named(entry)} by {entry["by"]} "{entry["by_title"]}"')


def _route_rows(moved: list[MovedEntry]) -> list[_Row]:
    """How many entries moved between each pair of files."""
    routes = Counter((entry["from"], entry["path"]) for entry in moved)
    return [_Row(f"{counted(count, 'entry')} from {old} to {new}") for (old, new), count in routes.items()]


def _theme_row(change: ThemeChange) -> _Row:
    now = change["after"] or "gone"
    if change["before"] is None:
        return _Row(f"{change['path']}: {now} (new)")
    return _Row(f"{change['path']}: {now} (was: {change['before']})")


def _task_row(task: TaskChange) -> _Row:
    return _Row(f"{named_at(task)}: {', '.join(task['events'])}", task["diff"])


def _named(thing: PlacedEntry | Located) -> str:
    return f'{thing["id"]} "{thing["title"]}"'


def _place(thing: PlacedEntry | Located) -> str:
    return f"{thing['path']}:{thing['line']}"
