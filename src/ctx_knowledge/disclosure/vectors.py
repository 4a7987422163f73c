"""Entries as vectors, for telling which belong together."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ctx_knowledge.project.locate import Project
from ctx_knowledge.recall.terms import term_counts

Matrix = NDArray[Any]
Rows = Sequence[int]
_TITLE_WEIGHT = 3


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

    def __init__(self, documents: Sequence[tuple[str, str]]) -> None:
        columns: dict[str, int] = {}
        self._columns, counts = [], []
        for title, body in documents:
            terms = term_counts(body)
            terms.update({term: count * _TITLE_WEIGHT for term, count in term_counts(title).items()})
            self._columns.append(np.array([columns.setdefault(term, len(columns)) for term in terms], np.int32))
            counts.append(np.array(list(terms.values()), np.float32))
        self._width = len(columns)
        frequency = np.bincount(np.concatenate(self._columns), minlength=self._width)
        rarity = np.log((1 + len(documents)) / frequency).astype(np.float32) + 0.1
        self._values = [unit((1 + np.log(row)) * rarity[used]) for row, used in zip(counts, self._columns, strict=True)]

    def total(self, rows: Rows) -> Matrix:
        total = np.zeros(self._width, np.float32)
        for row in rows:
            total[self._columns[row]] += self._values[row]
        return total

    def dot(self, rows: Rows, others: Matrix) -> Matrix:
        by_term = np.ascontiguousarray(others.T)
        return np.array([self._values[row] @ by_term[self._columns[row]] for row in rows], np.float32)

    def gram(self, rows: Rows) -> Matrix:
        # A term in one document only adds nothing off the diagonal, and most terms are such.
        frequency = np.bincount(np.concatenate([self._columns[row] for row in rows]), minlength=self._width)
        shared = frequency > 1
        position = np.cumsum(shared) - 1
        dense = np.zeros((len(rows), int(shared.sum())), np.float32)
        for index, row in enumerate(rows):
            kept = shared[self._columns[row]]
            dense[index, position[self._columns[row][kept]]] = self._values[row][kept]
        gram = dense @ dense.T
        np.fill_diagonal(gram, 1)
        return gram


class DenseVectors:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix

    def total(self, rows: Rows) -> Matrix:
        return np.asarray(self._matrix[list(rows)].sum(axis=0))

    def dot(self, rows: Rows, others: Matrix) -> Matrix:
        return self._matrix[list(rows)] @ others.T

    def gram(self, rows: Rows) -> Matrix:
        return self.dot(rows, self._matrix[list(rows)])


def spaces_for(project: Project, documents: Sequence[tuple[str, str]]) -> list[Vectors]:
    """By words, and with the `semantic` setting by meaning too."""
    if not project.settings.semantic:
        return [WordVectors(documents)]
    from ctx_knowledge.recall.meaning import document_vectors

    return [WordVectors(documents), DenseVectors(document_vectors(project, documents))]


def unit(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
