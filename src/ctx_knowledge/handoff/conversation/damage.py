"""What a conversation has lost or broken: the memory as it is now, against the conversation's snapshots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ctx_knowledge.handoff.conversation.committed import SHORT_COMMIT, Committed
from ctx_knowledge.handoff.conversation.faults import is_damage
from ctx_knowledge.handoff.conversation.snapshots import Snapshot
from ctx_knowledge.handoff.conversation.text_cache import kept_texts
from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.lost_records import lost_records
from ctx_knowledge.history.past import Memory, parse_checklists
from ctx_knowledge.history.present import Present, read_present
from ctx_knowledge.history.task_changes import compare_tasks
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.knowledge.inbox import is_task_file
from ctx_knowledge.knowledge.lint.tree import findings_in
from ctx_knowledge.knowledge.tree import Tree
from ctx_knowledge.project.cache import cache_in
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.system import quoted
from ctx_knowledge.project.text import clipped
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.work.absence import is_archive_name
from ctx_knowledge.work.board import Board
from ctx_knowledge.work.invariants import graph_errors
from ctx_knowledge.work.item import Item

_LONGEST_TITLE = 100


@dataclass(frozen=True, kw_only=True)
class _Loss:
    """An entry or task that is gone. `kind` is `task`, or that of the entry."""

    id: str
    kind: str
    title: str
    text: str
    path: Path
    line: int


def damage_since(project: Project, snapshots: Sequence[Snapshot]) -> list[Finding]:
    """The errors that the first snapshot did not have, and what any of them had and is gone.

    With no snapshot to go by, the last commit stands in.
    """
    now = read_present(project)
    if snapshots:
        committed = Committed(project, start=snapshots[0].head)
        earlier = [_memory_of(project, snapshot, committed, now) for snapshot in snapshots]
    else:
        committed = Committed(project, start=None)
        earlier = [committed.memory_at(committed.head)]

    missing = _missing(earlier, committed, now)
    losses = _real_losses(missing, committed, now)
    _keep_copies(project, [loss for loss in losses if not committed.restore_command(loss.id)])

    findings = _new_errors(earlier[0], now)
    findings += [_finding(project, loss, committed) for loss in losses]
    findings += _lost_records(project, committed)
    return findings


def _lost_records(project: Project, committed: Committed) -> list[Finding]:
    """No snapshot keeps a source's files, so they are compared with the commits of this branch that were seen."""
    if not project.settings.sources or not committed.head:
        return []
    findings = lost_records(project, committed.head, name="HEAD")
    if committed.has_only_advanced:
        findings += lost_records(project, committed.start, name=committed.start[:SHORT_COMMIT])
    # Where both commits have a record, the finding against `HEAD` is the one that stays.
    by_place = {(finding.path, finding.line): finding for finding in reversed(findings)}
    return list(by_place.values())


def _memory_of(project: Project, snapshot: Snapshot, committed: Committed, now: Memory) -> Memory:
    """The memory as a snapshot saw it. If its texts are no longer kept, the conversation's first commit stands in."""
    texts = kept_texts(project.top, snapshot.versions)
    if texts is None:
        return committed.memory_at(committed.start)
    live = project.file("TASKS.md")
    checklists = {}
    for path, text in texts.items():
        is_archive = path.parent == project.archive and is_archive_name(path.name)
        if path == live or is_archive or is_task_file(path):
            checklists[path] = text
    trees = [_tree_then(tree, texts) for tree in now.trees]
    return Memory(trees=trees, checklists=parse_checklists(project, checklists), gaps=[])


def _tree_then(tree: Tree, texts: dict[Path, str]) -> Tree:
    """A tree with the texts of a snapshot. Only the pages that differ are parsed."""
    pages = [path for path in texts if tree.root.holds(path)]
    changes = {}
    for path in (*tree.pages, *pages):
        if texts.get(path) != tree.text_of(path):
            changes[path] = texts.get(path)
    return tree.with_texts(changes)


