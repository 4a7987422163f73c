"""Reading a Backlog.md folder: one Markdown file a task, with YAML at its top."""

import re
from dataclasses import replace
from pathlib import Path

from ctx_knowledge.importing.trackers.tickets import (
    Reading,
    Status,
    Ticket,
    Tracker,
    facts_in,
    left_at,
    stamp_of,
    text_of,
)
from ctx_knowledge.markdown.splice import with_ending
from ctx_knowledge.project.documents import Document, Fields, one_or_more
from ctx_knowledge.project.encoding import BOM
from ctx_knowledge.project.errors import CtxError, as_refusal
from ctx_knowledge.project.files import list_folder, read_if_present, read_text
from ctx_knowledge.work.item import PRIORITIES
from ctx_knowledge.work.marks import stage_of_heading

BACKLOG = Tracker(shape="backlog", name="Backlog.md")

# The live tasks come first, since Backlog.md may give an archived task's id to a new one.
_FOLDERS = ("tasks", "completed", "archive/tasks")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<yaml>.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
# Backlog.md takes `assignee: @name` and `[@name]`, which YAML does not.
_PEOPLE = re.compile(r"(?m)^(?:assignee|reporter):.*(?:\n[ \t]*- .*)*")
_BARE_HANDLE = re.compile(r"(?<=[\s\[,])@[^\s,\]\"']++(?=[ \t]*+(?:[,\]\n]|\Z))")
_NUMBERED_ID = re.compile(r"(?:[^\W\d]+-)?(?P<number>\d+(?:\.\d+)*)")
# Keys that are not kept as notes: a task has its own place for the first sort, and the second is of no use here.
_TAKEN = ("id", "title", "created_date", "dependencies", "parent_task_id")
_BOOKKEEPING = ("updated_date", "ordinal", "subtasks")

_EXACT_STATUSES: dict[str, Status] = {"to do": "open", "in progress": "progress", "done": "done"}
# Users name their own statuses.
_DROPPED = re.compile(r"won.?t|cancel|reject|abandon|obsolete|duplicate")
_FINISHED = ("completed", "complete", "closed")
_UNDER_WAY = re.compile(r"review|testing")
_URGENT = ("critical", "urgent", "highest")


def read_backlog(path: Path) -> Reading:
    """`path` is the whole `backlog` folder, a folder of tasks, or one task's file."""
    reading = Reading()
    final_status = _final_status_near(path)
    for file in _task_files(path):
        try:
            ticket = _ticket_in(file, final_status)
        except (CtxError, OSError) as error:
            reading.unread.append(left_at(file, 1, as_refusal(error).message))
        else:
            reading.tickets.append(ticket)
    if path.is_dir():
        for draft in _markdown_in(path / "drafts"):
            reading.left.append(left_at(draft, 1, "a draft; to take those too, import their folder"))
    return replace(reading, tickets=_with_ids_spelt_alike(reading.tickets))


def _task_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for folder in _FOLDERS:
        files += _markdown_in(path / folder)
    return files or _markdown_in(path)


def _markdown_in(folder: Path) -> list[Path]:
    """The task files in a folder, in the order of their numbers."""
    names = [item.name for item in list_folder(folder) if _is_task_name(item.name)]
    return [folder / name for name in sorted(names, key=_numbers_in)]


def _is_task_name(name: str) -> bool:
    """Backlog.md keeps a readme beside the tasks."""
    return name.lower().endswith(".md") and name.lower() != "readme.md"


def _numbers_in(name: str) -> list[int]:
    """`task-12.3 - Title.md` gives 12 and 3."""
    id = name.partition(" ")[0]
    return [int(digits) for digits in re.findall(r"\d{1,9}", id)]


def _final_status_near(path: Path) -> str:
    """The status that finishes a task: the last in the `config.yml` of the backlog that `path` is in."""
    for folder in (path, *path.absolute().parents[:2]):
        if (folder / "tasks").is_dir():
            statuses = _statuses_in(folder / "config.yml")
            if statuses:
                return text_of(statuses[-1]).casefold()
    return ""


