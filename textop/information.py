"""Mutual information between columns of features and a goal, in nats. Sparse stays sparse.

Numbers are cut into ten bins of equal width, each closed on the right, and the first on both sides.
A goal is given as codes: whole numbers from 0, one a row.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textop.features import Matrix

BINS = 10


@dataclass(frozen=True, eq=False)
class Bins:
    """The bin of every cell of a matrix.

    >>> bins = Bins.of(np.array([[0.0], [1.0], [5.0], [10.0]]))
    >>> bins.codes(0).tolist()
    [0, 0, 4, 9]
    >>> bins.totals(np.array([1, 2, 4, 8]))[0, [0, 4, 9]].tolist()
    [3.0, 4.0, 8.0]
    """

    low: np.ndarray
    high: np.ndarray
    base: np.ndarray
    """Each column's bin nearest to zero. Its rows are the ones that `members` leaves out."""
    members: csr_array
    """Rows × (columns · BINS): 1 where a row is in that bin of that column."""

    @classmethod
    def of(cls, matrix: Matrix) -> Bins:
        cells = csr_array(matrix)
        height, width = cells.shape
        columns, values = cells.indices, cells.data.astype(np.float64)
        has_zero = np.bincount(columns, minlength=width) < max(height, 1)
        low, high = np.where(has_zero, 0, np.inf), np.where(has_zero, 0, -np.inf)
        np.minimum.at(low, columns, values)
        np.maximum.at(high, columns, values)
        step = (high - low) / BINS
        base = _cut(np.zeros(width), low, step)
        codes = _cut(values, low.take(columns), step.take(columns))
        kept = codes != base.take(columns)
        places = columns[kept].astype(np.int64) * BINS + codes[kept]
        offsets = np.append(0, np.cumsum(kept)).take(cells.indptr)
        members = csr_array(
            (np.ones(len(places), np.int32), places, offsets), (height, width * BINS)
        )
        return cls(low, high, base, members)

    def edges(self, column: int) -> np.ndarray:
        """The eleven numbers that bound a column's bins."""
        return np.linspace(self.low[column], self.high[column], BINS + 1)

    def codes(self, column: int) -> np.ndarray:
        """Each row's bin in one column."""
        own = self.members[:, column * BINS : (column + 1) * BINS].tocoo()
        codes = np.full(own.shape[0], self.base[column])
        codes[own.row] = own.col
        return codes

    def combinations(self) -> np.ndarray:
        """A code for each row, shared by the rows that are in the same bin of every column."""
        hashes = np.random.default_rng(0).integers(2**48, size=self.members.shape[1])
        return np.unique(self.members @ hashes, return_inverse=True)[1]

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Columns × bins: the number of rows in each, or the sum of their weights."""
        weights = np.ones(self.members.shape[0]) if weights is None else np.asarray(weights, float)
        totals = (weights @ self.members).reshape(-1, BINS)
        totals[np.arange(len(totals)), self.base] = weights.sum() - totals.sum(axis=1)
        return totals

    def information(self, goal: np.ndarray) -> np.ndarray:
        """Each column's mutual information with the goal."""
        height, width = len(goal), len(self.base)
        in_class = np.bincount(goal)
        indicator = (np.ones(height, np.int32), (goal, np.arange(height)))
        joint = csr_array(indicator, (len(in_class), height)) @ self.members
        columns = joint.indices // BINS
        inside = np.bincount(columns, _n_log_n(joint.data), width)
        # A base bin holds all of each class but the rows that are in the column's other bins.
        taken = csr_array((joint.data, columns, joint.indptr), (len(in_class), width), copy=True)
        taken.sum_duplicates()
        whole = np.repeat(in_class, np.diff(taken.indptr))
        base = np.bincount(taken.indices, _n_log_n(whole - taken.data) - _n_log_n(whole), width)
        by_bin = _n_log_n(self.totals()).sum(axis=1)
        return _tidy((inside + base - by_bin + _n_log_n(height)) / max(height, 1))

    def entropies(self) -> np.ndarray:
        """Each column's information with itself."""
        height = self.members.shape[0]
        return _tidy((_n_log_n(height) - _n_log_n(self.totals()).sum(axis=1)) / max(height, 1))


def bin_numbers(numbers: np.ndarray) -> np.ndarray:
    """Codes for a continuous goal, which has no missing value."""
    numbers = np.asarray(numbers, np.float64)
    return _cut(numbers, numbers.min(), np.ptp(numbers) / BINS)


def entropy(codes: np.ndarray) -> float:
    counts = np.unique(codes, return_counts=True)[1]
    return float(_tidy((_n_log_n(len(codes)) - _n_log_n(counts).sum()) / max(len(codes), 1)))


def shared_information(codes: np.ndarray, goal: np.ndarray) -> float:
    """The mutual information of one field that is already codes, such as a category."""
    pairs = codes.astype(np.int64) * (int(goal.max(initial=0)) + 1) + goal
    return float(_tidy(entropy(codes) + entropy(goal) - entropy(pairs)))


def _cut(values: np.ndarray, low: np.ndarray | float, step: np.ndarray | float) -> np.ndarray:
    step = np.where(step > 0, step, 1)
    nearest_edge = np.clip(np.rint((values - low) / step), 0, BINS)
    # Division rounds, so which side of the edge a value falls on is settled by comparing.
    codes = nearest_edge - (values <= low + nearest_edge * step)
    return np.clip(codes, 0, BINS - 1).astype(np.int64)


def _n_log_n(counts: np.ndarray | int) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


def _tidy(information: np.ndarray | float) -> np.ndarray:
    """Rounding must not rank columns that tell nothing."""
    return np.where(information > 1e-13, information, 0.0)
