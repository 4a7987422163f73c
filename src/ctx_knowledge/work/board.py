"""All of a project's goals and tasks, with the edges between them. Status is derived, never stored."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.files import read_if_present, read_text
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.text import clipped
from ctx_knowledge.work.checklist import Checklist, parse_checklist
from ctx_knowledge.work.item import ID_PATTERN, Item


class Board:
    """`items` has the archived ones first, since they are the earliest. `live` are those of TASKS.md."""

    def __init__(self, checklist: Checklist, archives: Sequence[Checklist] = ()) -> None:
        self.checklist, self.archives, self.live = checklist, archives, checklist.items
        self.items = [*(item for old in archives for item in old.items if item.has_written_id), *self.live]
        self.position = {item: number for number, item in enumerate(self.items)}
        self.by_id: dict[str, list[Item]] = defaultdict(list)
        for item in self.items:
            self.by_id[item.id.casefold()].append(item)
        self.dangling: dict[Item, list[tuple[str, str]]] = defaultdict(list)
        """For each item, the fields and values that name nothing."""
        self.blockers = {item: self._resolved(item, "After") for item in self.items}
        self._needed_by: dict[Item, set[Item]] = {}
        self.goals: dict[Item, list[Item]] = {}
        self.blocked: dict[Item, list[Item]] = {item: [] for item in self.items}
        self.work: dict[Item, list[Item]] = {item: [] for item in self.items if item.is_goal}
        for item in self.items:
            self.goals[item] = [] if item.is_goal else self._resolved(item, "Goal") or self._inherited(item)
            for goal in self.goals[item]:
                self.work[goal].append(item)
            for blocker in self.blockers[item]:
                self.blocked[blocker].append(item)

    @cached_property
    def numbers(self) -> dict[Item, int]:
        """The open boxes, counted as the Go ctx counts them."""
        return {item: number for number, item in enumerate((item for item in self.live if item.is_open), 1)}

    def status(self, item: Item) -> str:
        if item.is_goal:
            return self._goal_statuses[item]
        if not item.is_open:
            return "done" if item.state == "x" else "skipped"
        return "progress" if item.in_progress else "blocked" if self.obstacles(item) else "proposed"

    def waits_for(self, item: Item) -> list[Item]:
        """The blockers that are not cleared. An item's own goal never holds it up."""
        pending = (blocker for blocker in self.blockers[item] if blocker.is_open and blocker not in self.goals[item])
        return [blocker for blocker in pending if not blocker.is_goal or self._holds_up(blocker, item)]

    def obstacles(self, item: Item) -> list[str]:
        unknown = [f'"{value}", which is unknown' for name, value in self.dangling.get(item, ()) if name == "After"]
        marked = ["its #blocked label"] * ("blocked" in item.labels)
        return [*(blocker.id for blocker in self.waits_for(item)), *unknown, *marked]

    def is_ready(self, item: Item) -> bool:
        return item.is_open and not item.is_goal and not self.obstacles(item)

    def describe(self, item: Item) -> dict[str, object]:
        return {"id": item.id, "status": self.status(item), "title": item.title}

    def line(self, item: Item) -> str:
        return f"{item.id} {self.status(item)} {clipped(item.title, 160)}"

    def details(self, item: Item) -> dict[str, object]:
        lists = {name.lower(): item.values(name) for name in ("Surface", "Scope", "Tags")}
        texts = {name.lower(): item.texts(name) for name in ("Accept", "Evidence")}
        edges = {"goals": [goal.id for goal in self.goals[item]], "after": [other.id for other in self.blockers[item]]}
        state = {"ready": self.is_ready(item), "waits_for": self.obstacles(item) if item.is_open else []}
        where = {"number": self.numbers.get(item), "section": item.section, "path": place(item.path), "line": item.line}
        return {
            **self.describe(item),
            **state,
            "priority": item.labels.get("priority"),
            **edges,
            **lists,
            **texts,
            **where,
        }

    def find(self, query: str) -> Item:
        """By id, by number among the open boxes, by the start of an id, or by words of the title."""
        found = self._matches(query.strip().casefold())
        if not found:
            raise CtxError(
                f'no task or goal is called "{query}"',
                "`ctx task list` and `ctx goal list` give the ids",
                self.checklist.path,
            )
        if len(found) > 1:
            listed = ", ".join(f'{item.id} "{clipped(item.title, 40)}" at {item.place}' for item in found[:3])
            more = f" and {len(found) - 3} more" if len(found) > 3 else ""
            twins = len({item.id for item in found}) == 1
            raise CtxError(f'"{query}" fits {listed}{more}', "give one a new #id" if twins else "give the whole id")
        return found[0]

    def find_goal(self, query: str) -> Item:
        if not (item := self.find(query)).is_goal:
            raise CtxError(f"{item.id} is not a goal", "`ctx goal list` gives the goals", item.path, item.line)
        return item

    def _holds_up(self, goal: Item, item: Item) -> bool:
        """Work that the goal's own work depends on serves it too, whether or not it says so."""
        if goal not in self._needed_by:
            needed, queue = set(), list(self.work[goal])
            for later in queue:
                queue += [earlier for earlier in self.blockers[later] if earlier not in needed and not earlier.is_goal]
                needed.update(self.blockers[later])
            self._needed_by[goal] = needed
        return self.status(goal) != "verified" and item not in self._needed_by[goal]

    def _matches(self, wanted: str) -> list[Item]:
        if exact := self.by_id.get(wanted):
            return exact
        if wanted.isdecimal() or not wanted:
            return [item for item, number in self.numbers.items() if str(number) == wanted]
        if re.fullmatch(ID_PATTERN, wanted):
            return [item for item in self.items if item.id.casefold().startswith(wanted)]
        wanted = " ".join(wanted.split())
        containing = [item for item in self.live if wanted in item.title.casefold()]
        pending = [item for item in containing if item.is_open] or containing
        return [item for item in pending if item.title.casefold() == wanted] or pending

    def _resolved(self, item: Item, name: str) -> list[Item]:
        found = []
        for reference in item.references(name) if item.fields else ():
            targets = [other for other in self.by_id.get(reference.casefold(), ()) if name == "After" or other.is_goal]
            found += targets
            # In a plain checklist, `Goal: make it fast` is a note.
            if not targets and (item.has_written_id or re.fullmatch(ID_PATTERN, reference)):
                self.dangling[item].append((name, reference))
        return list(dict.fromkeys(found))

    def _inherited(self, item: Item) -> list[Item]:
        """A subtask serves what its parent is or serves."""
        parent = item.parent
        return [] if parent is None else [parent] if parent.is_goal else self.goals.get(parent, [])

    @cached_property
    def _goal_statuses(self) -> dict[Item, str]:
        states = {goal: {item.state for item in work} for goal, work in self.work.items()}
        return {
            goal: "unverified" if "x" not in seen else "partial" if " " in seen else "verified"
            for goal, seen in states.items()
        }


def load_board(project: Project) -> Board:
    # TASKS.md is read first: an item that has just left it is in the archive by then.
    path = project.file("TASKS.md")
    text = read_if_present(path) or ""
    texts = {old: read_text(old) for old in sorted(project.archive.glob("tasks-*.md"))}
    return board_of(text, path, [parse_checklist(own, old) for old, own in texts.items() if "#id:" in own.lower()])


def board_of(text: str, path: Path, archives: Sequence[Checklist]) -> Board:
    archived = {item.id for old in archives for item in old.items if item.has_written_id}
    return Board(parse_checklist(text, path, archived), archives)
