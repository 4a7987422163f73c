"""The bullets of a `## Themes` section: `- name — gist → [name](learnings/slug.md)`."""

import re
from typing import NamedTuple

from ctx_knowledge.markdown.escapes import escape, item_text, unescape
from ctx_knowledge.markdown.links import destination_for, link_path
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import is_rule

GIST_CEILING = 140
_ITEM = re.compile(r"( {0,3}(?:[-*+]|\d{1,9}[.)]))(?:[ \t]+|\Z)")
_DASHES = (" — ", " -- ", " – ", " - ")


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


def read_bullets(outline: Outline, start: int, end: int) -> list[Bullet]:
    """The items of the first list between two offsets."""
    items: list[tuple[str, list[str], list[int]]] = []
    for line_start, line_end, line in outline.lines(start, end):
        if not line.strip() or outline.block_at(line_start):
            continue
        opener = None if is_rule(line) else _ITEM.match(line)
        indent = len(line) - len(line.lstrip(" \t")) + 3 * line.startswith("\t")
        if opener and (not items or indent <= len(items[-1][0])):
            items.append((opener[1], [line[opener.end() :]], [line_start, line_end, line_end]))
        elif items:
            _, lines, offsets = items[-1]
            opens_block = _ITEM.match(line.lstrip()) or is_rule(line) or re.match(r"#+ |>", line)
            if line_start == offsets[1] and not opens_block and not _link_in(lines[-1].strip()):
                lines.append(line)
                offsets[1] = line_end
            elif indent < 2:
                break
            offsets[2] = line_end
    return [
        Bullet(first, text_end, last, marker, *_read(" ".join(" ".join(lines).split())))
        for marker, lines, (first, text_end, last) in items
    ]


def bullet_line(name: str, gist: str, link: str, marker: str = "-") -> str:
    label = re.sub(r"([\[\]\\`])", r"\\\1", name)
    described = f"{escape(name)} — {escape(gist)}" if gist else escape(name)
    return f"{marker} {item_text(described)} → [{label}]({destination_for(link)})"


def split_name(text: str) -> tuple[str, str]:
    """`name — gist`, with the dash typed in any of its ways."""
    padded = f"{text} "
    name, _, gist = padded.partition(next((dash for dash in _DASHES if dash in padded), _DASHES[0]))
    return name.strip(), gist.strip()


def _read(text: str) -> tuple[str, str, str]:
    found = _link_in(text)
    if not found:
        return text, "", ""
    before, label, destination = found
    described = unescape(before.strip().removesuffix("→").removesuffix("->").removesuffix("-\\>").strip())
    # The label settles where a name ends that itself holds a typed dash.
    if described == label or any(f"{described} ".startswith(label + dash) for dash in _DASHES):
        name, gist = label, described[len(label) :].strip().partition(" ")[2]
    else:
        name, gist = split_name(described)
    return name or label, gist, link_path(destination).removeprefix("./")


def _link_in(text: str) -> tuple[str, str, str] | None:
    """The text before a closing link, the link's label, and its destination."""
    head, found, destination = text.removesuffix(".").rpartition("](")
    if not found or not destination.endswith(")") or not re.search(r"(?i)\.md\b", destination):
        return None
    opener = len(head)
    while (opener := head.rfind("[", 0, opener)) > 0 and head[opener - 1] == "\\":
        pass
    if opener < 0:
        return None
    destination = destination[:-1].partition(' "')[0].strip().strip("<>")
    return head[:opener], re.sub(r"\\([^\w\s]|_)", r"\1", head[opener + 1 :]), destination
