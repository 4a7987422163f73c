"""An entry as a section of a briefing: an opening line, and then its whole text or an excerpt."""

from ctx_knowledge.handoff.excerpts import excerpt_of
from ctx_knowledge.handoff.quoting import LONGEST_TITLE, Pick, cut_note
from ctx_knowledge.handoff.rule_settings import without_rule_settings
from ctx_knowledge.handoff.shortening import shortened
from ctx_knowledge.markdown.escapes import contained
from ctx_knowledge.markdown.fields import with_fields
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit, splice, with_ending
from ctx_knowledge.recall.index import Index

# A briefing gives an entry's title as a `###` heading, so the entry's own sections start one level down.
_SECTION_LEVEL = 4
_DEEPEST_LEVEL = 6


def whole_text(index: Index, pick: Pick) -> str:
    """All that the entry says to a reader. Nothing in it can end the section that it is put in."""
    content = without_rule_settings(index.content(pick.entry))
    _, _, body = with_ending(content, "\n").partition("\n")
    body = _without_comments(_without_dismissals(body))
    text = _below_the_title(contained(body, level=2))
    return f"{_opening(pick, pick.entry.title)}\n\n{text}".strip()


def excerpt_text(index: Index, pick: Pick, most: int) -> str:
    """An opening like that of a whole entry, at most `most` bytes of the body, and a note that it is cut."""
    excerpt = excerpt_of(index.content(pick.entry), pick.terms, most)
    title = shortened(pick.entry.title, LONGEST_TITLE)
    return f"{_opening(pick, title)}\n\n{excerpt.text}\n{cut_note(pick.entry)}"


def _opening(pick: Pick, title: str) -> str:
    facts = (pick.entry.id, pick.entry.date[:10], *pick.entry.labels, pick.reason)
    return f"{title} ({', '.join(filter(None, facts))})"


def _without_dismissals(body: str) -> str:
    """They only tell `ctx triage` what not to report."""
    if "dismissed" not in body.casefold():
        return body

    from ctx_knowledge.knowledge.entry import FIELD_NAMES

    return with_fields(body, FIELD_NAMES, {"Dismissed": None}, ending="\n")


def _below_the_title(text: str) -> str:
    """The text with all of its headings moved down alike, as far as Markdown has levels."""
    if "#" not in text:
        return text
    text = f"\n{text}"  # Or a rule on its first line would be read as front matter.
    headings = Outline(text).headings
    highest = min((heading.level for heading in headings), default=_SECTION_LEVEL)
    edits = []
    for heading in headings:
        steps = min(_SECTION_LEVEL - highest, _DEEPEST_LEVEL - heading.level)
        marker = text.index("#", heading.start)
        edits.append(Edit(marker, marker, "#" * steps))
    return splice(text, edits).removeprefix("\n")


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text.strip("\n")
    removals = []
    for block in Outline(text).blocks:
        if text[block.start : block.end].strip().endswith("-->"):
            removals.append(Edit(block.start, block.end, ""))
    return splice(text, removals).strip("\n")
