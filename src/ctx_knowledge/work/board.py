"""All of a project's goals and tasks, with the edges between them. Status is derived, never stored."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.results import work as results
from ctx_knowledge.work.absence import absent_checklists, is_archive_name
from ctx_knowledge.work.blocking import Blocking
from ctx_knowledge.work.checklist import Checklist
from ctx_knowledge.work.copies import copies_among
from ctx_knowledge.work.item import Item, is_id
from ctx_knowledge.work.loading import all_checklists, current_checklists
from ctx_knowledge.work.marks import DONE, OPEN
from ctx_knowledge.work.reach import PathCounts
from ctx_knowledge.work.selecting import items_meant, items_near
from ctx_knowledge.work.unfinished import unfinished_copies

# Enough of an ambiguous query's matches to choose among, in a message of one line.
_MATCHES_SHOWN = 3


class Board:
    """TASKS.md and the `others`, which are the inbox's checklists and the archives, read as one graph.

    - `live`: the items of TASKS.md and the inbox.
    - `archived`: the items of the archives.
    - `items`: the nodes of the graph, which are the archived items that have a written id and then the live ones.
    - `unfinished` and `copies`: the tasks that are written in two places. The lists above have each of them once.
    - `blockers` and `blocked`: for each item, what its `After` field names, and what names it there.
    - `goals` and `work`: the goals that each item serves, and the items that serve each goal.
    - `dangling`: for each item, the field and value of each reference that names nothing.

    `find_absent` and `read_all` ask git and read every archive. They are called only when an answer needs them.
    """

    def __init__(
        self,
        checklist: Checklist,
        others: Sequence[Checklist] = (),
        find_absent: Callable[[], list[Finding]] = list,
        read_all: Callable[[], Sequence[Checklist]] | None = None,
    ) -> None:
        self.checklist = checklist
        self.checklists = [checklist, *others]
        self.inbox: list[Checklist] = []
        self.archives: list[Checklist] = []
        for other in others:
            if is_task_file(other.path):
                self.inbox.append(other)
            else:
                self.archives.append(other)
        self.read_all = read_all
        self.find_absent = find_absent
        self.has_archive = bool(self.archives)
        self._gather_items()
        self._connect_items()
        self._blocking = Blocking(self)

    def _gather_items(self) -> None:
        """List and index the items, with one copy of each."""
        self.unfinished = unfinished_copies(self.checklist, self.archives)
        archived = self._archived_items()
        unarchived = list(self.checklist.items)
        for own in self.inbox:
            unarchived += own.items
        self._unarchived = set(unarchived)
        self.copies = copies_among(archived, unarchived)

        second_copies = self._second_copies()
        self.live = [item for item in unarchived if item not in second_copies]
        self.archived = [item for item in archived if item not in second_copies]
        self.items = [item for item in self.archived if item.has_written_id] + self.live

        self.position = {item: number for number, item in enumerate(self.items)}
        self.by_id: dict[str, list[Item]] = defaultdict(list)
        for item in self.items:
            self.by_id[item.id.casefold()].append(item)

    def _connect_items(self) -> None:
        """Turn the `After` and `Goal` fields into edges, in both directions."""
        self.dangling: dict[Item, list[tuple[str, str]]] = defaultdict(list)
        self.blockers = {item: self._named_in(item, "After") for item in self.items}
        self.blocked: dict[Item, list[Item]] = {item: [] for item in self.items}
        self.goals: dict[Item, list[Item]] = {}
        self.work: dict[Item, list[Item]] = {item: [] for item in self.items if item.is_goal}
        for item in self.items:
            self.goals[item] = self._goals_served_by(item)
            for goal in self.goals[item]:
                self.work[goal].append(item)
            for blocker in self.blockers[item]:
                self.blocked[blocker].append(item)

    @cached_property
    def absent(self) -> list[Finding]:
        """The checklists that git has and the disk does not. Git is asked only when this is wanted."""
        return self.find_absent()

    @cached_property
    def numbers(self) -> dict[Item, int]:
        """The number by which a user can name each open task. They match the Go ctx's, and the inbox's come last."""
        in_inbox = [item for item in self.live if item.is_in_inbox]
        numbers: dict[Item, int] = {}
        for item in self.checklist.items + in_inbox:
            if item.is_open and item.is_standard:
                numbers[item] = len(numbers) + 1
        return numbers

    @cached_property
    def path_counts(self) -> PathCounts:
        """How many independent chains of `blocks` lead from each goal to each item."""
        return PathCounts(self.work, self.blocked)

    @cached_property
    def blockers_in_file_order(self) -> dict[Item, list[Item]]:
        return {item: sorted(blockers, key=self.position.__getitem__) for item, blockers in self.blockers.items()}

    def is_archived(self, item: Item) -> bool:
        return item not in self._unarchived

    @property
    def open_tasks(self) -> list[Item]:
        """The live items that are open and are no goal."""
        return [item for item in self.live if item.is_open and not item.is_goal]

    @property
    def inbox_blocks(self) -> list[Item]:
        """The items of the inbox that are no subtask and no copy, but for those in a damaged file."""
        blocks = []
        for checklist in self.inbox:
            if not damage_in(checklist.outline, checklist.path):
                blocks += [block for block in checklist.blocks if block in self.position]
        return blocks

    def knows(self, id: str) -> bool:
        """Whether any item has this id, even an archived one whose id was never written down.

        A task that was added to the inbox may name another by such an id.
        """
        return bool(self.by_id.get(id.casefold())) or id.casefold() in self._derived_ids_in_archives

    @cached_property
    def _derived_ids_in_archives(self) -> set[str]:
        checklists: Sequence[Checklist] = self.archives
        if self.read_all:
            checklists = self.read_all()

        ids: set[str] = set()
        for checklist in checklists:
            if is_archive_name(checklist.path.name):
                ids.update(item.id.casefold() for item in checklist.items if not item.has_written_id)
        return ids

    def status(self, item: Item) -> str:
        """A task is done, skipped, progress, blocked or proposed. A goal is unverified, partial or verified."""
        if item.is_goal:
            return self._goal_statuses[item]
        if item.is_done:
            return "done"
        if not item.is_open:
            return "skipped"
        if item.in_progress:
            return "progress"
        if item in self.position and self.obstacles(item):
            return "blocked"
        return "proposed"

    def waits_for(self, item: Item) -> list[Item]:
        return self._blocking.waits_for(item)

    def obstacles(self, item: Item) -> list[str]:
        return self._blocking.obstacles(item)

    def is_ready(self, item: Item) -> bool:
        return item.is_open and not item.is_goal and not self.obstacles(item)

    def describe(self, item: Item) -> results.Item:
        return results.Item(id=item.id, status=self.status(item), title=item.title)

    def line(self, item: Item) -> str:
        """An item as one line of a listing."""
        return f"{item.id} {self.status(item)} {clipped(item.title, 160)}"

    def details(self, item: Item) -> results.ItemDetails:
        waits_for = []
        if item.is_open:
            waits_for = self.obstacles(item)
        return results.ItemDetails(
            **self.describe(item),
            ready=self.is_ready(item),
            waits_for=waits_for,
            priority=item.labels.get("priority"),
            goals=[goal.id for goal in self.goals[item]],
            after=[blocker.id for blocker in self.blockers[item]],
            surface=item.values("Surface"),
            scope=item.values("Scope"),
            tags=item.values("Tags"),
            accept=item.texts("Accept"),
            evidence=item.texts("Evidence"),
            owner=item.labels.get("owner"),
            handovers=item.handovers,
            number=self.numbers.get(item),
            section=item.section,
            path=place(item.path),
            line=item.line,
        )

    def find(self, query: str) -> Item:
        """By id, by the start of one, by number, or by words of the title. A query with two readings is refused."""
        found = self.by_id.get(query.strip().casefold())
        if not found:
            found = items_meant(query, self.items, self.live, self.numbers)
        if not found:
            raise self._not_found(query)
        if len(found) > 1:
            raise _ambiguous(query, found)
        return found[0]

    def find_live(self, query: str) -> Item:
        """An item of TASKS.md or the inbox, which unlike an archived one may be changed."""
        item = self.find(query)
        if self.is_archived(item):
            raise CtxError(f"{item.id} is archived", "move it back to TASKS.md to change it", item.path, item.line)
        return item

    def find_goal(self, query: str) -> Item:
        item = self.find(query)
        if not item.is_goal:
            raise CtxError(f"{item.id} is not a goal", "`ctx goal list` gives the goals", item.path, item.line)
        return item

    def _not_found(self, query: str) -> CtxError:
        """The refusal for a query that fits nothing. It names anything that may have hidden the item."""
        message = f'no task or goal is called "{query}"'
        if self.absent:
            gap = self.absent[0]
            return CtxError(f"{message} in what could be read, and {gap.message}", gap.remedy, gap.path)
        for checklist in self.checklists:
            if checklist.outline.unclosed:
                line = checklist.outline.line_of(checklist.outline.unclosed.start)
                message += " in what could be read, and this block is never closed"
                return CtxError(message, "close it", checklist.path, line)
        near = [f'{item.id} "{clipped(item.title, 40)}"' for item in items_near(query, self.live)]
        if near:
            return CtxError(message, f"if you mean {' or '.join(near[:_MATCHES_SHOWN])}, give its id")
        return CtxError(message, "`ctx task list` and `ctx goal list` give the ids", self.checklist.path)

    def _archived_items(self) -> list[Item]:
        items = []
        for archive in self.archives:
            for block in archive.blocks:
                if block not in self.unfinished:
                    items.extend(block.with_subtasks())
        return items

    def _second_copies(self) -> set[Item]:
        """The items that repeat another, and those of their subtasks that have no id to tell them by."""
        items = set()
        for _, *others in self.copies:
            for copy in others:
                items.add(copy)
                items.update(item for item in copy.with_subtasks() if not item.has_written_id)
        return items

    def _named_in(self, item: Item, name: str) -> list[Item]:
        """The items that a field names. A name that fits none is noted in `dangling`."""
        found = []
        for reference in item.references(name):
            targets = self.by_id.get(reference.casefold(), [])
            if name == "Goal":
                targets = [target for target in targets if target.is_goal]
            if targets:
                found.extend(targets)
            elif name == "After" and is_id(reference) and self.knows(reference):
                continue  # It is archived, so it holds nothing up.
            elif item.has_written_id or is_id(reference):
                # Otherwise it is prose, such as `Goal: make it fast` in a plain checklist.
                self.dangling[item].append((name, reference))
        return list(dict.fromkeys(found))

    def _goals_served_by(self, item: Item) -> list[Item]:
        """The goals that a task names. A subtask that names none serves its parent, or its parent's goals."""
        if item.is_goal:
            return []
        named = self._named_in(item, "Goal")
        if named or item.parent is None:
            return named
        if item.parent in self.work:
            return [item.parent]
        return self.goals.get(item.parent, [])

    @cached_property
    def _goal_statuses(self) -> dict[Item, str]:
        return {goal: _status_of_goal(work) for goal, work in self.work.items()}


