"""Whether a record still holds, and what has taken its place if it does not."""

import re

from ctx_knowledge.knowledge.records.header import STATUS_LABELS, Header
from ctx_knowledge.knowledge.records.standing import RETIRED, Standing

# Each status, and the words that a record may open its own with. Older versions of adr-tools write "Superceded".
_WORDS = {
    "superseded": r"super[sc]eded|replaced|remplacée?|reemplazad[oa]|ersetzt|已取代|置換",
    "deprecated": r"deprecated|obsoleted?|retired|reverted|reversed|revoked|obsolète|obsolet[oa]|veraltet|已废弃|廃止",
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|rejetée?|rechazad[oa]|abgelehnt|已拒绝|却下",
    "proposed": r"proposed|proposal|draft|pending|(?:in |under )?review|on hold|proposée?|propuest[oa]|提议|提案",
    "accepted": r"accepted|approved|adopted|active|implemented|decided|amended|acceptée?|aceptad[oa]|已接受|承認|採用",
}
_OPENING_WORD = re.compile(
    r"(?i)[\W_]*(?:" + "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items()) + r")(?![a-z])"
)
_STRUCK_OUT = re.compile(r"~~(?!Superseded)[^~]*~~")
_LINK = r"\[[^\]]*\]\([^)]*\)"
_DATE = r"\d{4}-\d\d-\d\d"
_REFERENCE = rf"{_LINK}|[\w./-]+\.md|(?:[a-z]+-)*[a-z]*[- ]?#?\d[\w-]*"
# Nothing but names of records and dates. Any other word may say that only a part was superseded.
_ONLY_REFERENCES = re.compile(rf"(?i)(?:[\W_]*?(?>{_REFERENCE}|(?:by|on|and)\b))*+[\W_]*")
_PARTLY = re.compile(r"(?i)[\W_]*(?:in[ -]parts?|partly|partially)\b")
_LATER_SUPERSEDED = re.compile(rf"(?i)(?:[\W_]|{_DATE}|\b(?:on|now|then|later|but)\b)*+(?=super[sc]eded|deprecated)")
_NO_VALUE = re.compile(r"(?i)[\W_]*(?:(?:none|null|nothing|n/?a|tbd)\b.*)?")
# A line that opens with Superseded or Deprecated, but not as a `Superseded by:` field or as in "Deprecated flags".
_NOTICE = r"(?i)[^\w|]*(?:super[sc]eded|deprecated)\b(?![- ]by[*_ ]*:| [a-z]{3})"
# The rest of a line such as "Deprecated: no".
_DENIAL = r"(?i)[*_ ]*:[*_ ]*(?:no|none|false|n/a|[-—])"


def stated_in(text: str) -> Standing:
    """The status that a text gives under that very label."""
    return _stated(Header(text).value(["status"]))


def standing_in(body: str) -> Standing:
    """A record's stated status, unless something else in its header plainly says that all of it is superseded."""
    header = Header(body)
    standing = _latest_stated(header)
    notices = _notices_in(header)
    if standing.status in RETIRED:
        return Standing(standing.status, successor=_first_successor([standing, *notices]))

    for notice in notices:
        # "Deprecated: the old flag" may be about anything.
        if _is_plain(notice) or (notice.status == "superseded" and not standing.status):
            return notice
    return Standing(standing.status)


def _latest_stated(header: Header) -> Standing:
    """The stated status. A Status section may be a history, with the latest last."""
    standing = _stated(header.value(STATUS_LABELS))
    for line in header.status_lines[1:]:
        later = _stated(line)
        if later.status and _is_plain(later):
            standing = later
    return standing


def _first_successor(standings: list[Standing]) -> str:
    for standing in standings:
        if _names_a_record(standing.successor):
            return standing.successor
    return ""


def _stated(value: str) -> Standing:
    """The status that a value opens with. What follows it stands in for the successor."""
    value = _STRUCK_OUT.sub("", value)
    if _PARTLY.match(value):
        return Standing("accepted", value)
    found = _OPENING_WORD.match(value)
    if not found or not found.lastgroup:
        return Standing()

    rest = value[found.end() :]
    if found.lastgroup in RETIRED:
        if _PARTLY.match(rest):
            return Standing("accepted", rest)
        return Standing(found.lastgroup, rest)

    change = _LATER_SUPERSEDED.match(rest)  # As in "Accepted, then superseded by ADR-9".
    if change:
        later = _stated(rest[change.end() :])
        if _is_plain(later):
            return later
    return Standing(found.lastgroup, rest)


def _notices_in(header: Header) -> list[Standing]:
    """A `Superseded by` field, and each of the first paragraphs that opens with Superseded or Deprecated."""
    notices = []
    field = header.value(["supersededby", "supercededby", "replacedby"])
    if not _NO_VALUE.fullmatch(field):
        notices.append(Standing("superseded", field))
    for line in header.first_lines:
        if not re.match(_NOTICE, line):
            continue
        notice = _stated(line)
        if notice.status in RETIRED and not re.match(_DENIAL, notice.successor):
            notices.append(notice)
    return notices


def _is_plain(notice: Standing) -> bool:
    """Whether only records and dates follow the status. Other words may limit it to a part."""
    return _ONLY_REFERENCES.fullmatch(notice.successor) is not None


def _names_a_record(text: str) -> bool:
    return re.search(r"\d|\.md", re.sub(_DATE, "", text)) is not None
