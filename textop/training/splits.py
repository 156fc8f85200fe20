"""Which rows validation fits on, and which it holds out."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textop.datasets.dataset import Dataset
from textop.errors import DataError
from textop.learners.examples import assign_folds

MAX_FOLDS = 100
_PARTS = 5  # a holdout is one of this many
_FEW_ROWS = 1000  # a fifth of so few rows is too much a matter of luck
_MOST_LEFT_OUT = 1 / 3


class Split(NamedTuple):
    """Positions in a dataset."""

    seen: np.ndarray
    held: np.ndarray


def random_splits(data: Dataset, folds: int | None, seed: int, every_row: int) -> list[Split]:
    """A fifth of the rows held out, or each of `folds` parts in turn."""
    group_sizes = np.unique(data.groups, return_counts=True)[1]
    if folds is None:
        folds = every_row or _default_folds(group_sizes)
    elif folds > (group_count := len(group_sizes)):
        what = "rows" if group_count == len(data) else "groups of rows that must stay together"
        raise DataError(
            f"{folds} folds need {folds} {what}, and the table has {group_count}. Lower --folds."
        )
    assigned = assign_folds(data.groups, data.goal.values, _PARTS if folds == 1 else folds, seed)
    sizes = np.bincount(assigned)
    # A large group makes the parts uneven.
    chosen = [abs(sizes - len(data) / _PARTS).argmin()] if folds == 1 else range(len(sizes))
    return [Split(np.flatnonzero(assigned != at), np.flatnonzero(assigned == at)) for at in chosen]


def _default_folds(group_sizes: np.ndarray) -> int:
    rows = group_sizes.sum()
    if rows < _FEW_ROWS:
        return 3
    # Rows of one group err together, so a holdout would turn on which large groups it drew.
    # Two halves measure every row, for about the cost of a holdout.
    independent_rows = rows**2 / (group_sizes @ group_sizes)
    return 2 if independent_rows < _FEW_ROWS else 1


def latest_splits(times: np.ndarray, groups: np.ndarray, folds: int | None) -> list[Split]:
    """The latest fifth held out, or each of `folds` periods after the rows before it.

    Rows of one time stay together, and a missing time counts as the earliest. With no two times
    that differ, there is no split.
    """
    times = np.nan_to_num(times, nan=-np.inf, neginf=-np.inf)
    distinct, counts = np.unique(times, return_counts=True)
    starts = np.cumsum(counts)[:-1]
    if np.isfinite(distinct).sum() < 2:
        return []
    shares = np.arange(1, folds + 1) / (folds + 1) if folds and folds > 1 else [1 - 1 / _PARTS]
    cuts = np.unique([distinct[1 + abs(starts - share * len(times)).argmin()] for share in shares])
    splits = [
        _apart(times < start, (start <= times) & (times < end), groups)
        for start, end in pairwise([*cuts, np.inf])
    ]
    return [split for split in splits if len(split.seen) and len(split.held)]


def _apart(is_early: np.ndarray, is_late: np.ndarray, groups: np.ndarray) -> Split:
    """A group with rows on both sides takes one side, and its rows on the other sit out.

    Groups are held out as long as that costs few early rows, the cheapest first.
    """
    early, late = np.bincount(groups, is_early), np.bincount(groups, is_late)
    straddling = np.flatnonzero(late)
    straddling = straddling[np.argsort(early[straddling] / late[straddling], kind="stable")]
    affordable = np.searchsorted(early[straddling].cumsum(), early.sum() * _MOST_LEFT_OUT, "right")
    is_held = np.isin(groups, straddling[: max(affordable, 1)])
    return Split(np.flatnonzero(is_early & ~is_held), np.flatnonzero(is_late & is_held))
