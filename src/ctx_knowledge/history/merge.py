"""Three-way merging, unit by unit."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ctx_knowledge.history.doubts import contested
from ctx_knowledge.history.lines import merge_cleanly, merge_lines
from ctx_knowledge.history.ordering import in_order
from ctx_knowledge.history.units import AFTER_BULLETS, BELOW, PREAMBLE, STAGING, Key, Unit, Units
from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.markdown.splice import blank_line, end_of_line, line_ending, split_lines, with_ending
from ctx_knowledge.work.merging import merge_item


class Merged(NamedTuple):
    text: str
    conflicts: int


class Layout(NamedTuple):
    """How to cut the versions of one kind of file into units, and which way its dates run."""

    units: Callable[[Sequence[str]], list[Units]]
    newest_first: bool


def merge(layout: Layout, base: str, ours: str, theirs: str, marker_size: int = 7) -> Merged:
    base, ours, theirs = _in_one_ending(base, ours, theirs)
    ending = line_ending(ours or theirs)
    versions = was, mine, others = layout.units([base, ours, theirs])
    results, conflicts = _merge_units(was, mine, others, ending, marker_size)
    order = in_order(versions, results, layout.newest_first)
    text = _joined(order, results, {*pairwise(mine), *pairwise(others)}, ending)
    reread = layout.units([base, ours, theirs, text])[-1]
    if len(order) == len(results) and (conflicts or _shape(reread) == _shape(results)):
        return Merged(text, len(conflicts))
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


def _merge_units(
    was: Units, mine: Units, others: Units, ending: str, marker_size: int
) -> tuple[dict[Key, Unit], set[Key]]:
    """The units that survive, and which of them hold a conflict."""
    results: dict[Key, Unit] = {}
    conflicts = contested(was, mine, others)
    for key in mine | others:
        unit, clean = _merge_unit(was.get(key), mine.get(key), others.get(key), ending)
        if not clean or key in conflicts:
            unit = _marked(mine.get(key), others.get(key), ending, marker_size)
            conflicts.add(key)
        if unit:
            results[key] = unit
    # One side may have deleted what the other put something under. A section can simply stay.
    for parent in [unit.parent for unit in results.values()]:
        while parent and parent not in results:
            results[parent] = kept = mine.get(parent) or others[parent]
            if not kept.is_heading:
                results[parent] = _marked(mine.get(parent), others.get(parent), ending, marker_size)
                conflicts.add(parent)
            parent = kept.parent
    return results, conflicts


def _merge_unit(base: Unit | None, ours: Unit | None, theirs: Unit | None, ending: str) -> tuple[Unit | None, bool]:
    """The merged unit, or none if it is deleted, and whether the two sides agree."""
    was, mine, others = (unit and unit.content for unit in (base, ours, theirs))
    if not (ours and theirs):
        kept = ours or theirs
        return (kept, True) if not base else (None, (mine or others or "") in (was, ""))
    unit = theirs if base and ours.trailer == base.trailer else ours
    placed = theirs if base and (ours.zone, ours.parent) == (base.zone, base.parent) else ours
    unit = unit._replace(zone=placed.zone, parent=placed.parent)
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
    if content is None:
        return None, False
    # On the side that gave the trailer, a rule may have had no text above it.
    gap = ending * 2 if content and unit.trailer[:1].strip() else ""
    return unit._replace(content=content, trailer=gap + unit.trailer), True


def _merge_new(ours: Unit, theirs: Unit, ending: str) -> str | None:
    """Both sides made it: a theme file's title, or a convention that each gave its own bullets."""
    if ours.zone == PREAMBLE and ours.content.casefold() == theirs.content.casefold():
        return ours.content
    heading = split_lines(ours.content)[0]
    is_shared = heading == split_lines(theirs.content)[0]
    return merge_cleanly(heading, ours.content, theirs.content, ending) if is_shared else None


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
    return bullet_line(others.name if was and mine.name == was.name else mine.name, gist, mine.link, mine.marker)


def _marked(ours: Unit | None, theirs: Unit | None, ending: str, size: int) -> Unit:
    unit = next(side for side in (ours, theirs) if side)
    mine, others = ([side.content] if side else [] for side in (ours, theirs))
    lines = [f"{'<' * size} ours", *mine, "=" * size, *others, f"{'>' * size} theirs"]
    return unit._replace(content=ending.join(lines), trailer=unit.trailer or ending)


def _joined(order: list[Key], units: Mapping[Key, Unit], neighbours: set[tuple[Key, Key]], ending: str) -> str:
    pieces, tail = [], ""
    for above, key in zip([None, *order], order, strict=False):
        unit = units[key]
        in_list = above and units[above].is_item and (unit.is_item or unit.zone == AFTER_BULLETS)
        was_below = (above, key) in neighbours and tail.endswith(("\n", "\r"))
        pad = end_of_line if in_list or was_below else blank_line
        pieces.append((pad(tail, ending) if unit.text else "") + unit.text)
        tail = (tail + pieces[-1])[-200:]
    return "".join(pieces)


def _shape(units: Mapping[Key, Unit]) -> Counter[tuple[str, str]]:
    """Each entry and task, with the task or section that it is under."""
    placed = (unit for unit in units.values() if unit.zone in (STAGING, BELOW) and unit.content.lstrip()[:1] in "#-*+")
    return Counter(
        (unit.content, units[unit.parent].content if unit.parent and unit.is_item else "") for unit in placed
    )
