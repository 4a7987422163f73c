"""Where on a page new entries go, and the padding that keeps their neighbours whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.health import index_block
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.splice import Edit, blank_line
from ctx_knowledge.project.errors import CtxError


def place_for_newest(page: Page, newest: str) -> int:
    if newest == "last" or page.kind is CONVENTION:
        return page.staging_end
    index = index_block(page)

    def staged() -> Iterator[Entry]:
        return (entry for entry in page.read_entries() if not entry.below_themes and entry.start not in index)

    first = next((entry for entry in staged() if entry.keyed), next(staged(), None))
    return first.start if first else page.staging_end


def returning(page: Page, entries: Sequence[Entry], texts: Sequence[str], newest: str) -> list[Edit]:
    """Put the texts of entries that are not new into a page's staging."""
    by_offset: dict[int, list[str]] = defaultdict(list)
    for offset, index in _places_by_date(page, entries, newest):
        by_offset[offset].append(texts[index])
    return [insertion(page, offset, texts) for offset, texts in by_offset.items()]


def check_arrived(before: Page, after: Page, arriving: Sequence[Entry]) -> list[Entry]:
    """The arrivals as they are in `after`, provided that it reads as exactly the old entries and these."""
    expected = Counter(entry.content for entry in (*before.entries, *arriving))
    if Counter(entry.content for entry in after.entries) != expected:
        message = "the entries would not read back as they are, so nothing was written"
        raise CtxError(message, "look for an indented heading or open HTML among them", before.path)
    keys = {entry.key for entry in arriving}
    return [entry for entry in after.entries if entry.key in keys]


def _places_by_date(page: Page, entries: Sequence[Entry], newest: str) -> list[tuple[int, int]]:
    """The offset for each entry, paired with its index, so that staging stays in date order."""
    end = page.themes.start if page.themes else len(page.text)
    for entry in entries:
        if entry.heading.level == 3 and not page.recent and not (page.entries and page.entries[0].heading.level == 3):
            message = f'"{entry.title}" is a `###` entry, and this root has no "## Recent" to hold it'
            raise CtxError(message, 'add that heading below "## Themes"', page.path)
    if page.kind is CONVENTION:
        return [(page.staging_end if entry.heading.level == 3 else end, n) for n, entry in enumerate(entries)]
    rising = newest == "last"
    # An undated entry stays with the one above it, whose rest it may be.
    date = ""
    dates = [date := entry.date or date for entry in entries]
    order = sorted(range(len(entries)), key=dates.__getitem__, reverse=not rising)
    staged = iter([entry for entry in page.staging if entry.date])
    following = next(staged, None)
    places = []
    for n in order:
        while following and (following.date <= dates[n] if rising else following.date >= dates[n]):
            following = next(staged, None)
        places.append((following.start if following else end, n))
    return places


def insertion(page: Page, offset: int, texts: Sequence[str]) -> Edit:
    """Put whole entries at `offset`, each verbatim and after a blank line."""
    ending = page.ending
    pieces = [page.text[max(0, offset - 200) : offset]]
    for text in [*texts, page.text[offset : offset + 1]]:
        if text:
            pieces[-1] += blank_line(pieces[-1], ending) + _list_stop(text, ending)
        pieces.append(text)
    return Edit(offset, offset, "".join(pieces[:-1])[min(offset, 200) :])


def removals(page: Page, spans: Iterable[tuple[int, int]]) -> list[Edit]:
    """Take whole entries out."""
    ordered = sorted(spans)
    starts = {start for start, _ in ordered}
    return [
        Edit(start, end, "" if end in starts else _list_stop(page.text[end : end + 1], page.ending))
        for start, end in ordered
    ]


def _list_stop(following: str, ending: str) -> str:
    """A rule to stand before an indented heading, which a list above would otherwise take in."""
    return f"___{ending}{ending}" if following.startswith(" ") else ""
