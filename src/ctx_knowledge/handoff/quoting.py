"""An entry as an agent is given it: a line with its title and why it is there, and a short text."""

from collections.abc import Sequence
from enum import IntEnum
from posixpath import basename
from typing import NamedTuple

from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.retrieve import Found

CITING = "Cite the entries that you rely on in a commit trailer, `Ctx: ID, ID`."
# In bytes.
LONGEST_TITLE = 160
_LONGEST_REASON = 120
_MOST_REASONS = 2


class Detail(IntEnum):
    """How much of an entry is given."""

    TITLE = 1
    EXCERPT = 2
    WHOLE = 3


class Pick(NamedTuple):
    """An entry that is to be given, why, and the stems and file names by which it was found."""

    entry: Indexed
    reason: str = ""
    terms: frozenset[str] = frozenset()


def pick_of(found: Found, purpose: str = "", paths: Sequence[str] = ()) -> Pick:
    """A hit with its best reasons, and any warning about it.

    `purpose` says what it was looked up for, and comes before the reasons. An excerpt will prefer the passages
    that name one of the `paths`.
    """
    reasons = [str(reason) for reason in found.reasons]
    if purpose:
        reasons.insert(0, purpose)
    why = shortened("; ".join(reasons[:_MOST_REASONS]), _LONGEST_REASON)
    if found.warnings:
        why += f"; warning: {shortened('; '.join(found.warnings), _LONGEST_REASON)}"
    names = {basename(path).casefold() for path in paths}
    return Pick(found.entry, reason=why, terms=found.terms | names)


def title_line(pick: Pick) -> str:
    """The entry's id and title, with its labels and the reason for giving it in brackets."""
    line = f"{pick.entry.id} {shortened(pick.entry.title, LONGEST_TITLE)}"
    facts = ", ".join(filter(None, [*pick.entry.labels, pick.reason]))
    if facts:
        line += f" ({facts})"
    return line


def bullet_with(line: str, text: str) -> str:
    """A bullet with a text, which may be empty, indented under it."""
    if not text:
        return f"- {line}"
    indented = [f"  {text_line}".rstrip() for text_line in text.split("\n")]
    return "\n".join([f"- {line}", *indented])


def short_body(index: Index, pick: Pick, most: int) -> str:
    """At most `most` bytes of the body, and a note if that is not all that it says."""
    from ctx_knowledge.handoff.excerpts import excerpt_of  # Most calls of a hook quote nothing.

    excerpt = excerpt_of(index.content(pick.entry), pick.terms, most)
    if excerpt.is_cut:
        return f"{excerpt.text}\n{cut_note(pick.entry)}".strip()
    return excerpt.text


def cut_note(entry: Indexed) -> str:
    return f"(excerpt, cut from `ctx show {entry.id}`)"
