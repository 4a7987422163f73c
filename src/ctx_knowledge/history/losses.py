"""The loss check: entries, tasks and rules that have vanished since a commit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.commits import Commit, remove_command, repository_with, short_hash
from ctx_knowledge.history.past import Memory
from ctx_knowledge.history.present import WIDEN_CHECKOUT, Present, read_present
from ctx_knowledge.history.rules import LostRule, lost_rules, rules_in
from ctx_knowledge.history.task_changes import Task, compare_tasks, not_among
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.knowledge.removal import record_path
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project import revisions
from ctx_knowledge.project.files import is_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.system import quoted
from ctx_knowledge.project.text import clipped

_LONGEST_QUOTE = 60
# An id as ctx writes one. A task may also have any id that its author typed.
_ID_OF_OURS = re.compile(r"(?i)[LDCGWR]-[a-z0-9][\w.-]*")


@dataclass
class _Expected:
    """What should still be there. Each thing comes with the name of a commit that has it."""

    entries: dict[Entry, str] = field(default_factory=dict)
    tasks: dict[Task, str] = field(default_factory=dict)
    lost_rules: dict[str, tuple[LostRule, str]] = field(default_factory=dict)
    gaps: list[Finding] = field(default_factory=list)


def find_losses(
    project: Project,
    ref: str,
    *,
    roots: Sequence[Root] | None = None,
    tracked_only: bool = False,
    read: Sequence[Tree] = (),
) -> list[Finding]:
    """What the merge base with `ref` had and is gone. In a merge, also what the other side added.

    With `roots`, only their entries are looked for. With `tracked_only`, only what a commit would hold counts.
    `read` are trees whose skimmed pages need not be compared, where the commit has the same text.
    """
    roots = roots or ()
    top = repository_with(project, ref)
    base = Commit(project, top, revisions.merge_base(top, ref), wanted=[root.path for root in roots])
    tracked = revisions.tracked_in(project) if tracked_only else None
    merging = revisions.merging(top) if ref == "HEAD" else []

    unchanged = {} if merging else _unchanged_pages(read, base)
    base.skip(unchanged)
    now = read_present(project, tracked=tracked, more_roots=roots, unread=unchanged)

    expected = _Expected()
    _expect_all(expected, now.as_in(base, roots), now, name=ref)
    for commit in merging:
        shared = now.as_it_was(top, revisions.shared_commit(top, commit), roots)
        theirs = now.as_it_was(top, commit, roots)
        _expect_additions(expected, shared, theirs, now, name=short_hash(commit))
    findings = _findings(expected, now, _Wording(now, tracked_only=tracked_only))

    if unchanged and _has_lost_entry_or_rule(findings):
        # A page that was passed over may have a copy of what seems lost, or an entry that replaces it.
        return find_losses(project, ref, roots=roots, tracked_only=tracked_only)

    if project.settings.sources:
        from ctx_knowledge.history.lost_records import lost_in_merge, lost_records, without_imported_copies

        findings = without_imported_copies(project, findings)
        if base.name and not roots:
            findings += lost_records(project, base.name, name=ref, tracked=tracked)
            findings += lost_in_merge(project, top, merging, tracked)
    return findings


def _has_lost_entry_or_rule(findings: list[Finding]) -> bool:
    return any(finding.code in ("lost-entry", "lost-rule") for finding in findings)


def _unchanged_pages(trees: Sequence[Tree], commit: Commit) -> dict[Path, Page]:
    """The pages that the cache knows to be the same in the commit, so that neither version has to be read."""
    pages = {}
    for tree in trees:
        for path, known in tree.skimmed.items():
            if path in commit.files and commit.files[path].name in known.blobs:
                pages[path] = tree.pages[path]
    return pages


def _findings(expected: _Expected, now: Present, wording: "_Wording") -> list[Finding]:
    # Both sides of a merge are compared at once. Otherwise one side's entry could pass for the other's, retitled.
    entries = compare(list(expected.entries), now.entries, now.removals).lost
    tasks = compare_tasks(list(expected.tasks), now.tasks, now.removals).lost

    findings = [wording.lost_entry(entry, expected.entries[entry]) for entry in entries]
    findings += [wording.lost_task(task, expected.tasks[task]) for task in tasks]
    findings += [wording.lost_rule(loss, name) for loss, name in expected.lost_rules.values()]
    findings += dict.fromkeys(now.gaps + expected.gaps)
    return findings


def _expect_all(expected: _Expected, past: Memory, now: Present, *, name: str) -> None:
    expected.entries.update(dict.fromkeys(past.entries, name))
    expected.tasks.update(dict.fromkeys(past.tasks, name))
    for loss in lost_rules(past.entries, now.entries, now.removals):
        expected.lost_rules[loss.rule.id] = loss, name
    expected.gaps += past.gaps


def _expect_additions(expected: _Expected, shared: Memory, theirs: Memory, now: Present, *, name: str) -> None:
    """Add what a branch that is being merged has gained since `shared`, unless our side has it too."""
    known_ids = {entry.id for entry in (*shared.entries, *expected.entries)}
    for entry in compare(shared.entries, theirs.entries, removals={}).added:
        if entry.id not in known_ids:
            expected.entries[entry] = name

    their_tasks = compare_tasks(shared.tasks, theirs.tasks, removals={}).added
    for task in not_among(their_tasks, list(expected.tasks)):
        expected.tasks[task] = name

    known_rules = {rule.words for rule in rules_in(shared.entries)}
    for loss in lost_rules(theirs.entries, now.entries, now.removals):
        if loss.rule.words not in known_rules:
            expected.lost_rules.setdefault(loss.rule.id, (loss, name))
    expected.gaps += theirs.gaps


class _Wording:
    """Words each loss as a finding. `name` is always that of a commit which has what was lost."""

    def __init__(self, now: Present, *, tracked_only: bool) -> None:
        self._now = now
        self._tracked_only = tracked_only
        self._cut_short = {path for path, outline in now.outlines.items() if outline.unclosed}
        self._links_not_followed: set[Path] = set()
        for tree in now.trees:
            self._links_not_followed |= tree.escapes

    def lost_entry(self, entry: Entry, name: str) -> Finding:
        remedy = self._remedy(entry.id, entry.path, name)
        return at_entry("lost-entry", entry, f"was here at {name}, and is gone", remedy)

    def lost_task(self, task: Task, name: str) -> Finding:
        item = task.item
        message = f'{item.id} "{clipped(item.title, _LONGEST_QUOTE)}" was here at {name}, and is gone'
        remedy = self._remedy(item.id, item.path, name)
        if self._tracked_only and not item.is_open:
            remedy = f"if it was archived, `git add` the archive; else {remedy}"
        return Finding("lost-task", item.path, item.line, message, remedy)

    def lost_rule(self, loss: LostRule, name: str) -> Finding:
        rule = loss.rule
        message = f'had the bullet "{clipped(rule.wording, _LONGEST_QUOTE)}" at {name}, which is gone'
        if loss.rewording:
            message += f", unless line {loss.rewording.line} rewords it"
        return at_entry("lost-rule", loss.convention, message, self._remedy(rule.id, loss.convention.path, name))

    def _remedy(self, id: str, path: Path, name: str) -> str:
        # Nobody is told to remove what may only be out of sight.
        if path in self._cut_short:
            return "close the open fence or comment in this file, which may be hiding it"
        if not self._links_not_followed.isdisjoint([path, *path.parents]):
            return "a link that leads out of the theme folder is not followed, so put the file itself here"
        if self._now.unread:
            return f"it may be in a file that is not checked out, so {WIDEN_CHECKOUT}"
        if self._tracked_only and is_present(record_path(self._now.project, id)):
            return "`git add` the record of its removal, in archive/removed/"

        restore = f"bring it back with `ctx restore {quoted(id)} --at {quoted(name)}`"
        if not _ID_OF_OURS.fullmatch(id):  # Only such an id can name the record of a removal.
            return f"{restore}; if it is not to be done, `ctx task skip` it then"
        return f"{restore}, or own it with `{remove_command(id, name)}`"
