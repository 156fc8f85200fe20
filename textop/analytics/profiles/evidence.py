"""How much a set of rows proves, when some rows may be near copies of others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from textop.analytics.outcome import Outcome, one_hot

_TILTS = np.geomspace(0.02, 50, 80)
_RANKS = 200
_STOCK_SHARE, _STOCK_ROWS = 0.02, 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows in groups, and how far the rows of a group repeat one another's goal."""

    groups: np.ndarray
    likeness: np.ndarray
    """For each row, from 0 (its group's goals are independent) to 1 (they are all the same)."""

    @classmethod
    def of(cls, groups: np.ndarray, outcome: Outcome, *, may_split: bool = True) -> Evidence:
        groups = np.unique(groups, return_inverse=True)[1]
        sizes = np.bincount(groups)
        values = outcome.values if outcome.is_share else ranks(outcome.column(0))[:, None]
        squares, sums = (values * values).sum(axis=1), one_hot(groups).T @ values
        scatter = np.bincount(groups, squares) - (sums * sums).sum(axis=1) / sizes
        variance = squares.mean() - np.square(values.sum(axis=0) / len(groups)).sum()
        within = scatter / np.maximum(sizes - 1, 1) / variance
        # Pooled over groups of about one size, so that no row's weight follows its own goal.
        bands = np.ceil(np.log2(sizes)).astype(int)
        pooled = np.bincount(bands, within) / np.maximum(np.bincount(bands), 1)
        likeness = np.clip(1 - pooled, 0, 1)[bands]
        # Many rows with one text and differing goals are a stock phrase, and no copies.
        is_stock = (sizes >= max(_STOCK_ROWS, _STOCK_SHARE * len(groups))) & (within > 1e-9)
        apart = len(sizes) + np.arange(len(groups))
        return cls(np.where(is_stock[groups] & may_split, apart, groups), likeness[groups])

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """What each of these rows is worth among them: ten exact copies count as one row."""
        groups = self.groups[rows]
        return np.asarray(1 / (1 + (np.bincount(groups)[groups] - 1) * self.likeness[rows]))

    def halve(self, seed: int) -> np.ndarray:
        """Whether each row is in the half that is set aside. A group stays whole."""
        groups = np.unique(self.groups, return_inverse=True)[1]
        sizes = np.bincount(groups)
        order = np.lexsort([np.random.default_rng(seed).random(len(sizes)), sizes])
        return np.asarray(np.argsort(order)[groups] % 2 == 0)

    def chance(self, goal: np.ndarray, rows: np.ndarray, among: np.ndarray) -> float:
        """At most how often as many rows drawn from `among` would rank as high as `rows` do.

        This is Chernoff's bound, which unlike a z-test holds for rare classes and long tails.
        """
        if not len(rows):
            return 1.0
        scores = np.zeros(len(goal))
        scores[among] = ranks(goal[among])
        weights = self.weights(rows)
        mean = np.average(scores[rows], weights=weights)
        levels, codes = np.unique(scores[among], return_inverse=True)
        shares = np.bincount(codes, self.weights(among))
        bounds = logsumexp(_TILTS[:, None] * (levels - mean), b=shares / shares.sum(), axis=1)
        return float(np.exp(weights.sum() * min(bounds.min(), 0)))


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among them, from 0 to 1, in at most `_RANKS` steps."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    places = (np.cumsum(counts) - counts / 2) / len(values)
    return np.asarray(np.round(places * _RANKS) / _RANKS)[codes]
