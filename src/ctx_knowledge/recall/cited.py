"""Where an entry was cited."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain, groupby
from typing import NamedTuple

from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.repository import repository_top
from ctx_knowledge.recall.citations import file_name, first_lines
from ctx_knowledge.recall.file_signals import read_files
from ctx_knowledge.recall.gitlog import Repository
from ctx_knowledge.recall.history import Commit, FileCitation, History, with_history
from ctx_knowledge.recall.index import Index, Indexed
from ctx_knowledge.recall.lineage import Ancestry, rows_inheriting


class CitingCommit(NamedTuple):
    sha: str
    time: int
    subject: str


class Cited(NamedTuple):
    """Commits are newest first. `files` has the first line on which each cites the entry."""

    commits: list[CitingCommit]
    files: dict[str, int]
    omitted: int
    notes: list[str]


def where_cited(index: Index, entry: Indexed, most: int) -> Cited:
    """Up to `most` commits and `most` files that cite an entry, or one that it replaced or superseded."""
    if repository_top(index.project.top) is None:
        return Cited(commits=[], files={}, omitted=0, notes=[])
    return with_history(index, lambda history: _Citers(index, history).citing([entry.row], most)[entry.row])


def where_all_cited(index: Index, most: int) -> tuple[dict[int, Cited], list[str]]:
    """`where_cited` for every row that may have citations, and notes on where they could not be looked for."""
    if repository_top(index.project.top) is None:
        return {}, []

    def look(history: History) -> tuple[dict[int, Cited], list[str]]:
        citers = _Citers(index, history)
        return citers.citing(citers.rows_worth_asking(), most), citers.notes

    return with_history(index, look)


class _Citers:
    """The commits and files that cite entries. Git is asked once, however many entries are looked up."""

    def __init__(self, index: Index, history: History) -> None:
        self._index = index
        self._history = history
        self._git = Repository(index.project.top, index.deadline)
        self.notes = list(history.notes)
        # The history is of HEAD, so the files that have changed since are read again.
        self._changed: set[str] = set()
        self._uncommitted: dict[str, list[FileCitation]] = defaultdict(list)
        if history.has_commits:
            try:
                self._read_changed_files()
            except CtxError as error:
                self.notes.append(f"uncommitted citations were not looked at: {error}")

    def rows_worth_asking(self) -> set[int]:
        """The entries that are cited by a name of their own, and those that may have inherited citations."""
        names = [*self._index.anchor_values("name"), *self._index.anchor_values("replaces")]
        return rows_inheriting(self._index, {*self._history.count_citations(names), *self._uncommitted})

    def citing(self, rows: Collection[int], most: int) -> dict[int, Cited]:
        """For each row, up to `most` commits and `most` files that cite it."""
        ancestry = Ancestry(self._index, rows)
        commits_by_row = self._commits_by_row(ancestry)
        files_by_row = self._files_by_row(ancestry)
        subjects = self._subjects(chain.from_iterable(commits_by_row[row][:most] for row in rows))

        found = {}
        for row in rows:
            commits = commits_by_row[row]
            files = files_by_row[row]
            shown = [CitingCommit(commit.sha, commit.time, subjects.get(commit.sha, "")) for commit in commits[:most]]
            omitted = len(commits[most:]) + len(files[most:])
            found[row] = Cited(commits=shown, files=dict(files[:most]), omitted=omitted, notes=self.notes)
        return found

    def _read_changed_files(self) -> None:
        layout = self._history.layout
        self._changed = {path for path in self._git.uncommitted_paths() if not layout.holds_entries(path)}
        for path, text in read_files(self._index.project.top, sorted(self._changed)).items():
            for name, line in first_lines(text, layout.prefixes).items():
                self._uncommitted[name].append(FileCitation(path, line, name))

    def _subjects(self, commits: Iterable[Commit]) -> dict[str, str]:
        if not self._history.has_commits:
            return {}
        try:
            return self._git.subjects(sorted({commit.sha for commit in commits}))
        except CtxError as error:
            self.notes.append(f"the subjects of commits could not be read: {error}")
            return {}

    def _commits_by_row(self, ancestry: Ancestry) -> dict[int, list[Commit]]:
        commits = defaultdict(list)
        for commit in self._history.commits_citing(ancestry.names):
            for row in ancestry.reached_by(commit.cited):
                commits[row].append(commit)
        return commits

    def _files_by_row(self, ancestry: Ancestry) -> dict[int, list[tuple[str, int]]]:
        """Each file that cites a row, with the first line on which it does."""
        places = [place for place in self._history.files_citing(ancestry.names) if place.path not in self._changed]
        for name in ancestry.names:
            places.extend(self._uncommitted.get(name, ()))

        files = defaultdict(list)
        for path, in_file in groupby(sorted(places), key=lambda place: place.path):
            settled = ancestry.reached_by([file_name(path)])  # A record's own file has its number.
            for place in in_file:
                for row in ancestry.reached_by([place.name], besides=settled):
                    files[row].append((path, place.line))
                    settled.add(row)
        return files
