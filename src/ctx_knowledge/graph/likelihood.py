"""How likely other files are to change with one, from history and from names. The backtest runs this very code."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ctx_knowledge.graph.classes import folder_of, is_test_module

# In commits: how fast a shared commit loses weight, and how fast a file stops being what people are working on.
_HALF_LIFE, _COOLING = 200, 20
# What each inference is worth, where 1 is a file that has been in every commit with this one.
_IMPORT, _TEST_TWIN, _TWIN, _FOLDER = 0.1, 0.3, 0.05, 0.12


class Commit(NamedTuple):
    """`age` counts the commits since. `size` is its files then, and `paths` their names now."""

    age: int
    size: int
    paths: Collection[str]


class Activity(NamedTuple):
    """The share of all commits that touched a file, and the age of the last."""

    share: float
    age: int


class Likely(NamedTuple):
    """`layers` maps each layer that spoke to its part of the score. `together` counts shared commits."""

    path: str
    layers: dict[str, float]
    together: int


def likely_partners(
    path: str,
    commits: Iterable[Commit],
    activity: Mapping[str, Activity],
    twins: Collection[str],
    neighbours: Collection[str],
    imports: Collection[str] = (),
) -> list[Likely]:
    """Best first. `commits` are those of `path`, and `activity` has each file that still exists."""

    def heat(other: str) -> float:
        return 1 + math.pow(0.5, activity[other].age / _COOLING)

    weights: dict[str, float] = defaultdict(float)
    together: dict[str, int] = defaultdict(int)
    total = 0.0
    for age, size, paths in commits:
        recency = 0.5 ** (age / _HALF_LIFE)
        total += recency / math.sqrt(size)
        for other in paths:
            weights[other] += recency / max(1, size - 1)
            together[other] += 1
    layers: dict[str, dict[str, float]] = defaultdict(dict)
    for other in weights.keys() & activity.keys():
        # A file that is in most commits says little about any one of them.
        layers[other]["git_cochange"] = (
            weights[other] / max(total, 1e-12) * (1.02 - activity[other].share) * heat(other)
        )
    for other in imports:
        layers[other]["inferred_import"] = _IMPORT
    for other in twins:
        tested = is_test_module(other) != is_test_module(path)
        near = folder_of(other) == folder_of(path)
        layers[other]["inferred_twin"] = (_TEST_TWIN if tested else _TWIN) / (1 if near else len(twins))
    for other in neighbours:
        layers[other]["inferred_folder"] = _FOLDER * heat(other) / math.sqrt(len(neighbours))
    layers.pop(path, None)
    ranked = sorted(layers, key=lambda other: (-sum(layers[other].values()), other))
    return [Likely(other, layers[other], together[other]) for other in ranked]
