"""A page as the units that merge independently: entries, theme bullets, and the text around them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.splice import content_end

# The parts of a page, in the order that they must keep.
PREAMBLE, STAGING, THEMES, BULLETS, AFTER_BULLETS, BELOW = range(6)


class Unit(NamedTuple):
    """`trailer` is the rule and white space after the content. Changing only that is no edit."""

    zone: int
    content: str
    trailer: str
    date: str = ""
    bullet: Bullet | None = None
    is_entry: bool = False
    is_item: bool = False

    @property
    def text(self) -> str:
        return self.content + self.trailer


Units = dict[tuple[str, int], Unit]


def unit_of(zone: int, text: str) -> Unit:
    end = content_end(text)
    return Unit(zone, text[:end], text[end:])


def numbered(units: Iterable[tuple[str, Unit]]) -> Units:
    """Key each unit by its name, and by how many had that name before it."""
    seen: Counter[str] = Counter()
    keyed = {}
    for name, unit in units:
        keyed[name, seen[name]] = unit
        seen[name] += 1
    return keyed


def page_units(page: Page) -> Units:
    return numbered(_units(page))


def _units(page: Page) -> Iterator[tuple[str, Unit]]:
    text, entries = page.text, {entry.start: entry for entry in page.entries}
    for span in page.spans:
        zone = BELOW if page.themes and span.start > page.themes.start else STAGING
        if not span.heading:
            yield "preamble", unit_of(PREAMBLE, text[: span.end])
        elif span == page.themes:
            yield from _theme_units(page, span.start, span.end)
        elif entry := entries.get(span.start):
            yield entry.id, unit_of(zone, entry.text)._replace(date=entry.date, is_entry=True)
        else:
            yield f"# {span.heading.text}", unit_of(zone, text[span.start : span.end])


def _theme_units(page: Page, start: int, end: int) -> Iterator[tuple[str, Unit]]:
    text, bullets = page.text, page.bullets
    yield "themes", unit_of(THEMES, text[start : bullets[0].start if bullets else end])
    if bullets:
        ends = [*(bullet.start for bullet in bullets[1:]), bullets[-1].end]
        for bullet, stop in zip(bullets, ends, strict=True):
            unit = unit_of(BULLETS, text[bullet.start : stop])
            yield f"- {bullet.link or bullet.name}", unit._replace(bullet=bullet, is_item=True)
        yield "after themes", unit_of(AFTER_BULLETS, text[bullets[-1].end : end])
