"""What the operations on tasks and goals share: reading what a user gave, and putting a result together."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from ctx_knowledge.knowledge.anchors import surface_value, tag_value
from ctx_knowledge.knowledge.compose import check_parts, one_line
from ctx_knowledge.knowledge.glossary import unknown_tags
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.work import AddedItem, Archived, ChangedItem, Listing
from ctx_knowledge.work.archive import Moved
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.changes import Changed, NewItem, add_item
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.invariants import gaps_in, graph_errors
from ctx_knowledge.work.item import PRIORITIES, Item

Listed = TypeVar("Listed")


def title_from(text: str) -> str:
    title = one_line(text.removeprefix("\ufeff"))
    if not title:
        raise CtxError("there is no text", "say in a few words what is to be done")
    return title


def section_from(text: str) -> str:
    """A section's title, which may have been typed with its hashes."""
    return one_line(text).lstrip("# ")


def priority_label(priority: str) -> dict[str, str]:
    """The label for a priority, or none where none was given."""
    priority = priority.strip()
    if not priority:
        return {}
    if priority.lower() not in PRIORITIES:
        raise CtxError(f'"{priority}" is not a priority', "use high, medium or low")
    return {"priority": priority}


def text_lines(texts: Iterable[str]) -> list[str]:
    """A field's lines: one for each text that is not blank."""
    return [one_line(text) for text in texts if text.strip()]


def path_lines(project: Project, paths: Iterable[str]) -> list[str]:
    return text_lines([surface_value(project.relative_paths(paths))])


def tag_lines(tags: Iterable[str]) -> list[str]:
    return text_lines([tag_value(split_all(tags))])


def note_lines(parts: Mapping[str, str]) -> dict[str, str]:
    """The parts of an entry, such as its context, which on an item are kept as notes."""
    return {name.capitalize(): one_line(text) for name, text in parts.items() if text.strip()}


def tag_warnings(project: Project, tags: Sequence[str]) -> list[str]:
    if not tags:
        return []
    unknown = unknown_tags(project, split_all(tags))
    return [f'unknown-tag: "{tag}" is not in GLOSSARY.md; {remedy}' for tag, remedy in unknown.items()]


def add_to_board(project: Project, new: NewItem, warnings: Sequence[str]) -> AddedItem:
    """Add a task or goal in one transaction, and point out those that it may repeat."""
    from ctx_knowledge.operations.task_repeats import repeated_by

    def work(editor: BoardEditor) -> AddedItem:
        absent = []
        if editor.had_no_file:
            absent = [f"{place(gap.path)}: started anew, though {gap.message}" for gap in editor.board.absent]
        changed = add_item(editor, new)
        similar = [changed.after.describe(item) for item in repeated_by(changed.after, changed.item)]
        return AddedItem(**report_of(changed, [*warnings, *absent]), similar=similar)

    return edit_board(project, work)


def change_board(
    project: Project, change: Callable[[BoardEditor], Changed], warnings: Sequence[str] = ()
) -> ChangedItem:
    """Make one change in one transaction, and say what it means for the rest of the work."""
    return edit_board(project, lambda editor: report_of(change(editor), warnings))


def report_of(changed: Changed, warnings: Sequence[str] = ()) -> ChangedItem:
    """The changed item, and what the change means for the rest of the work."""
    details = changed.after.details(changed.item)
    return ChangedItem(**details, notes=_consequences(changed), warnings=list(warnings))


def open_task(board: Board, query: str) -> Item:
    """The task that `query` finds. A goal, or a task that is finished, is refused."""
    item = board.find_live(query)
    if item.is_goal:
        raise CtxError(f"{item.id} is a goal, whose status follows from its work", "name one of its tasks")
    if not item.is_open:
        message = f"{item.id} is already {board.status(item)}"
        raise CtxError(message, "`ctx task reopen` undoes that", item.path, item.line)
    return item


def evidence_lines(project: Project, texts: Sequence[str]) -> list[str]:
    """The lines of an `Evidence` field. A placeholder, such as "tbd", is refused."""
    lines = text_lines(texts)
    for line in lines:
        check_parts({"evidence": line}, project.settings)
    return lines


def first_of(items: list[Listed], limit: int) -> list[Listed]:
    """At most `limit` items, where 0 is all."""
    if limit < 0:
        raise CtxError(f"{option('limit')} is below zero", "give how many to show, or 0 for all")
    if limit:
        return items[:limit]
    return items


def listing(board: Board, omitted: int = 0) -> Listing:
    """What every list of work says about its own bounds."""
    warnings = [str(finding) for finding in graph_errors(board)]
    return Listing(omitted=omitted, partial=bool(gaps_in(board)), warnings=warnings)


def archived(board: Board, moved: Moved, *, notes: list[str], mended: list[str], dry_run: bool) -> Archived:
    """The result of archiving. `board` is as the move left it."""
    held = [f"{item.id} stays, with the open items of its block" for item in moved.held]
    return Archived(
        path=place(moved.path),
        archived=[item.id for item in moved.items],
        notes=notes + held,
        mended=mended,
        dry_run=dry_run,
        warnings=[str(finding) for finding in graph_errors(board)],
    )


def _consequences(changed: Changed) -> list[str]:
    return _closed_too_early(changed) + _newly_ready(changed) + _newly_verified(changed)


def _closed_too_early(changed: Changed) -> list[str]:
    item = changed.item
    obstacles = changed.after.obstacles(item)
    if item.is_open or not obstacles:
        return []
    return [f"{item.id} was still waiting for {', '.join(obstacles)}"]


def _newly_ready(changed: Changed) -> list[str]:
    before, after, item = changed
    known = {task.id for task in before.live if before.is_ready(task)}
    known.add(item.id)
    others = [task for task in after.live if task.id not in known]
    freed = [task.id for task in others if after.is_ready(task)]
    if not freed:
        return []
    return [f"Now ready: {some_of(freed)}"]


def _newly_verified(changed: Changed) -> list[str]:
    before, after, item = changed
    verified_before = {goal.id for goal in before.work if before.status(goal) == "verified"}
    notes = []
    for goal in after.goals[item]:
        if after.status(goal) == "verified" and goal.id not in verified_before:
            notes.append(
                f"Goal {goal.id} ({goal.title}) is verified, so it is time to distill: `ctx distill {goal.id}`"
                f" (or `ctx distill {goal.id} --null` when nothing is worth keeping)"
            )
    return notes
