"""Entries as vectors, for telling which belong together.

A row is a document's number. A space is one way to give each document a vector: by its words, or by its meaning.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.terms import term_counts

Matrix = NDArray[Any]
Rows = Sequence[int]
# A word in a title counts as this many in a body.
_TITLE_WEIGHT = 3
# Keeps a term that every document has from counting for nothing at all.
_LEAST_RARITY = 0.1


class Document(NamedTuple):
    """An entry's title and body, or a theme's name and gist."""

    title: str
    body: str


class Vectors(Protocol):
    """One unit vector a document."""

    def total(self, rows: Rows) -> Matrix:
        """The sum of these documents' vectors."""

    def dot(self, rows: Rows, others: Matrix) -> Matrix:
        """Each of these documents times each row of `others`."""

    def gram(self, rows: Rows) -> Matrix:
        """These documents times each other."""


class WordVectors:
    """Sublinear TF-IDF over stems, kept sparse: a dense matrix of 10,000 entries would take gigabytes."""

    def __init__(self, documents: Sequence[Document]) -> None:
        column_of: dict[str, int] = {}
        # For each document, the columns of its terms, and in `_values` their weights.
        self._columns: list[Matrix] = []
        counts: list[Matrix] = []
        for document in documents:
            terms = _weighted_terms(document)
            columns = [column_of.setdefault(term, len(column_of)) for term in terms]
            self._columns.append(np.array(columns, np.int32))
            counts.append(np.array(list(terms.values()), np.float32))
        self._width = len(column_of)
        frequency = np.bincount(np.concatenate(self._columns), minlength=self._width)
        rarity = np.log((1 + len(documents)) / frequency).astype(np.float32) + _LEAST_RARITY

        self._values: list[Matrix] = []
        for its_counts, its_columns in zip(counts, self._columns, strict=True):
            weights = (1 + np.log(its_counts)) * rarity[its_columns]
            self._values.append(unit(weights))

    def total(self, rows: Rows) -> Matrix:
        total = np.zeros(self._width, np.float32)
        for row in rows:
            total[self._columns[row]] += self._values[row]
        return total

    def dot(self, rows: Rows, others: Matrix) -> Matrix:
        by_term = np.ascontiguousarray(others.T)
        return np.array([self._values[row] @ by_term[self._columns[row]] for row in rows], np.float32)

    def gram(self, rows: Rows) -> Matrix:
        # Most terms are in one document only. They add nothing off the diagonal, so they get no column here.
        all_columns = np.concatenate([self._columns[row] for row in rows])
        frequency = np.bincount(all_columns, minlength=self._width)
        shared = frequency > 1
        position = np.cumsum(shared) - 1

        dense = np.zeros((len(rows), int(shared.sum())), np.float32)
        for index, row in enumerate(rows):
            columns = self._columns[row]
            kept = shared[columns]
            dense[index, position[columns[kept]]] = self._values[row][kept]
        gram = dense @ dense.T
        np.fill_diagonal(gram, 1)
        return gram


class DenseVectors:
    """The vectors of a language model, which place documents by meaning."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix

    def total(self, rows: Rows) -> Matrix:
        return np.asarray(self._matrix[list(rows)].sum(axis=0))

    def dot(self, rows: Rows, others: Matrix) -> Matrix:
        return self._matrix[list(rows)] @ others.T

    def gram(self, rows: Rows) -> Matrix:
        return self.dot(rows, self._matrix[list(rows)])


def spaces_for(project: Project, documents: Sequence[Document]) -> list[Vectors]:
    """The documents' vectors by their words and, with the `semantic` setting, by their meaning too."""
    if not project.settings.semantic:
        return [WordVectors(documents)]
    from ctx_knowledge.recall.meaning import document_vectors

    return [WordVectors(documents), DenseVectors(document_vectors(project, documents))]


def _weighted_terms(document: Document) -> Counter[str]:
    terms = term_counts(document.body)
    for term, count in term_counts(document.title).items():
        terms[term] += _TITLE_WEIGHT * count
    return terms


def unit(vectors: Matrix) -> Matrix:
    """Each vector scaled to a length of one. One of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
