"""The tables of the index of git's history, and telling without git that they are up to date."""

import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.project.patterns import covers
from ctx_knowledge.project.repository import common_folder, head_commit, repository_top
from ctx_knowledge.project.stamps import checksum_of
from ctx_knowledge.recall import postings
from ctx_knowledge.recall.caches import SETTINGS, read_setting
from ctx_knowledge.recall.citations import USUAL_PREFIXES
from ctx_knowledge.recall.index import Index

NAME = "citations.sqlite"
# A longer history would take minutes to read, and its oldest citations matter least.
MOST_COMMITS = 50_000
# The prefix of the postings that have, for each cited name, the words beside its citations in files.
BESIDE = "beside_"

# `commits` has only those that cite or write an entry. The `unread` tables let indexing stop and go on later.
# A change to this text rebuilds every index, so raise the number in it when commits or files are read differently.
SCHEMA = f"""
-- Reading 2
CREATE TABLE commits (row INTEGER PRIMARY KEY, sha TEXT UNIQUE, time INTEGER, size INTEGER);
CREATE INDEX commits_by_time ON commits (time DESC, sha);
CREATE TABLE links (name TEXT, is_citation INTEGER, row INTEGER, PRIMARY KEY (name, is_citation, row)) WITHOUT ROWID;
CREATE INDEX links_by_row ON links (row);
CREATE TABLE changes (path TEXT, row INTEGER, PRIMARY KEY (path, row)) WITHOUT ROWID;
CREATE INDEX changes_by_row ON changes (row);
CREATE TABLE files (path TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE INDEX files_by_name ON files (name);
CREATE TABLE file_citations (path TEXT, name TEXT, line INTEGER, terms TEXT, PRIMARY KEY (path, name)) WITHOUT ROWID;
CREATE INDEX file_citations_by_name ON file_citations (name);
CREATE TABLE unread_commits (position INTEGER PRIMARY KEY, sha TEXT UNIQUE);
CREATE TABLE unread_files (path TEXT PRIMARY KEY, blob TEXT) WITHOUT ROWID;
CREATE TABLE cited_names (row INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE unread_names (name TEXT PRIMARY KEY) WITHOUT ROWID;
{postings.schema_of()};
{postings.schema_of(BESIDE)};
{SETTINGS}
"""


class Layout(NamedTuple):
    """What decides how history is read. Paths are relative to the project's top."""

    # The letters that open the entries' numbers.
    prefixes: list[str]
    # The roots and their theme folders.
    pages: list[str]
    archive: str
    # The folders that entries were imported from.
    origins: list[str]

    def holds_entries(self, path: str) -> bool:
        """Whether a file is one of the memory's own. An id there is no citation: it is an entry's own, or a link."""
        return any(covers(own, path) for own in (*self.pages, self.archive))


def layout_of(index: Index) -> Layout:
    project = index.project
    top = project.top.resolve()
    pages: list[str] = []
    for root in index.roots:
        for path in (root.path, root.folder):
            if path.is_relative_to(top):
                pages.append(path.relative_to(top).as_posix())
    return Layout(
        prefixes=sorted({*USUAL_PREFIXES, *index.few_anchor_values("prefix")}),
        pages=pages,
        archive=f"{project.context.name}/{project.archive.name}/removed",
        origins=index.few_anchor_values("origin"),
    )


def basis_of(top: Path, layout: Layout) -> str:
    """What the history was read under. When this changes, all is read again.

    It covers git's `shallow` file, since deepening a shallow clone changes its history and not its HEAD.
    """
    repository = repository_top(top) or top
    return repr([layout, checksum_of(common_folder(repository) / "shallow"), os.path.relpath(top, repository)])


def is_fresh(database: sqlite3.Connection, top: Path, layout: Layout) -> bool:
    head = head_commit(repository_top(top) or top)
    return read_setting(database, "finished") == head and read_setting(database, "basis") == basis_of(top, layout)
