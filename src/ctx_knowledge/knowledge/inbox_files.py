"""Making a file in the inbox, and deleting one, in such a way that git merges the change without a doubt."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_knowledge.knowledge.inbox import KEEPER_NAME
from ctx_knowledge.markdown.splice import line_ending, split_lines
from ctx_knowledge.project.encoding import size_of
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.files import is_present

if TYPE_CHECKING:
    from ctx_knowledge.project.writer import Writer

_FILLER_OPENING = "<!-- Filler, so that git does not take this file for a renamed copy of a similar one:"
_FILLER = re.compile(rf"{_FILLER_OPENING}[0-9a-f\s]*-->")
# Git cuts each file into lines, and longer lines into chunks of this many bytes, and counts the chunks in common.
_GIT_CHUNK_BYTES = 64
# Git pairs a new file with a deleted one if they have half in common. The margin is for later edits.
_MOST_IN_COMMON = 0.4


def new_path(inbox: Path, sort: str) -> Path:
    """A name that no other branch has. It sorts by time, and says nothing of the text, which may later be removed."""
    if os.path.lexists(inbox) and not inbox.is_dir():
        raise CtxError("this is no folder, and the inbox belongs here", "move it out of the way", inbox)
    moment = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
    return inbox / f"{sort}-{moment}-{os.urandom(4).hex()}.md"


def filler_for(text: str, others: Sequence[str]) -> str:
    """What must open a new file with this text if it is much like one of the `others`. Usually that is nothing.

    A branch may delete one inbox file and add a similar one. Git would call that a rename, and a merge would then
    make another branch's edit to the wrong entry or task.
    """
    chunks = _chunks_of(text)
    most = _MOST_IN_COMMON * size_of(text)

    def is_much_like(other: str) -> bool:
        return sum(size_of(chunk) for chunk in chunks if chunk in other) > most

    # There may be thousands. Most texts are unlike them all together, and the rest are like a late one.
    if is_much_like("".join(others)) and any(map(is_much_like, reversed(others))):
        return _filler(size_of(text), line_ending(text))
    return ""


def without_filler(text: str) -> str:
    return _FILLER.sub("", text)


def is_spent(text: str) -> bool:
    """Whether an inbox file with this text holds nothing of the user's."""
    return not without_filler(text).strip("\ufeff \t\r\n")


def delete(writer: "Writer", path: Path, text: str) -> None:
    """Delete an inbox file, provided that it holds `text`."""
    keep_folder(writer, path.parent)
    writer.write(path, text, None)


def keep_folder(writer: "Writer", inbox: Path) -> None:
    """Make sure that the inbox has its `.gitkeep`, so that the folder outlasts its last entry."""
    if not is_present(inbox / KEEPER_NAME):
        writer.write(inbox / KEEPER_NAME, None, "")


def _chunks_of(text: str) -> list[str]:
    chunks = []
    for line in split_lines(text):
        data = line.encode(errors="replace")
        for start in range(0, len(data), _GIT_CHUNK_BYTES):
            chunks.append(data[start : start + _GIT_CHUNK_BYTES].decode(errors="ignore"))
    return chunks


def _filler(size: int, ending: str) -> str:
    """A comment with more random bytes than the text and the comment's own fixed words have together."""
    count = (size + len(_FILLER_OPENING)) // _GIT_CHUNK_BYTES + 2
    lines = [os.urandom(_GIT_CHUNK_BYTES // 2).hex() for _ in range(count)]
    return ending.join([_FILLER_OPENING, *lines, "-->", "", ""])
