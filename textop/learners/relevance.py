"""How much each column of a sparse block says about the goal."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textop.features import Block
from textop.learners.examples import Examples
from textop.numerics.information import quantile_bins

MOST_WEIGHTS = 3_500_000  # of one projection: 14 MB in the file
_WIDE = 100
_PRIOR_ROWS = 3  # imagined typical rows, so that a term seen once doesn't look decisive
_FAINT = 0.3  # of the typical divergence; such columns hold most entries and little information


class Relevance(NamedTuple):
    divergence: np.ndarray
    """How far the goal in the rows that hold a column is from the goal in all rows, in nats."""
    rows: np.ndarray

    @property
    def gain(self) -> np.ndarray:
        return self.divergence * self.rows


def is_wide(block: Block) -> bool:
    """Whether it is like a vocabulary, in which no one column matters much."""
    return block.is_sparse and block.width > _WIDE


def relevances(examples: Examples) -> dict[int, Relevance]:
    """By the position of each sparse block. A number is cut into fifths."""
    classes = examples.goal if examples.class_count else quantile_bins(examples.goal, 5)
    count = len(classes)
    ones, rows = np.ones(count, np.float32), np.arange(count, dtype=np.int32)
    members = csr_array((ones, (classes.astype(np.int32), rows)))
    shares = members.sum(axis=1).astype(np.float64) / count
    return {
        at: _relevance(members @ block.values.astype(bool), shares)
        for at, block in enumerate(examples.blocks)
        if block.is_sparse
    }


def _relevance(counts: csr_array, shares: np.ndarray) -> Relevance:
    """From classes × columns. The classes that a column never meets are summed as one."""
    cells, width = counts.tocoo(), counts.shape[1]
    rows = np.bincount(cells.col, cells.data, width)
    expected = shares[cells.row]
    seen = (cells.data + _PRIOR_ROWS * expected) / (rows + _PRIOR_ROWS)[cells.col]
    shrink = _PRIOR_ROWS / (rows + _PRIOR_ROWS)
    unmet = (1 - np.bincount(cells.col, expected, width)) * shrink * np.log(shrink)
    divergence = np.bincount(cells.col, seen * np.log(seen / expected), width) + unmet
    return Relevance(divergence.clip(1e-12), rows)


def column_weights(examples: Examples, outputs: int, power: float = 0) -> dict[int, np.ndarray]:
    """Factors for a `Design`, which leave few enough columns for `outputs` weights each.

    A `power` favours telling columns by that power of their divergence, and drops faint ones.
    """
    room = MOST_WEIGHTS // max(outputs, 1)
    sparse_width = sum(block.width for block in examples.blocks if block.is_sparse)
    if sparse_width <= (0 if power else room):
        return {}
    found = relevances(examples)
    divergence, rows = (np.concatenate(each) for each in zip(*found.values(), strict=True))
    # Each block counts alike, however many entries it has.
    presence = np.concatenate([own.rows / max(own.rows.sum(), 1) for own in found.values()])
    if not presence.any():
        return {}
    relative = divergence / np.average(divergence, weights=presence)
    factors = relative**power * (relative >= (_FAINT if power else 0))
    factors[np.argsort(-divergence * rows * (factors > 0), kind="stable")[room:]] = 0
    ends = np.cumsum([len(own.rows) for own in found.values()])
    return dict(zip(found, np.split(factors, ends[:-1]), strict=True))
