"""What a heading says about its entry: timestamp, title, id, number and date."""

import re
import unicodedata
from datetime import date
from hashlib import sha256

from ctx_knowledge.markdown.escapes import unescape

_STAMP = re.compile(r"\[(\d{4}-\d\d-\d\d(?:-\d{6})?)\](?: |\Z|(?![(\[]))")
_BASE32 = "abcdefghijklmnopqrstuvwxyz234567"
_PAIRS = [first + second for first in _BASE32 for second in _BASE32]

# The patterns below are strings, compiled on first use: stamped entries never need them.
_NUMBER = (
    r"(?i)\[([a-z]{1,8}-\d[\w-]*)\]"  # [LRN-20260410-001]
    r"|\**((?:[a-z]{0,2}dr|rfc|dec|lrn|[dlc])[- _]?#?\d+(?:[.-]\d+)*)\b"  # ADR-007, D1
    r"|\**((?-i:[A-Z]{1,8})-\d+|(?:decision|learning|lesson|entry|rule) #?\d+)\**(?:[:.)]| [-–—]|\Z)"  # OPS-4:
    r"|(#\d+\b|\d{1,4}(?:\.\d+)*(?=[.):](?: |\Z)| [-–—] ))"  # #12, 12.
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_DATES = (
    r"(?<!\d)(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)(?!\d)",
    rf"(?i)\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})\b",
    rf"(?i)\b(?P<day>\d\d?)(?:st|nd|rd|th)? {_MONTH},? (?P<year>\d{{4}})\b",
)
_DAY_OR_MONTH_FIRST = r"(?<![\d.])(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)"


def read_heading(text: str) -> tuple[str, str]:
    """The timestamp and the title. A heading with no bracketed stamp is all title."""
    text = " ".join(unescape(text).split())
    stamp = _STAMP.match(text)
    if stamp is None:
        return "", text
    return stamp[1], text[stamp.end() :]


def identity(timestamp: str, title: str) -> str:
    """An entry's key: two with the same key are copies. It ignores what formatters and file systems rewrite."""
    title = title.replace("\\", "").replace("\0", "\ufffd")
    title = " ".join(title.split())
    if "&" in title:
        import html

        title = html.unescape(title)
    if "_" in title:  # Prettier swaps `*` and `_` around emphasis.
        title = re.sub(r"\b_+|(?<!_)_++\b", lambda run: "*" * len(run[0]), title)
    return f"{timestamp}\n{unicodedata.normalize('NFC', title)}"


def hashed_id(prefix: str, key: str) -> str:
    """The prefix and the first 40 bits of the SHA-256 of `key`, in base 32."""
    bits = int.from_bytes(sha256(key.encode(errors="replace")).digest()[:5])
    # Ten bits, or two letters, at a time. This runs for every entry, and `base64` is several times slower.
    tail = _PAIRS[bits >> 30] + _PAIRS[bits >> 20 & 1023] + _PAIRS[bits >> 10 & 1023] + _PAIRS[bits & 1023]
    return f"{prefix}-{tail}"


def number_in(title: str) -> str:
    """The number that opens a title, spelt one way: `ADR-007` and `adr 7` both give `adr7`."""
    found = re.match(_NUMBER, title)
    if not found:
        return ""
    number = found[found.lastindex or 0].lower()
    return re.sub(r"^([a-z]*)[-_ #]*0*(?=\d)", r"\1", number)


def date_in(title: str) -> str:
    """The date in a title as `YYYY-MM-DD`, or nothing where there is none or it reads two ways."""
    for pattern in _DATES:
        found = re.search(pattern, title)
        if found:
            return _iso(int(found["year"]), _month_number(found["month"]), int(found["day"]))

    found = re.search(_DAY_OR_MONTH_FIRST, title)
    if not found:
        return ""
    first, second, year = map(int, found.groups())
    readings = {_iso(year, month=first, day=second), _iso(year, month=second, day=first)} - {""}
    if len(readings) != 1:
        return ""
    return readings.pop()


def is_keyed(title: str) -> bool:
    """Whether a heading carries a date or a number, which marks it as a real entry's."""
    if not re.search(r"\d", title):
        return False
    has_date = any(re.search(pattern, title) for pattern in (*_DATES, _DAY_OR_MONTH_FIRST))
    return has_date or bool(number_in(title))


def _month_number(month: str) -> int:
    if month.isdecimal():
        return int(month)
    return _MONTHS.index(month.casefold()) + 1


def _iso(year: int, month: int, day: int) -> str:
    """The date as `YYYY-MM-DD`, or nothing if there is no such day."""
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return ""
