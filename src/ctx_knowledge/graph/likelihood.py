"""How likely other files are to change with one, from history and from names. The backtest runs this very code.

The page adds these parts up for itself, in `view/assets/scripts/related.js`, and a test holds the two to one answer.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ctx_knowledge.graph.classes import folder_of, is_test_module

# After this many commits, a shared commit has half its weight.
_HALF_LIFE = 200
# A file that has just changed counts double, since people are working on it. This "heat" halves in so many commits.
_HEAT_HALF_LIFE = 20
# A little over 1, so that a file that is in every commit keeps a trace of its score.
_EVERY_COMMIT = 1.02
# The weights of very old commits round to zero, and their sum is a divisor.
LEAST_TOTAL = 1e-12

# What each inference is worth, where 1 is a file that has been in every commit with this one.
IMPORT = 0.1
TEST_TWIN = 0.3
TWIN = 0.05
FOLDER = 0.12
# Half of what an import is worth. Most files score less, having only shared one very large commit.
FAINT = 0.05


class Commit(NamedTuple):
    """`age` counts the commits since. `size` is its files then, and `paths` their names now."""

    age: int
    size: int
    paths: Collection[str]


class Activity(NamedTuple):
    """The share of all commits that touched a file, and the age of the last."""

    share: float
    age: int


def likely_partners(
    path: str,
    commits: Sequence[Commit],
    activity: Mapping[str, Activity],
    twins: Collection[str],
    neighbours: Collection[str],
    imports: Collection[str] = (),
    floor: float = 0,
) -> list[str]:
    """Rank the files that may change with `path`, best first.

    `commits` are those of `path`, and `activity` has each other file that still exists. `twins` share its name,
    `neighbours` share its folder, and `imports` import it or are imported by it. A file that scores below `floor` is
    left out.
    """
    neighbour_score = FOLDER / math.sqrt(max(1, len(neighbours)))
    layers = [
        _cochange_scores(commits, activity),
        dict.fromkeys(imports, IMPORT),
        {twin: _twin_score(path, twin, len(twins)) for twin in twins},
        {other: neighbour_score * heat_of(activity[other]) for other in neighbours},
    ]

    totals: dict[str, float] = defaultdict(float)
    for layer in layers:
        for other, score in layer.items():
            totals[other] += score
    totals.pop(path, None)

    kept = sorted(other for other, total in totals.items() if total >= floor)
    # Files with equal scores stay in the order of their names.
    return sorted(kept, key=totals.__getitem__, reverse=True)


def could_reach(commits: Sequence[Commit], floor: float) -> set[str]:
    """The files that could score `floor` from these commits alone, with the highest possible rarity and heat."""
    best_case = Activity(share=0, age=0)
    most = rarity_of(best_case) * heat_of(best_case)
    return {other for other, share in _shares_of(commits).items() if share * most >= floor}


def _cochange_scores(commits: Sequence[Commit], activity: Mapping[str, Activity]) -> dict[str, float]:
    shares = _shares_of(commits)
    scores = {}
    for other in shares.keys() & activity.keys():
        own = activity[other]
        scores[other] = shares[other] * rarity_of(own) * heat_of(own)
    return scores


def _shares_of(commits: Sequence[Commit]) -> dict[str, float]:
    """For each file, its weighted share of these commits. A small, recent commit weighs the most."""
    weights: dict[str, float] = defaultdict(float)
    total = 0.0
    for commit in commits:
        weight, part_of_total = weights_of(commit)
        total += part_of_total
        for other in commit.paths:
            weights[other] += weight
    total = max(total, LEAST_TOTAL)
    return {other: weight / total for other, weight in weights.items()}


def weights_of(commit: Commit) -> tuple[float, float]:
    """What a commit adds to each of its files, and to the total that they are measured against."""
    recency = 0.5 ** (commit.age / _HALF_LIFE)
    return recency / max(1, commit.size - 1), recency / math.sqrt(commit.size)


def rarity_of(activity: Activity) -> float:
    """A factor that is lower the more commits a file is in, since it then says little about any one of them."""
    return _EVERY_COMMIT - activity.share


def _twin_score(path: str, twin: str, twin_count: int) -> float:
    """A twin in the same folder has the whole score. Those elsewhere share it."""
    score = TWIN
    if is_test_module(twin) != is_test_module(path):
        score = TEST_TWIN
    if folder_of(twin) == folder_of(path):
        return score
    return score / twin_count


def heat_of(activity: Activity) -> float:
    """A factor that is 2 for a file that has just changed, and falls towards 1 as it is left alone."""
    return 1 + math.pow(0.5, activity.age / _HEAT_HALF_LIFE)
