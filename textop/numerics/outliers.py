"""Numbers that lie so far from all others that they are most likely typing errors."""

import numpy as np

_TAIL = 0.05  # the most of the rows, at either end, that can be outliers
_GAP = 4  # an outlier is this many times as far from the median as the number before it


def usual_range(numbers: np.ndarray) -> tuple[float, float]:
    """The least and the greatest number that is no outlier. A long tail has no such gap.

    >>> usual_range(np.array([200, *range(2000, 2020), 20150]))
    (2000.0, 2019.0)
    """
    ordered = np.sort(numbers[~np.isnan(numbers)])
    if len(ordered) < 10:
        return (float(ordered[0]), float(ordered[-1])) if len(ordered) else (0.0, 0.0)
    tail, centre = max(int(_TAIL * len(ordered)), 2), np.median(ordered)
    spread = ordered[-tail - 1] - ordered[tail]

    def end(outward: np.ndarray) -> float:
        reach = np.maximum(abs(outward - centre), spread / 2)
        # Where nearly all rows have one value, the first that differ set the scale.
        is_gap = (reach[1:] > _GAP * reach[:-1]) & (spread > 0 or np.cumsum(reach[:-1] > 0) >= 5)
        return float(outward[is_gap.argmax() if is_gap.any() else -1])

    return end(ordered[tail::-1]), end(ordered[-tail - 1 :])
