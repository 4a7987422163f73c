"""Not briefing one session twice in a row."""

import re
import time
from contextlib import suppress
from hashlib import sha256

from ctx_knowledge.project.cache import CACHE_NAME, cache_in
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.locate import Project

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_AMOUNT = r"(\d+(?:\.\d+)?)(ms|s|m|h)"


def is_cooling(project: Project, session: str, cooldown: str) -> bool:
    if not re.fullmatch(rf"0|(?:{_AMOUNT})+", cooldown):
        raise CtxError(f'"{cooldown}" is not a duration', "write it like 90s, 10m or 1h30m")
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_AMOUNT, cooldown))
    marker = project.top / CACHE_NAME / _marker_name(session)
    return marker.exists() and 0 <= time.time() - marker.stat().st_mtime < seconds


def note_briefed(project: Project, session: str) -> None:
    with suppress(OSError):
        (cache_in(project.top) / _marker_name(session)).touch()


def _marker_name(session: str) -> str:
    return f"briefed-{sha256(session.encode(errors='replace')).hexdigest()[:16]}"
