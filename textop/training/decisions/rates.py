"""The cuts that held-out rows support, with a margin for the luck of those rows."""

from typing import NamedTuple

import numpy as np

from textop.training.metrics import ranked

# In standard errors. The strictest cuts get more, since one of so many is apt to look good by luck.
_MARGIN, _STRICT_MARGIN = 1.4, 2.2
_LEAST_ROWS = 10  # that a rate may rest on


class Curve(NamedTuple):
    """One entry for each possible cut, from the strictest. A row at or above it is flagged."""

    cuts: np.ndarray
    shares: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    safe_precision: np.ndarray
    safe_recall: np.ndarray

    @classmethod
    def of(
        cls, is_hit: np.ndarray, scores: np.ndarray, counts: np.ndarray, groups: np.ndarray
    ) -> "Curve":
        scores = scores.astype(np.float32)  # as the graph compares them
        distinct = np.unique(scores)[::-1]
        midway = np.append(distinct[1:] + (distinct[:-1] - distinct[1:]) / 2, np.float32(0))
        cuts = np.where(midway > np.append(distinct[1:], -1), midway, distinct)
        # Related rows err together, and unequal weights lean on few rows: both tell less.
        _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        (misses, hits), (miss_squares, hit_squares) = (
            ranked(is_hit, scores, own).cumsum(axis=1)
            for own in (counts, counts**2 * np.sqrt(sizes[members]))
        )
        flagged, total = misses + hits, hits[-1] or 1
        precision, recall = hits / flagged, hits / total
        margins = np.interp(recall, [0, 1], [_STRICT_MARGIN, _MARGIN])
        return cls(
            cuts,
            flagged / flagged[-1],
            precision,
            recall,
            _lower_bound(precision, flagged**2 / (miss_squares + hit_squares), margins),
            _lower_bound(recall, hits[-1] ** 2 / (hit_squares[-1] or 1), _MARGIN),
        )

    def for_precision(self, wanted: float) -> int | None:
        """The cut that finds most, and of those the strictest."""
        enough = np.flatnonzero(self.safe_precision >= wanted)
        return int(enough[self.recall[enough].argmax()]) if len(enough) else None

    def for_recall(self, wanted: float) -> int | None:
        """The strictest cut that finds enough."""
        enough = np.flatnonzero(self.safe_recall >= wanted)
        return int(enough[0]) if len(enough) else None


def _lower_bound(rate: np.ndarray, rows: np.ndarray, z: np.ndarray | float) -> np.ndarray:
    """Wilson's."""
    spread = z * np.sqrt(rows * rate * (1 - rate) + z**2 / 4)
    bound = (rows * rate + z**2 / 2 - spread) / (rows + z**2)
    return np.asarray(bound * (rows >= _LEAST_ROWS - 1e-9))
