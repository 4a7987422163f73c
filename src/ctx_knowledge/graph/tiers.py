"""Choosing the lines of an answer from several tiers. A tier ranks files by one sort of evidence."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ctx_knowledge.project.text import some_of
from ctx_knowledge.results.graph import RelatedFile

MOST_REASONS = 3
_SUBJECTS_NAMED = 2


class Related(NamedTuple):
    """A line of an answer. `layer` is the strongest evidence for the file, and `reason` gives all of it in words."""

    path: str
    layer: str
    reason: str

    def as_json(self) -> RelatedFile:
        return RelatedFile(path=str(self.path), layer=self.layer, reason=self.reason)


class Tier:
    """Paths, best first. There may be thousands and only ten are shown, so `explain` words a path's lines on demand."""

    def __init__(self, paths: list[str], explain: Callable[[str], list[Related]]) -> None:
        self.paths = paths
        self.explain = explain

    @cached_property
    def ranks(self) -> dict[str, int]:
        distinct = dict.fromkeys(self.paths)
        return {path: rank for rank, path in enumerate(distinct)}


def tier_of(lines: Iterable[Related]) -> Tier:
    """A tier whose lines are already worded."""
    paths = []
    lines_of = defaultdict(list)
    for line in lines:
        paths.append(line.path)
        lines_of[line.path].append(line)
    return Tier(paths, lines_of.__getitem__)


def joined(tiers: Mapping[str, Tier], without: Collection[str] = ()) -> Tier:
    """Make one tier from the same tier of the answers about several files, which are called its subjects.

    It takes a path from each subject in turn, and each reason says which subjects it is about.
    """
    paths = in_turns(tier.paths for tier in tiers.values())
    kept = [path for path in paths if path not in without]
    return Tier(kept, explain=lambda path: _joined_lines(tiers, path))


def _joined_lines(tiers: Mapping[str, Tier], path: str) -> list[Related]:
    subjects = [subject for subject, tier in tiers.items() if path in tier.ranks]
    subjects.sort(key=lambda subject: tiers[subject].ranks[path])

    # Files of one folder often give the very same line.
    subjects_of = defaultdict(list)
    for subject in subjects:
        for line in tiers[subject].explain(path):
            subjects_of[line].append(subject)
    return [_labelled(line, own, total=len(tiers)) for line, own in subjects_of.items()]


def _labelled(line: Related, subjects: list[str], total: int) -> Related:
    """The line with its subjects named before the reason, unless it holds for all `total` of them."""
    if len(set(subjects)) == total:
        return line
    label = some_of(list(dict.fromkeys(subjects)), most=_SUBJECTS_NAMED)
    return line._replace(reason=f"{label}: {line.reason}")


def best_of(tiers: Sequence[Tier], limit: int, last_resort: Tier | None = None) -> tuple[list[Related], int]:
    """One line a path, listed tier by tier, and how many paths were cut. A `limit` of 0 cuts none.

    The tiers take turns, so that a wide one buries no other. `last_resort` fills only the room that they leave.
    """
    ranked = dict.fromkeys(in_turns(tier.paths for tier in tiers))
    if last_resort:
        fillers = [path for path in last_resort.paths if path not in ranked]
        ranked.update(dict.fromkeys(fillers))
        tiers = [*tiers, Tier(fillers, last_resort.explain)]
    chosen = set(islice(ranked, limit or None))
    return _lines_for(chosen, tiers), len(ranked) - len(chosen)


def _lines_for(chosen: set[str], tiers: Sequence[Tier]) -> list[Related]:
    """One line for each chosen path, placed by the first tier that has it, with the reasons of them all."""
    lines_of: dict[str, list[Related]] = defaultdict(list)
    for tier in tiers:
        shown = [path for path in tier.paths if path in chosen]
        for path in dict.fromkeys(shown):
            lines_of[path] += tier.explain(path)
    return [_merged(lines) for lines in lines_of.values()]


def _merged(lines: list[Related]) -> Related:
    reasons = list(dict.fromkeys(line.reason for line in lines))
    return lines[0]._replace(reason="; ".join(reasons[:MOST_REASONS]))


def in_turns(lists: Iterable[list[str]]) -> Iterator[str]:
    """The first of each list, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))
