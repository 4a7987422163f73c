"""Dismissals: fields on an entry which say that a warning or concern about it was looked at.

    - Dismissed: 2026-03-01 overlap `L-7dwpvrdg` @9f2c41aa: One is about tests, the other about releases

A dismissal holds for the subjects that it names, and for as long as the entry's text has the fingerprint after `@`.
"""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding
from ctx_knowledge.markdown.escapes import escape
from ctx_knowledge.markdown.fields import Field
from ctx_knowledge.markdown.splice import Edit, line_ending, splice

FIELD = "Dismissed"
# Judgements that a person can overrule. An error cannot be, nor a warning that something was not looked at.
DISMISSIBLE = (
    "aged",
    "broken-link",
    "dead-path",
    "doubtful-cut",
    "duplicate-number",
    "empty-entry",
    "leans-on-superseded",
    "nested-entries",
    "overlap",
    "secret",
    "section-below-themes",
    "stale",
    "stale-anchor",
    "unknown-tag",
)
_VALUE = re.compile(r"[\d-]+ +(?P<code>[a-z-]+) +(?P<subjects>(?:`[^`]+`,? +)*)@(?P<fingerprint>[0-9a-f]{8})\b")


class Dismissal(NamedTuple):
    """One `Dismissed` field. It `holds` until the entry's text changes."""

    field: Field
    code: str
    subjects: list[str]
    holds: bool


def dismissals_of(entry: Entry) -> list[Dismissal]:
    """An entry's dismissals, also those that have lapsed. A field that is not in the form above is passed over."""
    if entry.outline.text.find("ismissed", entry.start, entry.end) < 0:  # Far quicker than reading the fields.
        return []
    fingerprint = _fingerprint(entry)
    dismissals = []
    for field in entry.fields:
        value = _VALUE.match(field.value)
        if field.name == FIELD and value:
            subjects = re.findall(r"`([^`]+)`", value["subjects"])
            dismissals.append(Dismissal(field, value["code"], subjects, holds=value["fingerprint"] == fingerprint))
    return dismissals


def is_dismissed(entry: Entry, code: str, subject: str = "") -> bool:
    """Whether the entry has a dismissal that holds for this code, and for `subject` if one is given."""
    return (code, _in_code_span(subject)) in _settled_by(entry)


def undismissed(findings: Iterable[Finding]) -> list[Finding]:
    kept = []
    for finding in findings:
        if finding.entry is None or not is_dismissed(finding.entry, finding.code, finding.subject):
            kept.append(finding)
    return kept


# A long entry may have very many findings. They come one after another, and it is read once for them all.
@lru_cache(maxsize=8)
def _settled_by(entry: Entry) -> set[tuple[str, str]]:
    """The code of each dismissal that holds, paired with each of its subjects and with no subject."""
    settled: set[tuple[str, str]] = set()
    for dismissal in dismissals_of(entry):
        if dismissal.holds and dismissal.code in DISMISSIBLE:
            settled.update((dismissal.code, subject) for subject in ["", *dismissal.subjects])
    return settled


def with_dismissal(entry: Entry, code: str, subjects: Iterable[str], reason: str) -> str:
    """The entry's content with one more dismissal, in place of a lapsed one of that code if there is one."""
    line = f"- {FIELD}: {_value(entry, code, subjects, reason)}"
    content = entry.content
    for dismissal in dismissals_of(entry):
        if dismissal.code == code and not dismissal.holds:
            start = dismissal.field.start
            old = content[start : dismissal.field.end].rstrip()
            return splice(content, [Edit(start, start + len(old), line)])

    ending = line_ending(entry.outline.text)
    if entry.fields:
        return content + ending + line
    return content + ending + ending + line


def _value(entry: Entry, code: str, subjects: Iterable[str], reason: str) -> str:
    words = [date.today().isoformat(), code]
    spans = [f"`{_in_code_span(subject)}`" for subject in dict.fromkeys(subjects) if subject]
    if spans:
        words.append(", ".join(spans))
    words.append(f"@{_fingerprint(entry)}: {escape(reason)}")
    return " ".join(words)


def _in_code_span(subject: str) -> str:
    return " ".join(subject.replace("`", "'").split())


def _fingerprint(entry: Entry) -> str:
    """A hash of the heading and prose. Moving or rewrapping the entry, or changing its fields, leaves it the same."""
    words = " ".join([entry.key, *entry.prose.split()])
    return sha256(words.encode(errors="replace")).hexdigest()[:8]
