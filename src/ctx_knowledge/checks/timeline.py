"""The commits that lead to HEAD, for asking what the code was like when an entry was written.

Only first parents are followed, so a merged branch counts as one commit, and a commit can be named by its position:
0 is the oldest.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.knowledge.anchors import mentions_in
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.identity import identity, read_heading
from ctx_knowledge.knowledge.roots import Root
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.git import git, is_shallow, object_named, split_paths
from ctx_knowledge.project.renames import shallow_clone
from ctx_knowledge.project.repository import repository_top

# A commit's time is written as an entry's timestamp is, so that the two can be compared as text.
_AS_TIMESTAMP = "--date=format:%Y-%m-%d-%H%M%S"
_DAY_LENGTH = len("2026-01-31")
_END_OF_DAY = "-235959"
# The changes of each commit against its first parent, oldest first, whatever the user's settings.
_CHANGES = ("log", "--first-parent", "-m", "--root", "--reverse", "--no-renames", "--no-ext-diff", "--no-textconv")
# Git tries every path given against every file, so past this many it is quicker to name their top folders.
_MOST_PATHS = 500


class Change(NamedTuple):
    """How many lines of a file one commit wrote or took out, whichever is more."""

    position: int
    lines: int


class _Commit(NamedTuple):
    name: str
    time: str


class _FirstSeen(NamedTuple):
    """The position at which the memory first had each entry's identity, each mentioned path and each check."""

    entries: dict[str, int]
    mentions: dict[str, int]
    checks: dict[str, int]


class Timeline:
    """Paths are relative to `top`. Git is asked only when a question comes, and `CtxError` says that it failed."""

    def __init__(self, top: Path, roots: Iterable[Root]) -> None:
        self._top = top
        self._roots = list(roots)

    @property
    def obstacle(self) -> CtxError | None:
        """Why some of the project's past is missing from the timeline, if it is."""
        if repository_top(self._top) is None:
            return CtxError("this is not in a git repository", "keep the project in one")
        if is_shallow(self._top):
            return shallow_clone()
        return None

    @property
    def latest(self) -> int:
        """The position of HEAD, or -1 if there are no commits."""
        return len(self._commits) - 1

    @property
    def has_memory(self) -> bool:
        """Whether entries are committed here. They may be ignored, or in a repository of their own."""
        return bool(self._first_seen.entries)

    def at_time(self, timestamp: str) -> int:
        """The last commit made by then, or -1. A date with no time stands for the end of that day."""
        if len(timestamp) == _DAY_LENGTH:
            timestamp += _END_OF_DAY
        return bisect_right(self._earliest_times_onward, timestamp) - 1

    def at_end_of_day(self, timestamp: str) -> int:
        return self.at_time(timestamp[:_DAY_LENGTH])

    def first_with_entry(self, entry: Entry) -> int | None:
        """The first commit that has an entry with this heading."""
        return self._first_seen.entries.get(entry.key)

    def first_with_mention(self, path: str) -> int | None:
        """The first commit in which any entry mentions this path."""
        return self._first_seen.mentions.get(path)

    def first_with_check(self, value: str) -> int | None:
        """The first commit that has a `Checked` field with this value."""
        return self._first_seen.checks.get(value)

    def present(self, questions: Iterable[tuple[int, str]]) -> set[tuple[int, str]]:
        """Those pairs of a position and a path for which the commit has that file or folder."""
        asked = [(position, path) for position, path in set(questions) if position >= 0]
        if not asked:
            return set()
        names = "".join(f"{self._commits[position].name}:./{path}\n" for position, path in asked)
        answers = git(self._top, "cat-file", "--batch-check", stdin=os.fsencode(names)).splitlines()

        present = set()
        for question, answer in zip(asked, answers, strict=True):
            if not answer.endswith(b" missing"):
                present.add(question)
        return present

    def changes_to(self, paths: Collection[str]) -> dict[str, list[Change]]:
        """The changes to each of these text files, oldest first. The answer may hold other files too."""
        if not paths or not self._commits:
            return {}
        if len(paths) > _MOST_PATHS:
            paths = {path.partition("/")[0] for path in paths}

        changes = defaultdict(list)
        position = 0
        for record in split_paths(self._log(paths, "--numstat", "--relative", "-z")):
            if "\t" not in record:  # It names the commit that the next records belong to.
                position = self._positions[record.strip()]
                continue
            added, deleted, path = record.lstrip("\n").split("\t", 2)
            if added != "-":  # That is how git counts a binary file.
                changes[path].append(Change(position, max(int(added), int(deleted))))
        return changes

    @cached_property
    def _commits(self) -> list[_Commit]:
        if repository_top(self._top) is None:
            return []
        if not object_named(self._top, "HEAD"):
            return []
        output = git(self._top, "log", "--first-parent", "--reverse", "--format=%H %cd", _AS_TIMESTAMP, "HEAD", "--")
        commits = []
        for line in output.decode().splitlines():
            name, _, time = line.partition(" ")
            commits.append(_Commit(name, time))
        return commits

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {commit.name: position for position, commit in enumerate(self._commits)}

    @cached_property
    def _earliest_times_onward(self) -> list[str]:
        """For each commit, the earliest time of it and the later ones. Unlike their own times, these are sorted."""
        newest_first = [commit.time for commit in reversed(self._commits)]
        return list(accumulate(newest_first, min))[::-1]

    @cached_property
    def _first_seen(self) -> _FirstSeen:
        seen = _FirstSeen(entries={}, mentions={}, checks={})
        for position, line in self._lines_added_to_memory():
            if line.startswith("##"):
                key = identity(*read_heading(line.lstrip("#")))
                seen.entries.setdefault(key, position)
            elif line.startswith("- Checked:"):
                seen.checks.setdefault(line.removeprefix("- Checked:").strip(), position)
            elif "`" in line:
                for path in mentions_in(line):
                    seen.mentions.setdefault(path, position)
        return seen

    def _lines_added_to_memory(self) -> Iterator[tuple[int, str]]:
        """Each line that a commit added to a root or theme file, with the commit's position."""
        paths = self._memory_paths()
        if not paths or not self._commits:
            return

        patches = self._log(paths, "--patch", "--unified=0", "--text")
        position = 0
        for line in patches.decode(errors="replace").split("\n"):
            if line.startswith("+"):
                yield position, line[1:].lstrip("\ufeff")
            elif line in self._positions:
                position = self._positions[line]

    def _memory_paths(self) -> list[str]:
        """The roots and theme folders that are in this repository."""
        top = self._top.resolve()
        repository = repository_top(top)
        paths = []
        for root in self._roots:
            if repository_top(root.path.parent) == repository:
                paths += [Path(os.path.relpath(path, top)).as_posix() for path in (root.path, root.folder)]
        return paths

    def _log(self, paths: Iterable[str], *options: str) -> bytes:
        """Each commit that changed these paths: its name, and then what `options` ask for."""
        lines = ["HEAD", "--", *(f":(literal){path}" for path in paths if "\n" not in path)]
        stdin = os.fsencode("\n".join(lines) + "\n")
        return git(self._top, *_CHANGES, "--format=%H", *options, "--stdin", stdin=stdin)
