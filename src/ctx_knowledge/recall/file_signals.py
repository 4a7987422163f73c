"""What a question's files say about the entries: their names, their contents, and their history."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from posixpath import basename

from ctx_knowledge.project.trust import is_trusted
from ctx_knowledge.recall import ties
from ctx_knowledge.recall.evidence import Reason
from ctx_knowledge.recall.history import History
from ctx_knowledge.recall.index import Index
from ctx_knowledge.recall.postings import Likeness
from ctx_knowledge.recall.signals import Signal, Support, like_commits, like_entries, runner_up_in
from ctx_knowledge.recall.telling_terms import path_terms, source_terms
from ctx_knowledge.recall.terms import term_counts

# How much of a file is read for citations, and how much of one file and of all together is read for words.
_MOST_BYTES = 1_000_000
_MOST_CHARACTERS = 20_000
_MOST_CHARACTERS_IN_ALL = 100_000

# Cosines: the least that is a reason, and the least that is clear.
_PATH_WORDS_FLOOR = 0.06
_CONTENTS_FLOOR = 0.1
_CONTENTS_CLEAR = 0.3
# Long records have lower cosines, so the best entry is clear from this one on if it is well ahead of the next.
_CLEAR_IF_AHEAD = 0.15
_WELL_AHEAD = 1.5
# One shared word is more often chance than several are, so it must be this many times as strong.
_LONE_WORD = 2.5


def read_files(top: Path, paths: Sequence[str]) -> dict[str, str]:
    """The text of those paths that are text files. Whatever cannot be read gives no evidence."""
    texts = {}
    for path in paths:
        file = top / path
        if not os.path.isfile(file) or not is_trusted(file):  # noqa: PTH113  (a name may be too long to look up)
            continue
        try:
            with file.open("rb") as stream:
                data = stream.read(_MOST_BYTES)
        except OSError:
            continue
        if b"\0" not in data:
            texts[path] = data.decode(errors="replace")
    return texts


def file_signals(index: Index, history: History, paths: Sequence[str]) -> list[Signal]:
    sources = read_files(index.project.top, [path for path in paths if not history.layout.holds_entries(path)])
    by_commits = like_commits(index, history, path_terms(paths))
    return [
        Signal("mentions", weight=1, strong=1, supports=ties.by_mention(index, history, paths)),
        Signal("citations", weight=0.5, strong=1, supports=ties.by_citation(index, history, paths, sources)),
        Signal("changed with", weight=0.5, strong=1, supports=ties.by_commit(index, history, paths)),
        Signal("contents", weight=0.5, strong=0.15, supports=_like_contents(index, sources)),
        Signal("path words", weight=0.5, strong=0.15, supports=_like_names(index, paths)),
        Signal("commits by path", weight=0.25, strong=0.05, supports=by_commits),
    ]


def _like_contents(index: Index, texts: Mapping[str, str]) -> dict[int, Support]:
    """The entries that are worded like the start of these files."""
    each = min(_MOST_CHARACTERS, _MOST_CHARACTERS_IN_ALL // max(1, len(texts)))
    starts = [text[:each] for text in texts.values()]
    counts: Counter[str] = Counter()
    for start in starts:
        counts.update(source_terms(start))
    source = " ".join(starts)
    nearest = like_entries(index, counts)
    clear_from = min(_CONTENTS_CLEAR, max(_CLEAR_IF_AHEAD, _WELL_AHEAD * runner_up_in(nearest)))

    supports = {}
    for row, likeness in nearest.items():
        reason = None
        if _reaches(likeness, _CONTENTS_FLOOR):
            reason = Reason("inferred", "contents", "the file has")
        is_clear = likeness.cosine >= clear_from and len(likeness.terms) > 2
        supports[row] = Support(likeness.cosine, reason, is_clear=is_clear, terms=likeness.terms, source=source)
    return supports


def _like_names(index: Index, paths: Sequence[str]) -> dict[int, Support]:
    """The entries that have the words in these paths."""
    source = " ".join(paths)
    last_names = path_terms(map(basename, paths))
    supports = {}
    for row, likeness in like_entries(index, path_terms(paths)).items():
        reason = None
        if _reaches(likeness, _PATH_WORDS_FLOOR) and not _is_only_a_folder(index, row, likeness.terms, last_names):
            reason = Reason("inferred", "path-words", "the path has")
        supports[row] = Support(likeness.cosine, reason, terms=likeness.terms, source=source)
    return supports


def _reaches(likeness: Likeness, floor: float) -> bool:
    if len(likeness.terms) == 1:
        floor *= _LONE_WORD
    return likeness.cosine >= floor


def _is_only_a_folder(index: Index, row: int, shared: list[str], last_names: Counter[str]) -> bool:
    """Whether all that an entry shares with a path is one folder's name, and its title lacks that.

    Such a name turns up wherever any of the folder's files is mentioned, so it says little.
    """
    if len(shared) > 1 or shared[0] in last_names:
        return False
    [entry] = index.at_rows([row])
    return shared[0] not in term_counts(entry.title)
