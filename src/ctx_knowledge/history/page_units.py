"""Cutting a root or theme file into units: its entries, its theme bullets and the text around them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.history.units import (
    AFTER_BULLETS,
    BELOW,
    BULLETS,
    PREAMBLE,
    STAGING,
    THEMES,
    Units,
    name_under,
    repeated,
)
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.cuts import PART_NAMES
from ctx_knowledge.knowledge.page import Page, Span


class _Untitled(NamedTuple):
    """What stays the same when an entry gets a new title."""

    date: str
    body: str


def page_units(pages: Sequence[Page]) -> list[Units]:
    """The units of each version of one page. The first version is the base."""
    independent = _independent_headings(pages)
    base = pages[0]
    return [_units_of(page, _old_ids_of_retitled(base, page), independent) for page in pages]


def _independent_headings(pages: Sequence[Page]) -> set[str]:
    """The headings with no date or number that stand on their own. Any other may be the rest of the entry above."""
    base = pages[0]
    independent = {text for text in _headings(base) if text.lower() not in PART_NAMES}
    if base.kind is CONVENTION:
        for page in pages:
            independent.update(_headings(page))
    for page in pages:
        independent -= repeated(_headings(page))
    return independent


def _headings(page: Page) -> list[str]:
    return [span.heading.text for span in page.spans if span.heading]


def _units_of(page: Page, old_ids: Mapping[str, str], independent: set[str]) -> Units:
    units = Units(retitled=old_ids.values())
    entries = {entry.start: entry for entry in page.entries}

    owner = None  # The last entry with a date or number, while the headings below may be its parts.
    for span in page.spans:
        text = page.text[span.start : span.end]
        entry = entries.get(span.start)
        zone = _zone_of(page, span)
        if span.heading is None:
            units.add("preamble", PREAMBLE, text)
        elif span == page.themes:
            owner = None
            _add_themes(units, page, span)
        elif entry and entry.keyed:
            owner = units.add(old_ids.get(entry.id, entry.id), zone, text, date=entry.date)
        elif owner and span.heading.text not in independent:
            units.add(name_under(owner, span.heading.text), zone, text, parent=owner)
        elif entry:
            owner = None
            units.add(old_ids.get(entry.id, entry.id), zone, text)
        else:
            owner = None
            units.add(f"# {span.heading.text}", zone, text)
    return units


def _zone_of(page: Page, span: Span) -> int:
    if page.themes and span.start > page.themes.start:
        return BELOW
    return STAGING


def _add_themes(units: Units, page: Page, section: Span) -> None:
    """The heading with its own text, each bullet, and whatever follows the list."""
    bullets = page.bullets
    if not bullets:
        units.add("themes", THEMES, page.text[section.start : section.end])
        return

    units.add("themes", THEMES, page.text[section.start : bullets[0].start])
    list_end = bullets[-1].end
    ends = [bullet.start for bullet in bullets[1:]] + [list_end]
    for bullet, end in zip(bullets, ends, strict=True):
        name = f"- {bullet.link or bullet.name}"
        units.add(name, BULLETS, page.text[bullet.start : end], bullet=bullet, is_item=True)
    units.add("after themes", AFTER_BULLETS, page.text[list_end : section.end])


def _old_ids_of_retitled(base: Page, side: Page) -> dict[str, str]:
    """The old id of each entry that seems to have only a new title: it has the date and body of one that is gone."""
    gone = _only_in(base, side)
    added = _only_in(side, base)
    counts = Counter([*gone.values(), *added.values()])

    gone_by_text = {}
    for id, text in gone.items():
        if text.body and counts[text] == 2:  # This entry and exactly one other.
            gone_by_text[text] = id
    return {id: gone_by_text[text] for id, text in added.items() if text in gone_by_text}


def _only_in(page: Page, other: Page) -> dict[str, _Untitled]:
    """The entries whose ids the other page lacks, by id."""
    shared = {entry.id for entry in other.entries}
    return {entry.id: _Untitled(entry.date, entry.body) for entry in page.entries if entry.id not in shared}
