"""Three-way merging, unit by unit."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.history.lines import merge_cleanly, merge_lines
from ctx_knowledge.history.units import AFTER_BULLETS, PREAMBLE, Unit, Units
from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.markdown.splice import blank_line, end_of_line, line_ending, split_lines, with_ending
from ctx_knowledge.work.merging import merge_item

Key = tuple[str, int]


class Merged(NamedTuple):
    text: str
    conflicts: int


class Layout(NamedTuple):
    """How to cut one kind of file into units, and which way its dates run."""

    units: Callable[[str], Units]
    newest_first: bool


def merge(layout: Layout, base: str, ours: str, theirs: str, marker_size: int = 7) -> Merged:
    base, ours, theirs = _in_one_ending(base, ours, theirs)
    ending = line_ending(ours or theirs)
    was = layout.units(base)
    mine, others = (_following_retitles(was, layout.units(text)) for text in (ours, theirs))
    results: Units = {}
    conflicts = 0
    for key in mine | others:
        unit, clean = _merge_unit(was.get(key), mine.get(key), others.get(key), ending)
        if not clean:
            unit = _marked(mine.get(key), others.get(key), ending, marker_size)
            conflicts += 1
        if unit:
            results[key] = unit
    neighbours = {*pairwise(mine), *pairwise(others)}
    text = _joined(_ordered(was, mine, others, results, layout.newest_first), results, neighbours, ending)
    if conflicts or _entries(layout.units(text)) == _entries(results):
        return Merged(text, conflicts)
    # The pieces read differently side by side, as when one leaves a fence open. A person has to look.
    return Merged(*merge_lines("", ours, theirs, marker_size))


def _in_one_ending(base: str, ours: str, theirs: str) -> tuple[str, str, str]:
    """When one side has converted the whole file's line endings, that is one change and not one a line."""
    texts = (base, ours, theirs)
    was, mine, others = map(line_ending, texts)
    if mine == others == was or any(text != with_ending(text, line_ending(text)) for text in texts):
        return texts
    ending = others if mine == was else mine
    return with_ending(base, ending), with_ending(ours, ending), with_ending(theirs, ending)


def _following_retitles(base: Units, side: Units) -> Units:
    """Give its old key back to an entry whose heading alone was changed."""

    def body(unit: Unit) -> str:
        return "\n".join(split_lines(unit.content)[1:]).strip() if unit.is_entry else ""

    gone = {key: body(unit) for key, unit in base.items() if key not in side}
    new = {key: body(unit) for key, unit in side.items() if key not in base}
    counts = Counter([*gone.values(), *new.values()])
    old_keys = {text: key for key, text in gone.items() if text and counts[text] == 2}
    # Entries can share a body, so the date has to stay the same too.
    renamed = {
        key: old for key in new if (old := old_keys.get(new[key])) and base[old].date == side[key].date
    }
    return {renamed.get(key, key): unit for key, unit in side.items()}


def _merge_unit(
    base: Unit | None, ours: Unit | None, theirs: Unit | None, ending: str
) -> tuple[Unit | None, bool]:
    """The merged unit, or none if it is deleted, and whether the two sides agree."""
    was, mine, others = (unit and unit.content for unit in (base, ours, theirs))
    if not (ours and theirs):
        kept = ours or theirs
        return (kept, True) if not base else (None, (mine or others or "") in (was, ""))
    unit = theirs if base and ours.trailer == base.trailer else ours
    unit = unit._replace(zone=theirs.zone if base and ours.zone == base.zone else ours.zone)
    content: str | None
    if mine in (others, was or ""):
        content = theirs.content
    elif others == (was or ""):
        content = ours.content
    elif ours.bullet:
        content = _merge_bullets(base, ours, theirs)
    elif base and base.content:
        sides = (base.content, ours.content, theirs.content)
        content = (merge_item(*sides) if ours.is_item else None) or merge_cleanly(*sides, ending)
    else:
        content = _merge_new(ours, theirs, ending)
    return (None, False) if content is None else (unit._replace(content=content), True)