def _statuses_in(config: Path) -> list[object]:
    text = read_if_present(config) or ""
    for settings in Document(text, config).values():
        if isinstance(settings, dict) and settings.get("statuses"):
            return one_or_more(settings["statuses"])
    return []


def _ticket_in(file: Path, final_status: str) -> Ticket:
    text = with_ending(read_text(file).removeprefix(BOM), "\n")
    fields, body = _split(text, file)
    if not text_of(fields.get("title")).strip():
        raise CtxError("it has no title", "give it one", file)

    typed_status = text_of(fields.get("status")).strip().casefold()
    status = _status_meant(typed_status, final_status)
    status = _status_by_folder(file.absolute().parent, status)
    priority = text_of(fields.get("priority")).strip().casefold()

    # A status or priority that has no exact match here is also kept as a note.
    not_noted = [*_TAKEN, *_BOOKKEEPING]
    if _EXACT_STATUSES.get(typed_status) == status:
        not_noted.append("status")
    if priority in PRIORITIES:
        not_noted.append("priority")
    return Ticket(
        id=text_of(fields.get("id")),
        title=text_of(fields["title"]),
        status=status,
        priority=_nearest_priority(priority),
        created=stamp_of(text_of(fields.get("created_date"))),
        parent=text_of(fields.get("parent_task_id")),
        after=list(map(text_of, one_or_more(fields.get("dependencies")))),
        description=body,
        facts=facts_in(fields, besides=not_noted),
        path=file,
    )


def _nearest_priority(typed: str) -> str:
    if typed in PRIORITIES:
        return typed
    if typed in _URGENT:
        return "high"
    return ""


def _split(text: str, file: Path) -> tuple[Fields, str]:
    """The keys at the top of a task, and the text below them."""
    found = _FRONT_MATTER.match(text)
    if not found:
        raise CtxError("it does not open with keys between two `---` lines", "is it a task?", file)
    quoted = _PEOPLE.sub(lambda people: _BARE_HANDLE.sub(r'"\g<0>"', people[0]), found["yaml"])
    document = Document(quoted, file)
    values = document.values()
    keys = values[0] if values else {}
    return document.fields(keys, "task's top"), text[found.end() :]


def _status_meant(typed: str, final_status: str) -> Status:
    """The status here that is nearest to the one typed."""
    if typed in _EXACT_STATUSES:
        return _EXACT_STATUSES[typed]
    if _DROPPED.match(typed):
        return "skipped"
    if stage_of_heading(typed) == "blocked":
        return "blocked"
    if typed and typed in (final_status, *_FINISHED):
        return "done"
    if stage_of_heading(typed) == "progress" or _UNDER_WAY.search(typed):
        return "progress"
    return "open"


def _status_by_folder(folder: Path, status: Status) -> Status:
    """A task in the `completed` or `archive` folder is closed, whatever its file still says."""
    if status in ("done", "skipped"):
        return status
    if folder.name == "completed":
        return "done"
    if folder.parts[-2:] == ("archive", "tasks"):
        return "skipped"
    return status


def _with_ids_spelt_alike(tickets: list[Ticket]) -> list[Ticket]:
    """The tickets, with each reference to another task spelt as that task spells its own id.

    Leading zeros do not count, and a reference may have no prefix, or the one from before the project changed it.
    """
    ids = {ticket.id.casefold(): ticket.id for ticket in tickets}
    by_number = {_number_of(ticket.id): ticket.id for ticket in reversed(tickets)}

    def spelt(reference: str) -> str:
        if not reference or reference.casefold() in ids:
            return reference
        return by_number.get(_number_of(reference), reference)

    return [replace(ticket, parent=spelt(ticket.parent), after=list(map(spelt, ticket.after))) for ticket in tickets]


def _number_of(id: str) -> str:
    """`BACK-024.02` as `24.2`. An id that is not numbered stays as it is."""
    found = _NUMBERED_ID.fullmatch(id)
    if not found:
        return id
    return re.sub(r"\b0+(?=\d)", "", found["number"])
