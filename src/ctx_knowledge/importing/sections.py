"""Logs whose entries are marked by headings, of any level or style."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ctx_knowledge.importing.records import Record, headline
from ctx_knowledge.knowledge.cuts import PART_NAMES
from ctx_knowledge.knowledge.identity import date_in, is_keyed, number_in, read_heading
from ctx_knowledge.markdown.escapes import fenced
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import Edit, content_end, line_ending, splice

_ONLY_A_DATE = r"\W*\d{4}-\d\d(-\d\d)?\W*"
_DATE_LINE = r"(?im)^\W{0,4}date\W{1,5}(.{8,30})$"


class Sections:
    def __init__(self, outline: Outline, path: Path) -> None:
        self._outline, self._path = outline, path
        self._headings = sorted([*outline.headings, *outline.underlined_headings()])

    def level(self) -> int | None:
        """The level at which the entries stand: the one with most dates and numbers, or else the highest."""
        counts = Counter(heading.level for heading in self._headings)
        if counts[1] < 2 or counts[2]:
            del counts[1]
        top = min(counts, default=None)
        highest = [heading.text for heading in self._headings if heading.level == top]
        if top and counts[top + 1] and all(re.fullmatch(_ONLY_A_DATE, text) for text in highest):
            return top + 1
        # A bare number may count chapters or steps, so it says nothing.
        keyed = Counter(h.level for h in self._headings if is_keyed(h.text) and not number_in(h.text)[:1].isdigit())
        level, most = min(keyed.items(), key=lambda item: (-item[1], item[0]), default=(top, 0))
        return level if most > 1 else top

    def is_one_record(self) -> bool:
        names = Counter(heading.text.lower().strip(":") for heading in self._headings if heading.level == 2)
        titles = sum(heading.level == 1 for heading in self._headings)
        return titles < 2 and len(names.keys() & PART_NAMES) > 1 and max(names.values()) == 1

    def whole(self) -> Record:
        """The file as one record, as in a folder of ADRs."""
        outline, text = self._outline, self._outline.text
        first = next((heading for heading in self._headings[:1] if heading.level == 1), None)
        front = text[outline.start : outline.body_start].strip()
        named = re.search(r"(?im)^title:[ \t\"']*(.*[^\s\"'])", front)
        title = first.text if first else named[1] if named else re.sub(r"[-_]", " ", self._path.stem)
        if (number := re.match(r"(?i)(?:adr[-_]?)?(\d{1,5})[-_ .](?!\d\d-\d\d)", self._path.name)) and not is_keyed(
            title
        ):
            title = f"ADR-{number[1]}: {title.removeprefix(number[1]).strip()}"
        opening = next((heading.start for heading in self._headings if heading.level > 1), len(text))
        stated = re.search(_DATE_LINE, text[:opening].replace("\r", ""))
        stamp, _ = read_heading(title)
        date = "" if stamp else date_in(stated[1] if stated else self._path.name)
        ranges = (
            [(outline.body_start, first.start), (first.end, len(text))] if first else [(outline.body_start, len(text))]
        )
        pieces = [fenced(front, "yaml") if front else "", *(self._body(*span) for span in ranges)]
        return Record(date, title, (line_ending(text) * 2).join(filter(None, pieces)), self._path, 0, len(text))

    def records(self, level: int) -> Iterator[Record]:
        cuts = [heading for heading in self._headings if heading.level <= level]
        names = Counter(_name(heading) for heading in cuts if heading.level == level)
        parts = {name for name in names if name in PART_NAMES}
        parts |= {name for name, count in names.items() if count > 1 and parts}
        own = [heading for heading in cuts if heading.level == level]
        # With no titles of their own, the records are told apart by the part that each opens with.
        untitled = 2 * sum(_name(heading) not in parts for heading in own) < max((names[n] for n in parts), default=0)
        opener = next((_name(heading) for heading in own if _name(heading) in parts), None) if untitled else None
        if untitled or any(is_keyed(heading.text) for heading in own):
            cuts = [h for h in cuts if h.level < level or _name(h) not in parts or _name(h) == opener]
        ends = [*(heading.start for heading in cuts[1:]), len(self._outline.text)]
        date = ""
        for heading, end in zip(cuts, ends, strict=False):
            if heading.level < level:
                date = date_in(heading.text)
            elif _name(heading) == opener:
                following = next((h.start for h in self._outline.headings_in(heading.end, end)), end)
                stamp, title = headline(self._outline.text[heading.end : following])
                yield Record(stamp, title, self._body(heading.start, end), self._path, heading.start, end)
            else:
                stamp = "" if date_in(heading.text) else date
                yield Record(stamp, heading.text, self._body(heading.end, end), self._path, heading.start, end)

    def _body(self, start: int, end: int) -> str:
        """The text as it is, except that headings which would end an entry go down to `###`."""
        text = self._outline.text[start:end]
        inner = self._headings[bisect_left(self._headings, (start,)) : bisect_left(self._headings, (end,))]
        drop = 3 - min((heading.level for heading in inner), default=3)
        edits = [
            Edit(h.start - start, h.end - start, f"{'#' * min(6, h.level + drop)} {h.text}{line_ending(text)}")
            for h in (inner if drop > 0 else ())
        ]
        text = splice(text, edits)
        return re.sub(r"\A(?:[ \t]*+[\r\n])*+", "", text[: content_end(text)])


def _name(heading: Heading) -> str:
    return heading.text.lower().strip(":* ")
