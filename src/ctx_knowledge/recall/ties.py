"""What ties entries to files, short of an anchor: mentions, citations and commits. Each tie is a vote."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from posixpath import basename, dirname

from ctx_knowledge.recall.citations import is_id, names_in
from ctx_knowledge.recall.evidence import Reason
from ctx_knowledge.recall.history import Commit, History
from ctx_knowledge.recall.index import Anchor, Index
from ctx_knowledge.recall.lineage import live_rows, rows_named, with_rows
from ctx_knowledge.recall.signals import CANDIDATES, LONG_RECORD_BYTES, SHORT_SHA, Support

_COMMITS_A_PATH = 20
_CITATIONS_A_FOLDER = 300
# A commit shares one vote among its files and entries. Writing an entry alongside a file counts for less than
# citing it, since people commit what they have together.
_WRITTEN_ALONGSIDE = 0.5
_LEAST_VOTE = 0.2
_CLEAR_VOTE = 0.5
# Mentioning a file's folder says less than mentioning the file.
_FOLDER_MENTION = 0.25
_LEAST_FOLDER_VOTE = 0.1
# An entry with more paths than this only lists them. So does a file that cites more records.
_FEW = 5
# A record that is cited in more places than this is background, like a licence.
_RARELY_CITED = 10

Votes = Iterator[tuple[int, Support]]


def by_mention(index: Index, history: History, paths: Sequence[str]) -> dict[int, Support]:
    """The entries that mention these paths, or their folders."""
    return _tally(chain(_mentions(index, history, paths), _mentions_of_folders(index, paths)))


def by_citation(index: Index, history: History, paths: Sequence[str], texts: Mapping[str, str]) -> dict[int, Support]:
    """The entries that are cited in these files' `texts`, or under those of `paths` that are folders."""
    return _tally(chain(_citations(index, history, texts), _citations_in_folders(index, history, paths)))


def by_commit(index: Index, history: History, paths: Sequence[str]) -> dict[int, Support]:
    """The entries that were cited or written by the latest commits to change these paths."""
    return _tally(_commits_changing(index, history, paths))


def _tally(votes: Votes) -> dict[int, Support]:
    """Add up each row's votes. The first that has a reason speaks for them all."""
    supports: dict[int, Support] = {}
    for row, vote in votes:
        earlier = supports.get(row, Support(0, None))
        strength = earlier.strength + vote.strength
        supports[row] = Support(strength, earlier.reason or vote.reason, is_clear=earlier.is_clear or vote.is_clear)
    return supports


def _mentions(index: Index, history: History, paths: Sequence[str]) -> Votes:
    for path in paths:
        anchors = index.anchors_among("path", _spellings_of(index, history, path))
        anchors += index.anchors_starting("path", f"{path}/")
        shared = list(_shared_among(index, anchors))
        for row, mentioned, vote in shared:
            reason = Reason("observed", "path", f"mentions {mentioned}")
            yield row, Support(vote, reason, is_clear=_is_clear_mention(index, row, mentioners=len(shared)))


def _mentions_of_folders(index: Index, paths: Sequence[str]) -> Votes:
    for folder in dict.fromkeys(map(dirname, paths)):
        endings = [ending for ending in _endings_of(folder) if "/" in ending]  # `src` is mentioned far too often.
        for row, mentioned, vote in _shared_among(index, index.anchors_among("path", endings)):
            reason = None
            if vote * _FOLDER_MENTION >= _LEAST_FOLDER_VOTE:
                reason = Reason("inferred", "path", f"mentions {mentioned}")
            yield row, Support(vote * _FOLDER_MENTION, reason)


def _is_clear_mention(index: Index, row: int, mentioners: int) -> bool:
    """An entry that lists many paths is about one of them only if it is short, and few entries mention that one."""
    if len(index.anchors_of(row, "path")) <= _FEW:
        return True
    [entry] = index.at_rows([row])
    return entry.size < LONG_RECORD_BYTES and mentioners <= _FEW


