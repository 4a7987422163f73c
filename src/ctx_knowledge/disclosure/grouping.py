"""Sorting documents into known themes, and into new groups."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctx_knowledge.disclosure.vectors import Matrix, Rows, Vectors, unit

_LABEL_WEIGHT = 0.5
_MOST_LINKED = 1000
_LARGEST_SHARE = 2.2


class Known(NamedTuple):
    """A theme, as the rows of its entries and the row of its name and gist."""

    members: Rows
    label: int


def theme_scores(spaces: Sequence[Vectors], rows: Rows, themes: Sequence[Known]) -> Matrix:
    """How well each document fits each theme, in standard deviations above its average fit."""
    scores = np.zeros((len(rows), len(themes)), np.float32)
    for space in spaces:
        centres = [unit(space.total(theme.members)) + _LABEL_WEIGHT * space.total([theme.label]) for theme in themes]
        fit = space.dot(rows, unit(np.array(centres)))
        scores += (fit - fit.mean(axis=1, keepdims=True)) / np.maximum(fit.std(axis=1, keepdims=True), 1e-9)
    return scores / len(spaces)


def likeness(space: Vectors, rows: Rows, themes: Sequence[Known]) -> Matrix:
    """The mean cosine of each document with the documents of each theme."""
    means = [space.total([*theme.members, theme.label]) / (len(theme.members) + 1) for theme in themes]
    return space.dot(rows, np.array(means))


def cohesion(space: Vectors, rows: Rows) -> float:
    """The mean cosine of these documents with each other."""
    total, count = space.total(rows), len(rows)
    return max(0.0, float(total @ total) - count) / max(1, count * (count - 1))


def group(spaces: Sequence[Vectors], rows: Rows, count: int) -> list[list[int]]:
    """Split `rows` into about `count` groups, largest first, each in its original order."""
    if count < 2 or len(rows) < 2:
        return [list(rows)]
    sample = [rows[index] for index in np.unique(np.linspace(0, len(rows) - 1, _MOST_LINKED).astype(int))]
    similarity = np.mean([_centred(space.gram(sample)) for space in spaces], axis=0)
    labels = _refined(similarity, _average_linkage(similarity, count))
    placed = dict(zip(sample, labels.tolist(), strict=True))
    if rest := [row for row in rows if row not in placed]:
        placed.update(zip(rest, _nearest(spaces, rest, placed), strict=True))
    groups: dict[int, list[int]] = {}
    for row in rows:
        groups.setdefault(placed[row], []).append(row)
    return sorted(groups.values(), key=len, reverse=True)


def _centred(gram: Matrix) -> Matrix:
    """Cosines after the mean vector is taken away. Without this, what all entries share forms one giant group."""
    centred = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    lengths = np.sqrt(np.maximum(centred.diagonal(), 1e-6))
    # Rounded, so that the last bits of one machine's arithmetic do not decide a tie.
    return np.asarray(np.round(centred / lengths / lengths[:, None], 5), np.float32)


def _average_linkage(similarity: Matrix, count: int) -> np.ndarray:
    size = len(similarity)
    most = min(size - 1, math.ceil(_LARGEST_SHARE * size / count))
    links, sizes, labels = similarity.copy(), np.ones(size), np.arange(size)
    np.fill_diagonal(links, -np.inf)
    for _ in range(size - count):
        kept, merged = divmod(int(links.argmax()), size)
        if links[kept, merged] == -np.inf:
            break
        row = (links[kept] * sizes[kept] + links[merged] * sizes[merged]) / (sizes[kept] + sizes[merged])
        sizes[kept] += sizes[merged]
        row[sizes + sizes[kept] > most] = -np.inf
        links[kept] = links[:, kept] = row
        links[merged] = links[:, merged] = -np.inf
        labels[labels == merged] = kept
    return np.unique(labels, return_inverse=True)[1]


def _refined(similarity: Matrix, labels: np.ndarray) -> np.ndarray:
    """Linkage never takes a merge back. Here each document may move to the group that suits it best."""
    others = similarity - np.diag(similarity.diagonal())
    count = labels.max() + 1
    most = min(len(labels) - 1, math.ceil(_LARGEST_SHARE * len(labels) / count))
    for _ in range(3):
        for index, own in enumerate(labels):
            sizes = np.bincount(labels, minlength=count) - (np.arange(count) == own)
            fit = np.bincount(labels, others[index], count) / np.sqrt(np.maximum(sizes, 1))
            fit[(sizes >= most) & (np.arange(count) != own)] = -np.inf
            if fit.max() > max(fit[own], 0) + 1e-4:
                labels[index] = fit.argmax()
    return labels


def _nearest(spaces: Sequence[Vectors], rows: Rows, placed: dict[int, int]) -> list[int]:
    labels = sorted(set(placed.values()))
    members = [[row for row, own in placed.items() if own == label] for label in labels]
    scores = theme_scores(spaces, rows, [Known(group, group[0]) for group in members])
    room = np.full(len(labels), math.ceil(_LARGEST_SHARE * len(rows) / len(labels)))
    chosen = []
    for fit in scores:
        best = int(np.where(room > 0, fit, -np.inf).argmax())
        room[best] -= 1
        chosen.append(labels[best])
    return chosen
