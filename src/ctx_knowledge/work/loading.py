"""Reading TASKS.md, the inbox and the archives from the disk.

They are read at one moment, even while a command is moving tasks. A file that cannot be read is refused,
except in the inbox.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.inbox import TASK, inbox_of, is_task_file, texts_in
from ctx_knowledge.markdown.escapes import unescape
from ctx_knowledge.project.files import list_folder, read_if_present, read_together
from ctx_knowledge.project.locate import Project
from ctx_knowledge.work.absence import is_archive_name
from ctx_knowledge.work.checklist import Checklist, parse_checklist
from ctx_knowledge.work.unfinished import may_have_note

_ADDED_STAMP = re.compile(r"#added:\s*+(\S+)")


class ChecklistTexts(NamedTuple):
    """`tasks` is the text of TASKS.md, or `None` if there is no such file."""

    tasks: str | None
    inbox: dict[Path, str]
    archives: dict[Path, str]


def current_checklists(project: Project) -> list[Checklist]:
    """TASKS.md, the inbox's checklists, and the archives that can affect those.

    An archive can do so only by an id, or by holding a copy of a task that is still open. The rest are not parsed.
    """
    path = project.file("TASKS.md")
    tasks, inbox, archives = read_together(partial(checklist_texts, project))
    tasks = tasks or ""
    if archives and may_have_note("\n".join([tasks, *inbox.values()])):
        # An archive command was cut short, so any task may have a copy.
        return parse_together(path, tasks, inbox | archives)

    with_ids = {archive: text for archive, text in archives.items() if "#id:" in text.lower()}
    parsed = {checklist.path: checklist for checklist in parse_together(path, tasks, inbox | with_ids)}
    live = [parsed[file] for file in (path, *inbox)]
    return live + _archives_that_matter(archives, parsed, live)


def _archives_that_matter(
    archives: Mapping[Path, str], parsed: Mapping[Path, Checklist], live: Iterable[Checklist]
) -> list[Checklist]:
    """The archives that are `parsed` already, and any other that may hold a copy of an open task."""
    titles = _open_titles_by_stamp(live)
    checklists = []
    for path, text in archives.items():
        if path in parsed:
            checklists.append(parsed[path])
        elif _may_hold_a_copy(text, titles):
            checklists.append(parse_checklist(text, path))
    return checklists


def all_checklists(project: Project) -> list[Checklist]:
    """TASKS.md, which is empty if there is no file, the inbox's checklists, and every archive."""
    text, inbox, archived = read_together(partial(checklist_texts, project))
    return parse_together(project.file("TASKS.md"), text or "", inbox | archived)


def checklist_texts(project: Project) -> ChecklistTexts:
    tasks = read_if_present(project.file("TASKS.md"))
    archives = {}
    for found in list_folder(project.archive):
        if is_archive_name(found.name):
            archive = project.archive / found.name
            archives[archive] = read_if_present(archive) or ""
    inbox = texts_in(inbox_of(project), TASK)
    return ChecklistTexts(tasks=tasks, inbox=inbox, archives=archives)


def parse_together(path: Path, text: str, others: Mapping[Path, str]) -> list[Checklist]:
    """Parse TASKS.md and then the other files, so that no two live items derive the same id."""
    first_reading = [parse_checklist(other_text, other) for other, other_text in others.items()]
    live = parse_live(text, path, first_reading)
    taken = _written_ids(first_reading)
    taken.update(item.id for item in live.items)

    checklists = [live]
    for checklist in first_reading:
        if _derives_live_ids(checklist):
            checklist = parse_checklist(checklist.text, checklist.path, reserved=taken)
            taken.update(item.id for item in checklist.items)
        checklists.append(checklist)
    return checklists


def _derives_live_ids(checklist: Checklist) -> bool:
    """Whether this is a file of the inbox in which some item has no written id."""
    return not all(item.has_written_id for item in checklist.items) and is_task_file(checklist.path)


def parse_live(text: str, path: Path, others: Iterable[Checklist]) -> Checklist:
    """Parse TASKS.md, so that it derives no id that the `others` have written down."""
    return parse_checklist(text, path, _written_ids(others))


def _written_ids(checklists: Iterable[Checklist]) -> set[str]:
    ids: set[str] = set()
    for checklist in checklists:
        ids.update(item.id for item in checklist.items if item.has_written_id)
    return ids


def _open_titles_by_stamp(checklists: Iterable[Checklist]) -> dict[str, list[str]]:
    titles = defaultdict(list)
    for checklist in checklists:
        for item in checklist.items:
            if item.is_open and "added" in item.labels:
                titles[item.labels["added"]].append(item.title)
    return titles


def _may_hold_a_copy(text: str, titles: Mapping[str, list[str]]) -> bool:
    """Without parsing an archive: a copy has its original's `#added` stamp, and every word of its title."""
    for stamp in titles.keys() & map(unescape, _ADDED_STAMP.findall(text)):
        for title in titles[stamp]:
            if all(word in text for word in title.split() if word.isalnum()):
                return True
    return False
