"""Entries that have vanished since a commit, and bringing them back."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.past import trees_at
from ctx_knowledge.knowledge.corpus import entries_in, load_trees
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, refuse_any
from ctx_knowledge.knowledge.invariants import conflict_markers, unclosed_block
from ctx_knowledge.knowledge.placement import check_arrived, returning
from ctx_knowledge.knowledge.removal import Removal, record_path, removals_in
from ctx_knowledge.knowledge.roots import Root, root_of
from ctx_knowledge.knowledge.select import Selector
from ctx_knowledge.knowledge.templates import template_for
from ctx_knowledge.knowledge.tree import load_tree, parse_in
from ctx_knowledge.markdown.splice import splice
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import commit_named, merge_base, merging, repository_of
from ctx_knowledge.project.writer import Writer, exclusively


def lost_entries(
    project: Project,
    ref: str,
    now: Sequence[Entry],
    removals: Mapping[str, Removal],
    roots: list[Root] | None = None,
) -> Iterator[Finding]:
    """Entries of the merge base with `ref` that are gone. In a merge, also those that the other side added."""
    top = repository_of(project.top)
    states = {ref: entries_in(trees_at(project, merge_base(top, ref), roots))}
    for commit in merging(top) if ref == "HEAD" else []:
        shared = {entry.id for entry in entries_in(trees_at(project, _base_or_none(top, commit), roots))}
        known = shared | {entry.id for entry in states[ref]}
        states[commit[:12]] = [e for e in entries_in(trees_at(project, commit, roots)) if e.id not in known]
    for name, old in states.items():
        source = f"--from {shlex.quote(name)}"
        for entry in compare(old, now, removals).lost:
            remove = f"ctx remove {entry.id} --reason TEXT{'' if name == 'HEAD' else f' {source}'}"
            remedy = f"bring it back with `ctx restore {entry.id} {source}`, or own it with `{remove}`"
            if record_path(project, entry.id).exists():
                remedy = "`git add` the record of its removal, in archive/removed/"
            yield at_entry("lost-entry", entry, f"was here at {name}, and is gone", remedy)


def past_entries(project: Project, ref: str, queries: Sequence[str]) -> list[Entry]:
    """Entries as they are at `ref` or, failing that, at the merge base. With no query, all that are lost."""
    top = repository_of(project.top)
    at_base = entries_in(trees_at(project, _base_or_none(top, ref)))
    if not queries:
        return compare(at_base, entries_in(load_trees(project)), removals_in(project)).lost
    at_ref = {entry.id: entry for entry in entries_in(trees_at(project, commit_named(top, ref)))}
    selector = Selector(({entry.id: entry for entry in at_base} | at_ref).values())
    for query in queries:
        if not selector.matches(query):
            raise CtxError(f'no entry is called "{query}" at {ref}', "name a commit that has it with --from")
    return list(dict.fromkeys(map(selector.one, queries)))


def restore(project: Project, entries: Sequence[Entry]) -> list[Entry]:
    """Put entries back, each on the page that it was on if that is still there, and otherwise in staging."""
    restored: list[Entry] = []
    for kind in dict.fromkeys(entry.kind for entry in entries):
        restored += _restore_to(project, root_of(project, kind), [e for e in entries if e.kind is kind])
    return restored


def _restore_to(project: Project, root: Root, entries: list[Entry]) -> list[Entry]:
    def under_lock(writer: Writer) -> list[Entry]:
        tree = load_tree(root)
        present = {name: entry for entry in tree.entries for name in (entry.id, entry.key)}
        by_page: dict[Path, list[Entry]] = defaultdict(list)
        for entry in entries:
            if twin := present.get(entry.id) or present.get(entry.key):
                raise CtxError(
                    f'"{entry.title}" is not lost', "`ctx diff` shows its edits", twin.path, twin.line
                )
            by_page[entry.path if entry.path in tree.themes else root.path].append(entry)
        restored = []
        for path, arriving in by_page.items():
            saved = tree.text_of(path)
            page = tree.pages[path] if saved else parse_in(root, path, template_for(root.kind.file_name))
            refuse_any(conflict_markers(page.outline, path) + unclosed_block(page.outline, path))
            texts = [
                entry.text + (entry.tail if entry.tail.strip() not in page.text else "") for entry in arriving
            ]
            after = parse_in(
                root, path, splice(page.text, returning(page, arriving, texts, root.settings.newest))
            )
            restored += check_arrived(page, after, arriving)
            writer.write(path, saved, after.text)
        for entry in entries:
            record = record_path(project, entry.id)
            writer.write(record, read_if_present(record), None)
        return restored

    root.path.parent.mkdir(parents=True, exist_ok=True)
    return exclusively(root.path, under_lock)


def _base_or_none(top: Path, ref: str) -> str | None:
    commit_named(top, ref)
    try:
        return merge_base(top, ref)
    except CtxError:
        return None
