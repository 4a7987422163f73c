"""Mending what an interrupted move or a merge left behind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.disclosure.repair import Place, RepairPlan, carry_out, plan_repair
from ctx_knowledge.history.commits import TASKS_NAME
from ctx_knowledge.history.conflicts import is_named_as_checklist
from ctx_knowledge.history.task_changes import item_as_json
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import absent_roots
from ctx_knowledge.knowledge.inbox import TASK, files_in, inbox_of
from ctx_knowledge.knowledge.roots import Root, find_file, find_roots, roots_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.locate import Project, project_above, project_around
from ctx_knowledge.project.options import option
from ctx_knowledge.results.history import EntryCopy, Repair, TaskCopy
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.invariants import gaps_in
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.mending import Mended, mend_duplicates


@dataclass(frozen=True, kw_only=True)
class RepairFiles:
    """With no `files`, the whole project. Each of `keep` is `PATH` or `PATH:LINE`."""

    files: Sequence[Path] = ()
    kind: str | None = None
    keep: Sequence[str] = ()
    apply: bool = False


def repair(project: Project | None, request: RepairFiles) -> Repair:
    """Mend doubled entries and tasks, unlisted themes, strayed entries, and removed entries that are back."""
    keep = {_place(project, text): text for text in request.keep}
    with_tasks = _project_with_tasks(project, request.files)
    roots = _roots(project, request, has_tasks=with_tasks is not None)
    guards = [root.path for root in roots]
    if with_tasks:
        guards.append(with_tasks.file(TASKS_NAME))

    def work(editor: Editor) -> Repair:
        plans = [plan_repair(_owner(project, root), root, keep) for root in roots]
        tasks = Mended(steps=[], undecided=[], chosen=set())
        if with_tasks:
            tasks = mend_duplicates(with_tasks, keep, dry_run=True)
        _refuse_unused(keep, plans, tasks)

        result = _described(plans, tasks)
        needs_a_choice = result["undecided"] or result["undecided_tasks"]
        if request.apply and not needs_a_choice:
            result["warnings"] += carry_out(editor, plans)
            if with_tasks and tasks.steps:
                mend_duplicates(with_tasks, keep)
            result["applied"] = True
        return result

    gaps = []
    if project and not request.files:
        gaps = [str(gap) for gap in (*absent_roots(project), *gaps_in(load_board(project)))]
    result = edit_pages(guards, work, dry_run=not request.apply)
    result["warnings"] += gaps
    return result


def _described(plans: Sequence[RepairPlan], tasks: Mended) -> Repair:
    result = Repair(applied=False, steps=[], undecided=[], undecided_tasks=[], warnings=[])
    for plan in plans:
        result["steps"] += plan.steps
        result["undecided"] += map(_entry_copies, plan.undecided)
    result["steps"] += tasks.steps
    result["undecided_tasks"] += map(_task_copies, tasks.undecided)
    return result


def _place(project: Project | None, text: str) -> Place:
    """The file and line that a `--keep` value names."""
    with_line = re.fullmatch(r"(.+):(\d{1,9})", text)
    name = text
    line = None
    if with_line:
        name = with_line[1]
        line = int(with_line[2])

    path = find_file(project, Path(name))
    if not is_present(path):
        raise _no_copy_at(text)
    return path.resolve(), line


def _project_with_tasks(project: Project | None, files: Sequence[Path]) -> Project | None:
    """The project whose checklists are to be mended, if any are."""
    checklists = [file for file in files if is_named_as_checklist(file)]
    if checklists:
        return _project_of_checklist(project, checklists[0])
    if files or project is None:
        return None
    if is_present(project.file(TASKS_NAME)) or files_in(inbox_of(project), TASK):
        return project
    return None


def _project_of_checklist(project: Project | None, file: Path) -> Project:
    path = find_file(project, file).absolute()
    owner = project_above(path.parent) or project
    if owner is None or not is_present(path):
        raise CtxError("this is no project's checklist", "check the path", file)
    return owner


def _roots(project: Project | None, request: RepairFiles, *, has_tasks: bool) -> list[Root]:
    pages = [file for file in request.files if not is_named_as_checklist(file)]
    if pages or not has_tasks:
        return find_roots(project, pages, request.kind)
    if project and not request.files:
        return roots_of(project)
    return []


def _owner(project: Project | None, root: Root) -> Project:
    """The project whose archive has the records for this root."""
    if project and any(own.path == root.path for own in roots_of(project)):
        return project
    return project_around(root.path, root.settings)


def _refuse_unused(keep: dict[Place, str], plans: Sequence[RepairPlan], tasks: Mended) -> None:
    """Refuse a `--keep` value that settled nothing, since it is probably mistyped."""
    used = tasks.chosen.union(*(plan.chosen for plan in plans))
    for at, text in keep.items():
        if at not in used:
            raise _no_copy_at(text)


def _no_copy_at(text: str) -> CtxError:
    return CtxError(f"no doubled entry is at {text}", f"run this without {option('keep')} to see the places")


def _entry_copies(copies: Sequence[Entry]) -> list[EntryCopy]:
    return [{**copy.as_json(), "text": copy.content} for copy in copies]


def _task_copies(copies: Sequence[Item]) -> list[TaskCopy]:
    return [{**item_as_json(copy), "text": copy.text} for copy in copies]
