"""Whether an entry still holds. Every command loads this, so the patterns that read a status are in `status`."""

from typing import NamedTuple

RETIRED = ("superseded", "deprecated", "rejected")
# How `ctx decision add` opens an entry.
_AS_ADDED = ("**Status**: Accepted\n", "**Status**: Accepted\r")
# In characters: a few labelled lines.
_TOP_OF_AN_ENTRY = 300


class Standing(NamedTuple):
    """`status` is accepted, proposed, one of `RETIRED`, or empty. `successor` is the text that names one."""

    status: str = ""
    successor: str = ""


def standing_at_top(body: str) -> Standing:
    """The status that one of our own entries opens with. Further down, it may be quoting other entries."""
    top = body[:_TOP_OF_AN_ENTRY]
    if top.startswith(_AS_ADDED) or "status" not in top.lower():
        return Standing()

    from ctx_knowledge.knowledge.records.status import stated_in

    return stated_in(top)