def _merge_new(ours: Unit, theirs: Unit, ending: str) -> str | None:
    """Both sides made it: a theme file's title, or a convention that each gave its own bullets."""
    if ours.zone == PREAMBLE and ours.content.casefold() == theirs.content.casefold():
        return ours.content
    return merge_cleanly(split_lines(ours.content)[0], ours.content, theirs.content, ending)


def _merge_bullets(base: Unit | None, ours: Unit, theirs: Unit) -> str | None:
    """A name and a gist merge apart. Where both sides made or extended the gist, it says what both said."""
    mine, others, was = ours.bullet, theirs.bullet, base.bullet if base else None
    if not (mine and others and mine.link) or mine.end != mine.text_end or others.end != others.text_end:
        return None
    if was and was.name not in (mine.name, others.name) and mine.name != others.name:
        return None
    if not was and mine.name.casefold() != others.name.casefold():
        return None
    old = was.gist if was else ""
    if others.gist in (old, mine.gist) or mine.gist == old:
        gist = others.gist if mine.gist == old else mine.gist
    elif mine.gist.startswith(old) and others.gist.startswith(old):
        said = mine.gist.split(", ")
        more = [phrase for phrase in others.gist[len(old) :].lstrip(",; ").split(", ") if phrase not in said]
        gist = ", ".join([*said, *more])
    else:
        return None
    return bullet_line(
        others.name if was and mine.name == was.name else mine.name, gist, mine.link, mine.marker
    )


def _marked(ours: Unit | None, theirs: Unit | None, ending: str, size: int) -> Unit:
    unit = next(side for side in (ours, theirs) if side)
    mine, others = ([side.content] if side else [] for side in (ours, theirs))
    lines = [f"{'<' * size} ours", *mine, "=" * size, *others, f"{'>' * size} theirs"]
    return unit._replace(content=ending.join(lines), trailer=unit.trailer or ending)


def _ordered(base: Units, ours: Units, theirs: Units, results: Units, newest_first: bool) -> list[Key]:
    """The order of the side that changed it. What only one side has stays above what it stood above."""
    shared = [key for key in base if key in ours and key in theirs]
    kept_order = [key for key in ours if key in base and key in theirs] == shared
    gaps: dict[Key | None, list[list[Key]]] = defaultdict(list)
    for side in (ours, theirs):
        run: list[Key] = []
        for key in side:
            if key in ours and key in theirs:
                gaps[key].append(run)
                run = []
            elif key in results:
                run.append(key)
        gaps[None].append(run)

    def dated(run: list[Key]) -> Iterator[tuple[str, Key]]:
        # What has no date stays under the entry above it, whose rest it may be.
        date = "~" if newest_first else ""
        for key in run:
            yield (date := results[key].date or date), key

    order: list[Key] = []
    for anchor in [*(key for key in (theirs if kept_order else ours) if key in gaps), None]:
        runs = map(dated, gaps[anchor])
        order += [key for _, key in heapq.merge(*runs, key=lambda pair: pair[0], reverse=newest_first)]
        order += [anchor] if anchor in results and anchor else []
    return sorted(order, key=lambda key: results[key].zone)


def _joined(order: list[Key], units: Units, neighbours: set[tuple[Key, Key]], ending: str) -> str:
    pieces, tail = [], ""
    for above, key in zip([None, *order], order, strict=False):
        unit = units[key]
        in_list = above and units[above].is_item and (unit.is_item or unit.zone == AFTER_BULLETS)
        was_below = (above, key) in neighbours and tail.endswith(("\n", "\r"))
        pad = end_of_line if in_list or was_below else blank_line
        pieces.append((pad(tail, ending) if unit.text else "") + unit.text)
        tail = (tail + pieces[-1])[-200:]
    return "".join(pieces)


def _entries(units: Units) -> Counter[str]:
    return Counter(unit.content for unit in units.values() if unit.is_entry)
