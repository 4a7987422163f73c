"""Paths that an entry mentions, and that have gone since it was written.

Most absent paths in prose are examples, symbols, or files that git ignores. So a path is dead only if git had it when
the entry was written, and the entry is not the record of its removal.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ctx_knowledge.checks.removal_wording import CODE_SPAN, records_removal
from ctx_knowledge.checks.timeline import Timeline
from ctx_knowledge.knowledge.anchors import mentions_in
from ctx_knowledge.knowledge.decay import Surfaces
from ctx_knowledge.knowledge.entry import Entry
from ctx_knowledge.knowledge.findings import Finding, at_entry, unchecked, within_entry
from ctx_knowledge.project.errors import CtxError, as_refusal, counted
from ctx_knowledge.project.files import status_of
from ctx_knowledge.project.git import run_git, split_paths
from ctx_knowledge.project.locate import Project

_FILE_IN_A_FOLDER = re.compile(r"\.?[\w-]+/.*\.[a-z]\w{0,5}")
_UNDATED = CtxError("the entry has no date, and git does not have it", "date it, or commit the memory")


@dataclass(frozen=True, eq=False)
class _Mention:
    """`entry_paths` has every path that the entry mentions, with the offsets in its text at which it does."""

    entry: Entry
    path: str
    entry_paths: dict[str, list[int]]

    @property
    def offsets(self) -> list[int]:
        return self.entry_paths[self.path]


def dead_paths(project: Project, entries: Sequence[Entry], files: Surfaces, timeline: Timeline) -> list[Finding]:
    """A finding for each dead path in a current entry, and one for any paths that could not be judged."""
    absent = _mentions_of_absent_paths(entries, files)
    current = [mention for mention in absent if mention.entry.is_current]
    if not current:
        return []

    try:
        suspects = _suspects(project, current, files)
        dead = _there_when_written(suspects, absent, timeline)
    except (CtxError, OSError) as error:
        return _unchecked(project, current, as_refusal(error))
    findings = [_dead_path(mention, files) for mention in dead]

    obstacle = files.renames.obstacle or timeline.obstacle
    if obstacle:
        return findings + _unchecked(project, set(current) - set(dead), obstacle)
    if suspects and not timeline.has_memory:
        return findings + _unchecked(project, _undated(suspects) - set(dead), _UNDATED)
    return findings


def _undated(mentions: list[_Mention]) -> set[_Mention]:
    return {mention for mention in mentions if not mention.entry.date}


def _mentions_of_absent_paths(entries: Sequence[Entry], files: Surfaces) -> list[_Mention]:
    mentions = []
    for entry in entries:
        entry_paths = _paths_in(entry)
        for path in entry_paths:
            if not files.exists(path) and not files.leads_outside(path):
                mentions.append(_Mention(entry, path, entry_paths))
    return mentions


def _paths_in(entry: Entry) -> dict[str, list[int]]:
    """The paths in an entry's prose, with their offsets in its text. Those in a fence or a comment are examples."""
    text = entry.text
    if "`" not in text:
        return {}
    prose_start = entry.heading.end - entry.start
    fields = entry.fields
    prose_end = fields[0].start if fields else len(text)
    offsets: dict[str, list[int]] = {}
    for span in CODE_SPAN.finditer(text, prose_start, prose_end):
        for path in mentions_in(span[0]):
            if not entry.outline.block_at(entry.start + span.start()):
                offsets.setdefault(path, []).append(span.start())
    return offsets


def _suspects(project: Project, mentions: list[_Mention], files: Surfaces) -> list[_Mention]:
    """The mentions of paths that git once tracked and does not now ignore, unless the entry says that they went."""
    once_tracked = [mention for mention in mentions if files.renames.existed(mention.path)]
    paths = {mention.path for mention in once_tracked}
    for path in paths:
        status_of(project.top / path)  # Raises for a folder that is closed to us, whose files only look gone.

    ignored = _ignored(project, paths)
    suspects = []
    for mention in once_tracked:
        if mention.path not in ignored and not _entry_says_it_went(mention, files):
            suspects.append(mention)
    return suspects