def load_board(project: Project) -> Board:
    """The board with only those archives that can affect a live task, which is all that most commands need."""
    checklist, *others = current_checklists(project)
    find_absent = cache(lambda: absent_checklists(project))
    board = Board(checklist, others, find_absent, read_all=cache(lambda: all_checklists(project)))
    if not board.live and not board.archives:
        # There may still be archives, which were passed over because they affect no live task.
        board.has_archive = any(is_archive_name(found.name) for found in list_folder(project.archive))
    return board


def load_whole_board(project: Project) -> Board:
    """The board with every archive."""
    checklist, *others = all_checklists(project)
    return Board(checklist, others, cache(lambda: absent_checklists(project)))


def _status_of_goal(work: list[Item]) -> str:
    states = {item.state for item in work}
    if DONE not in states:
        return "unverified"
    if OPEN in states:
        return "partial"
    return "verified"


def _ambiguous(query: str, found: list[Item]) -> CtxError:
    shown = [f'{item.id} "{clipped(item.title, 40)}" at {item.place}' for item in found[:_MATCHES_SHOWN]]
    message = f'"{query}" fits {", ".join(shown)}'
    if len(found) > len(shown):
        message += f" and {len(found) - len(shown)} more"
    if len({item.id for item in found}) == 1:
        return CtxError(message, "name one by its title; `ctx task set TITLE --id auto` gives it a new id")
    return CtxError(message, "give the whole id")
