"""Pieces: entries in the inbox that belong to an entry which stands somewhere else, their home.

A bullet for a convention is written under a copy of its section's heading, and readers see the two joined. A piece
adds only what its home lacks, so one that a kill or a merge left behind doubles nothing.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from ctx_knowledge.knowledge.entry import FIELD_NAMES, Entry
from ctx_knowledge.knowledge.kinds import CONVENTION
from ctx_knowledge.knowledge.lint.damage import damage_in
from ctx_knowledge.knowledge.page import Page, page_of
from ctx_knowledge.markdown.fields import split_values, with_fields
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, content_end, is_rule, line_ending, splice, with_ending

# The new content of some entries of a page. One that is to go has `None`.
Contents = dict[Entry, str | None]

# What a reader is given in the place of a piece.
_JOINED = "<!-- Read with its home. -->"
_MARKERS = ("- ", "* ", "+ ")
# The `../` that a link gains when its entry is folded into a theme.
_STEPS_UP = re.compile(r"(?<=\]\()(?:\.\./)+")


def pieces_among(inbox: Sequence[Page], others: Sequence[Page], orphans: Container[Page]) -> dict[Entry, list[Entry]]:
    """Each home with its pieces. A section that is only in the inbox has its home in the oldest file.

    `orphans` are theme files that no bullet links to. A copy of an entry on one of them is no piece: the next digest
    needs it, to see which move was interrupted.
    """
    homes: dict[str, Entry] = {}
    unlisted = set()
    for page in others:
        for entry in page.entries:
            _note_home(homes, entry)
        if page in orphans:
            unlisted.update(page.entries)

    pieces: dict[Entry, list[Entry]] = {}
    for page in inbox:
        is_damaged = bool(damage_in(page.outline, page.path))
        for entry in page.entries:
            home = _home_of(entry, homes)
            if home is None and not is_damaged:
                _note_home(homes, entry)
            elif home and _belongs_to(entry, home, is_unlisted=home in unlisted):
                pieces.setdefault(home, []).append(entry)
    return pieces


def _names_of(entry: Entry) -> list[str]:
    """What a piece may know its home by. The id comes first, since a section may have been retitled."""
    if entry.kind is CONVENTION:
        return [entry.id, entry.key]
    return [entry.key]


def _note_home(homes: dict[str, Entry], entry: Entry) -> None:
    for name in _names_of(entry):
        homes.setdefault(name, entry)


def _home_of(entry: Entry, homes: dict[str, Entry]) -> Entry | None:
    for name in _names_of(entry):
        if name in homes:
            return homes[name]
    return None


def _belongs_to(entry: Entry, home: Entry, *, is_unlisted: bool) -> bool:
    if with_ending(entry.content, "\n") == with_ending(home.content, "\n"):
        return not is_unlisted
    return entry.kind is CONVENTION


def contents_once_joined(pieces: Mapping[Entry, Sequence[Entry]]) -> dict[Path, Contents]:
    """What changes on each page when these homes take in their pieces."""
    contents: dict[Path, Contents] = {}
    for home, own in pieces.items():
        content = joined_content(home, own)
        if content != home.content:
            contents.setdefault(home.path, {})[home] = content
        for piece in own:
            contents.setdefault(piece.path, {})[piece] = None
    return contents


def as_read(page: Page, contents: Contents) -> Page:
    """The page with these contents, for a reader. It keeps its line numbers, and is not for editing."""
    edits = []
    for entry, content in contents.items():
        edits.append(Edit(entry.start, entry.start + len(entry.content), content or _JOINED))
    return page_of(_EditedOutline(page.outline, edits), page.kind, page.path, is_theme=page.is_theme)


class _EditedOutline(Outline):
    """An edited text, whose offsets give the lines of the text as it is stored."""

    def __init__(self, stored: Outline, edits: list[Edit]) -> None:
        self._stored = stored
        self._edits = sorted(edits)
        super().__init__(splice(stored.text, edits))

    def line_of(self, offset: int) -> int:
        for edit in self._edits:
            if offset < edit.start + len(edit.text):
                return self._stored.line_of(min(offset, edit.start))
            offset -= len(edit.text) - (edit.end - edit.start)
        return self._stored.line_of(offset)


def joined_content(home: Entry, pieces: Sequence[Entry]) -> str:
    """The content of `home` with the bullets, paragraphs and field values of its pieces, which come oldest first."""
    if home.kind is not CONVENTION:  # Any other piece is a plain copy.
        return home.content
    # What a damaged file holds would damage the home too. It is reported as a gap.
    pieces = [piece for piece in pieces if not damage_in(piece.outline, piece.path)]
    ending = line_ending(home.outline.text)
    heading, prose, field_list = _parts_of(home)
    known = {_words_of(block) for block in _blocks_of(prose)}
    for piece in pieces:
        _, own_prose, _ = _parts_of(piece)
        new_blocks = [block for block in _blocks_of(own_prose) if _words_of(block) not in known]
        known.update(map(_words_of, new_blocks))
        prose = _with_blocks(prose, [with_ending(block, ending) for block in new_blocks], ending)
    return _with_fields_of(pieces, home, heading + prose + field_list)


def _parts_of(entry: Entry) -> tuple[str, str, str]:
    """An entry's content in three parts: its heading, its prose and its field list."""
    content = entry.content
    heading = content[: entry.heading.end - entry.start].rstrip("\r\n")
    prose_end = len(content)
    fields = entry.fields
    if fields:
        prose_end = max(len(heading), content_end(content[: fields[0].start]))
    return heading, content[len(heading) : prose_end], content[prose_end:]


