"""The briefing that opens a conversation. It is cached, since building it means parsing and checking every file."""

import json
import time
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from ctx_knowledge.handoff.conversation.snapshots import Snapshot
from ctx_knowledge.handoff.conversation.text_cache import keep_briefing, kept_briefing
from ctx_knowledge.handoff.conversation.told import Message, Told, mark_of
from ctx_knowledge.project.locate import Project

_BRIEFED = "briefed"
_BRIEFED_AGAIN = "briefed after forgetting"
# In seconds. A hook that is installed twice, by a plugin and by the project, runs twice within this time.
_REPEAT_WINDOW = 30


class Opening(NamedTuple):
    """`upkeep` says what is due, which is for the main conversation only. `marks` are those of the entries given."""

    briefing: str
    upkeep: str
    marks: list[str]


class Occasion(NamedTuple):
    """Why a session starts, if it is not simply new."""

    has_forgotten: bool
    is_resumed: bool

    def starts_afresh(self, told: Told) -> bool:
        """Whether the conversation has lost what it was told. One that starts a second time must have."""
        if self.has_forgotten:
            return True
        return _BRIEFED in told and not self.is_resumed


def opening_of(project: Project, snapshot: Snapshot, seconds: float, known: Collection[str], client: str) -> Opening:
    """The opening for a reader who has the text of the entries in `known`. Building one takes at most `seconds`."""
    # The date stands for all else that could change a briefing, such as a deleted surface or a new version of ctx.
    key = ascii((snapshot, project.settings, date.today(), sorted(known), client))
    kept = kept_briefing(project.top, key)
    if kept:
        return Opening(*json.loads(kept))

    from ctx_knowledge.handoff.conversation.opening_build import build_opening

    briefing, upkeep, marks, is_partial = build_opening(project, seconds, known, client)
    opening = Opening(briefing, upkeep, marks)
    if not is_partial:
        keep_briefing(project.top, key, json.dumps(opening))
    return opening


def opening_message(opening: Opening, snapshot: Snapshot, occasion: Occasion, told: Told) -> Message:
    """The opening, unless the conversation still holds one of the memory as it is now."""
    version = mark_of(repr((snapshot.versions, snapshot.borrowed)))
    mark = _BRIEFED
    if occasion.has_forgotten:
        mark = _BRIEFED_AGAIN
    if version in told and (occasion.is_resumed or _was_just_told(mark, told)):
        return Message()
    forgotten = []
    if occasion.starts_afresh(told):
        forgotten = list(told)
    return Message(opening.briefing + opening.upkeep, [mark, version, *opening.marks], forgotten)


def _was_just_told(mark: str, told: Told) -> bool:
    """Whether this was said a moment ago, and nothing since."""
    if mark not in told or time.time() - told[mark] > _REPEAT_WINDOW:
        return False
    return told[mark] == max(told.values())
