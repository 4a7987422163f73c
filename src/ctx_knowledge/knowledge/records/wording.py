"""A record worded as an entry, and telling whether two such entries say the same."""

import re
from collections.abc import Sequence
from zlib import crc32

from ctx_knowledge.knowledge.anchors import surface_value, tag_value
from ctx_knowledge.knowledge.entry import FIELD_NAMES, Entry
from ctx_knowledge.knowledge.records.header import Header, without_front_matter
from ctx_knowledge.knowledge.records.record import Record
from ctx_knowledge.knowledge.records.rules import surfaces_for
from ctx_knowledge.markdown.fields import trailing_fields

# As a `##` heading, each of these would open a section of a root and not an entry.
_RESERVED_TITLES = ("themes", "recent")
# An import or a move to a theme changes where a link starts from.
_DESTINATION = re.compile(r"(\][(:]\s*|(?:src|href)=)[^\s)]+")


def entry_text(record: Record, file: str, *, number: int = 1, fields: Sequence[str] = (), ending: str = "\n") -> str:
    """A record as the text of an entry.

    `file` is the record's path from the project's top. `number` tells it from other records that have its title.
    """
    heading = record.title
    if record.timestamp:
        heading = f"[{record.timestamp}] {heading}"
    if number > 1 or record.title.lower() in _RESERVED_TITLES:
        heading += f" ({number})"
    field_list = ending.join([*_anchor_fields(record, file), *fields])
    blocks = [f"## {heading}", record.body, field_list]
    return "".join(block + ending * 2 for block in blocks if block)


def _anchor_fields(record: Record, file: str) -> list[str]:
    fields = []
    surfaces = surfaces_for(list(record.globs), file)
    if surfaces:
        fields.append(f"- Surface: {surface_value(surfaces)}")
    if "tags" not in record.body.lower():  # Far quicker than reading the header.
        return fields
    tags = tag_value(Header(record.body).tags)
    if tags and all(field.name != "Tags" for field in trailing_fields(record.body, FIELD_NAMES)):
        fields.append(f"- Tags: {tags}")
    return fields


def plain_title(entry: Entry) -> str:
    """The title without the number that tells it from its namesakes."""
    return re.sub(r" \(\d+\)\Z", "", entry.title)


def plain_words(entry: Entry) -> str:
    """The words of the body, without what a formatter or a move may change."""
    return " ".join(re.findall(r"[^\W_]+", _DESTINATION.sub(r"\1", entry.prose)))


def fingerprint_of(entry: Entry) -> str:
    """Equal for a record and its imported copy, for as long as neither is reworded."""
    words = " ".join([*re.findall(r"[^\W_]+", plain_title(entry)), plain_words(entry)])
    return f"{crc32(words.encode(errors='replace')):08x}"


def rule_fingerprint(entry: Entry) -> str:
    """Equal for the copies of a rule in two clients' folders, which differ in their front matter."""
    words = re.findall(r"[^\W_]+", without_front_matter(entry.prose)) or [entry.id]
    return f"{len(words)} {crc32(' '.join(words).encode(errors='replace')):08x}"
