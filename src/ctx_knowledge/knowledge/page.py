"""The one reader: a root or theme file as its text plus spans. Any text parses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet, read_bullets
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import identity, read_heading
from ctx_knowledge.knowledge.kinds import CONVENTION, Kind
from ctx_knowledge.markdown.outline import Heading, Outline
from ctx_knowledge.markdown.splice import Edit, line_ending, splice, split_lines
from ctx_knowledge.project.encoding import size_of

Role = Literal["preamble", "entry", "aside", "themes", "recent"]
# One more letter than `themes` and `recent` have: enough to tell them from any title, without copying it whole.
_NAME_LENGTH = 7
_NO_TEXT = Outline("")


class Span(NamedTuple):
    """A stretch of a page. An aside is a later `#` heading with its own text. Only the preamble has no heading."""

    role: Role
    start: int
    end: int
    heading: Heading | None


class Skimmed(NamedTuple):
    """What the cache knows of a page that was not read.

    `entries` is their number, `keyed` the number with a date or a number, and `blobs` are git's ids for the content.
    """

    size: int
    entries: int
    keyed: int
    blobs: list[str]


@dataclass(frozen=True, eq=False)
class Page:
    """`spans` cover `text` from end to end. `entries` includes any that have strayed below `## Themes`.

    A page that is `skimmed` is an empty stand-in, which only the checks ask for.
    """

    kind: Kind
    path: Path
    is_theme: bool
    outline: Outline
    spans: list[Span]
    bullets: list[Bullet]
    themes: Span | None
    recent: Span | None
    skimmed: Skimmed | None = None

    @property
    def text(self) -> str:
        return self.outline.text

    @property
    def size(self) -> int:
        if self.skimmed:
            return self.skimmed.size
        return size_of(self.text)

    @property
    def ending(self) -> str:
        return line_ending(self.text)

    @property
    def preamble(self) -> str:
        return self.text[: self.spans[0].end]

    @property
    def title(self) -> str:
        """The text of the `#` heading that opens the page, if one does."""
        headings = self.outline.headings_in(0, self.spans[0].end)
        if not headings or headings[0].level != 1:
            return ""
        _, title = read_heading(headings[0].text)
        return title

    def with_text(self, text: str) -> "Page":
        """This page as it would read with another text."""
        return parse_page(text, self.kind, self.path, is_theme=self.is_theme)

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self.read_entries())

    def read_entries(self, heading_has: str = "") -> Iterator[Entry]:
        """Yield the entries whose heading holds `heading_has`, for a caller that needs only a few of a large page."""
        themes_start = self.themes.start if self.themes else len(self.text)
        for number, (role, start, end, heading) in enumerate(self.spans):
            if role != "entry" or heading is None or heading_has not in heading.text:
                continue
            timestamp, title = read_heading(heading.text)
            yield Entry(
                kind=self.kind,
                path=self.path,
                outline=self.outline,
                heading=heading,
                end=end,
                tail_end=self._end_of_asides_after(number),
                timestamp=timestamp,
                title=title,
                key=identity(timestamp, title),
                below_themes=start > themes_start and heading.level == 2,
            )

    def _end_of_asides_after(self, number: int) -> int:
        spans = self.spans
        while number + 1 < len(spans) and spans[number + 1].role == "aside":
            number += 1
        return spans[number].end

    @property
    def staging(self) -> list[Entry]:
        """The entries above `## Themes` or under `## Recent`, which wait to be digested into themes."""
        return [entry for entry in self.entries if not entry.below_themes]

    @property
    def staged_count(self) -> int:
        """The length of `staging`, without reading each entry where the spans are enough."""
        if self.recent:
            return len(self.staging)
        end = self.staging_end
        return len([span for span in self.spans if span.role == "entry" and span.start < end])

    @property
    def staging_end(self) -> int:
        """Where an entry goes that is to come last in staging."""
        if self.recent:
            for heading in self.outline.headings_in(self.recent.end, len(self.text)):
                if heading.level <= 2:
                    return heading.start
        elif self.themes:
            return self.themes.start
        return len(self.text)


def parse_page(text: str, kind: Kind, path: Path = Path(), *, is_theme: bool = False) -> Page:
    return page_of(Outline(text), kind, path, is_theme=is_theme)


def page_of(outline: Outline, kind: Kind, path: Path, *, is_theme: bool = False) -> Page:
    """The page of a text whose outline is at hand."""
    spans = _spans(outline, kind, is_theme)
    themes = _first_span(spans, "themes")
    bullets = []
    if themes and themes.heading:
        bullets = read_bullets(outline, themes.heading.end, themes.end)
    return Page(
        kind=kind,
        path=path,
        is_theme=is_theme,
        outline=outline,
        spans=spans,
        bullets=bullets,
        themes=themes,
        recent=_first_span(spans, "recent"),
    )


def skimmed_page(kind: Kind, path: Path, known: Skimmed) -> Page:
    """An empty stand-in for a theme file that the checks need not read."""
    return Page(
        kind=kind,
        path=path,
        is_theme=True,
        outline=_NO_TEXT,
        spans=[Span("preamble", 0, 0, None)],
        bullets=[],
        themes=None,
        recent=None,
        skimmed=known,
    )


def _first_span(spans: list[Span], role: Role) -> Span | None:
    for span in spans:
        if span.role == role:
            return span
    return None


def _spans(outline: Outline, kind: Kind, is_theme: bool) -> list[Span]:
    """Cut a text at each heading that opens something, and say what it opens."""
    spans = []
    role: Role = "preamble"
    start = 0
    opener = None
    for next_role, heading in _openings(outline, kind, is_theme):
        spans.append(Span(role, start, heading.start, opener))
        role, start, opener = next_role, heading.start, heading
    spans.append(Span(role, start, len(outline.text), opener))
    return spans


def _openings(outline: Outline, kind: Kind, is_theme: bool) -> Iterator[tuple[Role, Heading]]:
    """Each heading that starts a span, with the role of that span."""
    # `###` opens an entry under `## Recent`, and in a theme file made from such entries.
    level_3_opens_entry = is_theme and kind is CONVENTION
    in_preamble = True
    below_themes = False
    for heading in outline.headings:
        if heading.level == 2:
            name = heading.text[:_NAME_LENGTH].lower()
            in_preamble = False
            level_3_opens_entry = name == "recent" and below_themes and kind is CONVENTION
            if level_3_opens_entry:
                yield "recent", heading
            elif name == "themes":
                below_themes = True
                yield "themes", heading
            else:
                yield "entry", heading
        elif heading.level == 3 and level_3_opens_entry:
            in_preamble = False
            yield "entry", heading
        elif heading.level == 1 and not in_preamble:
            if below_themes:
                level_3_opens_entry = False
            yield "aside", heading


def other_text(page: Page, *, title: bool = True, tails: bool = True) -> str:
    """The lines that belong to no entry and no theme's bullet, with or without the `#` title and sections."""
    lines = split_lines(splice(page.text, cuts_for_other_text(page, title=title, tails=tails)))
    return "\n".join(line for line in lines if line.strip("\ufeff \t"))


def cuts_for_other_text(page: Page, *, title: bool, tails: bool) -> list[Edit]:
    """The edits that leave only a page's `other_text`, with its blank lines."""
    cuts = []
    for entry in page.entries:
        end = entry.end if tails else entry.tail_end
        cuts.append(Edit(entry.start, end, ""))
    for bullet in page.bullets:
        if bullet.link:
            cuts.append(Edit(bullet.start, bullet.text_end, ""))
    if page.themes and page.themes.heading:
        cuts.append(Edit(page.themes.start, page.themes.heading.end, ""))
    if page.title and not title:
        first_heading = page.outline.headings[0]
        cuts.append(Edit(first_heading.start, first_heading.end, ""))
    return cuts
