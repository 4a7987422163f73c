"""Finding where the title of a removed entry is still quoted.

A digest drafts the names and gists of themes from the titles of entries, so a title can outlast its entry there.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ctx_knowledge.knowledge.bullets import bullet_line
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.inbox import TASK, inbox_of, texts_in
from ctx_knowledge.knowledge.kinds import Kind
from ctx_knowledge.knowledge.page import Page
from ctx_knowledge.markdown.outline import Outline
from ctx_knowledge.markdown.splice import Edit
from ctx_knowledge.project.errors import place
from ctx_knowledge.project.files import read_if_present
from ctx_knowledge.project.locate import Project

# Shorter words and one-word titles turn up anywhere by chance.
_TELLING_WORD = r"\w{4,}"
_FEWEST_WORDS_IN_A_QUOTATION = 2


class Wording:
    """What only the removed entries said: those of their `titles`, and words in them, that no other entry has."""

    def __init__(self, titles: Sequence[str], others: Sequence[Entry]) -> None:
        self.titles = set(titles) - {"", *(entry.title for entry in others)}
        self._all_titles = "\n".join(self.titles).casefold()
        self._own_words = set(re.findall(_TELLING_WORD, self._all_titles))
        if self._own_words:
            # Searched as one text, so that `webhook` counts as said where another entry has `webhooks`.
            words = set(" ".join(entry.text for entry in others).casefold().split())
            vocabulary = " ".join(words)
            self._own_words = {word for word in self._own_words if word not in vocabulary}

    def has_own_word(self, text: str) -> bool:
        return not self._own_words.isdisjoint(re.findall(r"\w+", text.casefold()))

    def is_source_of(self, phrase: str) -> bool:
        """Whether a phrase is a piece of a title that no other entry could have given."""
        return self.has_own_word(phrase) and phrase.strip(",;… ").casefold() in self._all_titles


def gist_edits(page: Page, wording: Wording) -> list[Edit]:
    """Edits that take the title, and phrases that were drafted from it, out of the gists on a page."""
    edits = []
    for bullet in page.bullets:
        gist = _without_title(bullet.gist, wording)
        if gist != bullet.gist:
            old_line = page.text[bullet.start : bullet.text_end].rstrip("\r\n")
            new_line = bullet_line(bullet.name, gist, bullet.link, bullet.marker)
            edits.append(Edit(bullet.start, bullet.start + len(old_line), new_line))
    return edits


def _without_title(gist: str, wording: Wording) -> str:
    """A drafted gist is whole titles with semicolons between them, or phrases with commas."""
    shorter = f"; {gist}; "
    for title in sorted(wording.titles):
        shorter = shorter.replace(f"; {title}; ", "; ")
    shorter = shorter.removeprefix("; ").removesuffix("; ")
    phrases = re.split(r"(?<=[,;]) ", shorter)
    kept = [phrase for phrase in phrases if not wording.is_source_of(phrase)]
    if kept == phrases:
        return shorter
    return " ".join(kept).rstrip(",;")


def places_quoting(project: Project, pages: Iterable[Page], wordings: Mapping[Kind, Wording]) -> list[str]:
    """Warnings of the places that may still quote a title, in words that a person chose and has to change."""
    titles = []
    for wording in wordings.values():
        titles += [title for title in wording.titles if len(title.split()) >= _FEWEST_WORDS_IN_A_QUOTATION]
    warnings = []
    for page in pages:
        warnings += _themes_quoting(page, wordings[page.kind])
        warnings += _lines_quoting(page.path, page.outline, titles)
    tasks = project.file("TASKS.md")
    checklists = {tasks: read_if_present(tasks) or "", **texts_in(inbox_of(project), TASK)}
    for path, text in checklists.items():
        warnings += _lines_quoting(path, Outline(text), titles)
    return warnings


def _lines_quoting(path: Path, outline: Outline, titles: list[str]) -> list[str]:
    """A warning for the first line of a file that has each title."""
    lines = {outline.line_of(outline.text.find(title)) for title in titles if title in outline.text}
    return [f"{place(path, line)} still has the entry's title" for line in sorted(lines)]


def _themes_quoting(page: Page, wording: Wording) -> list[str]:
    warnings = []
    for bullet in page.bullets:
        if wording.has_own_word(f"{bullet.name} {bullet.gist}"):
            where = place(page.path, page.outline.line_of(bullet.start))
            warnings.append(f"the theme at {where} may quote the entry; see `ctx theme rename` and `ctx theme gist`")
    return warnings
