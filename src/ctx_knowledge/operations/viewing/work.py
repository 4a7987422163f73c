"""The page's tasks and goals, each with the cone and the entries that its packet would have."""

from collections.abc import Mapping
from textwrap import dedent

from ctx_knowledge.handoff.packet import Bounds, question_for, related_to
from ctx_knowledge.markdown.splice import Edit, splice
from ctx_knowledge.operations.viewing.selection import Selection
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.project.secrets import masked
from ctx_knowledge.recall.terms import search_text
from ctx_knowledge.results.view import ShownItem, ShownWork
from ctx_knowledge.work.absence import is_archive_name
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.claims import Claims
from ctx_knowledge.work.fragility import brittle_or_cut_off
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import within_reach
from ctx_knowledge.work.schedule import schedule_of

# Finding entries by a task's words takes tens of milliseconds, so it is done only for the tasks that are next.
_MOST_WITH_RELATED = 10
_TWO_OR_MORE_PATHS = 2
# These fields have keys of their own. Any other stays in the item's text.
_SHOWN_APART = frozenset(("Goal", "After", "Surface", "Scope", "Tags", "Accept", "Evidence", "Area", "Handover"))


def shown_work(selection: Selection, board: Board, claims: Claims) -> ShownWork:
    schedule = schedule_of(board)
    paths = _paths_from_goals(board)
    items = [_shown_item(selection, board, item, paths) for item in tracked(board.items, len(board.items), "Tracing")]
    for item in board.live:
        if item.is_open and not item.is_goal:
            _add_claim(items[board.position[item]], item, claims)
    for item in schedule.ready[:_MOST_WITH_RELATED]:
        shown = items[board.position[item]]
        past = [board.items[number] for number in shown["needs"]]
        shown["related"] = selection.numbered(related_to(selection.index, item, past))
    return ShownWork(
        items=items,
        ready=_numbers(board, schedule.ready),
        critical=_numbers(board, schedule.critical_path),
        stuck=_numbers(board, schedule.stuck),
        has_archive=any(is_archive_name(found.name) for found in list_folder(selection.index.project.archive)),
    )


def _shown_item(
    selection: Selection, board: Board, item: Item, paths: Mapping[Item, list[tuple[int, int]]]
) -> ShownItem:
    bounds = Bounds()
    needs, _ = within_reach(board, item, board.blockers, bounds.depth, bounds.most)
    blocks, _ = within_reach(board, item, board.blocked, bounds.depth, bounds.most)
    shown = ShownItem(
        **board.details(item),
        is_goal=item.is_goal,
        open=item.is_open,
        archived=board.is_archived(item),
        area=", ".join(item.texts("Area")),
        text=_notes_of(item),
        words=search_text(masked(f"{item.id} {item.own_text}")),
        title_words=search_text(masked(f"{item.id} {item.title}")),
        held="",
        parent_item=None,
        blockers=_numbers(board, board.blockers[item]),
        needs=_numbers(board, list(needs)),
        blocks=_numbers(board, list(blocks)),
        paths=paths.get(item, []),
        known=selection.known(question_for(item, list(needs))),
        related=None,
    )
    if item.parent:
        shown["parent_item"] = board.position.get(item.parent)
    return shown


def _add_claim(shown: ShownItem, task: Item, claims: Claims) -> None:
    """Say who has a task. One that is in hand in another worktree is in progress, though its box here is empty."""
    hold = claims.hold_on(task)
    shown["handovers"] = claims.handovers_of(task)
    if hold:
        shown["held"] = str(hold)
    elif claims.is_started(task) and not task.in_progress:
        shown["held"] = "started in another worktree"
    if shown["held"] and shown["status"] == "proposed":
        shown["status"] = "progress"


def _numbers(board: Board, items: list[Item]) -> list[int]:
    return [board.position[item] for item in items]


def _paths_from_goals(board: Board) -> dict[Item, list[tuple[int, int]]]:
    """A goal that blocks nothing has no paths to count, so nothing is said of its work."""
    paths: dict[Item, list[tuple[int, int]]] = {}
    for goal, work in board.work.items():
        if not board.blocked[goal]:
            continue
        few = dict(brittle_or_cut_off(board, goal))
        for item in work:
            paths.setdefault(item, []).append((board.position[goal], few.get(item, _TWO_OR_MORE_PATHS)))
    return paths


def _notes_of(item: Item) -> str:
    """The Markdown under an item's title, without its subtasks and the fields that are shown apart."""
    spans = [(field.start, field.end) for field in item.fields if field.name in _SHOWN_APART]
    spans += [(subtask.start, subtask.end) for subtask in item.subtasks]
    start = item.text_end
    cuts = [Edit(first - start, last - start, "") for first, last in spans if first >= start]
    notes = splice(item.source[start : item.end], cuts)
    if not notes.strip():
        return ""
    return dedent(notes.replace("\r\n", "\n")).strip("\n")
