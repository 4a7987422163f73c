"""The clone's record of who last took, gave up or finished each task.

The `#owner` labels in the worktrees say who holds what. But a label stays behind in other worktrees and branches
when its task changes hands, and this record tells which are out of date. It lies in the git folder that the
worktrees share, and its lock is the one under which they all claim. It may be deleted at any time.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.locks import Lock
from ctx_knowledge.project.repository import common_folder, repository_top
from ctx_knowledge.project.whole_files import replace_file
from ctx_knowledge.work.item import Item

# Far more tasks than a clone has in hand or unmerged, and still quick to read.
_MOST_RECORDS = 1000


class Record(NamedTuple):
    """The last thing done with a task: where, and at which commit.

    `owner` is who has had it since, if anyone, and `former` are those whose labels no longer count.
    `is_reopened` says that a copy which is ticked is out of date.
    """

    worktree: str
    branch: str
    commit: str
    owner: str
    former: list[str]
    is_finished: bool
    is_reopened: bool


def key_of(task: Item) -> str:
    """What identifies a task in every worktree: its id and the time when it was added.

    Two branches may give one id to different tasks, but hardly in the same second.
    """
    return f"{task.id.casefold()} {task.labels.get('added', '')}"


def ledger_of(project: Project) -> Path | None:
    """Where the record is, or would be. Each project of a repository has its own, and one outside git has none."""
    folder = project.top.resolve()
    top = repository_top(folder)
    if top is None:
        return None
    within = folder.relative_to(top) / project.context.name
    return common_folder(top) / f"ctx-claims-{crc32(os.fsencode(within.as_posix())):08x}.json"


def can_write(ledger: Path) -> bool:
    """Whether the ledger can be written. This tries the lock, since a sandbox may forbid what permissions allow."""
    try:
        Lock(ledger).close()
    except OSError:
        return False
    return os.access(ledger.parent, os.W_OK)


def read_records(ledger: Path) -> dict[str, Record]:
    """The records by `key_of`, oldest first. A ledger that is damaged is as good as one that was deleted."""
    try:
        stored = json.loads(ledger.read_bytes())
        records = {key: Record(**fields) for key, fields in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
    return {key: record for key, record in records.items() if _is_sound(record)}


def write_record(ledger: Path, task: Item, record: Record) -> None:
    """Replace a task's record, and drop the oldest if there are too many. Call this under the ledger's lock."""
    records = read_records(ledger)
    records.pop(key_of(task), None)
    records[key_of(task)] = record
    latest = list(records.items())[-_MOST_RECORDS:]
    replace_file(ledger, json.dumps({key: kept._asdict() for key, kept in latest}))


def _is_sound(record: Record) -> bool:
    """Whether a record that was read from JSON has text wherever it should."""
    if not isinstance(record.former, list):
        return False
    texts = [record.worktree, record.branch, record.commit, record.owner, *record.former]
    return all(isinstance(text, str) for text in texts)
