"""Entries that have vanished since a commit."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ctx_knowledge.history.changes import compare
from ctx_knowledge.history.past import trees_at
from ctx_knowledge.knowledge.corpus import entries_in
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.removal import Removal, record_path
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.revisions import commit_named, merge_base, merging, repository_of


def lost_entries(
    project: Project, ref: str, now: Sequence[Entry], removals: Mapping[str, Removal], roots: list[Root] | None = None
) -> Iterator[Finding]:
    """Entries of the merge base with `ref` that are gone. In a merge, also those that the other side added."""
    top = repository_of(project.top)
    sources = dict.fromkeys(entries_in(trees_at(project, merge_base(top, ref), roots)), ref)
    for commit in merging(top) if ref == "HEAD" else []:
        shared, theirs = (entries_in(trees_at(project, at, roots)) for at in (base_or_none(top, commit), commit))
        known = {entry.id for entry in (*shared, *sources)}
        sources |= {entry: commit[:12] for entry in compare(shared, theirs, {}).added if entry.id not in known}
    # All in one comparison, or an entry of one side could pass for the other's, retitled.
    for entry in compare(list(sources), now, removals).lost:
        name = sources[entry]
        source = f"--from {shlex.quote(name)}"
        remove = f"ctx remove {entry.id} --reason TEXT{'' if name == 'HEAD' else f' {source}'}"
        remedy = f"bring it back with `ctx restore {entry.id} {source}`, or own it with `{remove}`"
        if record_path(project, entry.id).exists():
            remedy = "`git add` the record of its removal, in archive/removed/"
        yield at_entry("lost-entry", entry, f"was here at {name}, and is gone", remedy)


def base_or_none(top: Path, ref: str) -> str | None:
    commit_named(top, ref)
    try:
        return merge_base(top, ref)
    except CtxError:
        return None
