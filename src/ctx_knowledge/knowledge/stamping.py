"""The timestamp of a new entry. It is local time with no zone, and still has to sort after every other."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

_FORMAT = "%Y-%m-%d-%H%M%S"
# From the first time zone to the last. A stamp that is further ahead is a slip, and is not followed.
_WIDEST_OFFSET = timedelta(hours=26)
_SECOND = timedelta(seconds=1)


def stamps_from(now: datetime, texts: Iterable[str]) -> list[str]:
    """The timestamps in headings of this second, and those that are ahead because a writer's clock was."""
    earliest = now.strftime(_FORMAT)
    latest = (now + _WIDEST_OFFSET).strftime(_FORMAT)
    # Naming the only days that are possible lets the search pass over older headings quickly.
    days = [now.date() + timedelta(days=ahead) for ahead in range(_WIDEST_OFFSET.days + 2)]
    heading = re.compile(rf"## \[((?:{'|'.join(map(str, days))})-\d{{6}})\]")
    stamps = []
    for text in texts:
        stamps += [stamp for stamp in heading.findall(text) if earliest <= stamp <= latest]
    return stamps


def first_stamp(now: datetime, taken: Iterable[str]) -> str:
    """Now, or one second after the last of the stamps that are ahead of now."""
    stamp = now.strftime(_FORMAT)
    for other in sorted(set(taken), reverse=True):
        if other > stamp and _is_a_time(other):
            return next_stamp(other)
    return stamp


def next_stamp(stamp: str) -> str:
    return (_time_of(stamp) + _SECOND).strftime(_FORMAT)


def _is_a_time(stamp: str) -> bool:
    try:
        _time_of(stamp)
    except ValueError:
        return False
    return True


def _time_of(stamp: str) -> datetime:
    """The time that a stamp gives. This avoids `strptime`, which is slow to import."""
    day, _, time = stamp.rpartition("-")
    return datetime.fromisoformat(f"{day}T{time}")
