"""A file as the units that merge independently, each named so that it is recognised in all three versions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ctx_knowledge.knowledge.bullets import Bullet
from ctx_knowledge.knowledge.cuts import PART_NAMES
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.splice import content_end
from ctx_knowledge.work.checklist import Checklist

# The parts of a page, in the order that they must keep. In a checklist, a section's subsections are `BELOW`.
PREAMBLE, STAGING, THEMES, BULLETS, AFTER_BULLETS, BELOW = range(6)
_TEXT_AHEAD = re.compile(r"[\r\n](?=[ \t]*+\S)")

# A name, and how many units had it before.
Key = tuple[str, int]


class Unit(NamedTuple):
    """`trailer` is the rule and white space after the content. Changing only that is no edit.

    `parent` is what it must stay under: a task's section or task, or the entry whose rest it may be.
    """

    zone: int
    content: str
    trailer: str
    parent: Key | None = None
    date: str = ""
    bullet: Bullet | None = None
    is_item: bool = False
    is_heading: bool = False

    @property
    def text(self) -> str:
        return self.content + self.trailer


class Units(dict[Key, Unit]):
    """`retitled` holds the names that were given on a guess."""

    def __init__(self, retitled: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self.retitled = set(retitled)

    def add(self, name: str, zone: int, text: str, **facts: Any) -> Key:
        key, end = (name, self.counts[name]), content_end(text)
        self[key] = Unit(zone, text[:end], text[end:])._replace(**facts)
        self.counts[name] += 1
        return key


def page_units(pages: Sequence[Page]) -> list[Units]:
    """The first page is the base."""
    headings = [[span.heading.text for span in page.spans if span.heading] for page in pages]
    # A heading with no date or number stands on its own if it did in the base. A new one may be an entry's rest.
    independent = {text for text in headings[0] if text.lower() not in PART_NAMES}
    if pages[0].kind is CONVENTION:
        independent = independent.union(*headings)
    independent -= _repeated(headings)
    return [_page_units(page, _retitles(pages[0], page), independent) for page in pages]


def checklist_units(checklists: Sequence[Checklist]) -> list[Units]:
    """The first checklist is the base."""
    repeated = _repeated((item.title for item in one.items if not item.parent) for one in checklists)
    repeated |= _repeated((f"# {heading.text}" for heading in one.outline.headings) for one in checklists)
    derived = {item.id for item in checklists[0].items if not item.has_written_id}
    return [_checklist_units(one, repeated, derived) for one in checklists]


def _under(parent: Key | None, name: str) -> str:
    """A name that holds under one parent only. The hash keeps it short at any depth."""
    return f"{hash(parent)} {name}"


def _repeated(versions: Iterable[Iterable[str]]) -> set[str]:
    return {name for names in versions for name, count in Counter(names).items() if count > 1}


def _page_units(page: Page, old_ids: Mapping[str, str], independent: set[str]) -> Units:
    text, entries, units = page.text, {entry.start: entry for entry in page.entries}, Units(old_ids.values())
    owner = None
    for span in page.spans:
        zone = BELOW if page.themes and span.start > page.themes.start else STAGING
        entry, own = entries.get(span.start), text[span.start : span.end]
        if not span.heading:
            units.add("preamble", PREAMBLE, own)
        elif span == page.themes:
            owner = None
            _add_themes(units, page, span.start, span.end)
        elif entry and entry.keyed:
            owner = units.add(old_ids.get(entry.id, entry.id), zone, own, date=entry.date)
        elif owner and span.heading.text not in independent:
            units.add(_under(owner, span.heading.text), zone, own, parent=owner)
        else:
            owner = None
            units.add(old_ids.get(entry.id, entry.id) if entry else f"# {span.heading.text}", zone, own)
    return units


def _add_themes(units: Units, page: Page, start: int, end: int) -> None:
    text, bullets = page.text, page.bullets
    units.add("themes", THEMES, text[start : bullets[0].start if bullets else end])
    for bullet, following in zip(bullets, [*bullets[1:], None], strict=False):
        own = text[bullet.start : following.start if following else bullet.end]
        units.add(f"- {bullet.link or bullet.name}", BULLETS, own, bullet=bullet, is_item=True)
    if bullets:
        units.add("after themes", AFTER_BULLETS, text[bullets[-1].end : end])


def _retitles(base: Page, side: Page) -> dict[str, str]:
    """The old id of each entry that seems to have only a new title: it has the date and body of one that is gone."""
    old, new = ({entry.id: (entry.date, entry.body) for entry in page.entries} for page in (base, side))
    gone, come = (
        {id: facts for id, facts in one.items() if id not in other} for one, other in ((old, new), (new, old))
    )
    counts = Counter([*gone.values(), *come.values()])
    old_ids = {facts: id for id, facts in gone.items() if facts[1] and counts[facts] == 2}
    return {id: old_ids[facts] for id, facts in come.items() if facts in old_ids}


def _checklist_units(checklist: Checklist, repeated: set[str], derived: set[str]) -> Units:
    text, units = checklist.text, Units()
    items = {item.start: item for item in checklist.items}
    headings = {heading.start: heading for heading in checklist.outline.headings}
    # What is open at this point, outermost first: each with its heading level, or for an item its end.
    sections: list[tuple[int, Key]] = []
    parents: list[tuple[int, Key]] = []
    for start, end in _stretches(checklist):
        item, heading, own = items.get(start), headings.get(start), text[start:end]
        parents = [(reach, key) for reach, key in parents if reach > start]
        sections = [(level, key) for level, key in sections if not heading or level < heading.level]
        parent = (parents or sections)[-1][1] if parents or sections else None
        if heading:
            name = f"# {heading.text}"
            key = units.add(
                _under(parent, name) if name in repeated else name, BELOW, own, parent=parent, is_heading=True
            )
            sections.append((heading.level, key))
        elif item:
            # An id that one side has only written down does not make it another item.
            name = _under(parent, item.title) if item.parent or item.title in repeated else item.title
            name = item.id if item.has_written_id and item.id not in derived else name
            parents.append((item.end, units.add(name, STAGING, own, parent=parent, is_item=True)))
        else:
            units.add(
                _under(parent, own.strip()[:40]) if start else "preamble",
                STAGING if start else PREAMBLE,
                own,
                parent=parent,
            )
    return units


def _stretches(checklist: Checklist) -> Iterator[tuple[int, int]]:
    """Each heading with its own text, each item without its subtasks, and each stretch of text after an item."""
    after_items = (_TEXT_AHEAD.search(checklist.text, item.own_end) for item in checklist.items)
    starts = {0, *(item.start for item in checklist.items), *(heading.start for heading in checklist.outline.headings)}
    ordered = sorted(starts | {found.end() for found in after_items if found})
    return zip(ordered, [*ordered[1:], len(checklist.text)], strict=True)