def _entry_says_it_went(mention: _Mention, files: Surfaces) -> bool:
    """Whether the entry also gives the path's new name, or speaks of removing it."""
    if files.renames.new_path(mention.path) in mention.entry_paths:
        return True
    return records_removal(mention.entry, mention.path, mention.offsets)


def _ignored(project: Project, paths: set[str]) -> set[str]:
    if not paths:
        return set()
    # A rule such as `build/` fits a path that is not there only if that ends in a slash too.
    names = "".join(f"./{path}\0./{path}/\0" for path in paths)
    reply = run_git(project.top, "check-ignore", "-z", "--stdin", stdin=names.encode())
    return {name.removeprefix("./").removesuffix("/") for name in split_paths(reply.output)}


def _there_when_written(suspects: list[_Mention], absent: list[_Mention], timeline: Timeline) -> list[_Mention]:
    """The suspects whose path was in the repository when their words were written."""
    if not suspects:
        return []
    origin_exists = {mention.path for mention in absent if _may_be_first_mention(mention, timeline)}
    questions = {mention: _questions_about(mention, timeline, origin_exists) for mention in suspects}
    present = timeline.present(set().union(*questions.values()))
    return [mention for mention in suspects if questions[mention] & present]


def _questions_about(mention: _Mention, timeline: Timeline, origin_exists: set[str]) -> set[tuple[int, str]]:
    """The commits in which to look for a mentioned path, each paired with that path.

    `origin_exists` has the paths for which the entry that first mentioned them is still there. If that entry is gone,
    it was merged or retitled, so this mention may be as old as the first.
    """
    positions = list(_commits_at_writing(mention, timeline))
    first = timeline.first_with_mention(mention.path)
    if first is not None and mention.path not in origin_exists:
        positions.append(first)
    return {(position, mention.path) for position in positions}


def _may_be_first_mention(mention: _Mention, timeline: Timeline) -> bool:
    """Whether the entry was already there when its path was first mentioned."""
    with_entry = timeline.first_with_entry(mention.entry)
    with_mention = timeline.first_with_mention(mention.path)
    if with_entry is None or with_mention is None:
        return False
    return with_entry <= with_mention


def _commits_at_writing(mention: _Mention, timeline: Timeline) -> Iterator[int]:
    """The commits that may be what the writer saw: by the entry's date, and by when git first had it."""
    entry = mention.entry
    with_entry = timeline.first_with_entry(entry)
    with_mention = timeline.first_with_mention(mention.path)
    if with_entry is None or with_mention is None:
        yield timeline.latest
        if entry.date:
            yield timeline.at_time(entry.date)
        return

    committed = max(with_entry, with_mention)
    yield committed
    if entry.date:
        # The end of the day, since the writer's clock may be in another zone than the committer's.
        by_date = timeline.at_end_of_day(entry.date)
        yield by_date
        if by_date < committed:  # It was written on an earlier day, so before whatever that commit did.
            yield committed - 1


def _dead_path(mention: _Mention, files: Surfaces) -> Finding:
    entry = mention.entry
    path = mention.path
    [drift] = files.drift([path])
    remedy = f"mend it with `ctx edit {entry.id}`, or run `ctx stale {entry.id}`"
    finding = at_entry("dead-path", entry, f"mentions a path that is not there: {drift}", remedy, subject=path)
    return within_entry(finding._replace(drift=drift), entry, mention.offsets[0])


def _looks_like_a_path(project: Project, text: str) -> bool:
    """Whether the text starts in a real folder, or names a file in a folder. `and/or` and `example.com/x` do not."""
    first, _, rest = text.partition("/")
    if not rest:
        return False
    return _FILE_IN_A_FOLDER.fullmatch(text) is not None or os.path.isdir(project.top / first)  # noqa: PTH112


def _unchecked(project: Project, mentions: Iterable[_Mention], obstacle: CtxError) -> list[Finding]:
    paths = {mention.path for mention in mentions if _looks_like_a_path(project, mention.path)}
    if not paths:
        return []
    return [unchecked(f"what became of {counted(len(paths), 'mentioned path')}", obstacle, project.context)]
