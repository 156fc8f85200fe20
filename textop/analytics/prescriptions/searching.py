"""The search for each row's best settings. It needs only scores, so it suits every learner."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

import numpy as np

from textop.analytics.prescriptions.levers import Dial, Lever

_POINTS = 21  # across a number's range
_COARSE_POINTS, _MOST_COMBINATIONS = (11, 7, 5, 3), 256
_SWEEPS = 4
_ZOOMS, _ZOOM = 2, 5
_VARIANTS = 32_768  # scored at a time

Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From rows, and settings × levers for them, to numbers of which the highest is best."""


def best_settings(
    levers: Sequence[Lever], own: np.ndarray, merit: Merit
) -> tuple[np.ndarray, np.ndarray]:
    """Rows × levers, and their merits. `own` is NaN where a row's value is not allowed.

    A coarse grid over all levers, then one lever at a time, then closer looks at each number.
    Only a strictly better merit moves a lever, so one that makes no difference stays.
    """
    everyone = np.arange(len(own))
    start = np.where(np.isnan(own), [lever.grid(2)[0] for lever in levers], own)
    settings, merits = start.copy(), merit(everyone, start)

    def attempt(rows: np.ndarray, moved: list[int], options: np.ndarray) -> None:
        """`options` is rows × options × moved levers."""
        count = options.shape[1]
        for part in np.array_split(np.arange(len(rows)), len(rows) * count // _VARIANTS + 1):
            at = rows[part]
            tried = np.repeat(settings[at, None], count, axis=1)
            tried[:, :, moved] = options[part]
            found = merit(np.repeat(at, count), tried.reshape(-1, len(levers))).reshape(-1, count)
            better = np.flatnonzero(found.max(axis=1) > merits[at])
            best = found.argmax(axis=1)[better]
            settings[at[better]], merits[at[better]] = tried[better, best], found[better, best]

    def for_each(rows: np.ndarray, options: np.ndarray) -> np.ndarray:
        return np.broadcast_to(options, (len(rows), *options.shape))

    if len(levers) > 1 and len(grid := _joint_grid(levers)):
        attempt(everyone, list(range(len(levers))), for_each(everyone, grid))
    rows = everyone
    for _ in range(_SWEEPS if len(levers) > 1 else 1):
        before = merits[rows]
        for at, lever in enumerate(levers):
            attempt(rows, [at], for_each(rows, lever.grid(_POINTS)[:, None]))
        rows = rows[merits[rows] > before]
    for zoom, (at, lever) in product(range(1, _ZOOMS + 1), enumerate(levers)):
        if isinstance(lever, Dial):
            step = (lever.high - lever.low) / (_POINTS - 1) / _ZOOM**zoom
            offsets = step * np.setdiff1d(np.arange(1 - _ZOOM, _ZOOM), 0)
            attempt(everyone, [at], lever.allowed(settings[:, [at]] + offsets)[:, :, None])
    for at in range(len(levers)):  # the joint grid may have moved a lever for nothing
        tried = settings.copy()
        tried[:, at] = start[:, at]
        as_good = (found := merit(everyone, tried)) >= merits
        settings[as_good], merits[as_good] = tried[as_good], found[as_good]
    return settings, merits


def _joint_grid(levers: Sequence[Lever]) -> np.ndarray:
    """Combinations × levers: the finest grid that is small enough, or none."""
    for points in _COARSE_POINTS:
        grids = [lever.grid(points) for lever in levers]
        if prod(map(len, grids)) <= _MOST_COMBINATIONS:
            return np.array(list(product(*grids)))
    return np.zeros((0, len(levers)))
