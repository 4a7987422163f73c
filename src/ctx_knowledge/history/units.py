"""A page as the units that merge independently: entries, theme bullets, and the text around them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.splice import content_end
from ctx_knowledge.work.checklist import Checklist

_TEXT_AHEAD = re.compile(r"[\r\n](?=[ \t]*+\S)")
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


def checklist_units(checklist: Checklist) -> Units:
    """Each heading, each item without its subtasks, and each stretch of other text."""
    text, items = checklist.text, {item.start: item for item in checklist.items}
    headings = {heading.start: heading for heading in checklist.outline.headings}
    after_items = (_TEXT_AHEAD.search(text, item.own_end) for item in checklist.items)
    starts = sorted({0, *items, *headings, *(found.end() for found in after_items if found)})
    units = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        unit = unit_of(STAGING if start else PREAMBLE, text[start:end])
        # The dates only order what both sides add at one place: subtasks, then tasks, then new sections.
        if item := items.get(start):
            units.append(
                (item.id, unit._replace(zone=STAGING, date="" if item.parent else "1", is_item=True))
            )
        elif start in headings:
            units.append((f"# {headings[start].text}", unit._replace(date="0")))
        else:
            units.append((unit.content[:40] if start else "preamble", unit))
    return numbered(units)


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
