"""Emptying the inbox into the roots and TASKS.md."""

from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.disclosure.collecting import collect_entries
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.editing import Editor, edit_pages
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.gaps import absent_files
from ctx_knowledge.knowledge.inbox import TASK, files_in, gaps_in_folder, inbox_of
from ctx_knowledge.knowledge.removed import removed_ids
from ctx_knowledge.knowledge.roots import Root, roots_of
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.results.inbox import Collected, CollectedItem
from ctx_knowledge.setup.changeset import apply_changes
from ctx_knowledge.setup.inbox_setup import changes_to_point
from ctx_knowledge.work.board import load_board
from ctx_knowledge.work.collecting import collect_items, items_referred_to, write_ids_referred_to
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.item import Item, references_in
from ctx_knowledge.work.mending import mend_inbox_copies


@dataclass(frozen=True, kw_only=True)
class Collect:
    dry_run: bool = False


def collect(project: Project, request: Collect) -> Collected:
    """Move all that is in the inbox to where it would have gone without one. A faulty file stays, and is named."""
    roots = [root for root in roots_of(project) if root.inbox_names()]
    has_tasks = bool(files_in(inbox_of(project), TASK))
    targets = [root.path for root in roots]
    if has_tasks:
        targets.append(project.file("TASKS.md"))
    if not targets:
        return _empty_result(project, request)

    absent = absent_files(targets)
    if absent:
        raise CtxError(absent[0].message, "bring it back first", absent[0].path)

    def work(editor: Editor) -> Collected:
        result = _empty_result(project, request)
        _write_ids_referred_to(project)
        for root in roots:
            _collect_entries(project, root, result)
        if has_tasks:
            edit_board(project, lambda editor: _collect_items(editor, result))
        _update_pointers(editor, project, targets)
        return result

    return edit_pages(targets, work, dry_run=request.dry_run)


def _update_pointers(editor: Editor, project: Project, pages: list[Path]) -> None:
    """Add or remove the line that points to the inbox in each of these pages.

    The setting may have been changed by hand. And with the inbox off, the line stays only until its files are gone.
    """
    real_paths = {page.resolve() for page in pages}
    changes = changes_to_point(project, on=project.settings.inbox)
    wanted = {path: change for path, change in changes.items() if path.resolve() in real_paths}
    apply_changes(editor.writer, wanted)


def _empty_result(project: Project, request: Collect) -> Collected:
    """A result in which nothing is collected yet. It names the files of the inbox that never will be."""
    strays = gaps_in_folder(project)
    return Collected(
        collected=[],
        joined=[],
        left=[place(gap.path) for gap in strays],
        dry_run=request.dry_run,
        warnings=[str(gap) for gap in strays],
    )


def _write_ids_referred_to(project: Project) -> None:
    """Write down the derived ids that the inbox's entries and tasks name.

    This comes first, since a run that is cut short is only repeated while something is left in the inbox.
    """
    sources: set[str] = set()
    for entry in read_corpus(project).entries:  # A digest may have taken one out of the inbox already.
        sources.update(references_in(", ".join(entry.values("From")).casefold()))
    if items_referred_to(load_board(project), sources):
        edit_board(project, lambda editor: write_ids_referred_to(editor, sources))


def _collect_entries(project: Project, root: Root, result: Collected) -> None:
    outcome = collect_entries(root, removed_ids(project))
    destinations = outcome.moves.destinations
    result["collected"] += [_described_entry(entry, path) for entry, path in destinations.items()]
    homes = [home for home in outcome.before.pieces if home.path not in outcome.before.inbox]
    result["joined"] += [_described_entry(home, home.path) for home in homes]
    result["warnings"] += outcome.as_json()["warnings"]
    for name in root.inbox_names():
        path = inbox_of(project).resolve() / name
        if path in outcome.after.inbox or path not in outcome.before.inbox:
            _note_left(path, result)


def _collect_items(editor: BoardEditor, result: Collected) -> None:
    result["warnings"] += mend_inbox_copies(editor)
    for block in collect_items(editor):
        result["collected"] += [_described_item(item, editor.tasks.path) for item in block.with_subtasks()]
    for checklist in editor.board.inbox:
        _note_left(checklist.path, result)


def _note_left(path: Path, result: Collected) -> None:
    result["left"].append(place(path))
    result["warnings"].append(f"{place(path)}: this stays in the inbox; `ctx validate` says why")


def _described_entry(entry: Entry, path: Path) -> CollectedItem:
    return CollectedItem(id=entry.id, kind=entry.kind.name, title=entry.title, path=place(path))


def _described_item(item: Item, path: Path) -> CollectedItem:
    kind = "task"
    if item.is_goal:
        kind = "goal"
    return CollectedItem(id=item.id, kind=kind, title=item.title, path=place(path))
