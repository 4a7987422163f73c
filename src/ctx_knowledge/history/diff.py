"""A change to a project's memory as a reviewer wants it: by entry and by task, not by line."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path

from ctx_knowledge.history.changes import Changes, compare
from ctx_knowledge.history.past import Memory
from ctx_knowledge.history.present import Present
from ctx_knowledge.history.redaction import Redactor
from ctx_knowledge.history.rules import lost_rules
from ctx_knowledge.history.task_changes import Task, TaskChanges, compare_tasks
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.page import other_text
from ctx_knowledge.knowledge.removal import Removal
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.project.errors import counted, place
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.results import history as results

# difflib takes quadratic time, so longer changes are shown as wholly replaced.
_MOST_LINES_MATCHED = 3000
# The lines that open a unified diff: two file names and the first range.
_HEADER_LINES = 3
_RANGE_LINE = re.compile(r"(?m)^@@.*")


def diff_between(past: Memory, now: Present, base: str | None) -> results.Diff:
    """All that differs between the project at the commit `base`, which is `past`, and the project now."""
    entries = compare(past.entries, now.entries, now.removals)
    tasks = compare_tasks(past.tasks, now.tasks, now.removals)
    redactor = Redactor(past.entries + now.entries, now.removals)
    task_changes = _task_changes(tasks, redactor)
    rule_losses = lost_rules(past.entries, now.entries, now.removals)
    gaps = past.gaps + now.gaps + now.damage
    return results.Diff(
        base=base,
        summary=_summary(entries, task_changes, is_complete=not gaps),
        unchanged=len(entries.unchanged),
        moved=[_moved(old, new) for old, new in entries.moved],
        edited=[_edited(old, new, redactor) for old, new in entries.edited],
        added=[entry.as_json() for entry in entries.added],
        removed=[_removal(removal) for removal in entries.removed + tasks.removed],
        returned=[_removal(removal) for removal in entries.returned],
        replaced=[{**old.as_json(), "by": new.id, "by_title": new.title} for old, new in entries.replaced],
        lost=[entry.as_json() for entry in entries.lost],
        lost_rules=[loss.rule.as_json() for loss in rule_losses if not loss.rewording],
        tasks=task_changes,
        themes=_theme_changes(past.trees, now.trees, redactor),
        other=_other_changes(past.trees, now.trees, redactor),
        unchecked=[gap.as_json() for gap in gaps],
        warnings=_warnings(now),
    )


def _warnings(now: Present) -> list[str]:
    if not now.from_index:
        return []
    files = counted(len(now.from_index), "file")
    return [f"a sparse checkout leaves out {files}, for which git's index was read instead"]


def _summary(entries: Changes, tasks: Sequence[results.TaskChange], *, is_complete: bool) -> str:
    """The whole change in one line."""
    parts = [_entry_counts(entries)]
    if tasks:
        parts.append(f"tasks: {_task_counts(tasks)}")
    if not is_complete:
        parts.append("NOT ALL COMPARED")
    return "; ".join(parts)


def _entry_counts(entries: Changes) -> str:
    edited = f"{len(entries.edited):,} edited"
    if entries.edited:
        edited += " (shown)"
    counts = [
        f"{len(entries.moved):,} moved byte-identical",
        edited,
        f"{len(entries.removed):,} removed",
    ]

    shown_if_any = {
        "added": len(entries.added),
        "replaced": len(entries.replaced),
        "LOST": len(entries.lost),
        "BACK after removal": len(entries.returned),
    }
    counts += [f"{count:,} {word}" for word, count in shown_if_any.items() if count]
    return ", ".join(counts)


def _task_counts(tasks: Sequence[results.TaskChange]) -> str:
    events: Counter[str] = Counter()
    for task in tasks:
        events.update(event.replace("lost", "LOST") for event in task["events"])
    return ", ".join(f"{count:,} {event}" for event, count in events.items())


def _moved(old: Entry, new: Entry) -> results.MovedEntry:
    return {**new.as_json(), "from": place(old.path)}


def _edited(old: Entry, new: Entry, redactor: Redactor) -> results.EditedEntry:
    return {**_moved(old, new), "diff": redactor.clean(_line_diff(old.content, new.content))}


def _removal(removal: Removal) -> results.Removal:
    return results.Removal(id=removal.id, date=removal.date, reason=removal.reason)


def _task_changes(changes: TaskChanges, redactor: Redactor) -> list[results.TaskChange]:
    rows = [_task_change(task, ["lost"]) for task in changes.lost]
    for old, new in changes.kept.items():
        events = _events(old, new)
        if events:
            diff = redactor.clean(_line_diff(old.text, new.text))
            rows.append(_task_change(new, events, diff=diff))
    rows += [_task_change(task, ["added"]) for task in changes.added]
    return rows


def _task_change(task: Task, events: list[results.TaskEvent], diff: str = "") -> results.TaskChange:
    return {**task.as_json(), "events": events, "diff": diff}


def _events(old: Task, new: Task) -> list[results.TaskEvent]:
    """What happened to a task that is still there: to its state or text, and then to its place."""
    events: list[results.TaskEvent] = []
    if old.item.state == new.item.state:
        if old.text.split() != new.text.split():
            events.append("edited")
    elif new.item.is_open:
        events.append("reopened")
    elif new.item.is_done:
        events.append("completed")
    else:
        events.append("skipped")

    if new.is_archived and not old.is_archived:
        events.append("archived")
    elif (old.item.path, old.item.section) != (new.item.path, new.item.section):
        events.append("moved")
    return events


def _theme_changes(old: Sequence[Tree], new: Sequence[Tree], redactor: Redactor) -> list[results.ThemeChange]:
    before, after = _listings(old), _listings(new)
    changes = []
    for path in before | after:
        if before.get(path) == after.get(path):
            continue
        change = results.ThemeChange(path=place(path), before=None, after=None)
        if path in before:
            change["before"] = redactor.clean_gist(before[path])
        if path in after:
            change["after"] = redactor.clean_gist(after[path])
        changes.append(change)
    return changes


def _listings(trees: Sequence[Tree]) -> dict[Path, str]:
    listings = {}
    for tree in trees:
        for path, theme in tree.themes.items():
            listings[path] = f"{theme.name} — {theme.gist}"
    return listings


def _other_changes(old: Sequence[Tree], new: Sequence[Tree], redactor: Redactor) -> list[results.TextChange]:
    """The change to each page's text that is neither an entry nor a theme's bullet."""
    before, after = _other_texts(old), _other_texts(new)
    changes = []
    for path in before | after:
        diff = _line_diff(before.get(path, ""), after.get(path, ""))
        if diff:
            changes.append(results.TextChange(path=place(path), diff=redactor.clean(diff)))
    return changes


def _other_texts(trees: Sequence[Tree]) -> dict[Path, str]:
    texts = {}
    for tree in trees:
        for path, page in tree.pages.items():
            title_is_its_name = path in tree.themes and tree.themes[path].name == page.title
            texts[path] = other_text(page, title=not title_is_its_name)
    return texts


def _line_diff(before: str, after: str) -> str:
    """The changed lines, each with one line around it, and `…` between the changes."""
    old, new = _lines(masked(before)), _lines(masked(after))
    if old == new:
        return ""
    if len(old) + len(new) > _MOST_LINES_MATCHED:
        return "\n".join([f"-{line}" for line in old] + [f"+{line}" for line in new])
    lines = list(unified_diff(old, new, n=1, lineterm=""))[_HEADER_LINES:]
    return _RANGE_LINE.sub("…", "\n".join(lines))


def _lines(text: str) -> list[str]:
    if not text:
        return []
    return split_lines(text)
