"""Logs whose entries are marked by headings, of any level or style.

A part is a section such as "Context" or "Rationale", which belongs to a record and is not one itself.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.knowledge.identity import date_in, is_keyed, number_in
from ctx_knowledge.knowledge.lint.cuts import PART_NAMES
from ctx_knowledge.knowledge.records.header import STATUS_LABELS, Header
from ctx_knowledge.knowledge.records.record import Record, headline
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import Edit, content_end, line_ending, splice

_ONLY_A_DATE = re.compile(r"\W*\d{4}-\d\d(-\d\d)?\W*")
_LEADING_BLANK_LINES = re.compile(r"\A(?:[ \t]*+[\r\n])*+")
# An entry's own heading is `##`, so those inside it start at `###`.
_INNER_LEVEL = 3
_DEEPEST_LEVEL = 6


class Sections:
    """A file's headings, underlined ones too, and the records that they mark."""

    def __init__(self, outline: Outline, path: Path) -> None:
        self.outline = outline
        self._path = path
        self.headings = sorted([*outline.headings, *outline.underlined_headings()])

    def level(self) -> int | None:
        """The level at which the entries stand: the one with most dates and numbers, or else the highest."""
        counts = Counter(heading.level for heading in self.headings)
        if counts[1] < 2 or counts[2]:  # Then `#` is for the title of the file.
            del counts[1]
        if not counts:
            return None

        highest = min(counts)
        if counts[highest + 1] and self._are_only_dates(highest):
            return highest + 1
        keyed = self._most_keyed_level()
        if keyed:
            return keyed
        if self._only_groups_records(highest):
            return highest + 1
        return highest

    def is_one_record(self) -> bool:
        """Whether the file has at most one title, and under it several parts, each once."""
        titles = [heading for heading in self._at_level(1) if not is_part(heading)]
        if len(titles) > 1:
            return False

        main_headings = [*self._at_level(1), *self._at_level(2)]
        names = Counter(_name(heading) for heading in main_headings if heading not in titles)
        has_several_parts = len(names.keys() & PART_NAMES) > 1
        return has_several_parts and max(names.values()) == 1

    def records(self, level: int) -> Iterator[Record]:
        """A record for each heading of `level`. One with no date takes that of a higher heading above it."""
        own = self._at_level(level)
        parts = _part_names(own)
        opener = _opening_part(own, parts)
        # Among headings that have no dates or numbers, one called "Context" may well be a record of its own.
        if not opener and not any(is_keyed(heading.text) for heading in own):
            parts = set()
        cuts = self._cuts(level, inner_parts=parts - {opener})

        date_above = ""
        for heading, end in self._with_ends(cuts):
            if heading.level < level:
                date_above = date_in(heading.text)
            elif _name(heading) == opener:
                yield self._untitled_record(heading, end)
            else:
                timestamp = "" if date_in(heading.text) else date_above
                yield Record(timestamp, heading.text, self.body(heading.end, end), self._path, heading.start, end)

    def _cuts(self, level: int, inner_parts: set[str]) -> list[Heading]:
        """The headings at which a record ends: every higher one, and those of its own level that are not its parts."""
        higher = [heading for heading in self.headings if heading.level < level]
        own = [heading for heading in self._at_level(level) if _name(heading) not in inner_parts]
        return sorted(higher + own)

    def _with_ends(self, headings: list[Heading]) -> Iterator[tuple[Heading, int]]:
        """Each heading, with the offset of the next one or of the end of the text."""
        later_starts = [heading.start for heading in headings[1:]]
        return zip(headings, [*later_starts, len(self.outline.text)], strict=False)

    def _at_level(self, level: int) -> list[Heading]:
        return [heading for heading in self.headings if heading.level == level]

    def _most_keyed_level(self) -> int | None:
        """The level with most dates and numbers, if any has several. Of two such levels, the higher."""
        keyed = Counter(heading.level for heading in self.headings if _marks_an_entry(heading))
        most = max(keyed.values(), default=0)
        if most < 2:
            return None
        return min(level for level, count in keyed.items() if count == most)

    def _only_groups_records(self, level: int) -> bool:
        """Whether these headings have no date or number, and most of those below them have one, or a status."""
        groups = self._at_level(level)
        if any(is_keyed(heading.text) for heading in groups):
            return False

        below = [(heading, end) for heading, end in self._with_ends(self.headings) if heading.level == level + 1]
        records = sum(self._opens_a_record(heading, end) for heading, end in below)
        return 2 * records > max(len(below), len(groups))

    def _opens_a_record(self, heading: Heading, end: int) -> bool:
        """Whether a heading has a date or a number, or the text under it, up to `end`, states a date or a status."""
        if is_part(heading):
            return False
        if _marks_an_entry(heading):
            return True
        header = Header(self.outline.text[heading.end : end])
        return bool(header.date or header.value(STATUS_LABELS))

    def _are_only_dates(self, level: int) -> bool:
        return all(_ONLY_A_DATE.fullmatch(heading.text) for heading in self._at_level(level))

    def _untitled_record(self, opener: Heading, end: int) -> Record:
        """A record that starts with a part, whose first line serves as its title."""
        later = self.outline.headings_in(opener.end, end)
        part_end = later[0].start if later else end
        timestamp, title = headline(self.outline.text[opener.end : part_end])
        return Record(timestamp, title, self.body(opener.start, end), self._path, opener.start, end)

    def body(self, start: int, end: int) -> str:
        """The text as it is, except that headings which would end an entry go down to `###`."""
        text = self.outline.text[start:end]
        first = bisect_left(self.headings, (start,))
        after_last = bisect_left(self.headings, (end,))
        inner = self.headings[first:after_last]

        highest = min((heading.level for heading in inner), default=_INNER_LEVEL)
        drop = _INNER_LEVEL - highest
        if drop > 0:
            ending = line_ending(text)
            edits = []
            for heading in inner:
                marks = "#" * min(heading.level + drop, _DEEPEST_LEVEL)
                edits.append(Edit(heading.start - start, heading.end - start, f"{marks} {heading.text}{ending}"))
            text = splice(text, edits)
        return _LEADING_BLANK_LINES.sub("", text[: content_end(text)])


def is_part(heading: Heading) -> bool:
    return _name(heading) in (*PART_NAMES, "context and problem statement", "date", "summary", "title")


def _marks_an_entry(heading: Heading) -> bool:
    """Whether it has a date or a number such as `ADR-7`. A bare number may count chapters or steps."""
    return is_keyed(heading.text) and not number_in(heading.text)[:1].isdigit()


def _part_names(headings: list[Heading]) -> set[str]:
    """The usual names of parts among these headings, and if there are any, every other name that repeats."""
    counts = Counter(map(_name, headings))
    usual = counts.keys() & PART_NAMES
    if not usual:
        return set()
    return usual | {name for name, count in counts.items() if count > 1}


def _opening_part(headings: list[Heading], parts: set[str]) -> str | None:
    """The name of the part that each record opens with, in a log where few records have a title. Otherwise `None`."""
    counts = Counter(name for name in map(_name, headings) if name in parts)
    titles = len(headings) - counts.total()
    records = max(counts.values(), default=0)
    if 2 * titles >= records:
        return None
    first, *_ = counts
    return first


def _name(heading: Heading) -> str:
    return heading.text.lower().strip(":* ")
