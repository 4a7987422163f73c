"""Finding what a person names among the entries, tasks and rules that git has."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.commits import memory_files, pathspecs, repository_with, short_hash
from ctx_knowledge.history.past import Memory
from ctx_knowledge.history.present import Present
from ctx_knowledge.history.rewording import words_of
from ctx_knowledge.history.rules import LostRule, Rule, lost_rules, rules_in
from ctx_knowledge.history.task_changes import Task, compare_tasks, not_among
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import KINDS
from ctx_knowledge.knowledge.roots import root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.project import revisions
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import is_shallow, run_git
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.options import option

# How far back to look for something that the named commit lacks. Each commit costs a reading of all the pages.
_COMMITS_SEARCHED = 40
_MOST_IDS_LISTED = 3


class _NotLost(CtxError):
    """What was named is still there."""


@dataclass
class Chosen:
    """What is to be restored.

    `pardoned` are removed entries that are in a page again, so that only the record of their removal has to go.
    """

    entries: list[Entry] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    rules: list[LostRule] = field(default_factory=list)
    pardoned: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.entries or self.tasks or self.rules or self.pardoned)


def all_lost(project: Project, ref: str, now: Present) -> Chosen:
    """Everything that the merge base with `ref` had, and that is lost.

    If nothing is lost but some file could not be compared, this refuses, so as not to report that all is well.
    """
    top = repository_with(project, ref)
    past = now.as_it_was(top, revisions.merge_base(top, ref))
    chosen = Chosen(
        entries=compare(past.entries, now.entries, now.removals).lost,
        tasks=compare_tasks(past.tasks, now.tasks, now.removals).lost,
    )

    for loss in lost_rules(past.entries, now.entries, now.removals):
        if loss.rewording:
            remedy = f"`ctx restore {loss.rule.id}` brings it back too"
            chosen.warnings.append(f'a bullet of "{loss.convention.title}" seems to have been reworded; {remedy}')
        else:
            chosen.rules.append(loss)

    gaps = past.gaps + now.gaps + now.damage
    if gaps and not chosen:
        raise gaps[0].as_refusal(others=len(gaps) - 1)
    chosen.warnings += map(str, gaps)
    return chosen


class Lookup:
    """Finds entries, tasks and rules by id or title: at `ref`, or failing that at the merge base with it.

    Something is lost if one of those two commits has it, and the project as it is `now` does not.
    """

    def __init__(self, project: Project, ref: str, now: Present) -> None:
        self._project = project
        self._ref = ref
        self._now = now
        self._top = repository_with(project, ref)
        commits = [revisions.commit_named(self._top, ref), revisions.shared_commit(self._top, ref)]
        self._pasts = [now.as_it_was(self._top, commit) for commit in dict.fromkeys(commits)]

    def choose(self, queries: Sequence[str]) -> Chosen:
        """What each query names. A task brings its subtasks, and a convention its lost rules."""
        chosen = Chosen()
        still_there = []
        for query in queries:
            try:
                self._choose(query, chosen)
            except _NotLost as error:
                still_there.append(error)
        if still_there and not chosen:
            raise still_there[0]

        return Chosen(
            entries=list(dict.fromkeys(chosen.entries)),
            tasks=self.with_lost_subtasks(chosen.tasks),
            rules=list(dict.fromkeys(chosen.rules)),
            pardoned=list(dict.fromkeys(chosen.pardoned)),
            # These may have come back in a run that was interrupted, so they do not hold up the rest.
            warnings=[str(error) for error in still_there],
        )

    def entry(self, query: str) -> Entry:
        """The one entry that a query names, whether or not it is lost."""
        matches = self._entries.matches(query)
        if not matches:
            tasks = self.lost_tasks_called(query) + self._present_tasks_called(query)
            if tasks:
                raise CtxError(f'"{query}" is a task, and no entry', f"give its id, {tasks[0].item.id}")
            raise self.not_found(query)

        # The usual refusal for several matches lists their titles, and that of a removed entry may not be shown.
        if len(matches) > 1 and any(entry.id in self._now.removals for entry in matches):
            ids = ", ".join(entry.id for entry in matches[:_MOST_IDS_LISTED])
            raise CtxError(f'"{query}" fits {ids}', "give the whole id")
        return self._entries.one(query)

    def lost_tasks_called(self, query: str) -> list[Task]:
        return self._lost_tasks_by_name.get(_normalised(query), [])

    def lost_rules_called(self, query: str) -> list[LostRule]:
        return self._lost_rules_by_name.get(words_of(query), [])

    def with_lost_subtasks(self, tasks: Sequence[Task]) -> list[Task]:
        """These lost tasks and their lost subtasks, in the order of their checklists."""
        items = {task.item for task in tasks}
        found = []
        for task in self._lost_tasks:
            if task.item in items or task.item.parent in items:
                items.add(task.item)
                found.append(task)
        return found

    def not_found(self, query: str) -> CtxError:
        """Why there is nothing of this name to bring back, and what to try."""
        tasks = self._present_tasks_called(query)
        if tasks:
            item = tasks[0].item
            return _not_lost(item.title, item.path, item.line)
        rule = self._present_rules_by_name.get(words_of(query))
        if rule:
            return _not_lost(rule.wording, rule.convention.path, rule.line)
        gaps = self._now.gaps + self._pasts[0].gaps
        if gaps:
            return gaps[0].as_refusal()

        message = f'no entry is called "{query}" at {self._ref}'
        commit = self._last_commit_with(query)
        if commit:
            return CtxError(message, f"it is in an earlier commit, so add {option('at')} {commit}")
        if is_shallow(self._top):
            return CtxError(message, f"it may be in an earlier commit, but {revisions.UNSHALLOW}")
        return CtxError(message, f"name a commit with {option('at')}")

    def _present_tasks_called(self, query: str) -> list[Task]:
        return self._present_tasks_by_name.get(_normalised(query), [])

    def _choose(self, query: str, chosen: Chosen) -> None:
        if self._entries.matches(query):
            self._choose_entry(self.entry(query), chosen)
        elif self.lost_tasks_called(query):
            chosen.tasks += self.lost_tasks_called(query)
        elif self.lost_rules_called(query):
            chosen.rules += self.lost_rules_called(query)
        else:
            raise self.not_found(query)

    def _choose_entry(self, entry: Entry, chosen: Chosen) -> None:
        present = self._present_entries.get(entry.id) or self._present_entries.get((entry.kind.name, entry.key))
        if present is None:
            chosen.entries.append(entry)
        elif present.id in self._now.removals:
            chosen.pardoned.append(present)
        elif self.lost_rules_called(entry.id):
            chosen.rules += self.lost_rules_called(entry.id)
        else:
            raise _not_lost(present.title, present.path, present.line)

    @cached_property
    def _entries(self) -> Selector[Entry]:
        """The entries that a query may name: those of both commits, and removed ones that are back."""
        by_id: dict[str, Entry] = {}
        for past in reversed(self._pasts):
            for entry in past.entries:
                by_id[entry.id] = entry
        for entry in self._now.entries:
            if entry.id in self._now.removals:
                by_id.setdefault(entry.id, entry)
        return Selector(by_id.values())

    @cached_property
    def _present_entries(self) -> dict[str | tuple[str, str], Entry]:
        """The entries that are there now, by id and by kind and heading."""
        present: dict[str | tuple[str, str], Entry] = {}
        for entry in self._now.entries:
            present[entry.id] = entry
            present[entry.kind.name, entry.key] = entry
        return present

    @cached_property
    def _lost_tasks(self) -> list[Task]:
        """Removed ones count, since naming one is how its removal is undone."""
        lost: list[Task] = []
        for past in self._pasts:
            changes = compare_tasks(past.tasks, self._now.tasks, removals={})
            lost += not_among(changes.lost, lost)
        return lost

    @cached_property
    def _lost_tasks_by_name(self) -> dict[str, list[Task]]:
        return _tasks_by_name(self._lost_tasks)

    @cached_property
    def _present_tasks_by_name(self) -> dict[str, list[Task]]:
        return _tasks_by_name(self._now.tasks)

    @cached_property
    def _present_rules_by_name(self) -> dict[str, Rule]:
        return _rules_by_name(self._now.entries)

    @cached_property
    def _lost_rules_by_name(self) -> dict[str, list[LostRule]]:
        """By the words of the rule, of its id, and of its convention's id."""
        by_id: dict[str, LostRule] = {}
        for past in reversed(self._pasts):
            for loss in lost_rules(past.entries, self._now.entries, removed=()):
                by_id[loss.rule.id] = loss
        by_name: dict[str, list[LostRule]] = {}
        for loss in by_id.values():
            for name in (loss.rule.wording, loss.rule.id, loss.rule.convention.id):
                by_name.setdefault(words_of(name), []).append(loss)
        return by_name

    def _last_commit_with(self, query: str) -> str | None:
        """The latest of the recent commits to the project's files that has something of this name."""
        folders = [root_of(self._project, kind).folder for kind in KINDS]
        paths = [*memory_files(self._project), *folders, self._project.archive.resolve()]
        names = pathspecs(self._top, paths)
        context = self._project.context.resolve()
        if context.is_relative_to(self._top):
            names.append(str(context))  # It may be a submodule.
        reply = run_git(self._top, "rev-list", f"--max-count={_COMMITS_SEARCHED}", "HEAD", "--", *names)
        for commit in reply.output.decode().split():
            if _has(self._now.as_it_was(self._top, commit), query):
                return short_hash(commit)
        return None


def _has(memory: Memory, query: str) -> bool:
    """Whether a version of the project has an entry, a task or a rule of this name."""
    if Selector(memory.entries).matches(query):
        return True
    if _normalised(query) in _tasks_by_name(memory.tasks):
        return True
    return words_of(query) in _rules_by_name(memory.entries)


def _tasks_by_name(tasks: Sequence[Task]) -> dict[str, list[Task]]:
    """By id and by title."""
    by_name: dict[str, list[Task]] = {}
    for task in tasks:
        for name in {_normalised(task.item.id), _normalised(task.item.title)}:
            by_name.setdefault(name, []).append(task)
    return by_name


def _rules_by_name(entries: Sequence[Entry]) -> dict[str, Rule]:
    """By the words of the rule, and of its id."""
    by_name = {}
    for rule in rules_in(entries):
        by_name[rule.words] = rule
        by_name[words_of(rule.id)] = rule
    return by_name


def _normalised(text: str) -> str:
    return " ".join(text.casefold().split())


def _not_lost(title: str, path: Path, line: int) -> CtxError:
    return _NotLost(f'"{title}" is not lost', "`ctx diff` shows its edits", path, line)
