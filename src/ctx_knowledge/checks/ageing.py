"""Entries whose files have changed much since they were written or last checked."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

from ctx_knowledge.checks.absences import sparse_checkout
from ctx_knowledge.checks.anchors import checks_of, revalidate_or_retire
from ctx_knowledge.checks.concerns import Concern, about_entry, about_finding
from ctx_knowledge.checks.timeline import Change, Timeline
from ctx_knowledge.knowledge.anchors import mentions_in, surfaces_of
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import unchecked
from ctx_knowledge.project.errors import CtxError, as_refusal, counted
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.repository import repository_top

# "Much" is as many lines as half of what is there now.
_MUCH = 0.5
# One small edit can be half of a tiny file, so it also takes this many lines or this many commits.
_FEWEST_LINES = 20
_FEWEST_COMMITS = 3


class _Churn(NamedTuple):
    """How much a file, folder or glob has changed since some commit. `share` is `lines` over its present length."""

    anchor: str
    commits: int
    lines: int
    share: float

    @property
    def is_much(self) -> bool:
        is_more_than_one_small_edit = self.lines >= _FEWEST_LINES or self.commits >= _FEWEST_COMMITS
        return is_more_than_one_small_edit and self.share >= _MUCH


class _AgedEntry(NamedTuple):
    entry: Entry
    anchors: list[str]
    churn: _Churn


class _History:
    """The changes to the files of one anchor, leaving out the commit that created the first of them."""

    def __init__(self, anchor: str, changes: Iterable[Change], size: int) -> None:
        lines_by_position: Counter[int] = Counter()
        for change in changes:
            lines_by_position[change.position] += change.lines
        self._anchor = anchor
        self._size = max(size, 1)
        self._positions = sorted(lines_by_position)[1:]
        lines = [lines_by_position[position] for position in self._positions]
        self._lines_before = list(accumulate(lines, initial=0))

    def since(self, position: int) -> _Churn:
        earlier = bisect_right(self._positions, position)
        lines = self._lines_before[-1] - self._lines_before[earlier]
        return _Churn(self._anchor, commits=len(self._positions) - earlier, lines=lines, share=lines / self._size)


def aged(project: Project, current: Sequence[Entry], files: Surfaces, timeline: Timeline) -> list[Concern]:
    """A concern for each entry whose files have changed much, the most changed first.

    Outside git there are none, since nothing records the changes. There only a `Checked` field can show one.
    """
    if repository_top(project.top) is None:
        return []
    anchors_of = _anchors_by_entry(project, current, files)
    if not anchors_of:
        return []
    if timeline.obstacle:
        return [_unchecked(project, timeline.obstacle)]

    try:
        aged_entries = _aged_entries(project, anchors_of, files, timeline)
    except (CtxError, OSError) as error:
        return [_unchecked(project, as_refusal(error))]

    aged_entries.sort(key=lambda found: found.churn.share, reverse=True)
    concerns = [_concern(found) for found in aged_entries]
    if any(map(files.is_left_out, chain(*anchors_of.values()))):
        concerns.append(_unchecked(project, sparse_checkout()))
    return concerns


def _anchors_by_entry(project: Project, entries: Sequence[Entry], files: Surfaces) -> dict[Entry, list[str]]:
    """The anchors of the entries that have any."""
    anchors_of = {}
    for entry in entries:
        anchors = _anchors_of(project, entry, files)
        if anchors:
            anchors_of[entry] = anchors
    return anchors_of


def _unchecked(project: Project, obstacle: CtxError) -> Concern:
    return about_finding(unchecked("how much the files of entries have changed", obstacle, project.context))


def _aged_entries(
    project: Project, anchors_of: dict[Entry, list[str]], files: Surfaces, timeline: Timeline
) -> list[_AgedEntry]:
    histories = _histories(project, set(chain(*anchors_of.values())), files, timeline)
    aged_entries = []
    for entry, anchors in anchors_of.items():
        seen = _last_seen(entry, timeline)
        churn = _heaviest_churn(entry, [histories[anchor].since(seen) for anchor in anchors])
        if churn:
            aged_entries.append(_AgedEntry(entry, anchors, churn))
    return aged_entries


def _anchors_of(project: Project, entry: Entry, files: Surfaces) -> list[str]:
    """An entry's surfaces that are there. For one that has none, the files of code that it mentions."""
    surfaces = surfaces_of(entry)
    if surfaces:
        return list(filter(files.exists, surfaces))
    return [path for path in mentions_in(entry.prose) if _is_code(project, path, files)]


def _is_code(project: Project, path: str, files: Surfaces) -> bool:
    # A bare name such as `README.md` or `Makefile` is as often a kind of file as this project's own.
    if "/" not in path or not files.exists(path):
        return False
    file = project.top / path
    return not file.is_dir() and not file.is_relative_to(project.context)


def _histories(project: Project, anchors: set[str], files: Surfaces, timeline: Timeline) -> dict[str, _History]:
    paths = set(chain(*map(files.files_in, anchors)))
    changes = timeline.changes_to(paths)
    sizes = {path: _line_count(project.top / path) for path in paths & changes.keys()}

    histories = {}
    for anchor in anchors:
        own_changes = []
        size = 0
        for path in files.files_in(anchor):
            if path in sizes:
                own_changes += changes[path]
                size += sizes[path]
        histories[anchor] = _History(anchor, own_changes, size)
    return histories


def _line_count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def _heaviest_churn(entry: Entry, churns: list[_Churn]) -> _Churn | None:
    """The churn of the anchor that has changed most, or `None` if the entry has not aged.

    One surface that has changed much is enough. A path may be mentioned only in passing, so half of those must have.
    """
    much = [churn for churn in churns if churn.is_much]
    if not entry.values("Surface") and 2 * len(much) < len(churns):
        return None
    return max(much, key=lambda churn: churn.share, default=None)


def _last_seen(entry: Entry, timeline: Timeline) -> int:
    """The commit at which the entry was written or last checked: the earlier by its date and by git's record."""
    checks = checks_of(entry)
    if checks:
        date = checks[-1].partition(" ")[0]
        committed = timeline.first_with_check(checks[-1])
    else:
        date = entry.date
        committed = timeline.first_with_entry(entry)

    positions = [timeline.latest]
    if committed is not None:
        positions.append(committed)
    if date[:1].isdigit():
        positions.append(timeline.at_end_of_day(date))
    return min(positions)


def _concern(found: _AgedEntry) -> Concern:
    entry, anchors, churn = found
    since = "checked" if checks_of(entry) else "written"
    change = f"{counted(churn.lines, 'line')} in {counted(churn.commits, 'commit')}"
    message = f"is about {churn.anchor}, which has changed much since it was {since}: {change}"
    return about_entry("aged", entry, message, revalidate_or_retire(entry, anchors))
