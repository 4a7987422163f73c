"""The memory's files as a conversation has seen them, so that the stop hook can tell what was lost meanwhile.

Every hook takes a snapshot, so that is cheap: nothing is parsed, only a file that has been written since is
opened, and each version of a file is stored once.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from ctx_knowledge.handoff.conversation.text_cache import keep_texts
from ctx_knowledge.knowledge.borrowed.projects import enclosing_constitutions
from ctx_knowledge.knowledge.inbox import TASK, files_among, inbox_of
from ctx_knowledge.project.cache import cache_path
from ctx_knowledge.project.database import transaction, with_cached_database
from ctx_knowledge.project.files import list_folder
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import head_commit, repository_top
from ctx_knowledge.project.stamps import checksum_of, checksum_of_stamps, stamps_of_present
from ctx_knowledge.recall.listing import PageStamps, present_stamps

_DATABASE = "snapshots.sqlite"
# Most conversations see the same files, so the long list of their versions is stored once, as a `state`.
# `last_seen` has one row: each file's checksum and stamp, as JSON objects, and a checksum of the stamps `together`.
_SCHEMA = """
CREATE TABLE snapshots (conversation TEXT, head TEXT, state INTEGER, borrowed TEXT);
CREATE TABLE states (state INTEGER PRIMARY KEY, versions TEXT);
CREATE TABLE glances (conversation TEXT PRIMARY KEY, glance TEXT);
CREATE TABLE last_seen (together TEXT, checksums TEXT, stamps TEXT)
"""
# Besides a conversation's first. Each later one may hold entries that were added since.
_LATER_SNAPSHOTS = 3
# Of all conversations together. One whose snapshots have gone is compared with git instead.
_MOST_SNAPSHOTS = 100

Result = TypeVar("Result")


class Snapshot(NamedTuple):
    """`versions` has the checksum of each file, and `head` is the commit that was checked out.

    `borrowed` changes when a source or another project does. Those files are not kept.
    """

    head: str | None
    versions: dict[str, str]
    borrowed: str


def snapshot_of(project: Project, page_stamps: PageStamps | None = None) -> Snapshot:
    """The files as they are now. A caller that has just listed the pages may pass their stamps."""
    if page_stamps is None:
        page_stamps = present_stamps(project)
    stamps = stamps_of_present(_other_files(project, page_stamps.inbox))
    stamps.update(page_stamps.own)
    versions = _with_database(project.top, lambda database: _checksums_of(database, stamps))
    top = repository_top(project.top)
    if top is None:
        return Snapshot(head=None, versions=versions, borrowed=page_stamps.borrowed)
    return Snapshot(head=head_commit(top), versions=versions, borrowed=page_stamps.borrowed)


def glance_at(project: Project, page_stamps: PageStamps) -> str:
    """A checksum of stamps that tells, at far less cost than a snapshot, whether a new snapshot is called for.

    It is empty if a file is too new to tell. The inbox's tasks and the archives count only by their folders' stamps.
    """
    others = [project.file("TASKS.md"), inbox_of(project), project.archive, project.archive / "removed"]
    return checksum_of_stamps(stamps_of_present(map(str, others)) | page_stamps.own)


def has_snapshots(top: Path) -> bool:
    return (cache_path(top) / _DATABASE).is_file()


class Snapshots(NamedTuple):
    """The stored snapshots of one conversation in one project. A conversation with no id has none."""

    top: Path
    conversation: str

    def read(self) -> list[Snapshot]:
        """The oldest first."""
        if not self.conversation:
            return []
        return _with_database(self.top, self._read)

    def has_seen(self, glance: str) -> bool:
        """Whether the files gave this glance when a snapshot was last added."""
        query = "SELECT 1 FROM glances WHERE conversation = ? AND glance = ?"
        row = _with_database(self.top, lambda database: database.execute(query, [self.conversation, glance]).fetchone())
        return row is not None

    def add(self, snapshot: Snapshot, glance: str = "") -> None:
        """Keep a snapshot, if the files have changed since the last one.

        `glance` is from `glance_at`. It must have been taken before the snapshot, so that no change falls between them.
        """
        earlier = self.read()
        if not earlier or earlier[-1].versions != snapshot.versions:
            later = [*earlier[1:], snapshot]
            self.replace([*earlier[:1], *later[-_LATER_SNAPSHOTS:]])
        if glance and self.conversation:
            statement = "INSERT OR REPLACE INTO glances VALUES (?, ?)"
            _with_database(self.top, lambda database: database.execute(statement, [self.conversation, glance]).close())

    def replace(self, snapshots: list[Snapshot]) -> None:
        """Keep just these. The last one must be of the files as they are now."""
        if not self.conversation:
            return
        in_use = _with_database(self.top, lambda database: self._write(database, snapshots))
        keep_texts(self.top, present=snapshots[-1].versions, in_use=in_use)

    def _read(self, database: sqlite3.Connection) -> list[Snapshot]:
        query = "SELECT head, versions, borrowed FROM snapshots JOIN states USING (state) WHERE conversation = ?"
        rows = database.execute(f"{query} ORDER BY snapshots.rowid", [self.conversation])
        return [Snapshot(head, json.loads(versions), borrowed) for head, versions, borrowed in rows]

    def _write(self, database: sqlite3.Connection, snapshots: list[Snapshot]) -> set[tuple[str, str]]:
        """Store them, and give each path and version that any conversation still needs."""
        recent = "SELECT rowid FROM snapshots ORDER BY rowid DESC LIMIT ?"
        with transaction(database):
            database.execute("DELETE FROM snapshots WHERE conversation = ?", [self.conversation])
            for head, versions, borrowed in snapshots:
                state = _state_of(database, versions)
                row = (self.conversation, head, state, borrowed)
                database.execute("INSERT INTO snapshots VALUES (?, ?, ?, ?)", row)
            database.execute(f"DELETE FROM snapshots WHERE rowid NOT IN ({recent})", [_MOST_SNAPSHOTS])
            database.execute("DELETE FROM glances WHERE conversation NOT IN (SELECT conversation FROM snapshots)")
            database.execute("DELETE FROM states WHERE state NOT IN (SELECT state FROM snapshots)")
        in_use: set[tuple[str, str]] = set()
        for (listed,) in database.execute("SELECT versions FROM states"):
            in_use.update(json.loads(listed).items())
        return in_use


def _state_of(database: sqlite3.Connection, versions: dict[str, str]) -> int | None:
    """The number of the state that has these versions. It is stored if it is new."""
    listed = json.dumps(versions)
    found = database.execute("SELECT state FROM states WHERE versions = ?", [listed]).fetchone()
    if found:
        return int(found[0])
    return database.execute("INSERT INTO states (versions) VALUES (?)", [listed]).lastrowid


def _checksums_of(database: sqlite3.Connection, stamps: Mapping[str, str]) -> dict[str, str]:
    """The checksum of each file that can be read. One whose stamp has been seen before is not opened."""
    together = checksum_of_stamps(stamps)
    same = database.execute("SELECT checksums FROM last_seen WHERE together = ?", [together]).fetchone()
    if together and same:
        return dict(json.loads(same[0]))

    known = _checksums_last_seen(database)
    checksums = {}
    for path, stamp in stamps.items():
        checksum = known.get((path, stamp)) or checksum_of(path)
        if checksum:
            checksums[path] = checksum
    if len(checksums) < len(stamps):  # A file that could not be read is tried again next time.
        together = ""
    statement = "INSERT OR REPLACE INTO last_seen (rowid, together, checksums, stamps) VALUES (1, ?, ?, ?)"
    database.execute(statement, [together, json.dumps(checksums), json.dumps(stamps)])
    return checksums


def _checksums_last_seen(database: sqlite3.Connection) -> dict[tuple[str, str], str]:
    """By its path and stamp, the checksum of each file that had a stamp."""
    row = database.execute("SELECT checksums, stamps FROM last_seen").fetchone()
    if row is None:
        return {}
    checksums, stamps = map(json.loads, row)
    return {(path, stamps[path]): checksum for path, checksum in checksums.items() if stamps[path]}


def _with_database(top: Path, use: Callable[[sqlite3.Connection], Result]) -> Result:
    return with_cached_database(top, _DATABASE, _SCHEMA, use)


def _other_files(project: Project, inbox: list[os.DirEntry[str]]) -> list[str]:
    """What a briefing or the loss check reads besides the pages. Some may be missing."""
    paths = [str(project.file("CONSTITUTION.md")), str(project.file("TASKS.md"))]
    paths += map(str, enclosing_constitutions(project))
    paths += [item.path for item in files_among(inbox, TASK)]
    archives = [item.path for item in list_folder(project.archive) if item.name.startswith("tasks-")]
    removals = [item.path for item in list_folder(project.archive / "removed")]
    return [*paths, *archives, *removals]
