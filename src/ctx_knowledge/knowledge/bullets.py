"""The bullets of a `## Themes` section: `- name — gist → [name](learnings/slug.md)`."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import escape, item_text, unescape
from ctx_knowledge.markdown.links import destination_for, link_path
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import is_rule

# A gist is a theme's one-line summary. One with more characters than this gets a warning.
GIST_CEILING = 140
_ITEM = re.compile(r"(?P<marker> {0,3}(?:[-*+]|\d{1,9}[.)]))(?:[ \t]+|\Z)")
_DASHES = (" — ", " -- ", " – ", " - ")
_TAB_WIDTH = 4
# A line that is indented this far belongs to the item above it.
_NOTE_INDENT = 2


class Bullet(NamedTuple):
    """`start` to `text_end` is the bullet's own text; notes nested under it run on to `end`.

    `link` is empty when the bullet is not a theme's.
    """

    start: int
    text_end: int
    end: int
    marker: str
    name: str
    gist: str
    link: str


@dataclass
class _Item:
    """A list item, as far as it has been read."""

    start: int
    text_end: int
    end: int
    marker: str
    lines: list[str]


class _ClosingLink(NamedTuple):
    text_before: str
    label: str
    destination: str


def read_bullets(outline: Outline, start: int, end: int) -> list[Bullet]:
    """The items of the first list between two offsets."""
    items: list[_Item] = []
    for line_start, line_end, line in outline.lines(start, end):
        if not line.strip() or outline.block_at(line_start):
            continue
        opener = _opener_of(line, items)
        if opener:
            text = line[opener.end() :]
            items.append(_Item(line_start, text_end=line_end, end=line_end, marker=opener["marker"], lines=[text]))
            continue
        if not items:  # This is text above the list.
            continue

        item = items[-1]
        if line_start == item.text_end and _wraps(item, line):
            item.lines.append(line)
            item.text_end = line_end
        elif _indent_of(line) < _NOTE_INDENT:  # The list has ended.
            break
        item.end = line_end
    return [_bullet_of(item) for item in items]


def bullet_line(name: str, gist: str, link: str, marker: str = "-") -> str:
    """A theme's bullet, without a line ending."""
    described = escape(name)
    if gist:
        described += f" — {escape(gist)}"
    label = re.sub(r"([\[\]\\`])", r"\\\1", name)
    return f"{marker} {item_text(described)} → [{label}]({destination_for(link)})"


def split_name(text: str) -> tuple[str, str]:
    """`name — gist`, with the dash typed in any of its ways."""
    for dash in _DASHES:
        name, found, gist = f"{text} ".partition(dash)
        if found:
            return name.strip(), gist.strip()
    return text.strip(), ""


def _opener_of(line: str, items_above: list[_Item]) -> re.Match[str] | None:
    """The marker with which a line opens the list's next item. A rule or a nested bullet opens none."""
    if is_rule(line):
        return None
    if items_above and _indent_of(line) > len(items_above[-1].marker):
        return None
    return _ITEM.match(line)


def _indent_of(line: str) -> int:
    indent = len(line) - len(line.lstrip(" \t"))
    if line.startswith("\t"):
        return indent - 1 + _TAB_WIDTH
    return indent


def _wraps(item: _Item, line: str) -> bool:
    """Whether a line that directly follows an item's text carries that text on."""
    if _ITEM.match(line.lstrip()) or is_rule(line) or re.match(r"#+ |>", line):
        return False
    return _closing_link(item.lines[-1].strip()) is None


def _bullet_of(item: _Item) -> Bullet:
    text = " ".join(" ".join(item.lines).split())
    name, gist, path = text, "", ""
    link = _closing_link(text)
    if link:
        name, gist = _name_and_gist(link)
        path = link_path(link.destination).removeprefix("./")
    return Bullet(item.start, item.text_end, item.end, item.marker, name=name, gist=gist, link=path)


def _name_and_gist(link: _ClosingLink) -> tuple[str, str]:
    text = link.text_before.strip()
    for arrow in ("→", "->", "-\\>"):
        text = text.removesuffix(arrow)
    described = unescape(text.strip())

    # The label settles where a name ends that itself holds a typed dash.
    label_and_dash = tuple(link.label + dash for dash in _DASHES)
    if described == link.label or f"{described} ".startswith(label_and_dash):
        _, _, gist = described.removeprefix(link.label).strip().partition(" ")
        return link.label, gist
    name, gist = split_name(described)
    return name or link.label, gist


def _closing_link(text: str) -> _ClosingLink | None:
    """The link to a Markdown file that ends `text`, if there is one."""
    head, found, tail = text.removesuffix(".").rpartition("](")
    if not found or not tail.endswith(")") or not re.search(r"(?i)\.md\b", tail):
        return None
    opener = head.rfind("[")
    while opener > 0 and head[opener - 1] == "\\":  # An escaped bracket is part of the label.
        opener = head.rfind("[", 0, opener)
    if opener < 0:
        return None
    label = re.sub(r"\\([^\w\s]|_)", r"\1", head[opener + 1 :])
    destination, _, _ = tail.removesuffix(")").partition(' "')  # A title in quotes may follow it.
    return _ClosingLink(text_before=head[:opener], label=label, destination=destination.strip().strip("<>"))
