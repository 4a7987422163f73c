"""Deciding which theme suits a document, and which documents suit none. vectors.py explains rows and spaces."""

import math
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from ctx_knowledge.disclosure.clustering import LARGEST_SHARE, LEAST_GAIN, centred, cluster
from ctx_knowledge.disclosure.vectors import Matrix, Rows, Vectors, unit

# How much a theme's name and gist count, beside all its entries together.
_LABEL_WEIGHT = 0.5
# Linking compares every pair, so a larger set is grouped by a sample of this size.
_MOST_LINKED = 1000
_THEMES_RANKED = 3
# A lead over the runner-up, in standard deviations, below which the best theme is in doubt.
_CLEAR_LEAD = 1.0
# Scores are rounded, so that the last bits of one machine's arithmetic do not decide a tie.
_DIGITS = 4
# In a new group, a member is in doubt unless its cosine with the group exceeds an outsider's by this much,
_CLEAR_EXCESS = 0.08
# and its excess with every other group is under this share of that.
_ABOUT_AS_WELL = 0.75
# The cosine from which two entries are said to overlap.
_OVERLAP = 0.3
_MOST_OVERLAPS = 2
_SMALLEST_NEW_THEME = 3
# A group gets a new theme if it is this much less like any theme than themes usually are like themselves,
_UNLIKE_ANY_THEME = 0.6
# and this many times more like itself than like that theme.
_CLOSER_THAN_ANY_THEME = 2.5


class Known(NamedTuple):
    """A theme, as the rows of its entries and the row of its name and gist."""

    members: Rows
    label: int


class Ranking(NamedTuple):
    """The positions of a document's best themes, best first, and whether the first is in doubt."""

    best: list[int]
    uncertain: bool


def rank_themes(spaces: Sequence[Vectors], rows: Rows, themes: Sequence[Known]) -> list[Ranking]:
    """For each document, the existing themes that suit it best."""
    scores = np.round(_theme_scores(spaces, rows, themes), _DIGITS)
    closest = _likeness(spaces[0], rows, themes).max(axis=1)

    rankings = []
    for fit, likeness in zip(scores, closest, strict=True):
        best = np.argsort(-fit, kind="stable")[:_THEMES_RANKED].tolist()
        is_close = len(best) > 1 and fit[best[0]] - fit[best[1]] < _CLEAR_LEAD
        shares_no_word = likeness == 0
        rankings.append(Ranking(best, uncertain=bool(is_close or shares_no_word)))
    return rankings


def rank_other_groups(spaces: Sequence[Vectors], groups: Sequence[Rows]) -> dict[int, Ranking]:
    """For each member of a new group, the other groups that suit it best, and whether its own is in doubt.

    A large group shares words with everything, so a fit counts only as far as it exceeds an outsider's.
    """
    totals = [_totals(space, groups) for space in spaces]
    usual = [_fit_of_outsiders(sums, groups) for sums in totals]

    rankings = {}
    for own, members in enumerate(groups):
        fits = [_fit_as_newcomers(space, members, own, sums) for space, sums in zip(spaces, totals, strict=True)]
        excesses = [np.round(fit - outsiders, _DIGITS) for fit, outsiders in zip(fits, usual, strict=True)]
        standardised = np.array([_standardised(excess) for excess in excesses])
        scores = np.round(standardised.mean(axis=0), _DIGITS)

        # The first space is that of words.
        for position, row in enumerate(members):
            others = _best_others(own, scores[position], shares_words=fits[0][position] > 0)
            uncertain = _is_in_doubt(own, others, excesses[0][position], alone=len(members) == 1)
            rankings[row] = Ranking(others, uncertain)
    return rankings


def _best_others(own: int, scores: Matrix, shares_words: Matrix) -> list[int]:
    """The best groups besides a document's own, of those that it shares a word with."""
    by_score = np.argsort(-scores, kind="stable").tolist()
    others = [other for other in by_score if other != own and shares_words[other]]
    return others[: _THEMES_RANKED - 1]


def _is_in_doubt(own: int, others: list[int], excess: Matrix, *, alone: bool) -> bool:
    """Whether a document fits its group hardly better than an outsider does, or fits another about as well."""
    if alone:
        return bool(others)
    if excess[own] < _CLEAR_EXCESS:
        return True
    return any(excess[other] >= _ABOUT_AS_WELL * excess[own] for other in others)


def _fit_of_outsiders(totals: Matrix, groups: Sequence[Rows]) -> Matrix:
    """For each group, the mean cosine of its total with the documents of the other groups."""
    sizes = np.array(list(map(len, groups)))
    summed = ((totals.sum(axis=0) - totals) * unit(totals)).sum(axis=1)
    return np.asarray(summed / np.maximum(sizes.sum() - sizes, 1))


def _totals(space: Vectors, groups: Sequence[Rows]) -> Matrix:
    return np.array([space.total(members) for members in groups])


