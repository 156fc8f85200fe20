"""The rows that a learner learns from, and how they are split without parting a group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textop.features import Block
from textop.numerics.information import quantile_bins

_ENOUGH_TO_TUNE = 1500  # held-out rows; further splits cost more than they tell
_MOST_COPIES, _FEW_COPIES = 3, 5000  # of a row on average; and in all, which is always allowed


@dataclass(frozen=True)
class Examples:
    """Features with their goal."""

    blocks: Sequence[Block]
    goal: np.ndarray
    """A number with mean 0 and deviation 1, or each row's class from 0."""
    class_count: int
    """0 for a number; else at least 2."""
    groups: np.ndarray
    """Rows with the same number must stay on the same side of any split."""
    seed: int = 0
    labels: np.ndarray | None = None
    """Rows × labels, for a learner that `takes_labels`. `goal` is then each row's rarest."""

    def __len__(self) -> int:
        return len(self.goal)

    @property
    def targets(self) -> np.ndarray:
        """What a perfect predictor would give: the number as a column, or 1 for the row's class."""
        if self.labels is not None:
            return self.labels.astype(np.float32)
        if not self.class_count:
            return self.goal.astype(np.float32).reshape(-1, 1)
        return np.eye(self.class_count, dtype=np.float32)[self.goal]

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of the rows, a little above 0 for one that they lack."""
        counts = np.bincount(self.goal, minlength=self.class_count) + 0.5
        return counts / counts.sum()

    def take(self, rows: np.ndarray) -> Examples:
        """Some of the rows. They may lack a class."""
        blocks = [replace(block, values=block.values[rows]) for block in self.blocks]
        labels = None if self.labels is None else self.labels[rows]
        return replace(
            self, blocks=blocks, goal=self.goal[rows], groups=self.groups[rows], labels=labels
        )

    def repeated(self, weights: np.ndarray) -> Examples:
        """Each row as often as its weight says, which suits every learner. Copies share a group.

        Fractions are carried from row to row within a class, so each class keeps its weight.
        """
        most = max(_MOST_COPIES * len(self), _FEW_COPIES)
        order = np.argsort(self.goal, kind="stable")
        ends = np.round(weights[order].cumsum() / max(weights.min(), weights.sum() / most))
        counts = np.diff(ends, prepend=0).astype(int)
        if self.class_count:  # none may vanish
            firsts = np.unique(self.goal[order], return_index=True)[1]
            counts[firsts] += np.add.reduceat(counts, firsts) == 0
        return self.take(np.sort(np.repeat(order, counts)))

    def splits(self, count: int = 5) -> np.ndarray:
        """Rows × folds, true where the fold holds the row out. Each row is held out once."""
        folds = assign_folds(self.groups, self.goal, count, self.seed)
        return folds.reshape(-1, 1) == np.unique(folds)

    def tuning_splits(self) -> np.ndarray:
        """As few of `splits` as hold out enough rows to choose a setting."""
        splits = self.splits()
        return splits[:, : 1 + np.searchsorted(splits.sum(0).cumsum(), _ENOUGH_TO_TUNE)]


def assign_folds(groups: np.ndarray, goal: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold, of at most `count`: groups whole, and folds alike in size and in goal.

    A single group can't be kept whole, so its rows are dealt one by one.
    """
    _, firsts, members, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) == 1 < len(groups):
        return assign_folds(np.arange(len(groups)), goal, count, seed)
    random = np.random.default_rng(seed)
    strata = goal[firsts]
    if strata.dtype.kind == "f":
        strata = quantile_bins(strata, 8)
    # Large groups go first, each to the smallest fold so far; small ones then even the folds out.
    is_large = sizes * count * 10 > len(groups)
    order = np.lexsort([random.random(len(sizes)), strata, -sizes * is_large])
    folds, filled = np.empty(len(sizes), np.int64), [0] * min(count, len(sizes))
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        folds[group] = smallest = filled.index(min(filled))
        filled[smallest] += size
    return random.permutation(len(filled))[folds][members]
