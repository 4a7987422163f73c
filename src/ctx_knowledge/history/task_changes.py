"""What became of each task and goal between two states of a project."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ctx_knowledge.history.rewording import rewordings
from ctx_knowledge.knowledge.removal import Removal
from ctx_knowledge.markdown.splice import with_ending
from ctx_knowledge.project.errors import place
from ctx_knowledge.results.history import Located
from ctx_knowledge.work.absence import is_archive_name
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.removed import removal_of


@dataclass(frozen=True, eq=False, slots=True)
class Task:
    """A task or goal in one version of its checklist. `text` is its own lines, without its subtasks."""

    item: Item
    checklist: Checklist
    text: str

    @property
    def record_id(self) -> str:
        """The id as the record of a removal spells it."""
        return self.item.id.capitalize()

    @property
    def is_archived(self) -> bool:
        return is_archive_name(self.item.path.name)

    def as_json(self) -> Located:
        return item_as_json(self.item)


@dataclass
class TaskChanges:
    """`kept` pairs each task that is still there, changed or not, with what it is now."""

    kept: dict[Task, Task] = field(default_factory=dict)
    removed: list[Removal] = field(default_factory=list)
    lost: list[Task] = field(default_factory=list)
    added: list[Task] = field(default_factory=list)


def item_as_json(item: Item) -> Located:
    return Located(id=item.id, title=item.title, path=place(item.path), line=item.line)


def tasks_in(checklists: Iterable[Checklist]) -> list[Task]:
    tasks = []
    for checklist in checklists:
        for item in checklist.items:
            text = with_ending(item.own_text, "\n")
            tasks.append(Task(item, checklist, text))
    return tasks


def compare_tasks(old: Sequence[Task], new: Sequence[Task], removals: Mapping[str, Removal]) -> TaskChanges:
    """Pair the `old` tasks with the `new` ones, and say which were added, removed on purpose or lost."""
    if [task.item for task in old] == [task.item for task in new]:  # The checklists were parsed once for both.
        return TaskChanges(kept=dict(zip(old, new, strict=True)))
    matching = _Matching(old, new)
    matching.pair_by_id_or_title()
    matching.pair_retitled_by_hand()

    changes = TaskChanges(added=matching.new)
    # Where a merge doubled a task, the one copy that is left stands for both.
    survivors = {_copy_key(task) for task in new if _copy_key(task)}
    for task in old:
        if task in matching.pairs:
            changes.kept[task] = matching.pairs[task]
        elif removal_of(task.item, removals):
            changes.removed.append(removals[task.record_id])
        elif _copy_key(task) not in survivors:
            changes.lost.append(task)
    return changes


def not_among(tasks: Sequence[Task], others: Sequence[Task]) -> list[Task]:
    """The tasks that share neither an id nor a title with one of the others."""
    matching = _Matching(tasks, others)
    matching.pair_by_id_or_title()
    return matching.old


class _Matching:
    """Pairs old tasks with new ones, one to one. `old` and `new` hold those that are not paired yet."""

    def __init__(self, old: Sequence[Task], new: Sequence[Task]) -> None:
        self.old = list(old)
        self.new = list(new)
        self.pairs: dict[Task, Task] = {}

    def pair_by_id_or_title(self) -> None:
        """The surest signs come first, so that of two tasks with one title the right one is left over."""
        self._pair_by(_place_and_text)
        self._pair_by(_written_id_and_title)
        self._pair_by(_id, for_new=_written_id)  # A derived id is written down when its task is retitled.
        self._pair_by_former_id()
        self._pair_by(_parent_and_title)
        self._pair_by(_title)

    def pair_retitled_by_hand(self) -> None:
        """Pair by the time of adding, then by similar words. A task with an id of its own is a new task."""
        self._pair_by(_time_added, for_new=_time_added_if_no_id)

        without_id = [task for task in self.new if not task.item.has_written_id]
        positions = rewordings(
            old=[task.item.title for task in self.old],
            new=[task.item.title for task in without_id],
        )
        self._accept({self.old[old]: without_id[new] for old, new in positions.items()})

    def _pair_by_former_id(self) -> None:
        """Pair the tasks that were given a new id. The time of adding must agree, since two may have shared the old."""
        renumbered = {}
        for task in self.new:
            for id in task.item.former_ids:
                renumbered[id.casefold(), _time_added(task)] = task

        pairs: dict[Task, Task] = {}
        for task in self.old:
            successor = renumbered.get((task.item.id.casefold(), _time_added(task)))
            if successor and successor not in pairs.values():
                pairs[task] = successor
        self._accept(pairs)

    def _pair_by(self, key: Callable[[Task], Hashable], for_new: Callable[[Task], Hashable] | None = None) -> None:
        """Pair the tasks that have the same key, in order. A key of `None` pairs with nothing.

        `for_new` gives the key of a new task, where that is not found in the same way.
        """
        key_of_new = for_new or key
        waiting: dict[Hashable, list[Task]] = defaultdict(list)
        for task in reversed(self.new):
            waiting[key_of_new(task)].append(task)
        waiting.pop(None, None)

        pairs = {}
        for task in self.old:
            candidates = waiting.get(key(task))
            if candidates:
                pairs[task] = candidates.pop()
        self._accept(pairs)

    def _accept(self, pairs: dict[Task, Task]) -> None:
        self.pairs.update(pairs)
        taken = set(pairs.values())
        self.old = [task for task in self.old if task not in pairs]
        self.new = [task for task in self.new if task not in taken]


def _place_and_text(task: Task) -> Hashable:
    return task.item.path, task.item.section, _parent_and_title(task), task.text


def _written_id_and_title(task: Task) -> Hashable:
    if not task.item.has_written_id:
        return None
    return _id(task), _title(task)


def _id(task: Task) -> Hashable:
    return task.item.id.casefold()


def _written_id(task: Task) -> Hashable:
    if not task.item.has_written_id:
        return None
    return _id(task)


def _parent_and_title(task: Task) -> Hashable:
    if task.item.parent is None:
        return None, _title(task)
    return task.item.parent.title, _title(task)


def _title(task: Task) -> Hashable:
    return task.item.title.casefold()


def _time_added(task: Task) -> Hashable:
    return task.item.labels.get("added")


def _time_added_if_no_id(task: Task) -> Hashable:
    if task.item.has_written_id:
        return None
    return _time_added(task)


def _copy_key(task: Task) -> Hashable:
    """What tells a copy of a task from another task with its title: an id, or else the time of adding."""
    mark = _written_id(task) or _time_added(task)
    if mark is None:
        return None
    return mark, _title(task)
