"""Combining two sides' changes to one unit."""

from ctx_knowledge.history.lines import merge_cleanly
from ctx_knowledge.history.units import PREAMBLE, Unit
from ctx_knowledge.knowledge.bullets import Bullet, bullet_line
from ctx_knowledge.markdown.splice import split_lines
from ctx_knowledge.work.merging import is_contested, merge_item


def combined(base: Unit | None, ours: Unit, theirs: Unit, ending: str) -> Unit | None:
    """The unit with both sides' changes, or `None` if they conflict."""
    content = _merged_content(base, ours, theirs, ending)
    if content is None:
        return None

    # The trailer and the place each come from the side that changed them. If both did, ours wins.
    trailer_side = ours
    if base and ours.trailer == base.trailer:
        trailer_side = theirs
    trailer = trailer_side.trailer
    if content and trailer[:1].strip():  # A horizontal rule that had no text above it on that side.
        trailer = ending * 2 + trailer

    place_side = ours
    if base and (ours.zone, ours.parent) == (base.zone, base.parent):
        place_side = theirs
    return trailer_side._replace(content=content, trailer=trailer, zone=place_side.zone, parent=place_side.parent)


def _merged_content(base: Unit | None, ours: Unit, theirs: Unit, ending: str) -> str | None:
    old = base.content if base else ""
    if ours.content in (theirs.content, old):
        return theirs.content
    if theirs.content == old:
        return ours.content
    if ours.bullet:
        return _merged_bullet(base, ours, theirs)
    if ours.is_item:
        return _merged_task(old, ours, theirs, ending)
    return _merged_text(old, ours, theirs, ending)


def _merged_task(old: str, ours: Unit, theirs: Unit, ending: str) -> str | None:
    """Merge a task's checkbox and labels, and failing that its lines, unless the two sides contradict each other."""
    merged = merge_item(old, ours.content, theirs.content)
    if merged is not None:
        return merged
    if is_contested(old, ours.content, theirs.content):
        return None
    return _merged_text(old, ours, theirs, ending)


def _merged_text(old: str, ours: Unit, theirs: Unit, ending: str) -> str | None:
    if old:
        return merge_cleanly(old, ours.content, theirs.content, ending)

    # Both sides made it: a theme file's title, or a convention that each gave its own bullets.
    if ours.zone == PREAMBLE and ours.content.casefold() == theirs.content.casefold():
        return ours.content
    heading = split_lines(ours.content)[0]
    if heading != split_lines(theirs.content)[0]:
        return None
    return merge_cleanly(heading, ours.content, theirs.content, ending)


def _merged_bullet(base: Unit | None, our_unit: Unit, their_unit: Unit) -> str | None:
    """Merge a theme's name and its gist separately."""
    old = base.bullet if base else None
    ours, theirs = our_unit.bullet, their_unit.bullet
    if ours is None or theirs is None or not ours.link:
        return None
    if _has_notes(ours) or _has_notes(theirs):
        return None

    name = _merged_name(old, ours, theirs)
    gist = _merged_gist(old.gist if old else "", ours.gist, theirs.gist)
    if name is None or gist is None:
        return None
    return bullet_line(name, gist, ours.link, ours.marker)


def _has_notes(bullet: Bullet) -> bool:
    return bullet.end != bullet.text_end


def _merged_name(old: Bullet | None, ours: Bullet, theirs: Bullet) -> str | None:
    if old is None:
        is_same_name = ours.name.casefold() == theirs.name.casefold()
        return ours.name if is_same_name else None
    if ours.name == old.name:
        return theirs.name
    if theirs.name in (old.name, ours.name):
        return ours.name
    return None


def _merged_gist(old: str, ours: str, theirs: str) -> str | None:
    """Where both sides wrote or extended a gist, the result has the phrases of both. Other changes conflict."""
    if ours == old:
        return theirs
    if theirs in (old, ours):
        return ours
    if not (ours.startswith(old) and theirs.startswith(old)):
        return None

    our_phrases = ours.split(", ")
    their_phrases = theirs.removeprefix(old).lstrip(",; ").split(", ")
    more = [phrase for phrase in their_phrases if phrase not in our_phrases]
    return ", ".join(our_phrases + more)
