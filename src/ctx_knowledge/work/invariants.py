"""What can be wrong with a checklist."""

from collections.abc import Iterator

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import acyclic_part, cycle_remedy, cycle_text, cycles_among


def work_findings(board: Board) -> list[Finding]:
    return sorted([*graph_errors(board), *_without_evidence(board)], key=lambda found: (found.path, found.line))


def graph_errors(board: Board) -> Iterator[Finding]:
    """The faults that make an answer about the work partial."""
    path, outline, _ = board.checklist
    yield from conflict_markers(outline, path)
    yield from unclosed_block(outline, path)
    for first, *others in board.by_id.values():
        for item in others:
            remedy = "run the interrupted archive command again" if item.path != first.path else "change one #id"
            yield at_item("duplicate-id", item, f"has the same id as the item at {first.place}", remedy)
    for item, references in board.dangling.items():
        for name, value in references if item.path == path else ():
            what = "goal" if name == "Goal" else "task or goal"
            yield at_item("unknown-reference", item, f'has "{name}: {value}", which is no {what}', "mend or delete it")
    stuck = set(board.items) - set(acyclic_part(board, board.items, board.blockers))
    for cycle in cycles_among(board, stuck):
        yield at_item("blocks-cycle", cycle[0], f"waits for itself: {cycle_text(cycle)}", cycle_remedy(cycle))


def at_item(code: str, item: Item, message: str, remedy: str) -> Finding:
    return Finding(code, item.path, item.line, f'{item.id} "{clipped(item.title, 60)}" {message}', remedy)


def _without_evidence(board: Board) -> Iterator[Finding]:
    for item in board.live:
        if item.state == "x" and board.goals[item] and not item.texts("Evidence"):
            remedy = f"run `ctx task set {item.id} --evidence TEXT`"
            yield at_item("done-without-evidence", item, "serves a goal, and is ticked with no evidence", remedy)
