"""What each conversation has been told, so that nothing is said twice.

No text is kept. Each thing that was said leaves a mark: a short string made from an entry's id or a text's checksum.
"""

import sqlite3
import time
from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar
from zlib import crc32

from ctx_knowledge.project.database import transaction, with_cached_database

_DATABASE = "conversations.sqlite"
_SCHEMA = """
CREATE TABLE told (conversation TEXT, mark TEXT, time REAL, PRIMARY KEY (conversation, mark)) WITHOUT ROWID;
CREATE INDEX told_by_time ON told (time)
"""
# In seconds. A conversation that is resumed after longer than this is told things again.
_KEPT_FOR = 14 * 24 * 3600

Result = TypeVar("Result")
# Each mark that a conversation has been given, and when.
Told = Mapping[str, float]


class Message(NamedTuple):
    """Something to say, and the marks by which it is known to have been said.

    `forgotten` are earlier marks that no longer count.
    """

    text: str = ""
    marks: Sequence[str] = ()
    forgotten: Sequence[str] = ()


class Conversation(NamedTuple):
    """The record of what one conversation was told. With no `id` it is like any other, so nothing is kept."""

    top: Path
    id: str

    def told(self) -> Told:
        if not self.id:
            return {}
        return self._with_database(self._read)

    def tell(self, compose: Callable[[Told], Message]) -> str:
        """Say what `compose` finds new. Hooks that fire at the same moment take turns here, so keep it quick."""
        if not self.id:
            return compose({}).text

        def in_turn(database: sqlite3.Connection) -> str:
            with transaction(database):
                message = compose(self._read(database))
                self._record(database, message)
            return message.text

        return self._with_database(in_turn)

    def tell_once(self, text: str) -> str:
        return self.tell(lambda told: unless_told(text, told))

    def _with_database(self, use: Callable[[sqlite3.Connection], Result]) -> Result:
        return with_cached_database(self.top, _DATABASE, _SCHEMA, use)

    def _read(self, database: sqlite3.Connection) -> Told:
        return dict(database.execute("SELECT mark, time FROM told WHERE conversation = ?", [self.id]))

    def _record(self, database: sqlite3.Connection, message: Message) -> None:
        now = time.time()
        database.execute("DELETE FROM told WHERE time < ?", [now - _KEPT_FOR])
        forgotten = [(self.id, mark) for mark in message.forgotten]
        database.executemany("DELETE FROM told WHERE conversation = ? AND mark = ?", forgotten)
        rows = [(self.id, mark, now) for mark in message.marks]
        database.executemany("INSERT OR REPLACE INTO told VALUES (?, ?, ?)", rows)


def text_mark(id: str) -> str:
    """The mark of an entry whose text was given, whole or as an excerpt."""
    return f"text {id}"


def ids_with_text(told: Told) -> set[str]:
    """The ids of the entries whose text a conversation was given."""
    return {mark.removeprefix("text ") for mark in told if mark.startswith("text ")}


def title_mark(id: str) -> str:
    """The mark of an entry that was only named."""
    return f"title {id}"


def mark_of(text: str) -> str:
    """The mark of any other text."""
    return f"said {crc32(text.encode(errors='replace')):08x}"


def unless_told(text: str, told: Container[str]) -> Message:
    if not text or mark_of(text) in told:
        return Message()
    return Message(text, [mark_of(text)])


def joined(*messages: Message) -> Message:
    texts = []
    marks: list[str] = []
    forgotten: list[str] = []
    for message in messages:
        if message.text:
            texts.append(message.text.strip())
        marks += message.marks
        forgotten += message.forgotten
    return Message("\n\n".join(texts), marks, forgotten)