def overlaps(words: Vectors, rows: Rows, wanted: Set[int]) -> dict[int, list[int]]:
    """For each `wanted` document, the few others among `rows` that say much the same, most alike first.

    Only documents within one stretch of `rows` are compared, so give related ones together.
    """
    found = {}
    for start in range(0, len(rows), _MOST_LINKED):
        stretch = rows[start : start + _MOST_LINKED]
        if wanted.isdisjoint(stretch):
            continue
        cosines = np.round(words.gram(stretch), _DIGITS)
        np.fill_diagonal(cosines, 0)
        for row, to_others in zip(stretch, cosines, strict=True):
            alike = np.flatnonzero(to_others >= _OVERLAP)
            most_alike = alike[np.argsort(-to_others[alike], kind="stable")][:_MOST_OVERLAPS]
            found[row] = [stretch[index] for index in most_alike]
    return found


def misfits(spaces: Sequence[Vectors], rows: Rows, themes: Sequence[Known], count: int) -> list[list[int]]:
    """Of about `count` groups of `rows`, those that are unlike every theme and far more like themselves."""
    if len(rows) < _SMALLEST_NEW_THEME:
        return []
    words = spaces[0]
    usual = [_cohesion(words, theme.members) for theme in themes if len(theme.members) > 1]
    least_fit = math.inf
    if usual:
        least_fit = _UNLIKE_ANY_THEME * float(np.median(usual))
    found = []
    for members in group(spaces, rows, count):
        if len(members) < _SMALLEST_NEW_THEME:
            continue
        best_fit = float(_likeness(words, members, themes).mean(axis=0).max())
        if best_fit < least_fit and _cohesion(words, members) >= _CLOSER_THAN_ANY_THEME * best_fit:
            found.append(members)
    return found


def group(spaces: Sequence[Vectors], rows: Rows, count: int) -> list[list[int]]:
    """Split `rows` into about `count` groups, largest first, each in its original order."""
    if count < 2 or len(rows) < 2:
        return [list(rows)]

    evenly_spread = np.unique(np.linspace(0, len(rows) - 1, _MOST_LINKED).astype(int))
    sample = [rows[index] for index in evenly_spread]
    similarity = np.mean([centred(space.gram(sample)) for space in spaces], axis=0)
    labels = cluster(similarity, count)
    label_of = dict(zip(sample, labels.tolist(), strict=True))
    rest = [row for row in rows if row not in label_of]
    if rest:
        label_of.update(zip(rest, _nearest_labels(spaces, rest, label_of), strict=True))
    return sorted(_by_label(rows, label_of).values(), key=len, reverse=True)


def _theme_scores(spaces: Sequence[Vectors], rows: Rows, themes: Sequence[Known]) -> Matrix:
    """How well each document fits each theme, in standard deviations above its average fit."""
    scores = np.zeros((len(rows), len(themes)), np.float32)
    for space in spaces:
        centres = [unit(space.total(theme.members)) + _LABEL_WEIGHT * space.total([theme.label]) for theme in themes]
        scores += _standardised(space.dot(rows, unit(np.array(centres))))
    return scores / len(spaces)


def _standardised(fit: Matrix) -> Matrix:
    """Each document's fits, as standard deviations from its own average."""
    spread = np.maximum(fit.std(axis=1, keepdims=True), 1e-9)
    return np.asarray((fit - fit.mean(axis=1, keepdims=True)) / spread)


def _fit_as_newcomers(space: Vectors, members: Rows, own: int, totals: Matrix) -> Matrix:
    """The cosine of each member of the group `own` with each group's total, as if it were not in that group."""
    products = space.dot(members, totals)
    squared_lengths = np.tile((totals * totals).sum(axis=1), (len(members), 1))
    # Taking a unit vector v from a total t leaves v·t - 1 as their product, and t·t - 2 v·t + 1 as its square.
    squared_lengths[:, own] += 1 - 2 * products[:, own]
    products[:, own] -= 1
    products[np.abs(products) < LEAST_GAIN] = 0
    return np.asarray(products / np.sqrt(np.maximum(squared_lengths, 1e-6)))


def _likeness(space: Vectors, rows: Rows, themes: Sequence[Known]) -> Matrix:
    """The mean cosine of each document with the documents of each theme."""
    means = [space.total([*theme.members, theme.label]) / (len(theme.members) + 1) for theme in themes]
    return space.dot(rows, np.array(means))


def _cohesion(space: Vectors, rows: Rows) -> float:
    """The mean cosine of these documents with each other."""
    total = space.total(rows)
    # The square of the sum holds every pair twice, and each document once with itself.
    pair_sum = max(0.0, float(total @ total) - len(rows))
    return pair_sum / max(1, len(rows) * (len(rows) - 1))


def _nearest_labels(spaces: Sequence[Vectors], rows: Rows, label_of: dict[int, int]) -> list[int]:
    """For each document outside the sample, the label of the best group that still has room."""
    groups = _by_label(list(label_of), label_of)
    labels = sorted(groups)
    # A group has no name yet, so its first document stands in for one.
    known = [Known(groups[label], label=groups[label][0]) for label in labels]
    room = np.full(len(labels), math.ceil(LARGEST_SHARE * len(rows) / len(labels)))
    chosen = []
    for fit in _theme_scores(spaces, rows, known):
        best = int(np.where(room > 0, fit, -np.inf).argmax())
        room[best] -= 1
        chosen.append(labels[best])
    return chosen


def _by_label(rows: Rows, label_of: dict[int, int]) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for row in rows:
        groups.setdefault(label_of[row], []).append(row)
    return groups