def _shared_among(index: Index, anchors: list[Anchor]) -> Iterator[tuple[int, str, float]]:
    """Each row with what it mentions, and its vote: less where many entries mention that, or it mentions much else."""
    mentioned = {row: value for value, row in anchors if index.is_current(row)}
    newest = sorted(index.at_rows(mentioned), key=lambda entry: (entry.date, entry.id), reverse=True)
    for entry in newest[:CANDIDATES]:
        sharers = len(mentioned) * len(index.anchors_of(entry.row, "path"))
        yield entry.row, mentioned[entry.row], 1 / math.sqrt(sharers)


def _spellings_of(index: Index, history: History, path: str) -> list[str]:
    """The path, and those of its endings that fit no other file: `core/run.go`, `run.go`."""
    others = [other for other in history.files_named(basename(path)) if other != path]
    endings = [path]
    for ending in _endings_of(path)[1:]:
        fits_another = any(other.endswith(f"/{ending}") for other in others)
        if not fits_another and not os.path.lexists(index.project.top / ending):
            endings.append(ending)
    return endings


def _endings_of(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _citations(index: Index, history: History, texts: Mapping[str, str]) -> Votes:
    """Votes for the entries that these files cite. They are read as they are now, so no commit is needed."""
    for path, text in texts.items():
        names = names_in(text, history.layout.prefixes)
        live = live_rows(index, names)
        rows = rows_named(live, names)
        # An id always points clearly at its entry. A number does if the file cites few, and few others cite it.
        pointed = {name for name in names if is_id(name)}
        if len(rows) <= _FEW:
            counts = history.count_citations(names)
            pointed.update(name for name in names if counts.get(name, 0) <= _RARELY_CITED)
        clear = rows_named(live, pointed)
        reason = Reason("observed", "cited", f"cited in {path}")
        for row in rows:
            yield row, Support(1 / math.sqrt(len(rows)), reason, is_clear=row in clear)


def _citations_in_folders(index: Index, history: History, paths: Sequence[str]) -> Votes:
    """Votes for the entries that are cited under these folders. The files of a folder share its one vote."""
    for folder in paths:
        names_by_file = defaultdict(list)
        for path, _, name in history.citations_under(folder, _CITATIONS_A_FOLDER):
            names_by_file[path].append(name)
        live = live_rows(index, chain.from_iterable(names_by_file.values()))
        for path, names in names_by_file.items():
            rows = rows_named(live, names)
            reason = Reason("observed", "cited", f"cited in {path}")
            for row in rows:
                yield row, Support(1 / math.sqrt(len(rows)) / len(names_by_file), reason)


def _commits_changing(index: Index, history: History, paths: Sequence[str]) -> Votes:
    for path in paths:
        commits = history.commits_changing(path, _COMMITS_A_PATH)
        for commit, cited, written in with_rows(index, commits):
            yield from _votes_of(commit, path, cited, written - cited)


def _votes_of(commit: Commit, path: str, cited: set[int], written: set[int]) -> Votes:
    if not cited and not written:
        return
    sha = commit.sha[:SHORT_SHA]
    vote = 1 / math.sqrt(commit.size * (len(cited) + len(written)))
    # Numbers are often cited in passing. Whoever writes an id in a small commit means it.
    is_clear = vote >= _CLEAR_VOTE and all(map(is_id, commit.cited))
    for row in cited:
        reason = Reason("observed", "commit", f"cited by {sha}, which changed {path}")
        yield row, _commit_support(vote, reason)._replace(is_clear=is_clear)
    for row in written:
        reason = Reason("inferred", "committed-with", f"committed with {path} in {sha}")
        yield row, _commit_support(vote * _WRITTEN_ALONGSIDE, reason)


def _commit_support(vote: float, reason: Reason) -> Support:
    if vote < _LEAST_VOTE:
        return Support(vote, None)
    return Support(vote, reason)
