"""Bringing the index of git's history up to HEAD, a batch at a time."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from posixpath import basename, dirname

from ctx_knowledge.project.database import transaction
from ctx_knowledge.project.progress import reporter
from ctx_knowledge.project.repository import head_commit, repository_top
from ctx_knowledge.recall import citations, citing_files, postings
from ctx_knowledge.recall.caches import read_setting, write_setting
from ctx_knowledge.recall.deadline import Deadline
from ctx_knowledge.recall.gitlog import Headings, Message, Repository
from ctx_knowledge.recall.history_schema import BESIDE, MOST_COMMITS, Layout, basis_of
from ctx_knowledge.recall.postings import Document, Postings, vector_of
from ctx_knowledge.recall.telling_terms import message_terms, path_terms

_COMMITS_A_BATCH = 250
_FILES_A_BATCH = 400
# A commit of more files, or that writes more entries, is a sweep or an import, and ties nothing to anything.
_MOST_FILES = 50
_MOST_WRITTEN = 5
_UNREAD = ("unread_commits", "unread_files", "unread_names")
_TABLES = (
    *("commits", "links", "changes", "files", "file_citations", "cited_names", "settings"),
    *_UNREAD,
    *postings.TABLES,
    *(BESIDE + table for table in postings.TABLES),
)


def catch_up(database: sqlite3.Connection, top: Path, layout: Layout, deadline: Deadline) -> None:
    """Index the commits and files that are new. At the deadline this raises `TimeoutError`, and keeps what it read."""
    indexer = _Indexer(database, top, layout, deadline)
    with transaction(database):
        indexer.plan()
    _in_batches(database, "unread_commits", indexer.read_commits, "Reading commits for citations")
    _in_batches(database, "unread_files", indexer.read_files, "Reading files for citations")
    _in_batches(database, "unread_names", indexer.read_names, "Indexing citations")
    with transaction(database):
        # Another process may have planned more meanwhile.
        if not any(_count(database, table) for table in _UNREAD):
            write_setting(database, "finished", read_setting(database, "head"))


def _in_batches(database: sqlite3.Connection, table: str, read_batch: Callable[[], None], doing: str) -> None:
    total = left = _count(database, table)
    while left:
        with transaction(database):
            read_batch()
        left = _count(database, table)
        reporter.get()(doing, total - left, total)


def _count(database: sqlite3.Connection, table: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


class _Indexer:
    def __init__(self, database: sqlite3.Connection, top: Path, layout: Layout, deadline: Deadline) -> None:
        self._database = database
        self._top = top
        self._layout = layout
        self._deadline = deadline
        self._git = Repository(top, deadline)
        self._repository_top = repository_top(top) or top

    def plan(self) -> None:
        """Forget what HEAD no longer has, and list the commits and files that are new as unread."""
        head = head_commit(self._repository_top) or self._git.commit_named("HEAD")
        basis = basis_of(self._top, self._layout)
        old = read_setting(self._database, "head")
        has_same_basis = read_setting(self._database, "basis") == basis
        if has_same_basis and old == head:
            return

        if has_same_basis and head and old and self._git.commit_named(old):
            self._plan_from(old, head)
        else:
            self._plan_afresh(head)
        write_setting(self._database, "head", head)
        write_setting(self._database, "basis", basis)
        write_setting(self._database, "finished", "")

    def read_commits(self) -> None:
        batch = self._database.execute("SELECT sha FROM unread_commits ORDER BY position LIMIT ?", [_COMMITS_A_BATCH])
        commits = [sha for (sha,) in batch]
        if not commits:
            return
        messages = self._git.messages(commits)
        changed = self._git.changed_paths(commits)
        writing = [sha for sha in commits if self._may_write_entries(changed[sha])]
        headings = self._git.changed_headings(writing, self._layout.pages)

        documents = []
        for sha in commits:
            cited = self._cited_by(messages[sha], changed[sha])
            written = self._written_by(changed[sha], headings.get(sha))
            if cited or written:
                documents.append(self._store_commit(sha, messages[sha], changed[sha], cited, written))
        Postings(self._database).add(documents)
        self._database.executemany("DELETE FROM unread_commits WHERE sha = ?", zip(commits))

    def read_files(self) -> None:
        blobs = dict(self._database.execute("SELECT path, blob FROM unread_files LIMIT ?", [_FILES_A_BATCH]))
        texts = self._git.texts(list(blobs.values()))
        for path, blob in blobs.items():
            citing_files.store(self._database, path, texts.get(blob, ""), self._layout.prefixes)
        self._database.executemany("DELETE FROM unread_files WHERE path = ?", zip(blobs))

    def read_names(self) -> None:
        if self._deadline.has_passed:
            raise TimeoutError
        citing_files.read_names(self._database)

    def _plan_afresh(self, head: str) -> None:
        for table in _TABLES:
            self._database.execute(f"DELETE FROM {table}")
        if not head:
            return
        commits = self._git.commits(head, most=MOST_COMMITS + 1)
        if len(commits) > MOST_COMMITS:
            write_setting(self._database, "cut short", "yes")
        self._queue_commits(commits[:MOST_COMMITS])
        self._queue_files(self._git.files(head))

    def _plan_from(self, old: str, head: str) -> None:
        lost, gained = self._git.commits_between(old, head)
        for sha in lost:
            self._forget_commit(sha)
        self._queue_commits(gained)

        changed = list(self._git.files_between(old, head))
        paths = [path for path, _ in changed]
        citing_files.forget(self._database, paths)
        for table in ("files", "unread_files"):
            self._database.executemany(f"DELETE FROM {table} WHERE path = ?", zip(paths))
        self._queue_files((path, blob) for path, blob in changed if blob)

    def _queue_commits(self, commits: Sequence[str]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO unread_commits (sha) VALUES (?)", zip(commits))

    def _queue_files(self, files: Iterable[tuple[str, str]]) -> None:
        for path, blob in files:
            self._database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (path, basename(path)))
            if not self._layout.holds_entries(path):
                self._database.execute("INSERT OR IGNORE INTO unread_files VALUES (?, ?)", (path, blob))

    def _forget_commit(self, sha: str) -> None:
        self._database.execute("DELETE FROM unread_commits WHERE sha = ?", [sha])
        for (row,) in self._database.execute("SELECT row FROM commits WHERE sha = ?", [sha]).fetchall():
            for table in ("commits", "links", "changes"):
                self._database.execute(f"DELETE FROM {table} WHERE row = ?", [row])
            Postings(self._database).remove([row])

    def _may_write_entries(self, paths: Sequence[str]) -> bool:
        return len(paths) <= _MOST_FILES and any(map(self._layout.holds_entries, paths))

    def _cited_by(self, message: Message, paths: Sequence[str]) -> set[str]:
        names = citations.names_in(message.text, self._layout.prefixes)
        if paths or self._top == self._repository_top:
            return names
        # The commit is about another part of the repository, which may number its own records.
        return set(filter(citations.is_id, names))

    def _written_by(self, paths: Sequence[str], headings: Headings | None) -> set[str]:
        """The names of the entries that a commit wrote: the records that it changed, and the headings that it added."""
        if len(paths) > _MOST_FILES:
            return set()
        names = {citations.file_name(path) for path in paths if self._is_origin(path)}
        if headings:
            # A heading that is both added and removed has only moved, as in a fold.
            names |= _heading_names(headings.added) - _heading_names(headings.removed)
        if len(names) > _MOST_WRITTEN:
            return set()
        return names

    def _is_origin(self, path: str) -> bool:
        return path.lower().endswith((".md", ".mdc")) and (dirname(path) or ".") in self._layout.origins

    def _store_commit(
        self, sha: str, message: Message, paths: Sequence[str], cited: set[str], written: set[str]
    ) -> Document:
        insert = "INSERT INTO commits VALUES (NULL, ?, ?, ?)"
        row = self._database.execute(insert, (sha, message.time, len(paths))).lastrowid
        assert row is not None
        self._database.executemany("INSERT INTO links VALUES (?, TRUE, ?)", [(name, row) for name in cited])
        self._database.executemany("INSERT INTO links VALUES (?, FALSE, ?)", [(name, row) for name in written])

        counts = message_terms(message.text)
        if len(paths) <= _MOST_FILES:
            own = [path for path in paths if not self._layout.holds_entries(path)]
            self._database.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?)", [(path, row) for path in own])
            counts.update(path_terms(own))
        return Document(row=row, key=sha.encode(), vector=vector_of(counts))


def _heading_names(headings: Sequence[str]) -> set[str]:
    from ctx_knowledge.knowledge.identity import hashed_id, identity, read_heading

    keys = [identity(*read_heading(heading)) for heading in headings]
    return {citations.heading_name(hashed_id("", key)) for key in keys}
