"""What can be wrong with a checklist."""

from collections.abc import Iterator

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.lint.inbox import holds_nothing
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import owners_of
from ctx_knowledge.work.marks import is_known
from ctx_knowledge.work.paths import acyclic_part, cycle_remedy, cycle_text, cycles_among
from ctx_knowledge.work.unread import stray_boxes, text_without_tasks


def work_findings(board: Board) -> list[Finding]:
    findings = [*graph_errors(board), *_done_without_evidence(board)]
    return sorted(findings, key=lambda finding: (finding.path, finding.line))


def graph_errors(board: Board) -> Iterator[Finding]:
    """The faults that make an answer about the work partial or doubtful."""
    yield from gaps_in(board)
    yield from _unfinished_archive(board)
    yield from _copies(board)
    yield from _shared_ids(board)
    yield from _unknown_references(board)
    yield from _cycles(board)
    yield from _unknown_marks(board)
    yield from _two_owners(board)


def gaps_in(board: Board) -> list[Finding]:
    """The files, and parts of files, whose items could not be read."""
    gaps = list(board.absent)
    for checklist in board.checklists:
        gaps += damage_in(checklist.outline, checklist.path)
    for checklist in board.inbox:
        if not checklist.items:
            gaps.append(holds_nothing(checklist.path, "task, such as `- [ ] Title`"))
    if gaps:
        return gaps
    # Once tasks have been archived, text with no task is only what they left behind.
    if board.live or board.has_archive:
        return stray_boxes(board.checklist)
    return text_without_tasks(board.checklist)


def at_item(code: str, item: Item, message: str, remedy: str) -> Finding:
    """A finding at an item's line, whose message starts with the item's id and title."""
    return Finding(code, item.path, item.line, f'{item.id} "{clipped(item.title, 60)}" {message}', remedy)


def _unfinished_archive(board: Board) -> Iterator[Finding]:
    for copy, original in board.unfinished.items():
        message = f"is half archived: it is also at {copy.place}"
        yield at_item(_code_for_copy(original), original, message, "run the interrupted archive command again")


def _copies(board: Board) -> Iterator[Finding]:
    for first, *others in board.copies:
        for item in others:
            if not board.is_archived(first):
                message = f"is also at {first.place}"
                remedy = "run `ctx collect`"
            elif item.is_open and not first.is_open:
                message = f"is open here, but was finished and archived at {first.place}, so it counts as finished"
                remedy = "run `ctx disclosure repair`, or to do it again give it a new #id"
            else:
                message = f"is also archived at {first.place}"
                remedy = "run `ctx disclosure repair`"
            yield at_item(_code_for_copy(item), item, message, remedy)


def _code_for_copy(item: Item) -> str:
    if item.has_written_id:
        return "duplicate-id"
    return "duplicate-task"


def _shared_ids(board: Board) -> Iterator[Finding]:
    for first, *others in board.by_id.values():
        for item in others:
            remedy = "run `ctx task set TITLE --id auto` for one of them, which takes its references along"
            yield at_item("duplicate-id", item, f"has the same id as the item at {first.place}", remedy)


def _unknown_references(board: Board) -> Iterator[Finding]:
    wanted = {"Goal": "goal", "After": "task or goal"}
    for item, references in board.dangling.items():
        if board.is_archived(item):
            continue
        for name, value in references:
            message = f'has "{name}: {value}", which is no {wanted[name]}'
            remedy = "mend or delete it"
            if board.absent:
                remedy = "it may be in a file that is not here, so bring that back first"
            yield at_item("unknown-reference", item, message, remedy)


def _cycles(board: Board) -> Iterator[Finding]:
    stuck = set(board.items) - set(acyclic_part(board, board.items, board.blockers))
    for cycle in cycles_among(board, stuck):
        yield at_item("blocks-cycle", cycle[0], f"waits for itself: {cycle_text(cycle)}", cycle_remedy(cycle))


def _unknown_marks(board: Board) -> Iterator[Finding]:
    for item in board.live:
        if not item.is_standard and not is_known(item.mark):
            message = f"has the mark [{item.mark}], which counts as open"
            yield at_item("unknown-mark", item, message, "use [ ], [x], [-], [~] for in progress or [!] for blocked")


def two_owners(task: Item, owners: list[str]) -> Finding:
    """The finding for a task that several people have claimed."""
    remedy = f"agree who goes on, who then runs `ctx task start {task.id} --take`"
    return at_item("two-owners", task, f"is held by {' and by '.join(owners)}", remedy)


def _two_owners(board: Board) -> Iterator[Finding]:
    for item in board.live:
        if item.is_open and len(owners_of(item)) > 1:
            yield two_owners(item, owners_of(item))


def _done_without_evidence(board: Board) -> Iterator[Finding]:
    for item in board.live:
        if item.is_done and board.goals[item] and not item.texts("Evidence"):
            remedy = f"run `ctx task set {item.id} --evidence TEXT`"
            yield at_item("done-without-evidence", item, "serves a goal, and is ticked with no evidence", remedy)
