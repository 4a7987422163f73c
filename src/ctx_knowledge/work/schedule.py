"""What to do next."""

from typing import NamedTuple

from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.paths import acyclic_part


class Schedule(NamedTuple):
    """`stuck` is open work that waits, through a cycle, for itself."""

    ready: list[Item]
    critical_path: list[Item]
    stuck: list[Item]


def schedule_of(board: Board) -> Schedule:
    """The critical path is the longest chain of open work. Whatever waits for a goal waits for its work."""
    items = [item for item in board.live if item.is_open]
    before = {item: board.work[item] if item.is_goal else board.waits_for(item) for item in items}
    order = acyclic_part(board, items, before)
    length = {item: int(not item.is_goal) for item in items}
    following: dict[Item, Item] = {}

    def precedence(item: Item) -> tuple[int, bool, int, int]:
        return -length[item], not item.in_progress, item.urgency, board.position[item]

    for item in reversed(order):
        length[item] += length[following[item]] if item in following else 0
        for earlier in (earlier for earlier in before[item] if earlier in length):
            following[earlier] = min(following.get(earlier, item), item, key=precedence)
    chain = sorted((item for item in order if not item.is_goal), key=precedence)[:1]
    while chain and chain[-1] in following:
        chain.append(following[chain[-1]])
    critical = {item for item in chain if not item.is_goal}
    ready = sorted(
        filter(board.is_ready, items),
        key=lambda item: (item not in critical, not item.in_progress, item.urgency, precedence(item)),
    )
    scheduled = set(order)
    stuck = [item for item in items if item not in scheduled and not item.is_goal]
    return Schedule(ready, [item for item in chain if item in critical], stuck)