def _blocks_of(prose: str) -> Iterator[str]:
    """Each bullet with its nested lines, and each stretch of other text."""
    outline = Outline(prose)
    starts = [0]
    in_bullet = False
    follows_blank = False
    for start, _, line in outline.lines():
        block = outline.block_at(start)
        is_inside = block is not None and block.start < start
        opens_block = _is_bullet(line) or (in_bullet and follows_blank)
        if opens_block and line[:1].strip() and not is_inside:
            starts.append(start)
            in_bullet = _is_bullet(line)
        follows_blank = not line.strip()

    for start, end in pairwise([*starts, len(prose)]):
        if prose[start:end].strip():
            yield prose[start:end].lstrip("\r\n").rstrip()


def _is_bullet(text: str) -> bool:
    return text.startswith(_MARKERS) and not is_rule(text)


def _words_of(block: str) -> str:
    """What makes two blocks the same, whichever marker, wrapping and page each has."""
    if _is_bullet(block):
        block = block[1:]
    return " ".join(_STEPS_UP.sub("", block).split())


def _with_blocks(prose: str, blocks: list[str], ending: str) -> str:
    """The prose with new blocks. Bullets go to the top of its list. If any block is other text, all go to its end."""
    if not blocks:
        return prose
    blank_line = ending * 2
    if not all(map(_is_bullet, blocks)):
        return blank_line.join([prose, *blocks])

    above: str = re.findall(r"\A(?:[ \t]*(?:\r\n|\r|\n))*", prose)[0]
    body = prose.removeprefix(above)
    if _is_bullet(body):
        marker = body[0]
        bullets = [marker + block[1:] + ending for block in blocks]
        return above + "".join(bullets) + body
    paragraphs = ["", ending.join(blocks)]
    if body.startswith((" ", "\t")):
        # A comment ends the list, so that indented code below does not become part of the new item.
        paragraphs.append("<!-- -->")
    if body:
        paragraphs.append(body)
    return blank_line.join(paragraphs)


def _with_fields_of(pieces: Sequence[Entry], home: Entry, content: str) -> str:
    """The content with the field values that only the pieces have. The id stays the home's."""
    written: dict[str, list[str]] = defaultdict(list)
    known: dict[str, set[str]] = defaultdict(set)
    for field in home.fields:
        written[field.name].append(field.value)
        known[field.name].update(split_values(field.value))

    changed = {}
    for piece in pieces:
        for field in piece.fields:
            values = set(split_values(field.value))
            if field.name == "Id" or values <= known[field.name]:
                continue
            written[field.name].append(field.value)
            known[field.name].update(values)
            changed[field.name] = ", ".join(written[field.name])

    if not changed:
        return content
    return with_fields(content, FIELD_NAMES, changed, line_ending(home.outline.text))
