"""Where on a page new entries go, and the padding that keeps their neighbours whole."""

from collections.abc import Iterable, Sequence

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
    staged = [entry for entry in page.staging if entry.start not in index]
    first = next((entry for entry in staged if entry.keyed), staged[0] if staged else None)
    return first.start if first else page.staging_end


def place_for_returning(page: Page, entries: Sequence[Entry], newest: str) -> list[tuple[int, int]]:
    """The offset in a root for each entry, paired with its index, so that staging stays in date order."""
    end = page.themes.start if page.themes else len(page.text)
    for entry in entries:
        if entry.heading.level == 3 and not page.recent:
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
