"""Keeping the titles of removed entries out of a report. Other text may quote them: a gist, an index, a mark."""

import re
from collections.abc import Container, Sequence

from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.markdown.splice import Edit, splice

_WORD = re.compile(r"[^\W_]+")
# A shorter word is too common to give an entry away.
_SHORTEST_REVEALING_WORD = 4


class Redactor:
    """Takes the titles of removed entries out of text. They are matched word by word, so markup does not hide one."""

    def __init__(self, entries: Sequence[Entry], removed: Container[str]) -> None:
        self._titles = {tuple(_WORD.findall(entry.title)): entry.id for entry in entries if entry.id in removed}
        self._titles.pop((), None)  # A title with no words would match everywhere.
        self._lengths = sorted({len(title) for title in self._titles}, reverse=True)
        self._revealing_words: set[str] = set()
        if self._titles:
            self._revealing_words = _words_only_in_removed_titles(entries, removed)

    def clean(self, text: str) -> str:
        """The text with the id of each removed entry in place of its title."""
        if not self._titles:
            return text
        found = list(_WORD.finditer(text))
        words = tuple(word[0] for word in found)

        edits = []
        position = 0
        while position < len(words):
            title = self._title_at(words, position)
            if title:
                first = found[position]
                last = found[position + len(title) - 1]
                edits.append(Edit(first.start(), last.end(), f"(removed {self._titles[title]})"))
                position += len(title)
            else:
                position += 1
        return splice(text, edits)

    def clean_gist(self, text: str) -> str:
        """A gist is drafted from parts of titles, so a word that only a removed entry had goes too."""
        return _WORD.sub(self._hidden_if_revealing, self.clean(text))

    def _hidden_if_revealing(self, word: re.Match[str]) -> str:
        if word[0].casefold() in self._revealing_words:
            return "…"
        return word[0]

    def _title_at(self, words: tuple[str, ...], position: int) -> tuple[str, ...] | None:
        """The longest removed title that starts at this word."""
        for length in self._lengths:
            run = words[position : position + length]
            if run in self._titles:
                return run
        return None


def _words_only_in_removed_titles(entries: Sequence[Entry], removed: Container[str]) -> set[str]:
    in_removed, in_kept = set(), set()
    for entry in entries:
        if entry.id in removed:
            in_removed.update(_WORD.findall(entry.title.casefold()))
        else:
            in_kept.update(_WORD.findall(entry.title.casefold()))
    return {word for word in in_removed - in_kept if len(word) >= _SHORTEST_REVEALING_WORD}
