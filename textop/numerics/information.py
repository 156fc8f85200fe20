"""Mutual information between columns of features and a goal, in nats. Sparse stays sparse.

Everything is given as codes: whole numbers from 0, one a row.
"""

import numpy as np
from scipy.sparse import csr_array

BINS = 10


def quantile_bins(numbers: np.ndarray, count: int = BINS) -> np.ndarray:
    """Up to `count` bins with about equal numbers of rows. Equal numbers share one.

    >>> quantile_bins(np.array([1, 2, 3, 9999]), 2).tolist()
    [0, 0, 1, 1]
    """
    _, codes, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    if len(counts) <= count:
        return codes
    middles = (np.cumsum(counts) - counts / 2) / len(numbers)
    return np.unique((middles * count).astype(int), return_inverse=True)[1][codes]


def width_bins(numbers: np.ndarray) -> np.ndarray:
    """Ten bins of equal width, each closed on the right, and the first on both sides."""
    low, step = numbers.min(), np.ptp(numbers) / BINS or 1
    nearest_edge = np.clip(np.rint((numbers - low) / step), 0, BINS)
    # Division rounds, so which side of the edge a value falls on is settled by comparing.
    codes = nearest_edge - (numbers <= low + nearest_edge * step)
    return np.asarray(np.clip(codes, 0, BINS - 1), np.int64)


BINNINGS = {"quantile": quantile_bins, "width": width_bins}


def binned(matrix: np.ndarray | csr_array) -> csr_array:
    """Codes for each column: its quantile bins if it is dense, else its counts up to nine."""
    if isinstance(matrix, np.ndarray):
        return csr_array(np.column_stack([quantile_bins(column) for column in matrix.T]))
    codes = csr_array(matrix, copy=True)
    codes.data = np.ceil(abs(codes.data)).clip(0, BINS - 1)
    return codes


def column_information(codes: csr_array, goal: np.ndarray) -> np.ndarray:
    """Each column's mutual information with the goal. Its codes are below BINS."""
    cells, (height, width) = csr_array(codes).tocoo(), codes.shape
    cells.eliminate_zeros()
    in_class, places = np.bincount(goal), cells.col.astype(np.int64) * BINS + cells.data.astype(int)
    ones, classes = np.ones(cells.nnz), goal[cells.row]
    joint = csr_array((ones, (classes, places)), (len(in_class), width * BINS))
    inside = np.bincount(joint.indices // BINS, _n_log_n(joint.data), width)
    # A column's zeros are all of each class but the rows that are in its other bins.
    taken = csr_array((ones, (classes, cells.col)), (len(in_class), width))
    whole = np.repeat(in_class, np.diff(taken.indptr))
    zeros = np.bincount(taken.indices, _n_log_n(whole - taken.data) - _n_log_n(whole), width)
    totals = np.bincount(places, minlength=width * BINS).reshape(width, BINS)
    totals[:, 0] = height - totals.sum(axis=1)
    by_bin = _n_log_n(totals).sum(axis=1)
    return _tidy((inside + zeros - by_bin + _n_log_n(height)) / max(height, 1))


def entropy(codes: np.ndarray) -> float:
    counts = np.unique(codes, return_counts=True)[1]
    return float(_tidy((_n_log_n(len(codes)) - _n_log_n(counts).sum()) / max(len(codes), 1)))


def shared_information(codes: np.ndarray, goal: np.ndarray) -> float:
    """The mutual information of one field, with any number of codes."""
    pairs = codes.astype(np.int64) * (int(goal.max(initial=0)) + 1) + goal
    return float(_tidy(entropy(codes) + entropy(goal) - entropy(pairs)))


def _n_log_n(counts: np.ndarray | int) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


def _tidy(information: np.ndarray | float) -> np.ndarray:
    """Rounding must not rank columns that tell nothing."""
    return np.where(information > 1e-13, information, 0.0)
