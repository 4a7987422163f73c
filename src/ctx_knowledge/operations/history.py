"""Comparing a project with a commit, and bringing back what it has lost."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_knowledge.history.choosing import Chosen, Lookup, all_lost
from ctx_knowledge.history.commits import memory_files, repository_with
from ctx_knowledge.history.diff import diff_between
from ctx_knowledge.history.present import Present, read_present
from ctx_knowledge.history.restoring import restore_entries, restore_tasks
from ctx_knowledge.history.restoring_rules import restore_rules
from ctx_knowledge.history.task_changes import item_as_json
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import CONVENTION, KINDS
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.revisions import merge_base
from ctx_knowledge.results.history import Diff, Restored
from ctx_knowledge.work.removed import removal_of


@dataclass(frozen=True, kw_only=True)
class ShowDiff:
    ref: str = "HEAD"


@dataclass(frozen=True, kw_only=True)
class Restore:
    """Either `ids` or `all`. An id may also be a title, or the words of a convention's bullet."""

    ids: Sequence[str] = ()
    all: bool = False
    ref: str = "HEAD"
    dry_run: bool = False


def show_diff(project: Project, request: ShowDiff) -> Diff:
    """Say what became of each entry and task since the merge base with a commit."""
    top = repository_with(project, request.ref)
    base = merge_base(top, request.ref)
    now = read_present(project)
    return diff_between(now.as_it_was(top, base), now, base)


def restore(project: Project, request: Restore) -> Restored:
    """Bring entries, tasks and bullets back from git. Naming one that was removed undoes its removal."""
    if bool(request.ids) == request.all:
        raise CtxError("it is not clear what to restore", f"give either ids or {option('all')}")

    def work(editor: Editor) -> Restored:
        now = read_present(project)
        if request.all:
            chosen = all_lost(project, request.ref, now)
        else:
            chosen = Lookup(project, request.ref, now).choose(request.ids)
        return _put_back(editor, now, chosen)

    # A file in a folder that is gone has no writer to wait for, and locking it would make the folder.
    guards = [path for path in memory_files(project) if path.parent.is_dir()]
    return edit_pages(guards or memory_files(project), work, dry_run=request.dry_run)


def _put_back(editor: Editor, now: Present, chosen: Chosen) -> Restored:
    project = now.project
    # The records go first: after a kill, what is not back yet is lost, and running this again finishes it.
    _delete_removal_records(editor, now, chosen)
    # Rules go before entries, while their conventions are still where they were read.
    rules = restore_rules(editor, root_of(project, CONVENTION), chosen.rules)
    entries = chosen.pardoned + _put_back_entries(editor, project, chosen.entries)
    items = restore_tasks(project, chosen.tasks)
    return Restored(
        restored=[entry.as_json() for entry in entries],
        tasks=[item_as_json(item) for item in items],
        rules=[rule.as_json() for rule in rules],
        warnings=chosen.warnings,
    )


def _delete_removal_records(editor: Editor, now: Present, chosen: Chosen) -> None:
    """Undo `ctx remove` for whatever is being restored."""
    ids = [entry.id for entry in chosen.entries + chosen.pardoned]
    ids += [task.record_id for task in chosen.tasks if removal_of(task.item, now.removals)]
    ids += [loss.rule.id for loss in chosen.rules]
    for id in ids:
        if id in now.removals:
            editor.replace(now.removals[id].path, None)


def _put_back_entries(editor: Editor, project: Project, entries: Sequence[Entry]) -> list[Entry]:
    restored = []
    for kind in KINDS:
        of_kind = [entry for entry in entries if entry.kind is kind]
        if of_kind:
            restored += restore_entries(editor, root_of(project, kind), of_kind)
    return restored
