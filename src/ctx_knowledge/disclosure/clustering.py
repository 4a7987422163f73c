"""Splitting documents into groups of fairly even size, given how alike each two of them are.

A document's label is the number of its group.
"""

import math

import numpy as np

from ctx_knowledge.disclosure.vectors import Matrix

# No group may be more than this many times the average size.
LARGEST_SHARE = 2.2
# A smaller gain may be rounding, and moves no document.
LEAST_GAIN = 1e-4
_REFINING_PASSES = 3


def cluster(similarity: Matrix, count: int) -> Matrix:
    """Each document's label, for about `count` groups."""
    labels = _average_linkage(similarity, count)
    return _refined(similarity, labels)


def centred(gram: Matrix) -> Matrix:
    """Cosines after the mean vector is taken away. Without this, what all entries share forms one giant group."""
    products = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    cosines = products / lengths / lengths[:, None]
    # Rounded, so that the last bits of one machine's arithmetic do not decide a tie.
    return np.asarray(np.round(cosines, 5), np.float32)


def _largest_group(size: int, count: int) -> int:
    return min(size - 1, math.ceil(LARGEST_SHARE * size / count))


def _average_linkage(similarity: Matrix, count: int) -> Matrix:
    """Join the two groups that are most alike on average, until `count` remain. Gives each document's label."""
    size = len(similarity)
    largest = _largest_group(size, count)
    labels = np.arange(size)
    sizes = np.ones(size)
    # How alike each two groups are. A pair that may not be joined has minus infinity.
    links = similarity.copy()
    np.fill_diagonal(links, -np.inf)

    for _ in range(size - count):
        kept, merged = divmod(int(links.argmax()), size)
        if links[kept, merged] == -np.inf:
            break

        joined = (links[kept] * sizes[kept] + links[merged] * sizes[merged]) / (sizes[kept] + sizes[merged])
        sizes[kept] += sizes[merged]
        joined[sizes + sizes[kept] > largest] = -np.inf
        links[kept] = links[:, kept] = joined
        links[merged] = links[:, merged] = -np.inf
        labels[labels == merged] = kept

    _, numbered_from_zero = np.unique(labels, return_inverse=True)
    return numbered_from_zero


def _refined(similarity: Matrix, labels: Matrix) -> Matrix:
    """Move each document to the group that suits it best, since joining groups never corrects an early mistake."""
    to_others = similarity - np.diag(similarity.diagonal())
    count = labels.max() + 1
    largest = _largest_group(len(labels), count)

    for _ in range(_REFINING_PASSES):
        for index, own in enumerate(labels):
            sizes = np.bincount(labels, minlength=count)
            sizes[own] -= 1
            fit = np.bincount(labels, weights=to_others[index], minlength=count) / np.sqrt(np.maximum(sizes, 1))

            is_full = sizes >= largest
            is_full[own] = False
            fit[is_full] = -np.inf
            if fit.max() > max(fit[own], 0) + LEAST_GAIN:
                labels[index] = fit.argmax()
    return labels
