"""Where on a page new entries go, and the padding that keeps their neighbours whole."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.damage import index_block
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.splice import Edit, blank_line, text_before
from ctx_knowledge.project.errors import CtxError


def place_for_newest(page: Page, newest: str) -> int:
    """The offset for a new entry. `newest` is the setting, `first` or `last`.

    First means above the first entry with a date or number, since a template or introduction may come before that.
    """
    if newest == "last" or page.kind is CONVENTION:
        return page.staging_end
    index = index_block(page)
    unkeyed_starts = []
    for entry in page.read_entries():
        if entry.below_themes or entry.start in index:
            continue
        if entry.keyed:
            return entry.start
        unkeyed_starts.append(entry.start)
    return min(unkeyed_starts, default=page.staging_end)


def returning(page: Page, entries: Sequence[Entry], texts: Sequence[str], newest: str) -> list[Edit]:
    """The edits that put existing entries, with these `texts`, where they belong in a page's staging."""
    _check_levels(page, entries)
    if page.kind is CONVENTION:
        places = _places_at_end(page, entries)
    else:
        places = _places_by_date(page, entries, oldest_first=newest == "last")
    by_offset: dict[int, list[str]] = defaultdict(list)
    for index, offset in places.items():
        by_offset[offset].append(texts[index])
    return [insertion(page, offset, own_texts) for offset, own_texts in by_offset.items()]


def check_arrived(before: Page, after: Page, arriving: Sequence[Entry]) -> list[Entry]:
    """The `arriving` entries as they are on `after`. It is refused unless it has exactly the old entries and these."""
    expected = Counter(entry.content for entry in (*before.entries, *arriving))
    if Counter(entry.content for entry in after.entries) != expected:
        message = "the entries would not read back as they are, so nothing was written"
        raise CtxError(message, "look for an indented heading or open HTML among them", before.path)
    keys = {entry.key for entry in arriving}
    return [entry for entry in after.entries if entry.key in keys]


def insertion(page: Page, offset: int, texts: Sequence[str]) -> Edit:
    """Put whole entries at `offset`, each verbatim and after a blank line."""
    pieces = []
    previous = text_before(page.text, offset)
    for text in texts:
        pieces += [_padding(previous, text, page.ending), text]
        previous = text
    pieces.append(_padding(previous, page.text[offset : offset + 1], page.ending))
    return Edit(offset, offset, "".join(pieces))


def removals(page: Page, spans: Iterable[tuple[int, int]]) -> list[Edit]:
    """Take whole entries out. Each span is an entry's start and end."""
    ordered = sorted(spans)
    starts = {start for start, _ in ordered}
    edits = []
    for start, end in ordered:
        following = "" if end in starts else page.text[end : end + 1]
        edits.append(Edit(start, end, _list_stop(following, page.ending)))
    return edits


def _check_levels(page: Page, entries: Sequence[Entry]) -> None:
    """Refuse a `###` entry for a page on which it would read as part of the entry above."""
    if page.recent or (page.entries and page.entries[0].heading.level == 3):
        return
    for entry in entries:
        if entry.heading.level == 3:
            message = f'"{entry.title}" is a `###` entry, and this root has no "## Recent" to hold it'
            raise CtxError(message, 'add that heading below "## Themes"', page.path)


def _places_at_end(page: Page, entries: Sequence[Entry]) -> dict[int, int]:
    """The offset for each entry, by its index: the end of the part of the page that holds its level."""
    end_by_level = {2: _themes_start(page), 3: page.staging_end}
    return {index: end_by_level[entry.heading.level] for index, entry in enumerate(entries)}


def _places_by_date(page: Page, entries: Sequence[Entry], *, oldest_first: bool) -> dict[int, int]:
    """The offset for each entry, by its index and in the page's order, so that staging stays in date order."""
    dates = _dates_of(entries)

    def stays_above(staged: Entry, date: str) -> bool:
        if oldest_first:
            return staged.date <= date
        return staged.date >= date

    below = deque(entry for entry in page.staging if entry.date)
    places = {}
    for index in sorted(range(len(entries)), key=lambda index: dates[index], reverse=not oldest_first):
        while below and stays_above(below[0], dates[index]):
            below.popleft()
        places[index] = below[0].start if below else _themes_start(page)
    return places


def _dates_of(entries: Sequence[Entry]) -> list[str]:
    """The date of each entry. An undated one takes that of the entry above it, of which it may be a part."""
    dates = []
    date = ""
    for entry in entries:
        date = entry.date or date
        dates.append(date)
    return dates


def _themes_start(page: Page) -> int:
    return page.themes.start if page.themes else len(page.text)


def _padding(previous: str, following: str, ending: str) -> str:
    if not following:
        return ""
    return blank_line(previous, ending) + _list_stop(following, ending)


def _list_stop(following: str, ending: str) -> str:
    """A rule to stand before an indented heading, which a list above would otherwise take in."""
    if following.startswith(" "):
        return f"___{ending}{ending}"
    return ""
