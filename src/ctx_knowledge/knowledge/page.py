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

Role = Literal["preamble", "entry", "aside", "themes", "recent"]


class Span(NamedTuple):
    """A stretch of a page. An aside is a later `#` heading with its own text."""

    role: Role
    start: int
    end: int
    heading: Heading | None


@dataclass(frozen=True, eq=False)
class Page:
    """`spans` tile `text`. `entries` includes any that have strayed below `## Themes`."""

    kind: Kind
    path: Path
    outline: Outline
    spans: list[Span]
    bullets: list[Bullet]
    themes: Span | None
    recent: Span | None

    @property
    def text(self) -> str:
        return self.outline.text

    @property
    def ending(self) -> str:
        return line_ending(self.text)

    @property
    def preamble(self) -> str:
        return self.text[: self.spans[0].end]

    @property
    def title(self) -> str:
        first = self.outline.headings_in(0, self.spans[0].end)[:1]
        return read_heading(first[0].text)[1] if first and first[0].level == 1 else ""

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self.read_entries())

    def read_entries(self, heading_has: str = "") -> Iterator[Entry]:
        """One at a time, for a caller that needs only the first few of a large page."""
        spans, themes_start = self.spans, self.themes.start if self.themes else len(self.text)
        for number, (role, start, end, heading) in enumerate(spans):
            if role == "entry" and heading and heading_has in heading.text:
                tail_end = end
                while (number := number + 1) < len(spans) and spans[number].role == "aside":
                    tail_end = spans[number].end
                timestamp, title = read_heading(heading.text)
                key, below = identity(timestamp, title), start > themes_start and heading.level == 2
                yield Entry(self.kind, self.path, self.outline, heading, end, tail_end, timestamp, title, key, below)

    @property
    def staged_count(self) -> int:
        end = self.staging_end
        return (
            len(self.staging) if self.recent else sum(span.role == "entry" and span.start < end for span in self.spans)
        )

    @property
    def staging(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.below_themes]

    @property
    def staging_end(self) -> int:
        """Where an entry goes that is to come last in staging."""
        if not self.recent:
            return self.themes.start if self.themes else len(self.text)
        later = self.outline.headings_in(self.recent.end, len(self.text))
        return next((heading.start for heading in later if heading.level <= 2), len(self.text))


def parse_page(text: str, kind: Kind, path: Path = Path(), *, is_theme: bool = False) -> Page:
    outline = Outline(text)
    spans = _spans(outline, kind, is_theme)
    themes = next((span for span in spans if span.role == "themes"), None)
    recent = next((span for span in spans if span.role == "recent"), None)
    bullets = read_bullets(outline, themes.heading.end, themes.end) if themes and themes.heading else []
    return Page(kind, path, outline, spans, bullets, themes, recent)


def _spans(outline: Outline, kind: Kind, is_theme: bool) -> list[Span]:
    openings: list[tuple[Role, int, Heading | None]] = [("preamble", 0, None)]
    # `###` opens an entry under `## Recent`, and in a theme file made from such entries.
    small_entries = is_theme and kind is CONVENTION
    below_themes = False
    for heading in outline.headings:
        role: Role = "entry"
        if heading.level > 2 + small_entries or (heading.level == 1 and len(openings) == 1):
            continue
        if heading.level == 1:
            role, small_entries = "aside", small_entries and not below_themes
        elif heading.level == 2:
            name = heading.text[:7].lower()
            if name == "themes":
                role, below_themes = "themes", True
            elif name == "recent" and below_themes and kind is CONVENTION:
                role = "recent"
            small_entries = role == "recent"
        openings.append((role, heading.start, heading))
    ends = [start for _, start, _ in openings[1:]] + [len(outline.text)]
    return [Span(role, start, end, heading) for (role, start, heading), end in zip(openings, ends, strict=True)]


def other_text(page: Page, *, title: bool = True, tails: bool = True) -> str:
    """The lines that belong to no entry and no theme's bullet, with or without the `#` title and sections."""
    cuts = [Edit(entry.start, entry.end if tails else entry.tail_end, "") for entry in page.entries]
    cuts += [Edit(bullet.start, bullet.text_end, "") for bullet in page.bullets if bullet.link]
    headings = [page.themes and page.themes.heading, None if title or not page.title else page.outline.headings[0]]
    cuts += [Edit(heading.start, heading.end, "") for heading in headings if heading]
    return "\n".join(line for line in split_lines(splice(page.text, cuts)) if line.strip("\ufeff \t"))
