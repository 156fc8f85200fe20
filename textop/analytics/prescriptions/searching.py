"""The search for each row's best settings. It needs only scores, so it suits every learner."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

import numpy as np

from textop.analytics.prescriptions.levers import Dial, Lever

_POINTS = 21  # across a number's range
_COARSE_POINTS, _MOST_COMBINATIONS = (11, 7, 5, 3), 256
_SWEEPS = 4
_ZOOMS, _ZOOM = 2, 5

Merit = Callable[[np.ndarray], np.ndarray]
"""From settings, as rows × levers, to a number for each row. Higher is better."""


def best_settings(
    levers: Sequence[Lever], own: np.ndarray, merit: Merit
) -> tuple[np.ndarray, np.ndarray]:
    """Rows × levers, and their merits. `own` is NaN where a row's value is not allowed.

    A coarse grid over all levers, then one lever at a time, then closer looks at each number.
    Only a strictly better merit moves a lever, so one that makes no difference stays.
    """
    start = np.where(np.isnan(own), [lever.grid(2)[0] for lever in levers], own)
    settings, merits = start.copy(), merit(start).copy()

    def attempt(moved: int | slice, options: np.ndarray, keeps: np.ufunc = np.greater) -> None:
        """An option is a setting for all rows, or one for each."""
        for option in options:
            tried = settings.copy()
            tried[:, moved] = option
            kept = keeps(found := merit(tried), merits)
            settings[kept], merits[kept] = tried[kept], found[kept]

    if len(levers) > 1:
        attempt(slice(None), _joint_grid(levers))
    for _ in range(_SWEEPS if len(levers) > 1 else 1):
        before = merits.copy()
        for at, lever in enumerate(levers):
            attempt(at, lever.grid(_POINTS))
        if not (merits > before).any():
            break
    for zoom, (at, lever) in product(range(1, _ZOOMS + 1), enumerate(levers)):
        if isinstance(lever, Dial):
            step = (lever.high - lever.low) / (_POINTS - 1) / _ZOOM**zoom
            offsets = step * np.setdiff1d(np.arange(1 - _ZOOM, _ZOOM), 0)
            attempt(at, lever.allowed(settings[:, at] + offsets[:, None]))
    for at in range(len(levers)):  # the joint grid may have moved a lever for nothing
        attempt(at, start[None, :, at], np.greater_equal)
    return settings, merits


def _joint_grid(levers: Sequence[Lever]) -> np.ndarray:
    """Combinations × levers: the finest grid that is small enough, or none."""
    for points in _COARSE_POINTS:
        grids = [lever.grid(points) for lever in levers]
        if prod(map(len, grids)) <= _MOST_COMBINATIONS:
            return np.array(list(product(*grids)))
    return np.zeros((0, len(levers)))
