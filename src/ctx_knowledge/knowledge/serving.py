"""Keeping removed entries out of every answer.

A merge can bring a removed entry back, or its title in a "Superseded by" mark. The record of the removal still
holds, so readers pass what they read through here.
"""

import re
from collections.abc import Set
from typing import TYPE_CHECKING

from ctx_knowledge.markdown.splice import Edit, splice

if TYPE_CHECKING:
    from ctx_knowledge.knowledge.entry import Entry
    from ctx_knowledge.knowledge.page import Page

_MARK_OPENING = "~~Superseded by "
_MARK = rf"(?<![^\r\n]){_MARK_OPENING}(?P<id>[A-Za-z]-\w+)(?P<title>: (?:\\.|[^\\\r\n])*?)~~"


def served_entries(page: "Page", removed: Set[str]) -> list["Entry"]:
    """The entries of a page that may be shown. They keep their line numbers, but are not for editing."""
    if not removed:
        return page.entries
    cuts = title_cuts(page.text, removed)
    if cuts:
        page = page.with_text(splice(page.text, cuts))
    return [entry for entry in page.entries if entry.id not in removed]


def served_text(page: "Page", removed: Set[str]) -> str:
    """A page's text, without the removed entries and their titles."""
    if not removed:
        return page.text
    cuts = [Edit(entry.start, entry.end, "") for entry in page.entries if entry.id in removed]
    text = splice(page.text, cuts)
    return splice(text, title_cuts(text, removed))


def title_cuts(text: str, removed: Set[str]) -> list[Edit]:
    """Edits that shorten `~~Superseded by ID: Title~~` to `~~Superseded by ID~~` where ID was removed."""
    if _MARK_OPENING not in text:
        return []
    marks = [mark for mark in re.finditer(_MARK, text) if mark["id"].capitalize() in removed]
    return [Edit(mark.start("title"), mark.end("title"), "") for mark in marks]
