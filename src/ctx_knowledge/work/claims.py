"""Who holds each open task, and which are finished but not yet merged, across all the worktrees of a clone."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ctx_knowledge.project.git import GitUnavailable, run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import branch_commit, current_branch, head_commit
from ctx_knowledge.project.writer import exclusively
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.item import Item
from ctx_knowledge.work.labels import owners_of
from ctx_knowledge.work.ledger import Record, can_write, key_of, ledger_of, read_records, write_record
from ctx_knowledge.work.worktrees import other_worktrees, own_worktree

if TYPE_CHECKING:
    from ctx_knowledge.work.editing import BoardEditor

Result = TypeVar("Result")


class Hold(NamedTuple):
    """Why a task that is open here is not free.

    `task` is the copy that says so: of this task, or of one that it is a part of. `worktree` names the worktree that
    has that copy, and is empty for this one. A task that is finished where no worktree shows it has a `branch`.
    """

    task: Item
    owner: str
    worktree: str = ""
    branch: str = ""
    is_finished: bool = False

    def __str__(self) -> str:
        words = ["held"]
        if self.is_finished:
            words = ["finished"]
        if self.owner:
            words.append(f"by {self.owner}")
        if self.worktree:
            words.append(f"in the worktree {self.worktree}")
        if self.branch:
            words.append(f"on the branch {self.branch}")
        if self.is_finished:
            words.append("but not merged here")
        return " ".join(words)

    def is_by(self, name: str) -> bool:
        """Whether `name` holds the task and has still to finish it."""
        return self.owner == name and not self.is_finished


class Claims:
    """Who holds each task on `board`, going by every worktree of the clone and by the ledger.

    `warnings` name the worktrees that could not be read. `is_locked` says that the caller has the ledger's lock.
    """

    def __init__(self, project: Project, board: Board, *, is_locked: bool = False) -> None:
        self._here = own_worktree(project, board)
        self._others, self.warnings = other_worktrees(project)
        self._by_name = {worktree.name: worktree for worktree in (*self._others, self._here)}
        self._is_locked = is_locked
        self._ledger = ledger_of(project)
        self._records: dict[str, Record] = {}
        if self._ledger:
            self._records = read_records(self._ledger)
        self._holds: dict[Item, Hold | None] = {}
        self._is_merged: dict[str, bool] = {}

    @property
    def is_unguarded(self) -> bool:
        """Whether another worktree could claim a task at the same moment, because the ledger's lock is not held."""
        return self._ledger is not None and not self._is_locked

    @property
    def has_other_worktrees(self) -> bool:
        return bool(self._others)

    def hold_on(self, task: Item) -> Hold | None:
        """What holds an open task. Whoever holds a task also holds those of its subtasks that nobody else does."""
        part: Item | None = task
        while part and part.is_open and not part.is_goal:
            hold = self.own_hold_on(part)
            if hold and (part is task or not hold.is_finished):
                return hold
            part = part.parent
        return None

    def own_hold_on(self, task: Item) -> Hold | None:
        """What holds this task itself, leaving aside any hold on its parents."""
        if task not in self._holds:
            holds = self._finished_elsewhere(task) or self.holders_of(task)
            self._holds[task] = None
            if holds:
                self._holds[task] = holds[0]
        return self._holds[task]

    def holders_of(self, task: Item) -> list[Hold]:
        """Each owner whose label on a copy of the task still counts. There should be one at most."""
        former = self._former_owners(task)
        holds: dict[str, Hold] = {}
        for worktree, copy in self._copies_of(task):
            for owner in owners_of(copy):
                if copy.is_open and owner not in former:
                    holds.setdefault(owner, Hold(task=copy, owner=owner, worktree=worktree))
        # The label may have been merged here, or have come along into a worktree that was made later.
        record = self._record_of(task)
        if record and record.owner in holds and record.worktree != self._here.name:
            holds[record.owner] = holds[record.owner]._replace(worktree=record.worktree)
        return list(holds.values())

    def is_started(self, task: Item) -> bool:
        """Whether any worktree has it in progress, other than under a claim that has ended."""
        former = self._former_owners(task)
        for _, copy in self._copies_of(task):
            owners = owners_of(copy)
            has_ended = bool(owners) and former.issuperset(owners)
            if copy.in_progress and not has_ended:
                return True
        return False

    def tasks_in_hand(self) -> list[Item]:
        """Each task that someone has started, in this worktree or only in another."""
        tasks: dict[str, Item] = {}
        for worktree in (self._here, *self._others):
            for key, task in worktree.tasks.items():
                own = self._here.tasks.get(key, task)
                if task.in_progress and own.is_open and self.is_started(own):
                    tasks.setdefault(key, task)
        return list(tasks.values())

    def handovers_of(self, task: Item) -> list[str]:
        """The notes on a task, and after them those that other worktrees have left and that are not merged here."""
        notes = []
        for _, copy in self._copies_of(task):
            notes += copy.handovers
        return list(dict.fromkeys(notes))

    def started_at(self, task: Item) -> str:
        """The commit at which the task was taken in this worktree, if that is known."""
        record = self._record_of(task)
        if record and record.owner and record.worktree == self._here.name:
            return record.commit
        return ""

    def record(self, before: Item, after: Item, *, reopens: bool = False, keeps: Collection[str] = ()) -> None:
        """Write in the ledger that a task has just been taken, given up or finished here.

        That ends every other claim on it, except those of the owners in `keeps`. `reopens` says that the task is
        to be done again, so that its ticked copies in other worktrees no longer count.
        """
        if self._ledger is None or not self._is_locked:
            return
        owners = owners_of(after)
        former = self._former_owners(before)
        for _, copy in self._copies_of(before):
            former.update(owners_of(copy))
        earlier = self._record_of(before)
        if earlier and earlier.is_reopened:
            reopens = True

        record = Record(
            worktree=self._here.name,
            branch=current_branch(self._here.top),
            commit=head_commit(self._here.top) or "",
            owner=after.labels.get("owner", ""),
            former=sorted(former.difference(owners, keeps)),
            is_finished=not after.is_open,
            is_reopened=reopens and after.is_open,
        )
        write_record(self._ledger, after, record)

    def _copies_of(self, task: Item) -> list[tuple[str, Item]]:
        """The task itself, and then each other worktree's copy with the name of that worktree."""
        copies = [("", task)]
        for worktree in self._others:
            copy = worktree.copy_of(task, self._here)
            if copy:
                copies.append((worktree.name, copy))
        return copies

    def _record_of(self, task: Item) -> Record | None:
        """The task's record in the ledger, unless it is out of date."""
        record = self._records.get(key_of(task))
        if record and self._was_undone(record, task):
            return None
        return record

    def _was_undone(self, record: Record, task: Item) -> bool:
        """Whether the record's worktree no longer shows what the record says, as after `git restore`."""
        worktree = self._by_name.get(record.worktree)
        if worktree is None:
            return False
        if record.is_finished and current_branch(worktree.top) != record.branch:
            return False

        copy = worktree.tasks.get(key_of(task))
        if copy is None:
            # A finished task that has no written id cannot be found once it is archived.
            return not record.is_finished
        if record.is_finished and copy.is_open:
            return True
        return copy.labels.get("owner", "") != record.owner

    def _former_owners(self, task: Item) -> set[str]:
        """Those who gave the task up or had it taken, and its holder if their worktree is gone."""
        record = self._record_of(task)
        if record is None:
            return set()
        if record.worktree not in self._by_name:
            return {*record.former, record.owner}
        return set(record.former)

    def _finished_elsewhere(self, task: Item) -> list[Hold]:
        """The other worktrees in which the task is finished, or else the unmerged branch on which it is."""
        record = self._record_of(task)
        if record and record.is_reopened:
            return []

        holds = []
        for worktree, copy in self._copies_of(task):
            if not copy.is_open:
                owner = copy.labels.get("owner", "")
                holds.append(Hold(task=copy, owner=owner, worktree=worktree, is_finished=True))
        if holds:
            return holds

        if record and record.is_finished and self._awaits_merging(record):
            branch = record.branch.removeprefix("refs/heads/")
            return [Hold(task=task, owner=record.owner, branch=branch, is_finished=True)]
        return []

    def _awaits_merging(self, record: Record) -> bool:
        """Whether the branch on which a task was finished has had a commit since, which this worktree lacks."""
        if not record.branch:
            return False
        worktree = self._by_name.get(record.worktree, self._here)
        if worktree is not self._here and current_branch(worktree.top) == record.branch:
            return True
        last = branch_commit(self._here.top, record.branch)
        if last is None or last == record.commit:
            return False
        if last not in self._is_merged:
            self._is_merged[last] = _has_commit(self._here.top, last)
        return not self._is_merged[last]


def edit_claims(project: Project, work: Callable[["BoardEditor", Claims], Result]) -> Result:
    """Run `work` on the board while no other worktree of the clone can take, give up or finish a task.

    Where the git folder is read-only, `work` still sees the other worktrees, but they are not kept out.
    """
    from ctx_knowledge.work.editing import edit_board  # A packet reads claims, and need not load this.

    def edit(is_locked: bool) -> Result:
        return edit_board(project, lambda editor: work(editor, Claims(project, editor.board, is_locked=is_locked)))

    ledger = ledger_of(project)
    if ledger is None or not can_write(ledger):
        return edit(is_locked=False)
    return exclusively(ledger, lambda _: edit(is_locked=True))


def _has_commit(top: Path, commit: str) -> bool:
    with suppress(GitUnavailable):
        return run_git(top, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD").status == 0
    return False
