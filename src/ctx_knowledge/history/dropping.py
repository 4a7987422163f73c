"""Dropping a task, a goal or a convention's bullet on purpose, so that the loss check accepts it."""

import re
from datetime import date

from ctx_knowledge.history.choosing import Lookup
from ctx_knowledge.history.commits import TASKS_NAME
from ctx_knowledge.history.present import Present, read_present
from ctx_knowledge.history.task_changes import Task
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.removal import Removal, record_path, record_text
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import repositories_of
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.removed import marks_of
from ctx_knowledge.work.restoring import take_out

_ID = re.compile(r"(?i)[GWR]-[a-z0-9][\w.-]*")


def is_item_id(query: str) -> bool:
    """Whether this has the form of a task's, a goal's or a bullet's id, and so does not name an entry."""
    return _ID.fullmatch(query.strip()) is not None


def drop_item(project: Project, id: str, reason: str, ref: str) -> Removal:
    """Record the removal of what has this id, and of its subtasks. One that is still there is taken out."""
    id = id.strip().capitalize()
    today = date.today().isoformat()

    def work(editor: Editor) -> None:
        now = read_present(project)
        # What is lost is tried first, since a remaining task with the same title may now have its derived id.
        items, rule_ids = _lost(project, id, ref, now)
        present = None
        if not items and not rule_ids:
            present = _present_task(project, id, ref, now).item
            items = present.with_subtasks()

        for record_id, marks in _marks_by_id(items, rule_ids, now).items():
            _check_can_have_record(record_id)
            editor.replace(record_path(project, record_id), record_text(record_id, today, reason, marks))
        if present:
            take_out(project, present)

    edit_pages(project.file(TASKS_NAME), work)
    return Removal(id=id, date=today, reason=reason, path=record_path(project, id))


def _lost(project: Project, id: str, ref: str, now: Present) -> tuple[list[Item], list[str]]:
    """The lost items with this id and their subtasks, and the ids of the lost bullets."""
    if not repositories_of(project):
        return [], []
    lookup = Lookup(project, ref, now)
    tasks = lookup.with_lost_subtasks(lookup.lost_tasks_called(id))
    return [task.item for task in tasks], [loss.rule.id for loss in lookup.lost_rules_called(id)]


def _check_can_have_record(id: str) -> None:
    """A record is a file that is named after the id, so not every id can have one."""
    if not is_item_id(id):
        raise CtxError(f'the subtask "#id:{id}" cannot have a record', "give it an id with `ctx task set`")


def _marks_by_id(items: list[Item], rule_ids: list[str], now: Present) -> dict[str, set[str]]:
    """The id of each record to write, with the marks by which its task is recognised if it comes back."""
    marks: dict[str, set[str]] = {id.capitalize(): set() for id in rule_ids}
    for item in items:
        own_marks = marks.setdefault(item.id.capitalize(), set())
        own_marks.update(_marks_to_keep(item, now, going=items))
    return marks


def _marks_to_keep(item: Item, now: Present, going: list[Item]) -> set[str]:
    """The item's marks and those already in its record, without any that would also match a task which stays."""
    marks = marks_of(item)
    for task in now.tasks:
        other = task.item
        could_take_its_id = other.title == item.title and not other.has_written_id
        has_its_id = task.record_id == item.id.capitalize()
        if other not in going and (could_take_its_id or has_its_id):
            marks -= marks_of(other)
    earlier = now.removals.get(item.id.capitalize())
    if earlier and marks:
        marks |= earlier.marks
    return marks


def _present_task(project: Project, id: str, ref: str, now: Present) -> Task:
    """The one task that has this id now."""
    tasks = [task for task in now.tasks if _has_id(task, id)]
    if len(tasks) > 1:
        raise CtxError(f"{len(tasks)} tasks have the id {id}", "run `ctx validate`", tasks[0].item.path)
    if tasks:
        return tasks[0]

    if repositories_of(project):
        raise Lookup(project, ref, now).not_found(id)
    raise CtxError(f"no task or goal has the id {id}", "`ctx task list` and `ctx goal list` give the ids")


def _has_id(task: Task, id: str) -> bool:
    # Ids are derived file by file, so an archived task is known only by a written one.
    if task.is_archived and not task.item.has_written_id:
        return False
    return task.record_id == id
