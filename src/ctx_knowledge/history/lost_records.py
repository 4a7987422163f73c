"""The loss check for sources: the records that a commit had and that are gone.

A source is a file or folder that ctx reads and never rewrites, such as `docs/adr`. A record is one of its entries.
"""

import os
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.history.commits import pathspecs, remove_command, short_hash
from ctx_knowledge.knowledge.borrowed.pages import page_of_records
from ctx_knowledge.knowledge.borrowed.sources import SourcePlace, sources_of
from ctx_knowledge.knowledge.corpus import read_corpus
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry
from ctx_knowledge.knowledge.records.wording import plain_title, plain_words
from ctx_knowledge.project import revisions
from ctx_knowledge.project.encoding import decode
from ctx_knowledge.project.errors import CtxError, place
from ctx_knowledge.project.git import git, split_paths
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.project.system import quoted


class _Change(NamedTuple):
    """The records in the files that differ from a commit: as the commit has them, and as they are now."""

    before: list[Entry]
    now: list[Entry]


def lost_records(project: Project, commit: str, *, name: str, tracked: Set[Path] | None = None) -> list[Finding]:
    """A finding for each record that `commit` had and that is gone.

    `name` is what the user calls the commit. With `tracked`, only those files count as being there.
    """
    return [_finding(record, commit, name) for record in records_gone(project, commit, tracked=tracked)]


def lost_in_merge(project: Project, top: Path, merging: Sequence[str], tracked: Set[Path] | None) -> list[Finding]:
    """A finding for each record that one of the commits being merged has added, and that is gone."""
    findings = []
    for theirs in merging:
        shared = revisions.shared_commit(top, theirs)
        gone = records_gone(project, theirs, tracked=tracked)
        if gone and shared:
            gone = _only_in(gone, records_gone(project, shared, tracked=tracked))
        findings += [_finding(record, theirs, name=short_hash(theirs)) for record in gone]
    return findings


def without_imported_copies(project: Project, findings: list[Finding]) -> list[Finding]:
    """The findings, less those about an imported entry that its source still has."""
    kept = []
    for finding in findings:
        if finding.entry is None or not has_record(project, finding.entry):
            kept.append(finding)
    return kept


def records_gone(project: Project, commit: str, *, tracked: Set[Path] | None = None) -> list[Entry]:
    """The records that `commit` had and that are gone, unless they were renamed, imported, replaced or removed."""
    top = repository_top(project.top.resolve())
    if top is None:
        return []
    sources = [source for source in sources_of(project) if repository_top(source.path) == top]
    if not sources:
        return []

    change = _change_since(top, commit, sources, tracked)
    gone = _without_successors(change)
    if not gone:
        return []

    # Only git can recognise a file that was both renamed and rewritten.
    renamed = _renamed_files(top, commit, change)
    gone = [record for record in gone if not (_is_whole_file(record) and record.path in renamed)]
    return list(_unaccounted_for(project, gone))


def has_record(project: Project, copy: Entry) -> bool:
    """Whether an imported entry's words are in a source too, so that nothing is lost with it."""
    if not copy.imported_from:
        return False

    path = Path(os.path.normpath(project.top.resolve() / copy.imported_from))
    for source in sources_of(project):
        if source.holds(path) and source.kind is copy.kind:
            records = source.page_at(path).entries
            return any(plain_words(record) == plain_words(copy) for record in records)
    return False


def _change_since(top: Path, commit: str, sources: Sequence[SourcePlace], tracked: Set[Path] | None) -> _Change:
    change = _Change(before=[], now=[])
    source_of = _changed_files(top, commit, sources)
    if not source_of:
        return change
    blobs = {path: blob for path, blob in revisions.blobs_at(top, commit).items() if path in source_of}
    contents = revisions.read_blobs(top, {blob: path for path, blob in blobs.items()})

    for path, source in source_of.items():
        page = source.page_at(path)
        if tracked is None or path in tracked:
            change.now.extend(page.entries)
            if page.findings:  # A file that cannot be read is reported as such, and may well have all its records.
                continue
        if path in blobs:
            change.before.extend(_records_in(contents[blobs[path]], path, source))
    return change


def _changed_files(top: Path, commit: str, sources: Sequence[SourcePlace]) -> dict[Path, SourcePlace]:
    """The sources' files that differ from the commit, each with its source."""
    folders = pathspecs(top, [source.path for source in sources])
    names = split_paths(git(top, "diff", "--name-only", "--no-renames", "-z", commit, "--", *folders))
    if not names:
        return {}
    # A record may have moved to a file that git does not track yet.
    names += split_paths(git(top, "ls-files", "-z", "--others", "--", *folders))

    source_of = {}
    for name in names:
        for source in sources:
            if source.holds(top / name):
                source_of[top / name] = source
    return source_of


def _records_in(data: bytes, path: Path, source: SourcePlace) -> list[Entry]:
    with suppress(CtxError):  # What was not UTF-8 was never served.
        text = decode(data, path)
        return page_of_records(source.kind, path, text, source.name_of(path), is_log=path == source.path).entries
    return []


def _without_successors(change: _Change) -> list[Entry]:
    """The records that are gone, but for those whose words, title or file name a new record has.

    Each new record accounts for one old one only.
    """
    gone = _only_in(change.before, change.now)
    added = _only_in(change.now, change.before)
    for key_of in (plain_words, plain_title, _name_of):
        added_by_key = {key_of(record): record for record in added if key_of(record)}
        for record in list(gone):
            successor = added_by_key.pop(key_of(record), None)
            if successor:
                gone.remove(record)
                added.remove(successor)
    return gone


def _only_in(records: list[Entry], others: list[Entry]) -> list[Entry]:
    other_ids = {record.id for record in others}
    return [record for record in records if record.id not in other_ids]


def _name_of(record: Entry) -> str:
    """A file's name, or in a log the number."""
    if _is_whole_file(record):
        return record.path.name
    return record.number


def _is_whole_file(record: Entry) -> bool:
    return record.loan is not None and record.loan.is_whole_file


def _renamed_files(top: Path, commit: str, change: _Change) -> set[Path]:
    """The old path of each file that git sees as renamed, and that still holds a record."""
    with_records = {record.path for record in change.now}
    return {old for new, old in revisions.renamed_since(top, commit).items() if new in with_records}


def _unaccounted_for(project: Project, gone: Sequence[Entry]) -> Iterator[Entry]:
    """The records that were not removed with `ctx remove`, replaced by an entry, or imported."""
    corpus = read_corpus(project)
    accounted_ids = set(corpus.removed)
    imported_files = set()
    imported_titles = set()
    for entry in corpus.stored:
        accounted_ids.update(entry.replaces)
        if entry.imported_from:
            imported_files.add(entry.imported_from)
            imported_titles.add((entry.imported_from, plain_title(entry)))

    for record in gone:
        if _is_whole_file(record) or not plain_title(record):
            is_imported = record.record_file in imported_files
        else:
            is_imported = (record.record_file, plain_title(record)) in imported_titles
        if record.id not in accounted_ids and not is_imported:
            yield record


def _finding(record: Entry, commit: str, name: str) -> Finding:
    file = quoted(place(record.path))
    if _is_whole_file(record):
        restore = f"bring it back with `git restore --source {short_hash(commit)} {file}`"
    else:
        restore = f"copy it back from `git show {short_hash(commit)}:./{file}`"
    remedy = f"{restore}, or own it with `{remove_command(record.id, name)}`"
    return at_entry("lost-entry", record, f"was here at {name}, and is gone", remedy)
