"""Whether an entry mentions a path in order to say that it goes, or has gone. It knows only English."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from ctx_knowledge.knowledge.entry import Entry

_REMOVE = r"(?:remov|delet|retir|deprecat|replac)(?:e|es|ed|ing)|drop(?:s|ped|ping)?|(?:removal|deletion|rid) of"
_MOVE = r"(?:mov|renam|migrat)(?:e|es|ed|ing)|split"
# After one of these comes a place or a means, and no longer the thing that goes.
_PREPOSITION = r"(?:to|into|in|from|with|by|for|of|on|at|under|before|after|when|using|via|as)\b"
_OBJECT = rf"(?:(?!{_PREPOSITION})[\w'-]+,? )"
# In these patterns, PATH stands for the path and CODE for any other code span.
_WORDINGS = (
    rf"(?<!never )(?<!not )(?<!n't )\b(?:{_REMOVE}|{_MOVE}):? {_OBJECT}{{0,6}}\(?PATH",
    rf"\b(?:{_MOVE}) {_OBJECT}{{0,4}}(?:from|out of) PATH",
    r"\b(?:old|former|formerly|previously|obsolete|used to (?:be|live))(?: in| at)? PATH",
    r"PATH(?:,? (?:CODE|and|or|file|script|module|package|folder|directory)){0,6}"
    r"(?: (?:is|are|was|were|has|have|had|been|will|be|got|now|since|all|both))*"
    r" \(?(?:removed|deleted|dropped|retired|deprecated|replaced|renamed|moved|merged into|gone|no longer)\b",
)
_SAYS_IT_GOES = re.compile("|".join(_WORDINGS))
_TITLE_OF_REMOVAL = re.compile(rf"\b(?:{_REMOVE}) (?P<object>{_OBJECT}*)", re.IGNORECASE)
CODE_SPAN = re.compile(r"`[^`\n]+`")
# No wording is longer than this, on either side of its path.
_REACH = 1000
_WORD = re.compile(r"[^\W_]{3,}")


def records_removal(entry: Entry, path: str, offsets: Iterable[int]) -> bool:
    """Whether the entry says that the path is removed or moved. `offsets` are where its text mentions the path."""
    if _title_removes_it(entry.title, path):
        return True
    passages = [entry.title, *(_lines_around(entry, offset) for offset in offsets)]
    return any(_says_it_goes(passage, path) for passage in passages)


def _lines_around(entry: Entry, offset: int) -> str:
    """The line at `offset` with the one before and the one after, since a sentence may be wrapped."""
    middle = entry.start + offset
    before = entry.outline.text[max(entry.heading.end, middle - _REACH) : middle].split("\n")
    after = entry.outline.text[middle : min(entry.end, middle + _REACH)].split("\n")
    return "\n".join(before[-2:]) + "\n".join(after[:2])


def _says_it_goes(text: str, path: str) -> bool:
    def placeholder(span: re.Match[str]) -> str:
        if re.fullmatch(rf"`(?:\./)?{re.escape(path.lower())}/?(?::[\d:-]+)?`", span[0]):
            return "PATH"
        return "CODE"

    # Only the placeholders are in capitals, so the words "path" and "code" are not taken for them.
    plain = CODE_SPAN.sub(placeholder, text.lower()).replace("*", "")
    return _SAYS_IT_GOES.search(" ".join(plain.split())) is not None


def _title_removes_it(title: str, path: str) -> bool:
    """Whether the title removes something named like the file, as "Drop the importer" does `src/importer.py`."""
    words_only = re.sub(r"[^\w'-]+", " ", title)
    removal = _TITLE_OF_REMOVAL.search(f"{words_only} ")
    if not removal:
        return False
    file_words = _words(PurePosixPath(path).stem)
    return not file_words.isdisjoint(_words(removal["object"]))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.lower())}
