"""A file that is one record, as in a folder of decision records, rules or memories."""

import re
from pathlib import Path

from ctx_knowledge.knowledge.identity import date_in, number_in, read_heading
from ctx_knowledge.knowledge.kinds import CONVENTION, Kind
from ctx_knowledge.knowledge.records.file_names import date_in_name, record_name, split_name
from ctx_knowledge.knowledge.records.front_matter import FrontMatter
from ctx_knowledge.knowledge.records.header import STATUS_LABELS, Header
from ctx_knowledge.knowledge.records.record import Record, headline
from ctx_knowledge.knowledge.records.sections import Sections, is_part
from ctx_knowledge.markdown.fences import fenced
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import line_ending


def front_matter_of(outline: Outline) -> str:
    return outline.text[outline.start : outline.body_start].strip()


def whole_record(sections: Sections, path: Path, kind: Kind) -> Record:
    """The record's body is all of the file but for its title. Front matter is kept, in a fence."""
    outline = sections.outline
    text = outline.text
    front_matter = front_matter_of(outline)
    pieces = []
    if front_matter:
        pieces.append(fenced(front_matter, "yaml"))

    keys = FrontMatter(front_matter)
    name = record_name(path.as_posix())
    heading = _title_heading(sections, keys)
    if heading:
        title = heading.text
        pieces += [sections.body(outline.body_start, heading.start), sections.body(heading.end, len(text))]
    else:
        title = _title_in(keys) or _title_from_name(name, kind)
        pieces.append(sections.body(outline.body_start, len(text)))
    if kind is not CONVENTION:  # The numbers of rule files only put them in order.
        title = _with_number(title, name, keys)
    body = (line_ending(text) * 2).join(piece for piece in pieces if piece)
    return Record(_date_of(title, body, name), title, body, path, 0, len(text))


def _title_heading(sections: Sections, keys: FrontMatter) -> Heading | None:
    """The first heading, if it is the record's title. "Status" or "Context" never is."""
    if not sections.headings:
        return None
    first, *others = sections.headings
    if not first.text or is_part(first):
        return None

    has_record_number = number_in(first.text)[:1].isalpha()  # `ADR-7`, and not a bare `1.`.
    if first.level == 1 or has_record_number:
        return first

    if _has_header_below(sections):
        return first

    is_above_all_others = bool(others) and all(other.level > first.level for other in others)
    if is_above_all_others and not _title_in(keys):
        return first
    return None


def _has_header_below(sections: Sections) -> bool:
    """Whether a date or a status stands under the first heading, as it does under a title."""
    first, *others = sections.headings
    end = others[0].start if others else None
    header = Header(sections.outline.text[first.end : end])
    return bool(header.date or header.value(STATUS_LABELS))


def _title_in(keys: FrontMatter) -> str:
    """The title that front matter gives, if any."""
    title = keys.text("title")
    if title:
        return title
    # Claude names a memory with a phrase or with a slug. Its description says more than a slug does.
    name = keys.text("name")
    if " " in name:
        return name
    _, description = headline(keys.text("description"))
    return description or name


def _title_from_name(name: str, kind: Kind) -> str:
    number, words = split_name(name)
    if kind is CONVENTION:
        return words or name
    return words or number or name


def _with_number(title: str, name: str, keys: FrontMatter) -> str:
    """`0007-use-tea.md` makes the title open with `ADR-0007:`, unless it has a number or a stamp of its own."""
    timestamp, plain_title = read_heading(title)
    number, _ = split_name(name)
    if not number:
        number, _ = split_name(keys.text("id") or keys.text("number"))
    if not number or timestamp or number_in(plain_title):
        return title
    digits = number.rpartition("-")[2]
    rest = re.sub(rf"(?i)\A(?:{number}|{digits})\b[\s:.–—-]*", "", title)
    return f"{number}: {rest}".removesuffix(": ")


def _date_of(title: str, body: str, name: str) -> str:
    """The best date for a record: from its header, or else its file's name. A title with a timestamp needs none."""
    timestamp, _ = read_heading(title)
    if timestamp:
        return ""
    header = Header(body)
    return header.date or date_in(name) or date_in(date_in_name(name)) or header.updated