def _new_errors(before: Memory, now: Memory) -> list[Finding]:
    """Lines move and messages quote them, so errors are new where a file has more of their sort than before."""
    errors_now = _errors_in(now)
    if not errors_now:
        return []
    errors_before = _errors_in(before)
    new = []
    for sort, errors in errors_now.items():
        new += _surplus(errors, errors_before.get(sort, []))
    return new


def _surplus(errors: list[Finding], old: list[Finding]) -> list[Finding]:
    """As many errors as there are more than before, those with a new message first."""
    familiar = {error.message for error in old}
    count = max(0, len(errors) - len(old))
    return sorted(errors, key=lambda error: error.message in familiar)[:count]


def _errors_in(memory: Memory) -> dict[tuple[str, Path], list[Finding]]:
    """The findings that count as damage, grouped by their code and file."""
    findings: list[Finding] = []
    for tree in memory.trees:
        findings += findings_in(tree)
    if memory.checklists:
        live, *others = memory.checklists
        findings += graph_errors(Board(live, others))
    errors = defaultdict(list)
    for finding in findings:
        if is_damage(finding.as_json()):
            errors[finding.code, finding.path].append(finding)
    return errors


def _missing(earlier: list[Memory], committed: Committed, now: Present) -> list[_Loss]:
    """The entries and tasks that the conversation has seen at some time, and that are not there now."""
    missing = []
    for memory in earlier:
        missing += _missing_from(memory, now)
    if committed.head != committed.start:  # Something may have been added and committed between two snapshots.
        since_head = _missing_from(committed.memory_at(committed.head), now)
        missing += [loss for loss in since_head if loss.id not in committed.ids_at(committed.start)]
    return list({loss.id: loss for loss in missing}.values())


def _missing_from(before: Memory, now: Present) -> list[_Loss]:
    entries = compare(before.entries, now.entries, now.removals).lost
    tasks = compare_tasks(before.tasks, now.tasks, now.removals).lost
    return [*map(_lost_entry, entries), *(_lost_task(task.item) for task in tasks)]


def _lost_entry(entry: Entry) -> _Loss:
    return _Loss(
        id=entry.id, kind=entry.kind.name, title=entry.title, text=entry.content, path=entry.path, line=entry.line
    )


def _lost_task(item: Item) -> _Loss:
    return _Loss(id=item.id, kind="task", title=item.title, text=item.own_text, path=item.path, line=item.line)


def _real_losses(missing: list[_Loss], committed: Committed, now: Memory) -> list[_Loss]:
    """Leave out what is safe on another branch, and what an open fence only hides, which a restore would double."""
    if not missing:
        return []
    hidden = ""
    for outline in now.outlines.values():
        if outline.unclosed:
            hidden += outline.text[outline.unclosed.start :]
    elsewhere = committed.left_behind()
    return [loss for loss in missing if loss.id not in elsewhere and loss.text not in hidden]


def _keep_copies(project: Project, losses: list[_Loss]) -> None:
    """Save in the cache what now exists nowhere else."""
    texts = defaultdict(list)
    for loss in losses:
        texts[loss.kind].append(loss.text)
    for kind, own in texts.items():
        replace_file(_copy_path(project, kind), "\n\n".join([f"# Lost {kind}s", *own]) + "\n")


def _copy_path(project: Project, kind: str) -> Path:
    return cache_in(project.top) / f"lost-{kind}s.md"


def _finding(project: Project, loss: _Loss, committed: Committed) -> Finding:
    command = committed.restore_command(loss.id)
    if command:
        remedy = f"bring it back with `{command}`"
    else:
        remedy = _from_copy(project, loss)
    code = "lost-entry"
    if loss.kind == "task":
        code = "lost-task"
    return Finding(code, loss.path, loss.line, f'"{clipped(loss.title, _LONGEST_TITLE)}" is gone', remedy)


def _from_copy(project: Project, loss: _Loss) -> str:
    copy = quoted(place(_copy_path(project, loss.kind)))
    if loss.kind == "task":
        return f"git never had {loss.id}, so copy it back from {copy}"
    return f"git never had {loss.id}, but `ctx import {copy} --kind {loss.kind} --apply` brings it back"
