"""`ctx agent --session`: not briefing one session twice in a row."""

import re
import time

from ctx_knowledge.handoff.conversation.told import Conversation, Message
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_AMOUNT = r"(\d+(?:\.\d+)?)(ms|s|m|h)"
_BRIEFED = "briefed by command"


def is_cooling(project: Project, session: str, cooldown: str) -> bool:
    """Whether the session was briefed less than `cooldown` ago."""
    seconds = _seconds_in(cooldown)
    told = _conversation(project, session).told()
    if _BRIEFED not in told:
        return False
    elapsed = time.time() - told[_BRIEFED]
    return 0 <= elapsed < seconds


def note_briefed(project: Project, session: str) -> None:
    """Record that the session was briefed just now."""
    _conversation(project, session).tell(lambda told: Message(marks=[_BRIEFED]))


def _conversation(project: Project, session: str) -> Conversation:
    # The name is the user's own, so it may hold any bytes, and is no client's id for a conversation.
    return Conversation(project.top, f"--session {session!a}")


def _seconds_in(duration: str) -> float:
    if not re.fullmatch(rf"0|(?:{_AMOUNT})+", duration):
        raise CtxError(f'"{duration}" is not a duration', "write it like 90s, 10m or 1h30m")
    return sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_AMOUNT, duration))
