"""What git has of the memory, for the stop hook. Where git cannot be asked, it has nothing."""

from ctx_knowledge.history.commits import Commit
from ctx_knowledge.history.past import Memory, memory_in
from ctx_knowledge.project.git import GitUnavailable, run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.revisions import shared_commit

# Of the branches and stashes made since the conversation began, the latest few are looked in.
_MOST_BRANCHES = 5
SHORT_COMMIT = 12


class Committed:
    """The memory at `start`, the commit where a conversation began, and at the present `head`. Either may be empty."""

    def __init__(self, project: Project, start: str | None) -> None:
        self._project = project
        self._top = repository_top(project.top)
        self._memories: dict[str, Memory] = {}
        self._ids: dict[str, set[str]] = {}
        self.head = self._commit_named("HEAD")
        self.start = self._commit_named(start or "HEAD")

    @property
    def has_only_advanced(self) -> bool:
        """Whether commits have been made since the start, on top of it."""
        if not self.start or self.start == self.head:
            return False
        return self._ask("merge-base", self.start, self.head) == self.start

    def memory_at(self, commit: str) -> Memory:
        if self._top is None or not commit:
            return Memory(trees=[], checklists=[], gaps=[])
        if commit not in self._memories:
            self._memories[commit] = memory_in(self._project, Commit(self._project, self._top, commit))
        return self._memories[commit]

    def ids_at(self, commit: str) -> set[str]:
        """The ids of a commit's entries and tasks."""
        if commit not in self._ids:
            memory = self.memory_at(commit)
            entry_ids = {entry.id for entry in memory.entries}
            task_ids = {task.item.id for task in memory.tasks}
            self._ids[commit] = entry_ids | task_ids
        return self._ids[commit]

    def restore_command(self, id: str) -> str | None:
        """The command that brings an entry or task back, if git has it."""
        if id in self.ids_at(self.head):
            return f"ctx restore {id}"
        if id in self.ids_at(self.start):
            return f"ctx restore {id} --at {self.start[:SHORT_COMMIT]}"
        return None

    def left_behind(self) -> set[str]:
        """The ids of what is safe on a branch that the conversation has left, or in a stash."""
        if self._top is None or not self.start:
            return set()
        selection = ("--contains", self.start, "--no-merged", "HEAD", "refs/heads", "refs/stash")
        latest = ("--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--format=%(objectname)")
        ids: set[str] = set()
        for tip in self._ask("for-each-ref", *latest, *selection).split():
            fork = shared_commit(self._top, tip) or ""
            ids |= self.ids_at(tip) - self.ids_at(fork)
        return ids

    def _commit_named(self, name: str) -> str:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def _ask(self, *arguments: str) -> str:
        if self._top is None:
            return ""
        try:
            return run_git(self._top, *arguments).output.decode().strip()
        except GitUnavailable:
            return ""
