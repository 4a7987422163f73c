"""What a user can do with tasks. An `id` is anything that finds an item: its id, its number or words of its title."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ctx_knowledge.checks.legacies import owing_goals
from ctx_knowledge.knowledge.editing import edit_pages
from ctx_knowledge.knowledge.roots import roots_of
from ctx_knowledge.markdown.fields import split_all
from ctx_knowledge.operations import items
from ctx_knowledge.operations.secrecy import refuse_secrets
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option
from ctx_knowledge.results.work import AddedItem, Archived, ChangedItem
from ctx_knowledge.work.archive import archive_items
from ctx_knowledge.work.changes import Change, Changed, NewItem, change_item, goal_ids
from ctx_knowledge.work.editing import BoardEditor, edit_board
from ctx_knowledge.work.mending import mend_finished_copies


@dataclass(frozen=True, kw_only=True)
class AddTask:
    """`parts` are those of an entry, by name, such as `context`. On a task they are kept as notes."""

    text: str
    id: str = ""
    section: str = ""
    priority: str = ""
    goals: Sequence[str] = ()
    after: Sequence[str] = ()
    surfaces: Sequence[str] = ()
    scope: Sequence[str] = ()
    tags: Sequence[str] = ()
    accept: Sequence[str] = ()
    parts: Mapping[str, str] = field(default_factory=dict)
    session_id: str = ""
    branch: str = ""
    commit: str = ""
    allow_secret: bool = False


def add_task(project: Project, request: AddTask) -> AddedItem:
    """Add a task, and point out those that it may repeat."""
    refuse_secrets(request)
    new = NewItem(
        title=items.title_from(request.text),
        id=request.id,
        section=items.section_from(request.section),
        goals=split_all(request.goals),
        after=split_all(request.after),
        labels={
            **items.priority_label(request.priority),
            "session": request.session_id.strip(),
            "branch": request.branch.strip(),
            "commit": request.commit.strip(),
        },
        fields={
            "Surface": items.path_lines(project, request.surfaces),
            "Scope": items.path_lines(project, request.scope),
            "Tags": items.tag_lines(request.tags),
            "Accept": items.text_lines(request.accept),
        },
        notes=items.note_lines(request.parts),
    )
    return items.add_to_board(project, new, items.tag_warnings(project, request.tags))


@dataclass(frozen=True, kw_only=True)
class SetTask:
    """A list that is `None` leaves its field as it is, and an empty one takes the field away.

    `new_id` may be `auto`, for a random one.
    """

    id: str
    title: str = ""
    new_id: str = ""
    priority: str = ""
    goals: Sequence[str] | None = None
    surfaces: Sequence[str] | None = None
    scope: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    accept: Sequence[str] | None = None
    evidence: Sequence[str] | None = None
    allow_secret: bool = False

    @property
    def is_empty(self) -> bool:
        lists = (self.goals, self.surfaces, self.scope, self.tags, self.accept, self.evidence)
        texts = (self.title.strip(), self.new_id.strip(), self.priority)
        return not any(texts) and all(values is None for values in lists)


def set_task(project: Project, request: SetTask) -> ChangedItem:
    """Replace the title or id of a task or goal, or some of its fields."""
    refuse_secrets(request)
    if request.is_empty:
        raise CtxError("there is nothing to set", f"give a field, such as {option('surface')}")
    title = ""
    if request.title.strip():
        title = items.title_from(request.title)
    labels = items.priority_label(request.priority)
    fields = _fields_to_set(project, request)

    def change(editor: BoardEditor) -> Changed:
        item = editor.board.find_live(request.id)
        goals = {}
        if request.goals is not None:
            goals["Goal"] = goal_ids(editor.board, split_all(request.goals))
        return change_item(editor, item, Change(title=title, labels=labels, fields={**goals, **fields}))

    if request.new_id.strip():
        result = _change_and_renumber(project, change, request.new_id.strip())
    else:
        result = items.change_board(project, change)

    result["warnings"] += items.tag_warnings(project, request.tags or ())
    names_goals = bool(split_all(request.goals or ()))
    if names_goals and not result["goals"]:
        result["warnings"].append(f"{option('goal')} has no effect on a goal; `ctx link` puts one after another")
    return result


@dataclass(frozen=True, kw_only=True)
class ArchiveTasks:
    dry_run: bool = False


def archive_tasks(project: Project, request: ArchiveTasks) -> Archived:
    """Move finished tasks to the archive, except the work of a goal that is still to be distilled."""

    def work(editor: BoardEditor) -> Archived:
        mended = mend_finished_copies(editor)
        board = editor.board
        owing = owing_goals(project, board)
        finished = {item for item in board.live if not item.is_open and not item.is_goal}
        for goal in owing:
            finished.difference_update(board.work[goal])
        moved = archive_items(editor, finished)
        notes = [f"{goal.id} and its work stay until it is distilled: `ctx distill {goal.id}`" for goal in owing]
        return items.archived(editor.board, moved, notes=notes, mended=mended, dry_run=request.dry_run)

    return edit_board(project, work, dry_run=request.dry_run)


def _change_and_renumber(project: Project, change: Callable[[BoardEditor], Changed], new_id: str) -> ChangedItem:
    from ctx_knowledge.operations.renumbering import renumber_item

    def work(editor: BoardEditor) -> ChangedItem:
        renumbered = renumber_item(editor, change(editor).item, new_id)
        result = items.report_of(renumbered.changed, renumbered.warnings)
        result["notes"] += renumbered.notes
        return result

    # Entries name the work that they came from, so their roots are locked too.
    guards = [project.file("TASKS.md"), *(root.path for root in roots_of(project))]
    return edit_pages(guards, lambda _: edit_board(project, work))


def _fields_to_set(project: Project, request: SetTask) -> dict[str, list[str]]:
    fields = {}
    if request.surfaces is not None:
        fields["Surface"] = items.path_lines(project, request.surfaces)
    if request.scope is not None:
        fields["Scope"] = items.path_lines(project, request.scope)
    if request.tags is not None:
        fields["Tags"] = items.tag_lines(request.tags)
    if request.accept is not None:
        fields["Accept"] = items.text_lines(request.accept)
    if request.evidence is not None:
        fields["Evidence"] = items.evidence_lines(project, request.evidence)
    return fields
